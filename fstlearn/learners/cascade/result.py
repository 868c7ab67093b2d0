"""An OrderedGrammar: a learned cascade, with the evidence for its rules and their order."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, Self

from fstlearn.grammar import Grammar
from fstlearn.grammar.model_file import Record
from fstlearn.induction.findings import UNCHANGED, Derivations, Ordering
from fstlearn.rules import Block
from fstlearn.segments import WordLike

# Comments line up after the rules, unless a rule is longer than this.
_MAX_COLUMN = 60
_MAX_ORDERINGS = 100


class OrderedGrammar(Grammar):
    """Ordered rules, learned from pairs. The irregular pairs are its `exceptions`.

    Attributes:
        support: For each rule, the number of training pairs whose form it changes. The rules of a
            parallel block each have the whole block's.
        orderings: The pairs of rules whose order matters, each with an input that shows it.
        notes: Whether the search was cut short.
    """

    _record_type = "ordered"

    def __init__(
        self,
        *arguments: Any,
        support: Iterable[int],
        orderings: Iterable[Ordering],
        notes: Iterable[str],
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self.support, self.orderings, self.notes = tuple(support), tuple(orderings), tuple(notes)

    def derivations(self, *words: WordLike) -> Derivations:
        """Return a column for each word, and a row for each rule that changes any of them.

        Raises:
            FstlearnError: A word has a segment that the grammar does not know.
        """
        segments = [self.cascade.split(word) for word in words]
        forms = [[self.input_alphabet.join(word) for word in segments]]
        rows = [("input", *forms[0])]
        for number, steps in enumerate(zip(*map(self.derivation, segments), strict=True), 1):
            before, segments = segments, [form for _, form in steps]
            if segments != before:
                cells = (
                    UNCHANGED if old == new else self.output_alphabet.join(new) or "∅"
                    for old, new in zip(before, segments, strict=True)
                )
                rows.append((f"{number}. {steps[0][0]}", *cells))
        return Derivations((*rows, ("output", *map(self.output_alphabet.join, segments))))

    def _repr_svg_(self) -> None:
        return None  # The rules say more than a picture of their composition.

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.description)}</pre>"

    def _to_record(self) -> Record:
        facts = {"support": self.support, "orderings": self.orderings, "notes": self.notes}
        return super()._to_record() | facts

    @classmethod
    def _from_record(cls, record: Record, **facts: Any) -> Self:
        return super()._from_record(
            record,
            support=map(int, record["support"]),
            orderings=[Ordering(i, j, kind, str(w)) for i, j, kind, w in record["orderings"]],
            notes=map(str, record["notes"]),
        )


def annotated(
    blocks: Sequence[Block],
    support: Sequence[int],
    trusted: Sequence[bool],
    orderings: Sequence[Ordering],
) -> str:
    """Return rules with their numbers, support and orderings as comments, so they read back."""
    texts = [str(block).partition("\n") for block in blocks]
    column = max((len(head) for head, *_ in texts if len(head) <= _MAX_COLUMN), default=0)
    lines = []
    for at, (head, *rest) in enumerate(texts):
        words = f"{support[at]:,} word" + "s" * (support[at] != 1) + ", trusted" * trusted[at]
        lines.append("".join([f"{head:{column}}  % {at + 1}. {words}", *rest]))
    lines += ["", "% Orderings that matter"] * bool(orderings)
    lines += [f"%   {ordering}" for ordering in orderings[:_MAX_ORDERINGS]]
    if (more := len(orderings) - _MAX_ORDERINGS) > 0:
        lines.append(f"%   and {more:,} more, which `orderings` and --json list")
    return "\n".join(lines)
