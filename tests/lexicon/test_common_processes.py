"""Processes that many languages have get the rules that grammars give. Words are model-written."""

import pytest

import fstlearn as fl
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, paradigms


def learned(text, frames, rules):
    """Return the rules, once they are seen to derive every word from these stems and affixes."""
    lexicon = {stem: stem for stem in text.split()}
    analysis = fl.learn_lexicon(paradigms(lexicon, frames, rules))
    affixes = {name: frame.format("").strip("+") for name, frame in frames.items()}
    assert forms(analysis) == lexicon | affixes and not analysis.exceptions
    return rule_lines(analysis)


@pytest.mark.parametrize(
    ("text", "frames", "rule"),
    [
        (
            "ʃams qamar nur bajt dar kitab raɡul tin walad samak zajt film madina hawa suq",
            {"BARE": "{}", "DEF": "ʔal+{}", "IN": "fi+{}"},
            "l [+cor] -> <2> <2>",
        ),
        (
            "haz kar bot lab nap kut ruha fa hajo kapu dob ablak fal ban",
            {"NOM": "{}", "INS": "{}+val", "IN": "{}+ban"},
            "[-syl] v -> <1> <1>",
        ),
    ],
)
def test_total_assimilation_is_one_rule(text, frames, rule):
    assert learned(text, frames, rule) == [rule]


def test_a_consonant_that_doubles_is_not_given_to_an_affix():
    text, frames = "pap tak lal men kik sas rer nun dot", {"A": "{}", "B": "a+{}", "C": "ka+{}"}
    assert len(learned(text, frames, "[-syl] -> <1> <1> / # a _")) == 1


@pytest.mark.parametrize(
    ("text", "suffix", "rule"),
    [
        (
            "dan ɡor kart rus polon asur prus somx berʒen apxaz tatar ɡerman kim",
            "uri",
            "r -> l / r []* _",
        ),
        (
            "nav mort reɡ sol mil popul lun flor plur fat liber vit aŋɡul litor sekul",
            "alis",
            "l -> r / l _ (tier {l, r})",
        ),
    ],
)
def test_liquids_that_dissimilate_from_afar_make_no_classes_or_lists(text, suffix, rule):
    assert learned(text, {"NOM": "{}+us", "PL": "{}+a", "ADJ": "{}+" + suffix}, rule) == [rule]


def test_syncope_and_a_consonant_in_hiatus_are_two_rules():
    text = "bukas kapit tubos posod laman damit sunod putol takip talab bili dipa polo"
    rules = "∅ -> h / V + _ V\nV -> ∅ / V C _ C + V"
    frames = {"BARE": "{}", "IN": "{}+in", "AN": "{}+an"}
    assert "∅ -> h / [+syl] _ [+syl]" in learned(text, frames, rules)


def test_labials_and_velars_are_palatalized_by_one_rule():
    text = "ɡrib sad ɡlaz duʃ roɡ bok sok zub trup kot nos stol dom"
    rules = "[-syl] -> [+high -back] / _ e"
    assert learned(text, {"NOM": "{}", "DAT": "{}+u", "LOC": "{}+e"}, rules) == [rules]


def test_a_suffix_has_no_consonant_that_is_there_only_to_set_off_a_rule():
    text = "mot kas fad ɡaz sat ɡid kar dok ɡon tab sar ɡad bis wak"
    rules = "{t, s, d, z} -> {ʧ, ʃ, ʤ, ʤ} / _ {i, e}"
    learned(text, {"SG": "{}+a", "PL": "{}+i", "DIM": "{}+e", "GEN": "{}+an"}, rules)


def test_stops_and_fricatives_become_palatal_and_not_the_other_way():
    text = "kak od tat mat nom jom asob tor kaɡ has kas uk mot ir"
    rules = "{t, d} -> {ʦ, z} / _ u\n{t, s, d} -> {ʧ, ʃ, ʤ} / _ i"
    learned(text, {"PRS": "{}+u", "POL": "{}+imas", "NEG": "{}+anai", "IMP": "{}+e"}, rules)


def test_variables_that_can_do_only_one_thing_are_spelt_out():
    text = "pat tip kos tul fis lemb mas kak fuk tan min ŋom som pum kot"
    frames = {"PST": "{}+a", "PASS": "{}+wa", "APPL": "{}+ila", "REC": "{}+ana"}
    rule = "l -> n / [+nasal] _ (tier [-syl])"
    assert learned(text, frames, rule) == [rule]


@pytest.mark.parametrize(
    ("text", "frames", "rule"),
    [
        (
            "pal tol kur baf daf ɡan mu ler tux pax kin sik",
            {"BARE": "{}", "MY": "ni+{}", "PL": "men+{}"},
            "{k, p, t} -> {x, f, r} / [+syl] _ [+syl]",
        ),
        (
            "rek noɡ mux ɡor kob sos vod lat sil ʒab map kas",
            {"NOM": "{}+a", "ACC": "{}+o", "DAT": "{}+e", "INS": "{}+ami"},
            "{d, k, r, t, x, ɡ} -> {ʤ, ʦ, ʒ, ʧ, ʃ, z} / [+syl] _ e",
        ),
    ],
)
def test_changes_that_share_a_context_but_no_features_are_one_list(text, frames, rule):
    assert learned(text, frames, rule) == [rule]


