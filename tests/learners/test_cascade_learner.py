"""Ordered rules from pairs."""

import json
import random
import signal
from functools import partial

import pytest

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.grammar import inversion
from fstlearn.induction.budget import Budget


def invented_words(seed, count, consonants="ptkksmn", vowels="aeiou"):
    chooser = random.Random(seed)
    words = ("".join(map(chooser.choice, [consonants, vowels] * 3)) for _ in range(count))
    return [word[: 4 + n % 3] for n, word in enumerate(words)]


WORDS, NEW_WORDS = invented_words(0, 150), invented_words(1, 300)


def pairs_of(rules, words=WORDS):
    return list(zip(words, fl.parse_rules(rules).apply_all(words), strict=True))


def learned(rules, **options):
    """Learn from what some rules do, and check that new words fare the same."""
    grammar = fl.learn(pairs_of(rules), "cascade", **options)
    assert grammar.exceptions == ()
    assert grammar.apply_all(NEW_WORDS) == fl.parse_rules(rules).apply_all(NEW_WORDS)
    return grammar


@pytest.fixture(scope="module")
def laws(grammars):
    return fl.learn(fl.read_pairs(grammars / "sound_laws" / "pairs.tsv"), "cascade")


@pytest.mark.parametrize(
    ("kind", "rules"),
    [
        ("feeding", "V -> ∅ / _ #\nm -> n / _ #"),
        ("bleeding", "V -> ∅ / _ #\nk -> ʃ / _ i"),
        ("counterfeeding", "m -> n / _ #\nV -> ∅ / _ #"),
        ("counterbleeding", "k -> ʃ / _ i\nV -> ∅ / _ #"),
    ],
)
def test_each_kind_of_order_is_found_with_a_word_that_shows_it(kind, rules):
    grammar = learned(rules)
    [ordering] = [ordering for ordering in grammar.orderings if ordering.kind == kind]
    assert len(grammar.rules) == 2 and ordering[:2] == (1, 2)
    swapped = fl.parse_rules("\n".join(rules.split("\n")[::-1]))
    assert swapped(ordering.witness) != grammar(ordering.witness)


@pytest.mark.parametrize(
    "rule", ["a n -> õ", "e -> j a", "k i -> i k", "[+nasal] [+syl] -> <2> <1> / _ #"]
)
def test_one_rule_fuses_splits_or_swaps(rule):
    assert len(learned(rule).rules) == 1


@pytest.mark.parametrize("replace_only", [False, True])
def test_two_segments_change_places_by_way_of_a_third(replace_only):
    grammar = learned("in parallel:\n  p -> n\n  n -> p", replace_only=replace_only)
    assert len(grammar.rules) == 3
    assert fl.parse_rules(str(grammar))("pani") == "napi"
    assert grammar.underlying_forms("napi") == ["pani"]


def test_irregular_pairs_are_listed_and_get_no_rules(laws, grammars):
    assert sorted("".join(x.input) for x in laws.exceptions) == ["luna", "mata", "sopoli"]
    assert len(laws.rules) == 5


def test_support_counts_the_words_that_each_rule_changes(laws, grammars):
    words = [word for word, _ in fl.read_pairs(grammars / "sound_laws" / "pairs.tsv")]
    forms = [[word, *(form for _, form in laws.derivation(word))] for word in words]
    assert list(laws.support) == [sum(f[n] != f[n + 1] for f in forms) for n in range(5)]


def test_the_report_reads_back_as_rules_and_survives_saving(laws, tmp_path):
    assert fl.equivalent(fl.parse_rules(str(laws)), laws)
    laws.save(tmp_path / "laws.fstl")
    loaded = fl.load(tmp_path / "laws.fstl")
    assert (loaded.support, loaded.orderings) == (laws.support, laws.orderings)
    assert str(loaded.derivations("kaita")) == str(laws.derivations("kaita"))


def test_too_many_ancestors_are_refused_unless_there_is_a_list_to_try(laws, monkeypatch):
    words = ["kaita", "keto", "kata", "kes"]
    assert laws.underlying_forms("ʃed", words) == ["keto", "kaita"]
    monkeypatch.setattr(limits, "INVERTED_STATES", 0)
    monkeypatch.setattr(limits, "INVERTED_STATES_PER_SEGMENT", 0)
    monkeypatch.setattr(inversion, "_STATES_WORTH_INVERTING", 0)
    assert laws.underlying_forms("ʃed", words) == ["keto", "kaita"]
    assert laws.underlying_forms("ʃed", ["kata"]) == []
    with pytest.raises(fl.BudgetError, match="too many underlying forms"):
        laws.underlying_forms("ʃed", limit=3)


