"""The phonology that the "isl2" learner finds, as a machine and as rules."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from fstlearn.grammar import Grammar
from fstlearn.grammar.rule_cascade import RuleCascade
from fstlearn.lexicon.isl2.changes import EDGE, Changes
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.transducer import Transducer
from fstlearn.rules import Block, Context, Pattern, Rule, RuleSystem
from fstlearn.segments import Alphabet, FeatureTable, SegmentClass, Word, describe
from fstlearn.segments.packed import Labels


@dataclass(frozen=True)
class Process:
    """Changes that apply at once. If `regressive`, triggers follow and results are backwards."""

    changes: Changes
    regressive: bool

    def alternations(self) -> dict[tuple[str, Word], list[str]]:
        """Return the triggers of each target and result."""
        triggers = defaultdict(list)
        for (trigger, target), result in sorted(self.changes.items()):
            triggers[target, result].append(trigger)
        return dict(sorted(triggers.items()))

    @property
    def num_changes(self) -> int:
        """The number of changes, whatever their contexts. An insertion's target is context."""
        return len({new[0] if _inserts(new) else (old, new) for old, new in self.alternations()})

    def parts(self) -> list["Process"]:
        """Return a process for each rule: targets that have the same triggers fare alike."""
        groups: dict[object, dict[tuple[str, str], Word]] = defaultdict(dict)
        for (target, result), triggers in self.alternations().items():
            group = groups[result[:1], _inserts(result), tuple(triggers)]
            group.update({(trigger, target): result for trigger in triggers})
        return [replace(self, changes=changes) for changes in groups.values()]

    def only(self, parts: Iterable["Process"]) -> "Process":
        """Return the process that has just these of its parts."""
        kept = {key: result for part in parts for key, result in part.changes.items()}
        return replace(self, changes=kept)

    def machine(self, alphabet: Alphabet) -> Subsequential:
        """Return the left-to-right machine, whose state is the last segment read."""

        def rewritten(trigger: str, target: str) -> Labels:
            result = self.changes.get((trigger, target), (target,) if target else ())
            return alphabet.encode(result[::-1] if self.regressive else result)

        def step(last: str, label: int) -> tuple[Labels, str]:
            segment = alphabet.symbols[label - 1]
            trigger, target = (segment, last) if self.regressive else (last, segment)
            return rewritten(trigger, target), segment

        def finish(last: str) -> Labels:
            return rewritten(EDGE, last) if self.regressive else ()

        return Subsequential.explore(EDGE, range(1, len(alphabet) + 1), step, finish)

    def rules(self, features: FeatureTable) -> tuple[Rule, ...]:
        """Return a rule for each part. They apply in parallel."""
        return tuple(part._rule(features) for part in self.parts())

    def grammar(self, alphabet: Alphabet, features: FeatureTable) -> Grammar:
        """Return the minimal machine, described by its rules."""
        blocks = (Block(self.rules(features)),) if self.changes else ()
        rules = RuleSystem(blocks, features.restrict(alphabet))
        machine = Transducer(self.machine(alphabet).minimize(), alphabet, alphabet)
        cascade = RuleCascade(rules, alphabet, alphabet, [machine])
        return Grammar(cascade, description=str(rules) or "% nothing changes", features=features)

    def _rule(self, features: FeatureTable) -> Rule:
        triggers, targets = (
            _class_of(set(side), features) for side in zip(*self.changes, strict=True)
        )
        result = next(iter(self.changes.values()))
        changed, beyond = (Pattern(), targets) if _inserts(result) else (targets, Pattern())
        context = Context(triggers, beyond)
        change = tuple(SegmentClass(among=(segment,)) for segment in result[:1])
        return Rule(changed, change, (context.mirrored() if self.regressive else context,))


def _inserts(result: Word) -> bool:
    return len(result) == 2


def _class_of(members: set[str], features: FeatureTable) -> Pattern:
    segments = tuple(sorted(members - {EDGE}))
    if EDGE in members:
        return Pattern.of(SegmentClass(among=segments, edge=True))
    return Pattern.of(describe(features, segments))
