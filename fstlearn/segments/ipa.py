"""Default features for IPA segments."""

from collections.abc import Iterable, Mapping

from fstlearn.base.errors import FstlearnError
from fstlearn.segments.archiphonemes import members_of
from fstlearn.segments.arpabet import is_arpabet
from fstlearn.segments.chart import ADDED_FEATURES, Chart, ipa_chart
from fstlearn.segments.features import FeatureTable
from fstlearn.segments.phases import RESPELLINGS, Phase, arpabet_phases, as_one, phases_of
from fstlearn.segments.words import TIE_BARS, normalize

# The mark that the stop of an affricate may bear, as in t̪s and t̠ʃ, for each release.
_INNER_MARKS = dict.fromkeys("szθðɬɮ", "\u032a") | dict.fromkeys("ʃʒ", "\u0320")


def features_for(
    symbols: Iterable[str], table: Mapping[str, Mapping[str, str]] | None = None
) -> FeatureTable:
    """Return features for all of `symbols`: the user's table extended to them, or else IPA's.

    Of the features that are there only to tell IPA's letters apart, those that no two of the
    symbols need are left out. Without ɯ, then, ɨ is simply back i.
    """
    symbols = list(symbols)
    if blanks := [s for s in symbols if members_of(s) and s not in (table or ())]:
        whole = [member for s in symbols for member in (members_of(s) if s in blanks else [s])]
        return _with_archiphonemes(features_for(whole, table), blanks)
    if table is not None:
        return as_feature_table(table).covering(symbols)
    chosen = ipa_features(symbols)
    for feature in ADDED_FEATURES:
        fewer = FeatureTable([other for other in chosen.features if other != feature], chosen)
        if len({*map(fewer.row, fewer)}) == len({*map(chosen.row, chosen)}):
            chosen = fewer
    return chosen


def _with_archiphonemes(table: FeatureTable, symbols: Iterable[str]) -> FeatureTable:
    """Return a table with rows for some archiphonemes, whose members it has."""
    rows = {segment: table.row(segment) for segment in table}
    for symbol in symbols:
        columns = zip(*map(table.row, members_of(symbol)), strict=True)
        rows[symbol] = tuple(values[0] if len({*values}) == 1 else "0" for values in columns)
    return FeatureTable(table.features, rows)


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
    return chart_features(symbols, ipa_chart())


def chart_features(symbols: Iterable[str], chart: Chart) -> FeatureTable:
    """Return the table that a chart gives to some symbols."""
    readings = {symbol: phases_of(symbol, chart) for symbol in map(normalize, symbols)}
    phones = list(filter(is_arpabet, readings))
    # One capital, or SH, may be anything. A vowel such as AH shows that they are ARPAbet.
    if any(phone[0] in "AEIOU" for phone in phones):
        readings |= {phone: arpabet_phases(phone, chart) for phone in phones}
    return table_of_rows(
        {s: as_one(phases) if phases else {} for s, phases in readings.items()}, chart
    )


def table_of_rows(rows: Mapping[str, Phase], chart: Chart) -> FeatureTable:
    """Return a table with the chart's features, and those that marks bring, which others lack."""
    brought = dict.fromkeys(
        sorted({f for row in rows.values() for f in row} - {*chart.features}), "-"
    )
    complete = {symbol: row and brought | row for symbol, row in rows.items()}
    return FeatureTable([*chart.features, *brought], complete)


def ipa_letters(chart: Chart) -> list[str]:
    """Return the IPA segments that are not another with marks after it, in each spelling."""
    single = [letter for letter in chart.letters if len(letter) == 1]
    double = [
        pair[0] + mark + tie + pair[1]
        for pair in chart.letters
        if len(pair) == 2
        for mark in dict.fromkeys(["", _INNER_MARKS.get(pair[1], "") * (pair[0] in "td")])
        for tie in ("", *TIE_BARS)
    ]
    respelt = [s for s in RESPELLINGS if len(s) == 1 and phases_of(s, chart)]
    consonants = [letter for letter in single if chart.letters[letter]["syl"] == "-"]
    carets = [caret for caret in RESPELLINGS if len(caret) == 2]
    glottalized = [f"ˀ{s}" for s in (*single, *double) if s[0] not in "˥˦˧˨˩"]
    careted = [letter + caret for letter in consonants for caret in carets]
    return [*single, *double, *respelt, *glottalized, *careted]
