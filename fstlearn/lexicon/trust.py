"""How far to trust an analysis: the words behind each rule, and cells that were held out."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from fstlearn.grammar import Grammar, Mismatch
from fstlearn.grammar.cascade import Cascade
from fstlearn.grammar.rule_cascade import RuleCascade
from fstlearn.induction.notation import ERASE_BOUNDARIES
from fstlearn.lexicon.morphophonology import Morphophonology, Words
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.segments import Word

FOLDS = 5
# A rule that so few stems show may have picked them out by an accident of their shape.
FEW_STEMS = 2


class Support(NamedTuple):
    """A rule, the rightly derived words that it changes, and the number of their stems.

    `only_with` names an affix that all those words have, though others in the data do not.
    """

    rule: str
    words: tuple[Morphemes, ...]
    stems: int
    only_with: str | None

    @property
    def is_weak(self) -> bool:
        """Whether the rule rests on two stems or fewer."""
        return self.stems <= FEW_STEMS


class HeldOutCells(NamedTuple):
    """The cells that were each predicted without their own form, and those that came out wrong.

    If `is_relearned`, the predictions are of whole new searches. Otherwise they are of the
    analysis refitted without those cells, which is quicker, and somewhat too hopeful.
    """

    cells: tuple[Morphemes, ...]
    misses: tuple[Mismatch, ...]
    is_relearned: bool = False

    @property
    def right(self) -> int:
        """The number of cells that were predicted rightly."""
        return len(self.cells) - len(self.misses)

    @property
    def accuracy(self) -> float | None:
        """Their share of all, or None if no cell could be held out."""
        return self.right / len(self.cells) if self.cells else None

    def __str__(self) -> str:
        if not self.cells:
            return "no cell can be held out"
        return f"{self.right:,} of {len(self.cells):,}, {100 * self.right // len(self.cells)}%"


class PredictedForm(NamedTuple):
    """The form of a word, and the reasons to doubt it.

    Attributes:
        rivals: What it would be by a rival analysis, or from another underlying form of its stem
            that fits the stem's words as well.
        weak_rules: The weak rules that derive it, numbered from 1.
        is_stem_irregular: Whether the stem has words that are exceptions.
        right, tested: How the held-out cells with the same affixes fared.
    """

    morphemes: Morphemes
    form: Word
    rivals: tuple[Word, ...]
    weak_rules: tuple[int, ...]
    is_stem_irregular: bool
    right: int
    tested: int


def held_out(
    words: Words,
    stems: Collection[str],
    predict: Callable[[Words, list[Morphemes]], Sequence[Word | None]],
    is_relearned: bool = False,
    fixed: Collection[str] = (),
) -> HeldOutCells:
    """Cross-validate. `predict` takes the words that are kept, and the cells that are not."""
    cells, misses = [], []
    forms: dict[Morphemes, list[Word]] = {}
    for names, form in words:
        forms.setdefault(names, []).append(form)
    for fold in _folds(sorted(forms, key=forms.__getitem__), stems, fixed):
        held = set(fold)
        kept = [word for word in words if word[0] not in held]
        cells += fold
        for names, guess in zip(fold, predict(kept, fold), strict=True):
            misses += [Mismatch(names, forms[names][0], guess)] * (guess not in forms[names])
    return HeldOutCells(tuple(sorted(cells)), tuple(sorted(misses)), is_relearned)


def _folds(
    cells: list[Morphemes], stems: Collection[str], fixed: Collection[str]
) -> Iterator[list[Morphemes]]:
    """Deal each stem's cells to the folds in turn. A form to be learned keeps a word."""
    random, stem_set = Random(0), set(stems)
    families: dict[Morphemes, list[Morphemes]] = {}
    for names in cells:
        families.setdefault(tuple(m for m in names if m in stem_set), []).append(names)
    dealt = [names for family in families.values() for names in random.sample(family, len(family))]
    for first in range(FOLDS):
        left, fold = Counter(name for names in cells for name in set(names)), []
        for names in dealt[first::FOLDS]:
            if all(left[name] > 1 or name in fixed for name in names):
                left.subtract(set(names))
                fold.append(names)
        if fold:
            yield fold


def support(analysis: Morphophonology, regular: Sequence[Morphemes]) -> Iterator[Support]:
    """Yield what some rightly derived words say for each rule."""
    stems = analysis.stems
    uses = Counter(name for names in regular for name in set(names) - stems)
    for rule, words in changed_words(analysis, regular):
        shared = set.intersection(*map(set, words)) - stems if words else set()
        only_with = min(
            (m for m in shared if analysis.lexicon[m] and uses[m] < len(regular)), default=None
        )
        count = len({tuple(m for m in names if m in stems) for names in words})
        yield Support(rule, tuple(words), count, only_with)


def changed_words(
    analysis: Morphophonology, words: Sequence[Morphemes]
) -> Iterator[tuple[str, list[Morphemes]]]:
    """Yield each rule but the erasing of boundaries, and those of some words that it changes."""
    if (system := analysis.phonology.cascade.rules) is None:
        return
    forms: list[Any] = list(map(analysis.underlying, words))
    for block, step in zip(system.blocks, _steps(analysis.phonology), strict=False):
        before, forms = forms, step.apply_all(forms)
        if block != ERASE_BOUNDARIES:
            changes = zip(words, before, forms, strict=True)
            yield block.in_one_line(), [names for names, old, new in changes if old != new]


def _steps(phonology: Grammar) -> Iterator[Cascade]:
    """Yield the machine of each block. The first also has any that reads marks of stress."""
    cascade, system = phonology.cascade, phonology.cascade.rules
    assert system is not None
    if len(cascade.machines) < len(system.blocks):
        cascade = RuleCascade(system, cascade.inputs, cascade.outputs)
    markings = system.suprasegmentals.markings if system.suprasegmentals else []
    reading = sum(any(sign in cascade.inputs for sign in x.signs) for x in markings)
    yield Cascade.of(*cascade.machines[: reading + 1])
    yield from map(Cascade.of, cascade.machines[reading + 1 :])
