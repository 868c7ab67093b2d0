"""The weighted learner, and the default's choice between it and plain rules."""

import random
import re
from collections import Counter

import pynini
import pytest

import fstlearn as fl
from fstlearn.induction.budget import Budget
from fstlearn.learners import Sample
from fstlearn.learners.weighted import competition_grammar

# An invented spelling. The first pattern that matches a letter says what it writes.
SPELLING = [
    ("sh", "ʃ"), ("ph", "f"), ("c(?=[ei])", "s"), ("c", "k"), ("x", "k s"), ("e$", ""), ("ou", "u"),
    ("(?<=[aeiou])s(?=[aeiou])", "z"), ("a(?=[^aeiou]e$)", "e ɪ"), ("a", "æ"),
    ("e", "ɛ"), ("i", "ɪ"), ("o", "ɔ"), ("u", "ʌ"), ("r", "ɹ"), ("y", "j"), ("j", "d ʒ"),
    ("qu", "k w"), ("ng", "ŋ"),
]  # fmt: skip
RATES = {"[^aeiou]": 0.8, "[aeiou]": 0.25, "$": 0.55}


def pronounced(word):
    def sound(match):
        return " " + (SPELLING[match.lastindex - 1][1] if match.lastindex else match[0])

    pattern = "|".join(f"({letters})" for letters, _ in SPELLING) + "|."
    return " ".join(re.sub(pattern, sound, word).split())


def words(count, seed, onsets, vowels, codas):
    generator, found = random.Random(seed), {}
    while len(found) < count:
        parts = [onsets, vowels, codas] * generator.randint(1, 3)
        found["".join(map(generator.choice, parts))] = None
    return list(found)


def spelt_pairs(count, seed):
    onsets, vowels = ["sh", "ph", "qu", *"cxsryjtml"], [*"aeiou", "ou"]
    return [(w, pronounced(w)) for w in words(count, seed, onsets, vowels, ["", "", "", "ng", "t"])]


def with_deletion(word, generator):
    for following, rate in RATES.items():
        site = f"(?<=[sn])t(?={following})"
        word = re.sub(site, lambda _, rate=rate: "T" if generator.random() < rate else "t", word)
    return word.replace("T", "")


def clusters(count):
    return words(count, 0, "ptkbmlsn", "aeiou", ["", "", "t", "n", "st", "nt"])


def best_path(machines, word):
    lattice = word
    for machine in machines:
        lattice @= machine
    return pynini.shortestpath(lattice).string()


@pytest.fixture(scope="module")
def speller():
    return fl.learn(spelt_pairs(400, 0), "weighted")


def test_learns_a_spelling(speller):
    assert fl.evaluate(speller, spelt_pairs(300, 1)).accuracy > 0.95


def test_printed_rules_read_back_to_the_same_grammar(speller):
    again = fl.parse_rules(str(speller))
    assert list(map(str, again.rules[::50])) == list(map(str, speller.rules[::50]))
    assert (again.input_alphabet, len(again.rules)) == (speller.input_alphabet, len(speller.rules))
    for word, _ in spelt_pairs(5, 2):
        assert dict(again.n_best(word, 3)) == pytest.approx(dict(speller.n_best(word, 3)))


def test_bare_pynini_agrees_with_the_bulk_search(speller, tmp_path):
    new = [word for word, _ in spelt_pairs(100, 3)]
    fl.export(speller, tmp_path / "speller.far")
    archive = [machine.copy() for _, machine in pynini.Far(str(tmp_path / "speller.far"))]
    for machines in (speller.to_cascade("byte"), archive):
        assert [best_path(machines, word) for word in new[:20]] == speller.apply_all(new)[:20]


def test_the_most_used_rules_come_first_and_derivations_name_a_context(speller):
    assert not speller.rules[0].contexts
    rule, _ = speller.derivation("cimo")[0]
    assert re.match(r"\{?c.* / .*_ (i|Front)", rule)
    assert speller.derivation("cimo")[-1][1] == speller("cimo") == "s ɪ m ɔ"


