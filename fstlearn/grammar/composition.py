"""Composing Grammars and pynini machines, matched by symbol and never by label."""

import warnings
from collections.abc import Callable
from itertools import compress

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar.grammar import Grammar
from fstlearn.grammar.importing import MachineLike, as_grammar
from fstlearn.machines.text.junction import Junction, join, takes_a_word
from fstlearn.machines.text.labelled import Labelled
from fstlearn.machines.text.tokens import TokenType
from fstlearn.segments.words import lookalike, spell_out

_MAX_NAMED_SYMBOLS = 20


class AlphabetWarning(UserWarning):
    """One machine writes symbols that the next does not read, so some words have no output."""


def compose(
    *machines: MachineLike,
    token_type: TokenType = "byte",
    pass_through: bool = False,
    separator: str | None = None,
) -> Grammar:
    """Return the grammar that applies each machine to the output of the one before.

    A machine is a Grammar, a pynini machine or a file; `token_type` is for those with no symbol
    tables. With `pass_through`, a symbol that a machine does not know is copied, and the stretches
    on either side of it are rewritten as words of their own. `separator` is what a byte or utf8
    machine has between the segments of its neighbour.
    """
    if not machines:
        raise FstlearnError("There is nothing to compose. Give the machines in order, one by one.")
    grammars = [as_grammar(machine, token_type) for machine in machines]
    if len(grammars) == 1:
        return grammars[0]
    chain = _opening(grammars)
    for number, grammar in enumerate(grammars[1:], 2):
        following = grammar.labelled_for(chain.used_symbols()[1])
        junction = join(chain, following, pass_through=pass_through, separator=separator)
        chain = junction.machine
        if junction.unwritten and (" " in junction.unwritten or not junction.unread):
            raise FstlearnError(_shortfall(junction, number))
        if junction.unread and not takes_a_word(chain.fst):
            raise FstlearnError(_mismatch(junction, number, "no word gets through"))
        if junction.unread:
            message = _mismatch(junction, number, "words that have them get no output")
            warnings.warn(message, AlphabetWarning, stacklevel=2)
    features = next((g.features for g in grammars if g.features is not None), None)
    return Grammar(*chain, description=_description(grammars), features=features)


def _opening(grammars: list[Grammar]) -> Labelled:
    """Return the first machine, with what later ones read and it could not spell, such as +."""
    first, *later = grammars
    symbols = [symbol for grammar in later for symbol in grammar.input_alphabet]
    is_spelt = first.input_alphabet.encode_valid(symbols).valid
    return first.labelled_for(compress(symbols, ~is_spelt))


def _mismatch(junction: Junction, number: int, consequence: str) -> str:
    unread, known = junction.unread, junction.known
    if twin := next((symbol for symbol in unread if lookalike(symbol) in known), None):
        advice = f"It spells {spell_out(twin)} as {spell_out(lookalike(twin))}: use one spelling."
    else:
        advice = (
            f"It reads {_listed(known, repr) or 'nothing'}. Add the symbols to it, or let them"
            " through with pass_through=True (--pass-through)."
        )
    return (
        f"Machine {number - 1} writes {_listed(unread)}, which machine {number} does not read,"
        f" so {consequence}. {advice}"
    )


def _shortfall(junction: Junction, number: int) -> str:
    advice = "Spell the symbols alike in both."
    if " " in junction.unwritten:
        advice = "If its segments have spaces between them, give separator=' ' (--separator ' ')."
    return (
        f"Machine {number} takes only words with one of {_listed(junction.unwritten)}, which"
        f" machine {number - 1} never writes, so no word gets through. {advice}"
    )


def _listed(symbols: tuple[str, ...], name: Callable[[str], str] = spell_out) -> str:
    more = len(symbols) - _MAX_NAMED_SYMBOLS
    listed = ", ".join(map(name, symbols[:_MAX_NAMED_SYMBOLS]))
    return f"{listed} and {more:,} more" if more > 0 else listed


def _description(grammars: list[Grammar]) -> str:
    if not any(grammar.description for grammar in grammars):
        return ""
    return "\n\n".join(
        f"% Step {number} of {len(grammars)}\n"
        + (grammar.description or f"% A machine over {len(grammar.input_alphabet):,} symbols")
        for number, grammar in enumerate(grammars, 1)
    )
