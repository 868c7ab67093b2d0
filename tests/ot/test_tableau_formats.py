import csv
from dataclasses import replace

import pytest

from fstlearn import FstlearnError
from fstlearn.ot.formats import read_tableaux, write_tableaux
from fstlearn.ot.tableaux.tableau import Tableau, Tableaux

NAMES = ["*Coda", "Max"]
EXPECTED = Tableaux.of(
    [
        Tableau("tat", NAMES, ["ta", "tat"], [[0, 1], [1, 0]], [2.5, 0]),
        Tableau("ə", NAMES, ["ə", ""], [[0, 0], [0, 1]], [1, 0]),
    ]
)
BODY = "tat\tta\t2.5\t\t1\n\ttat\t\t1\nə\tə\t1\n\t\t\t\t1\n"
HEADER = "\t\t\t*Coda\tMax\n"
PRAAT = """File type = "ooTextFile"
Object class = "OTGrammar 2"
<OptimalityTheory>
0 ! leak
2 constraints
constraint [1]: "*Coda" 100 100 1 ! 3 "words"
constraint [2]: "Max" 90 90.5 1
0 fixed rankings
2 tableaus
input [1]: "tat" 2
   candidate [1]: "ta" 0 1
   candidate [2]: "tat" 1 0
input [2]: "ə" 2
   candidate [1]: "ə" 0 0
   candidate [2]: "" 0 1
"""
PAIRS = '"ooTextFile"\n"PairDistribution"\n3 pairs\n"tat" "ta" 2\n"ə" "ə" 1\n"tat" "ta" 0.5\n'


