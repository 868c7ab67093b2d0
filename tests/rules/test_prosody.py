"""Syllables, stress and tone in rules, against the textbook and the interpreter."""

from itertools import product
from random import Random

import pynini
import pytest

import fstlearn as fl
from fstlearn.rules import all_outputs

SEGMENTS = "segments: t d r n s a aː i . +\n"
LATIN = """
σ[+heavy] -> [+stress] / _ σ #
σ -> [+stress] / _ σ[+light] σ #
σ -> [+stress] / # _ (σ) #
"""
# Each pattern's rules, and the stressed syllables of a word, given whether each is heavy.
PATTERNS = {
    "penult": ("σ -> [+stress] / _ σ #", lambda w: {len(w) - 2}),
    "second": ("σ -> [+stress] / # σ _", lambda w: {1}),
    "latin": (LATIN, lambda w: {0 if len(w) < 3 else len(w) - 3 + w[-2]}),
    "first heavy, else last": (
        "σ[+heavy] -> [+stress] / # σ[+light]* _\nσ -> [+stress] / # σ[+light]* _ #",
        lambda w: {[*w[:-1], True].index(True)},
    ),
    "latin in one rule": (
        "σ -> [+stress] / _ (σ[+light]) (σ) # (leftmost)",
        lambda w: {0 if len(w) < 3 else len(w) - 3 + w[-2]},
    ),
    "last heavy, else first": (
        "σ[+heavy] -> [+stress] (rightmost)\nσ -> [+stress] (leftmost)",
        lambda w: {max(n for n, is_heavy in enumerate(w) if is_heavy or not n)},
    ),
    "odd syllables": ("σ -> [+stress] / # (σ σ)* _", lambda w: set(range(0, len(w), 2))),
    "trochees from the right": (
        "σ -> [+stress] / _ σ[-stress] (output)",
        lambda w: set(range(len(w) - 2, -1, -2)),
    ),
}
NOTATIONS = {
    "before syllable": lambda onset, vowel: f"ˈ{onset}{vowel}",
    "before vowel": lambda onset, vowel: f"{onset}ˈ{vowel}",
    "accent": lambda onset, vowel: f"{onset}á{vowel[1:]}",
}
SYLLABLES = [("t", "a", ""), ("tr", "a", ""), ("n", "aː", ""), ("d", "a", "n")]


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_stress_falls_where_the_textbook_says(pattern, notation):
    rules, stressed = PATTERNS[pattern]
    grammar = fl.parse_rules(f"{rules}\nstress: {notation}\n{SEGMENTS}")
    words = [word for size in range(1, 5) for word in product(SYLLABLES, repeat=size)]
    expected = []
    for word in words:
        places = stressed([vowel + coda != "a" for _, vowel, coda in word])
        expected.append(
            "".join(
                (NOTATIONS[notation](onset, vowel) if n in places else onset + vowel) + coda
                for n, (onset, vowel, coda) in enumerate(word)
            )
        )
    assert grammar.apply_all(["".join(map("".join, word)) for word in words]) == expected


@pytest.mark.parametrize(
    ("rules", "pairs"),
    [
        ("[-son] -> [-voice] / _ $", "badna batna, abla abla, ab.la ap.la, abˈla apˈla"),
        ("σ[+open +stress] -> [+long]", "ˈkata ˈkaːta, káta káːta, kˈata kˈaːta, ˈkanta ˈkanta"),
        ("t -> ɾ / [+stress] _ [-stress]", "ˈbʌtər ˈbʌɾər, ˈbʌ.tər ˈbʌ.ɾər, əˈtæk əˈtæk"),
        ("a -> e / _ i\nstress: accent", "kái kéi, kai kei"),
        ("∅ -> ʔ / $ _ V", "aa ʔaʔa, ta ta"),
        ("σ -> [+stress] / _ σ #\ndots: unless stressed", "katapani ka.taˈpa.ni"),
        ("σ -> [+stress] / _ σ #\nonsets: st", "astata aˈstata, atrata atˈrata"),
        ("σ -> [+stress] / _ σ #\ndiphthongs: ai", "taita ˈtaita, tauta taˈuta"),
        ("σ[+heavy] -> [+stress]\nheavy: [+long]", "tantaːta tanˈtaːta"),
        ("σ -> [+hitone] / σ[+hitone] _\ntone: ˥ ˩", "ma˥tan˩ka˩ ma˥tan˥ka˩"),
        ("σ -> [+hitone] / σ[+hitone] _ (output)\ntone: á à", "mátàkan mátákán"),
        ("σ[+falling] -> [+hitone] / _ σ", "mâtǎkâ mátǎkâ"),
        ("σ[+˧˥] -> [+˥] / _ σ\ntone: ˥ ˧˥ ˥˩", "ma˧˥ta˥˩ka˧˥ ma˥ta˥˩ka˧˥"),
        ("σ[+stress] -> [+long]\nmarks: ' ,", ",kata'ta ,kaːta'taː"),
    ],
)
def test_rules_do_what_they_say(rules, pairs):
    words, outputs = zip(*map(str.split, pairs.split(", ")), strict=True)
    assert fl.parse_rules(rules).apply_all(words) == list(outputs)


