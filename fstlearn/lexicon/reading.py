"""Reading paradigms from a file: a word on each line, or a table of stems by inflections."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from operator import itemgetter

from fstlearn.base.collector import collector_paused
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import (
    Columns,
    ColumnsLike,
    Records,
    Row,
    find_columns,
    read_table,
)
from fstlearn.base.tables.columns import count_of
from fstlearn.lexicon.layouts import GAP, ParadigmLayout
from fstlearn.lexicon.paradigms import Entry, Lemma, Morphemes, split_morphemes
from fstlearn.lexicon.sides import ordered
from fstlearn.segments.word_files import bare_forms

_SEPARATOR = re.compile("[~/,;]")
_BETWEEN_VARIANTS = re.compile(r"\s+[~/]\s+|(?<=\S),\s+|\s*;\s*")

# A line, the names of a word's morphemes or of its stem and inflection, and its cell.
_Filled = tuple[int, Morphemes, str]


@collector_paused()
def read_paradigms(
    path: PathLike,
    *,
    like: Iterable[Entry] = (),
    columns: ColumnsLike | None = None,
    header: bool | None = None,
) -> Records[tuple[Morphemes, str]]:
    """Read the words of some paradigms as (morphemes, surface form) pairs.

    Each line has a word's morphemes, as in CAT-PL, and its form; or a stem or lemma, tags and a
    form, as in Paralex and UniMorph; or a stem and its forms, under a header of inflections.

    Args:
        path: the file.
        like: earlier words. Whether a stem's inflections are prefixes or suffixes is worked out
            from the forms, and a few new stems are too little to judge by.
        columns: which are the `morphemes` and `form`; or the `stem` or `lemma`, `tags` and `form`;
            or the `stem` and `inflections`. Give headings or numbers from 1, as in
            "stem=1,inflections=3-8".
        header: whether the file has a header, if its names do not tell.

    Returns:
        A list in the file's order, with a pair for each variant of a cell and none for a gap. A
        lemma's word is (Lemma("kedi"), "N;GEN;SG"), with both names as the file spells them. The
        list remembers its lines, so that a later error about a word can name one.

    Raises:
        FstlearnError: the file cannot be read, a name is missing, or the file could be read in
            several ways. The message then says what to give.
    """
    found = find_columns(read_table(path), ParadigmLayout(), columns, header)
    read = _wide if "inflections" in found else _listed if "morphemes" in found else _long
    cells = list(read(found))
    variants = _variants({cell for _, _, cell in cells}, divided="lemma" not in found)
    words, gaps = cells, 0
    if variants:
        words = [
            (n, names, form) for n, names, cell in cells for form in variants.get(cell, (cell,))
        ]
        gaps = sum(variants.get(cell) == [] for _, _, cell in cells)
    if not words:
        raise FstlearnError(f"{path} has gaps and no words.")
    lines, names, forms = (list(map(itemgetter(field), words)) for field in range(3))
    pairs: Iterable[tuple[Morphemes, str]] = zip(names, bare_forms(forms), strict=True)
    if "morphemes" not in found and "lemma" not in found:
        inflected = [(stem, inflection, form) for (stem, inflection), form in pairs]
        pairs = ordered(inflected, like)
    found.report(count_of(len(words), "word"), count_of(gaps, "gap") * bool(gaps))
    return Records.of(pairs, found.table.path, lines)


def _variants(cells: set[str], divided: bool) -> dict[str, list[str]]:
    """Return the forms in each cell that holds several, or none.

    A lemma's forms are in spelling, where a comma is a comma, and so are not divided.
    """
    several = list(filter(_SEPARATOR.search, cells)) if divided else []
    variants = {
        cell: list(filterfalse(GAP.fullmatch, _BETWEEN_VARIANTS.split(cell))) for cell in several
    }
    variants |= {cell: [] for cell in filter(GAP.fullmatch, cells)}
    # Where the other forms are solid capitals, so may NA be.
    if "NA" in cells and 2 * sum(c.isupper() and " " not in c for c in cells) > len(cells):
        del variants["NA"]
    return variants


def _listed(found: Columns) -> Iterator[_Filled]:
    for row, names, form in zip(
        found.rows, *(_filled(found, r) for r in ("morphemes", "form")), strict=True
    ):
        if not (morphemes := split_morphemes(names)):
            raise _missing(found, row, "morphemes")
        yield row.line, morphemes, form


def _long(found: Columns) -> Iterator[_Filled]:
    stems = _filled(found, "lemma" if "lemma" in found else "stem")
    parts = zip(*map(found.cells, found.roles["tags"]), strict=True)
    tags = [".".join(filter(None, cells)) for cells in parts]
    if "" in tags:
        raise _missing(found, found.rows[tags.index("")], "tags")
    # A stem that is called as an inflection is, like the English "imp", must stay apart from it.
    taken = set(tags)
    names = {
        stem: Lemma(stem) if "lemma" in found else f"{stem}:stem" if stem in taken else stem
        for stem in set(stems)
    }
    for row, stem, tag, form in zip(
        found.rows, stems, tags, found.cells(found["form"]), strict=True
    ):
        yield row.line, (names[stem], tag), form


def _wide(found: Columns) -> Iterator[_Filled]:
    place, named = found.table.place, found.get("stem")
    top = found.header or found.rows[0]
    inflections: dict[str, int] = {}
    for column in found.roles["inflections"]:
        if not found.name(column) or inflections.setdefault(found.name(column), column) != column:
            raise FstlearnError(f"{place(top, column)}: each inflection needs a name of its own.")
    lines = dict.fromkeys(inflections, top.line)
    for row in found.rows:
        cells = [(name, row.cell(column)) for name, column in inflections.items()]
        first = next((cell for _, cell in cells if not GAP.fullmatch(cell)), None)
        if first is None and not any(cell for _, cell in cells):
            continue
        if named is not None:
            stem = row.cell(named)
        else:
            stem = "".join(_BETWEEN_VARIANTS.split(first or "")[0].split())
            stem = f"{stem}.{row.line}" if stem in lines or not stem else stem
        if not stem or stem in lines:
            problem = f"{stem!r} is on line {lines[stem]} too" if stem else "the stem has no name"
            raise FstlearnError(
                f"{place(row, named)}: {problem}. Give each stem a name of its own."
            )
        lines[stem] = row.line
        yield from ((row.line, (stem, name), cell) for name, cell in cells)


def _filled(found: Columns, role: str) -> list[str]:
    cells = found.cells(found[role])
    if "" in cells:
        raise _missing(found, found.rows[cells.index("")], role)
    return cells


def _missing(found: Columns, row: Row, role: str) -> FstlearnError:
    return FstlearnError(
        f"{found.table.place(row, found[role])}: a word needs its {role}. Fill the cell in, or"
        " remove the line."
    )