def test_spellings_are_sought_only_in_a_list(speller):
    assert speller.underlying_forms("s ɪ m ɔ", ["tot", "cimo", "ximo"]) == ["cimo"]
    with pytest.raises(fl.BudgetError, match="Give a list of words"):
        speller.underlying_forms("s ɪ m ɔ", limit=3)
    with pytest.raises(fl.BudgetError, match="too many to invert"):
        speller.inverse()


def test_a_script_of_hundreds_of_letters():
    generator = random.Random(0)
    readings = [generator.choice("bdlm") + generator.choice(["a", "uo", "ing"]) for _ in range(400)]
    table = dict(zip(map(chr, range(0x4E00, 0x5000)), readings, strict=False))
    texts = ["".join(generator.choices(list(table), k=3)) for _ in range(1700)]
    pairs = [(text, "".join(map(table.get, text))) for text in texts]
    assert fl.evaluate(fl.learn(pairs[:1600], "weighted"), pairs[1600:]).accuracy > 0.95


def test_hangul_is_taken_apart_so_that_new_syllables_are_read():
    initials, vowels, finals = (
        {0: "g", 2: "n", 5: "r", 6: "m"},
        {0: "a", 8: "o", 20: "i"},
        {0: "", 4: "n"},
    )
    syllables = {
        chr(0xAC00 + (i * 21 + v) * 28 + f): initials[i] + vowels[v] + finals[f]
        for i in initials
        for v in vowels
        for f in finals
    }
    seen = [syllable for syllable in syllables if syllable != "민"]
    grammar = fl.learn(
        [(a + b, syllables[a] + syllables[b]) for a in seen for b in seen[::3]], "weighted"
    )
    for copy in (grammar, fl.parse_rules(str(grammar))):
        assert (
            copy("가민")
            == best_path(copy.to_cascade("utf8"), pynini.accep("가민", token_type="utf8"))
            == "gamin"
        )


@pytest.mark.parametrize(("learner", "tokens"), [("weighted", 1), ("auto", 6)])
def test_variable_rules_have_their_rates(learner, tokens):
    generator = random.Random(1)
    pairs = [(word, with_deletion(word, generator)) for word in clusters(3000) * tokens]
    grammar = fl.learn(pairs, learner)
    assert len(grammar.rules) == 3
    assert grammar.exceptions == ()
    for copy in (grammar, fl.parse_rules(str(grammar))):
        rates = [copy.probability(f"mist{rest}", f"mis{rest}") for rest in ("ka", "a", "")]
        assert rates == pytest.approx(list(RATES.values()), abs=0.05)
        assert copy.outputs("mita") == ["mita"]


def test_a_frequent_word_counts_no_more_than_another():
    finals = [word for word in clusters(300) if re.fullmatch("[^t]*[sn]t", word)]
    triples = [(w, form, count) for w in finals for form, count in ((w, 2), (w[:-1], 8))]
    triples += [("pant", "pant", 900_000), ("pant", "pan", 100_000), ("pat", "pat", 10)]
    grammar = fl.learn(triples)
    assert grammar.probability("mist", "mis") == pytest.approx(0.8, abs=0.05)
    assert str(grammar).endswith("inputs have variants.")


def test_variants_of_a_dense_mapping_have_their_rates():
    triples = []
    for word, sounds in spelt_pairs(400, 0):
        is_variable = sounds.endswith("t")
        triples += [(word, sounds, 3), (word, sounds[:-1] + "ʔ", 7 * is_variable)]
    grammar = fl.learn(triples, "weighted")
    assert grammar.probability("lomit", "l ɔ m ɪ ʔ") == pytest.approx(0.7, abs=0.1)


