"""Writing a grammar in the format that a file's suffix names."""

import tempfile
from pathlib import Path

import numpy as np
import pynini

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike, reporting_os_errors, write_atomically, writing_together
from fstlearn.grammar.grammar import Grammar
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.text.tokens import TokenType
from fstlearn.segments.alphabet import EPSILON

FORMATS = ("fst", "far", "att", "fstl", "rules")


def format_of(path: PathLike, default: str) -> str:
    """Return the format that a file's suffix names, or else the default."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    return "att" if suffix == "txt" else suffix if suffix in FORMATS else default


def export(
    grammar: Grammar,
    path: PathLike,
    tokens: TokenType = "byte",
    *,
    file_format: str | None = None,
    separator: str | None = None,
    key: str | None = None,
    cascade: bool = False,
) -> list[Path]:
    """Write a grammar in the format that the suffix names, and return the files written.

    Args:
        grammar: What to write.
        path: A model (.fstl), a rule file (.rules), an archive (.far), AT&T text (.att or .txt,
            with .isyms and .osyms beside it), and otherwise a binary FST.
        tokens: An FST's labels: "byte", "utf8", "segments" (one for each) or a SymbolTable.
        file_format: One of FORMATS, if the suffix does not say.
        separator: What stands between segments in text. By default, as the grammar has it.
        key: The name in an archive, by default the file's stem.
        cascade: Put the machines of `to_cascade` in an archive, as KEY.1-of-3 and so on. That is
            also done where one machine would be too large.

    Raises:
        FstlearnError: The format cannot hold the grammar, or the file cannot be written. Any
            earlier file is then as it was.
    """
    target = Path(path)
    file_format = file_format or format_of(path, "fst")
    if file_format not in FORMATS:
        raise FstlearnError(f"Unknown format {file_format!r}.{suggest(file_format, FORMATS)}")
    if cascade and file_format != "far":
        raise FstlearnError(f"Only an archive can hold a cascade. Give {target.stem}.far.")
    if file_format == "fstl":
        grammar.save(target)
        return [target]
    if file_format == "rules":
        files = {target: _rule_file(grammar, target)}
    else:
        composed = True if file_format != "far" else False if cascade else None
        labels = None if isinstance(tokens, str) and tokens == "segments" else tokens
        fsts = grammar.cascade.exported(labels, separator, composed=composed)
        if file_format == "att":
            files = _text_files(fsts[0], target, isinstance(tokens, str) and tokens == "byte")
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


def _far_bytes(fsts: list[pynini.Fst], key: str, path: Path) -> bytes:
    """OpenFst can fail to write an archive and say nothing, so it is read back."""
    from fstlearn.machines.text.fst_file_reader import cascade_names
    from fstlearn.machines.text.fst_files import read_fsts

    names = [key] if len(fsts) == 1 else cascade_names(key, len(fsts))
    with reporting_os_errors("write", path), tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.far")
        try:
            with pynini.Far(str(draft), "w", arc_type=fsts[0].arc_type()) as archive:
                for name, fst in zip(names, fsts, strict=True):
                    archive.add(name, fst)
            # An archive ends with its number of members. Given another, OpenFst runs on and on.
            is_ended = draft.read_bytes().endswith(len(fsts).to_bytes(8, "little"))
            copies = read_fsts(draft) if is_ended else []
        except (FstlearnError, pynini.FstOpError):
            copies = []
        if len(copies) != len(fsts) or not all(map(pynini.equal, copies, fsts)):
            raise FstlearnError(
                f"Cannot write {path}: its draft in {tempfile.gettempdir()} came out incomplete."
                " Make room on that disk."
            )
        return draft.read_bytes()


def _text_files(fst: pynini.Fst, path: Path, is_byte: bool) -> dict[Path, bytes]:
    arcs = Arcs.from_fst(fst)
    inputs = _printable_table(fst.input_symbols(), arcs.ilabel, is_byte)
    outputs = _printable_table(fst.output_symbols(), arcs.olabel, is_byte)
    texts = {path: fst.print(isymbols=inputs, osymbols=outputs)}
    for suffix, table in ((".isyms", inputs), (".osyms", outputs)):
        texts[path.with_suffix(suffix)] = "".join(f"{name}\t{label}\n" for label, name in table)
    return {file: text.encode() for file, text in texts.items()}


def _printable_table(
    table: pynini.SymbolTableView | None, labels: np.ndarray, is_byte: bool
) -> pynini.SymbolTable:
    """Name every label, since fields end at white space and half a character cannot be printed."""
    names = {label: chr(label) for label in np.unique(labels).tolist() if table is None}
    printable = pynini.SymbolTable()
    for label, name in sorted(({0: EPSILON} | dict(table or ()) | names).items()):
        if table is None and (not label or not name.isprintable() or (is_byte and label > 127)):
            name = f"<0x{label:02x}>" if label else EPSILON
        printable.add_symbol("<space>".join(name.split(" ")), label)
    return printable
