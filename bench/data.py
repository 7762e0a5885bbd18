"""The benchmark's inputs, as raw files that every contestant reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

PATTERNS = ("uniform", "banded", "power-law")
DENSE_DTYPES = {
    "float32": "float32",
    "second": "float32",
    "third": "float32",
    "float64": "float64",
    "complex64": "complex64",
    "complex128": "complex128",
    "row": "complex64",
    "phases": "complex64",
    "small": "float64",
    "vector": "float64",
    "columns": "float64",
    "factor_j": "float32",
    "factor_k": "float32",
    "load": "float64",
}


@dataclass(frozen=True)
class Entries:
    """Unsorted entries, with [count, rank] indices."""

    indices: Array
    values: Array
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Data:
    folder: Path

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(np.fromfile(self.folder / f"{name}.shape", np.int64).tolist())

    def dense(self, name: str) -> Array:
        return np.fromfile(self.folder / name, DENSE_DTYPES[name]).reshape(self.shape(name))

    def entries(self, name: str) -> Entries:
        shape = self.shape(name)
        indices = np.fromfile(self.folder / f"{name}.indices", np.int64).reshape(-1, len(shape))
        dtype = np.float32 if "cube" in name else np.float64
        return Entries(indices, np.fromfile(self.folder / f"{name}.values", dtype), shape)

    def write(self, name: str, item: Array | Entries) -> None:
        np.array(item.shape, np.int64).tofile(self.folder / f"{name}.shape")
        if isinstance(item, Entries):
            item.indices.astype(np.int64).tofile(self.folder / f"{name}.indices")
            item.values.tofile(self.folder / f"{name}.values")
        else:
            item.tofile(self.folder / name)