@pytest.fixture
def save(tmp_path):
    def write(text, name="tableaux.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        HEADER + "\t\t\t*C\tM\n" + BODY,
        "\ufeff\nMy analysis\n" + (HEADER * 2 + BODY).replace("\n", "\t\r\n"),
        HEADER * 2 + "/** a comment\n" + BODY + "[end of tableaux]\n[minimal weight]\t1\n",
        HEADER + BODY.replace("tat\tta", "tat\n\tta"),
        HEADER + BODY.replace("\t\t1\n", "\t\t-1\n").replace("tat\t\t-1", "tat\t\t−1"),
        HEADER + BODY.replace("\t1\n", "\t1\t\ta note\n", 1).replace("2.5", " 2,5 "),
        "".join(f"\t{line}\n" for line in (HEADER + BODY).splitlines()),
        "/** a\tb\tc\td\n" + HEADER + "/** x\n" + HEADER + BODY + "\t/** indented\n",
        HEADER + "Codas\n" + BODY.replace("ə\tə", "Hiatus\nə\tə") + "From a handout\n\x1a",
        HEADER + BODY + "\t\t\t\t\t\ta note on a line of its own\n\t\t0\t0\t0\n",
        HEADER + BODY.replace("ə\tə", HEADER + "ə\tə"),
        HEADER + "UR\tSR\tn\t*C\tM\n" + BODY,
        "*Coda,Max,Frequency,Output,Input\n,1,2.5,ta,tat\n1,,0,tat,tat\n,,1,ə,ə\n,1,0,,ə\n",
        "Input,Output,Frequency,*Coda,Max\ntat,ta,2.5,,1\ntat,tat,0,1,\nə,ə,1,,\nə,,0,,1\n",
        "Output,Input,*Coda,Max,Count,Notes\nta,tat,,1,2.5,ok\ntat,tat,1\nə,ə,,,1\n,ə,,1\n",
        "ur,sr,speaker,n,*Coda,Max\ntat,ta,7,2.5,,1\n,tat,7,0,1,\nə,ə,8,1,,\n,,8,0,,1\n",
        "UR;SR;n;*Coda;Max\ntat;ta;2,5;;1\nə;ə;1;;\ntat;tat;0;1;\nə;;0;;1\n",
        '"","input","output","probability","*Coda","Max"\n"1","tat","ta",2.5,NA,1\n'
        '"2","tat","tat",0,1,NA\n"3","ə","ə",1,0,0\n"4","ə","",0,0,1\n',
    ],
)
def test_the_layouts_that_people_save_read_alike(save, text):
    assert read_tableaux(save(text)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_praat(save, encoding):
    grammar, pairs = save(PRAAT, "a.OTGrammar", encoding), save(PAIRS, "pairs", encoding)
    assert read_tableaux(grammar, pairs) == EXPECTED


def test_old_praat_with_fixed_rankings_and_quotes(save):
    text = '"ooTextFile" "OTGrammar" 2 "A" 1 1 "B" 1 1  1 2 1  1 "x" 1 """a!" 3 4'
    tableaux = read_tableaux(save(text))
    assert tableaux[0] == Tableau("x", "AB", ['"a!'], [[3, 4]])
    assert tableaux.fixed_rankings == (("B", "A"),)


def test_an_input_in_a_later_block_is_a_new_tableau(save):
    assert list(read_tableaux(save(HEADER + BODY * 2))) == list(EXPECTED) * 2
    assert len(read_tableaux(save(HEADER + "x\tp\t1\n\tq\t\t1\n" * 2))) == 2


@pytest.mark.parametrize("header", [HEADER, "Input\tOutput\tFrequency\t*Coda\tMax\n"])
def test_trials_sorted_by_input_stay_apart(save, header):
    trial = "x\tp\t{}\t1\t0\nx\tq\t{}\t0\t1\n".format
    tableaux = read_tableaux(save(header + trial(1, 0) + trial(0, 1) + trial(1, 0)))
    assert [tableau.winners for tableau in tableaux] == [("p",), ("q",), ("p",)]
    # With other violations, candidates that are spelt alike are rivals.
    assert len(read_tableaux(save(header + trial(1, 0) + "x\tp\t0\t2\nx\tq\t0\t3\n"))) == 1


@pytest.mark.parametrize("names", [("1", "2"), ("Output", "Hidden"), ("Input", "Count")])
def test_otsoft_constraints_may_be_called_anything(save, names):
    tableaux = read_tableaux(save("\t\t\t{}\t{}\n".format(*names) + BODY))
    assert tableaux.constraints == names
    assert tableaux.violations.tolist() == EXPECTED.violations.tolist()


def test_repeated_names_are_told_apart(save):
    assert read_tableaux(save("\t\t\tMax\tMax\n" + BODY)).constraints == ("Max", "Max (2)")


def test_parses_share_their_overt_forms_frequency(save):
    text = "input,output,hidden,probability,A\nx,p,(p),1,0\nx,q,(q),0,1\nx,p,p(),0,2\n"
    tableaux = read_tableaux(save(text))
    assert tableaux.hidden == ("(p)", "(q)", "p()")
    assert tableaux.frequencies.tolist() == [1, 0, 1]
    assert tableaux.row_overt.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + BODY + "x\ty\t1\t0\tone\n", "line 6, column 5: under Max, 'one' is not a number"),
        (HEADER + "x\ty\t1\tnan\n", "line 2, column 4"),
        (HEADER + "x\ty\t*\t1\n", "not a number"),
        (HEADER + "x\ty\t1,000\n", "could be 1000 or 1.000"),
        (HEADER + "x\ty\t-1\n", "line 2, column 3: the frequency -1 is negative"),
        (HEADER + "x\ty\t1\t0\t0\t4\n", "line 2, column 6: this number is under no constraint"),
        (HEADER + "\ty\t1\t1\n" + BODY, "line 2, column 1: the first candidate has no input"),
        (HEADER + "x y 1 0 1\n\tz\t\t1\n", "line 2, column 1: 'x y 1 0 1' is all in one cell"),
        (HEADER + BODY + "Total\t\t3.5\t1\t2\n", "line 6, column 2: this row has no candidate"),
        ("Input,Frequency,*Coda,Max\nx,1,1,0\n", "column 3: expected the candidates"),
        (HEADER, "no data"),
        (BODY, "line 1 does not name the constraints"),
        ("tat\tta\n", "no row of constraint names"),
        ("input,output,hidden,probability,A\nx,p,a,1,0\nx,p,b,2,1\n", "different frequencies"),
        (PRAAT.replace("2 tableaus", "3 tableaus"), "expected an input next"),
        (PRAAT.replace("2 tableaus", "1 tableaus"), "line 13: there are more tableaus"),
        (PRAAT.replace('"ta" 0 1', '"ta" 0 x'), "line 11: expected the violations of Max"),
        (PAIRS, "this is a Praat PairDistribution"),
        ("ooBinaryFile", "Save as text file"),
    ],
)
def test_a_faulty_file_is_named_with_its_place(save, text, message):
    with pytest.raises(FstlearnError, match=message) as caught:
        read_tableaux(save(text))
    assert "tableaux.txt" in str(caught.value)


