import pytest

import fstlearn as fl
from fstlearn.lexicon import Paradigms
from fstlearn.lexicon.paradigms import Lemma, has_lemmas

LISTED = [(("CAT",), "kæt"), (("CAT", "PL"), "kæts"), (("DOG",), "dɔɡ"), (("DOG", "PL"), "dɔɡz")]


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="words.tsv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return fl.read_paradigms(tmp_path / name)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "morphemes\tsurface\nCAT\tkæt\nCAT-PL\tkæts\nDOG\tdɔɡ\nDOG-PL\tdɔɡz\n",
        "CAT\tkæt\nCAT+PL\tkæts\nDOG\tdɔɡ\nDOG+PL\tdɔɡz\n",
        "CAT,[kæt]\r\nCAT PL,[kæts]\r\n\r\nDOG,[dɔɡ]\r\nDOG PL,[dɔɡz]\r\n",
        "form;morphemes;notes\nkæt;CAT;\nkæts;CAT-PL;x\ndɔɡ;DOG;\ndɔɡz;DOG-PL;\n",
        "form\tgloss\nkæt\tCAT\nkæts\tCAT-PL\ndɔɡ\tDOG\ndɔɡz\tDOG-PL\n",
    ],
)
def test_lists_of_words(read, text):
    assert read(text) == LISTED


def test_a_table_of_suffixes_with_gaps(read):
    assert read("\tSG\tPL\ncat\tkæt\tkæts\ndog\t—\tdɔɡz\nbee\tbi\tbiz\nmud\tmʌd\n") == [
        (("cat", "SG"), "kæt"),
        (("cat", "PL"), "kæts"),
        (("dog", "PL"), "dɔɡz"),
        (("bee", "SG"), "bi"),
        (("bee", "PL"), "biz"),
        (("mud", "SG"), "mʌd"),
    ]


def test_a_table_of_prefixes_of_one_length_with_the_gloss_last(read):
    words = read("SG\tPL\tgloss\nkitu\tvitu\tthing\nkisu\tvisu\tknife\nkiti\tviti\tchair\n")
    assert words[:2] == [(("SG", "thing"), "kitu"), (("PL", "thing"), "vitu")]


def test_a_table_of_circumfixes(read):
    rows = "".join(f"{stem.upper()}\t{stem}\tno{stem}ti\n" for stem in ("pama", "kiro", "sule"))
    words = read("stem\tbare\tmy\n" + rows)
    assert words[1] == (("my:prefix", "PAMA", "my:suffix"), "nopamati")


def test_a_table_with_no_names_takes_its_first_column_as_forms(read):
    words = read("SG\tPL\nklup\tklubi\ntrup\ttrupi\ndom\tdomi\n")
    assert words[:2] == [(("klup", "SG"), "klup"), (("klup", "PL"), "klubi")]


def test_a_cell_may_hold_variants(read):
    assert read("morphemes\tform\nA-PL\thufs ~ huvz\n") == [
        (("A", "PL"), f) for f in ("hufs", "huvz")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kæt\nkæts\n", "line 1: a column is missing"),
        ("morphemes\tsurface\n", "no data"),
        ("morphemes\tsurface\nCAT\tkæt\nCAT-PL\t\n", "line 3, column 2"),
        ("stem\tSG\tPL\ncat\tkæt\tkæts\ncat\tkat\tkats\n", "line 3.*on line 2 too"),
        ("stem\tSG\tSG\ncat\tkæt\tkæts\n", "column 3: each inflection needs a name"),
        ("cat\tkæt\tkæts\nsock\tsɔk\tsɔks\n", "line 1: .* may be a header or data"),
        ("dog\tdɔɡ\tdɔɡz\ncat\tkæt\tkæts\n", "line 1: .* may be a header or data"),
    ],
)
def test_mistakes_are_placed(read, text, message):
    with pytest.raises(fl.FstlearnError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("words.tsv", "Use read_paradigms"),
        ([(("CAT", "PL"), "kæt+s")], "no boundaries"),
        ([((), "kæt")], "no morphemes"),
        ([((1, 2), "kæt")], "not a tuple of morphemes"),
        ([(("A",), "a" * 500)], "over the limit"),
    ],
)
def test_mistakes_in_pairs(pairs, message):
    with pytest.raises(fl.FstlearnError, match=message):
        Paradigms.from_pairs(pairs)


