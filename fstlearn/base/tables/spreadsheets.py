"""A workbook's cells as text. An error, or a formula with no saved value, stays in sight."""

import io
import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, as_seen, read_bytes

if TYPE_CHECKING:
    from zipfile import ZipFile

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

UNSAVED_FORMULA = "#FORMULA!"
# These are errors in a CSV file too, which is what a spreadsheet saves there.
ERROR_CELL = re.compile(
    r"#(N/A|NAME\?|GETTING_DATA"
    r"|(DIV/0|REF|VALUE|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|ERROR|FORMULA)!)"
)

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"

# Parsing a sheet again takes three times as long as reading it, so first it is searched for any
# formula that is not plainly followed by its value.
_XLSX_SUSPECT = re.compile(rb"<(?:/(?:\w+:)?f\s*|(?:\w+:)?f(?:\s[^>]*)?/)>(?!<(?:\w+:)?v>[^<])")
_ODS_SUSPECT = re.compile(
    rb':(?:formula=(?!"[^"]*"[^<>]* office:value-type="\w)|value-type=.error)'
)

# A row and a column, counted from 0, and the text that belongs there.
_Fault = tuple[int, int, str]


def spreadsheet_lines(path: PathLike) -> list[list[str]]:
    """Return every row of the one sheet that holds a table."""
    from xml.etree.ElementTree import ParseError
    from zipfile import BadZipFile, ZipFile

    from python_calamine import CalamineError, CalamineWorkbook

    content = read_bytes(path)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in workbook.sheet_names
        ]
        tables = [sheet for sheet in sheets if sheet.width > 1] or [s for s in sheets if s.width]
        if len(tables) > 1:
            raise FstlearnError(
                f"{path} has tables on several sheets ({', '.join(s.name for s in tables)})."
                " Save the one to read as a file of its own."
            )
        if not tables:
            return []
        faults: list[_Fault] = []
        # Calamine gives a formula's value, and cannot say that the file has none for it.
        if content.startswith(b"PK"):
            with ZipFile(io.BytesIO(content)) as archive:
                find = _ods_faults if "content.xml" in archive.namelist() else _xlsx_faults
                faults += find(archive, tables[0].name)
    except (CalamineError, BadZipFile, ParseError, KeyError, ValueError) as error:
        raise FstlearnError(f"{path} cannot be read as a spreadsheet: {error}.") from error
    rows = tables[0].to_python(skip_empty_area=False, preserve_errors=True)
    lines = [list(map(_cell_text, cells)) for cells in rows]
    for row, column, text in faults:
        lines += [[] for _ in range(row + 1 - len(lines))]
        lines[row] += [""] * (column + 1 - len(lines[row]))
        lines[row][column] = text
    return lines


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell) if cell.is_integer() else cell)
    return as_seen(unicodedata.normalize("NFC", str(getattr(cell, "value", cell))))


def _xlsx_faults(archive: "ZipFile", name: str) -> Iterator[_Fault]:
    from xml.etree.ElementTree import fromstring

    book = fromstring(archive.read("xl/workbook.xml"))
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {sheet.get("name"): sheet.get(f"{_RELATION}id") for sheet in book.iterfind(".//{*}sheet")}
    parts = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    sheet = archive.read(f"xl/{parts[ids[name]].lstrip('/').removeprefix('xl/')}")
    # A program that cannot calculate writes 0, and asks whoever opens the file to do it.
    is_uncalculated = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    if not re.search(rb"f[ />]", sheet) or not (is_uncalculated or _XLSX_SUSPECT.search(sheet)):
        return
    for cell in fromstring(sheet).iterfind(".//{*}c[{*}f]"):
        value = cell.findtext("{*}v")
        is_missing = not value and (value is None or cell.get("t") != "str")
        if is_missing or (is_uncalculated and value == "0"):
            letters = cell.attrib["r"].rstrip("0123456789")
            column = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(letters[::-1]))
            yield int(cell.attrib["r"].removeprefix(letters)) - 1, column - 1, UNSAVED_FORMULA


def _ods_faults(archive: "ZipFile", name: str) -> Iterator[_Fault]:
    """OpenDocument has no type for errors either: LibreOffice saves one as an empty string."""
    from xml.etree.ElementTree import fromstring

    content = archive.read("content.xml")
    if not _ODS_SUSPECT.search(content):
        return
    sheets = {s.get(f"{_TABLE}name"): s for s in fromstring(content).iter(f"{_TABLE}table")}
    line = 0
    for row in sheets[name].iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            if cell.get(f"{_CALC}value-type") == "error":
                shown = "".join(cell.itertext()).strip()
                yield line, column, shown if ERROR_CELL.fullmatch(shown) else "#ERROR!"
            elif cell.get(f"{_TABLE}formula") and not (
                cell.get(f"{_OFFICE}value-type") or len(cell)
            ):
                yield line, column, UNSAVED_FORMULA
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        line += int(row.get(f"{_TABLE}number-rows-repeated", 1))
