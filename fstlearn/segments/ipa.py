"""Default features for IPA segments, from panphon's table (Mortensen et al. 2016)."""

import csv
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from fstlearn.base.errors import FstlearnError
from fstlearn.segments.features import FeatureTable
from fstlearn.segments.marks import peel
from fstlearn.segments.words import TIE_BARS, is_mark, normalize, split_letters

_READABLE_NAMES = {"voi": "voice", "nas": "nasal", "hi": "high", "lo": "low"}
_NO_TIES = str.maketrans(dict.fromkeys(TIE_BARS, ""))
# Other ways to write what panphon lists under one spelling.
_RESPELLINGS = (
    str.maketrans(
        {"g": "ɡ", ":": "ː", "ǝ": "ə", "ɩ": "ɪ", "ɷ": "ʊ", "φ": "ɸ", "ɚ": "ə˞", "ɝ": "ɜ˞", "ł": "ɫ"}
        | {"ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "ʨ": "tɕ", "ʥ": "dʑ"}
        | {
            "č": "tʃ",
            "ǰ": "dʒ",
            "š": "ʃ",
            "ž": "ʒ",
            "ñ": "ɲ",
            "ü": "y",
            "ö": "ø",
            "ä": "æ",
            "ı": "ɯ",
        }
    )
    | _NO_TIES
)
_CARET_MARKS = {"^y": "ʲ", "^j": "ʲ", "^h": "ʰ", "^w": "ʷ", "^": ""}


def features_for(
    symbols: Iterable[str], table: Mapping[str, Mapping[str, str]] | None = None
) -> FeatureTable:
    """Return features for all of `symbols`: the user's table extended to them, or else IPA's."""
    if table is None:
        return ipa_features(symbols)
    return as_feature_table(table).covering(symbols)


def as_feature_table(table: Mapping[str, Mapping[str, str]]) -> FeatureTable:
    """Return a FeatureTable, given one or a mapping from segments to their values."""
    if isinstance(table, FeatureTable):
        return table
    if not isinstance(table, Mapping) or not all(isinstance(r, Mapping) for r in table.values()):
        raise FstlearnError(
            f"{table!r:.60} is not a feature table. Pass fl.read_features(path), or a mapping"
            " such as {'p': {'voice': '-'}}."
        )
    return FeatureTable(dict.fromkeys(name for row in table.values() for name in row), table)


def ipa_features(symbols: Iterable[str]) -> FeatureTable:
    """Return a table for these symbols. One that is not IPA gets no features, and stays itself."""
    wanted = list(dict.fromkeys(map(normalize, symbols)))
    features, listed = _panphon()
    rows = {}
    for symbol in wanted:
        # A symbol that panphon lacks is derived from the nearest less marked one that it has.
        base = symbol
        while not (row := _listed_row(base, listed)) and peel(base):
            base = peel(base)[0][0]
        if row:
            rows[base] = row.split(",")
    table = FeatureTable(features, rows)
    return table.covering([*wanted, *rows]).restrict(wanted)


def ipa_letters() -> list[str]:
    """Return the IPA segments that are not another with a mark, in each of their spellings."""
    _, listed = _panphon()
    plain = [s for s in listed if s[:-1] not in listed or not is_mark(s[-1])]
    plain = [s for s in plain if not any(base in listed for base, _ in peel(s))]
    pairs = [(s, letters[-1]) for s in plain if len(letters := split_letters(s)) > 1]
    tied = [
        s.removesuffix(last) + tie + last
        for s, last in pairs
        for tie in TIE_BARS
        if not is_mark(s.removesuffix(last)[0]) or len(s) > 2
    ]
    respelt = [chr(point) for point, spelling in _RESPELLINGS.items() if spelling in listed]
    careted = [
        letter + caret
        for letter in plain
        for caret, mark in _CARET_MARKS.items()
        if len(letter) == 1 and mark and letter + mark in listed
    ]
    return [*plain, *tied, *respelt, *careted]


def _listed_row(symbol: str, listed: Mapping[str, str]) -> str | None:
    for caret, mark in _CARET_MARKS.items():
        symbol = symbol.replace(caret, mark)
    row = listed.get(symbol.translate(_RESPELLINGS))
    if row or len(letters := split_letters(symbol.translate(_RESPELLINGS))) != 2 or peel(symbol):
        return row
    # A diphthong is its first vowel, made long.
    first, second = (listed.get(letter, "") for letter in letters)
    is_diphthong = first.startswith("+") and second.startswith("+")
    return listed.get(letters[0] + "ː") if is_diphthong else None


@cache
def _panphon() -> tuple[list[str], dict[str, str]]:
    """Return panphon's feature names, [syl] first, and its values for each segment.

    Its data file is read directly, since importing panphon takes seconds.
    """
    path = distribution("panphon").locate_file("panphon/data/ipa_all.csv")
    text = Path(str(path)).read_text(encoding="utf-8")
    header, *lines = normalize(text).splitlines()
    names = [_READABLE_NAMES.get(name, name) for name in next(csv.reader([header]))[1:]]
    rows = (line.partition(",") for line in lines)
    return names, {segment.translate(_NO_TIES): values for segment, _, values in rows}
