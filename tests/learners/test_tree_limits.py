"""The tree learner on pairs that are no clean phonology: irregulars, letter tables and noise."""

import io
import random
import sys

import pytest
import tqdm

import fstlearn as fl
from fstlearn.learners import tree
from tests.learners.test_tree import (
    CONSONANTS,
    VOWELS,
    break_up_obstruents,
    devoice,
    drop_first_vowel_in_hiatus,
    lexicon,
    raise_before_high_vowels,
    raise_then_devoice,
    rules_of,
)

GREEK = dict(zip("αβγδεζηικλμνοπρστυω", "avgdeziiklmnoprstyo", strict=True))
GREEK |= {"θ": "th", "ξ": "ks", "ψ": "ps", "χ": "kh", "ϡ": "ssch", "ϝ": ""}
LATIN = {letter: letter for letter in "aeioubdklmnprst"}
LATIN |= {"c": "ts", "x": "ks", "q": "k", "y": "i", "h": "", "j": "dz"}


def learn(pairs, **options):
    return fl.learn(pairs, "tree", **options)


def missed(grammar):
    return {("".join(e.input), "".join(e.expected)) for e in grammar.exceptions}


def strings(letters, count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(list(letters), k=rng.randint(2, 9))) for _ in range(count)]


def mismatched(count):
    return list(zip(lexicon(count, seed=5), lexicon(count, seed=6), strict=True))


def spoilt(form, rng):
    """Return another word's form, or this one with a segment added, lost or replaced."""
    at, new = rng.randrange(len(form)), rng.choice(CONSONANTS + VOWELS + "θw")
    edits = [form[:at] + part + form[at + 1 :] for part in ("", new, new + form[at])]
    return rng.choice([*edits, *lexicon(2, rng.random())])


@pytest.mark.parametrize("size", [100, 300, 1000])
@pytest.mark.parametrize(
    "process", [devoice, drop_first_vowel_in_hiatus, break_up_obstruents, raise_before_high_vowels]
)
def test_irregular_pairs_change_no_answer_for_other_words(process, size):
    rng, words = random.Random(size), lexicon(size + 600, seed=size)
    clean, new = [(word, process(word)) for word in words[:size]], words[size + 10 :]
    expected = learn(clean).apply_all(new)
    for count in (1, 4):
        odd = [(word, spoilt(process(word), rng)) for word in words[size : size + count]]
        grammar = learn(clean + odd)
        assert grammar.apply_all(new) == expected
        assert missed(grammar) >= {(word, form) for word, form in odd if form != process(word)}


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("process", [devoice, break_up_obstruents, raise_before_high_vowels])
def test_a_pair_that_fails_to_undergo_a_rule_does_not_narrow_it(process, seed):
    words = lexicon(800, seed)
    clean, new = [(word, process(word)) for word in words[:100]], words[300:]
    odd = next(word for word in words[100:] if process(word) != word)
    grammar = learn([*clean, (odd, odd)])
    assert grammar.apply_all(new) == learn(clean).apply_all(new)
    assert missed(grammar) == {(odd, odd)}


def test_a_rule_that_two_pairs_show_outlasts_a_few_irregular_ones():
    words = [word for word in lexicon(200, 0) if "s" not in word]
    clean = [(word, devoice(word)) for word in words[:100]] + [("mosi", "moʃi"), ("sina", "ʃina")]
    odd = list(zip(words[100:106], words[106:112], strict=True))
    assert learn(clean + odd)("pasi") == learn(clean)("pasi") == "paʃi"


def test_a_small_clean_sample_keeps_processes_that_one_pair_shows():
    plain = [word for word in lexicon(80, 0, "ptkbdɡzmn") if "ti" not in word][:50]
    rare = [("rata", "lata"), ("mosi", "moʃi"), ("kara", "kara"), ("sona", "sona")]
    grammar = learn([*((word, devoice(word)) for word in plain), *rare])
    assert not grammar.exceptions
    assert grammar.apply_all(["ropa", "pasi", "tare"]) == ["lopa", "paʃi", "tare"]


@pytest.mark.parametrize(
    "rows",
    [
        "θɪŋk+d θɔt",
        "naɪf+z naɪvz",
        "bɹɪŋ+d bɹɔt, tʃaɪld+z tʃɪldɹə̃n, ɑks+z ɑksə̃n",
        "fʊt+z fit, tuθ+z tiθ, ɡus+z ɡis, maʊs+z maɪs, mæn+z mɛ̃n",
        "kip+d kɛpt, slip+d slɛpt, ʃip+z ʃip, dɪɹ+z dɪɹ",
    ],
)
def test_english_irregulars_are_the_only_exceptions(grammars, rows):
    clean = list(fl.read_pairs(grammars / "english" / "pairs.tsv"))
    odd = [tuple(row.split()) for row in rows.split(",")]
    before, after = learn(clean), learn(clean + odd)
    stems = [word.split("+")[0] for word, _ in clean]
    new = [stem + suffix for stem in stems for suffix in ("", "+z", "+d")]
    assert after.apply_all(new) == before.apply_all(new)
    assert missed(after) == set(odd)


