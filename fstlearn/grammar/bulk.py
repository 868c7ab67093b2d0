"""Applying a cascade to many words, in arrays from their text to the text of their outputs."""

import gc
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, TypeVar, cast

import numpy as np

from fstlearn.base.arrays import Flags, Indices
from fstlearn.base.collector import collector_paused
from fstlearn.machines.lookup import Found
from fstlearn.segments import Alphabet, WordLike
from fstlearn.segments.alphabet import EncodedWords
from fstlearn.segments.packed import PackedWords, offsets_of

# Words are applied this many at a time, so that the arrays stay in the processor's cache.
_BATCH_WORDS = 8192
_SAMPLED_WORDS = 2000
# Finding repeats pays even with a deterministic machine, once a word comes so many times over.
_REPEATS_WORTH_REMOVING = 4

Words = TypeVar("Words", list[WordLike], Indices)


def apply_in_bulk(
    apply: Callable[[PackedWords], tuple[PackedWords, Flags]],
    inputs: Alphabet,
    outputs: Alphabet,
    words: list[WordLike],
) -> list[Any]:
    """Return the output of each word, in the form that the word has, or None if it has none."""

    def applied(batch: list[WordLike], encoded: EncodedWords) -> list[Any]:
        written, defined = apply(encoded.words)
        forms = _forms(written, outputs, batch, encoded.spaced, encoded.form)
        for index in np.flatnonzero(~(encoded.valid & defined)).tolist():
            forms[index] = None
        return forms

    results: list[Any] = []
    with collector_paused():
        if not _has_many_repeats(words):
            for batch in _batches(words):
                results += applied(batch, inputs.encode_valid(batch))
            return results
        encoded = _encoded(inputs, words)
        distinct, places = _without_repeats(encoded, words)
        for own in _batches(distinct):
            batch = [] if encoded.form else [words[index] for index in own.tolist()]
            some = encoded.words.take(own), encoded.spaced[own], encoded.valid[own]
            results += applied(batch, EncodedWords(*some, encoded.form))
        return cast(list[Any], np.fromiter(results, object, len(results)).take(places).tolist())


def list_in_bulk(
    search: Callable[[PackedWords], Found],
    inputs: Alphabet,
    outputs: Alphabet,
    words: list[WordLike],
    weights: bool,
) -> list[Any]:
    """Return a list of outputs for each word, or None if it cannot be split or was not listed."""
    results: list[Any] = []
    with collector_paused():
        for batch in _batches(words):
            encoded, spaced, valid, form = inputs.encode_valid(batch)
            found = search(encoded)
            counts = np.maximum(found.counts, 0)
            owners = np.repeat(np.arange(len(batch)), counts)
            like = [] if form else list(map(batch.__getitem__, owners.tolist()))
            forms = _forms(found.outputs, outputs, like, spaced[owners], form)
            if weights:
                forms = list(zip(forms, found.weights.tolist(), strict=True))
            lists: list[Any] = [forms[i:j] for i, j in pairwise(offsets_of(counts).tolist())]
            for index in np.flatnonzero(~valid | (found.counts < 0)).tolist():
                lists[index] = None
            results += lists
    return results


def _batches(words: Words) -> Iterator[Words]:
    for start in range(0, len(words), _BATCH_WORDS):
        yield words[start : start + _BATCH_WORDS]
        if start:
            gc.collect(0)  # New objects must be looked at once, and these are still in the cache.


def _has_many_repeats(words: list[WordLike]) -> bool:
    if len(words) <= _BATCH_WORDS:
        return False
    chosen = np.random.default_rng(0).choice(len(words), _SAMPLED_WORDS, replace=False)
    sample = [words[index] for index in chosen.tolist()]
    with suppress(TypeError):  # Words given as lists cannot be hashed.
        # Among n words of k equally common kinds, about n² / 2k repeat an earlier one.
        kinds = len(sample) ** 2 / (2 * (len(sample) - len(set(sample))) + 1)
        return kinds * _REPEATS_WORTH_REMOVING < len(words)
    return False


def _encoded(inputs: Alphabet, words: list[WordLike]) -> EncodedWords:
    packed, spaced, valid, forms = zip(*map(inputs.encode_valid, _batches(words)), strict=True)
    form = forms[0] if len(set(forms)) == 1 else None
    return EncodedWords(
        PackedWords.joined(packed), np.concatenate(spaced), np.concatenate(valid), form
    )


def _without_repeats(encoded: EncodedWords, words: list[WordLike]) -> tuple[Indices, Indices]:
    """Return where to find one word of each kind, and the kind of each word.

    Labels are compared, since a dictionary of so many words is slower than applying them all.
    """
    is_text = encoded.form is str if encoded.form else [isinstance(word, str) for word in words]
    manners = (1 + np.asarray(is_text) + encoded.spaced) * encoded.valid
    keys = 4 * encoded.words.ranks() + manners
    example = np.full(keys.max() + 1, -1)
    example[keys] = np.arange(len(keys))
    is_used = example >= 0
    return example[is_used], (np.cumsum(is_used) - 1)[keys]


def _forms(
    written: PackedWords, outputs: Alphabet, words: list[WordLike], spaced: Flags, form: type | None
) -> list[Any]:
    """Return each output in the form of its word: a tuple, a solid string or a spaced one.

    The words themselves are looked at only if they are not known to have one `form`.
    """
    types = {form} if form else set(map(type, words))
    if types <= {tuple, list}:
        return outputs.decode_all(written)
    mostly_spaced = bool(2 * spaced.sum() > len(spaced))
    results: list[Any] = outputs.join_all(written, mostly_spaced)
    unusual = (spaced != mostly_spaced) & (outputs.spaced is None)
    for index in range(len(words)) if types != {str} else np.flatnonzero(unusual).tolist():
        segments, is_text = outputs.decode(written[index]), form or isinstance(words[index], str)
        results[index] = outputs.join(segments, bool(spaced[index])) if is_text else segments
    return results
