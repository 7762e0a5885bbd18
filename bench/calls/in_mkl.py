"""Products of a sparse and a dense operand in MKL, after mkl_sparse_optimize."""

import ctypes
import sys
import weakref
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from data import Array

MKL = ctypes.CDLL(str(Path(sys.prefix, "lib", "libmkl_rt.so")))
PLAIN, TRANSPOSED, ROW_MAJOR, EXPECTED_CALLS = 10, 11, 101, 1000


class Description(ctypes.Structure):
    _fields_ = [("type", c_int), ("mode", c_int), ("diag", c_int)]


class Complex(ctypes.Structure):
    _fields_ = [("real", c_double), ("imag", c_double)]


GENERAL = Description(20, 0, 0)


def call(routine: str, *arguments: Any) -> None:
    passed = [c_void_p(a.ctypes.data) if isinstance(a, np.ndarray) else a for a in arguments]
    if status := getattr(MKL, f"mkl_sparse_{routine}")(*passed):
        raise RuntimeError(f"mkl_sparse_{routine} gave status {status}")


class Matrix:
    """The first product includes the optimisation."""

    def __init__(self, s: Any) -> None:
        self.starts, self.columns = s.indptr.astype(np.int32), s.indices.astype(np.int32)
        self.shape = s.shape
        self.values, self.handle, self.is_optimised = s.data, c_void_p(), False
        self.prefix, number = ("z", Complex) if s.dtype.kind == "c" else ("d", c_double)
        self.one, self.zero = number(1), number(0)
        arrays = self.starts, self.starts[1:], self.columns, self.values
        call(f"{self.prefix}_create_csr", byref(self.handle), 0, *s.shape, *arrays)
        weakref.finalize(self, call, "destroy", self.handle)

    def times(self, x: Array, operation: int) -> Array:
        if not self.is_optimised:
            hint, layout = ("mv", ()) if x.ndim == 1 else ("mm", (ROW_MAJOR, x.shape[1]))
            call(f"set_{hint}_hint", self.handle, operation, GENERAL, *layout, EXPECTED_CALLS)
            call("optimize", self.handle)
            self.is_optimised = True
        y = np.empty((self.shape[operation == TRANSPOSED], *x.shape[1:]), x.dtype)
        start = operation, self.one, self.handle, GENERAL
        if x.ndim == 1:
            call(f"{self.prefix}_mv", *start, x, self.zero, y)
        else:
            width = x.shape[1]
            call(f"{self.prefix}_mm", *start, ROW_MAJOR, x, width, width, self.zero, y, width)
        return y


def matmul(a: Any, b: Any) -> Array:
    y: Array = a.times(b, PLAIN) if isinstance(a, Matrix) else b.times(a, TRANSPOSED)
    return y


NAMES = {"matmul": matmul}


def prepared(function: Callable[..., Any], operands: list[Any]) -> Callable[[], Any] | None:
    if [isinstance(x, np.ndarray) for x in operands] != [False, True]:
        return None
    if "matmul" not in function.__code__.co_names or operands[0].dtype != operands[1].dtype:
        return None
    matrix = Matrix(operands[0])
    return lambda: function(matrix, operands[1])


def exported(result: Any) -> Any:
    return result
