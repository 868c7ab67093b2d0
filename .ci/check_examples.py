"""Type-check the manual's Python examples as a user would: mypy --strict, with no settings."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("grammars/*/README.md")]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def program(page):
    """Return a page's examples, each on the lines where the page has it."""
    text, code = page.read_text("utf-8"), ""
    for block in BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


with tempfile.TemporaryDirectory() as folder:
    for page in PAGES:
        name = "_".join(page.relative_to(ROOT).with_suffix(".py").parts)
        Path(folder, name).write_text(program(page), "utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "."]
    environment = os.environ | {"MYPYPATH": str(ROOT)}
    sys.exit(subprocess.run(command, cwd=folder, env=environment).returncode)
