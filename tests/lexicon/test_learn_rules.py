import json
import pickle
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pynini
import pytest

import fstlearn as fl
from fstlearn.base.tables import read_table
from fstlearn.lexicon import Paradigms
from fstlearn.lexicon import rules as learner
from fstlearn.lexicon.report import rule_lines
from fstlearn.lexicon.search import strategy

LANGUAGES = Path(__file__).parents[2] / "grammars" / "invented_languages"
# Enough for these small problems. The count of work runs out long before the clock would.
SECONDS = 4.0

DEVOICING = [
    (morphemes, form)
    for stem, bare, plural in map(
        str.split,
        [
            "CLUB klup klubi",
            "BODY trup trupi",
            "ICE lot lodi",
            "CAT kot koti",
            "CART vos vozi",
            "NOSE nos nosi",
            "HOUSE dom domi",
        ],
    )
    for morphemes, form in [((stem,), bare), ((stem, "PL"), plural)]
]


@pytest.fixture(scope="module", autouse=True)
def small_budget():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learner, "DEFAULT_SECONDS", SECONDS)
        yield


@cache
def learned(name):
    return fl.learn_lexicon(fl.read_paradigms(LANGUAGES / f"{name}.tsv"))


@pytest.fixture(scope="module")
def devoicing(small_budget):
    return fl.learn_lexicon(DEVOICING)


@pytest.mark.parametrize("name", sorted(path.stem for path in LANGUAGES.glob("*.rules")))
def test_the_lexicon_behind_each_invented_language_is_recovered(name):
    analysis = learned(name)
    truth = dict(row.cells for row in read_table(LANGUAGES / f"{name}.lexicon.tsv").rows[1:])
    assert not analysis.exceptions
    assert {m: "".join(form) for m, form in analysis.lexicon.items() if form} == truth


def test_gaps_are_filled_as_the_true_rules_would():
    analysis, truth = learned("lengthening"), fl.read_rules(LANGUAGES / "lengthening.rules")
    predictions = analysis.predictions()
    assert set(predictions) == {("lake", "DAT"), ("oak", "PL"), ("road", "SG"), ("sea", "DAT")}
    for morphemes, form in predictions.items():
        assert "".join(form) == truth("".join(analysis.underlying(morphemes)))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("lengthening", "counterbleeding"),
        ("epenthesis", "bleeding"),
        ("apocope", "feeding"),
        ("apocope", "counterfeeding"),
    ],
)
def test_an_ordering_is_named_and_its_witness_needs_it(name, kind):
    analysis = learned(name)
    [ordering] = [ordering for ordering in analysis.orderings if ordering[:3] == (1, 2, kind)]
    first, second = rule_lines(analysis)
    swapped = fl.parse_rules(f"{second}\n{first}\n+ -> ∅", analysis.rules.features)
    assert swapped(analysis.underlying(ordering.witness)) != analysis(ordering.witness)


def test_the_analysis_is_its_lexicon_composed_with_its_printed_rules(devoicing):
    assert rule_lines(devoicing) == ["[-son] -> [-voice] / _ #"]
    assert devoicing.underlying(("CLUB", "PL")) == tuple("klub+i")
    assert devoicing("CLUB") == "klup" and devoicing("CLUB-PL") == devoicing("CLUB PL") == "klubi"
    assert fl.equivalent(fl.parse_rules(str(devoicing.phonology)), devoicing.phonology)
    fst = devoicing.fst
    for morphemes, form in DEVOICING:
        word = pynini.accep(" ".join(morphemes), token_type=fst.input_symbols())
        assert (word @ fst).string(fst.output_symbols()) == " ".join(form)


def test_a_derivation_has_a_row_for_each_rule():
    rows = learned("lengthening").derivation("wolf-SG", "wolf-PL").rows
    assert [row[1:] for row in rows[1:]] == [
        ("/lub/", "/lub+i/"),
        ("luːb", "—"),
        ("luːp", "—"),
        ("[luːp]", "[lubi]"),
    ]


def test_names_and_the_order_of_words_make_no_difference(devoicing):
    names = {name: f"m{99 - index}" for index, name in enumerate(devoicing.lexicon)}
    words = [(tuple(map(names.get, morphemes)), form) for morphemes, form in DEVOICING]
    random.Random(0).shuffle(words)
    renamed = fl.learn_lexicon(words)
    assert renamed.lexicon == {names[name]: form for name, form in devoicing.lexicon.items()}
    assert rule_lines(renamed) == rule_lines(devoicing)


def test_homophones_are_not_ordered_by_their_names():
    def stems(first, second):
        words = [(first, "rat"), (f"{first}-PL", "radi"), (second, "rat"), (f"{second}-PL", "rati")]
        return Paradigms.from_pairs(words).slots[0]

    assert stems("A", "B") == stems("B", "A")[::-1]


