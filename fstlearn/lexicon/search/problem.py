"""Paradigms and what the user has fixed, as the search sees them.

Stress is on its vowel, however it is written, and dots are left out. A morpheme cannot say where a
syllable begins, so the lexicon has /kˈat/ and /ˈa/ where the words have ˈkat and ka.ˈta.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fstlearn.grammar import Grammar, Mismatch
from fstlearn.induction.budget import Budget
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.marked_pairs import MarkedPairs, Text, as_written, ways_to_read
from fstlearn.induction.notation import ERASE_BOUNDARIES, as_block, erasure
from fstlearn.induction.ordered.scoring import Drafts, LabelString, Lexicon, TrialPool
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.induction.ordered.trusted import over_data, passes_of
from fstlearn.lexicon.analysis import compile_phonology, storable
from fstlearn.lexicon.given import Given
from fstlearn.lexicon.morphophonology import Words, diacritic
from fstlearn.lexicon.paradigms import Paradigms
from fstlearn.lexicon.search.corpus import Corpus, CorpusScorer
from fstlearn.lexicon.search.naturalness import NaturalCode
from fstlearn.lexicon.search.regular_stress import regular_stress
from fstlearn.lexicon.search.unheard import archiphonemes, unstressed_vowels
from fstlearn.lexicon.trust import HeldOutCells
from fstlearn.rules import Block, RuleSystem
from fstlearn.rules.pattern import symbols_in
from fstlearn.segments import BOUNDARY, Alphabet, FeatureTable, Word, features_for
from fstlearn.segments.markings import VOWEL_TO_SYLLABLE, Marking
from fstlearn.segments.suprasegmentals import DOTS, MarkedSegments
from fstlearn.segments.syllables import DOT, is_sign
from fstlearn.segments.words import STRESS_MARKS

# Dots and marks are segments, unless this share of the words has them where syllables put them.
_WELL_PLACED = 0.8
_WORDS_CHECKED = 500
# What follows this in a name tells the listed allomorphs of one morpheme apart.
VARIANT = "\0"


class ParadigmProblem:
    """The words, the fixed forms and the trusted rules, over one inventory.

    With `nearest`, a change that leads to no segment gives the nearest, as in `RuleSystem`.
    `triggers` are affixes that may set off rules of their own, each in a form with its diacritic.

    Attributes:
        words: The paradigms' words, with their segments as rules see them.
        trusted: A draft for each of the user's rules, in order, or else for those of stress. One
            that erases any diacritics comes first.
        has_regular_stress: Whether they are those of stress, which no morpheme then has.
    """

    def __init__(
        self,
        paradigms: Paradigms,
        given: Given,
        nearest: bool = False,
        triggers: Mapping[str, Word] | None = None,
    ) -> None:
        self.paradigms, self.triggers = paradigms, triggers or {}
        marks = list(dict.fromkeys(map(diacritic, self.triggers)))
        lexicon = {m: form for m, form in given.lexicon.items() if m in paradigms.morphemes}
        symbols = {*paradigms.alphabet, *marks, *(s for form in lexicon.values() for s in form)}
        abstract = [] if given.trusted else archiphonemes(paradigms)
        rules = _over({*symbols, *abstract}, paradigms, given.trusted)
        read = _as_read(rules.features, paradigms, given.trusted)
        stress = None if given.trusted or lexicon else regular_stress(read)
        self.has_regular_stress, trusted = stress is not None, given.trusted or stress
        if (plain := unstressed_vowels(paradigms, read)) or stress:
            rules = _over({*symbols, *abstract, *plain}, paradigms, trusted)
            read = _as_read(rules.features, paradigms, trusted)
        if marks:
            rules = replace(rules, blocks=(erasure(*marks), *rules.blocks))
        self._rules, self._read = replace(rules, nearest=rules.nearest or nearest), read
        names, alphabet = [names for names, _ in paradigms.words], Alphabet(read.table.segments)
        self.words = list(zip(names, alphabet.decode_all(read.outputs), strict=True))
        lexicon = dict(zip(lexicon, self._as_read(lexicon.values()), strict=True))
        sought = (c for rule in self._rules for c in rule.matched_classes)
        named = {*symbols_in(sought), *(s for form in lexicon.values() for s in form)}
        unheard = sorted(named - {BOUNDARY, *marks} - {s for _, form in self.words for s in form})
        segments = read.table.restrict(read.written)
        if read.marked and read.marked.suprasegmentals.signs:
            segments = read.table.restrict(storable(read.marked, read.written))
        stored = alphabet.encode_all([(s,) for s in (*unheard, *abstract, *plain, *marks)])
        texts = [(alphabet, read.outputs), (alphabet, stored)]
        inventory = SegmentInventory(
            segments, *texts, nearest=self._rules.nearest, marked=read.marked
        )
        self.tables = RuleTables(inventory, NaturalCode)
        self.trusted = tuple(
            self.tables.trust(passes_of(self._unmarked(block), block, inventory))
            for block in self._rules.blocks
        )
        self.fixed = {m: self.labelled(form) for m, form in {**lexicon, **self.triggers}.items()}
        self.unheard = self.labelled(tuple(unheard))

    def labelled(self, form: Word) -> LabelString:
        """Return a form as the search holds it."""
        return "".join(map(chr, self.tables.inventory.encode(form)))

    def spelt(self, form: LabelString) -> Word:
        """Return the segments of such a form."""
        return self.tables.inventory.decode(map(ord, form))

    def scorer(self, words: Words, budget: Budget, rule_weight: float = 1.0) -> CorpusScorer:
        """Return the scorer of some words, whose affixes may be named as variants."""
        variants = sorted({name for names, _ in words for name in names if VARIANT in name})
        slots = [
            (*slot, *(name for name in variants if name.partition(VARIANT)[0] in slot))
            for slot in self.paradigms.slots
        ]
        corpus = _GivenCorpus(words, slots, self.tables.code.catalogue, self.fixed)
        corpus.unheard, corpus.stores_stress = self.unheard, not self.has_regular_stress
        scorer = CorpusScorer(corpus, self.tables, budget, rule_weight)
        scorer.restrictions = scorer.restrictions._replace(trusted=self.trusted)
        return scorer

    def blocks(self, rules: Drafts) -> list[Block]:
        """Return drafts in the notation."""
        catalogue, trusted = self.tables.code.catalogue, self._rules.blocks
        return [trusted[x.trusted - 1] if x.trusted else as_block(x, catalogue) for x in rules]

    def phonology(self, blocks: Sequence[Block], symbols: Iterable[str] = ()) -> Grammar:
        """Return the grammar of some rules, which also reads some symbols that are no segments."""
        system = self._read.system((*blocks, ERASE_BOUNDARIES))
        table = system.features.covering(symbols)
        system = replace(system, features=table, nearest=self._rules.nearest)
        return compile_phonology(system, self.paradigms)

    def as_written(self, held_out: HeldOutCells) -> HeldOutCells:
        """Return a result with its forms as the data writes them."""
        if self.words == list(self.paradigms.words) or not held_out.misses:
            return held_out
        attested = dict(self.paradigms.words[::-1])
        forms = self.phonology([]).apply_all([actual or () for *_, actual in held_out.misses])
        pairs = zip(held_out.misses, forms, strict=True)
        misses = (Mismatch(x.input, attested[x.input], x.actual and form) for x, form in pairs)
        return held_out._replace(misses=tuple(misses))

    def _as_read(self, forms: Iterable[Word]) -> list[Word]:
        marked, written = self._read.marked, Alphabet(self._read.written.segments)
        if marked is None:
            return list(forms)
        words = marked.segments_of(written, written.encode_all(forms))
        return Alphabet(marked.table.segments).decode_all(words)

    def _unmarked(self, block: Block) -> RuleSystem:
        """Return the system of one rule that reads and writes no marks apart from their vowels."""
        system = replace(self._read.system((block,)), nearest=self._rules.nearest)
        if (habits := system.suprasegmentals) and habits.signs:
            has_marks = habits.stress and habits.stress.signs
            stress = Marking("before vowel") if has_marks else habits.stress
            habits = replace(habits, stress=stress, dots=DOTS[0])
            table = system.features.covering(s for s in self._read.table if not is_sign(s))
            return replace(system, features=table, suprasegmentals=habits)
        return system


class _GivenCorpus(Corpus):
    """A segment that the user has named, and that is never heard, may be in other morphemes too."""

    unheard: LabelString = ""

    def pool(self, lexicon: Lexicon, slot: int | None) -> TrialPool:
        pool = super().pool(lexicon, slot)
        if slot is None or not self.unheard:
            return pool
        candidates = {}
        for morpheme, forms in pool.candidates().items():
            own = forms[0]
            cuts = [("", own), (own, ""), *((own[:at], own[at + 1 :]) for at in range(len(own)))]
            abstract = (start + x + end for start, end in cuts for x in self.unheard)
            candidates[morpheme] = list(dict.fromkeys([*forms, *abstract]))
        return self.pool_of(lexicon, candidates)


def _over(symbols: set[str], paradigms: Paradigms, trusted: RuleSystem | None) -> RuleSystem:
    """Return any trusted rules, with a table of the segments that a lexicon may have."""
    if trusted is None:
        table = features_for(symbols, paradigms.given_features)
        return RuleSystem((), table.restrict(sorted(symbols)).covering([BOUNDARY]))
    system = over_data(trusted, symbols, paradigms.given_features)
    table = system.features.restrict(s for s in system.features if s in symbols or not is_sign(s))
    return replace(system, features=table.covering([BOUNDARY]))


def _as_read(table: FeatureTable, paradigms: Paradigms, trusted: RuleSystem | None) -> MarkedPairs:
    """Return the words with their syllables, unless that loses where their dots or marks stand."""
    alphabet = paradigms.alphabet
    words = alphabet.encode_all([form for _, form in paradigms.words])
    text: Text = alphabet, words
    undotted = alphabet, words.keeping(words.labels != alphabet.labels.get(DOT, 0))
    read = next(ways_to_read(table, undotted, text))
    if read.marked is None:
        return read
    habits, signs = read.marked.suprasegmentals, set(filter(is_sign, alphabet))
    if trusted and (theirs := trusted.suprasegmentals):
        default = theirs.syllabifier.for_table(trusted.features)
        if theirs.syllabifier != default:
            habits = replace(habits, syllabifier=theirs.syllabifier)
    if habits.stress and habits.stress.notation == "before syllable":
        habits = replace(habits, stress=Marking(VOWEL_TO_SYLLABLE))
    if habits != read.marked.suprasegmentals:
        marked = MarkedSegments(habits, table)
        segments = marked.segments_of(*text)
        read = MarkedPairs(table, segments, segments, marked)
    if not signs or (signs <= {DOT, *STRESS_MARKS} and _writes_back(read, paradigms)):
        return read
    return as_written(table, text, text)


def _writes_back(read: MarkedPairs, paradigms: Paradigms) -> bool:
    chosen = np.arange(0, len(read), len(read) // _WORDS_CHECKED + 1)
    words = Alphabet(read.table.segments).decode_all(read.outputs.take(chosen))
    written = compile_phonology(read.system((ERASE_BOUNDARIES,)), paradigms).apply_all(words)
    right = sum(form == paradigms.words[at][1] for at, form in zip(chosen, written, strict=True))
    return bool(right >= _WELL_PLACED * len(chosen))