def test_a_pair_that_no_tableau_has_is_refused(save):
    with pytest.raises(FstlearnError, match="line 5: no tableau has ə → e"):
        read_tableaux(save(PRAAT), save(PAIRS.replace('"ə" "ə"', '"ə" "e"'), "pairs"))


@pytest.mark.parametrize("name", ["out.txt", "out.csv"])
def test_written_files_read_back_with_names_as_text(tmp_path, name):
    odd = Tableau("=1+1", ["@a,b", '"q'], ['"ta', "-x(y)"], [[1 / 3, 0], [0, 2]], [1, 0])
    for tableaux in (EXPECTED[:1], Tableaux.of([odd, odd])):
        write_tableaux(tableaux, tmp_path / name)
        assert read_tableaux(tmp_path / name) == tableaux
    with (tmp_path / name).open() as stream:
        rows = csv.reader(stream, delimiter="," if name.endswith("csv") else "\t")
        assert not any(cell.startswith(("=", "@", "-")) for row in rows for cell in row)


@pytest.mark.parametrize("name", ["out.tex", "out.xlsx", "system.toml", "out.JSON"])
def test_the_suffix_of_another_format_is_refused(tmp_path, name):
    with pytest.raises(FstlearnError, match=r"End its name in \.txt"):
        write_tableaux(EXPECTED, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_hidden_structure_is_never_dropped(tmp_path):
    parsed = replace(EXPECTED[:1], hidden=["(ta)", "(tat)"])
    with pytest.raises(FstlearnError, match="Write CSV"):
        write_tableaux(parsed, tmp_path / "out.txt")
    write_tableaux(parsed, tmp_path / "out.csv")
    assert read_tableaux(tmp_path / "out.csv") == parsed


def test_published_files_load_whole_and_survive_conversion(shared_data, tmp_path):
    folder = shared_data / "tableaux"
    for entry in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        tableaux = read_tableaux(folder / entry["file"])
        if entry["tableaux"]:
            expected = [int(entry[key]) for key in ("tableaux", "candidates", "constraints")]
            assert [len(tableaux), *tableaux.violations.shape] == expected
        write_tableaux(tableaux, tmp_path / "copy.csv")
        assert read_tableaux(tmp_path / "copy.csv") == tableaux


def test_a_first_candidate_with_a_repeated_count_is_not_taken_for_a_header(tmp_path):
    (tmp_path / "bare.txt").write_text("ta\tta\t1\t0\t0\n\tt\t0\t1\t1\n")
    with pytest.raises(FstlearnError, match="line 1 does not name the constraints"):
        read_tableaux(tmp_path / "bare.txt")


def test_a_constraint_never_becomes_the_frequencies(save):
    tableaux = read_tableaux(save("input,output,*Coda,Max\ntat,ta,0,1\ntat,tat,1,0\n"))
    assert (tableaux.constraints, tableaux.frequencies.any()) == (("*Coda", "Max"), False)


def test_csv_has_the_headings_that_hgr_looks_up(tmp_path):
    odd = Tableaux.of([Tableau("x", ["Count", "Output"], ["p", "q"], [[0, 1], [1, 0]], [1, 0])])
    write_tableaux(odd, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("input,output,probability,Count,")
    assert read_tableaux(tmp_path / "out.csv") == odd


FEET = r""" "ooTextFile" "OTGrammar" 2 "I\s{AMBIC}" 1 1 "D\s{EP} (\sw)" 1 1 0 1 "|t\swt\a'|" 3
"[t\swt\a'] \-> /(t\swt\a')/" 0 0  "[t\swt\a'] \-> /t\sw(t\a')/" 0 1  "[ta\~^] \-> /(ta\~^)/" 1 0
"""


def test_praats_backslashes_and_overt_forms(save):
    pairs = save('"ooTextFile" "PairDistribution" 1 "|tətá|" "[t\\swtá]" 4', "pairs")
    tableaux = read_tableaux(save(FEET), pairs)
    assert tableaux.constraints == ("Iambic", "Dep (ə)")
    assert tableaux.faithfulness == (False, True)
    assert tableaux.candidates == ("[tətá]", "[tətá]", "[tã]")
    assert tableaux.hidden == ("/(tətá)/", "/tə(tá)/", "/(tã)/")
    assert tableaux.frequencies.tolist() == [4, 4, 0]


def test_a_parse_that_praats_pairs_name_is_not_hidden(save):
    pairs = save('"ooTextFile" "PairDistribution" 1 "|tətá|" "[tətá] \\-> /tə(tá)/" 4', "pairs")
    tableaux = read_tableaux(save(FEET), pairs)
    assert (tableaux.hidden, tableaux.frequencies.tolist()) == (None, [0, 4, 0])


def test_naming_the_constraints_loses_no_candidate(tmp_path):
    (tmp_path / "a.csv").write_text("input,output,Onset,Dep\nan,an,1,0\nan,tan,0,1\n")
    assert read_tableaux(tmp_path / "a.csv", columns="constraints=3-4").candidates == ("an", "tan")


@pytest.mark.parametrize("label", ["", "Total"])
def test_a_row_of_sums_is_not_a_candidate(tmp_path, label):
    text = f"{HEADER}tat\tta\t2\t0\t1\n\ttat\t3\t1\t0\n\t{label}\t{{}}\t1\t1\n"
    (tmp_path / "a.txt").write_text(text.format(0))
    assert read_tableaux(tmp_path / "a.txt").candidates == ("ta", "tat", label)
    (tmp_path / "a.txt").write_text(text.format(5))
    with pytest.raises(FstlearnError, match="line 4, column 2: this row sums the others"):
        read_tableaux(tmp_path / "a.txt")


def test_a_column_of_harmonies_is_no_constraint_but_one_called_harmony_is(tmp_path):
    text = "input,output,frequency,*Coda,Max,Harmony\nt,a,1,0,1,{}\nt,b,0,1,0,{}\nt,c,0,1,2,{}\n"
    (path := tmp_path / "a.csv").write_text(text.format(-1.33, -2.5, -5.17))
    with pytest.raises(FstlearnError, match=r"is a weighted sum.*constraints=4-5"):
        read_tableaux(path)
    assert list(read_tableaux(path, columns="constraints=4-5").constraints) == NAMES
    assert len(read_tableaux(path, columns="constraints=4-6").constraints) == 3
    path.write_text(text.format(0, 1, 0))
    assert len(read_tableaux(path).constraints) == 3


def test_violations_may_be_typed_as_marks(tmp_path):
    (tmp_path / "a.txt").write_text(f"{HEADER}tat\tta\t1\t\t**\n\ttat\t\t*!*\t1\n")
    assert read_tableaux(tmp_path / "a.txt").violations.tolist() == [[0, 2], [2, 1]]
