"""Ordered blocks of rules, with the features that give them meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import overload

from fstlearn.rules.rule import Block, PlacedRule
from fstlearn.rules.stage import Stage
from fstlearn.segments import FeatureTable


@dataclass(frozen=True)
class RuleSystem(Sequence[PlacedRule]):
    """Blocks that apply in order, each to the output of the last, to words over `features`.

    Where a change of features leads to no segment, the target stays as it is. With `nearest`, it
    becomes the most similar segment that has the new values.

    As a sequence it has every rule, those of a parallel block one by one.
    """

    blocks: tuple[Block, ...]
    features: FeatureTable
    nearest: bool = False

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        """Each block, with the segments that earlier ones have made. With none, an empty one."""
        stages: list[Stage] = []
        for block in self.blocks or (Block(()),):
            before = stages[-1].after if stages else self.features
            stages.append(Stage(block, before, self.nearest))
        return tuple(stages)

    @property
    def output_features(self) -> FeatureTable:
        """The table, followed by every segment that the rules make."""
        return self.stages[-1].after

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
