"""Writing a grammar in the format that a file's suffix names."""

import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path

import pynini

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import (
    PathLike,
    own_suffix,
    reporting_os_errors,
    write_atomically,
    writing_together,
)
from fstlearn.grammar.cascade import AlphabetWarning
from fstlearn.grammar.grammar import Grammar, MachineLike, as_grammar
from fstlearn.machines.text.att.dialects import check_dialect
from fstlearn.machines.text.att.openfst import openfst_files
from fstlearn.machines.text.tokens import TokenType
from fstlearn.segments.words import spell_out

FORMATS = ("fst", "far", "att", "fstl", "rules")
WRITTEN_DIALECTS = ("openfst", "foma", "hfst")


def format_of(path: PathLike, default: str) -> str:
    """Return the format that a file's suffix names, or the default if it names none at all."""
    advice = (
        "End a grammar's name in .fstl, .rules, .fst, .far or .att. For foma and HFST, export .att"
        " with --dialect foma."
    )
    suffix = own_suffix(path, (*FORMATS, "txt"), advice)
    return "att" if suffix == "txt" else suffix if suffix in FORMATS else default


def export(
    grammar: MachineLike,
    path: PathLike,
    tokens: TokenType = "byte",
    *,
    file_format: str | None = None,
    separator: str | None = None,
    key: str | None = None,
    cascade: bool = False,
    dialect: str | None = None,
    pass_through: bool = False,
) -> list[Path]:
    """Write a grammar in the format that the suffix names, and return the files written.

    Args:
        grammar: A Grammar, a pynini machine (over bytes, or with symbol tables) or a file.
        path: A model (.fstl), a rule file (.rules), an archive (.far), AT&T text (.att or .txt,
            with .isyms and .osyms beside it), and otherwise a binary FST.
        tokens: An FST's labels: "byte", "utf8", "segments" (one for each) or a SymbolTable.
        file_format: One of FORMATS, if the suffix does not say.
        separator: What stands between segments in text. By default, as the grammar has it.
        key: The name in an archive, by default the file's stem.
        cascade: Put the machines of `to_cascade` in an archive, as KEY.1-of-3 and so on. That is
            also done where one machine would be too large.
        dialect: Write AT&T text for "openfst", for "hfst", or with "foma" for both foma and HFST.
            Those two have a symbol for each character, or with `tokens="segments"` each segment.
        pass_through: Copy the characters that the grammar does not know, as `with_pass_through`.

    Raises:
        FstlearnError: The format cannot hold the grammar, or the file cannot be written. Any
            earlier file is then as it was.
    """
    grammar, target = as_grammar(grammar), Path(path)
    check_dialect(dialect, WRITTEN_DIALECTS)
    file_format = file_format or format_of(path, "fst" if dialect is None else "att")
    grammar = grammar.with_pass_through() if pass_through else grammar
    if file_format not in FORMATS:
        raise FstlearnError(f"Unknown format {file_format!r}.{suggest(file_format, FORMATS)}")
    if cascade and file_format != "far":
        raise FstlearnError(f"Only an archive can hold a cascade. Give {target.stem}.far.")
    if dialect is not None and file_format != "att":
        raise FstlearnError(f"Only AT&T text has a dialect. Give {target.stem}.att.")
    if file_format == "fstl":
        grammar.save(target)
        return [target]
    files: Mapping[Path, bytes | str]
    if file_format == "rules":
        files = {target: _rule_file(grammar, target)}
    elif dialect in ("foma", "hfst"):
        files = {target: _foma_file(grammar, tokens, separator, dialect)}
    else:
        composed = True if file_format != "far" else False if cascade else None
        labels = None if isinstance(tokens, str) and tokens == "segments" else tokens
        fsts = grammar.cascade.exported(labels, separator, composed=composed)
        if file_format == "att":
            files = openfst_files(fsts[0], target, isinstance(tokens, str) and tokens == "byte")
        elif file_format == "far":
            files = {target: _far_bytes(fsts, key or target.stem, target)}
        else:
            files = {target: fsts[0].write_to_string()}
    with writing_together():
        for file, content in files.items():
            write_atomically(file, content)
    return list(files)


def _rule_file(grammar: Grammar, path: Path) -> bytes:
    if (text := grammar._rule_text()) is None:
        raise FstlearnError(
            f"This grammar is a machine, with no rules to put in {path}. Write a .fstl model."
        )
    return f"{text}\n".encode()


def _foma_file(grammar: Grammar, tokens: TokenType, separator: str | None, dialect: str) -> str:
    from fstlearn.grammar.passing import as_characters
    from fstlearn.machines.text.att.clusters import with_clusters
    from fstlearn.machines.text.att.foma import foma_text

    if not isinstance(tokens, str):
        raise FstlearnError("foma and HFST have no numbers for symbols. Leave the table out.")
    if tokens == "segments":
        return foma_text(grammar.cascade.composed.labelled, dialect)
    machine, left_out = as_characters(grammar.cascade, separator), None
    if dialect == "foma":
        machine, left_out = with_clusters(machine, list(grammar.input_alphabet))
    if left_out is not None:
        warnings.warn(
            "foma needs a symbol for each letter with combining marks, and there is no room for"
            f" rarer ones such as {spell_out(left_out)}. HFST reads them all. For foma, list those"
            " that you need in a line 'segments: ...' of the rules.",
            AlphabetWarning,
            stacklevel=3,
        )
    return foma_text(machine, dialect)


def _far_bytes(fsts: list[pynini.Fst], key: str, path: Path) -> bytes:
    """OpenFst can fail to write an archive and say nothing, so it is read back."""
    from fstlearn.machines.text.fst_file_reader import cascade_names
    from fstlearn.machines.text.fst_files import read_machines

    names = [key] if len(fsts) == 1 else cascade_names(key, len(fsts))
    with reporting_os_errors("write", path), tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.far")
        try:
            with pynini.Far(str(draft), "w", arc_type=fsts[0].arc_type()) as archive:
                for name, fst in zip(names, fsts, strict=True):
                    archive.add(name, fst)
            # An archive ends with its number of members. Given another, OpenFst runs on and on.
            is_ended = draft.read_bytes().endswith(len(fsts).to_bytes(8, "little"))
            copies = [m.fst for m in read_machines(draft)] if is_ended else []
        except (FstlearnError, pynini.FstOpError):
            copies = []
        if len(copies) != len(fsts) or not all(map(pynini.equal, copies, fsts)):
            raise FstlearnError(
                f"Cannot write {path}: its draft in {tempfile.gettempdir()} came out incomplete."
                " Make room on that disk."
            )
        return draft.read_bytes()
