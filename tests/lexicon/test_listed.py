"""What is listed and not derived: exceptions, allomorphs, classes, and copies of the stem."""

import pickle
from itertools import product

import pynini
import pytest

import fstlearn as fl
from fstlearn.lexicon import rules as learner
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, paradigms, stems

VOWELS = "aeiou"


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(learner, "DEFAULT_SECONDS", 2.0)


def learned(words, *gaps):
    """Learn without some cells, and check that the machine itself gives every form, those too."""
    analysis = fl.learn_lexicon({names: words[names] for names in words if names not in gaps})
    fst = pickle.loads(pickle.dumps(analysis)).fst
    for names, form in words.items():
        word = pynini.accep(" ".join(names), token_type=fst.input_symbols())
        assert (word @ fst).string(fst.output_symbols()) == " ".join(form)
    return analysis


def test_an_exception_comes_back_as_attested_and_nothing_else_changes(tmp_path):
    words = paradigms(stems(["CVC"], 6), {"SG": "{}", "PL": "{}+i", "MY": "na+{}"})
    odd = {("s00", "PL"): "lumona", ("MY", "s01"): "purusto"}
    analysis = learned(words | odd)
    assert {x.input: "".join(x.actual) for x in analysis.exceptions} == {x: words[x] for x in odd}
    assert "suppletive" in str(analysis) and analysis.kind == "subsequential"
    fl.export(analysis, tmp_path / "own.rules")
    assert "% s00-PL is an exception: [lumona]" in (tmp_path / "own.rules").read_text("utf-8")
    assert analysis.underlying_forms("lumona") == ["s00 PL"]
    others = [x for n in range(4) for x in product(["s00", "s01", "PL", "MY"], repeat=n)]
    others = [names for names in others if names not in odd]
    assert analysis.apply_all(others) == analysis.regular(others)
    assert analysis.extended({"new-SG": "pam"})("s00-PL") == "lumona"


def test_of_two_variants_the_regular_one_is_given():
    words = paradigms(stems(["CVC"], 6), {"SG": "{}", "PL": "{}+i"})
    analysis = fl.learn_lexicon([*words.items(), (("s00", "PL"), "aba")])
    assert analysis("s00-PL") == words["s00", "PL"]


def test_allomorphs_are_chosen_by_the_segment_before_them():
    def nominative(word):
        return word + ("ka" if word[-1] in VOWELS else "i")

    lexicon, words = stems(["CVC", "CVCV"], 12), {}
    for name, stem in lexicon.items():
        words |= {(name,): stem, (name, "NOM"): nominative(stem), (name, "TOO"): stem + "to"}
        words |= {(name, "PL"): stem + "tul", (name, "PL", "NOM"): nominative(stem + "tul")}
    analysis = learned(words, ("s00", "NOM"), ("s01", "NOM"), ("s03", "PL", "NOM"))
    assert forms(analysis) == lexicon | {"NOM": "i~ka", "PL": "tul", "TOO": "to"}
    assert rule_lines(analysis) == ["i~ka -> k a / [+syl] _", "i~ka -> i"]
    assert analysis.extended({"new-NOM": "moɡeka"})("new-TOO") == "moɡeto"


def test_an_article_is_not_found_by_its_shape():
    nouns = "apel eɡ is ol arm ink tri doɡ buk star banana hand kat snek lion nest".split()  # noqa: SIM905
    words = {(noun,): noun for noun in nouns} | {("THE", noun): "ðə" + noun for noun in nouns}
    words |= {("A", noun): ("ən" if noun[0] in VOWELS else "ə") + noun for noun in nouns}
    analysis = learned(words, ("A", "ol"), ("A", "kat"))
    assert set(forms(analysis)["A"].split("~")) == {"ə", "ən"}
    assert [rule.only_with for rule in analysis.support] == ["A", "A"]


@pytest.mark.parametrize("size", [15, 90])
def test_stems_fall_into_classes(monkeypatch, size):
    monkeypatch.setattr(learner, "_SEARCHED_WORDS", 60)
    monkeypatch.setattr(learner, "_CHECKED_WORDS", 120)
    endings = [("a", "am", "ir"), ("us", "ok", ""), ("a", "am", "ir")]
    words = {
        (name, case): stem + ending
        for number, (name, stem) in enumerate(stems(["CVC", "CVCVC"], size).items())
        for case, ending in zip(["NOM", "ACC", "GEN"], endings[number % 3], strict=True)
    }
    analysis = learned(words, ("s00", "ACC"), ("s01", "GEN"))
    assert forms(analysis)["GEN"] == "ir~∅" and not analysis.exceptions
    assert [analysis.lexicon[name][-1] == "⟨2⟩" for name in ("s00", "s01")] == [False, True]
    assert analysis.extended({"new-ACC": "pumok"})("new-NOM") == "pumus"


