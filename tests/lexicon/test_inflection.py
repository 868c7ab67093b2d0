"""Learning to inflect, on small invented languages."""

import json
import pickle
import re
from itertools import cycle
from random import Random

import pytest

import fstlearn as fl
from fstlearn.lexicon.inflection.parsing import Triple, parse


def stems(count, seed, consonants="ptkbmnslr", vowels="aeiou", codas=("", "", "k", "l")):
    random, found = Random(seed), {}
    while len(found) < count:
        syllables = (
            random.choice(consonants) + random.choice(vowels) for _ in range(random.randint(2, 3))
        )
        found["".join(syllables) + random.choice(codas)] = None
    return list(found)


def words_of(language, lemmas):
    return [((lemma, tags), form) for lemma in lemmas for tags, form in language(lemma).items()]


def learn(words):
    return fl.learn_lexicon(words, "inflection")


def wrong(inflector, words):
    return [(cell, form) for cell, form in words if inflector.inflect(*cell) != form]


DEVICES = {
    "infix -al- ": lambda s: {"V;PL": s[0] + "al" + s[1:]},
    "circumfix ka-…-an": lambda s: {"N;ABST": f"ka{s}an"},
    "reduplication C₁V₁-": lambda s: {"V;FUT": s[:2] + s},
    "reduplication C₁V₁C₂-": lambda s: {"N;PL": s[:3] + s},
    "reduplication C₁umV₁-": lambda s: {"V;PROG": s[0] + "um" + s[1] + s},
    "metathesis": lambda s: {"N;INDF": s[1] + s[0] + s[2:]},
    "after a vowel": lambda s: {"N;ACC": s + ("rul" if s[-1] in "aeiou" else "ga")},
    "if the number of vowels is 2": lambda s: {
        "N;ERG": s + ("ngu" if len(re.findall("[aeiou]", s)) == 2 else "yu")
    },
    "prefix Will␣-": lambda s: {"V;FUT": f"Will {s}"},
}


@pytest.mark.parametrize("printed", DEVICES)
def test_a_device_is_named_and_carried_to_new_stems(printed):
    lemmas = stems(90, seed=1)
    inflector = learn(words_of(DEVICES[printed], lemmas[:40]))
    assert printed in str(inflector)
    assert wrong(inflector, words_of(DEVICES[printed], lemmas[40:])) == []


def plural(stem):
    return stem + ("iz" if stem[-1] in "szʃʒ" else "s" if stem[-1] in "ptkf" else "z")


def negative(stem):
    return {"p": "im", "b": "im", "m": "im", "k": "iŋ", "g": "iŋ"}.get(stem[0], "in") + stem


@pytest.mark.parametrize(
    ("make", "seen", "unseen", "printed"),
    [
        (plural, "ptkbdmnlszʃ", "fgʒ", "after a sibilant"),
        (negative, "pbtdnslk", "mgr", "before a dorsal"),
        (lambda s: s + "ыи"[s[-1] in "кгх"], "птбдмнкг", "хрс", "-и"),
    ],
)
def test_an_allomorph_goes_with_letters_of_its_class_that_no_lemma_has(make, seen, unseen, printed):
    def words(letters, count):
        vowels = "аоу" if "п" in seen else "aeiou"
        middles = stems(count, 4, seen, vowels, [""])
        lemmas = [x + vowels[0] + middle + x for x, middle in zip(cycle(letters), middles)]
        return words_of(lambda s: {"N;PL": make(s)}, lemmas)

    inflector = learn(words(seen, 44))
    assert wrong(inflector, words(unseen, 30)) == []
    assert printed in str(inflector)


