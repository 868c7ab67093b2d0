"""The tableau files of other tools.

sheets   OTSoft, OT-Help, maxent.ot and hgR: a row for each candidate
header   which column of a sheet holds what
blocks   which rows of a sheet make one tableau
praat    Praat's OTGrammar, and its PairDistribution for frequencies
backslashes  Praat's way to type other characters in ASCII
writing  OTSoft and CSV files for other tools
"""

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import ColumnsLike
from fstlearn.base.tables.columns import LOG
from fstlearn.ot.formats.praat import is_praat_file, read_otgrammar, with_pair_distribution
from fstlearn.ot.formats.sheets import describe, read_sheet
from fstlearn.ot.formats.writing import format_tableaux, write_tableaux
from fstlearn.ot.tableaux.tableau import Tableaux

__all__ = ["format_tableaux", "read_tableaux", "write_tableaux"]


def read_tableaux(
    path: PathLike,
    frequencies: PathLike | None = None,
    *,
    columns: ColumnsLike | None = None,
    header: bool | None = None,
) -> Tableaux:
    """Read an OTSoft, OT-Help, maxent.ot, hgR or Praat OTGrammar file, told apart by content.

    Args:
        path: the file.
        frequencies: a Praat PairDistribution, since an OTGrammar has no frequencies of its own.
        columns: which are the `input`, `candidate`, `hidden`, `frequency` and `constraints`, by
            heading or by number from 1, as in "frequency=3" or "constraints=3-9".
        header: False for a table with no names of constraints, which are then col4, col5 and so on.

    Returns:
        The tableaux, in the file's order. Without a column of frequencies, all are 0.

    Raises:
        FstlearnError: the file cannot be read, a cell is not a number, or the file could be read
            in several ways. The message then says what to give.
    """
    if not is_praat_file(path):
        tableaux = read_sheet(path, columns, header)
    elif columns is None and header is None:
        tableaux = read_otgrammar(path)
        LOG.info("Read %s from %s, a Praat OTGrammar.", describe(tableaux), path)
    else:
        raise FstlearnError(f"{path} is a Praat file, which has no columns or header to name.")
    return tableaux if frequencies is None else with_pair_distribution(tableaux, frequencies)
