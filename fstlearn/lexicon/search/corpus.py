"""The words of a problem, and pools in which candidate underlying forms are tried on them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import compress
from math import log2
from operator import eq, ne

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices, bits_of
from fstlearn.induction import code_lengths
from fstlearn.induction.budget import Budget
from fstlearn.induction.catalogue import Catalogue
from fstlearn.induction.drafts import Change
from fstlearn.induction.inventory import BOUNDARY_LABEL
from fstlearn.induction.ordered.kernels import Choices, Trials
from fstlearn.induction.ordered.narrowing import METATHESIS
from fstlearn.induction.ordered.orderings import changed_words, surfaces
from fstlearn.induction.ordered.restrictions import Restrictions
from fstlearn.induction.ordered.scoring import (
    Drafts,
    LabelString,
    Lexicon,
    Scorer,
    TrialPool,
    pack,
    unpack,
)
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.induction.proposals import DOUBLINGS
from fstlearn.lexicon.morphophonology import frame_of
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.lexicon.search.allomorphs import Allomorph, Mixer, allomorphs
from fstlearn.lexicon.search.gaps import CellFrame, StemCells
from fstlearn.lexicon.search.unheard import archiphoneme_labels, unstressed_labels
from fstlearn.segments import Word
from fstlearn.segments.alignment import align_all
from fstlearn.segments.packed import offsets_of

MAX_CANDIDATES = 14
# Stems alternate, so only this share of them need lie whole within their other words.
_BARE_SHARE = 0.25
_JOINER = chr(BOUNDARY_LABEL)


class Corpus:
    """Words as numbered morphemes and surface forms. No two morphemes of a slot share a word.

    Numbers and order come from `slots` and the forms, so nothing depends on a morpheme's name.
    A morpheme in `fixed` has that form in every pool, whatever lexicon the pool is made from.
    Unless it `stores_stress`, no form in a pool has any.
    """

    stores_stress = True

    def __init__(
        self,
        words: Sequence[tuple[Morphemes, Word]],
        slots: Sequence[Morphemes],
        catalogue: Catalogue,
        fixed: Mapping[str, LabelString] | None = None,
    ) -> None:
        inventory = self._inventory = catalogue.inventory
        self._segment_bits = code_lengths.LEXICAL_SHARE * catalogue.segment_bits
        used = {name for names, _ in words for name in names}
        self.names = [name for slot in slots for name in slot if name in used]
        number = {name: index for index, name in enumerate(self.names)}
        self.fixed = {number[m]: form for m, form in (fixed or {}).items() if m in used}
        self.slots = [[number[m] for m in slot if m in used] for slot in slots if used & set(slot)]
        self.affixes = [morpheme for slot in self.slots[1:] for morpheme in slot]
        numbered = sorted((tuple(number[m] for m in ms), inventory.encode(f)) for ms, f in words)
        self.structures = [structure for structure, _ in numbered]
        self.surfaces = ["".join(map(chr, surface)) for _, surface in numbered]
        self._packed = pack(self.surfaces)
        self.words_of: list[list[int]] = [[] for _ in self.names]
        for word, structure in enumerate(self.structures):
            for morpheme in dict.fromkeys(structure):
                self.words_of[morpheme].append(word)
        self._stressed = list(map(chr, bits_of(inventory.stressed)))
        self._blanks = list(map(chr, bits_of(inventory.archiphonemes)))
        self._unstressed = unstressed_labels(inventory)
        self._archiphonemes = archiphoneme_labels(inventory)
        self._skeleton = {x: "CV"[inventory.nuclei >> x & 1] for x in range(inventory.size)}
        nasals, long = (
            inventory.having(((inventory.table.find_feature(name) or "", "+"),))
            for name in ("nasal", "long")
        )
        self._nasals = list(map(chr, bits_of(nasals & ~inventory.nuclei)))
        self._marked = list(map(chr, bits_of((nasals | long) & inventory.nuclei)))
        self._glides = list(map(chr, bits_of(inventory.glides)))
        self._one_vowel = dict.fromkeys(bits_of(inventory.nuclei | inventory.glides), _JOINER)
        self._mixer, self.surprisal = Mixer(inventory), cache(self._surprisal)
        self._aligned: dict[tuple[LabelString, LabelString], list[list[Allomorph]]] = {}
        self._candidates: dict[tuple[object, ...], list[LabelString]] = {}
        self._guessed: dict[Lexicon, dict[int, list[LabelString]]] = {}

    def __len__(self) -> int:
        return len(self.surfaces)

    @cached_property
    def cells(self) -> StemCells:
        """The cells that each stem has and lacks."""
        frames = {
            stem: [frame_of(self.structures[word], (stem,)) for word in self.words_of[stem]]
            for stem in self.slots[0]
        }
        return StemCells(frames, self._inventory)

    def affixed_ends(self, lexicon: Lexicon) -> list[int]:
        """Return 0 if some word starts with an affix, and -1 if some word ends with one."""
        stems = set(self.slots[0])
        words = [[m for m in structure if lexicon[m]] for structure in self.structures]
        return [end for end in (0, -1) if any(word and word[end] not in stems for word in words)]

    def is_prefix(self, affix: int) -> bool:
        """Say whether an affix comes before the stem in its first word."""
        structure = self.structures[self.words_of[affix][0]]
        return not set(self.slots[0]).isdisjoint(structure[structure.index(affix) :])

    def named(self, lexicon: Lexicon) -> dict[str, LabelString]:
        """Return each morpheme's form under its name."""
        return dict(zip(self.names, lexicon, strict=True))

    def numbered(self, forms: Mapping[str, LabelString]) -> Lexicon:
        """Return the lexicon of some named forms. Other morphemes are empty."""
        return tuple(forms.get(name, "") for name in self.names)

    def pinned(self, lexicon: Lexicon) -> Lexicon:
        """Return a lexicon with the forms that are fixed."""
        return tuple(map(self.fixed.get, range(len(lexicon)), lexicon)) if self.fixed else lexicon

    @staticmethod
    def joined(lexicon: Lexicon, morphemes: Sequence[int]) -> LabelString:
        """Return the forms of some morphemes, joined by boundaries."""
        return _JOINER.join([lexicon[m] for m in morphemes if lexicon[m]])

    def underlying_words(self, lexicon: Lexicon) -> list[LabelString]:
        """Return the underlying form of every word."""
        return [self.joined(lexicon, structure) for structure in self.structures]

    def pool_of(self, lexicon: Lexicon, candidates: dict[int, list[LabelString]]) -> TrialPool:
        """Return the pool of some candidates for morphemes of one slot."""
        lexicon = self.pinned(lexicon)
        if not self.stores_stress:
            lexicon = self.without_stress(lexicon)
            plain = ((m, self.without_stress(forms)) for m, forms in candidates.items())
            candidates = {m: list(dict.fromkeys(forms)) for m, forms in plain}
        candidates = {m: [lexicon[m]] if m in self.fixed else x for m, x in candidates.items()}
        words: list[int] = []
        underlying: list[LabelString] = []
        sizes, trying = [], list(lexicon)
        for morpheme, forms in candidates.items():
            own = self.words_of[morpheme]
            structures, form_of = [self.structures[word] for word in own], trying.__getitem__
            for trying[morpheme] in forms:
                underlying += [_JOINER.join(filter(None, map(form_of, s))) for s in structures]
            words += own * len(forms)
            sizes += [len(own)] * len(forms)
        others = sorted(set(range(len(self))).difference(words))
        underlying += [self.joined(lexicon, self.structures[word]) for word in others]
        bits = {m: [self._form_bits(m, form) for form in forms] for m, forms in candidates.items()}
        least = [
            min(bits[m]) if m in bits else self._form_bits(m, form)
            for m, form in enumerate(lexicon)
        ]
        extra = [cost - least[morpheme] for morpheme, costs in bits.items() for cost in costs]
        choices = Choices(
            offsets_of([*map(len, candidates.values()), 1]),
            offsets_of([*sizes, len(others)]),
            np.array([*extra, 0.0]),
        )
        forms = [form for forms in candidates.values() for form in forms]
        words += others
        trials = Trials.of(pack(underlying), self._packed.take(words), self._change_bits[words])
        return TrialPool(trials, choices, lexicon, list(candidates), forms, sum(least))

    def _form_bits(self, morpheme: int, form: LabelString) -> float:
        is_abstract = form not in self._heard[morpheme]
        stresses = sum(map(form.count, self._stressed))
        clusters = self._unheard_clusters(morpheme, form) if is_abstract else 0
        has_final_glide = form[-1:] in self._glides and form[-2:].translate(self._skeleton) == "CC"
        # Filling in a blank is no unfaithfulness, so what each word will pay for that is waived.
        blanks = sum(map(form.count, self._blanks)) * len(self.words_of[morpheme])
        return (
            (len(form) + code_lengths.UNHEARD_CLUSTER * clusters) * self._segment_bits
            + code_lengths.LEXICAL_STRESS * stresses
            + self.marked_bits(form)
            + code_lengths.FINAL_GLIDE * has_final_glide
            + code_lengths.ABSTRACT_FORM * is_abstract
            + code_lengths.UNHEARD_AFFIX * self.surprisal(morpheme, form)
            - code_lengths.CHANGED_FEATURE * blanks
        )

    def marked_bits(self, form: LabelString) -> float:
        """Return what a form costs for its long and nasal vowels."""
        return code_lengths.MARKED_VOWEL * sum(map(form.count, self._marked))

    def _surprisal(self, morpheme: int, form: LabelString) -> float:
        """Return the bits by which it is unusual to hear an affix so, vowels and glides aside.

        Otherwise a consonant that a rule nearly always deletes could mark any affix for any rule.
        A nasal at its end may have any place.
        """
        if morpheme < len(self.slots[0]) or morpheme in self.fixed:
            return 0.0
        words = self._heard[morpheme].translate(self._one_vowel).split("\0")
        form = form.translate(self._one_vowel)
        alike = [form[:-1] + x for x in self._nasals] if form[-1:] in self._nasals else [form]
        count = sum(any(x in word for x in alike) for word in words)
        return log2((len(words) + 1) / (count + 1))

    def stem_bits(self, lexicon: Lexicon) -> float:
        """Return what the segments of a lexicon's stems cost."""
        return self._segment_bits * sum(len(lexicon[stem]) for stem in self.slots[0])

    def rarity(self, lexicon: Lexicon) -> float:
        """Return what a lexicon's segments cost for being many, and for being rarely heard."""
        segments = "".join(lexicon)
        kinds = len({*segments.translate(self._unstressed)})
        # The price of a marked vowel was only a guess at how rare it is.
        bits = sum(map(self._rarity.__getitem__, segments)) - self.marked_bits(segments)
        return code_lengths.STORED_SEGMENT * kinds + bits

    @cached_property
    def _rarity(self) -> defaultdict[LabelString, float]:
        """That of each segment, stressed or not, among the vowels or the consonants."""
        counts = Counter("".join(self.without_stress(self.surfaces)))
        rarity = defaultdict[LabelString, float](float)
        for kind in "CV":
            own = {x: n for x, n in counts.items() if x.translate(self._skeleton) == kind}
            usual = sum(n * log2(n + 1) for n in own.values()) / max(sum(own.values()), 1)
            rarity |= {x: usual - log2(n + 1) for x, n in own.items()}
        return rarity | {x: rarity[x.translate(self._unstressed)] for x in self._stressed}

    def _unheard_clusters(self, morpheme: int, form: LabelString) -> int:
        """Count a form's runs of three vowels, consonants or the left edge that no word has."""
        skeleton = "#" * (morpheme in self._initial) + form.translate(self._skeleton)
        return sum(skeleton[at : at + 3] not in self._clusters for at in range(len(skeleton) - 2))

    @cached_property
    def _initial(self) -> set[int]:
        return {structure[0] for structure in self.structures}

    @cached_property
    def _clusters(self) -> set[str]:
        skeletons = {"#" + surface.translate(self._skeleton) for surface in self.surfaces}
        return {x[at : at + 3] for x in skeletons for at in range(len(x) - 2)}

    @cached_property
    def _heard(self) -> list[LabelString]:
        return ["\0".join(self.surfaces[word] for word in own) for own in self.words_of]

    @cached_property
    def _change_bits(self) -> Floats:
        free, bound = code_lengths.CHANGED_IN_FREE_FORM, code_lengths.CHANGED_FEATURE
        return np.where(self.is_free, free, bound)

    @cached_property
    def is_free(self) -> list[bool]:
        """Whether each word is a stem alone."""
        silent = {*self.slots[0], *filter(self._is_silent, self.affixes)}
        return [silent.issuperset(structure) for structure in self.structures]

    def _is_silent(self, affix: int) -> bool:
        """Say whether an affix only names a table's bare column, whose words lie within others.

        The lexicon cannot be asked, or it would pay to give the affix a segment to delete.
        """
        stems, within = set(self.slots[0]), 0
        for word in self.words_of[affix]:
            own = self.surfaces[word]
            others = (w for m in self.structures[word] if m in stems for w in self.words_of[m])
            longer = {self.surfaces[w] for w in others} - {own}
            within += bool(longer) and all(own in surface for surface in longer)
        return within >= _BARE_SHARE * len(self.words_of[affix])

    def with_bare_stems(self, lexicon: Lexicon) -> Lexicon:
        """Return a lexicon in which each stem that is heard alone is as it is then."""
        stems = set(self.slots[0])
        words = compress(zip(self.structures, self.surfaces, strict=True), self.is_free)
        bare = {m: surface * (m in stems) for structure, surface in words for m in structure}
        return tuple(map(bare.get, range(len(lexicon)), lexicon))

    def with_blends(self, lexicon: Lexicon) -> Lexicon:
        """Return a lexicon in which a stem has, if it can, a segment between its alternants."""
        blended = list(lexicon)
        for stem, forms in self.pool(lexicon, 0).candidates().items():
            alike = (form for form in forms[1:] if len(form) == len(lexicon[stem]))
            blended[stem] = next((x for x in alike if x not in self._heard[stem]), lexicon[stem])
        return tuple(blended)

    def without_stress(self, forms: Sequence[LabelString]) -> Lexicon:
        """Return some forms with no stress."""
        return tuple(form.translate(self._unstressed) for form in forms)

    def with_archiphonemes(self, lexicon: Lexicon) -> Lexicon:
        """Return a lexicon whose affixes have archiphonemes wherever there are any."""
        blank = {m: lexicon[m].translate(self._archiphonemes) for m in self.affixes}
        return tuple(map(blank.get, range(len(lexicon)), lexicon))

    def alternating(self, lexicon: Lexicon, labels: int) -> set[frozenset[int]]:
        """Return the pairs of some labels in which alone two allomorphs of a morpheme differ."""
        merged = dict.fromkeys(bits_of(labels), 0)
        first: dict[tuple[int, LabelString], LabelString] = {}
        pairs = set()
        for structure, shapes in zip(self.structures, self._shapes(lexicon), strict=True):
            for morpheme, own in zip(structure, shapes, strict=True):
                for form in map("".join, own):
                    other = first.setdefault((morpheme, form.translate(merged)), form)
                    pairs |= {frozenset(map(ord, pair)) for pair in zip(form, other, strict=True)}
        return {pair for pair in pairs if len(pair) == 2}

    def alternations(
        self, lexicon: Lexicon, derived: Sequence[LabelString]
    ) -> set[tuple[LabelString, LabelString]]:
        """Return each segment of a stem, and any other that it is in a rightly `derived` word."""
        stems = set(self.slots[0])
        words = zip(self.structures, self._shapes(lexicon), strict=True)
        return {
            (underlying, heard)
            for structure, shapes in compress(words, map(eq, derived, self.surfaces))
            for morpheme, (shape, *_) in zip(structure, shapes, strict=True)
            if morpheme in stems
            for underlying, heard in zip(lexicon[morpheme], shape[1::2], strict=False)
            if len(heard) == 1 and heard != underlying
        }

    def bases(self, lexicon: Lexicon) -> list[Lexicon]:
        """Return for each inflection the lexicon whose stems are as they sound in it.

        Those that keep the most contrasts come first.
        """
        stems = set(self.slots[0])
        found: dict[tuple[int, ...], list[LabelString]] = {}
        for structure, shapes in zip(self.structures, self._shapes(lexicon), strict=True):
            forms = found.setdefault(
                tuple(-1 if m in stems else m for m in structure), list(lexicon)
            )
            for morpheme, (shape, *_) in zip(structure, shapes, strict=True):
                forms[morpheme] = "".join(shape) if morpheme in stems else forms[morpheme]

        def contrasts(base: Lexicon) -> tuple[int, ...]:
            edges = {edge for form in base for edge in enumerate((form[:1], form[-1:]))}
            return len(set(base)), len(edges), sum(map(len, base))

        return sorted(dict.fromkeys(map(tuple, found.values())), key=contrasts, reverse=True)

    def pool(self, lexicon: Lexicon, slot: int | None) -> TrialPool:
        """Return the pool of a slot's allomorphs, as they look from a lexicon, or of it alone."""
        if slot is None:
            return self.pool_of(lexicon, {stem: [lexicon[stem]] for stem in self.slots[0]})
        shapes, candidates = self._shapes(lexicon), {}
        guesses = self._guesses(lexicon) if self.cells.gaps and not slot else {}
        for morpheme in self.slots[slot]:
            own = self.words_of[morpheme]
            key = (morpheme, *(lexicon[m] for word in own for m in self.structures[word]))
            if key not in self._candidates:
                seen: Counter[Allomorph] = Counter()
                for word in own:
                    seen.update(shapes[word][self.structures[word].index(morpheme)])
                forms = self._mixer.candidates(lexicon[morpheme], seen, MAX_CANDIDATES)
                blank = [form.translate(self._archiphonemes) for form in forms if slot]
                forms += [*blank, *self.without_stress(forms[:1])]
                self._candidates[key] = list(dict.fromkeys(forms))
            forms = self._candidates[key]
            candidates[morpheme] = forms + [x for x in guesses.get(morpheme, ()) if x not in forms]
        return self.pool_of(lexicon, candidates)

    def _guesses(self, lexicon: Lexicon) -> dict[int, list[LabelString]]:
        """Return what stems may sound like in their gaps, which only the affixes bear much on."""
        if (affixes := tuple(lexicon[m] for m in self.affixes)) not in self._guessed:
            heard = self.stem_allomorphs(lexicon)
            self._guessed[affixes] = self.cells.guesses(heard, self.affixed_ends(lexicon))
        return self._guessed[affixes]

    def stem_allomorphs(self, lexicon: Lexicon) -> dict[int, dict[CellFrame, Allomorph]]:
        """Return how each stem sounds in each of its cells."""
        shapes = self._shapes(lexicon)
        return {
            stem: {
                frame: shapes[word][frame.index(None)][0]
                for frame, word in zip(frames, self.words_of[stem], strict=True)
            }
            for stem, frames in self.cells.frames.items()
        }

    def _shapes(self, lexicon: Lexicon) -> list[list[list[Allomorph]]]:
        """Return for each morpheme of each word the shapes that it may have there."""
        # Empty morphemes keep their boundaries here, so that they can be given segments.
        marked = [_JOINER.join([lexicon[m] for m in s]) for s in self.structures]
        pairs = list(zip(marked, self.surfaces, strict=True))
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._aligned]:
            upper_words, lower_words = (pack(side) for side in zip(*new, strict=True))
            aligned = align_all(upper_words, lower_words, self._inventory.edit_costs)
            rows = zip(new, unpack(aligned.inputs), unpack(aligned.outputs), strict=True)
            for pair, upper, lower in rows:
                self._aligned[pair] = allomorphs(upper, lower)
        return [self._aligned[pair] for pair in pairs]


