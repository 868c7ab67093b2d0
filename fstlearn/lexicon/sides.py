"""Whether inflections come before their stems, after them, or around them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from fstlearn.grammar.evaluation import unzip_pairs
from fstlearn.lexicon.paradigms import Entry, Morphemes, as_morphemes, has_lemmas
from fstlearn.segments import Word
from fstlearn.segments.words import split_letters

# A stem's name, an inflection's name, and their form.
Inflected = tuple[str, str, str]

_ROWS_COMPARED = 200
_STRONG_EVIDENCE = 0.6


def ordered(cells: Sequence[Inflected], like: Iterable[Entry]) -> list[tuple[Morphemes, str]]:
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


def with_sides(words: Iterable[Entry], like: Iterable[Entry] = ()) -> Iterable[Entry]:
    """Return lemmas with their tags on the side where the affixes are, and other words as given."""
    if not has_lemmas(words := list(words) if isinstance(words, Iterator) else words):
        return words
    pairs = list(zip(*unzip_pairs(words), strict=True))
    cells = [(x[0], x[1], form) for x, form in pairs if len(x) == 2 and isinstance(form, str)]
    return ordered(cells, like) if len(cells) == len(pairs) else words


def _attached(stem: str, inflection: str, is_before: bool, is_after: bool) -> Morphemes:
    if is_before and is_after:
        return f"{inflection}:prefix", stem, f"{inflection}:suffix"
    return (inflection, stem) if is_before else (stem, inflection)


def _sides(cells: Sequence[Inflected]) -> tuple[bool, bool]:
    """Say whether a stem's forms differ at their start, and whether they differ at their end."""
    is_spaced = 2 * sum(" " in form for _, _, form in cells) > len(cells)
    split = str.split if is_spaced else split_letters
    rows: dict[str, dict[str, Word]] = {}
    for stem, inflection, form in cells:
        if stem in rows or len(rows) < _ROWS_COMPARED:
            rows.setdefault(stem, {})[inflection] = tuple(split(form)) or ("",)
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
