"""The cascade of ordered rules, which keeps them beside its machines."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pynini

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar.alternatives import Alternatives
from fstlearn.grammar.cascade import AlphabetWarning, Cascade
from fstlearn.machines.arcs import with_arc_type
from fstlearn.machines.transducer import Transducer
from fstlearn.rules import RuleSystem
from fstlearn.rules.interpreter import derivation_steps
from fstlearn.segments import Alphabet, Word, WordLike
from fstlearn.segments.chart import Chart
from fstlearn.segments.words import is_mark


class RuleCascade(Cascade):
    """A machine for each block of rules, unless `machines` gives others that do the same.

    `outputs` grows by the segments that the rules know or make.
    """

    rules: RuleSystem

    def __init__(
        self,
        rules: RuleSystem,
        inputs: Alphabet,
        outputs: Alphabet,
        machines: Sequence[Transducer] = (),
    ) -> None:
        outputs = outputs if machines else outputs.extended(rules.output_features)
        super().__init__(
            inputs,
            outputs,
            lambda: machines or self._compiled(),
            compose=self._compiled_as_one,
            arc_type="standard",
        )
        self.rules = rules

    def derivation(self, word: WordLike) -> list[tuple[str, str | Word]]:
        """Return what each block is called, and the form after it."""
        segments = self.split(word)
        system = self._rules_for(segments)
        steps = []
        for block, step in zip(system.blocks, derivation_steps(system, segments), strict=True):
            label = block.name or str(block)
            if len(block.rules) > 1 and not block.name:
                label = replace(block, rules=step.rules).in_one_line()
            steps.append((label, self.written_like(step.form, word)))
        return steps

    def alternatives(self, word: WordLike) -> tuple[Alternatives, Cascade]:
        """With rates, an output is as likely as all its derivations together."""
        alternatives, cascade = super().alternatives(word)
        return alternatives.summed() if self._has_rates else alternatives, cascade

    @property
    def _has_rates(self) -> bool:
        return any(rule.rate is not None for rule in self.rules)

    def _rules_for(self, segments: Word) -> RuleSystem:
        return self.rules

    def _compiled(self) -> list[Transducer]:
        from fstlearn.rules.compile.compiler import compile_blocks

        return compile_blocks(self.rules, self.inputs, self.outputs)

    def _compiled_as_one(self) -> Transducer:
        from fstlearn.rules.compile.compiler import compose_bimachines

        return compose_bimachines(self.rules, self.inputs, self.outputs)


class OpenRuleCascade(RuleCascade):
    """Rules that declare no segments, and so also take those of a repertoire: ẽː, + or a dot.

    The machines read the listed segments. For words with others, the rules are compiled again.
    """

    def __init__(
        self,
        rules: RuleSystem,
        inputs: Alphabet,
        outputs: Alphabet,
        machines: Sequence[Transducer] = (),
        *,
        chart: Chart | None,
    ) -> None:
        from fstlearn.rules.open_system import OpenRules

        super().__init__(rules, inputs, outputs, machines)
        self.open_rules = OpenRules(rules, chart)

    def split(self, word: WordLike) -> Word:
        return self.open_rules.repertoire.split(word, self.inputs)

    def split_output(self, word: WordLike) -> Word:
        return self.open_rules.repertoire.split(word, self.outputs)

    def extended(self, symbols: Iterable[str]) -> Cascade:
        # A lone mark is left out, so that composing reports it.
        new = [
            symbol
            for symbol in sorted(set(symbols).difference(self.inputs))
            if not is_mark(symbol[0]) and symbol in self.open_rules.repertoire
        ]
        return self._widened([*self.inputs, *new]) if new else self

    def apply_all(self, words: list[WordLike]) -> list[Any]:
        results = super().apply_all(words)
        split = {}
        for index in [index for index, result in enumerate(results) if result is None]:
            with suppress(FstlearnError):
                split[index] = self.split(words[index])
        wider = self.reading(symbol for segments in split.values() for symbol in segments)
        if wider is not self:
            for index, output in zip(split, wider.apply_all([*split.values()]), strict=True):
                results[index] = None if output is None else self.written_like(output, words[index])
        return results

    def no_output(self, word: WordLike) -> FstlearnError:
        return FstlearnError(
            f"A segment of {word!r} has too many marks for these rules to move, copy or change it."
            " List the segments in a line 'segments: ...' of the rules."
        )

    def _as_text(
        self, token_type: str, separator: str | None, arc_type: str | None, composed: bool | None
    ) -> list[pynini.Fst]:
        from fstlearn.rules.compile.spelling_out import SpeltRules

        spelt = SpeltRules(self.open_rules, self.inputs, self.outputs, separator)
        ways = (True, False) if composed is None else (composed,)
        for is_one in () if self._has_rates else ways:
            with suppress(BudgetError):
                fsts = spelt.machines(token_type, is_one)
                return [with_arc_type(fst, arc_type or self.arc_type) for fst in fsts]
        usual = self._over_usual_segments(composed)
        fsts = Cascade._as_text(usual, token_type, separator, arc_type, composed)
        hindrance = "cannot have rates" if self._has_rates else "would be too large"
        warnings.warn(
            f"A machine for any segments {hindrance}, so this one reads only the"
            f" {len(usual.inputs):,} commonest. List the segments that you need in a"
            " line 'segments: ...' of the rules.",
            AlphabetWarning,
            stacklevel=4,
        )
        return fsts

    def _over_usual_segments(self, composed: bool | None) -> Cascade:
        """Return the cascade for the commonest segments or, if even that is too large, this one."""
        more = self.open_rules.usual_segments(self.inputs)
        usual = self._widened(self.inputs.extended(more).symbols)
        with suppress(BudgetError):
            # Over so many segments, composing deterministic machines takes far longer.
            machines = usual.machines if composed is False else [usual._compiled_as_one()]
            return Cascade.of(*machines, arc_type=self.arc_type)
        return self if composed is not None else self._over_usual_segments(composed=False)

    def _widened(self, symbols: Sequence[str]) -> RuleCascade:
        inputs = replace(self.inputs, symbols=tuple(symbols))
        return RuleCascade(self.open_rules.over(symbols), inputs, self.outputs)

    def _rules_for(self, segments: Word) -> RuleSystem:
        if all(segment in self.inputs for segment in segments):
            return self.rules
        if not self.best(segments):
            raise self.no_output(segments)
        return self.open_rules.over(segments)
