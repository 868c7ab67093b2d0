"""Find a ranking, or Harmonic Grammar weights, under which the observed forms win.

`demotion` has the ranking algorithms and `harmonic` the linear program. Where an observed form has
several parses, a consistent choice of parses is searched for first (Tesar 2004). Each method finds
a grammar whenever one exists, and otherwise raises a ConflictError with the pairs at fault.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, overload

import numpy as np

from fstlearn.base.arrays import Flags, Indices, equal_rows
from fstlearn.base.errors import BudgetError
from fstlearn.ot.tableaux.comparisons import WinnerLoserPairs, fixed_differences
from fstlearn.ot.tableaux.conflict import ConflictError, conflict_error
from fstlearn.ot.tableaux.demotion import POLICIES, Bias
from fstlearn.ot.tableaux.ercs import Ercs
from fstlearn.ot.tableaux.language_search import conflicting_competitions, find_language
from fstlearn.ot.tableaux.solutions import Ranking, Weighting
from fstlearn.ot.tableaux.strata import one_of
from fstlearn.ot.tableaux.tableau import Tableaux, TableauxLike

METHODS = (*POLICIES, "hg")


@overload
def rank(
    tableaux: TableauxLike,
    method: Literal["rcd", "bcd", "lfcd"] = ...,
    *,
    most_frequent: bool = ...,
    allow_ties: bool = ...,
) -> Ranking: ...
@overload
def rank(
    tableaux: TableauxLike,
    method: Literal["hg"],
    *,
    most_frequent: bool = ...,
    allow_ties: bool = ...,
) -> Weighting: ...
@overload
def rank(
    tableaux: TableauxLike, method: str, *, most_frequent: bool = ..., allow_ties: bool = ...
) -> Ranking | Weighting: ...
def rank(
    tableaux: TableauxLike,
    method: str = "rcd",
    *,
    most_frequent: bool = False,
    allow_ties: bool = False,
) -> Ranking | Weighting:
    """Return strata ("rcd", "bcd", "lfcd") or weights ("hg") that make the observed forms optimal.

    Args:
        tableaux: tableaux in which a frequency above 0 marks a winner.
        method: Recursive, Biased or Low Faithfulness Constraint Demotion, or Harmonic Grammar.
        most_frequent: observe only each tableau's most frequent form, the first of equals.
        allow_ties: accept a loser with the same violations as its winner.

    Returns:
        A Ranking, or for "hg" a Weighting, with the conditions that any solution must meet.

    Raises:
        ConflictError: no grammar gives the winners. It has the winner-loser pairs at fault.
        FstlearnError: nothing was observed, or the method is unknown.
        BudgetError: the search among parses, or BCD's among constraints, passed its limit.
    """
    tableaux, method = Tableaux.of(tableaux), one_of(method, METHODS, "method")
    tableaux.require_winners()
    observed = _most_frequent(tableaux) if most_frequent else tableaux.frequencies > 0
    may_tie = (tableaux.frequencies > 0) | bool(allow_ties)
    if tableaux.hidden is None:
        return _solve(WinnerLoserPairs.of(tableaux, observed, may_tie), method)
    parsed = _choose_parses(tableaux, observed, may_tie, method == "hg")
    assumed = np.flatnonzero(parsed & _has_rival_parse(tableaux))
    parses = tuple(tableaux.hidden[row] for row in assumed)
    return replace(_solve(WinnerLoserPairs.of(tableaux, parsed, may_tie), method), parses=parses)


def _solve(pairs: WinnerLoserPairs, method: str) -> Ranking | Weighting:
    tableaux, ercs = pairs.tableaux, Ercs.of(pairs.differences)
    if (ercs.wins != 0).all():
        if method == "hg":
            if weighting := Weighting.of(tableaux.constraints, pairs.differences):
                return weighting
        elif ercs.consistent():
            decided = np.isin(tableaux.row_tableau, tableaux.row_tableau[tableaux.frequencies > 0])
            violations = tableaux.violations if decided.all() else tableaux.violations[decided]
            bias = Bias(np.array(tableaux.faithfulness), violations)
            return Ranking.of(tableaux.constraints, ercs, method, bias)
    raise conflict_error(pairs, method == "hg")


def _most_frequent(tableaux: Tableaux) -> Flags:
    """Mark the rows of each tableau's most frequent observed form."""
    frequencies, starts = tableaux.frequencies, tableaux.offsets[:-1]
    highest = np.maximum.reduceat(frequencies, starts)[tableaux.row_tableau]
    rows = np.where(frequencies == highest, np.arange(len(frequencies)), len(frequencies))
    first = np.minimum.reduceat(rows, starts)[tableaux.row_tableau]
    return np.asarray((tableaux.row_overt == first) & (frequencies > 0))