def test_odd_and_even_syllables_are_counted_past_the_longest_lemma():
    def essive(stem):
        return {"N;ESS": stem + ("dta", "n")[len(stem) // 2 % 2]}

    short = stems(120, 7, codas=[""])
    lemmas = [a + b * (n % 2) for n, (a, b) in enumerate(zip(short[:40], short[40:], strict=False))]
    inflector, new = learn(words_of(essive, lemmas)), [x * 3 + "ka" for x in short[80:]]
    assert wrong(inflector, words_of(essive, new)) == []
    assert "if the number of vowels is odd" in str(inflector)


def test_other_forms_tell_a_theme_vowel_where_few_lemmas_have_the_same_two_cells():
    random, suffixes = Random(0), stems(40, 11, "nsmr")
    words = []
    for stem in stems(250, 9, codas="klt"):
        theme = stem + random.choice("aiu")
        words.append([((stem, f"N;{x.upper()}"), theme + x) for x in random.sample(suffixes, 3)])
    inflector = learn([word for own in words for word in own[:2]])
    assert len(wrong(inflector, [own[2] for own in words])) < 25


COPIES = {
    "an empty onset": lambda s: {"V;FUT": re.match("[^aeiou]?.", s)[0] + s},
    "the penult": lambda s: {"V;PL": re.sub("(..)(..)$", r"\1\1\2", s)},
    "a medial consonant": lambda s: {"V;INT": re.sub("([aeiou])(.)", r"\1\2\2", s, count=1)},
}


@pytest.mark.parametrize("copied", COPIES)
def test_a_copy_need_not_start_with_the_first_consonant(copied):
    lemmas = stems(120, seed=3, codas=[""])
    if copied == "an empty onset":
        lemmas[::10] = [lemma[1:] for lemma in lemmas[::10]]
    inflector, new = learn(words_of(COPIES[copied], lemmas[:40])), lemmas[40:]
    assert wrong(inflector, words_of(COPIES[copied], new)) == []
    for cell, form in words_of(COPIES[copied], new[:8]):
        assert cell in inflector.analyse(form, guess=True)


def test_a_word_is_taken_apart_into_what_makes_it_again():
    """In kaakit, ka- looks like the copy in kakanu, but a copy there would be a- alone."""
    lemmas = [*stems(20, 3, codas=[""]), "akit"]
    words = [Triple(x, "V;FUT", ("ka" if x == "akit" else x[:2]) + x) for x in lemmas]
    made = [exponence.apply(x) for x, exponence in zip(lemmas, parse(words), strict=True)]
    assert made == [word.form for word in words]


def test_letters_that_the_data_lacks_are_kept_and_copied():
    inflector = learn(
        words_of(lambda s: {"V;FUT": s[:2] + s}, stems(20, 2, "птклмн", "аиоу", [""]))
    )
    assert inflector.inflect("Жэба", "V;FUT") == "ЖэЖэба"


def test_a_particle_leaves_its_verb():
    def verbs(some):
        pairs = zip(cycle(["an", "auf", "", "mit"]), some)
        return [((f"{p}{x}en", "V;PRS;3"), f"{x}t {p}".strip()) for p, x in pairs]

    lemmas = stems(60, 10, "ptkbslr")
    inflector = learn(verbs(lemmas[:40]))
    assert wrong(inflector, verbs(lemmas[40:])) == []
    assert "the particle moves to the end" in str(inflector)


def agglutinative(stem):
    vowel = "e" if stem[-1] in "ei" else "o"
    numbers, owners = (
        {"SG": "", "PL": f"k{vowel}"},
        {"PSS1": "mi", "PSS2": f"t{vowel}", "PSS3": "sa"},
    )
    cases = {"NOM": "", "DAT": f"n{vowel}k", "ABL": f"r{vowel}l"}
    return {
        f"N;{n};{p};{c}": stem + numbers[n] + owners[p] + cases[c]
        for n in numbers
        for p in owners
        for c in cases
    }


def test_unseen_combinations_of_tags_are_predicted():
    words, unseen = (
        words_of(agglutinative, stems(40, 3, codas=[""])),
        ("N;PL;PSS2;ABL", "N;SG;PSS1;DAT"),
    )
    inflector = learn(Random(0).sample([w for w in words if w[0][1] not in unseen], 300))
    new = words_of(agglutinative, stems(10, 4, codas=[""]))
    assert wrong(inflector, [word for word in new if word[0][1] in unseen]) == []
    assert re.search(r"PL : SG +k[eo] : ∅", str(inflector))


def test_a_known_form_tells_the_class():
    endings = [("us", "i", "orum"), ("a", "e", "ek"), ("is", "en", "ta")]
    words = [
        ((stem, tags), stem + ending)
        for number, stem in enumerate(stems(60, 5))
        for tags, ending in zip(("N;NOM", "N;GEN", "N;PL"), endings[number % 3], strict=True)
    ]
    inflector = learn(words[:120] + words[120::3])
    assert wrong(inflector, words[120:]) == []
    assert len(inflector.sections["Inflection classes"]) == 3

    # A new lemma's class is a guess of one in three, and the inflector says so.
    (right, tested), known = inflector.held_out["shape"], inflector.held_out["other forms"]
    assert right < 0.6 * tested
    assert known[0] > 0.95 * known[1]
    guess, sure = inflector.judge("zomu", "N;GEN"), inflector.judge(*words[121][0])
    assert {guess.form, *guess.rivals} >= {"zomui", "zomue", "zomuen"}
    assert (guess.basis, sure.basis) == ("shape", "other forms")
    assert guess.right / guess.tested < 0.6 < 0.95 < sure.right / sure.tested


@pytest.fixture(scope="module")
def verbs():
    def regular(s):
        return {"V;PRS;1": s + "o", "V;PST;1": s + "dim", "V;PST;2": s + "dis"}

    irregular = {"V;PRS;1": "goo", "V;PST;1": "wendim"}
    variants = [(("lern", "V;PST;1"), "lerntim"), (("lern", "V;PST;1"), "lerndim")]
    return learn(words_of(regular, stems(20, 6)) + words_of(lambda _: irregular, ["go"]) + variants)


def test_attested_forms_come_back_and_suppletion_spreads(verbs):
    assert verbs.paradigm("go") == {"V;PRS;1": "goo", "V;PST;1": "wendim", "V;PST;2": "wendis"}
    assert verbs.sections["Suppletion"] == [("go", "V;PST;1", "wendim")]
    assert verbs.outputs("lern+V;PST;1") == ["lerntim", "lerndim"]
    assert verbs.predictions()["go", "V;PST;2"].form == "wendis"


def test_a_derivation_names_each_operation(verbs):
    inflector = learn(
        words_of(lambda s: {"V;PST": f"ne{s[0]}al{s[1:-2]}t"}, [s + "en" for s in stems(12, 9)])
    )
    steps = inflector.derivation("dimoken+V;PST")
    assert [form for _, form in steps] == ["dalimoken", "dalimokt", "nedalimokt"]
    assert steps[1][0] == "suffix -t in place of -en"
    assert verbs.derivation("go+V;PST;2")[-1][1] == "wendis"


def test_forms_are_analysed(verbs):
    assert verbs.analyse("wendis") == [("go", "V;PST;2")]
    assert verbs.analyse("lerndim") == [("lern", "V;PST;1")]
    assert verbs.analyse("zapdis") == []
    assert verbs.analyse("zapdis", guess=True) == [("zap", "V;PST;2")]


def test_it_is_a_grammar_that_is_saved_and_pickled(verbs, tmp_path):
    verbs.save(tmp_path / "verbs.fstl")
    words = ["go+V;PST;2", ("zap", "2;PST;V"), "zap+V;NEG", "zap"]
    for copy in (verbs, fl.load(tmp_path / "verbs.fstl"), pickle.loads(pickle.dumps(verbs))):
        assert copy.apply_all(words) == ["wendis", tuple("zapdis"), None, None]
        assert copy.n_best("mulo+V;PST;1") == verbs.n_best("mulo+V;PST;1")
        assert str(copy) == str(verbs)


@pytest.mark.parametrize(
    ("lemma", "tags", "message"),
    [
        ("go", "V;PSST", "Did you mean 'PST'"),
        ("", "V;PST;1", "not a lemma"),
        ("go", ";", "no word|No word"),
        ("a" * 101, "V", "limit"),
    ],
)
def test_a_bad_request_is_refused(verbs, lemma, tags, message):
    with pytest.raises(fl.FstlearnError, match=message):
        verbs.inflect(lemma, tags)


@pytest.mark.parametrize(
    "words", [[], [("CAT-PL", "cats")], [(("cat", "N;PL"), "")], [(("cat", ";"), "cats")]]
)
def test_bad_data_is_refused(words):
    with pytest.raises(fl.FstlearnError):
        learn(words)


def test_one_word_is_enough():
    assert learn([(("cat", "N;PL"), "cats")]).inflect("dog", "N;PL") == "dogs"


def test_the_command_inflects_a_file_and_reports_bad_lines(verbs, cli, tmp_path):
    verbs.save(model := tmp_path / "verbs.fstl")
    (tmp_path / "asked.tsv").write_text("go\tV;PST;2\nzap\t\tV;PRS;1\nzap\tV;FUT\n")
    result = cli("inflect", model, "-i", tmp_path / "asked.tsv")
    assert result.stdout == "go\twendis\tV;PST;2\nzap\tzapo\tV;PRS;1\nzap\t\tV;FUT\n"
    assert result.exit_code == 1
    assert "line 3: No word of the data has the feature 'FUT'" in result.stderr


def test_the_command_says_how_far_to_trust_a_form(verbs, cli, tmp_path):
    verbs.save(model := tmp_path / "verbs.fstl")
    assert cli("inflect", model, "--trust", "lern", "V;PST;1").stdout == (
        "lerntim\tattested; or lerndim\n"
    )
    (found,) = json.loads(cli("inflect", model, "--trust", "--json", "zap", "V;PRS;1").stdout)
    assert (found["form"], found["basis"]) == ("zapo", "shape")
    assert found["right"] > 0.8 * found["tested"] > 0


def test_bench_runs_a_split_of_triples(cli, tmp_path):
    for part, seed in (("train", 7), ("test", 8)):
        words = words_of(lambda s: {"V;PST": f"ge{s}t", "V;FUT": f"wird {s}"}, stems(8, seed))
        lines = (f"{lemma}\t{form}\t{tags}\n" for (lemma, tags), form in words)
        (tmp_path / f"deu_{part}.tsv").write_text("".join(lines))
    (run,) = json.loads(cli("bench", "-t", tmp_path, "--json").stdout)["runs"]
    assert (run["learner"], run["accuracy"]) == ("inflection", 1)


def test_a_split_of_pairs_may_have_a_column_of_lemmas(tmp_path):
    for part in ("train", "test"):
        (tmp_path / f"{part}.tsv").write_text(
            "lemma\tinput\toutput\nbad\tbad\tbat\nrad\trada\trada\n"
        )
    (split,) = fl.bench.splits(tmp_path / "train.tsv")
    assert split.data.train[0] == (tuple("bad"), tuple("bat"))
