"""The lines of a rule file about syllables, stress and tone, and what holds without them."""

from collections.abc import Callable, Iterator, Mapping

from fstlearn.base.errors import FstlearnError
from fstlearn.rules.pattern import Element
from fstlearn.rules.rule import PARALLEL, Rule
from fstlearn.rules.syntax.pattern_parser import PatternParser
from fstlearn.rules.syntax.tokens import ARROW, Line
from fstlearn.rules.syntax.vocabulary import Vocabulary
from fstlearn.segments import FeatureTable, SegmentClass, normalize
from fstlearn.segments.markings import (
    STRESS_FEATURES,
    STRESS_NOTATIONS,
    TONE_ACCENTS,
    TONE_NOTATIONS,
    Marking,
    is_tone_feature,
)
from fstlearn.segments.suprasegmentals import DOTS, MarkedSegments, Suprasegmentals
from fstlearn.segments.syllables import ROLE_FEATURES, Cluster, Syllabifier
from fstlearn.segments.words import TONE_LETTERS, decomposed, split_letters

# The lines that each give one class.
_CLASS_KEYS = ("nuclei:", "heavy:", "extrametrical:")
KEYS = (*_CLASS_KEYS, "onsets:", "diphthongs:", "stress:", "marks:", "tone:", "dots:")

# High, low, falling and rising.
_USUAL_TONES = Marking("accent", tuple(TONE_ACCENTS)[:4])


def is_prosodic_line(line: Line) -> bool:
    """Say whether a line is one of these, and not a rule with such a name."""
    first = line.peek()
    is_rule = line.has(ARROW) or PARALLEL in line.text[: line.tokens[-1].end]
    return first.kind == "word" and first.text in KEYS and not is_rule


class ProsodicLines:
    """What some lines declare. Their classes are read last, since the file may define them."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.stress: Marking | None = None
        self.tone: Marking | None = None
        self.dots = DOTS[0]
        self.marks: tuple[str, ...] = ()
        self._of_classes: list[tuple[str, Line]] = []
        self._stated: dict[str, list[Cluster]] = {}
        for line in lines:
            if (key := line.take().text) == "stress:":
                self.stress = Marking(_phrase(line, STRESS_NOTATIONS))
            elif key == "dots:":
                self.dots = _phrase(line, DOTS)
            elif key == "marks:":
                self.marks = tuple(token.text for token in line.tokens[1:-1])
            elif key == "tone:":
                self.tone = _tone(line)
            else:
                self._of_classes.append((key, line))

    def read_classes(self, vocabulary: Vocabulary, runs: Callable[[list[str]], list[str]]) -> None:
        """Read the syllabifier's lines. `runs` picks the symbols that solid words split."""
        for key, line in self._of_classes:
            size = 1 if key in _CLASS_KEYS else {"diphthongs:": 2}.get(key)
            clusters = self._stated.setdefault(key, [])
            allowed = ROLE_FEATURES if key == "heavy:" else ()
            for cluster in _clusters(line, vocabulary, size):
                named = {feature for segments in cluster for feature in segments.features}
                if unknown := named - {*vocabulary.table.features, *allowed}:
                    raise line.error(f"{key} cannot depend on {min(unknown)}.", line.tokens[0])
                if len(cluster) == 1 and size != 1 and runs([*map(str, cluster[0].among or ())]):
                    clusters.append(tuple(map(vocabulary.segment, split_letters(str(cluster[0])))))
                elif size in (None, len(cluster)):
                    clusters.append(cluster)
                else:
                    raise line.error(f"each entry of {key} needs {size} classes.", line.tokens[0])

    def suprasegmentals(
        self, rules: Mapping[Rule, Line], table: FeatureTable, is_any_ipa: bool, has_phones: bool
    ) -> Suprasegmentals | None:
        """Return what the lines declare and the rules need, or None if there is nothing.

        Args:
            rules: The rules, and their lines.
            table: The segments. A feature that it has is an ordinary one.
            is_any_ipa: Whether the file has no table, and lists no segments.
            has_phones: Whether the rules are in ARPAbet.
        """
        own = set(table.features).difference(STRESS_FEATURES * is_any_ipa)
        asking = {f: line for rule, line in rules.items() for f in rule.features if f not in own}
        if not (self.lines or asking):
            return None
        line = next(iter([*self.lines, *asking.values()]))
        try:
            syllabifier, stress = self._syllabifier(table), self.stress
            tone = self.tone or (_USUAL_TONES if any(map(is_tone_feature, asking)) else None)
            stress = stress or (Marking("before syllable") if self.marks else None)
            if stress is None and not asking.keys().isdisjoint(STRESS_FEATURES):
                is_tonal = bool(tone) or any("hitone" in rule.features for rule in rules)
                stress = Marking("digit") if has_phones and is_any_ipa else None
                stress = stress or _shown_notation(syllabifier, table, is_any_ipa, is_tonal)
            return Suprasegmentals(syllabifier, stress, tone, self.dots, self.marks)
        except FstlearnError as error:
            raise line.error(str(error), line.tokens[0]) from None

    def _syllabifier(self, table: FeatureTable) -> Syllabifier:
        """Return the default for a table, as the lines change it."""
        nuclei, heavy, extrametrical = (_union(self._stated.get(key)) for key in _CLASS_KEYS)
        default = Syllabifier.for_table(table, nuclei)
        onsets = tuple(self._stated.get("onsets:", default.onsets))
        diphthongs = tuple(self._stated.get("diphthongs:", ()))
        return Syllabifier(
            default.nuclei, onsets, heavy or default.heavy, diphthongs, extrametrical
        )