def _choose_parses(tableaux: Tableaux, observed: Flags, may_tie: Flags, harmonic: bool) -> Flags:
    """Mark one parse of each observed form, such that one grammar makes them all optimal."""
    first_parses = np.asarray(observed & (tableaux.row_overt == np.arange(len(observed))))
    if (first_parses == observed).all():
        return first_parses
    decided = np.unique(tableaux.row_tableau[observed])
    groups = [_tied_rows(tableaux, index) for index in decided]
    untied, allowed = (
        [_may_win(tableaux, tied, observed, flags) for tied in groups]
        for flags in (tableaux.frequencies > 0, may_tie)
    )
    # The least ambiguous forms go first, since they prune the most.
    order = np.argsort([flags.sum() for flags in allowed], kind="stable")
    groups = [groups[index] for index in order]
    untied, allowed = ([each[index] for index in order] for each in (untied, allowed))
    vectors = [tableaux.violations[[rows[0] for rows in tied]] for tied in groups]
    setting = fixed_differences(tableaux), harmonic
    choices: Indices | int = 0
    if all(map(np.any, untied)) and not all(map(np.array_equal, untied, allowed)):
        with suppress(BudgetError):  # Parses that tie with no other form are only preferred.
            choices = find_language(vectors, untied, *setting)
    if isinstance(choices, int):
        choices = find_language(vectors, allowed, *setting)
    if isinstance(choices, int):
        # A conflict among forms that have one parse each holds whatever the other parses are.
        ambiguous = tableaux.row_tableau[_has_rival_parse(tableaux) & observed]
        certain = first_parses & ~np.isin(tableaux.row_tableau, ambiguous)
        _solve(WinnerLoserPairs.of(tableaux, certain, may_tie), "hg" if harmonic else "rcd")
        at_fault = decided[order[conflicting_competitions(vectors, allowed, *setting)]]
        forms = first_parses & np.isin(tableaux.row_tableau, at_fault)
        raise _conflict_of_forms(tableaux, forms, may_tie, harmonic)
    rows = [tied[choice] for tied, choice in zip(groups, choices, strict=True)]
    return np.isin(np.arange(len(observed)), np.concatenate(rows)) & observed


def _conflict_of_forms(
    tableaux: Tableaux, first_parses: Flags, may_tie: Flags, harmonic: bool
) -> ConflictError:
    example = conflict_error(WinnerLoserPairs.of(tableaux, first_parses, may_tie), harmonic)
    forms = "; ".join(
        f"{tableaux.inputs[tableaux.row_tableau[row]]} → {tableaux.candidates[row]}"
        for row in np.flatnonzero(first_parses)
    )
    return ConflictError(
        f"{example} That is for the first parse of each form. Every other choice of parses "
        f"fails too, even for these forms alone: {forms}.",
        example.constraints,
        example.pairs,
        example.smallest,
    )


def _has_rival_parse(tableaux: Tableaux) -> Flags:
    """Mark the rows of forms whose parses differ in their violations."""
    differs = (tableaux.violations != tableaux.violations[tableaux.row_overt]).any(axis=1)
    return np.isin(tableaux.row_overt, tableaux.row_overt[differs])


def _tied_rows(tableaux: Tableaux, index: int) -> list[Indices]:
    """Group the rows of one tableau by their violations."""
    start, stop = tableaux.offsets[index : index + 2]
    return [start + rows for rows in equal_rows(tableaux.violations[start:stop])]


def _may_win(tableaux: Tableaux, tied: list[Indices], observed: Flags, may_tie: Flags) -> Flags:
    """Tell which groups of tied rows give every observed form of their tableau, and no other."""
    forms = {form for rows in tied for form in tableaux.row_overt[rows[observed[rows]]]}
    return np.array([forms <= set(tableaux.row_overt[r]) and may_tie[r].all() for r in tied])
