"""Learning rules of syllables, stress and tone, from words made by functions of their own."""

import re
from random import Random
from unicodedata import normalize

import pytest

import fstlearn as fl

ONSETS = [*"ptkdsmnl", "pr", "tr", "kr"]
RHYMES = [*"aeiou" * 2, "aː", "iː", "an", "es", "im"]
MARKS = {
    "before syllable": lambda onset, rhyme, level: ["", "ˈ", "ˌ"][level] + onset + rhyme,
    "before vowel": lambda onset, rhyme, level: onset + ["", "ˈ", "ˌ"][level] + rhyme,
    "accent": lambda onset, rhyme, level: fl.segments.normalize(
        onset + rhyme[0] + ["", "\u0301", "\u0300"][level] + rhyme[1:]
    ),
}


def words(count, lengths, seed=0):
    random = Random(seed)
    return [
        [(random.choice(ONSETS), random.choice(RHYMES)) for _ in range(random.choice(lengths))]
        for _ in range(count)
    ]


def written(word, stress=None, notation="before syllable", dot=""):
    levels = ((stress or {}).get(at, 0) for at in range(len(word)))
    return dot.join(MARKS[notation](*s, level) for s, level in zip(word, levels, strict=True))


def latin(word, heavy=("aː", "iː", "an", "es", "im")):
    return {max(len(word) - 3 + (len(word) > 1 and word[-2][1] in heavy), 0): 1}


def first_heavy_else_last(word):
    return {next((at for at, (_, rhyme) in enumerate(word) if rhyme[1:]), len(word) - 1): 1}


def trochees(word):
    return dict.fromkeys(range(0, len(word) - 1, 2), 2) | {0: 1}


def trochees_from_the_right(word):
    return dict.fromkeys(range(len(word) - 2, -1, -2), 2) | {max(len(word) - 2, 0): 1}


def learned(pair_of, learner="tree", lengths=(2, 3, 4, 5), **options):
    """Return a grammar that is right on new words, both shorter and longer."""
    grammar = fl.learn(list(map(pair_of, words(200, lengths))), learner, **options)
    inputs, outputs = zip(*map(pair_of, words(200, range(1, 10), seed=1)), strict=True)
    assert grammar.exceptions == (), str(grammar)
    assert grammar.apply_all(inputs) == list(outputs), str(grammar)
    return grammar


@pytest.mark.parametrize(
    ("pattern", "notation"),
    [
        (latin, "before vowel"),
        (first_heavy_else_last, "accent"),
        (trochees, "before syllable"),
        (trochees_from_the_right, "accent"),
    ],
)
def test_stress_is_learned_and_written_as_the_data_has_it(pattern, notation):
    grammar = learned(lambda word: (written(word), written(word, pattern(word), notation)))
    assert len(grammar.rules) <= 4 and "hitone" not in str(grammar)
    word = written(words(1, [7])[0])
    assert fl.parse_rules(str(grammar))(word) == grammar(word)


def test_latin_stress_reads_as_in_a_textbook_despite_irregular_words():
    sample = words(300, range(1, 6))
    stresses = [{len(w) - 1: 1} if n % 25 == 0 else latin(w) for n, w in enumerate(sample)]
    pairs = [(written(w), written(w, stress)) for w, stress in zip(sample, stresses, strict=True)]
    [rule] = fl.learn(pairs, "tree").rules
    assert str(rule) == "σ -> [+stress] / _ (σ[+light]) (σ) # (leftmost)"


def is_heavy(syllable):
    return len(syllable[1]) > 1


def last_iamb(word):
    heads = []
    for at, syllable in enumerate(word):
        heads += [at] * (is_heavy(syllable) or (at > 0 and at - 1 not in heads))
    return {max(heads, default=0): 1}


def first_heaviest(word):
    weights = [("ː" in rhyme, len(rhyme)) for _, rhyme in word[:-1] or word]
    return {weights.index(max(weights)): 1}


