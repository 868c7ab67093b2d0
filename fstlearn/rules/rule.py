"""Rules, blocks of rules that apply in parallel, and how both are printed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TypeVar

from fstlearn.base.errors import FstlearnError
from fstlearn.rules.pattern import Pattern, symbols_in, variables_in
from fstlearn.segments import BOUNDARY, SegmentClass
from fstlearn.segments.classes import ALL_FEATURES, SYLLABLE

NOTHING = "∅"
PARALLEL = "in parallel"
DIRECTIONS = ("left-to-right", "right-to-left")
ENDS = ("leftmost", "rightmost")

Key = TypeVar("Key")

_ANYTHING = Pattern()


@dataclass(frozen=True)
class Context:
    """What stands either side of a target.

    With a tier, only the segments on it and the edges are seen. With `on_output`, the side that
    the block has already written is read from its output.
    """

    left: Pattern = _ANYTHING
    right: Pattern = _ANYTHING
    tier: SegmentClass | None = None
    on_output: bool = False

    @cached_property
    def classes(self) -> tuple[SegmentClass, ...]:
        tier = () if self.tier is None else (self.tier,)
        return (*self.left.classes, *self.right.classes, *tier)

    def sees_boundary(self, side: Pattern) -> bool:
        """Whether one of the two sides sees +, which it does if it or the tier names it."""
        return side.names_boundary or (
            self.tier is not None and BOUNDARY in symbols_in([self.tier])
        )

    @property
    def is_bounded_on_right(self) -> bool:
        """Whether a fixed number of symbols after the target settles the right side."""
        repeats = [element.repeat for element in self.right.elements]
        return not repeats or (self.tier is None and "*" not in repeats)

    def mirrored(self) -> "Context":
        return replace(self, left=self.right.reversed(), right=self.left.reversed())

    def implied_tier(self, target: Pattern = _ANYTHING) -> SegmentClass | None:
        """Return the tier that goes without saying, which is σ if it or its target has one."""
        classes = (*target.classes, *self.left.classes, *self.right.classes)
        return SYLLABLE if any("σ" in segments.features for segments in classes) else None

    def __str__(self) -> str:
        return self.text()

    def text(self, target: Pattern = _ANYTHING) -> str:
        """Return the context as it is written in a rule with this target."""
        is_stated = self.tier != self.implied_tier(target)
        tier = str(self.tier or SegmentClass()) if is_stated else ""
        return context_text(str(self.left), str(self.right), tier, self.on_output)


def context_text(left: str, right: str, tier: str, on_output: bool) -> str:
    """Return a context as it is written, given the text of its sides and of any tier."""
    marks = ["output"] * on_output + [f"tier {tier}"] * bool(tier)
    text = f"{left} _ {right}".strip()
    return f"{text} ({' '.join(marks)})" if marks else text


@dataclass(frozen=True)
class Copy:
    """In a change, the target's segment at `position` (from 1), with some values changed."""

    position: int
    values: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return f"<{self.position}>{SegmentClass(self.values) if self.values else ''}"