def test_the_limit_on_ancestors_grows_with_the_word():
    grammar = fl.parse_rules("""
        s -> h / _ #
        C C -> <2> <1> / V _ V
        V -> ∅ / V C _ C V
        V -> ∅ / _ V
        C -> ∅ / _ C
        segments: p t k b d g m n s h l r a e i o u ə
    """)
    phrase = "patakamanila" * 3
    [ancestor] = grammar.underlying_forms(phrase, limit=1)
    assert grammar(ancestor) == phrase


def test_derivations_have_a_row_for_each_rule_that_applies():
    table = learned("k -> ʃ / _ i\nV -> ∅ / _ #").derivations("kaki", "kama")
    assert [row[1:] for row in table.rows] == [
        ("kaki", "kama"),
        ("kaʃi", "—"),
        ("kaʃ", "kam"),
        ("kaʃ", "kam"),
    ]


@pytest.mark.parametrize(
    "known",
    [
        "Syncope: V -> ∅ / V C* _ C* V",
        "in parallel:\n    a -> e\n    e -> i",
        "V -> [αround] / _ [αround] (output tier V)",
        "[-son -cont] -> [+cont] / V _ V",
        "V -> [+long] / _ [+coda]",
    ],
)
def test_rules_are_learned_on_both_sides_of_any_trusted_one(known):
    trusted = fl.parse_rules(known)
    grammar = learned(f"n -> l / _ V\n{known}\nm -> b / _ #", trusted=trusted)
    assert len(grammar.rules) == len(trusted.rules) + 2
    assert set(trusted.rules) < set(grammar.rules) and str(grammar).count("trusted") == 1


def test_trusted_rules_keep_their_order_even_where_it_is_wrong_or_idle():
    trusted = fl.parse_rules("V -> ∅ / _ #\nk -> ʃ / _ i\nz -> r")
    pairs = pairs_of("k -> ʃ / _ i\nV -> ∅ / _ #")
    grammar = fl.learn(pairs, "cascade", trusted=trusted, max_rules=0)
    assert list(grammar.rules) == list(trusted.rules) and grammar.support[2] == 0
    assert {"".join(x.input) for x in grammar.exceptions} == {w for w in WORDS if w[-2:] == "ki"}


@pytest.mark.parametrize("known", ["tʃ -> ʃ / _ i", "k -> tʃ / _ i", "tʃ -> [+voice] / _ i"])
@pytest.mark.parametrize("spell", [str, lambda word: word.replace("tʃ", "t͡ʃ").replace("dʒ", "d͡ʒ")])
def test_a_trusted_affricate_is_one_rule_as_the_words_hold_it(known, spell):
    trusted, words = fl.parse_rules(known), ["atʃi", "atʃa", "aki", "aka", "adʒa", "aʃ"]
    pairs = [(spell(word), spell(trusted(word))) for word in words]
    grammar = fl.learn(pairs, "cascade", trusted=trusted)
    assert (len(grammar.rules), grammar.support, grammar.exceptions) == (1, (1,), ())


def test_each_rule_of_a_trusted_block_has_the_support_of_the_block():
    known = "in parallel:\n  a -> e\n  e -> i"
    grammar = learned(f"{known}\nm -> b / _ #", trusted=fl.parse_rules(known))
    support = dict(zip(map(str, grammar.rules), grammar.support, strict=True))
    assert support["a -> e"] == support["e -> i"] == sum(bool({*"ae"} & {*w}) for w in {*WORDS})


def test_max_rules_keeps_the_rules_that_explain_most():
    grammar = fl.learn(pairs_of("p -> f / _ u\nk -> x\nt -> d / _ i"), "cascade", max_rules=1)
    assert list(map(str, grammar.rules)) == ["k -> x"]


def test_replace_only_fits_a_few_pairs_with_plain_replacements():
    words = ["abcab", "ccad", "dbd", "bbac", "ad"]
    outputs = [w.replace("ab", "dxd").replace("d", "yz").replace("cc", "") for w in words]
    pairs = list(zip(words, outputs, strict=True))
    grammar = fl.learn(pairs, "cascade", max_rules=3, replace_only=True)
    assert len(grammar.rules) <= 3
    for rule in grammar.rules:
        old, new = (side.strip("∅") for side in str(rule).replace(" ", "").split("->"))
        words = [word.replace(old, new) for word in words]
    assert words == outputs


def test_replace_only_learns_around_trusted_rules_too():
    trusted = fl.parse_rules("V -> ∅ / _ #")
    grammar = learned("k i -> ʃ i\nV -> ∅ / _ #", trusted=trusted, replace_only=True)
    assert list(map(str, grammar.rules)) == ["k i -> ʃ i", "[+syl] -> ∅ / _ #"]


