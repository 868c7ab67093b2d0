"""Reading a machine from one of OpenFst's files: binary, a FAR archive, or AT&T text."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pynini

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike, read_bytes
from fstlearn.machines.arcs import FST_MAGIC
from fstlearn.machines.text import fst_file_reader
from fstlearn.machines.text.att import read_att, read_symbol_file, symbol_table

_KINDS = {FST_MAGIC: "fst", 2125656924: "far", 5656924: "far"}
# A sound file is read many times faster than this.
_START_SECONDS = 20
_BYTES_A_SECOND = 2_000_000
_MAX_NAMED_MEMBERS = 20


def read_fst(path: PathLike, member: str | None = None) -> pynini.Fst:
    """Return the one machine in a file."""
    machine, *others = read_fsts(path, member)
    if others:
        raise FstlearnError(
            f"{path} holds a cascade of machines. Export it as one, in a .fst file."
        )
    return machine


def read_fsts(path: PathLike, member: str | None = None) -> list[pynini.Fst]:
    """Return the machine in a file, or a cascade's. Any other archive needs a member's name."""
    data = read_bytes(path)
    kind = _KINDS.get(int.from_bytes(data[:4], "little"))
    if kind is None and Path(path).suffix.lower() in (".fst", ".far"):
        raise FstlearnError(f"{path} is not an OpenFst file. Name AT&T text with .att.")
    if member is not None and kind != "far":
        raise FstlearnError(f"{path} is not a FAR archive, so it has no member {member!r}.")
    if kind is None:
        return [read_att(Path(path))]
    names, machines = _read_binary(kind, path, member or "", len(data))
    if not machines:
        problem = f"has no member {member!r}" if member else f"holds {len(names)} machines"
        listed = ", ".join(names[:_MAX_NAMED_MEMBERS]) or "none"
        advice = suggest(member or "", names) or f" Its members: {listed}."
        raise FstlearnError(f"{path} {problem}. Name one as {path}:MEMBER.{advice}")
    return machines


def read_symbols(path: PathLike) -> pynini.SymbolTable:
    """Return the symbol table in a text file with a symbol and its number on each line."""
    return symbol_table(read_symbol_file(Path(path)))


def _read_binary(
    kind: str, path: PathLike, member: str, size: int
) -> tuple[list[str], list[pynini.Fst]]:
    """Return the names of any members, and the machines that were found."""
    # -P keeps the reader's own folder, and the user's, off the path that modules come from.
    command = [
        sys.executable,
        "-P",
        fst_file_reader.__file__,
        kind,
        str(Path(path).absolute()),
        member,
    ]
    try:
        patience = _START_SECONDS + size / _BYTES_A_SECOND
        result = subprocess.run(command, capture_output=True, check=True, timeout=patience)
    except subprocess.SubprocessError as error:
        raise FstlearnError(
            f"{path} is truncated or damaged, or is of a type that pynini cannot read."
            " Copy it again, or build it again."
        ) from error
    stream = io.BytesIO(result.stdout)
    names, machines = json.loads(stream.readline()), []
    while size := int.from_bytes(stream.read(fst_file_reader.SIZE_BYTES)):
        machines.append(pynini.Fst.read_from_string(stream.read(size)))
    return names, machines