def test_arpabet_has_a_digit_on_every_vowel():
    grammar = fl.parse_rules("σ -> [+stress] / _ σ #\nstress: digit")
    assert grammar("B AH N AE N AH") == "B AH0 N AE1 N AH0"


def random_rule(random):
    vowels = ["σ", "σ[+heavy]", "σ[+open]", "σ[+stress]", "σ[-stress]", "σ[+light]*", "(σ σ)*"]
    segments = ["C", "V", "[+coda]", "[+onset]", "[+stress]", "a", "t", "$", "C*", "+", "(C V)"]
    classes = random.choice([vowels, segments])
    left, right = (random.sample(classes, random.choice([0, 1, 1, 2])) for _ in range(2))
    left, right = ["#"] * (random.random() < 0.2) + left, right + ["#"] * (random.random() < 0.2)
    changes = ["V -> [+stress]", "V -> [-stress]", "V -> [+secondary]", "a -> i", "V -> ∅"]
    changes += ["∅ -> i", "∅ -> t", "[+coda] -> ∅", "t -> d", "t r -> <2> <1>"]
    marks = random.choice(["", "", "", "(output)", "(output) (right-to-left)", "(optional)"])
    if "[" in (change := random.choice(changes)).partition("->")[2]:
        marks = random.choice([marks, "(leftmost)", "(rightmost)"])
    return f"{change} / {' '.join(left)} _ {' '.join(right)} {marks}"


@pytest.mark.parametrize("notation", ["before syllable", "before vowel", "accent"])
def test_machines_do_what_the_interpreter_does(notation):
    random, compared = Random(notation), 0
    while compared < 8:
        rules = "\n".join(random_rule(random) for _ in range(random.randint(1, 2)))
        dots = random.choice(["kept", "kept", "everywhere"])
        try:
            grammar = fl.parse_rules(
                f"{rules}\nstress: {notation}\ndots: {dots}\nsegments: t d r a aː i . +"
            )
        except fl.FstlearnError as error:
            assert "$" in str(error)
            continue
        symbols, compared = [*grammar.input_alphabet, *"tra" * 2], compared + 1
        again = fl.parse_rules(str(grammar))
        for _ in range(15):
            word = tuple(random.choices(symbols, k=random.randint(0, 6)))
            expected = all_outputs(grammar.rules, word)
            assert set(grammar.outputs(word)) == expected, (str(grammar), word)
            assert all_outputs(again.rules, word) == expected, (str(grammar), word)


def test_a_stress_grammar_is_saved_and_exported(tmp_path):
    grammar = fl.parse_rules(LATIN + SEGMENTS + "onsets: tr, st\nheavy: [+long]")
    grammar.save(tmp_path / "latin.fstl")
    loaded = fl.load(tmp_path / "latin.fstl")
    assert str(loaded) == str(grammar)
    for word, output in [("tastaːta", "taˈstaːta"), ("tatanta", "ˈtatanta")]:
        assert loaded(word) == (pynini.accep(word) @ loaded.to_fst("byte")).string() == output


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("V -> [+heavy]", "follows from the segments"),
        ("σ -> [+stress] / _ t", "counts syllables"),
        ("a -> e / {$, t} _", "by itself"),
        ("a -> e / ˈ t _\nstress: before syllable", r"Write \[\+primary\]"),
        ("a -> e\nstress: bold", "expected one of"),
        ("a -> e\nstress: accent\ntone: á", "two meanings"),
        ("σ[+˧˥] -> [+hitone]", "list the tone ˧˥"),
        ("a -> e\nmarks: '\nstress: accent", "before the syllable or the vowel"),
    ],
)
def test_slips_are_refused_with_the_reason(rules, message):
    with pytest.raises(fl.FstlearnError, match=message):
        fl.parse_rules(rules)
