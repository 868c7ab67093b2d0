"""Commands on tableau files start quickly, because they load no machines."""

import subprocess
import sys

SCRIPT = """
import sys
from fstlearn.cli.main import main
for command in (["ot", "rank"], ["ot", "typology"], ["maxent", "fit"]):
    main([*command, sys.argv[1]], standalone_mode=False)
sys.exit("pynini" in sys.modules or "fstlearn.segments" in sys.modules)
"""


def test_commands_on_tableaux_import_no_machines(grammars):
    command = [sys.executable, "-c", SCRIPT, grammars / "hiatus" / "tableaux.txt"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
