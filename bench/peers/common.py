"""Rows that every array library spells alike."""

from collections.abc import Callable
from functools import partial
from operator import mul, truediv
from typing import Any

from peer import Call, Rows

UNARY_ROWS = {
    "tanh": ("float32", "float64", "complex64", "complex128"),
    "sqrt": ("float32", "complex64", "complex128"),
    "sign": ("float32", "complex64"),
    "abs": ("complex64",),
    "neg": ("float32",),
}


def dense_rows(load: Callable[[str], Any], ops: dict[str, Callable[..., Any]]) -> Rows:
    """`ops` has the library's unary ops, its sum and its reshape."""

    def unary(op: str, dtype: str) -> Call:
        return ops[op], load(dtype)

    def chain(a: Any, b: Any, c: Any) -> Any:
        return ops["tanh"](a * b + c)

    rows: Rows = {
        f"{op}_{dtype}": partial(unary, op, dtype)
        for op, dtypes in UNARY_ROWS.items()
        for dtype in dtypes
    }
    return rows | {
        "sum_all": lambda: (ops["sum"], load("float32")),
        "sum_axis0": lambda: (ops["sum"], load("float32"), 0),
        "sum_axis1": lambda: (ops["sum"], load("float32"), 1),
        "sum_complex": lambda: (
            ops["sum"],
            ops["reshape"](load("complex64"), (-1, 512, 512)),
            (1, 2),
        ),
        "mul_row": lambda: (mul, load("complex64"), load("row")),
        "div_row": lambda: (truediv, load("complex64"), load("row")),
        "chain": lambda: (chain, load("float32"), load("second"), load("third")),
    }
