"""What inflection does to a lemma: affixes, infixes, copies and changes of the stem.

A word is a string, and a letter is a character. An operation is stated from one edge, so one that
counts from the end is its mirror image at work on the reversed word.
"""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from fstlearn.segments.words import decomposed

# Empty consonant and vowel slots, which copy the stem's first and second (Marantz 1982). They are
# Unicode's noncharacters, so no text has them.
C1, C2, V1, V2 = SLOTS = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
SLOT_NAMES = dict(zip(SLOTS, ("C₁", "C₂", "V₁", "V₂"), strict=True))
# In a prefix: what it replaces follows the word, as a particle does in German's fängt an.
MOVED = "\ufdd5"

# Latin and IPA, Greek, Cyrillic, Armenian and Georgian. Other scripts' vowels are so named.
VOWELS = "aeiouyæøœıɑɐɒɔəǝɘɛɜɞɤɨɪɯɵɶʉʊʌʏαεηιουωаеиоуыэюяієәөүұաեէըիոօაეიოუ"
_VOWEL_NAME = re.compile(
    "VOWEL|JUNGSEONG|ARABIC (FATHA|DAMMA|KASRA|SUKUN)|HEBREW POINT (?!DAGESH|S.?IN)|THAI.* SARA"
)

# The way from an edge to the place of an operation, and the name of that place from either edge.
# It passes a consonant (C), a vowel (V) or any letter (.). With * it passes as many as it can, also
# of letters that are no space (w), or that do not start what is replaced (x).
PLACES = {
    "": ("at the start", "at the end"),
    "C*": ("after the first consonant(s)", "before the last consonant(s)"),
    ".": ("after the first letter", "before the last letter"),
    "C* V": ("after the first vowel", "before the last vowel"),
    "x*": ("where it first stands", "where it last stands"),
    "C* V V*": ("after the first vowels", "before the last vowels"),
    "C* V V* C*": ("before the second syllable's vowel", "after the last syllable but one's vowel"),
    "C* V V* C* V V*": ("after the second syllable's vowel", "before the last vowel but one"),
    ". .": ("after two letters", "before the last two letters"),
    "w*": ("after the first word", "before the last word"),
}


@cache
def is_vowel(letter: str) -> bool:
    """Say whether a letter, or a slot, is a vowel."""
    if letter in SLOTS:
        return letter in (V1, V2)
    if decomposed(letter.lower())[0] in VOWELS:
        return letter not in "йЙўЎ"
    return _VOWEL_NAME.search(unicodedata.name(letter, "")) is not None


def passes(kind: str, letter: str, old: str) -> bool:
    """Say whether a letter is of one of the kinds that PLACES name."""
    if kind in "CV":
        return is_vowel(letter) == (kind == "V")
    return kind == "." or letter != (" " if kind == "w" else old[:1])


def locate(word: str, place: str, old: str) -> int | None:
    """Return how many letters come before a place, if the word has it and `old` stands there."""
    at = 0
    for part in place.split():
        if part.endswith("*"):
            while at < len(word) and passes(part[0], word[at], old):
                at += 1
        elif at < len(word) and passes(part, word[at], old):
            at += 1
        else:
            return None
    return at if word.startswith(old, at) else None


@lru_cache(maxsize=1 << 14)
def melody(word: str) -> dict[str, str]:
    """Return the letter that each slot would copy from a word."""
    consonants = (letter for letter in word if not is_vowel(letter))
    found = (
        zip((C1, C2), consonants, strict=False),
        zip((V1, V2), filter(is_vowel, word), strict=False),
    )
    return {slot: letter for some in found for slot, letter in some}


_SLOT = re.compile(f"[{''.join(SLOTS)}]")


def has_slots(text: str) -> bool:
    """Say whether an affix copies anything."""
    return _SLOT.search(text) is not None


def is_reduplicant(affix: str) -> bool:
    """Say whether an affix copies both a consonant and a vowel."""
    return all(not set(affix).isdisjoint(slots) for slots in (C1 + C2, V1 + V2))


