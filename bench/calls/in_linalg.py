"""Sparsor's linear algebra in NumPy, SciPy and PyAMG."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyamg
import scipy.linalg
import scipy.sparse.linalg

from calls.numpy_like import factorisations_in

# Sparsor's default. ARPACK's is relative to each value, so the rows seek values near the norm.
TOLERANCE = 1e-10


def by_lower(a: Any, b: Any) -> Any:
    if scipy.sparse.issparse(a):
        return scipy.sparse.linalg.spsolve_triangular(a, b)
    return scipy.linalg.solve_triangular(a, b, lower=True)


def by_multigrid(a: Any, b: Any) -> Any:
    return pyamg.smoothed_aggregation_solver(a).solve(b, tol=1e-8, accel="cg")


def eigenvalues(a: Any, k: int, which: str) -> Any:
    return np.sort(scipy.sparse.linalg.eigsh(a, k, which=which, tol=TOLERANCE)[0])


def svds(a: Any, k: int) -> Any:
    """It squares its tolerance for ARPACK."""
    return SimpleNamespace(s=np.sort(scipy.sparse.linalg.svds(a, k, tol=TOLERANCE**0.5)[1])[::-1])


NAMES = factorisations_in(np.linalg) | {
    "expm": scipy.linalg.expm,
    "lstsq": lambda a, b: np.linalg.lstsq(a, b)[0],
    "by_lower": by_lower,
    "by_multigrid": by_multigrid,
    "lowest": partial(eigenvalues, which="SA"),
    "eigsh": lambda a, k: SimpleNamespace(values=eigenvalues(a, k, "LM")),
    "svds": svds,
    "expm_multiply": lambda a, b, t: scipy.sparse.linalg.expm_multiply(t * a, b),
    "evolved": lambda a, b, time: scipy.sparse.linalg.expm_multiply(-1j * time * a, b),
}


def prepared(function: Callable[..., Any], operands: list[Any]) -> Callable[[], Any] | None:
    return partial(function, *operands)


def exported(result: Any) -> Any:
    return result
