"""What GEN shares with rules: the syllabifier, weight, and the notations of stress."""

import random
import re
from collections import Counter
from dataclasses import replace

import pytest

import fstlearn as fl
from fstlearn import maxent, ot
from fstlearn.segments import Alphabet, SegmentClass
from fstlearn.segments.syllables import POSITIONS, Role, Syllabifier

SEGMENTS = "p t s n l r tː a i aː"
CONSTRAINTS = [
    ot.Ban("Trochee", "[-stress +footinitial]"),
    ot.Ban("FtBin", "[+footinitial +footfinal]"),
    ot.Ban("Parse", "[-footed]"),
    ot.Align("MainRight", "[+headfoot +footfinal]", edge="right"),
    ot.Ban("FeetRight", "[+footed] [-footed]", tier="σ"),
    ot.Ban("Iamb", "[-stress +footfinal]"),
]
SPELLINGS = {
    "digit without 0": "pa2ntispraː1ta",
    "digit": "pa2nti0spraː1ta0",
    "accent": "pàntispráːta",
    "before vowel": "pˌantisprˈaːta",
    "before syllable": "ˌpantisˈpraːta",
}


def stressing(notation, **more):
    gen = ot.Gen(syllables="maximal", feet=True, stress=notation, **more)
    return ot.System(SEGMENTS, CONSTRAINTS, gen)


@pytest.mark.parametrize("declared", [False, True])
def test_maximal_syllables_and_their_weights_are_those_of_rules(declared):
    settings = {
        "onsets": ["s t", "p [+lat]"],
        "diphthongs": "a i",
        "heavy": "{aː, [+coda +syllabic]}",
    }
    gen = ot.Gen(syllables="maximal", **settings if declared else {"heavy": True})
    system, draw = ot.System(SEGMENTS, [ot.Ban("Heavy", "[+heavy]")], gen), random.Random(0)
    syllabifier, of = Syllabifier.for_table(system.features), SegmentClass.of
    if declared:
        glide = SegmentClass((("coda", "+"), ("syl", "+")))
        syllabifier = replace(
            syllabifier,
            onsets=((of("s"), of("t")), (of("p"), of("l"))),
            diphthongs=((of("a"), of("i")),),
            heavy=SegmentClass(among=("aː", glide)),
        )
    for _ in range(150):
        word = ["a", *draw.choices([*system.segments, "a", "i"], k=7)]
        draw.shuffle(word)
        numbers = syllabifier.parse(Alphabet(system.segments).encode_all([word]), system.features)
        (candidate,) = system.all_candidates(word)
        assert [step.prosody.role for step in candidate.steps] == [
            POSITIONS[n].role for n in numbers
        ]
        nuclei = [POSITIONS[n] for n in numbers if POSITIONS[n].role == Role.NUCLEUS]
        assert candidate.violations == (sum(position.weight > 0 for position in nuclei),)


@pytest.mark.parametrize("notation", SPELLINGS)
def test_stress_is_written_in_the_declared_notation(notation, tmp_path):
    system, word, form = stressing(notation), "pantispraːta", SPELLINGS[notation]
    assert system.evaluate(word, system.names) == [form]
    system.grammar(system.names).save(tmp_path / "stress.fstl")
    assert fl.load(tmp_path / "stress.fstl")(word) == form
    assert maxent.fit_pairs(system, [(word, form)], sigma=10).grammar(word) == form
    (spaced,) = system.evaluate("p a n t i s p r aː t a", system.names)
    assert system.split_output(spaced) == system.split_output(form)
    assert system.evaluate(word, ot.learn_from_surface(system, [form]).ranking) == [form]


@pytest.mark.parametrize("notation", list(SPELLINGS)[:-1])
def test_stress_is_read_in_any_notation(notation):
    system = stressing(notation)
    assert {system.split_output(form) for form in SPELLINGS.values()} == {
        system.split_output(SPELLINGS[notation])
    }
    dotted = ["ˌpan.tisˈpraː.ta", "ˌpan.tis.ˈpraː.ta", "pˌan.tis.prˈaː.ta", "pàn.tis.práː.ta"]
    assert len({system.split_output(form) for form in dotted}) == 1
    for form in ("paˈˌta", "pataˈ", "ˈpa1ta"):
        with pytest.raises(fl.FstlearnError, match="one vowel to belong to"):
            system.split_output(form)


def test_a_mark_before_a_syllable_shows_where_it_starts():
    gen = ot.Gen(syllables="C*VC*", feet=True, stress="before syllable")
    system = ot.System(SEGMENTS, CONSTRAINTS, gen)
    assert set(map(str, system.all_candidates("atra", "atˈra"))) == {"at.(ˈra)", "(at.ˈra)"}
    assert len(system.all_candidates("tatatra", "ta.tatˈra")) == 2
    with pytest.raises(fl.FstlearnError, match="another notation"):
        system.split_output("atrá")


def test_marks_before_syllables_add_no_candidates():
    """They are moves of their own, which must not multiply the paths of any other change."""
    edits = {"delete": True, "reorder": True, "fuse": True, "insert": "i", "feet": True}
    constraints = [*CONSTRAINTS, ot.Dep("Dep"), ot.Max("Max"), ot.Linearity("Linearity")]
    digits, signs = (
        ot.System("p t a i", constraints, ot.Gen(syllables="maximal", stress=notation, **edits))
        for notation in ("digit without 0", "before syllable")
    )
    for form in ("ˈpata", "ˌpiˈta", "aˈpi", "ˈapti"):
        first, second = (
            Counter(
                (re.sub("[12ˈˌ]", "", str(c)), c.violations)
                for c in s.all_candidates("pa+ta", form)
            )
            for s in (digits, signs)
        )
        assert first == second and first
