"""Ordered blocks of rules, with the features that give them meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import overload

from fstlearn.rules.prosodic.expansion import expanded
from fstlearn.rules.prosodic.signs import reading_blocks, writing_blocks
from fstlearn.rules.rule import Block, PlacedRule
from fstlearn.rules.stage import Stage
from fstlearn.segments import FeatureTable
from fstlearn.segments.markings import is_hidden
from fstlearn.segments.suprasegmentals import MarkedSegments, Suprasegmentals


@dataclass(frozen=True)
class RuleSystem(Sequence[PlacedRule]):
    """Blocks that apply in order, each to the output of the last, to words over `features`.

    Where a change of features leads to no segment, the target stays as it is. With `nearest`, it
    becomes the most similar segment that has the new values. With `suprasegmentals`, rules may
    mention syllables, stress and tone, and pass over dots and marks.

    As a sequence it has every rule, those of a parallel block one by one.
    """

    blocks: tuple[Block, ...]
    features: FeatureTable
    nearest: bool = False
    suprasegmentals: Suprasegmentals | None = None

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        """Each block, with the segments that earlier ones have made. With none, an empty one.

        Before and after them are any literal ones that read and write stress, tone and dots.
        """
        stages: list[Stage] = []
        blocks = [block.without_ends() for block in self.blocks] or [Block(())]
        if self.suprasegmentals is None:
            for block in blocks:
                stages.append(
                    Stage(block, stages[-1].after if stages else self.features, self.nearest)
                )
            return tuple(stages)
        marked = MarkedSegments(self.suprasegmentals, self.features)
        stages += (
            Stage(b, marked.table, marked=marked, is_literal=True) for b in reading_blocks(marked)
        )
        for block in blocks:
            stages.append(Stage(expanded(block, marked), marked.table, self.nearest, marked))
            marked = stages[-1].marked_after or marked
        stages += (
            Stage(b, marked.table, marked=marked, is_literal=True)
            for b in writing_blocks(marked, self.features, self)
        )
        return tuple(stages)

    @property
    def rule_stages(self) -> list[Stage]:
        """The stage of each of the blocks, whose rules it has in the same order."""
        return [stage for stage in self.stages if not stage.is_literal][: len(self.blocks)]

    @property
    def output_features(self) -> FeatureTable:
        """The table, followed by every segment that the rules make."""
        last = self.stages[-1].after
        return last.restrict(s for s in last if not is_hidden(s)) if self.suprasegmentals else last

    @cached_property
    def _rules(self) -> tuple[PlacedRule, ...]:
        return tuple(rule for block in self.blocks for rule in block.placed_rules)

    @overload
    def __getitem__(self, index: int) -> PlacedRule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[PlacedRule]: ...
    def __getitem__(self, index: int | slice) -> PlacedRule | Sequence[PlacedRule]:
        return self._rules[index]

    def __len__(self) -> int:
        return len(self._rules)

    def __str__(self) -> str:
        return "\n".join(map(str, self.blocks))

    def __repr__(self) -> str:
        return f"<RuleSystem of {len(self)} rules>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"