def test_a_change_of_many_features_in_few_segments_is_written_as_a_list():
    text, rule = "mu ki li ku tu bu mi pat kos lin", "{i, u} -> {j, w} / _ [+syl]"
    frames = {"A": "{}+ana", "B": "{}+eɡo", "C": "{}+ntu", "D": "{}+lima"}
    assert learned(text, frames, rule) == [rule]


def test_a_nasal_vowel_is_a_vowel_and_a_nasal_and_no_n_is_inserted():
    text = "bon plɛn fin ɡram brun sɛk dur vil san nul kan mal pur tom"
    rule = "[+syl] [+nasal] -> [+nasal] / _ #"
    assert learned(text, {"M": "{}", "F": "{}+ə", "N": "{}+ite"}, rule) == [rule]


def test_suffixes_keep_the_consonants_and_vowels_that_only_some_stems_let_them_have():
    text = "kak kaɡ tor mat jom tob kas tabe mi oki nom kat jak hak isoɡ kar job hos ne"
    frames = {"PRS": "ru", "NEG": "anai", "VOL": "joo", "COND": "reba", "INF": "itai"}
    rules = "{r, j} -> ∅ / C + _\nV -> ∅ / V + _\nt -> ʦ / _ u\n{t, s} -> {ʧ, ʃ} / _ i"
    assert len(learned(text, {name: "{}+" + x for name, x in frames.items()}, rules)) == 4


def test_a_prefix_keeps_a_nasal_that_seldom_has_its_own_place():
    text = "pukul tulis kirim sapu bata dapat ɡali ambil ikut lihat rasa masak pilih buka ukur"
    frames = {"BARE": "{}", "ACT": "məŋ+{}", "PASS": "di+{}", "AG": "pəŋ+{}"}
    rules = """ŋ -> m / _ + {p, b}
        ŋ -> n / _ + {t, d, s}
        [-voice] -> ∅ / [+nasal] + _
        ŋ -> ∅ / _ + [-syl +son]"""
    assert not any("tier" in rule for rule in learned(text, frames, rules))


def test_syncope_deletes_a_vowel_and_does_not_read_as_deleting_a_syllable():
    text, rule = "notoxo netale pisena naxase jamaxa kalako mitisa", "[+syl] -> ∅ / # σ _"
    frames = {"A": "{}+no", "B": "we+{}", "C": "ke+{}", "D": "{}+ʔ"}
    assert learned(text, frames, rule) == [rule]


def test_umlaut_is_not_turned_round_by_asking_that_no_high_vowel_follow():
    text = "ɡast hut ton bank fus kopf bal tiʃ berɡ wolf hand brif zon"
    frames = {"SG": "{}", "PL": "{}+i", "DAT": "{}+a", "GEN": "{}+as"}
    learned(text, frames, "{a, o, u} -> {ɛ, ø, y} / _ C* i")


def test_a_value_that_the_context_names_is_no_variable():
    text = "xat dub xil kop hud max mut bok mek taxul"
    rules = "i -> u / u C* + C* _\na -> o / o C* + C* _"
    [rule] = learned(text, {"A": "{}+hin", "B": "{}+al"}, rules)
    assert rule.count("+back") == 2 and "{" not in rule


@pytest.mark.parametrize("rule", ["a -> o / o _ (tier [+syl])", "i -> u / u _ (tier [+syl])"])
def test_harmony_that_changes_one_vowel_names_it(rule):
    text = "xat dub xil kop doz hud ɡop max ɡij mut bok sal mek"
    assert learned(text, {"A": "{}+hin", "B": "{}+al"}, rule) == [rule]


@pytest.mark.parametrize(
    ("text", "suffixes", "rule"),
    [
        (
            "bet kal dum sip rak mon tul fes nat lik pom sar",
            "ta la mi sa ki a",
            "[-syl αF] -> ∅ / _ [-syl αF]",
        ),
        (
            "tapa kisi doro bulu sene muɡ pel lani tivo suka",
            "a in u ot es",
            "[+syl αF] [+syl αF] -> [+long]",
        ),
        (
            "tapl kisn dorm bul sen muɡr pelk lan tiv sukt ɡodn",
            "a in u",
            "∅ -> [αF] / [-syl] _ [-syl] # & [αF] _ (tier [+syl])",
        ),
    ],
)
def test_the_same_segment_twice_takes_one_variable(text, suffixes, rule):
    frames = {"BARE": "{}"} | {suffix.upper(): "{}+" + suffix for suffix in suffixes.split()}
    assert learned(text, frames, rule) == [rule]


def test_prefixes_keep_the_vowels_that_become_glides():
    text = "ok es it ak um kon tum ɣeɲ sel ðiɲ lim"
    frames = {"INF": "ko+{}", "WE": "to+{}", "THEY": "ba+{}", "I": "ne+{}"}
    rules = ["{e, o} -> {j, w} / _ [+syl]", "a -> ∅ / _ [+syl]"]
    assert sorted(learned(text, frames, "\n".join(rules))) == sorted(rules)


def test_suffixes_are_read_off_the_stems_whose_vowels_do_not_contract():
    text = "tima nika hora file poie kale delo zelo lu paideu ɡraf leɡ"
    frames = {suffix.upper(): "{}+" + suffix for suffix in ("omen", "ete", "on", "e", "so")}
    rules = "a e -> aː\na o -> oː\ne e -> eː\ne o -> uː\no o -> uː\no e -> uː"
    assert "[+syl -high] [+syl -high] -> [+long]" in learned(text, frames, rules)
