"""A Grammar: a transduction with its description, which can be composed, drawn and saved."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import pynini
import pywrapfst

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, write_atomically
from fstlearn.grammar import model_file
from fstlearn.grammar.model_file import Record
from fstlearn.grammar.transduction import Transduction
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.text.tokens import TokenType
from fstlearn.segments import Alphabet, FeatureTable, Word, WordLike


class Mismatch(NamedTuple):
    """A pair that a grammar does not derive, and what it gives instead, if anything."""

    input: Word
    expected: Word
    actual: Word | None


class Grammar(Transduction):
    """A function or relation from words to words. Call it on a word, print it, or take its FST.

    A word is a string or a tuple of segments, and comes back in the same form.
    """

    record_type: ClassVar[str] = "grammar"

    def __init__(
        self,
        fst: pynini.Fst | Subsequential,
        input_alphabet: Alphabet,
        output_alphabet: Alphabet,
        *,
        right_to_left: bool = False,
        description: str = "",
        features: FeatureTable | None = None,
        exceptions: Iterable[Mismatch] = (),
    ) -> None:
        """Wrap a machine over the alphabets' labels.

        With `right_to_left`, a Subsequential machine reads and writes words backwards, and a
        pynini machine is read from the right if either end will do.
        """
        super().__init__(fst, input_alphabet, output_alphabet, right_to_left=right_to_left)
        self.description = description
        self.features = features
        self.exceptions = tuple(exceptions)

    @staticmethod
    def from_fst(
        fst: pynini.Fst,
        token_type: TokenType = "byte",
        *,
        description: str = "",
        features: FeatureTable | None = None,
    ) -> "Grammar":
        """Make the grammar of a user's machine over bytes, UTF-8 characters or a symbol table.

        The machine is left as it was, and its weights are kept.
        """
        from fstlearn.machines.text.symbols import find_symbols

        if not isinstance(fst, pywrapfst.Fst):
            raise FstlearnError(
                f"A value of type {type(fst).__name__} is not a machine. Give a Grammar, a"
                " pynini.Fst, or the path of a model, rule or FST file."
            )
        machine = find_symbols(pynini.Fst.from_pywrapfst(fst), token_type)
        return Grammar(*machine, description=description, features=features)

    def inverse(self) -> "Grammar":
        """Return the grammar that takes this one's outputs to its inputs, with the same weights."""
        return Grammar(*self.labelled.inverted(), features=self.features)

    def underlying_forms(
        self,
        surface: WordLike,
        lexicon: "Iterable[WordLike] | Grammar | pynini.Fst | None" = None,
        limit: int | None = None,
    ) -> list[Any]:
        """Return every input that can give this output, best and shortest first.

        A lexicon limits them: to some words, to a mapping's values, or to the outputs of a machine.
        """
        from fstlearn.grammar.inversion import underlying_forms

        return underlying_forms(self, surface, lexicon, limit)

    def __matmul__(self, other: "Grammar | pynini.Fst | PathLike") -> "Grammar":
        from fstlearn.grammar.composition import compose

        return compose(self, other)

    def __rmatmul__(self, other: PathLike) -> "Grammar":
        # A pynini.Fst never gets here: it raises a TypeError where it should decline.
        from fstlearn.grammar.composition import compose

        return compose(other, self)

    def __str__(self) -> str:
        from fstlearn.grammar.listing import list_transitions

        return self.description or list_transitions(self)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} from {len(self.input_alphabet)} symbols"
            f" to {len(self.output_alphabet)}>"
        )

    def draw(self, path: PathLike) -> None:
        """Write a picture of the machine, in the format that the suffix names: svg, png or pdf."""
        write_atomically(path, self._picture(Path(path).suffix.lower().removeprefix(".")))

    def _picture(self, file_format: str) -> bytes:
        """Return the picture that `draw` writes and a notebook shows. A subclass may differ."""
        from fstlearn.grammar.drawing import draw

        return draw(self, file_format)

    def _repr_svg_(self) -> str | None:
        try:
            return self._picture("svg").decode()
        except FstlearnError:
            return None  # Too large, or no Graphviz: the notebook shows the text instead.

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def save(self, path: PathLike) -> None:
        """Write the model file that `fstlearn.load` reads."""
        model_file.write_record(path, self.record_type, self.to_record())

    def to_record(self) -> Record:
        """Return the whole grammar as JSON values. A subclass adds its own."""
        return {
            "description": self.description,
            "input_alphabet": model_file.alphabet_record(self.input_alphabet),
            "output_alphabet": model_file.alphabet_record(self.output_alphabet),
            "features": None if self.features is None else self.features.as_rows(),
            "exceptions": self.exceptions,
            "right_to_left": self._reads_backwards,
            "machine": model_file.machine_record(self._source),
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the grammar that `to_record` describes."""
        return cls(**cls.arguments_from_record(record))

    @staticmethod
    def arguments_from_record(record: Record) -> dict[str, Any]:
        """Return the keyword arguments of Grammar(...) that a record holds."""
        inputs = model_file.read_alphabet(record["input_alphabet"])
        outputs = model_file.read_alphabet(record["output_alphabet"])
        return {
            "fst": model_file.read_machine(record["machine"], inputs, outputs),
            "input_alphabet": inputs,
            "output_alphabet": outputs,
            "right_to_left": bool(record["right_to_left"]),
            "description": str(record["description"]),
            "features": model_file.read_feature_rows(record["features"]),
            "exceptions": [
                Mismatch(tuple(word), tuple(expected), None if actual is None else tuple(actual))
                for word, expected, actual in record["exceptions"]
            ],
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_record, (self.to_record(),)
