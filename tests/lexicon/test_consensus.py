"""Choosing among grammars of nearly the same length by what they say of the gaps."""

import pytest

import fstlearn as fl
from fstlearn.induction.budget import Budget
from fstlearn.induction.ordered.scoring import Hypothesis
from fstlearn.lexicon import Paradigms
from fstlearn.lexicon.given import Given
from fstlearn.lexicon.search.consensus import by_consensus
from fstlearn.lexicon.search.problem import ParadigmProblem

# Each derives lada. The first also voices lit-PL, the second sat-PL, and the third neither.
RULES = "t -> d / l [] _ a\nt -> d / a _ a\nt -> d / l a _ a"


@pytest.mark.parametrize(("bits", "chosen"), [((0, 0.5, 0.5), 2), ((0, 2.9, 2.9), 0)])
def test_the_shortest_gives_way_only_to_near_rivals_that_agree(bits, chosen):
    words = [("lat", "lat"), ("lat-PL", "lada"), ("lit", "lit"), ("sat", "sat")]
    paradigms = Paradigms.from_pairs([*words, ("kim", "kim"), ("kim-PL", "kima")])
    problem = ParadigmProblem(paradigms, Given.of(paradigms, None, fl.parse_rules(RULES)))
    scorer = problem.scorer(problem.words, Budget(None, 10))
    scorer.restrictions = scorer.restrictions._replace(trusted=())
    forms = ("a" if name == "PL" else name for name in scorer.corpus.names)
    lexicon = tuple(problem.labelled(tuple(form)) for form in forms)
    seen = [Hypothesis(x, (rule,), lexicon) for x, rule in zip(bits, problem.trusted, strict=True)]
    assert by_consensus(scorer, seen[0], seen) == seen[chosen]
