"""Where several analyses fit, the one that a phonologist would sign is chosen."""

import pytest

import fstlearn as fl
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, paradigms, stems, textbook_table

INDONESIAN = """lempar məlempar, rasa mərasa, wakil məwakil, masak məmasak, nikah mənikah,
ɡambar məŋɡambar, kirim məŋirim, dəŋar məndəŋar, tulis mənulis, bantu məmbantu, pukul məmukul,
ambil məŋambil, isi məŋisi, undaŋ məŋundaŋ, pilih məmilih, taŋkap mənaŋkap, kata məŋata,
bawa məmbawa, doroŋ məndoroŋ"""


def test_nasal_substitution_has_one_prefix_and_bare_stems():
    rows = [row.split() for row in INDONESIAN.split(",")]
    words = {(bare,): bare for bare, _ in rows} | {("ACT", bare): form for bare, form in rows}
    analysis = fl.learn_lexicon(words)
    assert forms(analysis) == {bare: bare for bare, _ in rows} | {"ACT": "məŋ"}
    new = {"bəli": "məmbəli", "potoŋ": "məmotoŋ", "tari": "mənari", "ɡali": "məŋɡali"}
    new |= {"lihat": "məlihat", "kənal": "məŋənal"}
    extended = analysis.extended({bare: bare for bare in new})
    assert {bare: "".join(extended(("ACT", bare))) for bare in new} == new


def harmonizing(back, front):
    """Return a suffix that agrees with the last vowel of its stem."""
    return lambda stem: stem + (front if stem.rstrip("ptkmnlsbdr")[-1] in "ie" else back)


@pytest.mark.parametrize("table", [lambda _: None, textbook_table], ids=["IPA", "a textbook's"])
def test_one_rule_fills_in_every_suffix_and_leaves_disharmonic_stems_alone(table):
    lexicon = stems(["CVC", "CVCVC"], 24, V="aɯei")
    pairs = {"PL": ("lar", "ler"), "DAT": ("a", "e"), "ACC": ("ɯ", "i"), "ABL": ("dan", "den")}
    suffixes = {"NOM": "{}"} | {name: harmonizing(*pair) for name, pair in pairs.items()}
    words = paradigms(lexicon, suffixes)
    analysis = fl.learn_lexicon(words, features=table(words))
    assert len(rule_lines(analysis)) == 1 and not analysis.exceptions
    assert lexicon.items() <= forms(analysis).items()
    assert forms(analysis)["PL"] == "l{a,e}r"
    extended = analysis.extended({"basket": "sepet", "book": "kitap"})
    assert ["".join(extended((m, "DAT"))) for m in ("basket", "book")] == ["sepete", "kitapa"]


@pytest.mark.parametrize(
    ("rule", "shapes"),
    [
        ("σ -> [+stress] / _ (σ) # (leftmost)", ["CVC", "CVCVC", "CVCVCVC"]),
        ("σ -> [+stress] / _ (σ[+light]) (σ) # (leftmost)", ["CVC", "CVCVC", "CVCVNC", "CVCVCVC"]),
    ],
)
def test_regular_stress_is_a_rule_and_is_in_no_morpheme(rule, shapes, tmp_path):
    lexicon, suffixes = stems(shapes, 12, N="n"), {"NOM": "{}", "GEN": "{}+a", "INS": "{}+ami"}
    analysis = fl.learn_lexicon(paradigms(lexicon, suffixes, rule))
    assert rule_lines(analysis) == [rule] and not analysis.notes
    assert forms(analysis) == lexicon | {"NOM": "", "GEN": "a", "INS": "ami"}
    analysis.save(tmp_path / "stress.fstl")
    truth = fl.parse_rules(rule)
    extended = fl.load(tmp_path / "stress.fstl").extended({"new-NOM": truth("patakelemin")})
    assert "".join(extended("new-GEN")) == truth("patakelemina")


