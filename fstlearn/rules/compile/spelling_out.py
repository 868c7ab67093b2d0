"""Rules that declare no segments, as machines over the characters of any segments.

A block tells only a few kinds of segment apart. It is compiled for one segment of each kind, to
find which sequences of rewrites it makes. Each rewrite is then replaced by a small machine that
does the same to any segments of those kinds, a character at a time.
"""

from collections import defaultdict
from functools import cache, reduce
from itertools import product
from math import prod
from typing import NamedTuple, cast

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs, count_arcs
from fstlearn.machines.pool import Pool
from fstlearn.machines.sharing import share_bundles
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.text.labelled import Labelled
from fstlearn.machines.text.tokens import Spelling, feed, spelt, with_inner_tables
from fstlearn.machines.transducer import minimal
from fstlearn.rules.compile.grounding import GroundBlock
from fstlearn.rules.compile.kinds import Kinds
from fstlearn.rules.compile.syllabifying import block_machine
from fstlearn.rules.compile.tape import Tape
from fstlearn.rules.open_system import OpenRules, OpenStage, Refeaturing, held_segments, is_derived
from fstlearn.rules.stage import Stage, bound, layout
from fstlearn.segments import BOUNDARY, Alphabet, Word, normalize
from fstlearn.segments.classes import FeatureValues
from fstlearn.segments.packed import Labels

# Above every label of a tape.
_FIRST_REWRITE = 1 << 24

# What a rewrite writes: a symbol, or the segment at some place with some values changed.
_Item = str | tuple[int, FeatureValues]


class SpeltRules:
    """The machines of some rules for all their words as text, each built when first needed."""

    def __init__(
        self, rules: OpenRules, inputs: Alphabet, outputs: Alphabet, separator: str | None
    ) -> None:
        self._rules, self._inputs, self._outputs, self._separator = (
            rules,
            inputs,
            outputs,
            separator,
        )
        tape = self._tape = Tape(rules.repertoire, " " + (separator or ""))
        self._kinds = cache(lambda stage: Kinds(stage, tape))
        self._block = cache(
            lambda stage: _SpeltBlock(rules, stage, self._kinds(stage), tape).machine()
        )

    def machines(self, token_type: str, composed: bool) -> list[pynini.Fst]:
        """Return one for each block, or one for all. Raises BudgetError if one is too large."""
        tape, inputs = self._tape, self._inputs
        characters = Spelling.of(tape.text, tape.text, token_type, "", "")
        for stage in self._rules.system.stages:
            if any(rule.segment_variables for rule in stage.block.rules):
                raise BudgetError("No machine can compare segments with any number of marks.")
            if self._kinds(stage).num_changes * len(tape.head_label) > limits.CHANGED_LETTERS:
                raise BudgetError(
                    f"For any segments, {stage.block} would make over"
                    f" {limits.CHANGED_LETTERS:,} changes of letters."
                )
        fsts = [tape.words]
        for number, fst in enumerate(map(self._block, self._rules.system.stages)):
            fsts.append(_product(fsts.pop(), fst) if composed or not number else fst.copy())
        is_both = self._separator is None and inputs.spaced is not False and inputs.is_spaced("a b")
        machines = [Labelled(fst, tape.alphabet, tape.alphabet) for fst in fsts]
        machines = spelt(machines, self._spelling(False), self._spelling(True) if is_both else None)
        machines = [machine._replace(fst=share_bundles(machine.fst)) for machine in machines]
        return with_inner_tables(spelt(machines, characters, None))

    def _spelling(self, spaced: bool) -> Spelling:
        usual = " " * spaced, self._outputs.join(("", ""), spaced)
        before, after = usual if self._separator is None else (self._separator, self._separator)
        reader = self._tape.reader(before, self._inputs, least=2 * spaced)
        return Spelling(reader, self._tape.writer(after))


def _product(first: pynini.Fst, second: pynini.Fst) -> pynini.Fst:
    if count_arcs(fst := feed(first, second)) > limits.ANY_SEGMENT_ARCS:
        raise BudgetError(
            f"For any segments, the rules need a machine of over {limits.ANY_SEGMENT_ARCS:,} arcs."
        )
    return minimal(fst)


