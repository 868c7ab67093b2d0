"""Reading inventories from files: one alone, a list of many, or PHOIBLE's phoible.csv."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from fstlearn.base.collector import collector_paused
from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike
from fstlearn.base.tables import (
    Columns,
    ColumnsLike,
    Layout,
    Remedy,
    Row,
    Table,
    find_columns,
    read_table,
)
from fstlearn.base.tables.columns import LOG, count_of
from fstlearn.base.tables.finding import TOP_LINES, is_headed, parse_columns
from fstlearn.hierarchy.inventory import as_inventory, as_segments, blaming
from fstlearn.segments import FeatureTable, normalize
from fstlearn.segments.feature_files import feature_table
from fstlearn.segments.features import parse_value
from fstlearn.segments.word_files import read_words

_LIST_HEADING = "segments?|phonemes?"


class _ManyInventories(Layout):
    """A row for each inventory, with its `segments`; or, as in phoible.csv, for each `phoneme`."""

    roles: ClassVar = {
        "id": ("inventoryid", "id", "inventory"),
        "language": ("languagename", "language", "name"),
        "segments": ("segments",),
        "phoneme": ("phoneme",),
        "class": ("segmentclass",),
        "codes": (),
        "features": (),
    }
    plural_roles = ("codes", "features")
    # Releases of phoible.csv differ in their columns. These are never features, whatever they hold.
    remarks = "(source)?specificdialect|sourcelanguagename|source|glyphid|allophones|marginal"
    example = "language, segments"

    def known_header(self, rows: Sequence[Row]) -> int | None:
        """Only its header shows a table to be of this kind, and not one of features."""
        for index, row in enumerate(rows):
            named = {self.role_of(cell): column for column, cell in enumerate(row.cells)}
            is_phoible = "phoneme" in named and any(is_headed(c, "inventoryid") for c in row.cells)
            if is_phoible or (
                "segments" in named and row.filled > 1 and not _holds_signs(rows, named["segments"])
            ):
                return index
        return None

    def complete(self, found: Columns) -> None:
        self.use_headings(found, "id", "language", "segments", "phoneme", "class")
        if "codes" not in found:
            codes = (c for c in found.free if is_headed(found.heading(c), "glottocode|iso6393"))
            found.assign("codes", *codes)
        if "segments" not in found and "phoneme" not in found:
            raise FstlearnError(f"{found.table.path}: name the column of segments too.")
        if "id" not in found and "language" not in found:
            raise found.error(
                "no column is headed as the name of each inventory.",
                *(
                    Remedy(f"for {found.shown([c])}", {"language": [c]})
                    for c in found.free[:3] or [0]
                ),
                edit="head the column that names them 'id' or 'language'",
            )
        if "segments" not in found and "features" not in found:
            values = {"+", "-", "0"}
            features = (c for c in found.free if any(row.cell(c) in values for row in found.rows))
            found.assign("features", *features)


class _NamedInventory(NamedTuple):
    """One inventory of a file, with the name and the codes of its language."""

    table: FeatureTable
    language: str = ""
    codes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Inventories(Mapping[str, FeatureTable]):
    """The inventories of a file, as a mapping from the ID of each to its feature table."""

    path: str
    _entries: dict[str, _NamedInventory]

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
    columns: ColumnsLike | None = None,
    header: bool | None = None,
) -> FeatureTable:
    """Read a feature table, a list of segments, or one inventory of a file that has many.

    Args:
        path: the file.
        language: the ID, language name, Glottocode or ISO 639-3 code of the inventory.
        features, segment_class, columns, header: as for `read_inventories`.

    Returns:
        The features of the inventory's segments.

    Raises:
        FstlearnError: as `read_inventories` does, or `language` does not pick out one inventory.
    """
    inventories = read_inventories(
        path, features=features, segment_class=segment_class, columns=columns, header=header
    )
    if language is not None:
        return inventories.find(language)
    if len(inventories) > 1:
        raise FstlearnError(
            f"{path} holds {len(inventories):,} inventories. Say which language to use, by its"
            " name, code or inventory ID."
        )
    return next(iter(inventories.values()))


def read_inventories(
    *paths: PathLike,
    features: FeatureTable | None = None,
    segment_class: str | None = None,
    columns: ColumnsLike | None = None,
    header: bool | None = None,
) -> Inventories:
    """Read phoible.csv, tables with a `segments` cell for each language, or single inventories.

    Args:
        paths: the files.
        features: where to look up segments that come without values. The default is IPA.
        segment_class: keeps only PHOIBLE's "vowel", "consonant" or "tone" rows.
        columns: which are the `id` or `language`, and its `segments` or one `phoneme`, by heading
            or by number from 1. For a feature table, as in `read_features`.
        header: whether the files have a header, if its names do not tell.

    Returns:
        A mapping from each inventory's ID, or its file's name, to its feature table.

    Raises:
        FstlearnError: a file cannot be read or has no segments, or a segment has no features or
            two rows that differ.
    """
    entries: dict[str, _NamedInventory] = {}
    for path in paths:
        with collector_paused():
            read = _read_entries(read_table(path), features, segment_class, columns, header)
        for key, entry in read.items():
            # Files in different folders may have one name, and two lists may use the same IDs.
            entries[f"{path}:{key}" if key in entries else key] = entry
    return Inventories(", ".join(map(str, paths)), entries)


def _read_entries(
    table: Table,
    features: FeatureTable | None,
    segment_class: str | None,
    columns: ColumnsLike | None,
    header: bool | None,
) -> dict[str, _NamedInventory]:
    layout = _ManyInventories()
    is_named = bool({"id", "language"} & set(map(layout.role_of, parse_columns(columns))))
    found = None
    if is_named or layout.known_header(table.rows[:TOP_LINES]) is not None:
        found = find_columns(table, layout, columns, header)
    if segment_class is not None and (found is None or "class" not in found):
        raise FstlearnError(f"{table.path} has no SegmentClass column, as PHOIBLE's file has.")
    if found is None:
        if _holds_values(table.rows):
            inventory = feature_table(table, columns, header)
        else:
            inventory = _bare_segments(table, features, columns, header)
        return {Path(table.path).stem: _NamedInventory(inventory)}
    entries = (
        _by_inventory(found, features) if "segments" in found else _by_phoneme(found, segment_class)
    )
    if not entries:
        raise FstlearnError(f"{table.path} holds no {segment_class}s.")
    found.report(count_of(len(entries), "inventory", "inventories"))
    return entries


def _key_column(found: Columns) -> int:
    return found["id" if "id" in found else "language"]


def _named(found: Columns, row: Row, table: FeatureTable) -> _NamedInventory:
    language = row.cell(found["language"]) if "language" in found else ""
    codes = tuple(code for code in map(row.cell, found.roles["codes"]) if code not in ("", "NA"))
    return _NamedInventory(table, language, codes)


def _by_phoneme(found: Columns, segment_class: str | None) -> dict[str, _NamedInventory]:
    by_inventory: dict[str, list[Row]] = {}
    key = _key_column(found)
    for row in found.rows:
        if segment_class is None or row.cell(found["class"]) == segment_class:
            by_inventory.setdefault(row.cell(key), []).append(row)
    return {key: _named(found, rows[0], _table(found, rows)) for key, rows in by_inventory.items()}


def _table(found: Columns, rows: list[Row]) -> FeatureTable:
    place, features, phoneme = found.table.place, found.roles["features"], found["phoneme"]
    values: dict[str, list[str]] = {}
    last = max(features, default=0)
    for row in rows:
        segment = row.cell(phoneme)
        if not segment or not features or len(row.cells) <= last:
            raise FstlearnError(f"{place(row)}: a row needs a phoneme and all its feature values.")
        cells = [row.cells[column] for column in features]
        if values.setdefault(segment, cells) != cells:
            raise FstlearnError(
                f"{place(row)}: {segment!r} is in the inventory twice, with different values."
                " Keep one row."
            )
    with blaming(f"{place(rows[0])} and below"):
        return FeatureTable(map(found.name, features), values)


def _by_inventory(found: Columns, features: FeatureTable | None) -> dict[str, _NamedInventory]:
    entries: dict[str, _NamedInventory] = {}
    for row in found.rows:
        key = row.cell(_key_column(found))
        with blaming(found.table.place(row)):
            if key in entries:
                raise FstlearnError(f"Two inventories are called {key!r}. Rename one.")
            table = as_inventory(row.cell(found["segments"]), features)
        entries[key] = _named(found, row, table)
    return entries


def _bare_segments(
    table: Table, features: FeatureTable | None, columns: ColumnsLike | None, header: bool | None
) -> FeatureTable:
    """Read segments that lie in any order and shape, or in one named column."""
    if columns is not None:
        cells: Iterable[str] = read_words(table.path, columns=columns, header=header)
        segments = as_segments(" ".join(cells))
    else:
        rows = table.rows[header is True :]
        segments = as_segments(" ".join(cell for row in rows for cell in row.cells))
        if header is None and segments and is_headed(segments[0], _LIST_HEADING):
            is_header_alone = len(rows) == 1 and rows[0].filled > 1
            segments = [] if is_header_alone else segments[1:]
        LOG.info("Read a list of %s from %s.", count_of(len(segments), "segment"), table.path)
    with blaming(table.path):
        return as_inventory(segments, features)


def _holds_signs(rows: Sequence[Row], segments: int) -> bool:
    """A feature table may head a column "segments" too, and has single ones beside + and -."""
    is_single = all(len(row.cell(segments).split()) < 2 for row in rows)
    return is_single and any(parse_value(cell) in ("+", "-") for row in rows for cell in row.cells)


def _holds_values(rows: Iterable[Row]) -> bool:
    """Feature values tell a table from a list: no segment is spelt +, - or 1."""
    words = (word for row in rows for cell in row.cells for word in cell.split())
    return any(word == "1" or parse_value(word) in ("+", "-") for word in words)
