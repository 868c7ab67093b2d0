"""Reading a rule file: declarations, named classes, rules and parallel blocks."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import as_seen
from fstlearn.rules.rule import DIRECTIONS, PARALLEL, Block, Rule, spreads_leftward
from fstlearn.rules.syntax.affricates import readings
from fstlearn.rules.syntax.declarations import Declarations, is_declaration
from fstlearn.rules.syntax.mistakes import check_system
from fstlearn.rules.syntax.prosodic_lines import ProsodicLines, is_prosodic_line
from fstlearn.rules.syntax.rule_parser import RuleParser, direction_in
from fstlearn.rules.syntax.tokens import ARROW, Line
from fstlearn.rules.syntax.vocabulary import Vocabulary, is_admissible
from fstlearn.rules.system import RuleSystem
from fstlearn.segments import FeatureTable, features_for, normalize, read_features
from fstlearn.segments.arpabet import ARPABET, is_arpabet
from fstlearn.segments.ipa import as_feature_table
from fstlearn.segments.markings import STRESS_FEATURES, Marking
from fstlearn.segments.suprasegmentals import Suprasegmentals
from fstlearn.segments.syllables import DOT
from fstlearn.segments.words import lookalike, split_letters

TableLike = Mapping[str, Mapping[str, str]]

_QUOTED_OR_NOT = re.compile(r'("(?:[^"\\\n]|\\.)*")|[^"]+')

# The segments of a file that gives none. Where features cannot tell two apart, a change makes
# the earlier. The marked ones let a change put their marks on any letter.
_COMMON_IPA = (  # noqa: SIM905
    "p b t d k ɡ ʔ q ɢ c ɟ ʈ ɖ tʃ dʒ f v θ ð s z ʃ ʒ x ɣ h ɦ ɸ β ç ʝ ʂ ʐ ɕ ʑ χ ʁ ħ ʕ ɬ ts dz pf bv "
    "m n ŋ ɲ ɱ ɳ ɴ l r ɾ ɹ ɫ ʎ ɭ ɽ ɻ ʀ j w ɥ ʋ ɰ "
    "i u e o a ɪ ʊ ɛ ɔ ə æ ɑ y ø ɯ ɨ ʌ œ ʏ ɤ ʉ ɒ ɐ ɜ ã aː tʰ kʷ tʲ kʼ n̥ n̩"
).split()
_OTHER_NUCLEI = "ɘ ɵ ɞ ɶ ɚ ɝ ü ö ä ı m̩ ŋ̩ ŋ̍ l̩ r̩ ɹ̩ ɻ̩ s̩ z̩".split()  # noqa: SIM905
_NUMBER = re.compile(r"\s*(?:(\d+)\.|\(?\d+\))(?=\s)")
# After these, a star has nothing to repeat.
_OPENERS = (ARROW, "/", "_", "{", "(", ",", "&")
# Any other name of one or two characters could be a long segment, as a: is.
_NAME = re.compile(r"\s*((?:[^\W\d_][\w'’.-]{2,}|[A-Z]\d)(?: [\w'’.-]+)*):(?=\s)")


@dataclass(frozen=True)
class RuleFile:
    """A file's rules and declarations, the user's table if there is one, and the input symbols."""

    system: RuleSystem
    declarations: Declarations
    table: FeatureTable | None
    inputs: tuple[str, ...]


def parse_rules(text: str, features: TableLike | None = None) -> RuleSystem:
    """Read rules. Without a table, segments have IPA's features."""
    return parse_rule_file(text, features).system


def parse_rule_file(
    text: str, features: TableLike | None = None, path: Path | None = None, names_copy: bool = True
) -> RuleFile:
    """Read the text of a rule file. `features` takes the place of any table that it names.

    Without `names_copy`, as in version 1 models, a class in a change is only its values.
    """
    declarations, lines = declared_lines(text, path)
    prosodic = ProsodicLines(list(filter(is_prosodic_line, lines)))
    lines = [line for line in lines if line.position == 0]
    table = users_table(features, declarations, path)
    starting = table_of(_starting_segments(lines, declarations, table), table)
    phones = set() if table else _phones(lines, prosodic.stress)
    vocabulary = Vocabulary(starting, table, phones=phones, is_prosodic=True, names_copy=names_copy)
    reader = _FileReader(vocabulary, declarations, table)
    blocks = reader.blocks(lines)
    prosodic.read_classes(reader.vocabulary, reader.undeclared_runs)
    listed = table_of(reader.vocabulary.symbols, table)
    is_any_ipa = table is None and declarations.is_open
    habits = prosodic.suprasegmentals(reader.line_of, listed, is_any_ipa, bool(phones))
    if habits and is_any_ipa:
        declarations, symbols = _for_syllables(declarations, habits, listed, reader.line_of)
        listed = table_of(symbols, table)
    if habits and declarations.is_open:
        declarations = replace(declarations, output_only=(*declarations.output_only, DOT))
        listed = table_of(dict.fromkeys([*listed, DOT]), table)
    nearest = table is None if declarations.nearest is None else declarations.nearest
    system = RuleSystem(blocks, listed, nearest, habits)
    # What a learner prints has a declaration, and must read back whatever it holds.
    check_system(system, reader.line_of, is_strict=declarations.is_open)
    output_only = {*declarations.output_only, *reader.undeclared_runs(listed)}
    inputs = [symbol for symbol in listed if symbol not in output_only]
    inputs += [
        s for s in _marked_inputs(system, inputs, declarations.is_open) if s not in output_only
    ]
    return RuleFile(system, declarations, table, tuple(dict.fromkeys(inputs)))


