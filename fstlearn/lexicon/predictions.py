"""Forms for words that the data lacks, each with the reasons to doubt it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar import Mismatch, grammar_from_rules
from fstlearn.induction.notation import ERASE_BOUNDARIES
from fstlearn.lexicon.inference import likely_forms
from fstlearn.lexicon.irregular import changed_like
from fstlearn.lexicon.morphophonology import Morphophonology
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.lexicon.report import Rival, rule_lines
from fstlearn.lexicon.trust import HeldOutCells, PredictedForm, Support, changed_words
from fstlearn.rules import parse_rules
from fstlearn.rules.syntax.printer import rule_file_text
from fstlearn.segments import Word

_MOST_RIVALS = 5


def predict(
    analysis: Morphophonology,
    forms: dict[Morphemes, Word],
    support: Sequence[Support],
    held_out: HeldOutCells | None,
    rivals: Sequence[Rival],
    exceptions: Sequence[Mismatch],
) -> list[PredictedForm]:
    """Return some words' forms with what the data says against them. Attested ones have nothing."""
    attested = {names for names, _ in analysis.paradigms.words}
    gaps = [names for names in forms if names not in attested]
    others, weak = defaultdict[Morphemes, list[Word]](list), defaultdict[Morphemes, list[int]](list)
    by_rivals = (pair for rival in rivals if gaps for pair in _by_rival(analysis, rival, gaps))
    by_exceptions = _by_exceptions(analysis, gaps, exceptions)
    for names, form in (*by_exceptions, *_by_other_stems(analysis, gaps, exceptions), *by_rivals):
        if form is not None and form not in (forms[names], *others[names]):
            others[names].append(form)
    for number, (_, changed) in enumerate(changed_words(analysis, gaps), 1):
        for names in changed if support[number - 1].is_weak else ():
            weak[names].append(number)
    irregular = analysis.stems.intersection(m for names, *_ in exceptions for m in names)
    cells, misses, _ = held_out or HeldOutCells((), ())
    tested = Counter(map(analysis.frame, cells))
    right = tested - Counter(analysis.frame(names) for names, *_ in misses)
    return [
        PredictedForm(
            names,
            form,
            tuple(others[names][:_MOST_RIVALS]),
            tuple(weak[names]),
            names not in attested and not irregular.isdisjoint(names),
            right[analysis.frame(names)],
            tested[analysis.frame(names)],
        )
        for names, form in forms.items()
    ]


def _by_exceptions(
    analysis: Morphophonology, gaps: Sequence[Morphemes], exceptions: Sequence[Mismatch]
) -> Iterator[tuple[Morphemes, Word | None]]:
    """An irregular stem may be regular in a gap, or as it is in any of its exceptions."""
    models = defaultdict[str, list[Mismatch]](list)
    for exception in exceptions:
        for stem in analysis.stems.intersection(exception.input):
            models[stem].append(exception)
    gaps = [names for names in gaps if models.keys() & names]
    for names, form in zip(gaps, analysis.regular(gaps), strict=True):
        yield names, form
        yield from ((names, changed_like(x, form)) for m in names for x in models.get(m, ()))


def _by_other_stems(
    analysis: Morphophonology, gaps: Sequence[Morphemes], exceptions: Sequence[Mismatch]
) -> Iterator[tuple[Morphemes, Word | None]]:
    """Where rules neutralize a contrast, the known words of a stem may leave its form open."""
    wanted = defaultdict[str, list[Morphemes]](list)
    for names in gaps:
        for stem in analysis.stems.intersection(names).difference(analysis.fixed):
            wanted[stem].append(names)
    irregular, known = {x[:2] for x in exceptions}, defaultdict(list)
    for word in analysis.paradigms.words:
        for stem in wanted.keys() & word[0] if word not in irregular else ():
            known[stem].append(word)
    for stem, words in known.items():
        # Some stems cannot be worked back to, such as one that is twice in a word.
        with suppress(FstlearnError):
            forms = [x for x in likely_forms(analysis, stem, words) if x != analysis.lexicon[stem]]
            for names in wanted[stem] if forms else ():
                yield from ((names, form) for form in analysis.supposing(stem, forms, names))


def _by_rival(
    analysis: Morphophonology, rival: Rival, gaps: Sequence[Morphemes]
) -> Iterator[tuple[Morphemes, Word | None]]:
    phonology, system = analysis.phonology, analysis.phonology.cascade.rules
    alphabets = phonology.input_alphabet, phonology.output_alphabet
    if system is not None and list(rival.rules) != rule_lines(analysis):
        declarations = rule_file_text(replace(system, blocks=()), *alphabets)
        blocks = parse_rules("\n".join([*rival.rules, declarations]), system.features).blocks
        phonology = grammar_from_rules(
            replace(system, blocks=(*blocks, ERASE_BOUNDARIES)), *alphabets
        )
    lexicon = {name: alphabets[0].split(form) for name, form in rival.lexicon}
    other = Morphophonology({**analysis.lexicon, **lexicon}, phonology, analysis.paradigms)
    return zip(gaps, other.regular(gaps), strict=True)
