"""Writing a machine for other tools: a binary FST, a FAR, or AT&T text with symbol files."""

import tempfile
from pathlib import Path

import numpy as np
import pynini

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike, write_atomically
from fstlearn.grammar.grammar import Grammar
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.text.tokens import TokenType
from fstlearn.segments.alphabet import EPSILON

FORMATS = ("fst", "far", "att")


def export(
    grammar: Grammar,
    path: PathLike,
    tokens: TokenType = "byte",
    *,
    file_format: str | None = None,
    separator: str | None = None,
    key: str | None = None,
) -> list[Path]:
    """Write a grammar's machine, and return the files written.

    `tokens` is "byte", "utf8", "segments" (one label for each) or a SymbolTable. The format
    follows the suffix: .far (under `key`, by default the file's stem), .att or .txt (with .isyms
    and .osyms beside it), and binary otherwise.
    """
    target = Path(path)
    suffixes = {".far": "far", ".att": "att", ".txt": "att"}
    file_format = file_format or suffixes.get(target.suffix.lower(), "fst")
    if file_format not in FORMATS:
        raise FstlearnError(f"Unknown format {file_format!r}.{suggest(file_format, FORMATS)}")
    is_segments = isinstance(tokens, str) and tokens == "segments"
    fst = grammar.fst if is_segments else grammar.to_fst(tokens, separator=separator)
    if file_format == "att":
        files = _text_files(fst, target, isinstance(tokens, str) and tokens == "byte")
    elif file_format == "far":
        files = {target: _far_bytes(fst, key or target.stem)}
    else:
        files = {target: fst.write_to_string()}
    for file, content in files.items():
        write_atomically(file, content)
    return list(files)


def _far_bytes(fst: pynini.Fst, key: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.far")
        with pynini.Far(str(draft), "w", arc_type=fst.arc_type()) as archive:
            archive.add(key, fst)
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
