"""A Python peer as a contestant. It also checks Sparsor's results against its own."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from data import Array, Data

# A row's call with its arguments. Building the tuple is not timed.
type Call = tuple[Any, ...]
type Rows = dict[str, Callable[[], Call]]

MS_IN_SAMPLE = 30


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


def agrees(data: Data, row: str, parts: list[Array]) -> bool:
    """Indices must be equal, and values close beside the largest of them."""
    for k, part in enumerate(parts):
        (path,) = data.folder.glob(f"result.{row}.{k}.*")
        ours, theirs = np.fromfile(path, path.suffix[1:]), part.ravel()
        if ours.shape != theirs.shape:
            return False
        tolerance = 0 if theirs.dtype.kind == "i" else np.finfo(theirs.dtype).eps ** 0.6
        allowed = tolerance * np.nanmax(np.abs(theirs))
        if not np.allclose(ours, theirs, rtol=0, atol=allowed, equal_nan=True):
            return False
    return True


def main(name: str, folder: str) -> None:
    data = Data(Path(folder))
    peer = importlib.import_module(f"peers.with_{name}")
    np.seterr(all="ignore")
    rows: Rows = peer.rows(data)
    prepared: dict[str, Callable[[], object]] = {}

    def answer(verb: str, row: str) -> dict[str, float | bool]:
        if verb == "sample":
            return {"ms": sample_ms(prepared[row])}
        prepared.clear()
        if verb == "clear":
            return {}
        function, *arguments = rows[row]()
        prepared[row] = partial(function, *arguments)
        start = time.perf_counter()
        result = prepared[row]()
        ms = 1000 * (time.perf_counter() - start)
        return {"ms": ms, "agrees": agrees(data, row, peer.parts(result))}

    print(json.dumps([[row, peer.NAME] for row in rows]), flush=True)
    for request in sys.stdin:
        verb, _, entry = request.strip().partition(" ")
        print(json.dumps(answer(verb, entry.partition("/")[0])), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