def _for_syllables(
    declarations: Declarations, habits: Suprasegmentals, listed: FeatureTable, rules: Iterable[Rule]
) -> tuple[Declarations, list[str]]:
    """Return the segments of a file that lists none: every nucleus of the IPA, or else ARPAbet."""
    if not (habits.stress and habits.stress.notation.startswith("digit")):
        return declarations, list(dict.fromkeys([*listed, *_OTHER_NUCLEI]))
    named = (symbol for rule in rules for symbol in rule.symbols)
    symbols = tuple(dict.fromkeys([*ARPABET, *(declarations.segments or ()), *named]))
    return replace(declarations, segments=symbols, from_ipa=False), list(symbols)


def _marked_inputs(system: RuleSystem, inputs: list[str], is_open: bool) -> list[str]:
    """Return the marked vowels and the signs that inputs may have.

    Open rules take them in any case, and so need no arcs for them if they assign stress themselves.
    Nor do rules that begin by choosing a syllable to stress, whose inputs have none.
    """
    if not (marked := system.stages[0].marked):
        return []
    habits = marked.suprasegmentals
    signs = habits.tone.signs if habits.tone else []
    changed = {feature for rule in system for item in rule.change for feature, _ in item.values}
    first = next((rule for rule in system if {*STRESS_FEATURES} & {*rule.features}), None)
    asked = {f for segments in (first.matched_classes if first else ()) for f in segments.features}
    is_first_stress = first and first.end and asked.isdisjoint(STRESS_FEATURES)
    if is_first_stress or (is_open and not changed.isdisjoint(STRESS_FEATURES)):
        return signs
    if habits.stress and habits.stress.notation != "before vowel":
        signs = [*signs, *(habits.marks or habits.stress.signs)]
    return [*(symbol for symbol in marked.written if marked.plain(symbol) in inputs), *signs]


def read_declarations(text: str) -> Declarations:
    """Return what the text of a rule file says besides its rules."""
    return declared_lines(text, None)[0]


def declared_lines(text: str, path: Path | None) -> tuple[Declarations, list[Line]]:
    """Return the declarations of a rule file, and its other lines but for comments."""
    lines = _lines(text, path)
    declarations = reduce(Declarations.including, filter(is_declaration, lines), Declarations())
    return declarations, [line for line in lines if line.position == 0]


def table_of(symbols: Iterable[str], source: FeatureTable | None) -> FeatureTable:
    """Return features for just these symbols, in this order, from a table or else from IPA."""
    listed = list(symbols)
    return features_for(listed, source).restrict(listed)


def _lines(text: str, path: Path | None) -> list[Line]:
    if not isinstance(text, str):
        raise FstlearnError(f"Rules must be text, not {text!r:.60}. For a file, use read_rules.")
    file = f"{path}, " if path else ""
    # An unseen character would make a segment of its own, and its rule would never apply.
    text = _QUOTED_OR_NOT.sub(lambda part: part[1] or as_seen(part[0]), normalize(text))
    numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
    lines = (Line(line, f"{file}line {number}") for number, line in numbered)
    return [line for line in lines if line.peek().kind not in ("end", "#")]


def users_table(
    features: TableLike | None, declarations: Declarations, path: Path | None
) -> FeatureTable | None:
    """Return the table that is given, or else any that the file names."""
    if features is not None:
        return as_feature_table(features)
    if declarations.features_path:
        return read_features((path.parent if path else Path()) / declarations.features_path)
    if declarations.from_table:
        raise FstlearnError(
            f"{path or 'The text'} has rules for the segments of a feature table. Give that table"
            " too, or name it in a line such as 'features: features.tsv'."
        )
    return None


def _starting_segments(
    lines: list[Line], declarations: Declarations, table: FeatureTable | None
) -> list[str]:
    listed = [*(declarations.segments or ()), *declarations.output_only]
    if table is not None:
        return [*table, *listed] if declarations.from_table or declarations.is_open else listed
    if not declarations.is_open:
        return listed
    # ɡ and ː are spelt g and : if that is how the rules spell them.
    words = {token.text for line in lines for token in line.tokens if token.kind == "word"}
    letters = "".join(word for word in words if len(word) <= 2)
    respelt = {ord(c): lookalike(c) for c in "ɡː" if c not in letters and lookalike(c) in letters}
    return [*(symbol.translate(respelt) for symbol in _COMMON_IPA), *listed]


def _phones(lines: list[Line], stress: Marking | None) -> set[str]:
    """Return the words that are ARPAbet. One letter alone, such as N, may be meant as a class."""
    words = (token.text for line in lines for token in line.tokens if token.kind == "word")
    phones = set(filter(is_arpabet, words))
    has_digits = stress is not None and stress.notation == "digit"
    return phones if has_digits or any(len(phone) > 1 for phone in phones) else set()