def _shown_notation(
    syllabifier: Syllabifier, table: FeatureTable, is_any_ipa: bool, is_tonal: bool
) -> Marking:
    """Return the notation of stress that a file's own segments have, or else IPA's."""
    for notation in ("before vowel", "digit", "accent")[: 3 - is_tonal] * (not is_any_ipa):
        marked = MarkedSegments(Suprasegmentals(syllabifier, Marking(notation)), table)
        if found := [symbol for symbol in table if marked.plain(symbol) != symbol]:
            lacks_zero = notation == "digit" and not any(symbol[-1] == "0" for symbol in found)
            return Marking("digit without 0" if lacks_zero else notation)
    return Marking("any" if is_any_ipa and not is_tonal else "before syllable")


def prosodic_text(habits: Suprasegmentals | None, table: FeatureTable) -> list[str]:
    """Return the lines that read back as these suprasegmentals, given the table."""
    if habits is None:
        return []
    syllabifier, lines = habits.syllabifier, {}
    try:
        has_nuclei = Syllabifier.for_table(table).nuclei == syllabifier.nuclei
    except FstlearnError:
        has_nuclei = False
    default = Syllabifier.for_table(table, syllabifier.nuclei)
    lines["nuclei:"] = str(syllabifier.nuclei) * (not has_nuclei)
    onsets, diphthongs = (
        ", ".join(" ".join(map(str, cluster)) for cluster in clusters)
        for clusters in (syllabifier.onsets or ((SegmentClass(),),), syllabifier.diphthongs)
    )
    lines["onsets:"] = onsets * (syllabifier.onsets != default.onsets)
    lines["diphthongs:"] = diphthongs
    lines["heavy:"] = str(syllabifier.heavy) * (syllabifier.heavy != default.heavy)
    lines["extrametrical:"] = str(syllabifier.extrametrical or "")
    lines["stress:"] = habits.stress.notation if habits.stress else ""
    lines["marks:"] = " ".join(habits.marks)
    if tone := habits.tone:
        shown = (normalize("a" + one) if one in TONE_ACCENTS else one for one in tone.tones)
        lines["tone:"] = " ".join([tone.notation, *shown])
    # With no line at all, rules that mention no syllable would take a dot for a segment.
    lines["dots:"] = habits.dots * (habits.dots != DOTS[0] or not any(lines.values()))
    return [f"{key} {text}" for key, text in lines.items() if text]


def _words(line: Line) -> list[str]:
    return [token.text for token in line.tokens[1:-1] if token.kind != ","]


def _phrase(line: Line, choices: tuple[str, ...]) -> str:
    if (phrase := " ".join(_words(line))) not in choices:
        raise line.error(f"expected one of: {', '.join(choices)}.")
    return phrase


def _tone(line: Line) -> Marking:
    text = " ".join(_words(line))
    notation = next((n for n in TONE_NOTATIONS if f"{text} ".startswith(f"{n} ")), "")
    words = text.removeprefix(notation).split()
    tones = tuple(word if word[0] in TONE_LETTERS else decomposed(word)[1:] for word in words)
    if notation == "accent" and not tones:
        return _USUAL_TONES
    try:
        has_accents = any(tone in TONE_ACCENTS for tone in tones)
        if all(tones) and tones:
            return Marking(notation or ("accent" if has_accents else "after syllable"), tones)
    except FstlearnError:
        pass
    raise line.error("list the tones, as in 'á à â', '˥ ˩ ˥˩' or 'after vowel ˥ ˩'.")


def _clusters(line: Line, vocabulary: Vocabulary, size: int | None) -> Iterator[Cluster]:
    """Entries have commas between them, or else are words such as pr and kw."""
    parser, has_commas = PatternParser(line, vocabulary), line.has(",")
    while True:
        words: list[list[Element]] = [parser.elements()]
        while line.peek().kind not in (",", "end"):
            words.append(parser.elements())
        elements = [element for word in words for element in word]
        if any(element.repeat or element.segments.edge for element in elements):
            raise line.error("a cluster cannot hold # or *.", line.tokens[0])
        are_apart = size == 1 or (len(elements) > len(words) and not has_commas)
        yield from (
            tuple(e.segments for e in word) for word in (words if are_apart else [elements])
        )
        if not line.accept(","):
            return


def _union(entries: list[Cluster] | None) -> SegmentClass | None:
    classes = tuple(segments for (segments,) in entries or ())
    return SegmentClass(among=classes) if len(classes) > 1 else next(iter(classes), None)
