"""The score of rules with a choice of underlying forms, held to brute force."""

from dataclasses import replace
from itertools import permutations, product

import pytest

from fstlearn.induction.budget import Budget
from fstlearn.induction.drafts import RIGHT, Change, Condition, Draft, Place
from fstlearn.induction.inventory import EDGE, SegmentInventory
from fstlearn.induction.ordered.orderings import surfaces
from fstlearn.induction.ordered.scoring import pack
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.lexicon import Paradigms
from fstlearn.lexicon.search.corpus import Corpus, CorpusScorer
from fstlearn.lexicon.search.inversions import inversions
from fstlearn.lexicon.search.segmentation import completed
from fstlearn.segments.alignment import GAP_COST, align_all

FORMS = {"A": "pat padi padun", "B": "sik siki sikun", "C": "bun buni bunun", "D": "zas zazi zazun"}
WORDS = [
    ((stem, *suffix), form)
    for stem, forms in FORMS.items()
    for suffix, form in zip([(), ("I",), ("UN",)], forms.split(), strict=True)
]


@pytest.fixture(scope="module")
def scorer():
    paradigms = Paradigms.from_pairs(WORDS)
    forms = paradigms.alphabet.encode_all([form for _, form in paradigms.words])
    tables = RuleTables(SegmentInventory(paradigms.features, (paradigms.alphabet, forms)))
    corpus = Corpus(paradigms.words, paradigms.slots, tables.code.catalogue)
    return CorpusScorer(corpus, tables, Budget(None, 60))


def errors(scorer, rules, lexicon):
    """Price the words that rules miss with the project's aligner."""
    derived = surfaces(scorer.tables, rules, pack(scorer.corpus.underlying_words(lexicon)))
    costs = align_all(
        pack(derived), pack(scorer.corpus.surfaces), scorer.inventory.edit_costs
    ).costs
    return costs.sum() * scorer.prices.gap / GAP_COST + (costs > 0).sum() * scorer.prices.exception


def test_a_score_is_the_least_over_all_choices_of_stems(scorer):
    corpus, inventory = scorer.corpus, scorer.inventory
    forms = {"A": "pat", "B": "sik", "C": "bun", "D": "zas", "I": "i", "UN": "un"}
    lexicon = tuple("".join(map(chr, inventory.encode(forms[name]))) for name in corpus.names)
    pool = corpus.pool(lexicon, 0)
    pool = replace(pool, trials=pool.trials._replace(change_bits=0 * pool.trials.change_bits))
    final = (Condition(Place(RIGHT), EDGE),)
    devoicing = Draft(Change(values=(("voice", "-"),)), inventory.having((("son", "-"),)), final)
    starts = pool.choices.first_candidate.tolist()
    choices = list(product(*map(range, starts[:-2], starts[1:-1])))
    for rules in [(), (devoicing,), (Draft(Change(writes=()), inventory.segments, final),)]:
        least = min(
            errors(scorer, rules, pool.choosing(c)) + pool.choices.bits[list(c)].sum()
            for c in choices
        )
        [best] = scorer.rank([rules], pool)
        assert best.bits == pytest.approx(least + pool.fixed_bits + scorer.rule_bits(rules))
    chosen = corpus.named(scorer.rank([(devoicing,)], pool)[0].lexicon)
    assert [inventory.decode(map(ord, chosen[name])) for name in "AD"] == [
        tuple("pad"),
        tuple("zaz"),
    ]


def test_variants_of_a_baseline_score_as_they_do_alone(scorer):
    inventory, final = scorer.inventory, (Condition(Place(RIGHT), EDGE),)
    obstruents = inventory.having((("son", "-"),))
    rules = [
        Draft(Change(values=(("voice", "-"),)), obstruents, final),
        Draft(Change(values=(("voice", "+"),)), obstruents),
        Draft(Change(writes=()), inventory.having((("syl", "+"),)), final),
    ]
    grammars = [each for size in range(4) for each in permutations(rules, size)]
    pool = scorer.pool(completed(scorer, {}), 0)
    alone = {each: scorer.rank([each], pool)[0] for each in grammars}
    for base in grammars:
        scorer.baseline(base, pool)
        for bits, each, lexicon in scorer.rank(grammars, pool):
            assert bits == pytest.approx(alone[each].bits) and lexicon == alone[each].lexicon
        shorter = {x.rules for x in scorer.rank(grammars, pool, alone[base].bits - 1)}
        assert shorter == {each for each in grammars if alone[each].bits < alone[base].bits - 1}


def test_inverting_a_rule_stores_what_it_made(scorer):
    inventory, final = scorer.inventory, (Condition(Place(RIGHT), EDGE),)
    devoicing = Draft(Change(values=(("voice", "-"),)), inventory.having((("son", "-"),)), final)
    origin = scorer.settle((devoicing,), completed(scorer, {}))
    [inverted] = inversions(scorer, origin, 0)
    for grammar, stems in [(origin, "pad sik bun zaz"), (inverted, "pat sik bun zas")]:
        forms = map(scorer.corpus.named(grammar.lexicon).get, "ABCD")
        assert ["".join(inventory.decode(map(ord, form))) for form in forms] == stems.split()
    assert not inverted.rules and not list(inversions(scorer, origin, 1))
