"""The rule notation: patterns and rules, their parser, an interpreter and a compiler.

pattern, rule, system   the types, which print themselves
parser                  text -> RuleSystem
interpreter             derivations, one word at a time
open_system             rules that declare no segments, over any segments
compiler                RuleSystem -> a machine for each block
"""

from fstlearn.rules.interpreter import all_outputs, derive
from fstlearn.rules.pattern import Element, Pattern
from fstlearn.rules.rule import Block, Context, Copy, Rule
from fstlearn.rules.syntax.parser import parse_rules
from fstlearn.rules.syntax.pattern_parser import parse_class, parse_pattern
from fstlearn.rules.system import RuleSystem

__all__ = [
    "Block",
    "Context",
    "Copy",
    "Element",
    "Pattern",
    "Rule",
    "RuleSystem",
    "all_outputs",
    "derive",
    "parse_class",
    "parse_pattern",
    "parse_rules",
]
