"""Saying why a provable learner cannot fit its sample."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice, product

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.learners.merging.structures import Structure
from fstlearn.learners.sample import Sample
from fstlearn.segments import Alphabet
from fstlearn.segments.packed import Labels

_MAX_MISSING = 1000
_MAX_NAMED = 8


class SampleError(FstlearnError):
    """No machine of the learner's class was found to fit the sample.

    `pairs` has the pairs that conflict, and `missing` the shortest inputs that a characteristic
    sample should have and this one lacks.
    """

    def __init__(
        self, message: str, pairs: Sequence[tuple[str, str]] = (), missing: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.pairs = tuple(pairs)
        self.missing = tuple(missing)
        self.about(*self.pairs)


class Explainer:
    """Writes SampleErrors about a sample whose words are backwards if it is `right_to_left`."""

    def __init__(self, sample: Sample, right_to_left: bool) -> None:
        self._sample = sample
        self._step = -1 if right_to_left else 1

    def two_outputs(self, first: int, second: int) -> SampleError:
        """Explain two pairs with the same input."""
        pairs = [self._pair(first), self._pair(second)]
        return SampleError(
            f"The pairs {_listed(pairs)} conflict: a function has one output for each input."
            " Remove one, or use the tree learner, which tolerates exceptions.",
            pairs,
        )

    def outside(self, index: int, role: str) -> SampleError:
        """Explain an input that a domain or a structure does not accept."""
        pair = self._pair(index)
        return SampleError(
            f"The {role} does not accept the input {pair[0]!r}. Remove the pair or widen the"
            f" {role}. A machine with no symbol table is read as bytes.",
            [pair],
        )

    def clash(
        self,
        indices: tuple[int, int],
        structure: Structure,
        access: Mapping[Hashable, Labels],
        remedy: str,
    ) -> SampleError:
        """Explain two pairs that disagree in one state. `access` has an input for each state."""
        pairs = [self._pair(index) for index in sorted(set(indices))]
        lacking = islice(self._lacking(structure, access), _MAX_MISSING)
        missing = [self._text(self._sample.input_alphabet, word) for word in lacking]
        if len(pairs) == 2:
            problem = f"The pairs {_listed(pairs)} conflict: they need different outputs"
        else:
            problem = f"The pair {_listed(pairs)} conflicts with itself: it needs two outputs"
        problem += " from one state, if each output is written as early as the sample allows."
        remedies = ", ".join(filter(None, [remedy, "the other direction or the tree learner"]))
        if missing:
            named = ", ".join(map(repr, missing[:_MAX_NAMED]))
            advice = (
                f"Either the function is not {structure.name}, or the sample is not characteristic:"
                f" it lacks {named}{' and more' * (len(missing) > _MAX_NAMED)}."
                f" Add those, or try {remedies}."
            )
        else:
            advice = f"The function does not appear to be {structure.name}. Try {remedies}."
        return SampleError(f"{problem} {advice}", pairs, missing)

    def _lacking(self, structure: Structure, access: Mapping[Hashable, Labels]) -> Iterator[Labels]:
        """Yield the absent inputs that show a state's final output, its arcs, and their outputs."""
        inputs = self._sample.inputs
        seen, labels = set(inputs), np.unique(inputs.labels).tolist()
        # The empty word is needed only to tell how much of a shared beginning is initial output.
        if len({output[:1] for output in self._sample.outputs}) > 1:
            seen.add(())
        for length in range(3):
            for state, prefix in access.items():
                for tail in product(labels, repeat=length):
                    word = _completed(structure, state, prefix, tail)
                    if word is not None and word not in seen:
                        seen.add(word)
                        yield word

    def _pair(self, index: int) -> tuple[str, str]:
        sample = self._sample
        return (
            self._text(sample.input_alphabet, sample.inputs[index]),
            self._text(sample.output_alphabet, sample.outputs[index]),
        )

    def _text(self, alphabet: Alphabet, labels: Labels) -> str:
        return alphabet.join(alphabet.decode(labels[:: self._step]), spaced=True)


def _completed(
    structure: Structure, state: Hashable, prefix: Labels, tail: Labels
) -> Labels | None:
    """Return the shortest word that begins with `prefix`, which leads to `state`, and `tail`."""
    for label in tail:
        if (state := structure.step(state, label, ())) is None:
            return None
    return prefix + tail + structure.ending(state)


def _listed(pairs: Sequence[tuple[str, str]]) -> str:
    return " and ".join(f"{word!r} -> {output!r}" for word, output in pairs)