def test_boundaries_are_seen_and_then_erased():
    words = [f"{word[:cut]}+{word[cut:]}" for word in WORDS for cut in (2, 3)]
    grammar = fl.learn(pairs_of("k -> x / + _\n+ -> ∅", words), "cascade")
    assert list(map(str, grammar.rules)) == ["k -> x / + _", "+ -> ∅"]


def test_a_rule_too_rare_for_the_first_sample_is_found_in_large_data():
    words = [*invented_words(2, 6000), *(f"z{word[1:]}" for word in WORDS[:5])]
    grammar = fl.learn(pairs_of("z -> r\nk -> x", words), "cascade")
    assert sorted(map(str, grammar.rules)) == ["k -> x", "z -> r"]


def test_words_that_have_changed_throughout_are_learned_gradually():
    rules = (
        "k -> ʃ / _ i\np -> f\nt -> θ\nk -> x\na -> o / _ m\ne -> i\nu -> y\ns -> h\nV -> ∅ / _ #"
    )
    grammar = fl.learn(pairs_of(rules), "cascade")
    assert grammar.exceptions == () and len(grammar.rules) <= 9


def test_the_commonest_output_of_an_input_is_learned():
    grammar = fl.learn([("ka", "xa", 1), ("ka", "ɡa", 9), ("ki", "ɡi", 1)], "cascade")
    assert grammar("ka") == "ɡa" and [x.expected for x in grammar.exceptions] == [("x", "a")]


def test_a_spent_budget_gives_the_best_so_far_and_says_so():
    grammar = fl.learn(pairs_of("k -> x\nt -> d / _ i"), "cascade", time_budget=1e-6)
    assert grammar.notes and grammar.notes[0] in str(grammar)
    assert len(grammar.exceptions) > 0


def test_ctrl_c_gives_the_best_so_far(monkeypatch, request):
    def interrupt(_, status):
        if not status.startswith("0"):
            signal.raise_signal(signal.SIGINT)
            monkeypatch.undo()

    # A shell starts a background job with Ctrl-C ignored.
    request.addfinalizer(partial(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT)))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(Budget, "report", interrupt)
    grammar = fl.learn(pairs_of("k -> x\nV -> ∅ / _ #"), "cascade")
    assert len(grammar.rules) > 0 and "stopped early" in grammar.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_rules": -1}, "max_rules is -1"),
        ({"time_budget": 0}, "positive number"),
        ({"trusted": "missing.rules"}, "missing.rules"),
        ({"trusted": "a -> e"}, "parse_rules"),
        ({"trusted": ["a -> e"]}, "made of rules"),
        ({"trusted": fl.parse_rules("a -> e (optional)")}, "cannot be optional"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(fl.FstlearnError, match=message):
        fl.learn([("a", "e")], "cascade", **options)


def test_limits(monkeypatch):
    with pytest.raises(fl.BudgetError, match="one word on each line"):
        fl.learn([("a" * (limits.CASCADE_WORD_SEGMENTS + 1), "a")], "cascade")
    monkeypatch.setattr(limits, "CASCADE_SEGMENTS", 3)
    with pytest.raises(fl.BudgetError, match="4 different segments"):
        fl.learn([("pa", "be")], "cascade")


def test_the_command_reports_as_json_and_does_not_overwrite_trusted_rules(cli, grammars, tmp_path):
    known = tmp_path / "known.rules"
    known.write_text("V -> ∅ / _ #\n", "utf-8")
    command = ["learn", grammars / "sound_laws" / "pairs.tsv", "--learner", "cascade"]
    command += ["--trusted", known, "--max-rules", 1]
    facts = json.loads(cli(*command, "--json", "--derivations").stdout)
    assert len(facts["rules"]) == len(facts["support"]) == 2
    assert len(facts["derivations"]) == 103 and "orderings" in facts
    assert "is an input" in cli(*command, "-o", known).output


def test_an_alphabet_may_have_more_symbols_than_a_byte_holds():
    letters = [chr(0x4E00 + n) for n in range(400)]
    old, new, trigger = letters[-3:]
    words = [
        letters[n + 1] + letters[-3 + n % 2 * 3] + letters[-3 + n % 3] + letters[n]
        for n in range(396)
    ]
    pairs = [(word, word.replace(old + trigger, new + trigger)) for word in words]
    assert list(map(str, fl.learn(pairs, "cascade").rules)) == [f"{old} -> {new} / _ {trigger}"]
    assert str(fl.learn(pairs, "tree")).startswith(f"{old} -> {new} / _ {trigger}\n")