def most_sonorous_of_two(word):
    places = range(max(len(word) - 2, 0), len(word))
    return {max(places, key=lambda at: "iueoa".index(word[at][1][0]) // 2): 1}


def initial_dactyl(word):
    secondary = [0] * (len(word) > 3) + [*range(len(word) - 4, 1, -2)]
    return dict.fromkeys(secondary, 2) | {max(len(word) - 2, 0): 1}


def equal_trochees(word):
    return dict.fromkeys(trochees(word), 1)


@pytest.mark.parametrize(
    "pattern", [last_iamb, first_heaviest, most_sonorous_of_two, initial_dactyl, equal_trochees]
)
def test_hidden_feet_scales_and_two_directions_take_few_rules(pattern):
    grammar = learned(lambda w: (written(w), written(w, pattern(w))), lengths=range(2, 9))
    assert len(grammar.rules) <= 3


def test_stress_may_follow_a_morpheme_boundary():
    def pair(word):
        cut = Random(str(word)).randrange(len(word))
        prefix = written(word[:cut]) + "+" * bool(cut)
        return prefix + written(word[cut:]), prefix + written(word[cut:], {0: 1})

    learned(pair)


def test_short_light_words_may_have_no_stress_but_a_few_clitics_get_no_rule():
    def pair(word):
        return written(word), written(word, latin(word) if word[1:] or is_heavy(word[0]) else {})

    learned(pair, lengths=(1, *range(2, 6), *range(2, 6)))
    sample = words(300, range(2, 6))
    stresses = [{} if len(w) == 2 and w[0][1] == "i" else latin(w) for w in sample]
    pairs = [(written(w), written(w, stress)) for w, stress in zip(sample, stresses, strict=True)]
    assert len(fl.learn(pairs, "tree").rules) == 1


@pytest.mark.parametrize("notation", ["before syllable", "before vowel"])
def test_an_apostrophe_that_only_outputs_have_is_stress(notation):
    typed = str.maketrans("ˈˌ", "',")
    grammar = learned(lambda w: (written(w), written(w, trochees(w), notation).translate(typed)))
    assert len(grammar.rules) == 2 and fl.parse_rules(str(grammar))("tatatata").count(",") == 1


def test_an_apostrophe_that_inputs_have_or_few_words_is_a_symbol():
    texts = [written(word) for word in words(100, (2, 3))]
    ejectives = [(f"k'a{text}", f"k'e{text}") for text in texts]
    glottalized = [(text, text.replace("ka", "k'a")) for text in texts]
    for pairs in (ejectives, glottalized):
        grammar = fl.learn(pairs, "tree")
        assert grammar.exceptions == () and "stress" not in str(grammar)


def test_a_mark_may_be_joined_to_the_first_segment_of_its_syllable():
    def spaced(text):
        return " ".join(re.findall("[ˈˌ]?.ː?", text))

    grammar = learned(lambda w: (spaced(written(w)), spaced(written(w, trochees(w)))))
    assert fl.parse_rules(str(grammar))("a t a p r a t a") == "ˈa t a ˌp r a t a"


def test_stresses_that_are_adjacent_are_not_taken_for_tones():
    def pair(word):
        stress = {at: 1 for at, syllable in enumerate(word) if is_heavy(syllable) or not at}
        return written(word), written(word, stress, "accent")

    assert "tone" not in str(learned(pair))


@pytest.mark.parametrize(
    ("weak", "strong", "space"),
    [
        ("{}", "{}1", " "),
        ("{}0", "{}1", " "),
        ("{}", "ˈ{}", ""),
        ("{}", "ˈ{}", " "),
        ("{}", "{}́", ""),
    ],
)
def test_latin_stress_over_weights_is_input_strictly_local(weak, strong, space):
    def pair(word):
        weights = ["LH"[is_heavy(syllable)] for syllable in word]
        marked = ((strong if n in latin(word) else weak).format(x) for n, x in enumerate(weights))
        return space.join(weights), fl.segments.normalize(space.join(marked))

    grammar = learned(pair)
    assert len(grammar.rules) == 1 and fl.verify(grammar).isl


def test_feet_over_weights_are_not_taken_for_diphthongs():
    def pair(word):
        weights = ["LH"[is_heavy(syllable)] for syllable in word]
        marked = (f"{x}{trochees(word).get(n, '')}" for n, x in enumerate(weights))
        return " ".join(weights), " ".join(marked)

    assert "diphthongs" not in str(learned(pair))


def test_the_vowels_of_another_script_are_those_that_bear_stress():
    letters = str.maketrans("ptkdsmnlraeiou", "пткдсмнлраеиоу", "ː")

    def pair(word):
        stressed = written(word, {max(len(word) - 2, 0): 1}, "accent")
        return tuple(normalize("NFD", x).translate(letters) for x in (written(word), stressed))

    assert len(learned(pair).rules) == 1


def test_a_long_vowel_outweighs_a_coda_in_a_syllable_that_has_both():
    grammar = learned(lambda word: (written(word), written(word, first_heaviest(word))))
    assert grammar("tanpaːnta") == "tanˈpaːnta"


def test_clusters_that_begin_words_and_add_no_weight_are_onsets():
    def pair(word):
        word = [({"d": "st", "kr": "sk"}.get(o, o), r.replace("s", "n")) for o, r in word]
        stress = latin(word, ("aː", "iː", "an", "en", "im"))
        return written(word), written(word, stress, "accent")

    assert learned(pair).apply_all(["tatasta", "tatakta"]) == ["tátasta", "tatákta"]


def test_a_final_consonant_may_be_extrametrical(tmp_path):
    def pair(word):
        onset, rhyme = word[-1]
        word = [*word[:-1], (onset, rhyme.replace("es", "est"))]
        last = len(word) - 1
        return written(word), written(word, {max(last - (rhyme not in ("aː", "iː", "es")), 0): 1})

    grammar = learned(pair)
    grammar.save(tmp_path / "stress.fstl")
    assert len(grammar.rules) == 1 and "extrametrical: [-syl]" in str(grammar)
    for copy in (fl.load(tmp_path / "stress.fstl"), fl.parse_rules(str(grammar))):
        assert copy.apply_all(["patan", "patant"]) == ["ˈpatan", "paˈtant"]


def test_a_y_that_is_always_beside_a_vowel_is_a_glide():
    def pair(word):
        return tuple(x.replace("d", "y") for x in (written(word), written(word, latin(word))))

    assert len(learned(pair).rules) == 1


def test_what_is_heavy_is_learned():
    grammar = learned(lambda w: (written(w), written(w, latin(w, ("aː", "iː", "an", "im")))))
    assert "heavy: {[+long +nucleus], [+son +coda]}" in str(grammar)


def test_a_vowel_written_twice_is_one_syllable():
    def doubled(text):
        return text.replace("aː", "aa").replace("iː", "ii")

    learned(lambda word: (doubled(written(word)), doubled(written(word, latin(word)))))


@pytest.mark.parametrize(("before", "after"), [(".", "."), ("", "."), (".", "")])
def test_dots_are_read_and_written(before, after):
    learned(lambda word: (written(word, dot=before), written(word, latin(word), dot=after)))


def test_arpabet_gets_its_digits():
    vowels = {"a": "AA", "e": "EH", "i": "IY", "o": "OW", "u": "UW"}

    def pair(word):
        digits = ["01"[at == max(len(word) - 2, 0)] for at in range(len(word))]
        return tuple(
            " ".join(
                f"{o[0].upper()} {vowels[r[0]]}{d}" for (o, r), d in zip(word, each, strict=True)
            )
            for each in ([""] * len(word), digits)
        )

    learned(pair)


def devoicing(word):
    """The d of dr is in an onset, and so stays voiced before a consonant."""
    word = [(onset.replace("s", "z").replace("tr", "dr"), rhyme) for onset, rhyme in word]
    return written([(o, r.replace("s", "z").replace("m", "d")) for o, r in word]), written(
        [(o, r.replace("m", "t")) for o, r in word]
    )


def lengthening(word):
    word = [(onset, rhyme.rstrip("ː")) for onset, rhyme in word]
    return written(word), written([(onset, rhyme.ljust(2, "ː")) for onset, rhyme in word])


@pytest.mark.parametrize(
    ("pair_of", "rule"),
    [(devoicing, "[-son +coda] -> [-voice]"), (lengthening, "σ[+open] -> [+long]")],
)
@pytest.mark.parametrize("learner", ["tree", "cascade"])
def test_rules_of_segments_name_positions(pair_of, rule, learner):
    assert list(map(str, learned(pair_of, learner).rules)) == [rule]


def reduction(word):
    stress = latin(word)
    reduced = [(o, r if at in stress else r.replace("o", "u")) for at, (o, r) in enumerate(word)]
    return written(word), written(reduced, stress)


@pytest.mark.parametrize("learner", ["tree", "cascade"])
def test_segments_may_depend_on_stress_that_no_input_has(learner):
    assert len(learned(reduction, learner).rules) == 2


@pytest.mark.parametrize(
    ("pair_of", "trusted", "lines", "rule"),
    [
        (
            reduction,
            "σ -> [+stress] / _ (σ[+light]) (σ) # (leftmost)",
            "onsets: pr tr kr",
            "-stress",
        ),
        (lengthening, "b -> p", "", "σ[+open] -> [+long]"),
    ],
)
def test_rules_around_trusted_ones_see_stress_and_syllables(pair_of, trusted, lines, rule):
    rules = list(
        map(str, learned(pair_of, "cascade", trusted=fl.parse_rules(f"{trusted}\n{lines}")).rules)
    )
    assert len(rules) == 2 and trusted in rules and rule in "".join(rules)


def test_stress_may_depend_on_a_vowel_that_no_input_has():
    def pair(word):
        onset, rhyme = word[-1]
        longer = [*word[:-1], (onset, "e"), ("s", "i")] if rhyme == "es" else word
        return written(word), written(longer, {max(len(longer) - 2, 0): 1})

    learned(pair)


def test_inputs_may_have_no_vowel_to_stress():
    assert fl.learn([("pst", "ˈpast"), ("kts", "ˈkats"), ("pts", "ˈpats")])("kst") == "ˈkast"


def test_tone_letters_are_on_a_tier():
    def pair(word):
        old = Random(str(word)).choices(["˥", "˧˥", "˨˩˦", "˥˩"], k=len(word))
        new = ["˧˥" if a == b == "˨˩˦" else a for a, b in zip(old, [*old[1:], ""], strict=True)]
        return tuple(
            "".join(o + r + tone for (o, r), tone in zip(word, tones, strict=True))
            for tones in (old, new)
        )

    [rule] = learned(pair).rules
    assert str(rule).endswith("[+˨˩˦] -> [+˧˥] / _ σ[+˨˩˦]")


def test_a_grammar_that_needs_no_syllables_has_none():
    pairs = [(written(word) + "d", written(word) + "t") for word in words(100, range(1, 4))]
    grammar = fl.learn(pairs, "tree")
    assert grammar.rules.suprasegmentals is None and grammar.kind == "subsequential"


def test_a_dot_that_is_no_syllable_boundary_is_a_symbol():
    def pair(word):
        text = ".".join(written(word)[n : n + 4] for n in range(0, 12, 4))
        return text, text.replace("a.", "e.")

    rules = learned(pair).rules
    assert len(rules) == 1 and rules.suprasegmentals is None


@pytest.mark.parametrize("dot", ["", "."])
def test_a_variable_rule_names_the_coda(dot):
    random, pairs = Random(0), []
    for drawn in words(150, (2, 3)):
        # An s before a consonant is then not always a coda.
        word = [({"n": "sn", "kr": "sj"}.get(onset, onset), rhyme) for onset, rhyme in drawn]
        for _ in range(4):
            heard = [(o, r.replace("s", "h") if random.random() < 0.6 else r) for o, r in word]
            pairs.append((written(word, {0: 1}, dot=dot), written(heard, {0: 1}, dot=dot)))
    grammar = fl.learn(pairs, "weighted")
    [rule] = grammar.rules
    made = sum(heard.count("h") for _, heard in pairs)
    chances = 4 * sum(rhyme == "es" for word in words(150, (2, 3)) for _, rhyme in word)
    assert "+coda" in str(rule) and rule.rate == pytest.approx(made / chances, abs=0.02)
    assert grammar.probability(f"ˈses{dot}ta", f"ˈseh{dot}ta") == pytest.approx(rule.rate, abs=1e-3)


def test_paradigms_with_stress_give_rules_that_name_it():
    stems = ["pot", "kod", "mos", "lon", "pat", "kam", "tin", "sul"]
    forms = []
    for stem in stems:
        stressed = fl.segments.normalize(stem[:2] + "\u0301" + stem[2:])
        forms += [((stem,), stressed), ((stem, "PL"), stem.replace("o", "a") + "í")]
    analysis = fl.learn_lexicon(forms)
    assert analysis.exceptions == ()
    assert "stress" in str(analysis.phonology.rules) and "hitone" not in str(analysis)