def test_a_class_is_not_known_from_the_cell_that_is_held_out():
    lexicon = stems(["CVC", "CVCVC"], 18)
    words = {(name, "SG"): stem for name, stem in lexicon.items()}
    plurals = {name: ["en", "en", "ur"][number % 3] for number, name in enumerate(lexicon)}
    words |= {(name, "PL"): stem + plurals[name] for name, stem in lexicon.items()}
    missed = [miss.input for miss in learned(words).held_out.misses]
    assert missed == [(name, "PL") for name in lexicon if plurals[name] == "ur"]


def test_a_change_in_some_stems_only_is_named_and_listed():
    lexicon = stems(["CVCVC", "CoCVC", "CoC"], 24, o="o")
    words = paradigms(lexicon, {"SG": "{}", "PL": "{}+a", "MY": "{}+as"})
    odd = {(name, "PL"): lexicon[name].replace("o", "e", 1) + "a" for name in [*lexicon][1::3][:6]}
    analysis = learned(words | odd)
    assert not analysis.support and {x.input for x in analysis.exceptions} == odd.keys()
    assert "minor rule o -> e, for 6 stems only" in str(analysis)


@pytest.mark.parametrize("seconds", [2.0, learner.DEFAULT_SECONDS])
def test_a_suppletive_stem_makes_no_rules(monkeypatch, seconds):
    # A longer search finds more ways to spell the odd stems out, and has more to undo.
    monkeypatch.setattr(learner, "DEFAULT_SECONDS", seconds)
    lexicon = stems(["CVC", "CVCVC"], 10)
    past = {"P1": "{}+ebo", "P2": "{}+ebas", "P3": "{}+eba"}
    words = paradigms(lexicon, {"1": "{}+o", "2": "{}+as", "3": "{}+a", "4": "{}+an"} | past)
    odd = paradigms({"s00": "fuj", "s01": "ʃiɡ"}, past)
    analysis = learned(words | odd)
    assert not analysis.support and {x.input for x in analysis.exceptions} == odd.keys()


@pytest.mark.parametrize(("plural", "form"), [("{0}{0}", "⟨stem⟩"), ("{0}-{0}an", "-⟨stem⟩an")])
def test_total_reduplication_is_named(plural, form):
    lexicon, words = stems(["CVC", "CVCV", "CVCVC"], 9), {}
    for name, stem in lexicon.items():
        words |= {(name,): stem, (name, "MY"): stem + "ku", (name, "PL"): plural.format(stem)}
        words[name, "PL", "MY"] = plural.format(stem) + "ku"
    analysis = learned(words, ("s00", "PL"), ("s01", "PL", "MY"))
    assert forms(analysis) == lexicon | {"MY": "ku", "PL": form}
    assert not analysis.support and "PL: total reduplication" in str(analysis)
    assert analysis.extended({"new-PL": plural.format("foli")})("new-MY") == "foliku"


def test_a_gap_has_the_alternant_that_other_stems_have_there():
    lexicon = stems(["CVC", "CVCVC"], 14)
    strong, weak = {"1": "{}+o", "6": "{}+ono"}, {"2": "{}+i", "3": "{}+e", "4": "{}+ate"}
    others = {"s00": "fuʃ", "s01": "xeɡiv", "s02": "zoj", "s03": lexicon["s03"][:-2] + "ɔʒ"}
    words = paradigms(lexicon, strong | weak) | paradigms(others, strong)
    words = {(*sorted(names, reverse=True),): form for names, form in words.items()}
    analysis = learned(words, ("s02", "6"), ("s03", "3"))
    assert not analysis.support and "suppletive /fuʃ/" in str(analysis)
    assert f"stem alternant /{others['s03'][:-2]}" in str(analysis)
    assert analysis.predict("s02-6")[0].rivals == (tuple(lexicon["s02"] + "ono"),)
    assert ("s00", "6") not in [miss.input for miss in analysis.held_out.misses]


def test_irregular_words_do_not_bend_the_rules_of_regular_ones():
    nouns = "kæt dɔɡ bi kʌp bʊk klɪf rif kev bʌs roz dɪʃ pɛn bɛd ʃɪp hɪl mun fan bæt".split()  # noqa: SIM905
    rules = "∅ -> ə / {s, z, ʃ} + _\nz -> s / [-voice] + _"
    words = paradigms({x: x for x in nouns}, {"SG": "{}", "PL": "{}+z"}, rules)
    odd = {"fʊt": "fit", "mæn": "mɛn", "pɛsən": "pipəl", "ʃip": "ʃip"}
    words |= {(x, "SG"): x for x in odd} | {(x, "PL"): plural for x, plural in odd.items()}
    analysis = learned(words)
    assert all(forms(analysis)[noun] == noun for noun in (*nouns, *odd))
    assert {x.input for x in analysis.exceptions} == {(noun, "PL") for noun in odd}


