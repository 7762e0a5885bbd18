"""A Python peer as a contestant. It also checks Sparsor's results against its own."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from math import ceil, inf
from pathlib import Path
from typing import Any

import numpy as np

from data import Array, Data

# A row's call with its arguments. Building the tuple is not timed.
type Call = tuple[Any, ...]
type Rows = dict[str, Callable[[], Call]]
# The call to time, and the check of its result against Sparsor's.
type Prepared = tuple[Callable[[], object], Callable[[Any], bool]]

MS_IN_SAMPLE = 30
# How many of a dtype's digits two results must share.
DIGITS_SHARE = 0.6


def ms_each(call: Callable[[], object], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return 1000 * (time.perf_counter() - start) / repeats


def sample_ms(call: Callable[[], object]) -> float:
    """The mean of enough calls to last MS_IN_SAMPLE. The shorter runs before it are the warm-up."""
    repeats = 1
    while (ms := ms_each(call, repeats)) * repeats < MS_IN_SAMPLE:
        repeats = min(10 * repeats, ceil(1.4 * MS_IN_SAMPLE / ms))
    return ms


def is_close(ours: Array, theirs: Array, digits_share: float = DIGITS_SHARE) -> bool:
    """Integers must be equal, and other values close beside the largest of them."""
    if ours.shape != theirs.shape:
        return False
    if theirs.dtype.kind in "biu":
        return bool(np.array_equal(ours, theirs))
    allowed = np.finfo(theirs.dtype).eps ** digits_share * float(np.nanmax(np.abs(theirs)))
    return bool(np.allclose(ours, theirs, rtol=0, atol=allowed, equal_nan=True))


def serve(entries: list[list[str]], prepare: Callable[[str], Prepared | None]) -> None:
    """Answers the requests that contestant.py describes."""
    np.seterr(all="ignore")
    prepared: Prepared | None = None
    print(json.dumps(entries), flush=True)
    for request in sys.stdin:
        verb, _, entry = request.strip().partition(" ")
        answer: dict[str, float] = {"ms": inf}
        if verb == "sample" and prepared:
            answer = {"ms": sample_ms(prepared[0])}
        elif prepared := prepare(entry.rpartition("/")[0]) if verb == "prepare" else None:
            call, check = prepared
            start = time.perf_counter()
            result = call()
            answer = {"ms": 1000 * (time.perf_counter() - start), "agrees": check(result)}
            del call, check, result
        print(json.dumps(answer), flush=True)


def main(name: str, folder: str) -> None:
    data = Data(Path(folder))
    peer = importlib.import_module(f"peers.with_{name}")
    rows: Rows = peer.rows(data)

    def agrees(row: str, result: object) -> bool:
        paths = sorted(data.folder.glob(f"result.{row}.*"))
        return all(
            is_close(np.fromfile(path, path.suffix[1:]), part.ravel())
            for path, part in zip(paths, peer.parts(result), strict=True)
        )

    def prepare(row: str) -> Prepared:
        function, *arguments = rows[row]()
        return partial(function, *arguments), partial(agrees, row)

    serve([[row, peer.NAME] for row in rows], prepare)


if __name__ == "__main__":
    main(*sys.argv[1:])
