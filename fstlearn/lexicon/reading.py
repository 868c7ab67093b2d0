"""Reading paradigms from a file: a word on each line, or a table of stems by inflections."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import Row, Table, read_table
from fstlearn.learners.pairs import bare_forms, column_named, likeness
from fstlearn.lexicon.paradigms import Entry, Morphemes, as_morphemes, split_morphemes
from fstlearn.segments import Alphabet, Word

_MORPHEMES = re.compile(r"morph(eme)?s?|morphology|analysis|parse", re.I)
_SURFACE = re.compile(
    r"(surface|sr|phonetic|output)([ _-]?forms?)?|(form|word|pronunciation|transcription)s?|ipa",
    re.I,
)
_STEM = re.compile(r"(stem|root|lemma|lexeme|meaning|name|noun|verb)s?|gloss(es)?|english|", re.I)
_WORD_CLASS = re.compile(r"(noun|verb)s?", re.I)
_REMARK = re.compile(r"gloss(es)?|meanings?|notes?|comments?|freq(uency)?|count|sources?|id", re.I)
_GAP = re.compile(r"[-–—?]*|n/a|N/A")
_BETWEEN_VARIANTS = re.compile(r"\s+[~/]\s+|(?<=\S),\s+")
# The sides of a table's inflections are judged from this many rows.
_ROWS_COMPARED = 200
_STRONG_EVIDENCE = 0.6
_ROWS_JUDGED, _LEAST_LIKENESS = 20, 0.25

Cell = tuple[str, str, str]


def read_paradigms(path: PathLike, *, like: Iterable[Entry] = ()) -> list[tuple[Morphemes, str]]:
    """Read (morphemes, surface form) pairs, in the file's order.

    Each line has a word's morphemes, as in CAT-PL, and its form. Or else a header names the
    inflections, and each line has a stem's name and its forms, with any gaps left empty. Whether
    inflections are prefixes or suffixes is then worked out from the forms. A few new stems are
    too little to judge by, so for them give the earlier words as `like`, whose order is then kept.
    """
    table = read_table(path)
    top = table.rows[0]
    # The header of one inflection, with nothing above the stems, is no title.
    if top.cell(0) or top.filled > 1 or not all(r.cell(0) for r in table.rows[1:]):
        table = _trimmed(table)
    if max(row.filled for row in table.rows) < 2:
        raise FstlearnError(
            f"{table.place(table.rows[0])}: there is only one column. Give morphemes and a form on"
            " each line, or a stem and its forms, with tabs or commas between them."
        )
    words = _listed_words(table) if _is_a_list(table) else _inflected(_cells(table), like)
    if not words:
        raise FstlearnError(f"{path} has a header and no words.")
    forms = bare_forms([form for _, form in words])
    return [(names, form) for (names, _), form in zip(words, forms, strict=True)]


def _trimmed(whole: Table) -> Table:
    table = _without_numbering(_without_constants(whole.without_margins(_is_a_header)))
    # Over two columns of forms, "Nom sg" and "Gen sg" read as a title, and are the header.
    is_two_inflections = table.rows[0].filled == 2 and _first_column_has_forms(table.rows[1:])
    return whole.without_margins() if is_two_inflections and not _is_a_list(table) else table


def _is_a_header(row: Row) -> bool:
    is_listed = all(column_named(row, name) is not None for name in (_MORPHEMES, _SURFACE))
    # Not all of _STEM will do, since a stem may be glossed "name" or "root".
    return is_listed or row.cell(0).lower() in ("stem", "gloss", "lemma", "lexeme")


def _without_constants(table: Table) -> Table:
    """Drop columns that say the same on every line, such as the name of the language."""
    header, *body = table.rows
    cells = ({row.cell(column) for row in body} for column in range(len(header.cells)))
    constant = {column for column, seen in enumerate(cells) if len(seen) == 1 and all(seen)}
    if len(body) < 3 or not constant or len(header.cells) - len(constant) < 2:
        return table
    kept = (tuple(x for c, x in enumerate(row.cells) if c not in constant) for row in table.rows)
    return Table(table.path, tuple(map(Row, (row.line for row in table.rows), kept)))


def _without_numbering(table: Table) -> Table:
    """Drop a first column of row numbers, unless they are all that names the stems."""
    body = table.rows[1:_ROWS_COMPARED]
    if not body or not all(row.cell(0).isdecimal() and row.filled > 2 for row in body):
        return table
    rest = tuple(Row(row.line, row.cells[1:]) for row in table.rows)
    return table if _first_column_has_forms(rest[1:]) else Table(table.path, rest)


def _is_a_list(table: Table) -> bool:
    """In a list the same morpheme is part of several words; in a table each stem has one row."""
    header = table.rows[0]
    if column_named(header, _MORPHEMES) is not None:
        return True
    if header.filled == 2 and column_named(header, _SURFACE) is not None:
        return True
    if (
        header.filled == 2
        and header.cell(0)
        and not header.cell(2)
        and not _STEM.fullmatch(header.cell(0))
    ):
        return not _first_column_has_forms(table.rows[1:])
    words = [split_morphemes(row.cell(0)) for row in table.rows]
    counts = Counter(name for names in set(words) for name in names)
    shared = sum(len(names) > 1 and any(counts[name] > 1 for name in names) for names in words)
    return 3 * shared >= len(words) and (header.filled == 2 or not _STEM.fullmatch(header.cell(0)))


def _listed_words(table: Table) -> list[tuple[Morphemes, str]]:
    header = table.rows[0]
    first, second = (column_named(header, name) for name in (_MORPHEMES, _SURFACE))
    has_header = first is not None or second is not None or _STEM.fullmatch(header.cell(0))
    first = int(second == 0) if first is None else first
    second = int(first == 0) if second is None else second
    words = []
    for row in table.rows:
        if has_header and row.cells == header.cells:
            continue
        if not split_morphemes(row.cell(first)) or not row.cell(second):
            raise FstlearnError(
                f"{table.place(row, first if row.cell(second) else second)}: a word needs both its"
                " morphemes and its form. Fill the cell in, or remove the line."
            )
        words += [(split_morphemes(row.cell(first)), form) for form in _variants(row.cell(second))]
    return words


def _variants(cell: str) -> list[str]:
    return [] if _GAP.fullmatch(cell) else _BETWEEN_VARIANTS.split(cell)


def _cells(table: Table) -> list[Cell]:
    """Return the stem, inflection and form of each filled cell."""
    header, *rows = table.rows
    rows = [row for row in rows if row.cells != header.cells]
    width = max(len(row.cells) for row in table.rows)
    used = [column for column in range(width) if any(row.cell(column) for row in rows)]
    named = _naming_column(header, rows, used)
    columns = [c for c in used if c != named and not _REMARK.fullmatch(header.cell(c))]
    _check_header(table, columns)
    _check_kinship(table, columns)
    cells, lines = [], dict.fromkeys(header.cells, header.line)
    for row in rows:
        forms = [(header.cell(c), form) for c in columns for form in _variants(row.cell(c))]
        if not forms:
            continue
        stem = "".join(forms[0][1].split()) if named is None else row.cell(named)
        if named is None and stem in lines:
            stem = f"{stem}.{row.line}"
        if not stem or stem in lines:
            problem = f"{stem!r} is on line {lines[stem]} too" if stem else "the stem has no name"
            raise FstlearnError(
                f"{table.place(row, named)}: {problem}. Give each stem a name of its own."
            )
        lines[stem] = row.line
        cells += [(stem, inflection, form) for inflection, form in forms]
    return cells


def _naming_column(header: Row, rows: Sequence[Row], used: Sequence[int]) -> int | None:
    """Return the column that names the stems, if one does."""
    headed = [c for c in used if _STEM.fullmatch(header.cell(c)) and (header.cell(c) or not c)]
    if not headed:
        return None if _first_column_has_forms(rows) else 0
    # Beside a column of glosses, one headed "noun" or "verb" holds forms.
    return min(headed, key=lambda column: bool(_WORD_CLASS.fullmatch(header.cell(column))))


def _first_column_has_forms(rows: Sequence[Row]) -> bool:
    pairs = [row.cells[:2] for row in rows[:_ROWS_COMPARED] if row.cell(0) and row.cell(1)]
    return sum(likeness(*pair) for pair in pairs) > len(pairs) / 2


def _check_header(table: Table, columns: Sequence[int]) -> None:
    header, *rows = table.rows
    for column in columns:
        name = header.cell(column)
        if not name or header.cells.index(name) != column:
            raise FstlearnError(
                f"{table.place(header, column)}: each inflection needs a name of its own."
            )
    if _is_a_header(header) or not header.cell(0):
        return
    letters = {letter for row in rows for column in columns for letter in row.cell(column)}
    for pair in pairwise(header.cell(column) for column in columns):
        short, long = sorted(pair, key=len)
        is_affixed = long.islower() and (long.startswith(short) or long.endswith(short))
        if likeness(*pair) > 0.6 and (is_affixed or letters >= set(short + long)):
            raise FstlearnError(
                f"{table.place(header)}: {short!r} and {long!r} look like forms of one word."
                " Add a first line that names the inflections."
            )


def _check_kinship(table: Table, columns: Sequence[int]) -> None:
    """Refuse a column of remarks, which shows in being unlike the other cells of its rows."""
    header, *rows = table.rows
    filled = [
        {c: row.cell(c) for c in columns if _variants(row.cell(c))} for row in rows[:_ROWS_JUDGED]
    ]
    for column in columns if len(columns) > 2 else ():
        closest = [
            max(likeness(cells[column], form) for c, form in cells.items() if c != column)
            for cells in filled
            if column in cells and len(cells) > 1
        ]
        if len(closest) > 2 and sum(closest) < _LEAST_LIKENESS * len(closest):
            raise FstlearnError(
                f"{table.place(header, column)}: the cells of {header.cell(column)!r} are not like"
                " the other forms of their stems. If they are remarks, head the column 'notes'."
            )


def _inflected(cells: Sequence[Cell], like: Iterable[Entry]) -> list[tuple[Morphemes, str]]:
    """Put each inflection before its stem, after it, or in two parts around it."""
    if known := [as_morphemes(names) for names, _ in like]:
        initial = {names[0] for names in known if len(names) > 1}
        sides = {
            name: (name in initial or f"{name}:prefix" in initial, name not in initial)
            for _, name, _ in cells
        }
    else:
        sides = dict.fromkeys((name for _, name, _ in cells), _sides(cells)) if cells else {}
    return [(_attached(stem, name, *sides[name]), form) for stem, name, form in cells]


def _attached(stem: str, inflection: str, is_before: bool, is_after: bool) -> Morphemes:
    if is_before and is_after:
        return f"{inflection}:prefix", stem, f"{inflection}:suffix"
    return (inflection, stem) if is_before else (stem, inflection)


def _sides(cells: Sequence[Cell]) -> tuple[bool, bool]:
    """Say whether a stem's forms differ at their start, and whether they differ at their end."""
    alphabet = Alphabet.discover(form for _, _, form in cells)
    rows: dict[str, dict[str, Word]] = {}
    for stem, inflection, form in cells:
        if stem in rows or len(rows) < _ROWS_COMPARED:
            rows.setdefault(stem, {})[inflection] = alphabet.split(form)
    differences: dict[tuple[str, str], list[tuple[bool, bool]]] = {}
    for row in rows.values():
        for first, second in combinations(list(row)[:30], 2):
            differences.setdefault((first, second), []).append(_differ(row[first], row[second]))
    if not differences:
        return _shared_sides([form for row in rows.values() for form in row.values()])
    # One pair of inflections in which nearly every stem differs on a side is enough.
    start, end = (
        max(sum(sides[side] for sides in seen) / (len(seen) + 2) for seen in differences.values())
        for side in (0, 1)
    )
    return _evident(start, end)


def _shared_sides(forms: Sequence[Word]) -> tuple[bool, bool]:
    """With one form for each stem, affixes show only in how many forms start or end alike."""
    counts = (max(Counter(form[side] for form in forms).values()) for side in (0, -1))
    return _evident(*(count / (len(forms) + 2) for count in counts))


def _evident(start: float, end: float) -> tuple[bool, bool]:
    return start >= _STRONG_EVIDENCE or start > end, end >= _STRONG_EVIDENCE or end >= start


def _differ(first: Word, second: Word) -> tuple[bool, bool]:
    """Slide the shorter form along the longer to where it fits best, and compare their ends."""
    short, long = sorted((first, second), key=len)
    spare = len(long) - len(short)
    offset = max(range(spare + 1), key=lambda at: sum(map(str.__eq__, short, long[at:])))
    return offset > 0 or short[0] != long[0], offset < spare or short[-1] != long[-1]