class CorpusScorer(Scorer):
    """Scores rules on a corpus, with the forms of every slot open."""

    restrictions = Restrictions(has_long_changes=True)

    def __init__(
        self, corpus: Corpus, tables: RuleTables, budget: Budget, rule_weight: float = 1.0
    ) -> None:
        super().__init__(tables, budget, len(corpus.slots), rule_weight)
        self.corpus = corpus

    def make_pool(self, lexicon: Lexicon, slot: int | None) -> TrialPool:
        return self.counted(self.corpus.pool(lexicon, slot))

    def admits(self, change: Change) -> bool:
        """Long changes only patch single words, but for metathesis, doubling and coalescence."""
        is_short = max(change.reads, len(change.writes)) == 1
        is_merger = (change.reads, len(change.writes)) == (2, 1)
        return is_short or is_merger or change in (METATHESIS, *DOUBLINGS)

    def derived(self, rules: Drafts, lexicon: Lexicon) -> list[LabelString]:
        """Return what a grammar makes of each word."""
        return surfaces(self.tables, rules, pack(self.corpus.underlying_words(lexicon)))

    def are_wrong(self, rules: Drafts, lexicon: Lexicon) -> Flags:
        """Say which words a grammar misses."""
        return np.array(list(map(ne, self.derived(rules, lexicon), self.corpus.surfaces)))

    def changed(self, rules: Drafts, lexicon: Lexicon) -> list[Indices]:
        """Return the words that each rule of a grammar changes."""
        return list(changed_words(self.tables, rules, pack(self.corpus.underlying_words(lexicon))))

    def candidate_errors(
        self, rules: Drafts, lexicon: Lexicon, slot: int
    ) -> Iterator[tuple[int, Sequence[LabelString], Floats]]:
        """Yield each morpheme of a slot, its candidates, and a row of each one's errors by word."""
        pool = self.pool(lexicon, slot)
        bits, end = self.error_bits(self.derive(rules, pool.inputs), pool.outputs), 0
        for morpheme, forms in pool.candidates().items():
            start, end = end, end + len(forms) * len(self.corpus.words_of[morpheme])
            yield morpheme, forms, bits[start:end].reshape(len(forms), -1)

    def counted(self, pool: TrialPool) -> TrialPool:
        """Return a pool, once the work of making it is counted."""
        self.budget.spend(100 * len(pool.trials.inputs), calls=40)
        return pool
