"""Times one Python peer, and checks Sparsor's results against it. Prints one JSON line a row."""

import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data import Array, Data

# A row's call with its arguments. Building the tuple is not timed.
type Call = tuple[Any, ...]
type Rows = dict[str, Callable[[], Call]]

MOST_SAMPLES, LEAST_SAMPLES = 7, 3
SECONDS_IN_SAMPLE, SECONDS_IN_ROW = 0.03, 1.5


def seconds_each(call: Callable[[], object], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def median_ms(call: Callable[[], object]) -> float:
    """The median over samples, each the mean of enough calls to last SECONDS_IN_SAMPLE."""
    once = seconds_each(call, 1)
    if once > SECONDS_IN_ROW:  # so slow that it is unlikely to be the fastest peer
        return 1000 * once
    repeats = max(1, round(SECONDS_IN_SAMPLE / once))
    samples = min(MOST_SAMPLES, max(LEAST_SAMPLES, int(SECONDS_IN_ROW / once)))
    return 1000 * statistics.median(seconds_each(call, repeats) for _ in range(samples))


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


def main(module: str, folder: str, *chosen: str) -> None:
    data = Data(Path(folder))
    peer = importlib.import_module(f"peers.{module}")
    np.seterr(all="ignore")
    for row, prepare in peer.rows(data).items():
        if row in chosen:
            call = partial(*prepare())
            checked = agrees(data, row, peer.parts(call()))  # which also warms the call up
            print(
                json.dumps({"row": row, "who": peer.NAME, "ms": median_ms(call), "agrees": checked})
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
