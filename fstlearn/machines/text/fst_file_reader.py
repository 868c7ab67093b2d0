"""The program in which OpenFst reads a binary file: python fst_file_reader.py KIND PATH MEMBER.

OpenFst trusts the sizes in a file, and aborts or stalls on a damaged one, so it must not do the
reading in the user's process. This writes a line of JSON with the names of an archive's members,
and then the machine that was asked for, if it is there and sound.
"""

import json
import sys

import pywrapfst

# Thrax keeps the names of its generated labels in a member of their own.
_THRAX_NAMES = "*StringFstSymbolTable"


def _read_archive(path: str, member: str) -> tuple[list[str], pywrapfst.Fst | None]:
    archive, names, fst = pywrapfst.FarReader.open(path), [], None
    while not archive.done() and not archive.error():
        if (name := archive.get_key()) != _THRAX_NAMES:
            names.append(name)
            if name == member or (not member and fst is None):
                fst = archive.get_fst()
        archive.next()
    if archive.error():
        sys.exit(1)
    return names, fst if member or len(names) == 1 else None


def main(kind: str, path: str, member: str) -> None:
    """Write the names and the machine, or exit with a failure."""
    names, fst = _read_archive(path, member) if kind == "far" else ([], pywrapfst.Fst.read(path))
    sys.stdout.buffer.write(json.dumps(names).encode() + b"\n")
    if fst is not None:
        machine = pywrapfst.convert(fst, "vector")
        if not machine.copy().set_input_symbols(None).set_output_symbols(None).verify():
            sys.exit(1)
        sys.stdout.buffer.write(machine.write_to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