def _bundled(acceptor: pynini.Fst) -> tuple[pynini.Fst, list[Labels]]:
    """Give all the arcs between two states one label, and return the labels that each stands for.

    Kinds that go the same way are then spelt out together, and so need not be told apart.
    """
    arcs, ways = Arcs.from_fst(acceptor), defaultdict(list)
    for source, label, target in zip(
        *(c.tolist() for c in (arcs.source, arcs.ilabel, arcs.target)), strict=True
    ):
        ways[source, target].append(label)
    bundles = Pool[Labels]()
    labels = [_FIRST_REWRITE + bundles.add(tuple(each)) for each in ways.values()]
    source, target = ([way[side] for way in ways] for side in (0, 1))
    joined = Arcs.build(
        source=source,
        ilabel=labels,
        olabel=labels,
        target=target,
        final=arcs.final,
        start=arcs.start,
    )
    return joined.to_fst(), bundles.items


class _RuleUse(NamedTuple):
    """A rule, or None for a copy; the segments that it reads; and which of its outputs are kept."""

    rule: int | None
    read: Word
    kept: tuple[int, ...]


class _NamingBlock(GroundBlock):
    """A block that writes the number of each rewrite, in place of its result."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, stage.block.right_to_left)
        self._matches = Pool[tuple[int, Labels]]()
        self.rewrites = Pool[_RuleUse]()

    def rewrite(self, index: int, read: Labels) -> Labels | None:
        output = super().rewrite(index, read)
        return output if output is None else (-1 - self._matches.add((index, read)), *output)

    def write(self, state: int, output: Labels) -> tuple[int, Labels]:
        if not output:
            return state, ()
        rule: int | None = None
        read, kept = output, []
        if output[0] < 0:
            (rule, read), output = self._matches.items[-1 - output[0]], output[1:]
        for place, label in enumerate(output):
            state, written = super().write(state, (label,))
            kept += [place] * len(written)
        # Positions in syllables have chosen the rewrite, and make no difference to what it does.
        segments = self.stage.plain(self.labels.symbols[label - 1] for label in read)
        return state, (_FIRST_REWRITE + self.rewrites.add(_RuleUse(rule, segments, tuple(kept))),)


class _SpeltBlock:
    """A block, and the acceptor of each of its kinds under the name of the shortest member."""

    def __init__(self, rules: OpenRules, listed: Stage, kinds: Kinds, tape: Tape) -> None:
        self._rules, self._listed, self._tape = rules, listed, tape
        self._classes = kinds
        self._changer = cache(self._changer_of)
        self._kinds = {tape.shortest(kind): kind for kind in self._classes}
        self._stage = OpenStage(rules, listed, self._kinds)
        if written := self._written_kinds():
            finer = [part for example in self._kinds for part in self._by_results(example, written)]
            self._kinds = {tape.shortest(kind): kind for kind in finer}
            self._stage = OpenStage(rules, listed, self._kinds)

    def machine(self) -> pynini.Fst:
        """Return the block as a machine from tape to tape."""
        block, stage = _NamingBlock(self._stage), self._stage
        fst = block_machine(block, self._kinds.keys() & stage.reads)
        sequences, bundles = _bundled(minimal(fst.project("output")))
        spelt_out = cache(
            lambda label: self._spelt_out(block, block.rewrites.items[label - _FIRST_REWRITE])
        )
        parts = [(_FIRST_REWRITE - 1, sequences)]
        for label, bundle in enumerate(bundles, _FIRST_REWRITE):
            parts.append((label, minimal(pynini.union(*map(spelt_out, bundle)))))
        return minimal(pynini.replace(parts, "neither", "neither"))

    def _spelt_out(self, block: _NamingBlock, rewrite: _RuleUse) -> pynini.Fst:
        order = -1 if self._stage.block.right_to_left else 1
        matched = list(rewrite.read[::order])
        if rewrite.rule is None:
            return self._in_order(matched, [(0, ())] * len(rewrite.kept), {})
        rule, bindings = block.rules[rewrite.rule][:2]
        unseen = self._stage.unseen(rule)
        held = held_segments(rule, matched, unseen)
        choices = [self._short_members(matched[place]) for place in held]
        if not all(choices):
            return pynini.Fst()
        if prod(map(len, choices)) > limits.HELD_STRINGS:
            raise BudgetError(
                f"For any segments, {rule} would have to remember over {limits.HELD_STRINGS:,}"
                " strings."
            )
        written = self._stage.rewrite(rule, bindings, matched)
        items: list[_Item] = [
            (place, bound(rule.change[index].values, bindings))
            if index is not None and place is not None and is_derived(rule, index)
            else symbol
            for symbol, (index, place) in zip(written, layout(rule, matched, unseen), strict=True)
        ]
        items = [items[::order][number] for number in rewrite.kept][::order]
        ways = (dict(zip(held, symbols, strict=True)) for symbols in product(*choices))
        return pynini.union(*(self._in_order(matched, items, known) for known in ways))

    def _in_order(
        self, matched: list[str], items: list[_Item], known: dict[int, str]
    ) -> pynini.Fst:
        """Read each place once. A segment that is `known` can be written before or after that."""
        tape, parts, unread = self._tape, [], 0

        def dropped(place: int) -> pynini.Fst:
            read = tape.segment(known[place]) if place in known else self._kinds[matched[place]]
            return pynini.cross(read, "")

        for item in items:
            if isinstance(item, str):
                parts.append(pynini.cross("", tape.segment(item)))
            elif (place := item[0]) in known:
                symbol = self._stage.changed(known[place], item[1], {}) or known[place]
                parts.append(pynini.cross("", tape.segment(symbol)))
            else:
                parts += [
                    *map(dropped, range(unread, place)),
                    self._changed(matched[place], item[1]),
                ]
                unread = place + 1
        return reduce(pynini.concat, [*parts, *map(dropped, range(unread, len(matched)))])

    def _short_members(self, example: str) -> list[str]:
        repertoire, kind = self._rules.repertoire, self._kinds[example]
        short = map(normalize, filter(repertoire.is_short, repertoire.heads))
        return [s for s in short if pynini.compose(self._tape.segment(s), kind).num_states()]

    def _changed(self, example: str, values: FeatureValues) -> pynini.Fst:
        kind = self._kinds[example]
        return feed(kind, self._changer(values)) if values else kind

    def _changer_of(self, values: FeatureValues) -> pynini.Fst:
        """Return the function that gives some values to a segment, as `OpenRules.changed` does."""
        tape, repertoire = self._tape, self._rules.repertoire
        unchanged = self._classes.having(values)
        sources = [kind for s, kind in self._kinds.items() if values in self._changes(s)]
        parser = feed(
            pynini.difference(minimal(pynini.union(*sources)), unchanged), tape.changeable
        )
        heads, marks = tape.heads_in(parser), {tape.label[m]: m for m in repertoire.marks}

        # A state is False before the head, and True after one that cannot change.
        def step(state: Refeaturing | bool, label: int) -> tuple[Labels, Refeaturing | bool] | None:
            if (state is False) != (label in heads):
                return None
            if isinstance(state, Refeaturing):
                text, state = state.step(marks[label], values, repertoire)
            elif state:
                text = marks[label]
            elif (head := self._rules.changed_head(self._listed, heads[label], values)) is None:
                text, state = heads[label], True
            else:
                text, state = Refeaturing.begin(heads[label], head)
            return tape.labels(text), state

        def finish(state: Refeaturing | bool) -> Labels:
            return tape.labels(state.waiting) if isinstance(state, Refeaturing) else ()

        start = cast("Refeaturing | bool", False)
        changer = Subsequential.explore(start, [*heads, *marks], step, finish).to_fst()
        return minimal(feed(feed(parser, changer), tape.composer) | unchanged)

    def _changes(self, example: str) -> list[FeatureValues]:
        """Return the values that the block may give to the segments of a kind."""
        stage = self._stage
        changes = (
            bound(item.values, bindings)
            for rule, bindings in stage.instances
            for index, item in enumerate(rule.change)
            if item.values and is_derived(rule, index)
            if example in stage.members(rule.target.classes[rule.source_of(index)], bindings)
        )
        return list(dict.fromkeys(changes))

    def _written_kinds(self) -> list[pynini.Fst]:
        """Return the kinds that contexts in the output tell apart, but for one."""
        stage, groups = self._stage, defaultdict(list)
        classes = [
            set(members)
            for rule, bindings in stage.instances
            for context in rule.contexts
            for segments in (context.classes if context.on_output else ())
            for members in stage.members_by_view(stage.before, segments, bindings)
        ]
        for example, kind in self._kinds.items():
            is_seen = example not in stage.signs and example != BOUNDARY
            groups[is_seen, *(example in members for members in classes)].append(kind)
        return [minimal(pynini.union(*some)) for some in groups.values() if classes][1:]

    def _by_results(self, example: str, written: list[pynini.Fst]) -> list[pynini.Fst]:
        """Where contexts read the output, segments are alike only if they become alike too."""
        parts = [self._kinds[example]]
        for values in self._changes(example):
            changed = self._changed(example, values)
            for result in written:
                sources = minimal(feed(changed, result).project("input"))
                inside = [pynini.intersect(part, sources) for part in parts]
                outside = [pynini.difference(part, sources) for part in parts]
                parts = [minimal(part) for part in inside + outside if part.num_states()]
        return parts
