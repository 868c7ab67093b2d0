"""The prefix-tree transducer of a sample, as a thing to look at and compute with."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from fstlearn.base import limits
from fstlearn.grammar import Grammar, model_file
from fstlearn.grammar.model_file import Record
from fstlearn.learners.merging.evidence import Evidence
from fstlearn.learners.sample import PairLike, Sample
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments import Alphabet
from fstlearn.segments.packed import Labels

_MAX_LISTED_STATES = 500


class PrefixTree(Grammar):
    """A sample as a machine with one state for each prefix of an input.

    `fst`, `num_states`, the text and the picture are those of the tree, with no states merged.
    """

    record_type = "prefix tree"

    def __init__(
        self, tree: Subsequential, input_alphabet: Alphabet, output_alphabet: Alphabet
    ) -> None:
        super().__init__(tree.to_fst(), input_alphabet, output_alphabet)
        self.tree = tree

    @property
    def kind(self) -> str:
        return "subsequential"

    @cached_property
    def machine(self) -> Subsequential:
        return self.tree.minimize()

    @property
    def right_to_left(self) -> bool:
        return False

    @property
    def num_states(self) -> int:
        return self.tree.num_states

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        """The input that leads to each state."""
        inputs: dict[int, Labels] = {0: ()}
        for source, label, _, target in self.tree.transitions():
            inputs[target] = (*inputs[source], label)
        return tuple(_text(self.input_alphabet, inputs[state]) for state in range(len(inputs)))

    def onward(self) -> "PrefixTree":
        """Return the same tree with every output written as early as it can be."""
        return PrefixTree(self.tree.onward(), self.input_alphabet, self.output_alphabet)

    def __str__(self) -> str:
        lines = [f"A prefix tree with {self.num_states:,} state" + "s" * (self.num_states != 1)]
        if self.num_states > _MAX_LISTED_STATES:
            return lines[0]
        arcs = {target: output for _, _, output, target in self.tree.transitions()}
        for state, prefix in enumerate(self.prefixes):
            line = f"  {prefix} : {_text(self.output_alphabet, arcs.get(state, self.tree.initial))}"
            if state in self.tree.finals:
                line += f", and at the end {_text(self.output_alphabet, self.tree.finals[state])}"
            lines.append(line)
        return "\n".join(lines)

    def _picture(self, file_format: str) -> bytes:
        from fstlearn.grammar.drawing import draw_machine, render_dot

        alphabets = self.input_alphabet, self.output_alphabet
        return render_dot(
            draw_machine(self.tree, *alphabets, state_names=self.prefixes), file_format
        )

    def to_record(self) -> Record:
        return {**super().to_record(), "machine": model_file.machine_record(self.tree)}

    @classmethod
    def from_record(cls, record: Record) -> "PrefixTree":
        parts = cls.arguments_from_record(record)
        tree = replace(parts["fst"], is_minimal=False)
        return cls(tree, parts["input_alphabet"], parts["output_alphabet"])


def prefix_tree(
    pairs: Iterable[PairLike], features: Mapping[str, Mapping[str, str]] | None = None
) -> PrefixTree:
    """Return the tree that writes each output whole when its input ends."""
    sample = Sample.from_pairs(pairs, features)
    tree = Evidence.of(sample, right_to_left=False).tree.held_back(limits.WORD_SEGMENTS)
    return PrefixTree(tree.unmerged(), sample.input_alphabet, sample.output_alphabet)


def _text(alphabet: Alphabet, labels: Labels) -> str:
    return alphabet.join(alphabet.decode(labels), spaced=True) or "λ"
