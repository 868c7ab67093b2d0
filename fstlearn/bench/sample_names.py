"""Samplers from the text that names them on a command line, such as random:max_length=8."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from fstlearn.base.errors import FstlearnError
from fstlearn.base.tables import Records
from fstlearn.bench.options import check_options, split_options, unknown
from fstlearn.bench.samples import Characteristic, Exhaustive, Random, Sampler, Zipfian
from fstlearn.bench.word_list import WordList

_SAMPLERS: dict[str, type[Sampler]] = {
    sampler.kind: sampler for sampler in (Characteristic, Exhaustive, Random, Zipfian, WordList)
}


def named_samplers(
    names: Sequence[str], sizes: str | None = None, words: Records[str] | None = None, **shared: Any
) -> list[Sampler]:
    """Return a sampler for each name and, where its kind has a size, each of "100,300,1000".

    With no names, the kind is the one that `words` or `sizes` calls for, or else characteristic.
    """
    names = names or ["words" if words else "random" if sizes else "characteristic"]
    samplers = [_sampler(name, words, shared) for name in names]
    if words and not any(isinstance(sampler, WordList) for sampler in samplers):
        raise FstlearnError(f"No sample would use {words.path}. Add --sample words.")
    return samplers if sizes is None else list(_sized(samplers, sizes))


def _sampler(text: str, words: Records[str] | None, shared: dict[str, Any]) -> Sampler:
    kind, options = split_options(text)
    if kind not in _SAMPLERS:
        raise unknown("kind of sample", kind, _SAMPLERS)
    accepted = [field.name for field in fields(_SAMPLERS[kind]) if field.name != "words"]
    check_options(f"a {kind} sample", options, accepted)
    if kind == WordList.kind:
        if words is None:
            raise FstlearnError("A sample of words needs a list of them. Add --words FILE.")
        options["words"] = words
    return _SAMPLERS[kind](**shared | options)


def _sized(samplers: list[Sampler], sizes: str) -> Iterator[Sampler]:
    listed = sizes.replace(",", " ").split()
    if not listed or not all(size.isdecimal() and size[0] != "0" for size in listed):
        raise FstlearnError(f"The sizes are {sizes!r}. Give whole numbers, as in 100,300,1000.")
    if not any(hasattr(sampler, "size") for sampler in samplers):
        raise FstlearnError(
            "--sizes is for random, zipfian and words samples. Size an exhaustive one as in"
            " --sample exhaustive:length=5."
        )
    for sampler in samplers:
        if isinstance(sampler, Random | Zipfian | WordList):
            yield from (replace(sampler, size=int(size)) for size in listed)
        else:
            yield sampler