def test_vowels_that_reduce_are_pieced_together_from_where_they_are_stressed():
    rules = "σ -> [+stress] / _ (σ) # (leftmost)\n[+syl -stress] -> ə"
    lexicon, suffixes = stems(["CVCVC"], 10), {"NOM": "{}", "GEN": "{}+ə", "INS": "{}+amə"}
    analysis = fl.learn_lexicon(paradigms(lexicon, suffixes, rules))
    assert lexicon.items() <= forms(analysis).items()
    assert rule_lines(analysis)[1:] == ["[-stress] -> ə"]


def test_stress_that_no_shape_foretells_stays_in_the_stems():
    lexicon = stems(["CSVCVC", "CVCSVC"], 10, S="ˈ")
    analysis = fl.learn_lexicon(paradigms(lexicon, {"NOM": "{}", "GEN": "{}+a", "INS": "{}+ami"}))
    assert lexicon.items() <= forms(analysis).items() and not rule_lines(analysis)


def named(text):
    return {stem: stem for stem in text.split()}


def test_no_rule_pays_by_leaving_clusters_that_no_word_has_in_the_lexicon():
    lexicon = named(
        "piʃena netale notoxo jakapa kamale sitoko malapa tolina wenase kopilo hepaka saloke"
    )
    syncope = "[+syl] -> ∅ / # [-syl] [+syl] [-syl] _ [-syl] [+syl]"
    affixes = {"HE": "{}+ʔ", "THEM": "we+{}", "PROG": "{}+noʔ"}
    analysis = fl.learn_lexicon(paradigms(lexicon, affixes, syncope))
    assert lexicon.items() <= forms(analysis).items() and len(rule_lines(analysis)) == 1


@pytest.mark.parametrize(
    ("text", "suffixes", "rules"),
    [
        (
            "ruk noɡ mux ʒen rib kos vod rek dux sox lip ɡor",
            ["", "+a", "+e", "+u"],
            "[+syl] -> [+long] / _ [-syl] #",
        ),
        (
            "kan tavol libr amik pan kart vin fil pont kamin salat port",
            ["+o", "+ino", "+etto"],
            "σ -> [+stress] / _ (σ) # (leftmost)\nσ[+stress +open] -> [+long]",
        ),
    ],
)
def test_length_that_a_rule_foretells_is_not_stored(text, suffixes, rules):
    affixes = {f"A{number}": "{}" + suffix for number, suffix in enumerate(suffixes)}
    analysis = fl.learn_lexicon(paradigms(named(text), affixes, rules))
    assert named(text).items() <= forms(analysis).items()
    assert rule_lines(analysis) == rules.split("\n")


def test_one_rule_raises_both_mid_vowels():
    lexicon = named("kote pilo mase tanu ribi selo dupe kamo lani ɡoru fike nabo tula")
    rule, suffixes = "[+syl -low] -> [+high] / _ #", {"NOM": "{}", "GEN": "{}+n", "ESS": "{}+na"}
    assert rule_lines(fl.learn_lexicon(paradigms(lexicon, suffixes, rule))) == [rule]


def test_a_rule_that_only_ever_turns_one_segment_into_another_names_it():
    lexicon = named("flos mos ros jus krus ɡlis fur sol mur kanal pater ren")
    suffixes = {"NOM": "{}", "GEN": "{}+is", "ABL": "{}+e", "DIM": "{}+kulus"}
    analysis = fl.learn_lexicon(paradigms(lexicon, suffixes, "s -> r / [+syl] _ [+syl]"))
    extended = analysis.extended({"duk-NOM": "duk", "tus-NOM": "tus"})
    assert ["".join(extended((m, "GEN"))) for m in ("duk", "tus")] == ["dukis", "turis"]


