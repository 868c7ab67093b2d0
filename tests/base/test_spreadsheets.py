import zipfile

import openpyxl
import pytest

import fstlearn as fl

HEADER = ["input", "output", "frequency", "Max", "notes"]


def workbook(path, cell, note=""):
    book = openpyxl.Workbook()
    book.create_sheet("Data").append(HEADER)
    book["Data"].append(["ta", "ta", 1, 0, note])
    book["Data"].append(["ta", "t", 0, cell])
    book.save(path)
    return path


def edited(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))
    return path


@pytest.mark.parametrize(
    ("cell", "message"), [("#REF!", "spreadsheet error #REF!"), ("=1+1", "formula with no saved")]
)
def test_a_cell_with_no_value_is_refused_by_name(tmp_path, cell, message):
    with pytest.raises(fl.FstlearnError, match=f"line 3, column 4: cell D3 is .*{message}"):
        fl.read_tableaux(workbook(tmp_path / "a.xlsx", cell))


def test_only_a_calculated_value_is_believed(tmp_path):
    path = edited(workbook(tmp_path / "a.xlsx", "=1-1"), b"</f><v />", b"</f><v>0</v>")
    with pytest.raises(fl.FstlearnError, match="cell D3 is a formula"):
        fl.read_tableaux(path)
    assert len(fl.read_tableaux(edited(path, b' fullCalcOnLoad="1"', b"")).candidates) == 2


def test_an_error_among_the_notes_makes_no_difference(tmp_path):
    tableaux = fl.read_tableaux(workbook(tmp_path / "a.xlsx", 2, note="#N/A"))
    assert tableaux.violations.tolist() == [[0], [2]]


def test_an_error_that_was_saved_as_csv_is_no_word(tmp_path):
    (tmp_path / "a.csv").write_text("ur,sr\nta,ta\n#NAME?,ta\n")
    with pytest.raises(fl.FstlearnError, match="cell A3 is the spreadsheet error #NAME"):
        fl.read_pairs(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("attributes", "text", "message"),
    [
        (
            'office:value-type="string" office:string-value="" calcext:value-type="error"',
            "<text:p>#DIV/0!</text:p>",
            "the spreadsheet error #DIV/0!",
        ),
        ("", "", "a formula with no saved value"),
    ],
)
def test_opendocument(tmp_path, attributes, text, message):
    def cells(*texts):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return "".join(map(cell.format, texts))

    spaces = "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content{spaces} xmlns:calcext="
            '"urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0">'
            '<office:body><office:spreadsheet><table:table table:name="One">'
            f"<table:table-row>{cells(*HEADER)}</table:table-row>"
            '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
            f"<table:table-row>{cells('ta', 't', '1')}"
            f'<table:table-cell table:formula="of:=1/0" {attributes}>{text}</table:table-cell>'
            "</table:table-row></table:table></office:spreadsheet></office:body>"
            "</office:document-content>",
        )
    with pytest.raises(fl.FstlearnError, match=f"cell D4 is {message}"):
        fl.read_tableaux(tmp_path / "a.ods")
