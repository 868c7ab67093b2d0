"""Find every way to choose one winner in each competition that some grammar allows.

Two exact searches, neither of which tries all n! rankings:

`search_rankings` ranks constraints from the top, and merges all partial rankings that leave the
same candidates alive. It is the faster, but its states can grow as 2^n even for few languages.

`search_winners` adds one competition at a time, and keeps each extension whose conditions are
still consistent. Its cost is proportional to the number of languages, and it serves HG as well.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.arrays import Flags, Floats, Indices, batches, distinct_rows
from fstlearn.base.errors import BudgetError
from fstlearn.base.progress import progress_bar
from fstlearn.ot.tableaux.ercs import Ercs
from fstlearn.ot.tableaux.harmonic import separable

_MOST_CONSTRAINTS_TO_ORDER = 12
_BEAM_WIDTHS = (16, 500, 20_000)
_CELLS_PER_STEP = 1 << 20
_HARMONIC_COST = 400
_WIDE_COST = 15


def _check_limit(count: int, limit: float) -> None:
    """Refuse a typology once it is known to have more than `limit` languages."""
    if count > limit:
        raise BudgetError(
            f"The typology has more than {limit:,} languages. "
            "Use fewer inputs or constraints, or raise the limit."
        )


def find_languages(
    competitions: Sequence[Floats], fixed: Floats, harmonic: bool, limit: int
) -> Indices:
    """Return the languages as [language, competition], by the search that suits the problem."""
    # Constraints that always agree act as one.
    columns = distinct_rows(np.concatenate([*competitions, fixed]).T)[0]
    competitions = [vectors[:, columns] for vectors in competitions]
    if harmonic or len(fixed) or len(columns) > _MOST_CONSTRAINTS_TO_ORDER:
        return search_winners(competitions, fixed[:, columns], harmonic, limit)
    return search_rankings(competitions, limit)


def search_rankings(competitions: Sequence[Floats], limit: int) -> Indices:
    """Return the OT languages as [language, competition]. Each competition has distinct rows."""
    tables = [_survivor_table(vectors) for vectors in competitions]
    sizes = np.array([len(vectors) for vectors in competitions])
    bases = np.array([0, *accumulate(map(len, tables[:-1]))])
    table = np.concatenate(tables).astype(np.min_scalar_type(max(map(len, tables))))
    width, key_type = len(tables), f"V{len(tables) * table.itemsize}"
    step = max(1, _CELLS_PER_STEP // (width * table.shape[1]))

    # A state says which candidates of each competition are alive. Going deep first meets
    # languages early, so that a typology over the limit is refused quickly.
    pending = [np.where(sizes > 1, sizes, 0).astype(table.dtype)[None]]
    seen: set[bytes] = set()
    languages, count = [], 0
    with progress_bar(None, "languages") as bar:
        while pending:
            moved = np.ascontiguousarray(table[pending.pop() + bases].transpose(0, 2, 1))
            fresh = set(moved.view(key_type).ravel().tolist()) - seen
            seen |= fresh
            states = np.frombuffer(b"".join(fresh), dtype=table.dtype).reshape(-1, width)
            decided = (states < sizes).all(axis=1)
            languages.append(states[decided])
            count += len(languages[-1])
            _check_limit(count, limit)
            states = states[~decided]
            pending.extend(states[start : start + step] for start in range(0, len(states), step))
            bar.update(len(languages[-1]))
    found = np.concatenate(languages)
    return found[np.lexsort(found.T[::-1])]


def _survivor_table(vectors: Floats) -> Indices:
    """Return [set, constraint] -> the set that survives. Set i, for each row i, is that row alone.

    The set of all the rows comes next.
    """
    levels = []
    for column in vectors.T.tolist():
        rows_with = dict.fromkeys(sorted(column), 0)
        for row, count in enumerate(column):
            rows_with[count] |= 1 << row
        levels.append(list(rows_with.values()))
    subsets = list(dict.fromkeys([*(1 << row for row in range(len(vectors))), sum(levels[0])]))
    numbers = {subset: number for number, subset in enumerate(subsets)}
    table = []
    for subset in subsets:  # It grows as new sets are met.
        for constraint in levels:
            for level in constraint:
                if survivors := subset & level:
                    break
            if survivors not in numbers:
                numbers[survivors] = len(subsets)
                subsets.append(survivors)
            table.append(numbers[survivors])
    return np.reshape(table, (len(subsets), -1))


def search_winners(
    competitions: Sequence[Floats], fixed: Floats, harmonic: bool, limit: int
) -> Indices:
    """Return the languages as [language, competition] that also satisfy the `fixed` differences.

    Each competition has distinct rows.
    """
    cost = _HARMONIC_COST if harmonic else _WIDE_COST if fixed.shape[1] > 64 else 1
    budget = (
        limits.LANGUAGE_SEARCH_WORK
        / cost
        * max(1, limit / limits.LANGUAGES["hg" if harmonic else "ot"])
    )
    sizes = np.array([len(vectors) for vectors in competitions])
    languages = _PartialLanguages(fixed, harmonic)
    with progress_bar(len(competitions), "tableaux") as bar:
        for index, vectors in enumerate(competitions):
            count, conditions = languages.conditions.shape
            # Languages only multiply, so this much work lies ahead at the least.
            work = count * sizes[index:] * (conditions + sizes[index:])
            if work.sum() > budget:
                raise BudgetError(
                    f"The typology is too large to search: {index} of {len(sizes)} distinct "
                    f"tableaux already give {count:,} languages. Use fewer inputs or constraints, "
                    f"or raise the limit from {limit:,}."
                )
            budget -= work[0]
            possible = languages.possible_winners(vectors, limit)
            languages.extend(possible, *np.nonzero(possible))
            bar.update()
    return languages.choices()


def find_language(
    competitions: Sequence[Floats], allowed: Sequence[Flags], fixed: Floats, harmonic: bool
) -> Indices | int:
    """Return the winners of one language in which only `allowed` rows win.

    If there is none, return the first competition that cannot be added to those before it.
    Following a few partial languages is usually enough, and more are followed only if it is not.
    """
    for width in _BEAM_WIDTHS:
        languages, complete = _PartialLanguages(fixed, harmonic), True
        for index, (vectors, may_win) in enumerate(zip(competitions, allowed, strict=True)):
            possible = languages.possible_winners(vectors)
            parent, winner = np.nonzero(possible & may_win)
            if not len(parent):
                if complete:
                    return index
                break
            complete &= len(parent) <= width
            languages.extend(possible, parent[:width], winner[:width])
        else:
            return np.asarray(languages.choices()[0])
    raise BudgetError(
        f"More than {_BEAM_WIDTHS[-1]:,} choices of parses would have to be tried. "
        "Remove parses that you know to be wrong, or fit with maxent."
    )


def conflicting_competitions(
    competitions: Sequence[Floats], allowed: Sequence[Flags], fixed: Floats, harmonic: bool
) -> list[int]:
    """Given competitions that have no language, return some that have none, with none to spare.

    The one at which the search fails is needed. It moves to the front, and those after it go.
    """
    needed, others = list[int](), list(range(len(competitions)))
    while True:
        order = needed + others
        chosen = [competitions[index] for index in order], [allowed[index] for index in order]
        place = int(find_language(*chosen, fixed, harmonic)) - len(needed)
        if place < 0:
            return sorted(needed)
        needed, others = [*needed, others[place]], others[:place]


class _PartialLanguages:
    """Languages over the competitions seen so far.

    A language's conditions are indices into a pool of differences, padded with 0: a row of zeros.
    """

    def __init__(self, fixed: Floats, harmonic: bool) -> None:
        self.harmonic = harmonic
        self.pool = np.concatenate([np.zeros((1, fixed.shape[1])), fixed])
        self.conditions = np.arange(1, len(self.pool), dtype=np.int32)[None]
        self.steps: list[tuple[Indices, Indices]] = []

    def possible_winners(self, vectors: Floats, limit: float = np.inf) -> Flags:
        """Tell, as [language, row], which rows of a new competition can win."""
        size = len(vectors)
        self.pool = np.concatenate([self.pool, (vectors - vectors[:, None]).reshape(size**2, -1)])
        ercs, pairs = Ercs.of(self.pool), self._newest_pairs(size)
        possible = np.zeros(len(self.conditions) * size, dtype=bool)
        count = 0
        for batch in batches(len(possible), (self.conditions.shape[1] + size) * vectors.shape[1]):
            language, row = np.divmod(np.arange(*batch.indices(len(possible))), size)
            tested = np.hstack([self.conditions[language], pairs[row]])
            passed = (
                separable(self.pool[tested]) if self.harmonic else ercs.take(tested).consistent()
            )
            possible[batch] = passed
            count += int(passed.sum())
            _check_limit(count, limit)
        return possible.reshape(-1, size)

    def extend(self, possible: Flags, parent: Indices, winner: Indices) -> None:
        """Replace the languages by these parents, each with its winner in the new competition."""
        # Beating the rivals that could have won instead is enough to beat them all.
        added = self._newest_pairs(possible.shape[1])[winner] * possible[parent]
        conditions = np.sort(np.hstack([self.conditions[parent], added]), axis=1)
        conditions = conditions[:, conditions.any(axis=0)]
        used = np.arange(len(self.pool)) == 0
        used[conditions] = True
        self.pool = self.pool[used]
        self.conditions = (np.cumsum(used, dtype=np.int32) - 1)[conditions]
        self.steps.append((parent, winner))

    def choices(self) -> Indices:
        """Return the winners as [language, competition]."""
        ancestors, columns = np.arange(len(self.conditions)), []
        for parent, winner in reversed(self.steps):
            columns.append(winner.astype(np.min_scalar_type(winner.max()))[ancestors])
            ancestors = parent[ancestors]
        return np.column_stack(columns[::-1])

    def _newest_pairs(self, size: int) -> NDArray[np.int32]:
        """Return, as [winner, loser], where the pool has the newest competition's differences."""
        pairs = np.arange(len(self.pool) - size**2, len(self.pool), dtype=np.int32)
        pairs[:: size + 1] = 0
        return pairs.reshape(size, size)