@pytest.mark.parametrize(("most", "few"), ["dt", "td"])
def test_a_stem_that_its_words_leave_open_follows_the_others(most, few):
    lexicon = {name: stem + most for name, stem in stems(["CVCV"], 8).items()}
    lexicon |= named(f"lu{few} kob nab lop mal sin")
    words = paradigms(lexicon, {"SG": "{}", "PL": "{}+a"}, "[-son] -> [-voice] / _ #")
    analysis = fl.learn_lexicon(words | {("new", "SG"): "rit"})
    [plural] = analysis.predict("new-PL")
    assert ["".join(x) for x in (plural.form, *plural.rivals)] == [f"ri{most}a", f"ri{few}a"]


def test_a_stem_follows_those_that_only_its_missing_word_would_tell_apart():
    lexicon = stems(["CVCVC"], 8, C="tkmnlsr") | named("mibl satr nabr kodl tugn lebr roptn")
    voiced = {name: stem[:2] + "dbg"[n % 3] + "t" for n, (name, stem) in enumerate(lexicon.items())}
    lexicon |= {f"v{name}": stem for name, stem in [*voiced.items()][:6]} | {"new": "lazt"}
    rules = "∅ -> a / [-syl] _ [-syl] #\n[-son] -> [-voice] / _ [-voice]"
    words = paradigms(lexicon, {"M": "{}", "F": "{}+a", "PL": "{}+i"}, rules)
    del words["new", "M"]
    words |= paradigms({"s": "musa"}, {"M": "{}", "F": "{}+a"}) | {("z", "M"): "zon"}
    assert "".join(fl.learn_lexicon(words)("new-M")) == "lazat"


def test_a_stem_may_have_a_form_that_only_its_gap_would_show():
    lexicon = stems(["CVCVCV"], 10, C="ptkmns") | named("mikl satr napr kotl tukn lepr sokm")
    words = paradigms(lexicon, {"SG": "{}", "PL": "{}+o"}, "∅ -> i / [-syl] _ [-syl] #")
    analysis = fl.learn_lexicon(words | {("new", "SG"): "ratin"})
    assert "".join(analysis("new-PL")) == "ratno"


def test_a_vowel_that_breaks_up_a_cluster_is_not_given_to_the_stem():
    lexicon = stems(["CVC", "CVCVC", "CVCV"], 30, C="pkmnlsbr") | named("pod totad pet helte")
    suffixes = {"INF": "{}+en", "3SG": "{}+t", "PTCP": "{}+tam"}
    analysis = fl.learn_lexicon(paradigms(lexicon, suffixes, "∅ -> e / {t, d} + _ t"))
    assert lexicon.items() <= forms(analysis).items() and not analysis.exceptions


def test_a_vowel_that_never_alternates_is_stored_however_common_it_is():
    lexicon = stems(["CVCV", "CVCVCV"], 40, V="aaaiu")
    analysis = fl.learn_lexicon(paradigms(lexicon, {"PST": "{}+ki", "FUT": "{}+mu", "IMP": "{}+n"}))
    assert not rule_lines(analysis) and lexicon.items() <= forms(analysis).items()


def test_an_echo_vowel_is_inserted_and_not_deleted_by_accidents_of_shape():
    lexicon = named("nirɡ baɡl hokl ɡudb tesm dikr sabn kusr tal lum sir bahal kefet dolon")
    echo = "αback βhigh γlow δround εtense"
    rule = f"∅ -> i[{echo}] / V[{echo}] C _ C {{#, C}}"
    analysis = fl.learn_lexicon(
        paradigms(lexicon, {"SG": "{}", "PL": "{}+o", "DEF": "{}+ta"}, rule)
    )
    assert lexicon.items() <= forms(analysis).items() and len(rule_lines(analysis)) == 1


def test_one_umlaut_is_listed_and_its_stem_stored_as_it_is_alone():
    lexicon = named("taɡ volk veɡ ros raub leid lob land rat brav hof")
    words = paradigms(lexicon, {"SG": "{}", "PL": "{}+ə"}, "[-son] -> [-voice] / _ #")
    analysis = fl.learn_lexicon(words | {("hof", "PL"): "høfə"})
    assert lexicon.items() <= forms(analysis).items()
    assert [word.input for word in analysis.exceptions] == [("hof", "PL")]
