"""Reading inventories from files: one alone, a list of many, or PHOIBLE's phoible.csv."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike
from fstlearn.base.tables import Row, Table, read_table
from fstlearn.hierarchy.inventory import as_inventory, as_segments, blaming
from fstlearn.segments import FeatureTable, normalize, read_features
from fstlearn.segments.features import parse_value

_LANGUAGE_COLUMNS = ("languagename", "language", "name")
_KEY_COLUMNS = ("id", "inventory", *_LANGUAGE_COLUMNS)
_CODE_COLUMNS = ("glottocode", "iso6393", "iso639_3")
# Releases of phoible.csv differ in their columns, so its features are found by their values.
# These columns are never features, whatever they hold.
_PHOIBLE_TEXT = (
    *_LANGUAGE_COLUMNS,
    *_CODE_COLUMNS,
    *("inventoryid", "specificdialect", "sourcelanguagename", "sourcespecificdialect", "source"),
    *("glyphid", "phoneme", "allophones", "marginal", "segmentclass"),
)
_LIST_HEADINGS = ("segment", "segments", "phoneme", "phonemes")


class Entry(NamedTuple):
    """One inventory of a file, with the name and the codes of its language."""

    table: FeatureTable
    language: str = ""
    codes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Inventories(Mapping[str, FeatureTable]):
    """The inventories of a file, as a mapping from the ID of each to its feature table."""

    path: str
    _entries: dict[str, Entry]

    def __getitem__(self, key: str) -> FeatureTable:
        return self._entries[key].table

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"<{len(self):,} inventories from {self.path}>"

    def language(self, key: str) -> str:
        """Return the name of an inventory's language, if the file gives it."""
        return self._entries[key].language

    def find(self, name: str | int) -> FeatureTable:
        """Return the one inventory with this ID, language name, Glottocode or ISO 639-3 code."""
        name = normalize(str(name))
        if name in self:
            return self[name]
        keys = [
            key
            for key, entry in self._entries.items()
            if name.casefold() in map(str.casefold, (entry.language, *entry.codes))
        ]
        if not keys:
            hint = suggest(name, [*map(self.language, self), *self])
            raise FstlearnError(f"{self.path} has no inventory {name!r}.{hint}")
        if len(keys) > 1:
            listed = ", ".join(f"{key} ({len(self[key])} segments)" for key in keys)
            raise FstlearnError(
                f"{self.path} has {len(keys)} inventories of {name}. Give one's ID: {listed}."
            )
        return self[keys[0]]


def read_inventory(
    path: PathLike,
    language: str | int | None = None,
    *,
    features: FeatureTable | None = None,
    segment_class: str | None = None,
) -> FeatureTable:
    """Read a feature table, a list of segments, or one `language` of a file that has many."""
    inventories = read_inventories(path, features=features, segment_class=segment_class)
    if language is not None:
        return inventories.find(language)
    if len(inventories) > 1:
        raise FstlearnError(
            f"{path} holds {len(inventories):,} inventories. Say which language to use, by its"
            " name, code or inventory ID."
        )
    return next(iter(inventories.values()))


def read_inventories(
    *paths: PathLike, features: FeatureTable | None = None, segment_class: str | None = None
) -> Inventories:
    """Read phoible.csv, tables with a `segments` cell for each language, or single inventories.

    Segments that come without values are looked up in `features`, or else as IPA.
    `segment_class` keeps only PHOIBLE's "vowel", "consonant" or "tone" rows.
    """
    entries: dict[str, Entry] = {}
    for path in paths:
        for key, entry in _read_entries(path, features, segment_class).items():
            # Files in different folders may have one name, and two lists may use the same IDs.
            entries[f"{path}:{key}" if key in entries else key] = entry
    return Inventories(", ".join(map(str, paths)), entries)


