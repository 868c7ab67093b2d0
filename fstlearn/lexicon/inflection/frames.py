"""The shapes of the weighted rules that choose an exponence, and which of them its parts match.

A rule names a fact about one part, perhaps the tags or one of their features, and perhaps a context
in the lemma. Or else it names a fact about each of two parts. What it names besides the context is
its key, and its cell is a hash of its shape, key and context.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fstlearn.lexicon.inflection.keys import MOST_FEATURES, Keys, key_of, mixed, tag_keys
from fstlearn.lexicon.inflection.operations import is_vowel
from fstlearn.lexicon.inflection.sounds import Sound, sound_of

PREFIX, INNER, SUFFIX = KINDS = range(3)
EDGE, PARITY = "\ufdd4", "=o"
# The vowels that harmony most often passes over.
_NEUTRAL = "ieíéиеіэ"

# The facts that a menu grades: how many words of the tags have a part, its odds, and how many of
# those words end in the same one, two, three and four letters as it would.
GRADES = "count", "odds", "like1", "like2", "like3", "like4"

# A view reads a lemma from its end (<) or its start (>). It sees all letters (x), the vowels (v),
# those that are not neutral (h), the consonants (c), each letter as C or V (k), or a V for each
# vowel (n). At an affix's own edge, it starts after what the affix replaces. Others see natural
# classes: voicing (z), sibilance (s), place (p), manner (m), rounding (r), and backness (b), also
# of the vowels that are not neutral (B). PARITY sees whether a lemma's vowels are odd or even.
#
# Each fact, alone or with the tags (T) or each feature (F), and the lengths of its contexts in each
# view; 0 is no context. Those of a prefix are the mirror images of a suffix's.
_OF_A_SUFFIX = {
    "edit": "0 <x1234 <v12 <k2 <n34 >x12 <z1 <s1 <p1 <m1 <b1 =o1",
    "edit T": "0 <x123 <v1 <k1 <n234 >x1 <z1 <s1 <p1 <m1 <b1 =o1",
    "edit F": "0",
    "new T": "0",
    "old": "0 <x12345 <k23 <v1 <n4 <z1 <s1 <p1 <m1",
    "old T": "0 <x12",
    "old F": "0 <x1",
    "cut T": "0",
    "old1": "0 <x1234 <k12 <c2 <v1 >x3",
    "old1 F": "0 <x1",
    "old2": "0 <x123",
    "old3": "0 <x12",
    "first": "<x12 <k12",
    "vowel": "<v12 <h1",
    "harmonic": "<h12 <v123",
    "last1 T": "0 <x1",
    "last2 T": "0",
    "shape T": "<k1",
    "kind": "<k1",
    "kind T": "<k1",
    "voicing": "<z1",
    "place": "<p1",
    "backness": "<b1 <B1",
    "rounding": "<r1",
    **dict.fromkeys(GRADES, "0"),
}
_OF_AN_INNER = {
    "inner": "0 <x12345 >x123 <v123 <c123 <k35 >k35 <n345 >s1 >p1 >m1",
    "inner T": "0 <x12 >x1 >k25 <k3",
    "inner F": "0",
    "first": "0 >x123 >k3",
    "first T": "0",
    "first F": "0",
    "last": "0 <x123 <c12 <v2",
    "last T": "0",
    "last F": "0",
    "any": "0 <x1234 <c12 <k4",
    "any T": "0",
    "any F": "0",
    **dict.fromkeys(GRADES[:2], "0"),
}
PAIRS = {
    (PREFIX, INNER): "edit inner,old1 inner,old1 any,any any,old1 first,old1 last",
    (
        INNER,
        SUFFIX,
    ): "inner edit,inner old1,inner old,last shape,any shape,any edit,any old,any any",
    (PREFIX, SUFFIX): "edit edit,new new,new old,old1 old1,any any,new any,any new,last1 last2",
}
_EDIT_FACTS = (
    "edit new old cut old1 old2 old3 first vowel harmonic last1 last2 shape any"
    " kind voicing place backness rounding"
)
_FACTS = [[*facts.split(), *GRADES] for facts in (_EDIT_FACTS, "inner first last any", _EDIT_FACTS)]
_TAGS = {"": [0], "T": [1], "F": range(2, 2 + MOST_FEATURES)}
_CLASSES = dict(zip("zspmbr", Sound._fields, strict=False)) | {"B": "backness"}
_MIRROR = str.maketrans("<>", "><")


class Shape(NamedTuple):
    """A fact, its place among `tag_keys`, a view, and how much of that a context has."""

    fact: str
    tags: int
    view: str
    depth: int

    @property
    def letters(self) -> int:
        """How many letters a context names, as opposed to classes."""
        return self.depth * self.view.endswith(tuple("xvhc"))


def _shapes(table: dict[str, str], is_mirrored: bool = False) -> list[Shape]:
    found = [
        Shape(name.split()[0], tags, view[:2].strip("0"), int(depth))
        for name, views in table.items()
        for tags in _TAGS[name.partition(" ")[2]]
        for view in (views.translate(_MIRROR) if is_mirrored else views).split()
        for depth in view[2:] or "0"
    ]
    return sorted(found, key=lambda shape: bool(shape.view))


SHAPES = _shapes(_OF_A_SUFFIX, is_mirrored=True), _shapes(_OF_AN_INNER), _shapes(_OF_A_SUFFIX)
# The view that starts after what each kind of part replaces.
OWN_EDGE = ">", "", "<"
_LOOKS = sorted({shape[2:] for shapes in SHAPES for shape in shapes})
_FACT_OF = [np.array([_FACTS[k].index(shape.fact) for shape in SHAPES[k]]) for k in KINDS]
_TAGS_OF = [np.array([shape.tags for shape in shapes]) for shapes in SHAPES]
_LOOK_OF = [np.array([_LOOKS.index(shape[2:]) for shape in shapes]) for shapes in SHAPES]
# A feature has the same rules wherever it stands among the tags.
_SALTS = [np.array([key_of((k, s.fact, *s[2:])) for s in SHAPES[k]], np.uint64) for k in KINDS]
_PAIR_FACTS = {
    kinds: [
        [_FACTS[k].index(p.split()[side]) for p in pairs.split(",")] for side, k in enumerate(kinds)
    ]
    for kinds, pairs in PAIRS.items()
}
_PAIR_SALTS = {
    kinds: np.array([key_of((kinds, pair)) for pair in pairs.split(",")], np.uint64)
    for kinds, pairs in PAIRS.items()
}


def seen_as(view: str, letter: str) -> str:
    """Return what a view sees of a letter, which may be nothing."""
    if view[1] in _CLASSES:
        name: str = getattr(sound_of(letter), _CLASSES[view[1]])
        return "" if view[1] == "B" and letter in _NEUTRAL else {"voiced": "+"}.get(name, name[:1])
    if is_vowel(letter):
        return {"k": "V", "n": "V", "o": "V", "c": "", "h": letter.strip(_NEUTRAL)}.get(
            view[1], letter
        )
    return {"k": "C", "x": letter, "c": letter}.get(view[1], "")


class _LetterView(dict[int, str]):
    def __init__(self, view: str) -> None:
        self._view = view

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, seen_as(self._view, chr(code)))


_TABLES = {view: _LetterView(view) for view, _ in _LOOKS if view}


@lru_cache(maxsize=1 << 14)
def contexts_of(lemma: str, start: int, end: int) -> list[str]:
    """Return what each look sees of a lemma, which loses so many letters at its start and end."""
    sides = {">": lemma[start:], "<": lemma[::-1][end:], "=": lemma}
    seen = {view: sides[view[0]].translate(table) + EDGE for view, table in _TABLES.items()}
    seen[PARITY] = str(seen[PARITY].count("V") % 2)
    return [seen[view][:depth] if view else "" for view, depth in _LOOKS]


@lru_cache(maxsize=1 << 14)
def _context_keys(lemma: str, start: int, end: int) -> Keys:
    return np.array([*map(key_of, contexts_of(lemma, start, end))], np.uint64)


def cuts_of(kind: int, part: Any) -> tuple[int, int]:
    """Return how many letters a part takes off the start and the end."""
    return (len(part[0]) if kind == PREFIX else 0), (len(part[0]) if kind == SUFFIX else 0)


@lru_cache(maxsize=1 << 16)
def _facts(kind: int, part: Any) -> tuple[int, ...]:
    facts: tuple[object, ...]
    if kind == INNER:
        inner = tuple(map(tuple, part))
        facts = inner, inner[:1], inner[-1:], bool(inner)
    else:
        old, new = part[0], part[1][:: 1 if kind == SUFFIX else -1]
        vowels, harmonic, shape = (new.translate(_TABLES[view]) for view in ("<v", "<h", "<k"))
        first, vowel = sound_of(new[:1]), sound_of(vowels[:1])
        facts = (
            *(part, new, old, str(len(old)), *((old, new[:size]) for size in (1, 2, 3))),
            *(new[:1], vowels[:1], harmonic[:1], new[-1:], new[-2:], shape[:3], bool(old + new)),
            *(shape[:1], first.voicing * first.is_obstruent, first.place, vowel.backness),
            vowel.rounding + vowel.height,
        )
    return *map(key_of, facts), *[0] * len(GRADES)


def facts_of(kind: int, parts: Sequence[Any]) -> Keys:
    """Return the keys of the facts about some parts, with 0 for their grades."""
    return np.array([_facts(kind, part) for part in parts], np.uint64)


def keys_of(kind: int, tags: str, facts: Keys) -> Keys:
    """Return each part's key under each shape, or 0, given its facts."""
    own, named = facts[:, _FACT_OF[kind]], tag_keys(tags)[_TAGS_OF[kind]]
    return np.asarray(mixed(mixed(own, named), _SALTS[kind]) * ((own > 0) & (named > 0)))


def matched(kind: int, keys: Keys, lemma: str, parts: Sequence[Any]) -> Keys:
    """Return the cell of the rule of each shape that some parts would match in a lemma, or 0."""
    contexts = np.array([_context_keys(lemma, *cuts_of(kind, part)) for part in parts])
    return np.asarray(mixed(keys, contexts[:, _LOOK_OF[kind]]) * (keys > 0))


def context_of(kind: int, shape: int, lemma: str, part: Any) -> str:
    """Return the context that the rules of one shape see."""
    return contexts_of(lemma, *cuts_of(kind, part))[int(_LOOK_OF[kind][shape])]


def paired(kinds: tuple[int, int], first: Keys, second: Keys) -> Keys:
    """Return the cells that pairs of parts match, given the facts of each, which are broadcast."""
    left, right = _PAIR_FACTS[kinds]
    return mixed(mixed(first[..., left], _PAIR_SALTS[kinds]), second[..., right])