def test_auto_keeps_plain_rules_that_explain_the_data():
    pairs = [(word, re.sub("n(?=[pb])", "m", word)) for word in clusters(300)]
    pairs += [("pata", "lisu"), ("pata", "pata")]
    assert str(fl.learn(pairs)) == f"{fl.learn(pairs, 'tree')}\n% Chose plain rules."


def test_auto_takes_weighted_rules_where_plain_ones_fail():
    generator = random.Random(0)
    table = {a + b: generator.choice("ptkmnsl") for a in "abcdefghijkl" for b in "abcdefghijkl#"}
    texts = ["".join(generator.choices("abcdefghijkl", k=5)) for _ in range(700)]
    pairs = [(w, "".join(table[a + b] for a, b in zip(w, w[1:] + "#", strict=True))) for w in texts]
    grammar = fl.learn(pairs[:600])
    assert "% Chose weighted rules" in str(grammar)
    assert fl.evaluate(grammar, pairs[600:]).accuracy > 0.8


def test_a_competition_puts_stress_by_the_weight_of_syllables():
    def latin(word):
        syllables = re.findall("[ptkmr][aeiou][ns]?", word)
        at = max(len(syllables) - (2 if len(syllables[-2]) == 3 else 3), 0)
        syllables[at] = syllables[at][0] + "ˈ" + syllables[at][1:]
        return " ".join("".join(syllables).translate(str.maketrans(sounds)))

    sounds = dict(zip("ptkmrnsaeiou", "bdɡɱɾŋʃɐɛɪɔʊ", strict=True))
    parts = words(1000, 0, "ptkmr", "aeiou", ["", "", "n", "s"])
    texts = [a + b for a, b in zip(parts, reversed(parts), strict=True)]
    pairs = [(word, latin(word)) for word in texts]
    grammar = competition_grammar(Sample.from_pairs(pairs[:700]), Budget(None, 60))
    assert fl.evaluate(grammar, pairs[700:]).accuracy > 0.97


def test_pairs_that_cannot_be_aligned_are_exceptions():
    odd = [("x", " ".join("k" * 40)), ("", "ɛ")]
    grammar = fl.learn([*spelt_pairs(200, 0), *odd], "weighted")
    assert {row.input for row in grammar.exceptions} >= {("x",), ()}


def test_a_spent_budget_still_gives_a_grammar_and_says_so():
    grammar = fl.learn(spelt_pairs(200, 0), "weighted", time_budget=1e-6)
    assert re.search("% The search (was stopped|used its whole)", str(grammar))
    assert grammar.apply_all(["tot"]) != [None]


def test_exceptions_to_variable_rules_are_found_without_listing_every_output():
    generator = random.Random(0)
    inputs = [*words(300, 0, "ptkmn", "aiu", ["", "s"]), "pas" * 60]
    pairs = [(w, re.sub("s", lambda _: generator.choice(["s", ""]), w)) for w in inputs]
    grammar = fl.learn([*pairs, ("tas" * 60, "mas" + "tas" * 59)], "weighted")
    assert ["".join(row.expected[:3]) for row in grammar.exceptions] == ["mas"]


def test_inputs_in_ipa_are_classed_by_their_own_features():
    inputs = words(200, 0, "ptɡlm", "ɑiu", ["", "l"])
    pairs = [(word, re.sub("u|l(?![ɑiu])", "", word).replace("ɡ", "e")) for word in inputs]
    text = str(competition_grammar(Sample.from_pairs(pairs), Budget(None, 60)))
    assert "VowelLetter = {i, u, ɑ}" in text and "Silent" not in text


def test_noise_leaves_a_letter_few_rewrites():
    generator = random.Random(0)
    noise = ("".join(generator.choices("ptkbdmnsaeiou", k=6)) for _ in range(600))
    pairs = zip(words(600, 0, "фжд", "ыяю", ["", "ж"]), noise, strict=True)
    grammar = competition_grammar(Sample.from_pairs(pairs), Budget(None, 60))
    assert max(Counter(grammar.cascade.competition.reads.tolist()).values()) <= 60
