"""Numbers for facts and for their conjunctions, of which there are far too many to list."""

from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Indices
from fstlearn.lexicon.inflection.tags import features_of

Keys = NDArray[np.uint64]

WHOLE_TAGS, MOST_FEATURES = 1, 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=1 << 17)
def key_of(fact: object) -> int:
    """Return a number for a fact, which is the same in every run and in practice its own."""
    return int.from_bytes(blake2b(ascii(fact).encode(), digest_size=8).digest())


def mixed(first: Keys, second: Keys) -> Keys:
    """Return the keys of conjunctions."""
    product = first * _MIXER
    return np.asarray((product ^ product >> np.uint64(29)) + second)


@lru_cache(maxsize=1 << 12)
def tag_keys(tags: str) -> Keys:
    """Return the keys of any tags, of just these, and of each feature; 0 where there is none."""
    features = features_of(tags)[-MOST_FEATURES:]
    facts = [None, (tags,), *features]
    return np.array([*map(key_of, facts), *[0] * (MOST_FEATURES - len(features))], np.uint64)


class KeyIndex:
    """The places of some sorted `keys`. Their first bits say where to look, without a search."""

    def __init__(self, keys: Keys) -> None:
        bits = len(keys).bit_length() + 2
        self.keys, self._padded = keys, np.append(keys, ~np.uint64())
        self._shift = np.uint64(64 - bits)
        lowest = np.arange(1 << bits, dtype=np.uint64) << self._shift
        self._firsts = keys.searchsorted(lowest).astype(np.int32)

    def places(self, keys: Keys) -> Indices:
        """Return the place of each key, from 1, or else 0."""
        places = self._firsts.take((keys >> self._shift).view(np.int64))
        is_later = self._padded.take(places) < keys
        places[is_later] = self.keys.searchsorted(keys[is_later])
        return np.asarray((places + 1) * (self._padded.take(places) == keys))
