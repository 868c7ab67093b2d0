"""Commands say what they read, and when they cannot tell, their advice works."""

import random
import re
import shlex

import pytest

import fstlearn as fl
from fstlearn.base.tables import ColumnsError
from fstlearn.segments.word_files import read_words

ADVICE = re.compile(r"--columns \S+(?: --(?:no-)?header)?|--(?:no-)?header")
SYSTEM = "{grammars}/cv_syllables/system.toml"
DEVOICING = "bad,bat\nbada,bada\nrod,rot\n"
STEMS = "klup,klubi\nlot,lodi\nkot,koti\n"

# A command, its file, and what is read on each piece of advice in turn.
QUESTIONS = [
    ("learn {}", "Polish,Surfaced\n" + DEVOICING, ["3 pairs", "4 pairs"]),
    ("learn {}", "bat,ba,0.5x\nda,ta,3\nka,ga,4\n", ["2 pairs", "3 pairs"]),
    (
        "learn {}",
        "bat,bad,bat\nrott,rod,rot\n",
        ["input=1, output=2", "input=1, output=3", "input=2, output=3"],
    ),
    (
        "learn {}",
        "Deutsch,Tief,Hoch\nbad,bad,bat\nrad,rod,rot\n",
        [f"{n} pairs .*input={a}, output={b}" for n in (2, 3) for a, b in ("12", "13", "23")],
    ),
    ("learn {}", "ur,input,sr\nbad,bad,bat\n", ["input=1, output=3", "input=2, output=3"]),
    ("learn {}", "walk,walked\ninput,output\ntalk,talked\n", ["1 pair", "3 pairs"]),
    ("learn {}", "слово,звучание\nдом,dom\nсад,sat\n", ["2 pairs", "3 pairs"]),
    ("learn-lexicon {}", "root,sap,sabi\nlid,kot,koti\nwheel,ram,rami\n", ["4 words", "6 words"]),
    ("learn {}", "one,1\ntwo,2\n", ["input=1, output=2"]),
    (
        f"maxent fit {SYSTEM} {{}} --sigma 1",
        "pat,pa,1,7\npat,pat,2,9\n",
        ["frequency=3", "frequency=4", "output=2; no header"],
    ),
    ("learn-lexicon {} --learner isl2", STEMS, ["4 words", "6 words"]),
    (
        "learn-lexicon {} --time-budget 0.3",
        "stem,SG,PL,Bemerkung\na,klup,klubi,fem\nb,lot,lodi,mask\nc,kot,koti,neuz\n",
        ["inflections=2-3;", "inflections=2-4;"],
    ),
    (
        "learn-lexicon {}",
        "ice,sg,lot\nice,pl,lodi\ncat,sg,kot\ncat,pl,koti\n",
        ["stem=1, tags=2, form=3", "lemma=1, tags=2, form=3"],
    ),
    (
        "learn-lexicon {}",
        "ICE-SG,lod,lot\nICE-PL,lodi,lodi\nCAT-SG,kot,kot\nCAT-PL,koti,koti\n",
        ["morphemes=1, form=2", "morphemes=1, form=3", "morphemes=2, form=3"],
    ),
    (
        "ot show {}",
        "input,output,Onset,Max\na,a,1,0\na,ta,0,1\n",
        ["2 constraints .* no frequencies", "1 constraint .* frequency=3"],
    ),
    ("ot typology {}", "a,a,1,1,0\n,ta,0,0,1\n", ["2 candidates and 2 constraints"]),
    ("ot rank {}", "input,output,n,Onset,judge\na,a,1,0,Ann\na,ta,0,1,Bo\n", ["1 constraint"]),
    (f"ot learn {SYSTEM} {{}}", "tat,ta\ntatet,tate\n", ["word=1", "word=2"]),
    ("hierarchy tree {}", "i,+,-\nu,+,+\na,-,+\n", ["3 segments and 2 features"]),
    (
        "hierarchy tree {}",
        "label,ours,theirs,high\nfront vowel,i,I,+\nlow vowel,a,A,-\n",
        ["segment=2", "segment=3"],
    ),
    ("hierarchy survey {}", "lect,segments\nA,i a\nB,u a\n", ["2 inventories"]),
]


