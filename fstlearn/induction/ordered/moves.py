"""The steps of the search: adding a rule to a grammar, and polishing or refitting one."""

from collections.abc import Iterable, Sequence

import numpy as np

from fstlearn.induction.drafts import Change, Draft
from fstlearn.induction.ordered.contexts import SHARE_OF_BEST, SiteGains, best_rules, try_change
from fstlearn.induction.ordered.plain import as_plain_rules
from fstlearn.induction.ordered.residue import Lead, Residue
from fstlearn.induction.ordered.restrictions import Scope
from fstlearn.induction.ordered.revisions import (
    can_feed_itself,
    directions,
    placements,
    revisions,
    without,
)
from fstlearn.induction.ordered.scoring import (
    TOLERANCE,
    Drafts,
    Hypothesis,
    Lexicon,
    Scorer,
    TrialPool,
)

# A rule that does not quite pay may do so once it is polished, or once another joins it.
_SLACK_BITS = 12.0
_RULES_PER_CHANGE = 2
_MAX_SLOTS_TRIED = 4


def extensions(
    scorer: Scorer, rules: Drafts, lexicon: Lexicon, positions: Sequence[int], breadth: int
) -> list[Hypothesis]:
    """Return the best grammars with one more rule, best first.

    Up to `breadth` changes are studied at `positions`, and the best rules tried at every position.
    """
    found: list[Hypothesis] = []
    slack = _SLACK_BITS * scorer.rule_weight
    if scorer.restrictions.room(rules) < 1:
        return found
    for slot in range(min(scorer.open_slots or 1, _MAX_SLOTS_TRIED)):
        pool = scorer.pool(lexicon, slot)
        base = scorer.baseline(rules, pool)
        limit, count = base.bits + slack, (breadth + 1) // 2 if slot else breadth
        for rule in _proposals(scorer, base, pool, positions, count, slot > 0):
            found += scorer.rank(placements(rules, rule), pool, limit)[:1]
        # A rule that needs other affixes is seldom the best, and dear to look for, so it can wait.
        if any(each.bits < base.bits - 2 * slack for each in found):
            break
    return sorted(found, key=lambda hypothesis: hypothesis.bits)


def _proposals(
    scorer: Scorer,
    base: Hypothesis,
    pool: TrialPool,
    positions: Sequence[int],
    count: int,
    new_forms_only: bool,
) -> list[Draft]:
    """Return the rules that save most where they were found."""
    rules, slack = base.rules, _SLACK_BITS * scorer.rule_weight
    residue = Residue(scorer, rules, pool)
    stages = {at: scorer.derive(rules[:at], pool.inputs) for at in positions}
    savings: dict[Draft, float] = {}
    floor = -slack
    for lead in residue.leads(count, new_forms_only):
        studied = set()
        for at, inputs in stages.items():
            if lead.hope < floor or scorer.budget.is_spent:
                break
            sites = try_change(residue, lead, inputs, rules[at:])
            # Rules that do not touch this change make no difference to where it applies.
            outcome = len(sites.gains), round(sites.gains[sites.gains > 0].sum())
            if not outcome[1] or outcome in studied:
                continue
            studied.add(outcome)
            found = _rules_for(scorer, lead.change, sites, floor)
            grammars = [(*rules[:at], rule, *rules[at:]) for rule in found]
            for bits, extended, _ in scorer.rank(grammars, pool, base.bits - floor + slack):
                saving, rule = base.bits - bits, extended[at]
                savings[rule] = max(saving, savings.get(rule, saving))
                floor = max(floor, SHARE_OF_BEST * saving - slack)
    return _varied(sorted(savings, key=lambda rule: -savings[rule]))[:count]


def _rules_for(scorer: Scorer, change: Change, sites: SiteGains, floor: float) -> list[Draft]:
    """Return the best rules in the scorer's scope that make a change, and might save `floor`."""
    if not sites.gains.max(initial=0):
        return []
    found, scope = best_rules(scorer, change, sites, floor), scorer.restrictions.scope
    if scope == Scope.VARIABLES:
        found += [other for rule in found if can_feed_itself(rule) for other in directions(rule)]
    return as_plain_rules(found) if scope == Scope.REPLACEMENTS else found


def _varied(rules: Iterable[Draft]) -> list[Draft]:
    """Keep the first few rules with each change."""
    kept: list[Draft] = []
    for rule in rules:
        if sum(other.change == rule.change for other in kept) < _RULES_PER_CHANGE:
            kept.append(rule)
    return kept


def polish(
    scorer: Scorer, hypothesis: Hypothesis, only: Iterable[Draft] | None = None
) -> Hypothesis:
    """Drop, move and revise rules, and choose forms again, while that shortens the description.

    If `only` is given, other rules may be dropped but are not revised.
    """
    best = scorer.settle(hypothesis.rules, hypothesis.lexicon)
    waiting = list(best.rules if only is None else only)
    while not scorer.budget.is_spent:
        rules = best.rules
        options = [without(rules, at) for at in range(len(rules))]
        rule = waiting.pop() if waiting else None
        if rule in rules:
            at = rules.index(rule)
            options = placements(without(rules, at), rule)
            others = filter(
                scorer.restrictions.scope.has_revision, revisions(rule, scorer.tables.code)
            )
            options += [(*rules[:at], other, *rules[at + 1 :]) for other in others]
        better = scorer.rank(options, scorer.pool(best.lexicon, 0), best.bits - 100 * TOLERANCE)
        if better:
            waiting += [other for other in better[0].rules if other not in rules]
            best = scorer.settle(better[0].rules, better[0].lexicon)
        elif rule is None:
            break
    return best


def refit(scorer: Scorer, hypothesis: Hypothesis, only: Drafts | None = None) -> Hypothesis:
    """Find afresh where each rule should apply, given all the others, and then polish them.

    Unlike a revision, this can narrow a rule. If `only` is given, other rules stay as they are.
    """
    best = scorer.settle(hypothesis.rules, hypothesis.lexicon)
    for rule in hypothesis.rules if only is None else only:
        if rule in best.rules and not rule.trusted and not scorer.budget.is_spent:
            at, pool = best.rules.index(rule), scorer.pool(best.lexicon, 0)
            before, after = best.rules[:at], best.rules[at + 1 :]
            residue = Residue(scorer, before + after, pool)
            anywhere = np.ones(len(residue.errors), np.bool_)
            lead = Lead(0, rule.iterating(0).change, anywhere, anywhere)
            sites = try_change(residue, lead, scorer.derive(before, pool.inputs), after)
            grammars = [(*before, x, *after) for x in _rules_for(scorer, lead.change, sites, 0)]
            for better in scorer.rank(grammars, pool, best.bits - TOLERANCE)[:1]:
                best = polish(scorer, better, [better.rules[at]])
    return polish(scorer, best, None if only is None else ())
