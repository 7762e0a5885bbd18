"""The benchmark's inputs, as raw files that every contestant reads."""

from collections.abc import Callable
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


def poisson(side: int) -> Entries:
    """The seven-point Laplacian on a cube with fixed walls."""
    nodes = np.arange(side**3).reshape(side, side, side)
    pairs = [np.stack([nodes.ravel()] * 2, 1)]
    for axis in range(3):
        lines = np.moveaxis(nodes, axis, 0)
        edges = np.stack([lines[:-1].ravel(), lines[1:].ravel()], 1)
        pairs += [edges, edges[:, ::-1]]
    indices = np.concatenate(pairs)
    return Entries(indices, np.where(indices[:, 0] == indices[:, 1], 6.0, -1.0), (side**3,) * 2)


def generate(data: Data, pattern: str, scale: int) -> None:
    """Writes every input, with `scale` times the usual 2^22 elements or entries."""
    rng = np.random.default_rng(1)
    count, order, grid = scale << 22, scale << 18, (2048 * scale, 2048)

    def uniform(shape: tuple[int, ...], dtype: str) -> Array:
        parts = rng.uniform(-3, 3, (*shape, 2 if "complex" in dtype else 1))
        return parts.view(complex if "complex" in dtype else float).reshape(shape).astype(dtype)

    def coordinates(shape: tuple[int, ...], entries: int) -> Array:
        indices = rng.integers(0, shape, (entries, len(shape)))
        if pattern == "banded":
            diagonal = indices[:, :1] * np.array(shape[1:]) // shape[0]
            indices[:, 1:] = (diagonal + rng.integers(-32, 33, diagonal.shape)) % shape[1:]
        if pattern == "power-law":  # row k has about 1 / (k + 1) of the entries of row 0
            indices[:, 0] = np.exp(rng.uniform(0, np.log(shape[0]), entries)) - 1
        return indices

    def sparse(shape: tuple[int, ...], entries: int, dtype: str) -> Entries:
        return Entries(coordinates(shape, entries), uniform((entries,), dtype), shape)

    cube = (20000 * scale, 10000, 30000)
    shapes = {"row": (2048,), "small": (16,), "vector": (order,), "columns": (order, 32)}
    shapes |= {"factor_j": (cube[1], 16), "factor_k": (cube[2], 16), "load": (40**3,)}
    special: dict[str, Callable[[], Array | Entries]] = {
        # On the unit circle, a product of 2048 factors neither overflows nor vanishes.
        "phases": lambda: np.exp(1j * uniform(grid, "float32")),
        "cube": lambda: sparse(cube, count, "float32"),
        "other_cube": lambda: sparse(cube, count, "float32"),
        "matrix": lambda: sparse((order, order), count, "float64"),
        "other_matrix": lambda: sparse((order, order), count, "float64"),
        "light_matrix": lambda: sparse((order, order), count // 4, "float64"),
        "poisson": lambda: poisson(40),
    }
    for name, dtype in DENSE_DTYPES.items():
        if name not in special:
            data.write(name, uniform(shapes.get(name, grid), dtype))
    for name, make in special.items():
        data.write(name, make())