def test_suppletion_is_an_exception_and_not_a_rule():
    analysis = fl.learn_lexicon([*DEVOICING, (("MAN",), "mesik"), (("MAN", "PL"), "luduni")])
    assert rule_lines(analysis) == ["[-son] -> [-voice] / _ #"]
    assert [tuple(e) for e in analysis.exceptions] == [
        (("MAN", "PL"), tuple("luduni"), tuple("mesiki"))
    ]


def test_a_rival_derives_the_same_words_from_other_forms():
    # Every stem ends in t, so the d may be the stem's or the suffix's.
    stems = {"A": "ba", "B": "lo", "C": "mi", "D": "nu"}
    words = [w for s, f in stems.items() for w in [((s,), f + "t"), ((s, "PL"), f + "di")]]
    analysis = fl.learn_lexicon(words)
    rival = next(rival for rival in analysis.rivals if rival.lexicon)
    assert all("".join(analysis.lexicon[name]) != form for name, form in rival.lexicon)
    lexicon = {m: "".join(form) for m, form in analysis.lexicon.items()} | dict(rival.lexicon)
    rules = fl.parse_rules("\n".join([*rival.rules, "+ -> ∅"]), analysis.rules.features)
    assert [rules("+".join(map(lexicon.get, m))) for m, _ in words] == [form for _, form in words]


def test_a_new_stem_is_inferred(devoicing):
    assert devoicing.infer({("NEW", "PL"): "snobi"}) == tuple("snob")
    assert devoicing.infer([("NEW", "snop"), ("NEW-PL", "snobi")]) == tuple("snob")
    assert devoicing.infer({"NEW": "snop"}) == tuple("snop")
    with pytest.raises(fl.FstlearnError, match="No underlying form of NEW gives 'snob'"):
        devoicing.infer({"NEW": "snob"})
    with pytest.raises(fl.FstlearnError, match="one morpheme that the lexicon lacks"):
        devoicing.infer({"CAT": "kot"})


def test_a_new_affix_may_be_empty(devoicing):
    assert devoicing.infer({"CLUB-ACC": "klup", "CAT-ACC": "kot"}) == ()
    assert devoicing.extended({"CLUB-ACC": "klup"})("ICE-ACC") == "lot"


def test_a_stem_is_pieced_together_from_two_forms():
    words = {("NEW",): "lumət", ("NEW", "POSS"): "ləmitən"}
    assert learned("reduction").infer(words) == tuple("lumit")


def test_rules_extend_to_the_segments_of_new_stems(devoicing):
    wider = devoicing.extended({("HORN", "PL"): "roɡi", ("SEA",): "mar"})
    assert (wider("HORN"), wider("SEA-PL"), wider("CLUB")) == ("rok", "mari", "klup")


def test_an_analysis_is_saved_whole(tmp_path):
    analysis = learned("epenthesis")
    analysis.save(tmp_path / "model.fstl")
    for copy in (fl.load(tmp_path / "model.fstl"), pickle.loads(pickle.dumps(analysis))):
        assert (str(copy), copy.lexicon) == (str(analysis), analysis.lexicon)
        assert copy.derivation() == analysis.derivation()
        assert copy.infer({"NEW-F": "loda"}) == tuple("lod")


def test_names_are_text_in_a_notebook():
    html = fl.learn_lexicon([(("<b>",), "pa"), (("<b>", "PL"), "pat")])._repr_html_()
    assert "&lt;b&gt;" in html and "<b>" not in html


def interrupt_before(monkeypatch, owner, name):
    original = getattr(owner, name)

    def interrupted(*arguments):
        # Numba turns an exception from a signal handler into another, so none may be raised.
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt as error:
            raise SystemError from error
        return original(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


@pytest.fixture
def usual_ctrl_c():
    # A process started in the background inherits a Ctrl-C that is ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("owner", "step", "has_rules"),
    [(strategy.LexiconSearch, "_from_a_base", True), (learner, "first_lexicons", False)],
)
def test_an_interrupt_returns_the_best_so_far(monkeypatch, usual_ctrl_c, owner, step, has_rules):
    interrupt_before(monkeypatch, owner, step)
    analysis = fl.learn_lexicon(DEVOICING)
    assert bool(rule_lines(analysis)) == has_rules != bool(analysis.exceptions)
    assert "stopped early" in str(analysis)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_interrupt_after_the_search_loses_nothing(monkeypatch, usual_ctrl_c, devoicing):
    interrupt_before(monkeypatch, learner, "stated")
    assert str(fl.learn_lexicon(DEVOICING)) == str(devoicing)