def test_a_segment_that_some_stems_have_only_before_a_suffix_is_theirs():
    lexicon = stems(["CVCe", "CVCeG", "CVCVK"], 15, e="e", G="ɡ", K="ɡnrb", V="aiu")
    analysis = learned(paradigms(lexicon, {"SG": "{}", "PL": "{}+an"}, "ɡ -> ∅ / e _ #"))
    assert forms(analysis) == lexicon | {"SG": "", "PL": "an"} and not analysis.exceptions


@pytest.mark.parametrize(
    ("inflect", "name"),
    [
        (lambda x: x[: 2 + ord(x[0]) % 3] + "xa" + x[2 + ord(x[0]) % 3 :], "an infix -xa-"),
        (lambda x: x[0] + "u" + x[2] + "i" + x[4:].replace("a", "i"), "a pattern of vowels u…i"),
    ],
)
def test_what_cannot_be_stated_is_named_and_gets_no_rules(inflect, name):
    lexicon = stems(["CVCVC" + "VC" * ("infix" in name)], 14, V="a")
    words = paradigms(lexicon, {"SG": "{}", "MY": "{}+na"})
    analysis = learned(words | {(stem, "PL"): inflect(x) for stem, x in lexicon.items()})
    assert not analysis.support and f"PL: {name}" in str(analysis)
    assert analysis.held_out.accuracy < 0.7


@pytest.mark.parametrize(
    ("ergative", "note"),
    [
        (lambda x: x + ("ŋku" if len(x) in (4, 5) else "la"), "/ŋku/ after 2 syllables"),
        (lambda x: ("ma" if len(x) == 3 else "tul") + x, "/ma/ before 1 syllable"),
        (lambda x: x + ("mu" if x[-1] in VOWELS else "ka"), "after ["),
    ],
)
def test_a_new_stem_takes_the_allomorph_for_its_shape(ergative, note):
    lexicon = stems(["CVC", "CVCV", "CVCVC", "CVCVCV", "CVCVCVC"], 25)
    words = paradigms(lexicon, {"ABS": "{}", "ERG": ergative})
    analysis = learned(words, *(x for x in words if "ERG" in x and max(x) >= "s20"))
    assert note in str(analysis) and analysis.held_out.accuracy == 1


@pytest.mark.parametrize("step", [1, -1])
def test_an_allomorph_may_go_by_odd_and_even_syllables(step):
    def essive(stem):
        return "".join([stem, ("dka", "mi")[len(stem) // 2 % 2]][::step])

    lexicon = stems(["CV" * n for n in (2, 3, 4, 5)], 24) | {"six": "ta" * 6, "seven": "lo" * 7}
    words = paradigms(lexicon, {"NOM": "{}", "ESS": essive})
    analysis = learned(words, *((stem, "ESS")[::step] for stem in ("six", "seven")))
    assert "number of syllables" in str(analysis)
    underlying = "".join(analysis.underlying(("seven", "ESS")[::step]))
    assert fl.parse_rules(str(analysis.phonology))(underlying) == essive("lo" * 7)


@pytest.mark.parametrize("others", [{}, {"LOC": "{}+an"}])
def test_a_rule_that_only_a_reduplicant_feeds_is_learned(others):
    lexicon = stems(["CVCVK"], 17, C="ptkmnlsb", K="ptn")
    lexicon |= {"t1": "datin", "t2": "dumit", "t3": "dilat", "t4": "dakip"}
    words = paradigms(lexicon, {"N": "{}"} | others)
    words |= {("FUT", m): x[:2] + x.replace("d", "r") for m, x in lexicon.items()}
    analysis = learned(words, ("FUT", "t4"))
    assert forms(analysis).items() >= lexicon.items() and len(analysis.stems) == len(lexicon)
    assert not analysis.exceptions and not analysis.fixed
    assert ("FUT", "t1") in analysis.held_out.cells


def test_a_stem_outside_the_sample_does_not_take_in_what_its_allomorphs_have_more(monkeypatch):
    monkeypatch.setattr(learner, "_SEARCHED_WORDS", 80)
    monkeypatch.setattr(learner, "_CHECKED_WORDS", 120)
    lexicon = stems(["CVCV", "CVCVC", "CVCV"], 60)

    def after_consonants(more, suffix):
        return lambda stem: stem + more * (stem[-1] not in VOWELS) + suffix

    pairs = {"NOM": ("", ""), "ACC": ("osi", "n"), "GEN": ("osi", "r"), "DAT": ("osi", "k")}
    analysis = learned(paradigms(lexicon, {x: after_consonants(*y) for x, y in pairs.items()}))
    assert lexicon.items() <= forms(analysis).items() and not analysis.exceptions