def test_stems_are_found_where_affixes_outnumber_them():
    suffixes = {f"S{n}": "a" * n for n in range(1, 6)}
    pairs = [
        ((stem, name), stem.lower() + form) for stem in "PT" for name, form in suffixes.items()
    ]
    paradigms = Paradigms.from_pairs([*pairs, (("P",), "p"), (("T",), "t")])
    assert paradigms.slots == (("P", "T"), tuple(suffixes))


@pytest.mark.parametrize("gap", range(16))
def test_a_gap_does_not_make_a_stem_of_a_rare_affix(gap):
    nouns = [((stem, *affix), stem + "a" * len(affix)) for stem in "pt" for affix in ("", "X")]
    verbs = [((stem, name), stem + name.lower()) for stem in "klmn" for name in "AEIO"]
    del verbs[gap]
    assert sorted(Paradigms.from_pairs(nouns + verbs).slots[0]) == [*"klmnpt"]


def test_rules_are_learned_from_lemmas_that_take_prefixes(tmp_path):
    def read_lemmas(lemmas, cells):
        nasals = dict.fromkeys("pb", "m") | dict.fromkeys("kg", "ŋ")
        lines = (
            f"{x}\t{prefix.format(nasals.get(x[0], 'n'))}{x}\t{tags}\n"
            for x in lemmas.split()
            for tags, prefix in cells.items()
        )
        (tmp_path / "lemmas.tsv").write_text("".join(lines), "utf-8")
        return fl.read_paradigms(tmp_path / "lemmas.tsv")

    lemmas = "pata bilo kune gasi tomu dira alu isa sole pome keti buna"
    words = read_lemmas(lemmas, {"V;NFIN": "", "V;NEG": "i{}", "V;PST": "lo"})
    analysis = fl.learn_lexicon(words, "rules")
    assert analysis.lexicon["V;NEG"] == ("i", "n") and analysis.exceptions == ()
    extended = analysis.extended(read_lemmas("goru", {"V;PST": "lo"}))
    assert "".join(extended(("V;NEG", "goru"))) == "iŋgoru"


def test_no_line_of_a_narrow_file_is_taken_for_a_title_or_header(read):
    assert read("\tPL\ncat\tkæts\ndog\tdɔɡz\n") == [
        (("cat", "PL"), "kæts"),
        (("dog", "PL"), "dɔɡz"),
    ]
    assert read("CAT\tkæt\nDOG\tdɔɡ\n") == [(("CAT",), "kæt"), (("DOG",), "dɔɡ")]


@pytest.mark.parametrize(
    ("above", "before", "after"),
    [
        ("Nouns, second class\n", [""] * 4, [""] * 4),
        ("", ["no,", "1,", "2,", "3,"], [""] * 4),
        ("", ["language,", *["polski,"] * 3], [""] * 4),
        ("", [""] * 4, [",UR", ",klub", ",trup", ",lod"]),
        ("", [""] * 4, [",line", ",12", ",7", ",9"]),
        ("", ["", "", "", ""], [",translation", ",klub", ",Leiche", ",Eis"]),
        ("", [""] * 4, [",language", *[",polski"] * 3]),
    ],
)
def test_titles_numbers_and_constant_columns_are_not_data(read, above, before, after):
    lines = ["stem,SG,PL", "club,klup,klubi", "body,trup,trupi", "ice,lot,lodi"]
    dressed = map("".join, zip(before, lines, after, strict=True))
    assert read(above + "\n".join(dressed)) == read("\n".join(lines))


