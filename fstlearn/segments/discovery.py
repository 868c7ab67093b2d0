"""Finding the segments of a corpus, and whether it is written spaced or solid."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np

from fstlearn.segments.words import (
    TONE_LETTERS,
    WordLike,
    longest_first,
    lookalike,
    normalize,
    normalize_word,
    segment_pattern,
)

# The largest inventory in PHOIBLE has 161.
_MOST_SEGMENTS = 200
# In spaced data, a line with no spaces is one segment, and hardly ever a new one.
_SHARE_OF_NEW_WORDS = 0.1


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
    counts = Counter(" ".join(spaced).split())
    tokens = set(counts)
    unspaced = {line for line in set(lines).difference(spaced, tokens, expected) if len(line) > 1}
    pattern = segment_pattern(_characters(text), expected)
    solid = [line for line in unspaced if not pattern.fullmatch(line)]
    longer = [token for token in tokens if not pattern.fullmatch(token)]
    if len(solid) > len(spaced) or _are_phrases(longer, counts, len(solid) / len(lines)):
        # Beside whole words a space is a segment. Between all the segments, it only parts them.
        inner = {c for c in _characters(text) if longer and c.isspace() and c != "\n"}
        return found | inner | _solid_segments("\n".join(lines), expected), False

    # A word with no spaces is one segment, unless it is a run of the segments seen elsewhere.
    run = re.compile(f"(?>{longest_first(tokens | expected)})+")
    runs = [line for line in unspaced if run.fullmatch(line)]
    alone = set(lines).difference(spaced, [""], runs)
    used = re.findall(longest_first(tokens | expected), "\n".join(unspaced - alone))
    return found | tokens | alone | set(used), True


def _are_phrases(longer: list[str], counts: Counter[str], share_solid: float) -> bool:
    """Say whether spaces part words or syllables, as in Vietnamese, rather than segments.

    Most tokens then have several letters, and they are not a closed set, as segments are.
    """
    words = [token for token in longer if not token.isupper()]
    is_open_set = len(words) > _MOST_SEGMENTS or share_solid >= _SHARE_OF_NEW_WORDS
    return is_open_set and 2 * sum(counts[word] for word in words) > counts.total()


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
    found = set(pattern.findall(text)) if joins_letters else letters
    if letters.isdisjoint(TONE_LETTERS):
        return found
    # The tone letters of a syllable are one contour.
    return found.difference(TONE_LETTERS).union(re.findall(f"[{TONE_LETTERS}]+", text))