@dataclass(frozen=True)
class Rule:
    """Rewrite `target` as `change` where all the contexts hold.

    An empty target inserts and an empty change deletes. An item of the change is a symbol,
    feature values for the target's segment in the same place (or its last), a symbol with values,
    a `Copy`, or a set of symbols that pairs off with a set in the target. An optional rule may
    have a `rate`: the share of the places where it could apply at which it does.

    A rule that has one of ENDS as its `end` gives its values to one segment of a word: the leftmost
    or the rightmost that matches. It leaves alone a word in which some segment has them already.
    """

    target: Pattern
    change: tuple[SegmentClass | Copy, ...]
    contexts: tuple[Context, ...] = ()
    optional: bool = False
    rate: float | None = None
    end: str = ""

    def __post_init__(self) -> None:
        if any(element.repeat or element.segments.edge for element in self.target.elements):
            raise FstlearnError("A target cannot hold #, * or ( ). Move them to the context.")
        for index, item in enumerate(self.change):
            self._check_change(index, item)
        used = variables_in(self._new_values)
        if self.end and (used or self.optional or not self._gives_values):
            raise FstlearnError(
                f"({self.end}) needs a rule that always gives one segment fixed values, as"
                " σ -> [+stress] does."
            )
        if unbound := sorted(set(used) - set(variables_in(self.matched_classes))):
            raise FstlearnError(
                f"{unbound[0]} has no value. Use it in the target or a context too."
            )
        if self.segment_variables:
            self._check_segment_variables()

    def _check_segment_variables(self) -> None:
        changes = self._new_values
        for segments in (*self.matched_classes, *changes):
            for feature, value in segments.all_values:
                if feature != ALL_FEATURES and value[-1] in self.segment_variables:
                    raise FstlearnError(
                        f"{value[-1]} stands for a whole segment. Give {feature} another variable."
                    )
        if any(f == ALL_FEATURES and v[0] == "-" for item in changes for f, v in item.values):
            raise FstlearnError("Nothing can become any other segment. Give a symbol.")

    @property
    def _new_values(self) -> list[SegmentClass]:
        """The values that each item of the change gives, as a class."""
        return [SegmentClass(item.values) for item in self.change]

    @property
    def _gives_values(self) -> bool:
        values = self.change[0].values if self.change else ()
        return bool(values) and len(self.target) == 1 and self.change == (SegmentClass(values),)

    def _check_change(self, index: int, item: SegmentClass | Copy) -> None:
        if isinstance(item, Copy):
            if not 1 <= item.position <= len(self.target):
                raise FstlearnError(f"The target has no segment {item.position} to copy.")
        elif item.negated or item.edge or not all(isinstance(s, str) for s in item.among or ()):
            raise FstlearnError(f"Nothing can become {item}. Give a symbol or feature values.")
        elif item.among is None and not self.target and ALL_FEATURES not in dict(item.values):
            raise FstlearnError(f"Name the symbol to insert, as in ə or ə{item}.")
        elif item.among is not None and len(item.among) != 1:
            paired = self.target.classes[self.source_of(index)].among if self.target else ()
            if sum(isinstance(s, str) for s in paired or ()) != len(item.among):
                raise FstlearnError(f"{item} needs a set of as many symbols in the target.")

    def source_of(self, index: int) -> int:
        """Return the place in the target that the change's item at `index` is made from."""
        item = self.change[index]
        return item.position - 1 if isinstance(item, Copy) else min(index, len(self.target) - 1)

    @cached_property
    def matched_classes(self) -> tuple[SegmentClass, ...]:
        """The classes of the target and of every context."""
        return (*self.target.classes, *(c for context in self.contexts for c in context.classes))

    @cached_property
    def segment_variables(self) -> frozenset[str]:
        """The variables that stand for whole segments, as in [αF]."""
        classes = (*self.matched_classes, *self._new_values)
        values = (value for segments in classes for value in segments.all_values)
        return frozenset(value[-1] for feature, value in values if feature == ALL_FEATURES)

    @cached_property
    def symbols(self) -> list[str]:
        """The symbols that the rule mentions by name."""
        written = (item for item in self.change if not isinstance(item, Copy))
        return list(symbols_in([*self.matched_classes, *written]))

    @cached_property
    def features(self) -> list[str]:
        """The features that the rule asks about or changes."""
        return [
            feature
            for segments in (*self.matched_classes, *self._new_values)
            for feature in segments.features
        ]

    @cached_property
    def inserts_after_boundary(self) -> bool:
        """Whether this insertion is blind to +, and so must pass over the gap before one."""
        return not self.target and BOUNDARY not in symbols_in(self.matched_classes)

    def __str__(self) -> str:
        text = f"{self.target or NOTHING} -> {' '.join(map(_item_text, self.change)) or NOTHING}"
        if self.contexts:
            text += " / " + " & ".join(context.text(self.target) for context in self.contexts)
        mark = "optional" if self.rate is None else f"rate {self.rate:.10g}"
        return f"{text} ({self.end or mark})" if self.optional or self.end else text


