"""Weighted rules as the text of a rule file, which reads back to the same rules."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from fstlearn.base.errors import FstlearnError
from fstlearn.machines.pool import Pool
from fstlearn.rules.rule import Block, Rule, context_text
from fstlearn.rules.stage import Stage
from fstlearn.rules.syntax.declarations import Declarations
from fstlearn.rules.syntax.parser import TableLike, declared_lines, table_of, users_table
from fstlearn.rules.syntax.rule_parser import RuleParser
from fstlearn.rules.syntax.tokens import Line
from fstlearn.rules.syntax.vocabulary import Vocabulary
from fstlearn.rules.weighted.competition import (
    NEVER,
    NO_TIER,
    Competition,
    NamedClass,
    Rewrite,
    Rewrites,
    RuleTable,
    TierSide,
    TierSides,
    listed_class,
    paired,
    weight_mark,
)
from fstlearn.segments import Alphabet, FeatureTable, SegmentClass
from fstlearn.segments.parts import made_of, parts_of

HEADING, _DECOMPOSED = "in competition", " (decomposed)"

_HEADING = re.compile(rf"^[ \t\ufeff]*{HEADING}\s*(\(decomposed\))?\s*:", re.MULTILINE)


def has_competition(text: str) -> bool:
    """Say whether the text of a rule file has weighted rules."""
    return isinstance(text, str) and _HEADING.search(text) is not None


def competition_text(rules: Competition) -> str:
    """Return the named classes, the rules in their order, and the segments."""
    used = {
        number for runs in rules.contexts for run in runs for number in (run.tier, *run.classes)
    }
    classes = (rules.classes[number] for number in sorted(used - {NO_TIER}))
    lists = {c.name: str(SegmentClass(among=c.among, edge=c.edge)) for c in classes}
    lines = [
        f"{name} = {listed}"
        for name, listed in lists.items()
        if name != listed and name[0] not in "![{"
    ]
    lines += [""] * bool(lines) + [f"{HEADING}{_DECOMPOSED * rules.decomposes}:"]
    changes = [str(rules.as_rule(change)) for change in rules.changes]
    names = [*map(str, rules.classes), ""]
    side = cache(lambda classes: " ".join(names[number] for number in classes))
    contexts = [
        " & ".join(context_text(side(a), side(b), names[t], on) for a, b, t, on in paired(runs))
        for runs in rules.contexts
    ]
    columns = (column.tolist() for column in (rules.change, rules.context, rules.weight))
    mark = cache(weight_mark)
    lines += [
        f"    {changes[change]}{contexts[at] and ' / '}{contexts[at]} {mark(weight)}"
        for change, at, weight in zip(*columns, strict=True)
    ]
    letters = rules.symbols.decode(sorted(set(rules.reads.tolist())))
    implied = made_of(letters, Alphabet(())) if rules.decomposes else ()
    listed = [*letters, *(symbol for symbol in rules.inputs if symbol not in implied)]
    declarations = Declarations(
        segments=tuple(dict.fromkeys(listed)),
        output_only=tuple(symbol for symbol in rules.outputs if symbol not in rules.inputs),
        spacing=(rules.inputs.spaced, rules.outputs.spaced),
    )
    return "\n".join([*lines, "", str(declarations)])


def parse_competition(text: str, features: TableLike | None, path: Path | None) -> Competition:
    """Read a file whose rules are one competition.

    Raises:
        FstlearnError: The text has a mistake, at the line and column that are named.
    """
    declarations, lines = declared_lines(text, path)
    source = users_table(features, declarations, path)
    if declarations.is_open:
        raise FstlearnError(
            f"{path or 'The text'} has weighted rules, which need a line 'segments: ...'."
        )
    listed = [*(source or ())] * declarations.from_table + [*(declarations.segments or ())]
    inputs = Alphabet(
        tuple(sorted(set(listed).difference(declarations.output_only))), declarations.spacing[0]
    )
    heading = _HEADING.search(text)
    decomposes = bool(heading and heading[1])
    letters = {part for s in inputs for part in (parts_of(s, inputs) if decomposes else (s,))}
    inputs = made_of(letters, inputs) if decomposes else inputs
    table = table_of(
        sorted({*letters, *listed, *declarations.output_only, *_mentioned(lines, inputs)}), source
    )
    reader = _Reader(table, source, letters, declarations.nearest or False)
    rules = list(reader.rules(lines))
    offered = {rewrite for rewrites, runs, _ in rules if not runs for rewrite in rewrites}
    reader.refuse_unless(offered)
    rewritten = {rewrite.reads for rewrite in offered}
    kept = (label for label in reader.symbols.encode(sorted(letters)) if label not in rewritten)
    rules += [((Rewrite(label, (label,)),), (), 0.0) for label in kept]
    outputs = Alphabet((), declarations.spacing[1])
    classes = reader.classes.items
    return Competition.of(reader.symbols, inputs, outputs, decomposes, classes, RuleTable.of(rules))


def _mentioned(lines: list[Line], inputs: Alphabet) -> set[str]:
    """A character such as é need not be listed to be an input, and rules may then write it."""
    return {token.text for line in lines for token in line.tokens} & inputs.labels.keys()


class _Reader:
    def __init__(
        self, table: FeatureTable, source: FeatureTable | None, letters: set[str], nearest: bool
    ) -> None:
        self._table, self._letters, self._nearest = table, letters, nearest
        self._vocabulary = Vocabulary(table, source)
        self.symbols, self.classes = Alphabet(table.segments), Pool[NamedClass]()
        self._class, self._rewrites = cache(self._number_of), cache(self._rewrites_of)
        self._line_of: dict[Rewrites, Line] = {}

    def rules(self, lines: list[Line]) -> Iterator[tuple[Rewrites, TierSides, float]]:
        is_begun = False
        for line in lines:
            parser, first = RuleParser(line, self._vocabulary), line.peek()
            if line.peek(1).kind == "=":
                self._define(parser)
            elif not is_begun and _HEADING.match(line.text):
                is_begun = True
            elif not is_begun or not first.start:
                raise line.error(f"every rule must be indented under one '{HEADING}:'.")
            else:
                rule, weight = parser.weighted_rule()
                with parser.placed_at(first):
                    rewrites = self._rewrites(Rule(rule.target, rule.change))
                    runs = tuple(self._runs(rule))
                self._line_of.setdefault(rewrites, line)
                yield rewrites, runs, NEVER if weight is None else weight

    def refuse_unless(self, offered: set[Rewrite]) -> None:
        for rewrites, line in self._line_of.items():
            for reads, writes in sorted(set(rewrites) - offered):
                target, change = (" ".join(self.symbols.decode(s)) for s in ([reads], writes))
                raise line.error(
                    f"{target} -> {change or '∅'} also needs a rule with no context, to say what"
                    " it weighs elsewhere.",
                    line.tokens[0],
                )

    def _define(self, parser: RuleParser) -> None:
        line = parser.line
        name, _ = line.expect("word", "the name of a class").text, line.take()
        segments = parser.segment_class()
        line.expect("end", "one class, such as [+syl] or {p, t, k}")
        with parser.placed_at(line.tokens[0]):
            members = self._members(segments)
        self._vocabulary.classes[name] = listed_class(members, segments.edge, name)

    def _members(self, segments: SegmentClass) -> tuple[str, ...]:
        if segments.variables:
            raise FstlearnError("a weighted rule cannot have a variable. Write one for each value.")
        among = segments.among or ()
        self._check_declared(tuple(symbol for symbol in among if isinstance(symbol, str)))
        is_list = not (segments.values or segments.negated) and {*map(type, among)} == {str}
        return tuple(map(str, among)) if is_list else self._table.members(segments)

    def _check_declared(self, symbols: tuple[str, ...]) -> None:
        for symbol in symbols:
            if symbol not in self.symbols:
                raise FstlearnError(f"{symbol!r} is in no line 'segments:' or 'output-only:'.")

    def _number_of(self, segments: SegmentClass) -> int:
        if not isinstance(segments, NamedClass):
            segments = listed_class(self._members(segments), segments.edge, str(segments))
        return self.classes.add(segments)

    def _rewrites_of(self, rule: Rule) -> Rewrites:
        if len(rule.target) != 1:
            raise FstlearnError(
                "a weighted rule rewrites one symbol. Put the others in its context, and to insert,"
                " write as in a -> a ə."
            )
        stage, rewrites = Stage(Block((rule,)), self._table, self._nearest), []
        for letter in dict.fromkeys(self._members(rule.target.classes[0])):
            if letter in self._letters:
                self._check_declared(written := stage.rewrite(rule, {}, (letter,)))
                rewrites.append(Rewrite(self.symbols.labels[letter], self.symbols.encode(written)))
        if not rewrites:
            raise FstlearnError(f"no input has {rule.target}.")
        return tuple(rewrites)

    def _runs(self, rule: Rule) -> Iterator[TierSide]:
        for context in rule.contexts:
            tier = NO_TIER if context.tier is None else self._class(context.tier)
            sides = context.left.elements[::-1], context.right.elements
            for is_right, elements in zip((False, True), sides, strict=True):
                if any(element.repeat for element in elements):
                    raise FstlearnError("a weighted rule cannot have * or ( ). Use a tier.")
                if elements:
                    classes = tuple(self._class(element.segments) for element in elements)
                    yield TierSide(is_right, tier, context.on_output and not is_right, classes)
