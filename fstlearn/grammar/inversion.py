"""Running a cascade backwards, from a surface form to its underlying forms."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar.alternatives import Alternatives
from fstlearn.grammar.cascade import Cascade
from fstlearn.grammar.weighted_cascade import WeightedCascade
from fstlearn.machines.arcs import with_arc_type
from fstlearn.machines.text.junction import join
from fstlearn.machines.text.labelled import Labelled
from fstlearn.machines.text.tokens import at_least, linear_fst, words_fst
from fstlearn.segments import Alphabet, PackedWords, Word, WordLike
from fstlearn.segments.packed import Labels

_STATES_WORTH_INVERTING = 1000


def underlying_forms(
    cascade: Cascade,
    surface: WordLike,
    lexicon: Labelled | list[WordLike] | None,
    limit: int | None,
) -> list[str | Word]:
    """Return every input that can give `surface`: best first, then shortest.

    In a form, <other> stands for any character that the machines do not mention.
    """
    if isinstance(lexicon, Labelled):
        more: Iterable[str] = lexicon.outputs
    else:
        more = _new_symbols(cascade, lexicon or [])
    segments = _split_output(cascade, surface)
    wider = cascade.extended([*segments, *more])
    wider = wider.reading([*segments, *more]) if wider.inputs.is_open else wider
    if not all(segment in wider.outputs for segment in segments):
        return []
    inputs = wider.inputs
    lattice = _sources(wider, segments, lexicon)
    if lexicon is not None:
        allowed = with_arc_type(_acceptor(lexicon, inputs), lattice.arc_type())
        lattice = pynini.compose(allowed, lattice.arcsort())
    forms = Alternatives(
        lattice, wider.order_over(inputs), cascade.sums, surface, "underlying forms"
    )
    found = [labels for labels, _ in forms.listed(limit)]
    if not isinstance(surface, str):
        return list(map(inputs.decode, found))
    is_spaced = cascade.outputs.is_spaced(surface)
    return [inputs.join(inputs.decode(labels), is_spaced) for labels in found]


def _sources(
    cascade: Cascade, surface: Word, lexicon: Labelled | list[WordLike] | None
) -> pynini.Fst:
    """Return an acceptor that has a form's inputs, or at least those of them in a lexicon.

    Each rule that deletes or merges multiplies the inputs. Where they are very many, it is quicker
    to take a list of words forwards.
    """
    labels, rules = cascade.outputs.encode(surface), cascade.rules
    if isinstance(cascade, WeightedCascade):
        return _weighted_sources(cascade, labels, lexicon)
    if rules is None:
        return cascade.searcher.lattice(labels, backwards=True)
    if isinstance(lexicon, list) and not any(rule.optional for rule in rules):
        with suppress(BudgetError):
            return cascade.searcher.lattice(labels, True, _STATES_WORTH_INVERTING)
        words = cascade.inputs.decode_all(_readable(lexicon, cascade.inputs))
        derived = zip(words, cascade.apply_all([*words]), strict=True)
        return _acceptor([word for word, form in derived if form == surface], cascade.inputs)
    return all_sources(cascade, surface, "Give a list of words as the lexicon.")


def all_sources(cascade: Cascade, surface: Word, remedy: str) -> pynini.Fst:
    """Return the acceptor of a form's inputs, or past the limit a BudgetError with a remedy."""
    most = limits.INVERTED_STATES + limits.INVERTED_STATES_PER_SEGMENT * len(surface)
    try:
        return cascade.searcher.lattice(cascade.outputs.encode(surface), True, most)
    except BudgetError as error:
        raise BudgetError(
            f"{cascade.outputs.join(surface)!r:.60} has too many underlying forms. {error} {remedy}"
        ) from error


def _weighted_sources(
    cascade: WeightedCascade, surface: Labels, lexicon: Labelled | list[WordLike] | None
) -> pynini.Fst:
    """Backwards, silent letters may stand anywhere, and all the machines' states multiply."""
    with suppress(BudgetError):
        return cascade.searcher.lattice(surface, True, _STATES_WORTH_INVERTING)
    if not isinstance(lexicon, list):
        raise BudgetError(
            "The weighted rules are too many to run backwards. Give a list of words as the"
            " lexicon, or learn from the pairs turned round."
        )
    found = None
    for word in _readable(lexicon, cascade.inputs):
        outputs = cascade.searcher.lattice(word)
        paths = outputs @ linear_fst(surface, outputs.arc_type())
        source = linear_fst(word, paths.arc_type()) + pynini.arcmap(paths, map_type="input_epsilon")
        found = source if found is None else found.union(source)
    return pynini.Fst() if found is None else found.project("input").connect()


def _split_output(cascade: Cascade, surface: WordLike) -> Word:
    """A segment that is read but never written is no mistake: it has no underlying form."""
    with suppress(FstlearnError):
        return cascade.split_output(surface)
    return cascade.outputs.extended(cascade.inputs).split(surface)


def _new_symbols(cascade: Cascade, words: list[WordLike]) -> list[str]:
    """Return the segments of those words that the input alphabet has no labels for."""
    symbols: set[str] = set()
    for index in np.flatnonzero(~cascade.inputs.encode_valid(words).valid).tolist():
        with suppress(FstlearnError):
            symbols.update(cascade.split(words[index]))
    return sorted(symbols)


def _readable(words: list[WordLike], inputs: Alphabet) -> PackedWords:
    """Return the labels of those words that an alphabet can spell."""
    encoded = inputs.encode_valid(words)
    return encoded.words.take(np.flatnonzero(encoded.valid))


def _acceptor(lexicon: Labelled | list[WordLike], inputs: Alphabet) -> pynini.Fst:
    """Return the acceptor of some words, or of a machine's outputs, over an alphabet's labels."""
    if not isinstance(lexicon, Labelled):
        return words_fst(_readable(lexicon, inputs))
    copier = Labelled(at_least(0, inputs, "standard"), inputs, inputs)
    entries = join(lexicon, copier).machine
    allowed = Labelled(entries.fst.project("output"), entries.outputs, entries.outputs)
    return allowed.over(inputs, inputs).fst
