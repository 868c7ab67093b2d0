"""The tableau files of other tools.

sheets   OTSoft, OT-Help, maxent.ot and hgR: a row for each candidate
header   which column of a sheet holds what
blocks   which rows of a sheet make one tableau
numbers  numbers as they are typed
praat    Praat's OTGrammar, and its PairDistribution for frequencies
writing  OTSoft and CSV files for other tools
"""

from fstlearn.base.files import PathLike
from fstlearn.ot.formats.praat import is_praat_file, read_otgrammar, with_pair_distribution
from fstlearn.ot.formats.sheets import read_sheet
from fstlearn.ot.formats.writing import format_tableaux, write_tableaux
from fstlearn.ot.tableaux.tableau import Tableaux

__all__ = ["format_tableaux", "read_tableaux", "write_tableaux"]


def read_tableaux(path: PathLike, frequencies: PathLike | None = None) -> Tableaux:
    """Read an OTSoft, OT-Help, maxent.ot, hgR or Praat OTGrammar file, told apart by content.

    `frequencies` is a Praat PairDistribution: an OTGrammar has no frequencies of its own.
    """
    tableaux = read_otgrammar(path) if is_praat_file(path) else read_sheet(path)
    return tableaux if frequencies is None else with_pair_distribution(tableaux, frequencies)
