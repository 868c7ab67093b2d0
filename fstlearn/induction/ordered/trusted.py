"""Rules that the user trusts. The search applies their machines, so any rule can be one."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar import Grammar, grammar_from_rules
from fstlearn.grammar.grammar import read_rules
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.decide.passes import Passes
from fstlearn.machines.transducer import Transducer
from fstlearn.rules import Block, RuleSystem
from fstlearn.rules.compile.compiler import compile_stage
from fstlearn.rules.prosodic.expansion import expanded
from fstlearn.rules.stage import Stage
from fstlearn.rules.syntax.affricates import as_held
from fstlearn.segments import BOUNDARY, Alphabet, FeatureTable, features_for
from fstlearn.segments.suprasegmentals import MarkedSegments


def read_trusted(rules: Grammar | str | PathLike[str], table: FeatureTable | None) -> RuleSystem:
    """Return the rules of a grammar or of a rule file.

    Raises:
        FstlearnError: There are no rules to be had from it, or one of them is optional.
    """
    if isinstance(rules, str) and ("->" in rules or "→" in rules):
        raise FstlearnError("trusted takes a rule file. For text, give fstlearn.parse_rules(text).")
    grammar = read_rules(rules, table) if isinstance(rules, str | PathLike) else rules
    if not isinstance(grammar, Grammar) or grammar.cascade.rules is None:
        raise FstlearnError("trusted must be a rule file, or a grammar that is made of rules.")
    for rule in grammar.rules:
        if rule.optional:
            raise FstlearnError(f"A trusted rule cannot be optional, and {rule} is.")
    return grammar.cascade.rules


def own_table(trusted: RuleSystem) -> FeatureTable | None:
    """Return the rules' feature table, unless it is IPA's."""
    table = trusted.features
    return None if features_for(table).restrict(table) == table else table


def over_data(
    trusted: RuleSystem, segments: Collection[str], given: FeatureTable | None
) -> RuleSystem:
    """Return the rules over the data's segments, those that they name, and those that they make."""
    try:
        blocks = tuple(as_held(block, segments, trusted.features) for block in trusted.blocks)
    except FstlearnError as error:
        raise FstlearnError(
            "A trusted rule has a set or an optional part with a segment, such as tʃ, that is"
            " several in the words. Put spaces between their segments, or give a feature table."
        ) from error
    trusted = replace(trusted, blocks=blocks)
    known = {*segments, *(symbol for rule in trusted for symbol in rule.symbols)}
    symbols = list(dict.fromkeys([*trusted.features, *sorted(known)]))
    wide = replace(trusted, features=features_for(symbols, given).restrict(symbols))
    for block in trusted.blocks:
        wide = replace(wide, features=wide.features.covering([*wide.features, *sorted(known)]))
        machine = _machine(wide, block, Alphabet(tuple(sorted(known))))
        known.update(
            machine.outputs.decode(filter(None, {*Arcs.from_fst(machine.fst).olabel.tolist()}))
        )
    # Of segments that are equally near, a change makes the first, so their order must stay.
    table = wide.features.covering(known)
    system = replace(wide, features=table.restrict(s for s in table if s in known))
    # The nearest segment is slow to find, and most rules do the same without.
    stages = zip(system.stages, replace(system, nearest=False).stages, strict=True)
    differs = any(list(a.symbols_written()) != list(b.symbols_written()) for a, b in stages)
    return replace(system, nearest=differs)


def passes_of(
    system: RuleSystem,
    block: Block,
    inventory: SegmentInventory,
    marked: MarkedSegments | None = None,
) -> Passes:
    """Return machines that apply one of a system's blocks to an inventory's labels.

    Given `marked`, those are of its segments, whose marks have been read and are not yet written.
    """
    symbols = Alphabet(inventory.symbols)
    if marked:
        wider = MarkedSegments(marked.suprasegmentals, marked.table, [BOUNDARY])
        plain = expanded(block.without_ends(), wider)
        machine = compile_stage(Stage(plain, wider.table, system.nearest, wider))
    else:
        machine = _machine(
            replace(system, features=system.features.covering(symbols)), block, symbols
        )
    passes = machine.over(symbols, symbols).passes
    if passes is None:
        raise BudgetError(f"The trusted rule {block.in_one_line()} is too large. Split it up.")
    return passes


def _machine(system: RuleSystem, block: Block, inputs: Alphabet) -> Transducer:
    return grammar_from_rules(replace(system, blocks=(block,)), inputs).cascade.composed
