"""The features of the IPA's letters: panphon's (Mortensen et al. 2016), with a few corrections."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fstlearn.segments.words import TIE_BARS, decomposed, is_mark, normalize

# Features that panphon lacks, and needs to tell some letters apart. Each is - unless given below.
ADDED_FEATURES = ("tap", "central", "pharyngeal")

# Letters that panphon lacks, and those from which their values start.
_ADDED_LETTERS = {"ⱱ": "ʋ", "ʜ": "ħ", "ʢ": "ʕ", "ʡ": "ħ", "ᶑ": "ɖ"}
_ADDED_LETTERS |= {"ŋm": "ŋ", "tʂ": "ʈʂ", "dʐ": "ɖʐ", "tθ": "θ", "dð": "ð"}
# The manual has the same table, with the reasons.
_CORRECTIONS = {
    "h ɦ": "-son -cons +sg -back",
    "ʔ": "-son -back",
    "ɹ": "-high -round",
    "ɫ": "+high +back",
    "ɮ dɮ": "+ant",
    "ɬ ɮ": "-delrel",
    "ɳ": "-distr",
    "ɐ": "+low +back -tense",
    "ʌ": "-tense",
    "ɯ ɜ": "+tense",
    "ɑ ɤ ʉ ɘ ɵ ɞ": "-delrel",
    "ⱱ": "+cons",
    "ʜ ʢ": "+strid",
    "ʡ": "-cont",
    "ᶑ": "+cg",
    "ŋm": "+lab",
    "tθ dð": "-cont +delrel",
    "ɾ ɽ ɺ ⱱ": "+tap",
    "ɨ ʉ ɘ ɵ ə ɜ ɞ ɐ": "+central",
    "ɑ ɒ ħ ʕ ʜ ʢ ʡ": "+pharyngeal",
}

_READABLE_NAMES = {"voi": "voice", "nas": "nasal", "hi": "high", "lo": "low"}


@dataclass(frozen=True, eq=False)
class Chart:
    """Feature names, and the values of each letter. An affricate is its two letters, untied."""

    features: tuple[str, ...]
    letters: dict[str, dict[str, str]]
    is_corrected: bool


@cache
def ipa_chart(corrected: bool = True) -> Chart:
    """Return the letters. Models of format version 1 have panphon's own values."""
    if not corrected:
        return _panphon()
    features, listed = _panphon().features, _panphon().letters
    letters = {letter: dict(values) for letter, values in listed.items()}
    letters |= {letter: dict(listed[like]) for letter, like in _ADDED_LETTERS.items()}
    for values in letters.values():
        values |= dict.fromkeys(ADDED_FEATURES, "0" if values["syl"] == "0" else "-")
    for group, correction in _CORRECTIONS.items():
        for letter in group.split():
            letters[letter] |= {value[1:]: value[0] for value in correction.split()}
    return Chart((*features, *ADDED_FEATURES), letters, True)


@cache
def _panphon() -> Chart:
    """Its data file is read directly, since importing panphon takes seconds."""
    package = find_spec("panphon")
    assert package and package.origin
    path = Path(package.origin).with_name("data") / "ipa_all.csv"
    header, *lines = path.read_text(encoding="utf-8").splitlines()
    features = tuple(_READABLE_NAMES.get(name, name) for name in next(csv.reader([header]))[1:])
    rows = {decomposed(s): row for s, _, row in (line.partition(",") for line in lines)}
    marks = {c for c in set("".join(rows)) if is_mark(c)} - {*TIE_BARS, decomposed("ç")[1]}
    letters = {
        normalize(symbol).replace(TIE_BARS[0], ""): dict(zip(features, row.split(","), strict=True))
        for symbol, row in rows.items()
        if marks.isdisjoint(symbol)
    }
    return Chart(features, letters, False)
