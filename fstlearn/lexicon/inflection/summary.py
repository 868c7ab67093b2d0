"""A morphology in a linguist's terms: exponents and what chooses them, morphemes, classes, stems.

This describes the words as they were taken apart. Forms are chosen by the weights, which also
follow tendencies too weak to be stated here.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from fstlearn.lexicon.inflection.morphology import Morphology
from fstlearn.lexicon.inflection.operations import (
    Exponence,
    is_vowel,
)
from fstlearn.lexicon.inflection.parsing import Triple, longest_shared
from fstlearn.lexicon.inflection.proportions import difference
from fstlearn.lexicon.inflection.respelling import WHOLE_LEMMA, joined, respelt, written
from fstlearn.lexicon.inflection.sounds import sound_of
from fstlearn.lexicon.inflection.tags import features_of
from fstlearn.lexicon.inflection.trust import BY_FORMS, BY_SHAPE, accuracies
from fstlearn.lexicon.inflection.wording import exponent_name, is_exponent, legible, operation_name
from fstlearn.lexicon.report import Sections

_MOST_ALLOMORPHS, _MOST_ROWS, _MOST_EXAMPLES, _MOST_WORDS = 8, 30, 4, 300
# A condition must get this share of the words right.
_RELIABLE = 0.9

_BASES = {BY_SHAPE: "By shape, as for a new lemma", BY_FORMS: "By the lemma's other forms too"}
_DOUBLING = (
    f"{WHOLE_LEMMA} is a copy of the whole lemma, which no finite-state machine can make. The"
    " machines list the forms of known lemmas, and for a new one they write the mark."
)

_Parsed = list[tuple[Triple, Exponence]]


def _vowels(stem: str) -> list[str]:
    return list(filter(is_vowel, stem))


def _kind(letter: str) -> str:
    return "a vowel" if letter and is_vowel(letter) else "a consonant"


def _last_vowel(stem: str) -> str:
    return "".join(_vowels(stem)[-1:])


def _voicing_or_sibilance(letter: str) -> str:
    sound = sound_of(letter)
    return sound.sibilance if sound.sibilance == "sibilant" else f"{sound.voicing} non-sibilant"


# What an allomorph may depend on, the simplest first.
_CONDITIONS: list[tuple[str, Callable[[str], str]]] = [
    ("after {}", lambda stem: _kind(stem[-1:])),
    ("before {}", lambda stem: _kind(stem[:1])),
    ("if the last vowel is {}", _last_vowel),
    ("if the number of vowels is {}", lambda stem: str(len(_vowels(stem)))),
    ("if the first vowel is {}", lambda stem: "".join(_vowels(stem)[:1])),
    ("if the lemma ends in {}", lambda stem: stem[-1:]),
    ("if the lemma starts with {}", lambda stem: stem[:1]),
    ("if the last vowel is {}", lambda stem: sound_of(_last_vowel(stem)).backness),
    ("if the number of vowels is {}", lambda stem: ("even", "odd")[len(_vowels(stem)) % 2]),
    ("after a {} sound", lambda stem: sound_of(stem[-1:]).voicing),
    ("after a {}", lambda stem: sound_of(stem[-1:]).sibilance),
    ("after a {}", lambda stem: _voicing_or_sibilance(stem[-1:])),
    ("before a {}", lambda stem: sound_of(stem[:1]).sibilance),
    ("before a {}", lambda stem: sound_of(stem[:1]).place),
    ("after {}", lambda stem: f"{_kind(stem[-1:])} and the vowel {_last_vowel(stem)}"),
    ("if the lemma ends in {}", lambda stem: stem[-2:]),
]


def sections(morphology: Morphology, notes: Sequence[str]) -> Sections:
    """Return the rows of each section that has any."""
    parsed: dict[str, _Parsed] = {tags: [] for tags in morphology.tags}
    suppletive = []
    for word in respelt(morphology.words):
        if (
            3 * longest_shared(word.lemma, word.form)[2] < len(word.lemma)
            and len(set(word.lemma) & set(word.form)) < 2
        ):
            suppletive.append((word.lemma, word.tags, word.form))
        elif len(parsed[word.tags]) < _MOST_WORDS:
            exponence = morphology.analogies.exponence(word.lemma, word.tags)
            if exponence is not None and exponence.apply(word.lemma) == word.form:
                parsed[word.tags].append((word, exponence))
    alternants = _alternants(parsed)
    parsed = {tags: list(_with_plain_suffixes(some)) for tags, some in parsed.items()}
    exponents, lexical = list[Sequence[str]](), {}
    for tags, some in parsed.items():
        conditions = _conditions(some)
        exponents += _exponents(tags, some, conditions)
        if conditions is None:
            lexical[tags] = some
    parts: Sections = {
        "Exponents": exponents,
        "Morphemes that recur across tags": _shortened(_morphemes(parsed)),
        "Inflection classes": _shortened(_classes(lexical)),
        "Stem alternants": _shortened(alternants),
        "Suppletion": _shortened(suppletive),
        "Held-out words": [
            (_BASES[basis], f"{right:,} of {tested:,} right", f"{right / tested:.0%}")
            for basis, (right, tested) in accuracies(morphology.trials)
        ],
        "Notes": [(note,) for note in (*[_DOUBLING] * morphology.doubles, *notes)],
    }
    return {
        title: [tuple(map(joined, row)) for row in rows] for title, rows in parts.items() if rows
    }


def _with_plain_suffixes(words: _Parsed) -> Iterator[tuple[Triple, Exponence]]:
    """Where -ği replaces -k, and other words just add -i, the suffix is -i and the stem changes."""
    plain = {new for _, (_, _, (old, new)) in words if not old and new}
    for word, exponence in words:
        old, new = exponence.suffix
        suffix = next((new[at:] for at in range(len(old) + 2) if new[at:] in plain), None)
        yield word, exponence._replace(suffix=("", suffix)) if old and suffix else exponence


def _example(word: Triple) -> str:
    return f"{word.lemma} → {written(word.lemma, word.form)}"


def _conditions(words: _Parsed) -> dict[str, str] | None:
    """Return when each exponent is used, or None if the shapes of the lemmas do not say."""
    names = [exponent_name(exponence) for _, exponence in words]
    if max(Counter(names).values(), default=0) >= len(names) - len(names) // 20:
        return {}
    best: tuple[float, dict[str, str] | None] = 0.0, None
    for wording, fact in _CONDITIONS:
        table: dict[str, Counter[str]] = defaultdict(Counter)
        for (word, _), name in zip(words, names, strict=True):
            table[fact(word.lemma)][name] += 1
        usual = {value: counts.most_common(1)[0] for value, counts in sorted(table.items())}
        right = sum(count for _, count in usual.values())
        # Each value costs a word, so that no condition pays by listing the lemmas.
        is_general = right >= _RELIABLE * len(words) and 2 * len(usual) <= len(words) + 1
        if is_general and right - len(usual) > best[0]:
            values: dict[str, list[str]] = defaultdict(list)
            for value, (name, _) in usual.items():
                values[name].append(value or "∅")
            best = (
                right - len(usual),
                {n: wording.format(", ".join(v)) for n, v in values.items()},
            )
    return best[1]


def _exponents(
    tags: str, words: _Parsed, conditions: dict[str, str] | None
) -> Iterator[Sequence[str]]:
    users: dict[str, list[Triple]] = defaultdict(list)
    for word, exponence in words:
        users[exponent_name(exponence)].append(word)
    ranked = sorted(users.items(), key=lambda item: -len(item[1]))
    for rank, (name, (first, *rest)) in enumerate(ranked[:_MOST_ALLOMORPHS]):
        share, when = f"{1 + len(rest)} of {len(words)}", (conditions or {}).get(name, "")
        yield tags * (not rank), name, share, _example(first), when
    if len(ranked) > _MOST_ALLOMORPHS:
        yield "", f"and {len(ranked) - _MOST_ALLOMORPHS} more", "", "", ""


def _morphemes(parsed: dict[str, _Parsed]) -> list[Sequence[str]]:
    """Return the swaps of one feature that change the affixes alike, whatever the other tags."""
    usual = {
        frozenset(features_of(tags)): Counter(
            f"{e.prefix[1]}…{e.suffix[1]}" for _, e in words
        ).most_common(1)[0][0]
        for tags, words in parsed.items()
        if words
    }
    # Tags that are the same but for one feature, or its absence.
    frames: dict[frozenset[str], list[tuple[str, str]]] = defaultdict(list)
    for features, affixes in usual.items():
        for feature in ("", *features):
            frames[features - {feature}].append((feature, affixes))
    swaps: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for members in frames.values():
        for (first, before), (second, after) in combinations(sorted(members), 2):
            swaps[first, second][difference(before, after)[2:]] += 1
    rows = []
    for (first, second), changes in sorted(swaps.items()):
        (old, new), count = changes.most_common(1)[0]
        if old != new and count > 1 and 2 * count > changes.total():
            texts = f"{first or '∅'} : {second}", f"{legible(old) or '∅'} : {legible(new) or '∅'}"
            rows.append((*texts, f"in {count} of {changes.total()} pairs of tags"))
    return list(rows)


def _classes(parsed: dict[str, _Parsed]) -> list[Sequence[str]]:
    """Group the lemmas that agree on every exponent that their shapes do not choose."""
    choices: dict[str, dict[str, str]] = defaultdict(dict)
    for tags, words in parsed.items():
        for word, exponence in words:
            choices[word.lemma][tags] = exponent_name(exponence)
    classes: list[tuple[dict[str, str], list[str]]] = []
    for lemma, own in sorted(choices.items(), key=lambda item: -len(item[1])):
        fitting = (
            c
            for c in classes
            if own.keys() & c[0].keys() and all(c[0].get(t, n) == n for t, n in own.items())
        )
        if (found := max(fitting, key=lambda c: len(c[1]), default=None)) is None:
            classes.append(found := ({}, []))
        found[0].update(own)
        found[1].append(lemma)
    classes = sorted((c for c in classes if len(c[1]) > 1), key=lambda c: -len(c[1]))
    return [
        (
            f"{number}.",
            _some(lemmas),
            _some([f"{tags} {name}" for tags, name in sorted(own.items())], "; "),
        )
        for number, (own, lemmas) in enumerate(classes * (len(classes) > 1), 1)
    ]


def _alternants(parsed: dict[str, _Parsed]) -> list[Sequence[str]]:
    users: dict[str, list[Triple]] = defaultdict(list)
    for words in parsed.values():
        for (word, (_, inner, (old, new))), (_, plain) in zip(
            words, _with_plain_suffixes(words), strict=True
        ):
            names = [operation_name(o) for o in inner if not is_exponent(o)]
            if old != plain.suffix[0]:
                theme = new.removesuffix(plain.suffix[1])
                names.append(f"{legible(old)} → {legible(theme) or '∅'} at the end")
            for name in names:
                users[name].append(word)
    return [
        (
            name,
            f"{len(words)} of {sum(map(len, parsed.values()))}",
            _example(words[0]),
            f"in {_some(w.tags for w in words)}",
        )
        for name, words in sorted(users.items(), key=lambda item: -len(item[1]))
    ]


def _some(names: Iterable[str], separator: str = ", ") -> str:
    distinct = list(dict.fromkeys(names))
    rest = len(distinct) - _MOST_EXAMPLES
    return separator.join(distinct[:_MOST_EXAMPLES]) + f" and {rest} more" * (rest > 0)


def _shortened(rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    if len(rows) <= _MOST_ROWS:
        return list(rows)
    return [*rows[:_MOST_ROWS], (f"and {len(rows) - _MOST_ROWS} more", *[""] * (len(rows[0]) - 1))]
