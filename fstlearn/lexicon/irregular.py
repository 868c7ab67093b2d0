"""What an irregular stem does in the cells that the data lacks for it.

Stems tend to have their alternants in the same cells. So a gap is filled like the stem's own cell
that best predicts it for the other irregular stems, which may be a regular one.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import islice

from fstlearn.grammar import Mismatch
from fstlearn.lexicon.morphophonology import AffixFrame, frame_of, in_frame
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.machines.onward import common_prefix
from fstlearn.segments import Word

_STEMS_COMPARED = 30


class IrregularStems:
    """The stems that have exceptions, among words with their attested and their regular forms."""

    def __init__(self, outcomes: Collection[Mismatch], stems: Collection[str]) -> None:
        regular = {x.input for x in outcomes if x.expected == x.actual}
        # Of a word's variants, the one that the rules derive is given, or else the first.
        self.exceptions = {x.input: x for x in reversed([*outcomes]) if x.input not in regular}
        irregular = {m for names in self.exceptions for m in names if m in stems}
        self._cells = defaultdict[str, dict[AffixFrame, Mismatch]](dict)
        self._having = defaultdict[AffixFrame, list[str]](list)
        for names, form, actual in () if not irregular else outcomes:
            frame, own = frame_of(names, stems), irregular.intersection(names)
            if own and frame.count(None) == 1 and frame not in self._cells[stem := own.pop()]:
                as_given = Mismatch(names, actual or form, actual)
                self._cells[stem][frame] = self.exceptions.get(names, as_given)
                self._having[frame].append(stem)
        self._agreement = cache(self._agreement_of)

    def filled(
        self, regular: Callable[[list[Morphemes]], Sequence[Word | None]]
    ) -> dict[Morphemes, Word]:
        """Return the irregular forms of gaps, given a way to derive their regular ones."""
        models = dict(self._gaps())
        forms = zip(models, map(changed_like, models.values(), regular([*models])), strict=True)
        return {names: form for names, form in forms if form is not None}

    def _gaps(self) -> Iterator[tuple[Morphemes, Mismatch]]:
        """Yield each missing cell that would be irregular, and the exception that it follows."""
        for stem, cells in self._cells.items():
            for frame in (frame for frame in self._having if frame not in cells):
                agreements = {x: self._agreement(own, frame) for own, x in cells.items()}
                # In a tie the regular form stays.
                model = max(agreements, key=lambda x: (agreements[x], x.expected == x.actual))
                if model.expected != model.actual and agreements[model] > 0:
                    yield in_frame(stem, frame), model

    def _agreement_of(self, known: AffixFrame, wanted: AffixFrame) -> int:
        """Return for how many more stems than not the one cell predicts the other."""
        both = (self._cells[stem] for stem in self._having[wanted])
        pairs = ((cells[known], cells[wanted]) for cells in both if known in cells)
        return sum(
            1 if changed_like(model, word.actual) == word.expected else -1
            for model, word in islice(pairs, _STEMS_COMPARED)
        )


def changed_like(model: Mismatch, word: Word | None) -> Word | None:
    """Return a word changed as an exception is, if the two are alike from an edge to there."""
    _, new, old = model
    if word is None or old is None or new == old:
        return word
    start = len(common_prefix(old, new))
    end = len(common_prefix(old[start:][::-1], new[start:][::-1]))
    for step, kept in ((1, end), (-1, start)):
        before, after = (form[::step][: len(form) - kept] for form in (old, new))
        if before and word[::step][: len(before)] == before:
            return (after + word[::step][len(before) :])[::step]
    return None
