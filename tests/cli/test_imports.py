"""Commands start quickly, because they load only what they need."""

import subprocess
import sys

TABLEAUX = """
import sys
from fstlearn.cli.main import main
for command in (["ot", "rank"], ["ot", "typology"], ["maxent", "fit"]):
    main([*command, sys.argv[1]], standalone_mode=False)
sys.exit("pynini" in sys.modules or "fstlearn.segments" in sys.modules)
"""
LEARNING = """
import sys
from fstlearn.cli.main import main
main(["learn", sys.argv[1], "-o", sys.argv[2]], standalone_mode=False)
sys.exit("numba" in sys.modules or "scipy" in sys.modules)
"""


def test_commands_on_tableaux_import_no_machines(grammars):
    command = [sys.executable, "-c", TABLEAUX, grammars / "hiatus" / "tableaux.txt"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0


def test_learning_a_clean_phonology_imports_no_numba(grammars, tmp_path):
    files = [grammars / "english" / "pairs.tsv", tmp_path / "english.fstl"]
    command = [sys.executable, "-c", LEARNING, *files]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
