"""Slips in hand-written rules that would otherwise make a rule do nothing, silently."""

from itertools import pairwise

from fstlearn.rules.rule import Copy, Rule
from fstlearn.rules.stage import Stage
from fstlearn.rules.syntax.tokens import ARROW, Line
from fstlearn.segments import SegmentClass


def check_edges(rule: Rule, line: Line) -> None:
    """Refuse a context with a segment beyond the edge of the word."""
    for context in rule.contexts:
        for side in (context.left.reversed(), context.right):
            for near, far in pairwise(side.elements):
                if near.segments == SegmentClass.word_edge() and not (
                    far.segments.edge or far.repeat or near.repeat
                ):
                    raise line.error(
                        "nothing can stand beyond #, the edge of the word. Start a comment with %.",
                        next((token for token in line.tokens if token.kind == "#"), None),
                    )


def check_changes(rule: Rule, line: Line, stage: Stage) -> None:
    """Refuse a change of features that is needed, but never leads to a segment."""
    for index, item in enumerate(rule.change):
        if not isinstance(item, Copy) and item.among is not None:
            continue
        needed = [
            (source, result)
            for instance, bindings in stage.instances
            if instance is rule
            for source in stage.sources(rule, bindings, index)
            if (result := stage.changed(source, item.values, bindings)) != source
        ]
        if needed and not any(result for _, result in needed):
            raise line.error(
                f"no segment is like {needed[0][0]} but for the new values. Name the result, give"
                " all the features that change"
                + ", or declare 'changes: nearest'" * stage.is_exact
                + ".",
                next(token for token in line.tokens if token.kind == ARROW),
            )
