"""What diacritics do to a segment's features, and the names that features go by."""

import unicodedata
from functools import lru_cache

from fstlearn.segments.words import PRENASALS, decomposed, is_mark, normalize

_SYNONYMS = [
    "syllabic syl syll",
    "sonorant son",
    "consonantal cons",
    "continuant cont",
    "delayedrelease delrel delayed",
    "lateral lat",
    "nasal nas",
    "strident strid",
    "voice voi voiced vcd periodicglottalsource",
    "spreadglottis sg spread aspirated asp",
    "constrictedglottis cg constricted",
    "anterior ant",
    "coronal cor",
    "distributed distr dist",
    "labial lab",
    "dorsal dor dors",
    "high hi",
    "low lo",
    "back bk",
    "round rd rounded",
    "atr advancedtongueroot",
    "rtr retractedtongueroot",
    "hightone hitone",
]
_CANONICAL = {name: names.split()[0] for names in _SYNONYMS for name in names.split()}

# A mark that comes before its letter is written with this for the letter, as on the chart.
_LETTER = "◌"

# Each mark's effect, after the IPA chart. The first feature is the one that the mark stands for.
MARK_VALUES: dict[str, dict[str, str]] = {
    "\u0303": {"nasal": "+"},
    "ː": {"long": "+"},
    ":": {"long": "+"},
    "ʰ": {"sg": "+"},
    "ʱ": {"sg": "+"},
    "\u0324": {"sg": "+"},
    "ʼ": {"cg": "+"},
    "ˀ": {"cg": "+"},
    "\u0330": {"cg": "+"},
    "\u0325": {"voice": "-"},
    "\u030a": {"voice": "-"},
    "\u032c": {"voice": "+"},
    "\u0329": {"syl": "+"},
    "\u030d": {"syl": "+"},
    "\u032f": {"syl": "-"},
    "\u0311": {"syl": "-"},
    "ʷ": {"round": "+"},
    "ʲ": {"high": "+", "back": "-"},
    "ˠ": {"back": "+", "high": "+"},
    "ˤ": {"low": "+", "back": "+", "pharyngeal": "+"},
    "\u0318": {"tense": "+"},
    "\u0319": {"tense": "-"},
    "\u032a": {"distr": "+"},
    "\u0301": {"hitone": "+"},
} | {nasal + _LETTER: {"nasal": "+"} for nasal in PRENASALS}


def canonical_name(feature: str) -> str:
    """Return one name for all the usual spellings of a feature: voi, Voice and voiced agree."""
    folded = "".join(filter(str.isalnum, feature.casefold())) or feature
    return _CANONICAL.get(folded, folded)


def mark_values(mark: str) -> dict[str, str]:
    """Return the values that a mark gives. One with no set meaning is a feature of its own."""
    if mark in MARK_VALUES:
        return MARK_VALUES[mark]
    name = unicodedata.name(mark, f"u{ord(mark):04x}").removeprefix("COMBINING ")
    name = name.removeprefix("MODIFIER LETTER ").removesuffix(" ACCENT")
    return {"".join(filter(str.isalnum, name.lower())): "+"}


@lru_cache(maxsize=1 << 14)
def peel(symbol: str) -> tuple[tuple[str, str], ...]:
    """Return the ways to take one mark off a symbol, as (the rest, the mark), outermost first."""
    parts = decomposed(symbol)
    ways = [
        (normalize(parts[:index] + parts[index + 1 :]), parts[index])
        for index in range(len(parts) - 1, 0, -1)
        if all(map(is_mark, parts[index:])) and normalize(parts[index - 1 : index + 1]) != "ç"
    ]
    is_prenasalized = len(symbol) > 1 and symbol[1] in PRENASALS.get(symbol[0], "")
    return tuple(ways + [(symbol[1:], symbol[:1] + _LETTER)] * is_prenasalized)


def add_mark(symbol: str, mark: str) -> str:
    """Return a symbol with a mark: a combining one on the letter, and length last of all."""
    if mark.endswith(_LETTER):
        return (mark[0] if symbol[0] in PRENASALS[mark[0]] else "ⁿ") + symbol
    end = len(symbol)
    while end > 1 and is_mark(last := symbol[end - 1]) and not unicodedata.combining(last):
        if not unicodedata.combining(mark) and last not in "ː:":
            break
        end -= 1
    return normalize(symbol[:end] + mark + symbol[end:])
