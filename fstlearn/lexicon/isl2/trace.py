"""The steps of the "isl2" learner, with pictures, for teaching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import NamedTuple

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.base.files import PathLike, write_atomically, writing_together
from fstlearn.base.plots import inline_svg
from fstlearn.grammar import Grammar
from fstlearn.learners.merging.onward_tree import OnwardTree
from fstlearn.learners.merging.prefix_tree import PrefixTree
from fstlearn.lexicon.analysis import Analysis
from fstlearn.lexicon.isl2.phonology import Process

_PAGE = '<!DOCTYPE html>\n<meta charset="utf-8">\n<title>Learning underlying forms</title>\n{}\n'


class TraceStep(NamedTuple):
    """The two hypotheses after one step: morphemes to underlying forms, and those to surface."""

    title: str
    lexicon: Grammar
    phonology: Grammar

    def __str__(self) -> str:
        return f"{self.title}\n\nLexicon:\n{self.lexicon}\n\nPhonology:\n{self.phonology}"

    def _repr_html_(self) -> str:
        sections = [f"<h2>{escape(self.title)}</h2>"]
        for name, machine in (("Lexicon", self.lexicon), ("Phonology", self.phonology)):
            picture = machine._repr_svg_()
            shown = inline_svg(picture) if picture else f"<pre>{escape(str(machine))}</pre>"
            sections.append(f"<h3>{name}</h3>\n{shown}")
        return "\n".join(sections)


Trace = PathLike | Callable[[TraceStep], object]


def steps(analysis: Analysis, process: Process) -> Iterator[TraceStep]:
    """Yield the start, a step for each rule moved into the phonology, and the result."""
    paradigms, morphemes = analysis.paradigms, analysis.input_alphabet
    alphabet, features = analysis.output_alphabet, paradigms.features
    words = [word for word, _ in paradigms.words]
    underlying = [analysis.underlying(word) for word in words]
    parts = process.parts()
    titles = [
        "Start from the onward prefix tree and the identity",
        *(
            f"Undo {rule} in the lexicon, and do it in the phonology"
            for rule in process.rules(features)
        ),
    ]
    for moved, title in enumerate(titles):
        remaining = process.only(parts[moved:]).machine(alphabet)
        outputs, _ = remaining.apply_all(alphabet.encode_all(underlying))
        tree = OnwardTree.of(morphemes.encode_all(words), outputs)
        lexicon = PrefixTree.of(tree.unmerged(), morphemes, alphabet)
        yield TraceStep(title, lexicon, process.only(parts[:moved]).grammar(alphabet, features))
    title = "Each morpheme can now write the same everywhere, so one environment is enough"
    yield TraceStep(title, analysis.lexicon_machine, analysis.phonology)


def report(taken: Iterable[TraceStep], trace: Trace) -> None:
    """Call a function with each step, or write the steps to a folder as a page and as pictures."""
    if callable(trace):
        for step in taken:
            trace(step)
        return
    if not isinstance(trace, str | Path):
        raise FstlearnError(f"trace is a folder, or a function of a step, not {trace!r:.40}.")
    folder, sections = Path(trace), []
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FstlearnError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    with writing_together():
        for number, step in enumerate(taken, 1):
            for name, machine in (("lexicon", step.lexicon), ("phonology", step.phonology)):
                with suppress(BudgetError):  # The page has text for a machine too large to draw.
                    machine.draw(folder / f"step-{number:02}-{name}.svg")
            sections.append(step._repr_html_())
        write_atomically(folder / "index.html", _PAGE.format("\n".join(sections)))
