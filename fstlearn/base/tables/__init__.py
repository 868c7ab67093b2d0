"""The one reader of tables. Every cell is text: a segment spelt NA, 0 or N stays what it is.

rows          delimited text or a spreadsheet, as rows of cells
spreadsheets  a workbook's cells, with its errors and formulas
finding       the four steps that find the header and the columns, for every kind of table
columns       what they find, and the refusal that says what to type
numbers       numbers as they are typed
records       what was read, which remembers its lines for later errors

A kind of table is a `Layout`, and sits beside the type that it makes. The look of a cell may lead
to a question. It never drops a row.
"""

from fstlearn.base.tables.columns import Columns, ColumnsError, Remedy
from fstlearn.base.tables.finding import ColumnsLike, Layout, find_columns, likeness
from fstlearn.base.tables.records import Records, naming_lines
from fstlearn.base.tables.rows import Row, Table, read_table

__all__ = [
    "Columns",
    "ColumnsError",
    "ColumnsLike",
    "Layout",
    "Records",
    "Remedy",
    "Row",
    "Table",
    "find_columns",
    "likeness",
    "naming_lines",
    "read_table",
]