def _read_entries(
    path: PathLike, features: FeatureTable | None, segment_class: str | None
) -> dict[str, Entry]:
    table = read_table(path)
    listing = _Listing(table.without_margins())
    if {"inventoryid", "phoneme"} <= listing.columns.keys():
        entries = _phoible_entries(listing, segment_class)
    elif segment_class is not None:
        raise FstlearnError(f"{path} has no segment classes: only PHOIBLE's file has them.")
    elif "segments" in listing.columns and listing.columns.keys() & _KEY_COLUMNS:
        entries = _listed_entries(listing, features)
    elif listing.columns.get("segments", 0) > 0:
        raise FstlearnError(f"{path}: head the column that names the inventories id or language.")
    elif _holds_values(table.rows):
        entries = {Path(path).stem: Entry(read_features(path))}
    else:
        entries = {Path(path).stem: Entry(_bare_segments(table, features))}
    if not entries:
        raise FstlearnError(f"{path} holds no {segment_class or 'segment'}s.")
    return entries


class _Listing:
    """A table whose columns are found by their headings."""

    def __init__(self, table: Table) -> None:
        self.place = table.place
        self.header, *self.rows = table.rows
        self.columns = {name.casefold(): column for column, name in enumerate(self.header.cells)}

    def cells(self, row: Row, headings: Iterable[str]) -> tuple[str, ...]:
        """Return the cells under those of `headings` that the table has."""
        return tuple(row.cell(self.columns[name]) for name in headings if name in self.columns)

    def entry(self, row: Row, table: FeatureTable) -> Entry:
        language = next(iter(self.cells(row, _LANGUAGE_COLUMNS)), "")
        codes = tuple(code for code in self.cells(row, _CODE_COLUMNS) if code not in ("", "NA"))
        return Entry(table, language, codes)


def _phoible_entries(listing: _Listing, segment_class: str | None) -> dict[str, Entry]:
    if segment_class is not None and "segmentclass" not in listing.columns:
        raise FstlearnError(f"{listing.place(listing.header)}: there is no SegmentClass column.")
    by_inventory: dict[str, list[Row]] = {}
    for row in listing.rows:
        if segment_class is None or row.cell(listing.columns["segmentclass"]) == segment_class:
            by_inventory.setdefault(row.cell(listing.columns["inventoryid"]), []).append(row)
    features = [
        column
        for column, name in enumerate(listing.header.cells)
        if name.casefold() not in _PHOIBLE_TEXT
        and any(row.cell(column) in ("+", "-", "0") for row in listing.rows)
    ]
    return {
        key: listing.entry(rows[0], _phoible_table(listing, rows, features))
        for key, rows in by_inventory.items()
    }


def _phoible_table(listing: _Listing, rows: list[Row], features: list[int]) -> FeatureTable:
    values: dict[str, list[str]] = {}
    for row in rows:
        segment = row.cell(listing.columns["phoneme"])
        if not segment or not features or len(row.cells) <= features[-1]:
            raise FstlearnError(
                f"{listing.place(row)}: a row needs a phoneme and all its feature values."
            )
        cells = [row.cells[column] for column in features]
        if values.setdefault(segment, cells) != cells:
            raise FstlearnError(
                f"{listing.place(row)}: {segment!r} is in the inventory twice, with different"
                " values. Keep one row."
            )
    with blaming(f"{listing.place(rows[0])} and below"):
        return FeatureTable(map(listing.header.cell, features), values)


def _listed_entries(listing: _Listing, features: FeatureTable | None) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for row in listing.rows:
        key = listing.cells(row, _KEY_COLUMNS)[0]
        with blaming(listing.place(row)):
            if key in entries:
                raise FstlearnError(f"Two inventories are called {key!r}. Rename one.")
            table = as_inventory(row.cell(listing.columns["segments"]), features)
        entries[key] = listing.entry(row, table)
    return entries


def _bare_segments(table: Table, features: FeatureTable | None) -> FeatureTable:
    segments = as_segments(" ".join(cell for row in table.rows for cell in row.cells))
    if segments and segments[0].casefold() in _LIST_HEADINGS:
        is_header_alone = len(table.rows) == 1 and table.rows[0].filled > 1
        segments = [] if is_header_alone else segments[1:]
    with blaming(table.path):
        return as_inventory(segments, features)


def _holds_values(rows: Iterable[Row]) -> bool:
    """Feature values tell a table from a list: no segment is spelt +, - or 1."""
    words = (word for row in rows for cell in row.cells for word in cell.split())
    return any(word == "1" or parse_value(word) in ("+", "-") for word in words)
