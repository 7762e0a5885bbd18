"""What the examples' twins share. A twin's time and memory count from after its imports."""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

PRIME = 1_000_003


def scrambled_numbers(rows: int, columns: int) -> Any:
    i = 7919 * (np.arange(rows * columns) + rows) % PRIME
    return ((i * i * i + i) % PRIME / PRIME).reshape(rows, columns)


def resident_kib() -> int:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def run(program: Callable[..., dict[str, Any]]) -> None:
    """The program takes the command line's arguments, and returns its answers by name."""
    before, start = resident_kib(), time.perf_counter()
    answers = {name: float(value) for name, value in program(*sys.argv[1:]).items()}
    for name, value in (answers | {"seconds": time.perf_counter() - start, "kib": before}).items():
        print(f"{name}: {value}")
