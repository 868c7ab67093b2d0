"""Reading users' text files, and writing files so that a failure loses nothing."""

import io
import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import cast

import webencodings

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError

PathLike = str | os.PathLike[str]

# The drafts of a set of files that is being written, and the file that each is to become.
_DRAFTS: ContextVar[dict[Path, Path] | None] = ContextVar("drafts", default=None)
_CHUNK_BYTES = 1 << 20
_KNOWN_SUFFIX = re.compile(
    "fstl|rules|fst|far|att|txt|tsv|csv|dict|xls[xm]?|ods|otgrammar|pairdistribution"
    "|foma|hfst|hfstol|json|toml|html|tex|md|svg|png|pdf|dot"
)
# What comes unseen with pasted text: zero-width spaces, soft hyphens, marks of direction, and the
# byte order mark of a file joined to another. The joiners stay, since some scripts spell with them.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


@contextmanager
def reporting_os_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn a failure of the file system into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise FstlearnError(f"Cannot {action} {path}: {error.strerror or error}.") from error


def archive_member(path: PathLike) -> tuple[Path, str | None]:
    """Split archive.far:MEMBER into the file and the name, which any other path lacks."""
    match = re.fullmatch(r"(.+\.far):(.+)", os.fspath(path), re.IGNORECASE)
    return (Path(match[1]), match[2]) if match else (Path(path), None)


def own_suffix(path: PathLike, own: Iterable[str], advice: str) -> str:
    """Return the suffix of a file to write, in lower case and without its dot.

    One that names a format other than our `own` is refused, since it might replace such a file.
    """
    suffix = Path(path).suffix.lower().removeprefix(".")
    if _KNOWN_SUFFIX.fullmatch(suffix) and suffix not in own:
        raise FstlearnError(f"Cannot write {path}. {advice}")
    return suffix


def read_bytes(path: PathLike) -> bytes:
    """Return the content of a file of at most limits.FILE_BYTES."""
    with reporting_os_errors("read", path):
        if Path(path).stat().st_size > limits.FILE_BYTES:
            raise BudgetError(f"{path} is over the limit of 1 GiB for one file. Use a part of it.")
        return Path(path).read_bytes()


def decode_stream(chunks: Iterable[bytes], name: PathLike) -> Iterator[str]:
    """Decode UTF-8, or UTF-16 with a byte order mark, ending every line with a line feed.

    Code pages are refused: they cannot be told apart, and saving in one destroys IPA letters.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    advice = "Save it as UTF-8 (in Excel: CSV UTF-8, Unicode Text or .xlsx)."
    try:
        for text in webencodings.iter_decode(chunks, "utf-8", errors="strict")[0]:
            if "\0" in text:
                raise FstlearnError(f"{name} is not UTF-8 text: it holds null bytes. {advice}")
            yield newlines.decode(text)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].rpartition(b"\n")[2][-20:].decode(errors="replace")
        raise FstlearnError(
            f"{name} is not UTF-8 text: it has byte 0x{error.object[error.start]:02X}"
            f" after {before!r}. {advice}"
        ) from error
    yield newlines.decode("", final=True)


def read_text(path: PathLike) -> str:
    """Return the text of a file, in NFC."""
    return unicodedata.normalize("NFC", "".join(decode_stream([read_bytes(path)], path)))


def as_seen(text: str) -> str:
    """Return NFC text as it looks: with plain spaces, and nothing that cannot be seen."""
    if text.isascii():
        return text
    text, removed = _INVISIBLE.subn("", text.replace("\u00a0", " "))
    return unicodedata.normalize("NFC", text) if removed else text


def stream_lines(path: PathLike | None) -> Iterator[list[str]]:
    """Yield the lines of a file, or of standard input, in batches as soon as they arrive."""
    name = "standard input" if path is None else path
    with (
        reporting_os_errors("read", name),
        nullcontext(sys.stdin.buffer) if path is None else Path(path).open("rb") as stream,
    ):
        unfinished, read = "", cast(io.BufferedIOBase, stream).read1
        for text in decode_stream(iter(partial(read, _CHUNK_BYTES), b""), name):
            *lines, unfinished = (unfinished + text).split("\n")
            if len(unfinished) > _CHUNK_BYTES:
                raise BudgetError(f"{name} has a line of over a million characters.")
            if lines:
                yield lines
        if unfinished:
            yield [unfinished]


@contextmanager
def writing_together() -> Iterator[dict[Path, Path]]:
    """Let the files written within replace their earlier selves only once all are whole."""
    if (drafts := _DRAFTS.get()) is not None:
        yield drafts
        return
    token = _DRAFTS.set(drafts := {})
    try:
        yield drafts
        for draft, target in drafts.items():
            with reporting_os_errors("write", target):
                draft.replace(target)
    finally:
        _DRAFTS.reset(token)
        for draft in drafts:
            with suppress(OSError):  # Most have been renamed, and one may never have been made.
                draft.unlink()


def write_atomically(path: PathLike, content: bytes | str) -> None:
    """Write a file so that it holds either its old content or all of the new."""
    data = content.encode() if isinstance(content, str) else content
    with writing_together() as drafts, reporting_os_errors("write", path):
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # A pipe or device must be written to, not replaced.
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        drafts[draft] = target
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
