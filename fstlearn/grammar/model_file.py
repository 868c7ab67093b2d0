"""The model file: one JSON document, compressed with gzip, whose checksum catches any damage."""

import gzip
import json
import zlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, read_bytes, write_atomically
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments import Alphabet, FeatureTable

Record = dict[str, Any]

FORMAT = "fstlearn model"
VERSION = 1
MAGIC = b"\x1f\x8b"


def write_record(path: PathLike, record_type: str, record: Record) -> None:
    """Write a model. The same model always gives the same bytes."""
    document = {"format": FORMAT, "version": VERSION, "type": record_type, "model": record}
    text = json.dumps(document, separators=(",", ":"))
    write_atomically(path, gzip.compress(text.encode(), compresslevel=3, mtime=0))


def read_record(path: PathLike) -> tuple[str, Record]:
    """Return the type of the model in a file, and its record."""
    foreign = FstlearnError(f"{path} is not an fstlearn model. Make one with fstlearn learn.")
    data = read_bytes(path)
    if not data.startswith(MAGIC):
        raise foreign
    unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        text = unpacker.decompress(data, limits.FILE_BYTES)
    except zlib.error as error:
        raise damaged(path) from error
    if not unpacker.eof:
        raise damaged(path)
    try:
        document = json.loads(text)
        name, version = document["format"], int(document["version"])
        content = str(document["type"]), document["model"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise foreign from error
    if name != FORMAT:
        raise foreign
    if version > VERSION:
        raise FstlearnError(
            f"{path} has format version {version}, and this fstlearn reads up to {VERSION}."
            " Upgrade fstlearn."
        )
    return content


def damaged(path: PathLike) -> FstlearnError:
    """Return the error for a model file that cannot be read whole."""
    return FstlearnError(f"{path} is truncated or damaged. Copy it again, or learn it again.")


def alphabet_record(alphabet: Alphabet) -> Record:
    """Return an alphabet as JSON values."""
    return asdict(alphabet)


def read_alphabet(record: Record) -> Alphabet:
    """Return the alphabet of a record."""
    symbols, generated = (tuple(map(str, record[name])) for name in ("symbols", "generated"))
    return Alphabet(symbols, record["spaced"], bool(record["is_text"]), generated)


def read_feature_rows(rows: list[list[str]] | None) -> FeatureTable | None:
    """Return the table whose `as_rows` these are."""
    return FeatureTable(rows[0][1:], {row[0]: row[1:] for row in rows[1:]}) if rows else None


def machine_record(machine: pynini.Fst | Subsequential) -> Record:
    """Return a machine as JSON values, in which an infinite weight is null."""
    record: Record
    if isinstance(machine, Subsequential):
        arcs, record = machine.arcs, {"strings": machine.strings, "initial": machine.initial}
    else:
        arcs, record = Arcs.from_fst(machine), {"arc_type": machine.arc_type()}
    record |= {name: getattr(arcs, name).tolist() for name in _INTEGER_COLUMNS}
    for name in ("weight", "final"):
        weights = getattr(arcs, name)
        record[name] = [w if w < np.inf else None for w in weights.tolist()] if weights.any() else 0
    return record | {"start": arcs.start}


_INTEGER_COLUMNS = {"offsets": np.int64, "ilabel": np.int32, "olabel": np.int32, "target": np.int32}


def read_machine(record: Record, inputs: Alphabet, outputs: Alphabet) -> pynini.Fst | Subsequential:
    """Return the machine of a record. One that is not consistent raises ValueError."""
    columns: Record = {name: np.array(record[name], t) for name, t in _INTEGER_COLUMNS.items()}
    for name, size in (("weight", len(record["target"])), ("final", len(record["offsets"]) - 1)):
        weights = np.broadcast_to(np.array(record[name], dtype=np.float64), size)
        columns[name] = np.where(np.isnan(weights), np.inf, weights)
    arcs = Arcs(start=int(record["start"]), **columns)
    fst = arcs.to_fst(record.get("arc_type", "standard"))
    _check_range(arcs.ilabel, 0, len(inputs))
    if "strings" not in record:
        _check_range(arcs.olabel, 0, len(outputs))
        return fst
    machine = Subsequential(arcs, tuple(map(tuple, record["strings"])), tuple(record["initial"]))
    _check_range(np.append(arcs.olabel, arcs.final[arcs.is_final]), 0, len(machine.strings) - 1)
    _check_range([x for s in (machine.initial, *machine.strings) for x in s], 1, len(outputs))
    return replace(machine, is_minimal=True)


def _check_range(values: Any, low: int, high: int) -> None:
    if len(values) and not low <= np.min(values) <= np.max(values) <= high:
        raise ValueError("a label is out of range")
