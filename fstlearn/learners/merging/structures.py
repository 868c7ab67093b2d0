"""What a learner is told beforehand about the states of its target.

A structure is a deterministic machine without outputs. It is delimited in the sense of Jardine,
Chandlee, Eyraud & Heinz (2014): the arcs on the word's edges are the initial and final outputs.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from fstlearn.base.errors import FstlearnError
from fstlearn.learners.sample import Sample
from fstlearn.machines.graphs import shortest_input
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments import SegmentClass
from fstlearn.segments.packed import Labels

Tier = str | SegmentClass | Iterable[str]


class Structure(Protocol):
    """States, and how they follow one another as labels are read and written."""

    @property
    def name(self) -> str:
        """What functions with this structure are called, as in "the function is ..."."""

    @property
    def delays(self) -> range:
        """How far the output might lag behind the input, in a machine that is not onward."""

    def start(self, initial: Labels) -> Hashable:
        """Return the first state, given the initial output."""

    def step(self, state: Any, label: int, output: Labels) -> Hashable | None:
        """Return the state after reading a label and writing an output, if that is allowed."""

    def ending(self, state: Any) -> Labels:
        """Return the shortest input that ends a word from a state."""


@dataclass(frozen=True)
class Window:
    """A state is the last k - 1 labels read or, `on_output`, written; of the tier, if any."""

    k: int
    tier: frozenset[int] | None = None
    on_output: bool = False

    @property
    def name(self) -> str:
        side = "output" if self.on_output else "input"
        return f"{side} {'' if self.tier is None else 'tier-based '}strictly {self.k}-local"

    @property
    def delays(self) -> range:
        # A state that recalls only output cannot hold on to input.
        return range(1 if self.on_output else self.k)

    def start(self, initial: Labels) -> Labels:
        return self._last(initial) if self.on_output else ()

    def step(self, state: Labels, label: int, output: Labels) -> Labels:
        return self._last(state + (output if self.on_output else (label,)))

    def ending(self, state: Labels) -> Labels:
        return ()

    def _last(self, labels: Labels) -> Labels:
        if self.tier is not None:
            labels = tuple(label for label in labels if label in self.tier)
        return labels[max(len(labels) - self.k + 1, 0) :]


@dataclass(frozen=True)
class GivenStates:
    """The states of a user's deterministic machine, over the labels of a sample's inputs."""

    machine: Subsequential
    name: str

    @property
    def delays(self) -> range:
        return range(self.machine.num_states)

    def start(self, initial: Labels) -> int:
        return self.machine.arcs.start

    def step(self, state: int, label: int, output: Labels) -> int | None:
        move = self.machine.step(state, label)
        return None if move is None else move[1]

    def ending(self, state: int) -> Labels:
        try:
            return shortest_input(self.machine.arcs, self.machine.arcs.is_final, state)
        except LookupError:  # A user's structure may have states from which no word ends.
            return ()


def tier_labels(tier: Tier, sample: Sample, on_output: bool) -> frozenset[int]:
    """Return the labels on a tier: a class such as "[+syl]", segments in a string, or a list."""
    alphabet = sample.output_alphabet if on_output else sample.input_alphabet
    if isinstance(tier, str) and _is_class_notation(tier, sample):
        from fstlearn.rules import parse_class

        tier = parse_class(tier, sample.features)
    if isinstance(tier, SegmentClass):
        segments = [segment for segment in sample.features.members(tier) if segment in alphabet]
    elif isinstance(tier, str):
        segments = list(alphabet.split(tier if "," in alphabet else tier.replace(",", " ")))
    elif isinstance(tier, Iterable):
        segments = list(tier)
    else:
        raise FstlearnError(f"A tier is a class or a list of segments, not {tier!r:.40}.")
    if not segments:
        raise FstlearnError(f"No segment of the sample is on the tier {str(tier)!r}. Widen it.")
    return frozenset(alphabet.encode(tuple(segments)))


def _is_class_notation(text: str, sample: Sample) -> bool:
    symbols = {*sample.input_alphabet, *sample.output_alphabet}
    opening = text.strip()[:1]
    return text not in symbols and (text in ("C", "V") or opening in set("[{!") - symbols)
