"""How far to trust a form: how often held-out words were right, when the choice was as close."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

ATTESTED, BY_FORMS, BY_SHAPE = "attested", "other forms", "shape"
# A rival costs less than the last of these more than the best form.
_LEADS = 1.0, 2.0, 4.0
_MOST_RIVALS = 5


class Trial(NamedTuple):
    """What a held-out word's form was chosen by, how clearly, and whether it was right."""

    basis: str
    clarity: int
    is_right: bool


class Judgement(NamedTuple):
    """A form, and how far to trust it.

    Attributes:
        form: What `inflect` gives.
        basis: "attested", or what chose it: the lemma's "other forms", or only its "shape".
        rivals: Forms that are nearly as good, or the attested variants.
        right, tested: Of the held-out words that were chosen on that basis and by as wide a lead,
            how many were right.
    """

    form: str
    basis: str
    rivals: tuple[str, ...]
    right: int
    tested: int

    @property
    def remark(self) -> str:
        """All but the form, in words."""
        like = f"{self.right} of {self.tested} like it held out right"
        evidence = like if self.tested else "none like it held out"
        how = ATTESTED if self.basis == ATTESTED else f"by {self.basis}, {evidence}"
        return how + f"; or {', '.join(self.rivals)}" * bool(self.rivals)


def ranked(costs: Mapping[str, float]) -> list[str]:
    """Return forms from the cheapest; of equals, the shortest and then the first in Unicode."""
    return sorted(costs, key=lambda form: (costs[form], len(form), form))


def _clarity(costs: Iterable[float]) -> int:
    best, *others = sorted(costs)
    return bisect(_LEADS, others[0] - best) if others else len(_LEADS)


def trial(basis: str, costs: Mapping[str, float], forms: Collection[str]) -> Trial:
    """Return the outcome for a held-out cell that has some forms."""
    return Trial(basis, _clarity(costs.values()), ranked(costs)[0] in forms)


def judged(basis: str, costs: Mapping[str, float], trials: Counter[Trial]) -> Judgement:
    """Return the best of some forms, and how far to trust it."""
    best, *others = ranked(costs)
    rivals = tuple(form for form in others if costs[form] - costs[best] < _LEADS[-1])
    right, wrong = (trials[Trial(basis, _clarity(costs.values()), x)] for x in (True, False))
    return Judgement(best, basis, rivals[:_MOST_RIVALS], right, right + wrong)


def accuracies(trials: Counter[Trial]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield each basis that was tried, with how many words were right and how many tested."""
    for basis in (BY_SHAPE, BY_FORMS):
        outcomes = [one.is_right for one in trials.elements() if one.basis == basis]
        if outcomes:
            yield basis, (sum(outcomes), len(outcomes))