@pytest.fixture
def run(cli, grammars, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_on(command, text):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return cli(*shlex.split(command.format("data.csv", grammars=grammars)))

    return run_on


@pytest.mark.parametrize(("command", "text", "readings"), QUESTIONS)
def test_every_piece_of_advice_leads_to_success(run, command, text, readings):
    refused = run(command, text)
    assert (refused.exit_code, refused.stderr.count("\n")) == (1, 1)
    for options, reading in zip(ADVICE.findall(refused.stderr), readings, strict=True):
        result = run(f"{command} {options}", text)
        assert re.match(f"Read .*{reading}", result.stderr), (options, result.stderr)
        assert (result.exit_code, result.stderr.count("\n")) == (0, 1)


READERS = [
    fl.read_pairs,
    fl.read_counted_pairs,
    fl.read_paradigms,
    fl.read_features,
    fl.read_tableaux,
    fl.hierarchy.read_inventories,
    lambda path, **options: fl.maxent.read_prior(path, "sd", **options),
    read_words,
]
HEADINGS = "input,output,stem,form,tags,SG,PL,segment,segments,language,n,mu,notes,Other,Max,"
KINDS = ["ta,da,tat,dat", "A-PL,B-PL,A,B-SG", "0,1,2,40", "+,-,0,+", "N;SG,N;PL", "i,a,u", ",,,x"]


def random_table(rng):
    kinds = [kind.split(",") for kind in rng.choices(KINDS, k=rng.randint(1, 5))]
    rows = [[rng.choice(kind) for kind in kinds] for _ in range(rng.randint(1, 5))]
    rows[:0] = [rng.choices(HEADINGS.split(","), k=len(kinds))] * rng.randint(0, 1)
    return "Title\n" * (rng.random() < 0.1) + "\n".join(map("\t".join, rows))


@pytest.mark.parametrize("reader", READERS)
def test_advice_in_python_never_leads_in_a_circle(tmp_path, reader):
    rng, path, followed = random.Random(0), tmp_path / "table.tsv", 0

    def follow(options, depth):
        nonlocal followed
        try:
            reader(path, **options)
        except ColumnsError as error:
            assert depth < 4, (path.read_text(), str(error))
            for typed in re.findall(r'columns="\S+"(?:, header=\w+)?|header=\w+', str(error)):
                followed += 1
                follow(options | eval(f"dict({typed})"), depth + 1)
        except fl.FstlearnError:
            pass

    for _ in range(150):
        path.write_text(random_table(rng))
        follow({}, 0)
    assert followed


def test_a_further_table_is_mended_by_an_edit(run, tmp_path):
    (tmp_path / "f.csv").write_text("t,-,-\nd,+,-\n")
    refused = run("learn {} -f f.csv", DEVOICING)
    assert "--" not in refused.stderr
    assert "Add a first line of feature names" in refused.stderr
    (tmp_path / "f.csv").write_text("segment,voice,son\nt,-,-\nd,+,-\n")
    assert re.fullmatch(
        "Read 3 pairs .* Read 2 segments .*\n", run("learn {} -f f.csv", DEVOICING).stderr
    )


def test_the_line_says_what_was_left_out(run):
    text = "My notes\nspeaker,sr,ur,count\n1,bat,bad,2\n2,bad,bad,0\n"
    assert run("learn {}", text).stderr == (
        "Read 1 pair from data.csv: columns output=2, input=3, frequency=4; header on line 2;"
        " skipped 1 line above the table; skipped column 1 (speaker);"
        " skipped 1 row of frequency 0.\n"
    )


def test_frequencies_are_needed_only_between_rival_outputs(run):
    assert run("learn {}", "ur,sr,freq\nbad,bat,?\nda,da,2\nta,ta,3\n").exit_code == 0
    assert "line 2" in run("learn {}", "ur,sr,freq\nbad,bat,?\nbad,bad,2\nta,ta,3\n").stderr


def test_a_row_of_frequency_0_does_not_conflict(run, grammars):
    assert run(f"ot rank {SYSTEM} {{}}", "pat,pat,1\npat,pa,3\n").exit_code == 1
    ranked = run(f"ot rank {SYSTEM} {{}}", "pat,pat,0\npat,pa,3\n")
    assert ranked.stdout == run(f"ot rank {SYSTEM} {{}}", "pat,pa\n").stdout
    assert (
        ranked.stdout == run(f"ot rank {SYSTEM} {{}} --most-frequent", "pat,pat,1\npat,pa,3").stdout
    )
    system = fl.ot.load_system(SYSTEM.format(grammars=grammars))
    assert f"{system.rank([('pat', 'pat', 0), ('pat', 'pa', 3)])}\n" == ranked.stdout


@pytest.mark.parametrize(
    ("command", "text", "place"),
    [
        ("learn {}", "input,output\nta,ta\n\n" + "a" * 20_000 + ",ta\n", "line 4"),
        ("learn {} --learner ostia", "ta,ta\nda,ta\nta,da\n", "lines 1 and 3"),
        ("learn-lexicon {}", "morphemes,form\nA,ta\nA-PL,ta+s\n", "line 3"),
        ("learn-lexicon {} --learner isl2", "stem,SG,PL\na,ta,tas\nb,ki,kis ~ kiz\n", "line 3"),
        (f"ot rank {SYSTEM} {{}}", "pat,pa\npaq,pa\n", "line 2"),
        (f"ot rank {SYSTEM} {{}}", "pat,pa\npat,papa\n", "line 2"),
        (f"ot learn {SYSTEM} {{}}", "Forms\nta\n\nqa\n", "line 4"),
        (
            f"ot eval {SYSTEM} -w Max=1,Onset=1,NoCoda=1,DepV=1,DepC=1 --inputs {{}}",
            "ta\nqa",
            "line 2",
        ),
        (f"maxent fit {SYSTEM} {{}}", "pat,pa\npa-q,pa\n", "line 2"),
        (f"maxent fit {SYSTEM} {{}} --without Onset", "pat,pa\npa-t,papa\n", "line 2"),
        (f"maxent index {SYSTEM} {{}}", "pat,pa\npa-t,papa\n", "line 2"),
        ("bench -t final-devoicing -l tree --words {}", "word\n" + "a\nd\n" * 2 + "ж\n", "line 6"),
    ],
)
def test_an_error_about_a_word_names_its_line(run, command, text, place):
    result = run(command, text)
    assert result.exit_code == 1
    assert f"data.csv, {place}: " in result.stderr


def test_python_names_the_line_too(tmp_path, grammars):
    (tmp_path / "pairs.csv").write_text("pat,pa\npat,papa\n")
    system = fl.ot.load_system(SYSTEM.format(grammars=grammars))
    pairs = fl.read_counted_pairs(tmp_path / "pairs.csv")
    for job in (fl.ot.System.rank, fl.maxent.fit_pairs, fl.maxent.learn_indexation):
        with pytest.raises(fl.FstlearnError, match=r"pairs\.csv, line 2: GEN cannot"):
            job(system, pairs)
