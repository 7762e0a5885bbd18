"""pydata/sparse's side of each row."""

from operator import add
from typing import Any

import numpy as np
import sparse

from data import Array, Data, Entries
from peer import Rows

NAME = "pydata/sparse"


def build(entries: Entries) -> Any:
    return sparse.COO(entries.indices.T, entries.values, entries.shape)


def rows(data: Data) -> Rows:
    def cube(name: str = "cube") -> Any:
        return build(data.entries(name))

    return {
        "tanh_cube": lambda: (np.tanh, cube()),
        "build_cube": lambda: (build, data.entries("cube")),
        "build_matrix": lambda: (build, data.entries("matrix")),
        "add_cube": lambda: (add, cube(), cube("other_cube")),
        "sum_cube": lambda: (cube().sum, 0),
    }


def parts(result: Any) -> list[Array]:
    return [result.coords.T.astype(np.int64), result.data]