def test_a_second_interrupt_gives_up(monkeypatch, usual_ctrl_c):
    monkeypatch.setattr("fstlearn.induction.budget._SAME_INTERRUPT_SECONDS", 1e-9)
    monkeypatch.setattr(learner, "_analysis", lambda *_: signal.raise_signal(signal.SIGINT))
    interrupt_before(monkeypatch, learner, "first_lexicons")
    with pytest.raises(KeyboardInterrupt):
        fl.learn_lexicon(DEVOICING)


def test_learning_in_another_thread(devoicing):
    with ThreadPoolExecutor() as pool:
        assert str(pool.submit(fl.learn_lexicon, DEVOICING).result()) == str(devoicing)


def test_with_no_time_there_is_still_an_analysis():
    analysis = fl.learn_lexicon(DEVOICING, time_budget=1e-9)
    missed = [names for names, form in DEVOICING if analysis.regular([names]) != [tuple(form)]]
    assert missed and sorted(missed) == [exception.input for exception in analysis.exceptions]
    assert "whole budget" in str(analysis)
    with pytest.raises(fl.FstlearnError, match="positive number of seconds"):
        fl.learn_lexicon(DEVOICING, time_budget=-1)


def test_large_data_is_searched_on_a_sample(monkeypatch):
    monkeypatch.setattr(learner, "_SEARCHED_WORDS", 60)
    monkeypatch.setattr(learner, "_CHECKED_WORDS", 200)
    chooser = random.Random(0)
    stems = {
        f"S{n}": "".join(map(chooser.choice, ["ptkmnl", "aiu", "pbtdszmn"])) for n in range(300)
    }
    devoiced = str.maketrans("bdz", "pts")
    words = [((name,), form.translate(devoiced)) for name, form in stems.items()]
    words += [((name, "PL"), form + "i") for name, form in stems.items()]
    analysis = fl.learn_lexicon([*words, (("S0", "RARE"), stems["S0"] + "un")])
    lexicon = {name: "".join(form) for name, form in analysis.lexicon.items()}
    assert lexicon == stems | {"PL": "i", "RARE": "un"}


@pytest.mark.parametrize(
    "words",
    [
        [(("A",), "a")],
        [(("A", "A"), "papa"), (("A",), "pa")],
        [(("A",), "1"), (("A", "B"), "12"), (("C",), "3"), (("C", "B"), "32")],
        [(("A",), ""), (("A", "B"), "t")],
    ],
)
def test_odd_but_regular_data_needs_no_rule(words):
    analysis = fl.learn_lexicon(words)
    assert not rule_lines(analysis)
    assert [analysis(morphemes) for morphemes, _ in words] == [tuple(form) for _, form in words]


def test_the_command(cli, tmp_path):
    table, new, model = (tmp_path / name for name in ("words.csv", "new.csv", "model.fstl"))
    rows = "club,klup,klubi body,trup,trupi ice,lot,lodi cat,kot,koti cart,,vozi nose,nos,nosi"
    table.write_text("\n".join(["stem,SG,PL", *rows.split()]))
    new.write_text("stem,PL\nrat,nadi\n")
    arguments = ["learn-lexicon", table, "--predict", "--derivations"]
    facts = json.loads(cli(*arguments, "--new-stems", new, "-o", model, "--json").stdout)
    assert facts["lexicon"]["rat"] == list("nad") and facts["exceptions"] == []
    assert (["rat", "SG"], list("nat")) in [
        (x["morphemes"], x["form"]) for x in facts["predictions"]
    ]
    assert cli("apply", model, input="cart-SG\n").stdout.strip() == "vos"
    printed = cli(*arguments).stdout
    assert all(part in printed for part in ("/klub/", "[klup]", "cart-SG  vos"))


@pytest.mark.parametrize("plural", ["ba{}", "ba{}ni"])
def test_new_stems_take_their_inflections_on_the_same_sides(cli, tmp_path, plural):
    table, new = tmp_path / "words.csv", tmp_path / "new.csv"
    rows = [f"{stem.upper()},{stem},{plural.format(stem)}" for stem in ("tem", "kol", "lus", "mit")]
    table.write_text("\n".join(["stem,SG,PL", *rows]))
    new.write_text(f"stem,PL\nrat,{plural.format('sok')}\n")
    facts = json.loads(cli("learn-lexicon", table, "--new-stems", new, "--json").stdout)
    assert facts["lexicon"]["rat"] == list("sok")


def test_a_textbook_problem(shared_data):
    folder = shared_data / "paradigms"
    words = fl.read_paradigms(folder / "Odden_3.2_Polish.tsv")
    analysis = fl.learn_lexicon(words, features=fl.read_features(folder / "features.tsv"))
    gold = dict(row.cells for row in read_table(folder / "Odden_3.2_Polish.gold.tsv").rows[1:])
    assert {name: " ".join(form) for name, form in analysis.lexicon.items()} == gold
