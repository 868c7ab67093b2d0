"""The syllabifier, as arrays and as a machine, against a plain one and against known parses."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import pynini
import pytest

import fstlearn as fl
from fstlearn.machines.syllabifier import syllabifier_arcs
from fstlearn.machines.text.tokens import linear_fst
from fstlearn.segments import SegmentClass
from fstlearn.segments.syllables import POSITIONS, Phonotactics, Position, Role, Syllabifier

SYMBOLS = ["t", "s", "r", "tː", "a", "i", "aː", ".", "ˈ", "+"]
VOWELS, MARKS = ("a", "i", "aː"), (".", "ˈ", "+")


def dotted(syllabifier, word):
    alphabet = fl.Alphabet.discover([word])
    numbers = syllabifier.parse(alphabet.encode_all([word]), fl.ipa_features(alphabet))
    parsed = zip(alphabet.split(word), map(POSITIONS.__getitem__, numbers), strict=True)
    return "".join("." * at.initial + segment for segment, at in parsed if at.role)[1:]


@pytest.mark.parametrize(
    "parse", ["in.te.ɡrum", "ma.ɡis.ter", "at.las", "eks.tra", "strɛŋθs", "po.e.ta", "a.pli.kwa"]
)
def test_the_default_maximizes_onsets_by_sonority(parse):
    assert dotted(Syllabifier.for_table(fl.ipa_features("a")), parse.replace(".", "")) == parse


def test_dots_and_stress_marks_are_followed():
    default = Syllabifier.for_table(fl.ipa_features("a"))
    words = ["ab.la", "at.a", "aˈspa", "atˈa", "a.stakra"]
    assert [dotted(default, w) for w in words] == ["ab.la", "at.a", "a.spa", "a.ta", "a.sta.kra"]


def plain_parse(word, onsets, diphthongs, extrametrical):
    """The same definition, a syllable at a time."""
    sounds = [place for place, symbol in enumerate(word) if symbol not in MARKS]

    def is_broken(before, after):
        between = word[before + 1 : after]
        is_weak = word[after] in VOWELS and word[before] not in VOWELS
        return "." in between or ("ˈ" in between and not is_weak)

    broken = {after for before, after in pairwise(sounds) if is_broken(before, after)}
    nuclei, last_vowel, starts = [], None, [0]
    for n, place in enumerate(sounds):
        if word[place] in VOWELS:
            pair = (word[sounds[n - 1]], word[place])
            if not (nuclei[-1:] == [n - 1] and pair in diphthongs and place not in broken):
                if nuclei:
                    cuts = range(last_vowel + 1, n + 1)
                    marked = [cut for cut in cuts if sounds[cut] in broken]
                    tails = {cut: tuple(word[p] for p in sounds[cut:n]) for cut in cuts}
                    legal = [cut for cut in cuts if tails[cut] in {(), *onsets}]
                    starts.append(marked[-1] if marked else legal[0])
                nuclei.append(n)
            last_vowel = n
    positions, peaks = [Position()] * len(word), nuclei or [len(sounds) - 1.5]
    for (start, end), peak in zip(pairwise([*starts, len(sounds)]), peaks, strict=True):
        geminate = [word[p] for p in sounds[end : end + 1] if word[p] == "tː"]
        coda = [word[p] for p in sounds[max(int(peak + 1), start) : end]] + geminate
        moras = len(coda) - (end == len(sounds) and any(s in extrametrical for s in coda[-1:]))
        weight = min(2, moras + (bool(nuclei) and word[sounds[peak]] == "aː"))
        for n in range(start, end):
            role = Role(2 + (n > peak) - (n < peak))
            closed = any(symbol not in VOWELS for symbol in coda)
            positions[sounds[n]] = Position(role, n == start, n == end - 1, closed, weight)
    return positions


@pytest.mark.parametrize("seed", range(8))
def test_arrays_and_machine_agree_with_a_plain_parse(seed):
    random, table, alphabet = Random(seed), fl.ipa_features(SYMBOLS), fl.Alphabet(SYMBOLS)
    onsets = {
        tuple(random.choices(SYMBOLS[:4], k=random.randint(1 + seed % 2, 3))) for _ in range(6)
    }
    diphthongs = {tuple(random.choices(VOWELS, k=2)) for _ in range(seed % 5)}
    extrametrical = SYMBOLS[: 2 * (seed % 3)]
    syllabifier = replace(
        Syllabifier.for_table(table),
        onsets=tuple(tuple(map(SegmentClass.of, onset)) for onset in onsets),
        diphthongs=tuple(tuple(map(SegmentClass.of, pair)) for pair in diphthongs),
        extrametrical=SegmentClass.of(*extrametrical),
    )
    if all(len(onset) > 1 for onset in onsets):
        onsets |= {(consonant,) for consonant in SYMBOLS[:4]}
    weights = [3] * 7 + [1] * 3
    words = [tuple(random.choices(SYMBOLS, weights, k=random.randrange(10))) for _ in range(400)]
    expected = [plain_parse(word, onsets, diphthongs, extrametrical) for word in words]
    numbers = syllabifier.parse(alphabet.encode_all(words), table)
    assert [POSITIONS[n] for n in numbers] == [at for parse in expected for at in parse]

    labels, written = range(1, len(SYMBOLS) + 1), range(1, len(POSITIONS) + 1)
    machine = syllabifier_arcs(Phonotactics(syllabifier, table), labels, written).to_fst().arcsort()
    for word, parse in zip(words, expected, strict=True):
        paths, found = pynini.compose(linear_fst(alphabet.encode(word)), machine).paths(), []
        while not paths.done():
            found.append([POSITIONS[label - 1] for label in paths.olabels()])
            paths.next()
        assert found == [parse], word


def test_coda_devoicing_is_subsequential_though_a_word_may_have_no_vowel():
    grammar = fl.parse_rules("[-son +coda] -> [-voice]\nsegments: a b p d t r")
    assert grammar.apply_all(["bdrabd", "bdd", "abda", "abra"]) == ["bdrapt", "bdt", "apda", "abra"]
    assert fl.verify(grammar).subsequential