@pytest.mark.parametrize("size", [80, 600])
@pytest.mark.parametrize("table", [GREEK, LATIN], ids=["two scripts", "one script"])
def test_a_letter_table_is_a_rule_for_each_letter_despite_mismatched_rows(table, size):
    words = strings(table, size, seed=size)
    pairs = [(word, word.translate(str.maketrans(table))) for word in words]
    odd = [(word + word, form) for word, form in pairs[:3]]
    grammar = learn(pairs + odd)
    entries = {f"{old} -> {' '.join(new) or '∅'}" for old, new in table.items() if old != new}
    assert set(map(str, grammar.rules)) == entries
    assert missed(grammar) == set(odd)


def test_a_letter_seen_once_has_its_rule():
    words = [*strings(GREEK, 300, seed=0), "αϙα"]
    grammar = learn((word, word.translate(str.maketrans(GREEK | {"ϙ": "qu"}))) for word in words)
    assert grammar("ϙεξ") == "queks"


def test_a_letter_table_may_have_exceptions_in_context():
    def romanize(word):
        word = word.replace("γκ", "nκ").replace("ξα", "xα")
        return ("h" * word.startswith("υ") + word).translate(str.maketrans(GREEK))

    words = strings(GREEK, 2500, seed=1)
    grammar = learn((word, romanize(word)) for word in words[:1500])
    assert grammar.apply_all(words[1500:]) == list(map(romanize, words[1500:]))
    assert "ψ -> p s\n" in str(grammar)


@pytest.mark.parametrize("seed", range(4))
def test_a_chain_of_sound_laws_among_many_irregular_words_has_no_contexts(seed):
    laws = str.maketrans({"h": "", "k": "h", "t": "k", "f": "p", "ŋ": "n", "r": "l"})
    rng, words = random.Random(seed), lexicon(380, seed, "ptkfhmnŋlrs")
    forms = [word.translate(laws) for word in words]
    noisy = [spoilt(form, rng) if at % 5 == 0 else form for at, form in enumerate(forms[:80])]
    grammar = learn(zip(words, noisy, strict=False))
    assert "/" not in rules_of(grammar)
    assert grammar.apply_all(words[80:]) == forms[80:]


def test_a_search_that_runs_out_says_so_and_lists_the_rest():
    pairs = [(word, raise_then_devoice(word)) for word in lexicon(1000, seed=4)]
    grammar = learn(pairs, time_budget=1e-3)
    assert len(grammar.exceptions) == sum(grammar(word) != form for word, form in pairs) > 0
    assert "% The search " in str(grammar)
    assert "% The search " not in str(learn(pairs))


def test_the_command_takes_a_time_budget(cli, grammars):
    pairs = grammars / "english" / "pairs.tsv"
    assert "% The search " in cli("learn", pairs, "--learner", "tree", "--time-budget", 1e-6).stdout
    refusal = cli("learn", pairs, "--time-budget", 0)
    assert refusal.exit_code == 1 and "positive number of seconds" in refusal.stderr


def test_noise_stops_at_the_default_budget_with_a_bar_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    bar = tqdm.tqdm
    monkeypatch.setattr(tqdm, "tqdm", lambda *args, **options: bar(*args, **options | {"delay": 0}))
    monkeypatch.setattr(sys, "stderr", Terminal())
    grammar = learn(mismatched(200))
    assert "% of budget" in sys.stderr.getvalue()
    assert "whole budget" in str(grammar) and len(grammar.exceptions) > 190


def test_inexact_rules_give_way_to_keep_the_machine_small(monkeypatch):
    pairs = [(word, raise_then_devoice(word)) for word in lexicon(2500, seed=4)]
    monkeypatch.setattr(tree, "_MOST_ARCS", 30)
    assert not learn(pairs).exceptions
    grammar = learn([*pairs, ("mono", "mena")])
    assert "weakest rules were left out" in str(grammar)
    assert len(grammar.exceptions) == 1 + sum(grammar(word) != form for word, form in pairs) > 1


def test_whole_texts_are_refused_at_once():
    pairs = [(word * (8000 // len(word)), "a" * 8000) for word in lexicon(20, seed=0)]
    with pytest.raises(fl.BudgetError, match="one word on each line"):
        learn(pairs)
