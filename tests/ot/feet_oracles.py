"""Brute force for metrical systems: parses are listed, and their marks are counted directly."""

from itertools import product

from tests.ot import system_oracles

NAMES = (
    *("WSP", "FootNonFin", "Iambic", "Parse", "FtBin", "WordFootLeft", "WordFootRight"),
    *("MainLeft", "MainRight", "AllFeetLeft", "AllFeetRight", "NonFinal"),
)


def footings(size, start=0):
    """Yield lists of feet, each as its first, last and head syllable."""
    if start >= size:
        yield []
        return
    yield from footings(size, start + 1)
    for last, head in ((start, start), (start + 1, start), (start + 1, start + 1)):
        if last < size:
            yield from ([(start, last, head), *rest] for rest in footings(size, last + 1))


def parses(heavy):
    """Yield the feet, the stress of each syllable, and Tesar & Smolensky's marks."""
    end = len(heavy) - 1
    for feet in footings(len(heavy)):
        footed = {n for first, last, _ in feet for n in (first, last)}
        for main in feet:
            stress = {head: "1" if head == main[2] else "2" for *_, head in feet}
            marks = (
                sum(weight and n not in stress for n, weight in enumerate(heavy)),
                sum(head == last for _, last, head in feet),
                sum(head != last for _, last, head in feet),
                len(heavy) - len(footed),
                sum(first == last and not heavy[first] for first, last, _ in feet),
                int(0 not in footed),
                int(end not in footed),
                main[0],
                end - main[1],
                sum(first for first, _, _ in feet),
                sum(end - last for _, last, _ in feet),
                int(end in footed),
            )
            yield feet, stress, marks


def bracketed(syllables, feet, separator):
    firsts, lasts = ({foot[side] for foot in feet} for side in (0, 1))
    return separator.join(
        "(" * (n in firsts) + syllable + ")" * (n in lasts) for n, syllable in enumerate(syllables)
    )


def weight_candidates(word):
    """Return the set of (parse, violations) of a word such as "L H L"."""
    weights = word.split()
    return {
        (bracketed([w + stress.get(n, "") for n, w in enumerate(weights)], feet, " "), marks)
        for feet, stress, marks in parses([weight == "H" for weight in weights])
    }


def segment_candidates(word, fillers):
    """The same over p, t, a and e in (C)V(C), with Max and Dep. A closed syllable is heavy."""
    found = set()
    for form, (*_, deleted, vowels, _) in system_oracles.cv_candidates(word, fillers):
        if form == "∅":
            found.add((form, (0,) * len(NAMES) + (deleted, vowels)))
            continue
        syllables = form.split(".")
        for feet, stress, marks in parses([syllable[-1] in "pt" for syllable in syllables]):
            stressed = [
                "".join(s + stress.get(n, "") * (s in "ae") for s in syllable)
                for n, syllable in enumerate(syllables)
            ]
            found.add((bracketed(stressed, feet, "."), (*marks, deleted, vowels)))
    return found


def overt(parse):
    return parse.replace("(", "").replace(")", "").replace(".", "").replace("∅", "")


def weight_words(lengths):
    return [" ".join(word) for length in lengths for word in product("LH", repeat=length)]


def _stressed(word, main, secondary=()):
    marks = dict.fromkeys(secondary, "2") | {main: "1"}
    return " ".join(weight + marks.get(n, "") for n, weight in enumerate(word.split()))


def _latin(word):
    weights = word.split()
    return _stressed(word, max(0, len(weights) - (2 if weights[-2] == "H" else 3)))


def _size(word):
    return len(word.split())


def _heavy(word):
    return [n for n, weight in enumerate(word.split()) if weight == "H"]


# Patterns of the kinds that Hayes (1995) surveys, for words of two syllables or more.
PATTERNS = {
    "initial": lambda w: _stressed(w, 0),
    "second": lambda w: _stressed(w, 1),
    "final": lambda w: _stressed(w, _size(w) - 1),
    "penultimate": lambda w: _stressed(w, _size(w) - 2),
    "antepenultimate": lambda w: _stressed(w, max(0, _size(w) - 3)),
    "Latin": _latin,
    "trochees from the left": lambda w: _stressed(w, 0, range(0, _size(w) - 1, 2)),
    "odd syllables": lambda w: _stressed(w, 0, range(0, _size(w), 2)),
    "trochees from the right": lambda w: _stressed(w, _size(w) - 2, range(_size(w) - 2, -1, -2)),
    "iambs from the left": lambda w: _stressed(w, 1, range(1, _size(w), 2)),
    "iambs from the right": lambda w: _stressed(w, _size(w) - 1, range(_size(w) - 1, -1, -2)),
    "first heavy, else first": lambda w: _stressed(w, min(_heavy(w), default=0)),
    "last heavy, else last": lambda w: _stressed(w, max(_heavy(w), default=_size(w) - 1)),
    "last heavy, else first": lambda w: _stressed(w, max(_heavy(w), default=0)),
}