def test_inflections_with_like_names_are_not_taken_for_forms(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("stem,past,pastpart\ncut,temi,temu\nsee,boni,bonu\n")
    assert fl.read_paradigms(path)[:2] == [(("cut", "past"), "temi"), (("cut", "pastpart"), "temu")]


def test_a_column_of_nouns_beside_their_glosses_holds_forms(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("noun,plural,gloss\nklup,klubi,club\nkot,koti,cat\n")
    words = fl.read_paradigms(path)
    assert words[:2] == [(("club", "noun"), "klup"), (("club", "plural"), "klubi")]


@pytest.mark.parametrize("gap", ["", "NA", "#DEF#", "#MISSING#", "--", "n/a"])
def test_gaps(read, gap):
    words = read(f"lexeme,sg,pl\ncup,kop,kopi\nmilk,mlek,{gap}\n")
    assert [form for _, form in words] == ["kop", "kopi", "mlek"]


def test_na_is_a_form_among_forms_in_capitals(read):
    assert (("go", "SG"), "NA") in read("stem,SG,PL\ngo,NA,NATI\nsee,KO,KOTI\n")


def test_a_stem_glossed_as_a_heading_hides_no_row_above_it(read):
    words = read(",I,II\nleaf,lis,lisi\nstem,nom,nomi\nroot,kor,kori\n")
    assert [names[0] for names, _ in words[::2]] == ["leaf", "stem", "root"]


TRIPLES = [
    ("Ankara", "Ankara'nın", "N;GEN;SG"),
    ("yardım et-mek", "yardım ettim, ama", "V;PST;1;SG"),
    ("kedi", "kedilerde", "N;IN+ESS;PL"),
]


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{0}\t{1}\t{2}\n\n"),
        ("", "{0}\t{2}\t{1}\n"),
        ("", "{0}\t{1}\t{2}\t{0}|x\n"),
        ("", '{0},"{1}",{2}\n'),
        ("features\tlemma\tform\n", "{2}\t{0}\t{1}\n"),
    ],
)
def test_unimorph_keeps_lemmas_tags_and_forms_whole(read, header, line):
    words = read(header + "".join(line.format(*triple) for triple in TRIPLES))
    assert words == [((lemma, tags), form) for lemma, form, tags in TRIPLES]
    assert all(isinstance(lemma, Lemma) for (lemma, _), _ in words)


def test_tags_may_be_single(read):
    assert read("big\tbig\tADJ\nbig\tbigger\tADJ;CMPR\n")[0] == (("big", "ADJ"), "big")


def test_lemmas_reach_the_learner(read):
    words = read("ev\tevler\tN;PL\nev\tev\tN;SG\nat\tatlar\tN;PL\n")
    paradigms = Paradigms.from_pairs(list(words)).including([(("BIRD", "N;SG"), "kuʃ")])
    lemmas = {first for (first, _), _ in paradigms.words if isinstance(first, Lemma)}
    assert lemmas == {"ev", "at"}


def test_paralex_gives_sounds_and_names_that_are_no_lemmas(read):
    words = read(
        "form_id,lexeme,cell,orth_form,phon_form,frequency\n"
        "1,tree,sg,mti,m t i,3\n2,tree,pl,miti,m i t i,0\n3,smoke,sg,moshi,m o ʃ i,1\n"
        "4,smoke,pl,#DEF#,#DEF#,0\n5,river,sg,mto,m t o,1\n6,river,pl,mito,m i t o,1\n"
    )
    assert [form for _, form in words] == ["m t i", "m i t i", "m o ʃ i", "m t o", "m i t o"]
    assert words[0][0] == ("sg", "tree")
    assert not has_lemmas(words)


def test_qumin_has_variants_with_semicolons(read):
    words = read("lexeme,variants,prs.1sg,inf\npayer,payer:paier,pɛ;pɛj,peje\n")
    assert words == [
        (("payer", c), f) for c, f in [("prs.1sg", "pɛ"), ("prs.1sg", "pɛj"), ("inf", "peje")]
    ]


def test_published_inflections_lose_only_their_gaps(shared_data):
    for path in (shared_data / "inflection").glob("*_dev.tsv"):
        forms = [line.split("\t")[1] for line in path.read_text("utf-8").splitlines()]
        assert len(fl.read_paradigms(path)) == sum(bool(form.strip("-–")) for form in forms)


def test_paralexs_names_may_be_numbers(read):
    words = read("form_id,lexeme,cell,orth_form,phon_form\na,7,1,ca,k a\nb,7,2,cas,k a s\n")
    assert words == [(("7", "1"), "k a"), (("7", "2"), "k a s")]


def test_unimorphs_segmented_tags(read):
    words = read("el\teller\tN|NOM;PL\tel|ler\nel\telin\tN|GEN;SG\tel|in\n")
    assert words == [(("el", "N|NOM;PL"), "eller"), (("el", "N|GEN;SG"), "elin")]


@pytest.mark.parametrize(("cells", "count"), [(("alt", "kalt"), 4), (("ADJ", "ADV"), 2)])
def test_pos_is_an_inflection_if_it_holds_forms(read, cells, count):
    assert len(read("stem,POS,CMPR\nold,{},alter\ncold,{},kalter\n".format(*cells))) == count
