"""Applying a function to many words, in arrays from their text to the text of their outputs."""

import random
from typing import Any

import numpy as np

from fstlearn.machines.decide.passes import Passes
from fstlearn.segments import Alphabet, WordLike

# Words are applied this many at a time, so that the arrays stay in the processor's cache.
_BATCH_WORDS = 8192
_SAMPLED_WORDS = 2000
_REPEATS_WORTH_REMOVING = 8


def apply_in_bulk(
    passes: Passes, inputs: Alphabet, outputs: Alphabet, words: list[WordLike]
) -> list[Any]:
    """Return the output of each word, in the form that the word has, or None if it has none."""
    distinct = _without_repeats(words)
    results: list[Any] = []
    for start in range(0, len(distinct), _BATCH_WORDS):
        results += _apply_batch(passes, inputs, outputs, distinct[start : start + _BATCH_WORDS])
    if distinct is words:
        return results
    return list(map(dict(zip(distinct, results, strict=True)).__getitem__, words))


def _without_repeats(words: list[WordLike]) -> list[WordLike]:
    """Return the distinct words if most are repeats, as in running text; or else the same list."""
    if len(words) <= _BATCH_WORDS:
        return words
    sample = random.Random(0).sample(words, _SAMPLED_WORDS)
    try:
        # Among n words of k equally common kinds, about n² / 2k repeat an earlier one.
        kinds = len(sample) ** 2 / (2 * (len(sample) - len(set(sample))) + 1)
        return list(dict.fromkeys(words)) if kinds * _REPEATS_WORTH_REMOVING < len(words) else words
    except TypeError:
        return words  # Words given as lists cannot be hashed.


def _apply_batch(
    passes: Passes, inputs: Alphabet, outputs: Alphabet, words: list[WordLike]
) -> list[Any]:
    encoded, spaced, valid = inputs.encode_valid(words)
    written, defined = passes.apply_all(encoded)
    types = set(map(type, words))
    mostly_spaced = bool(2 * spaced.sum() > len(words))
    are_tuples = types <= {tuple, list}
    results: list[Any] = (
        outputs.decode_all(written) if are_tuples else outputs.join_all(written, mostly_spaced)
    )
    if not are_tuples:
        unusual = (spaced != mostly_spaced) & (outputs.spaced is None)
        for index in range(len(words)) if types != {str} else np.flatnonzero(unusual).tolist():
            segments, is_text = outputs.decode(written[index]), isinstance(words[index], str)
            results[index] = outputs.join(segments, bool(spaced[index])) if is_text else segments
    for index in np.flatnonzero(~(valid & defined)).tolist():
        results[index] = None
    return results