def _take_up_to(line: Line, column: int) -> None:
    while line.peek().end <= column and line.peek().kind != "end":
        line.take()


def _drop_reconstruction_stars(line: Line) -> None:
    """Read *ai > *e as ai > e. Only in a rule that opens with a star may one follow a segment."""
    first, *rest = line.tokens[line.position :]
    kept = [first] * (first.kind != "*")
    for before, token, after in zip([first, *rest], rest, [*rest[1:], first], strict=False):
        is_apart = before.end < token.start or before.kind == "#"
        is_prefixed = first.kind == "*" and is_apart and token.end == after.start
        if token.kind != "*" or not (before.kind in _OPENERS or is_prefixed):
            kept.append(token)
    line.tokens[line.position :] = kept


class _FileReader:
    def __init__(
        self, vocabulary: Vocabulary, declarations: Declarations, table: FeatureTable | None
    ) -> None:
        self.vocabulary, self._declarations, self._table = vocabulary, declarations, table
        self._declared = {*(declarations.segments or ()), *declarations.output_only, *(table or ())}
        self.line_of: dict[Rule, Line] = {}

    def undeclared_runs(self, symbols: Iterable[str]) -> list[str]:
        """Return the symbols, such as tʃ, that are several segments in a solid word."""
        if self._declarations.spacing[0]:
            return []
        runs = {s: split_letters(s) for s in symbols if s not in self._declared}
        return [
            symbol
            for symbol, letters in runs.items()
            if len(letters) > 1 and all(map(self._is_letter, letters))
        ]

    def _is_letter(self, symbol: str) -> bool:
        return symbol in self._declared or is_admissible(symbol, self._table)

    def blocks(self, lines: list[Line]) -> tuple[Block, ...]:
        blocks = []
        waiting = lines[::-1]
        while waiting:
            line = waiting.pop()
            if line.peek(1).kind == "=":
                self._define_class(line)
                continue
            name = self._name(line)
            if line.has(ARROW):
                rules, direction = self._rules(line)
            else:
                direction = self._heading(line)
                rules = self._indented_rules(line, waiting)
            blocks.append(
                Block(rules, spreads_leftward(rules) if direction is None else direction, name)
            )
        return tuple(blocks)

    def _define_class(self, line: Line) -> None:
        name = line.expect("word", "the name of a class").text
        line.take()
        self.vocabulary.classes[name] = RuleParser(line, self.vocabulary).segment_class()
        line.expect("end", "one class, such as [+syl] or {p, t, k}")

    def _name(self, line: Line) -> str:
        """Take the number and the name that a rule or block may open with."""
        number = _NUMBER.match(line.text)
        # Where digits are tones, 1. may be a tone before a dot.
        if number and not {number[1], DOT} <= self.vocabulary.symbols.keys():
            _take_up_to(line, number.end())
        match = _NAME.match(line.text, line.peek().start)
        if not match or line.peek().text in self.vocabulary.symbols:
            return ""
        if match.group(1) == PARALLEL or line.peek().text in self.vocabulary.classes:
            return ""
        _take_up_to(line, match.end())
        return match.group(1)

    def _rules(self, line: Line) -> tuple[tuple[Rule, ...], bool | None]:
        """Return the rules that a line stands for, and any direction that it gives."""
        _drop_reconstruction_stars(line)
        parser, first = RuleParser(line, self.vocabulary), line.peek()
        stated, direction = parser.rule()
        with parser.placed_at(first):
            rules = readings(stated, self.undeclared_runs(stated.symbols), self._may_occur)
        for rule in rules:
            self.line_of[rule] = line
            self.vocabulary.symbols |= dict.fromkeys(rule.symbols)
        return tuple(rules), direction

    def _may_occur(self, symbol: str) -> bool:
        return symbol in self._declared or (self._declarations.is_open and self._table is None)

    def _heading(self, line: Line) -> bool | None:
        first = line.peek()
        if f"{line.take().text} {line.take().text}".removesuffix(":") != PARALLEL:
            raise line.error(
                "expected a rule (a -> b / c _ d), a class (V = [+syl]), 'in parallel:',"
                " or a comment after %.",
                first,
            )
        marks = RuleParser(line, self.vocabulary).marks(*DIRECTIONS)
        if line.peek().text == ":":
            line.take()
        line.expect("end", "rules on the following lines")
        return direction_in(marks)

    def _indented_rules(self, heading: Line, waiting: list[Line]) -> tuple[Rule, ...]:
        rules: list[Rule] = []
        while waiting and waiting[-1].peek().start > heading.tokens[0].start:
            line = waiting.pop()
            self._name(line)
            found, direction = self._rules(line)
            if direction is not None:
                raise line.error("put the direction after 'in parallel', for the whole block.")
            if found[0].end:
                raise line.error(f"a ({found[0].end}) rule has a pass of its own. Unindent it.")
            rules += found
        if not rules:
            raise heading.error("indent the rules of the block on the lines below this one.")
        return tuple(rules)