def copies_onset(prefix: str) -> bool:
    """Say whether a prefix copies the first consonant and then the first vowel."""
    return 0 <= prefix.find(C1) < prefix.find(V1)


def shared_start(first: str, second: str) -> int:
    """Return how many letters two words start with alike."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


class Operation(NamedTuple):
    """Puts `new` for `old` at a place. Both are spelt from the left, whichever edge counts."""

    from_end: bool
    place: str
    old: str
    new: str

    @property
    def without_onset(self) -> "Operation | None":
        """What a prefix that copies the onset and vowel is where the onset is empty, or None."""
        if self.from_end or self.place or has_slots(self.old) or not copies_onset(self.new):
            return None
        return self._replace(new=self.new.replace(C1, "").replace(C2, C1))

    def apply(self, word: str) -> str | None:
        """Return what becomes of a word, or None if it lacks the place or what is needed there."""
        from_end, place, old, new = (word and is_vowel(word[0]) and self.without_onset) or self
        if from_end:
            word, old, new = word[::-1], old[::-1], new[::-1]
        if has_slots(old + new):
            copied = melody(word)
            old, new = ("".join(copied.get(x, x) for x in text) for text in (old, new))
        if has_slots(new) or (at := locate(word, place, old)) is None:
            return None
        word = word[:at] + new + word[at + len(old) :]
        return word[::-1] if from_end else word

    def undo(self, word: str) -> set[str]:
        """Return the words that this one could be made from."""
        if not self.old + self.new:
            return {word}
        found = set()
        for *_, old, new in filter(None, (self, self.without_onset)):
            for match in re.finditer(f"(?=({_SLOT.sub('.', re.escape(new))}))", word):
                copied = dict(zip(new, match[1], strict=True))
                lost = "".join(copied[x] if x in SLOTS and x in copied else x for x in old)
                found.add(word[: match.start()] + lost + word[match.end(1) :])
        return {source for source in found if self.apply(source) == word}


# What is taken off an edge of a word, and what is put there. Both are spelt from the left.
EdgeEdit = tuple[str, str]


class Exponence(NamedTuple):
    """All that turns a lemma into one of its forms, in three parts that are chosen together.

    Attributes:
        prefix: What is done at the start, last of all.
        inner: The infixes and changes inside the lemma, which come first, in order.
        suffix: What is done at the end.
    """

    prefix: EdgeEdit = ("", "")
    inner: tuple[Operation, ...] = ()
    suffix: EdgeEdit = ("", "")

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The same in the order in which it is done."""
        return *self.inner, *suffix_operations(self.suffix), *prefix_operations(self.prefix)

    def apply(self, lemma: str) -> str | None:
        """Return the form of a lemma, or None if some operation does not apply."""
        word: str | None = lemma
        for operation in self.operations:
            if (word := _applied(operation, word)) is None:
                break
        return word

    def undo(self, form: str) -> set[str]:
        """Return the lemmas that a form could be made from."""
        words = {form}
        for operation in reversed(self.operations):
            words = {source for word in words for source in operation.undo(word)}
        return words


@lru_cache(maxsize=1 << 14)
def suffix_operations(edit: EdgeEdit) -> tuple[Operation, ...]:
    """Return the steps of an edit at the end. The suffix copies from what is left of the word."""
    old, new = edit
    steps = Operation(True, "", old, ""), Operation(True, "", "", new)
    return tuple(step for step in steps if step.old or step.new)


@lru_cache(maxsize=1 << 14)
def prefix_operations(edit: EdgeEdit) -> tuple[Operation, ...]:
    """Return the steps of an edit at the start, which may move what it takes off to the end."""
    old, new = edit
    moved = f" {old}" if old and MOVED in new else ""
    steps = Operation(False, "", old, new.replace(MOVED, "")), Operation(True, "", "", moved)
    return tuple(step for step in steps if step.old or step.new)


@lru_cache(maxsize=1 << 16)
def _applied(operation: Operation, word: str) -> str | None:
    return operation.apply(word)