def _item_text(item: SegmentClass | Copy) -> str:
    """Return an item of a change. A symbol comes before the values that it is given: i[αback]."""
    if isinstance(item, Copy) or not (item.values and item.among and len(item.among) == 1):
        return str(item)
    return f"{replace(item, values=())}{SegmentClass(item.values)}"


def chances(matching: Iterable[tuple[Key, Rule]]) -> Iterator[tuple[Key | None, float]]:
    """Yield which of the rules that match at a site may apply, or None for none, and how often.

    A rule with a rate shares the site only with later ones that have its very target and contexts.
    """
    left, variable = 1.0, list[Rule]()
    for key, rule in matching:
        if any(
            rule is v or (rule.target, rule.contexts) != (v.target, v.contexts) for v in variable
        ):
            continue
        if rule.rate is None:
            yield key, left
            if not rule.optional:
                return
            continue
        if rule.rate:
            yield key, min(rule.rate, left)
        variable.append(rule)
        if (left := round(left - rule.rate, 12)) <= 0:
            return
    yield None, left


@dataclass(frozen=True)
class PlacedRule(Rule):
    """A rule with the name and the direction of its block. It prints as a line of a rule file."""

    name: str = ""
    right_to_left: bool = False

    def __str__(self) -> str:
        is_plain = self.right_to_left == spreads_leftward((self,))
        return super().__str__() + ("" if is_plain else f" ({DIRECTIONS[self.right_to_left]})")


@dataclass(frozen=True)
class Block:
    """Rules that apply in one pass over the word.

    At each gap the first insertion rule that matches applies, then at each segment the first
    other rule that matches.
    """

    rules: tuple[Rule, ...]
    right_to_left: bool = False
    name: str = ""

    @property
    def placed_rules(self) -> list[PlacedRule]:
        """The rules, each able to stand alone."""
        parts = ({f.name: getattr(rule, f.name) for f in fields(Rule)} for rule in self.rules)
        return [PlacedRule(**p, name=self.name, right_to_left=self.right_to_left) for p in parts]

    def without_ends(self) -> "Block":
        """Return the block with a direction and a context in place of (leftmost) or (rightmost)."""
        if not (ends := [rule.end for rule in self.rules if rule.end]):
            return self
        edge, rules = Pattern.of(SegmentClass.word_edge()), []
        for rule in self.rules:
            none = [Context(edge, edge, SegmentClass(x.values), True) for x in rule.change]
            rules.append(replace(rule, contexts=(*rule.contexts, *none * bool(rule.end)), end=""))
        return replace(self, rules=tuple(rules), right_to_left=ends[0] == ENDS[True])

    def in_one_line(self) -> str:
        """Return the rules for a cell of a table."""
        rules = "; ".join(map(str, self.placed_rules))
        return rules if len(self.rules) == 1 else f"{PARALLEL}: {rules or 'no rule applies'}"

    def __str__(self) -> str:
        name = f"{self.name}: " if self.name else ""
        needs_mark = self.right_to_left or spreads_leftward(self.rules)
        direction = f" ({DIRECTIONS[self.right_to_left]})" if needs_mark else ""
        if len(self.rules) == 1:
            return f"{name}{self.rules[0]}{direction}"
        return "\n    ".join([f"{name}{PARALLEL}{direction}:", *map(str, self.rules)])


def spreads_leftward(rules: tuple[Rule, ...]) -> bool:
    """Whether the rules read the output only on their right, and so are meant right to left."""
    contexts = [context for rule in rules for context in rule.contexts if context.on_output]
    return any(c.right for c in contexts) and not any(c.left for c in contexts)
