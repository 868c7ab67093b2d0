"""Finding the segments of a corpus, and whether it is written spaced or solid."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.segments.words import (
    WordLike,
    longest_first,
    lookalike,
    normalize,
    normalize_word,
    segment_pattern,
)


def discover_segments(
    words: Iterable[WordLike], known: Collection[str] = ()
) -> tuple[set[str], bool | None]:
    """Return the segments that the words use, and whether they are spaced (None for tuples)."""
    listed = list(words)
    strings, given = [word for word in listed if isinstance(word, str)], set[str]()
    for word in listed if len(strings) < len(listed) else ():
        if not isinstance(word, str):
            try:
                given.update(word)
            except TypeError:
                normalize_word(word)  # Raises the error that names the word.
    found = set(normalize_word(tuple(given)))
    if not strings:
        return found, None

    expected = found | set(known) | set(map(lookalike, known))
    text = "\n".join(map(str.strip, strings))
    if not any(character.isspace() for character in _characters(text) - {"\n"}):
        return found | _solid_segments(normalize(text), expected), False

    lines = normalize(text).split("\n")
    spaced = [line for line in lines if len(line.split(None, 1)) > 1]
    tokens = set(" ".join(spaced).split())
    unspaced = {line for line in set(lines).difference(spaced, tokens, expected) if len(line) > 1}
    pattern = segment_pattern(_characters(text), expected)
    solid = [line for line in unspaced if not pattern.fullmatch(line)]
    if len(solid) <= len(spaced):
        # A word with no spaces is one segment, unless it is a run of the segments seen elsewhere.
        run = re.compile(f"(?>{longest_first(tokens | expected)})+")
        runs = [line for line in unspaced if run.fullmatch(line)]
        alone = set(lines).difference(spaced, [""], runs)
        used = re.findall(longest_first(tokens | expected), "\n".join(unspaced - alone))
        return found | tokens | alone | set(used), True

    for line in spaced:
        if not all(map(pattern.fullmatch, line.split())):
            raise FstlearnError(
                f"{line!r} has a space, but most words are written solid, as {min(solid)!r} is."
                " Remove the space, or put one between all segments."
            ).about(line)
    return found | _solid_segments("\n".join(lines), expected), False


def _characters(text: str) -> set[str]:
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.int32)
    return set(map(chr, np.flatnonzero(np.bincount(points)).tolist()))


def _solid_segments(text: str, known: Collection[str]) -> set[str]:
    characters = _characters(text)
    pattern = segment_pattern(characters, known)
    letters = {character for character in characters if not character.isspace()}
    joins_letters = any(len(symbol) > 1 for symbol in known) or any(
        pattern.fullmatch(f"a{letter}") or pattern.fullmatch(f"a{letter}a") for letter in letters
    )
    return set(pattern.findall(text)) if joins_letters else letters
