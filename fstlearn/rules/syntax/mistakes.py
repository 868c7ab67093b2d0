"""Slips in hand-written rules that would otherwise make a rule do nothing, silently."""

from collections.abc import Mapping
from itertools import pairwise

from fstlearn.base.errors import FstlearnError
from fstlearn.rules.prosodic.expansion import without_syllable_edges
from fstlearn.rules.rule import Rule
from fstlearn.rules.stage import Stage, is_named
from fstlearn.rules.syntax.tokens import ARROW, Line
from fstlearn.rules.system import RuleSystem
from fstlearn.segments import SegmentClass
from fstlearn.segments.classes import SYLLABLE
from fstlearn.segments.markings import is_tone_feature
from fstlearn.segments.syllables import SYLLABLE_FEATURES


def check_system(system: RuleSystem, line_of: Mapping[Rule, Line], is_strict: bool) -> None:
    """Refuse what no rule can say and, if `is_strict`, rules that could never do anything."""
    stated = [rule for block in system.blocks for rule in block.rules]
    for rule in stated if system.suprasegmentals else ():
        _check_prosody(rule, line_of[rule], system)
    stages = system.rule_stages if is_strict else []
    expanded = ((rule, stage) for stage in stages for rule in stage.block.rules)
    for own, (rule, stage) in zip(stated, expanded, strict=False):
        _check_edges(own, line_of[own])
        _check_changes(rule, line_of[own], stage)
        _check_syllable_tier(rule, line_of[own], stage)


def _check_prosody(rule: Rule, line: Line, system: RuleSystem) -> None:
    try:
        without_syllable_edges(rule)
    except FstlearnError as error:
        raise line.error(str(error), line.tokens[0]) from None
    changed = {feature for item in rule.change for feature, _ in item.values}
    if fixed := changed.intersection(SYLLABLE_FEATURES).difference(system.features.features):
        message = f"{min(fixed)} follows from the segments of a syllable. Change those instead."
        raise line.error(message, line.tokens[0])
    markings = system.suprasegmentals.markings if system.suprasegmentals else []
    known = {*system.features.features, *(f for marking in markings for f in marking.features)}
    if unlisted := set(filter(is_tone_feature, rule.features)) - known:
        raise line.error(f"list the tone {min(unlisted)} in a line 'tone:'.", line.tokens[0])
    for marking in markings:
        if named := set(marking.signs).intersection(rule.symbols):
            values = " ".join(v + f for f, v in marking.naming(1 + marking.signs.index(min(named))))
            message = f"{min(named)} is a feature of its vowel here. Write [{values}] for it."
            raise line.error(message, line.tokens[0])


def _check_syllable_tier(rule: Rule, line: Line, stage: Stage) -> None:
    """Refuse a consonant in a context that sees only the nuclei."""
    for context in (context for context in rule.contexts if context.tier == SYLLABLE):
        for segments in (*context.left.classes, *context.right.classes):
            nuclei = stage.members(segments.having_also(SYLLABLE.values), {})
            vowels = stage.members(stage.marked.syllabifier.nuclei, {}) if stage.marked else nuclei
            if not segments.edge and not segments.variables and nuclei.isdisjoint(vowels):
                raise line.error(
                    f"a context with σ counts syllables, and {segments} is none. Write V for a"
                    " target's vowel, and join contexts of both kinds with &.",
                    line.tokens[0],
                )


def _check_edges(rule: Rule, line: Line) -> None:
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


def _check_changes(rule: Rule, line: Line, stage: Stage) -> None:
    """Refuse a change of features that is needed, but never leads to a segment."""
    for index, item in enumerate(rule.change):
        if is_named(rule, index):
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
