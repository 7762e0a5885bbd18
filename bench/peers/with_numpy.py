"""NumPy's side of each row."""

from typing import Any

import numpy as np

from data import Array, Data
from peer import Rows
from peers.common import dense_rows

NAME = "NumPy"


def rows(data: Data) -> Rows:
    ops = {name: getattr(np, name) for name in ("tanh", "sqrt", "sign", "abs", "sum", "reshape")}
    return dense_rows(data.dense, ops | {"neg": np.negative}) | {
        "add_small": lambda: (np.add, data.dense("small"), data.dense("small"))
    }


def parts(result: Any) -> list[Array]:
    return [np.asarray(result)]
