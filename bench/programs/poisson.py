"""In SciPy, with PyAMG."""

from typing import Any

import numpy as np
import pyamg
from scipy.sparse import csr_array, eye_array

from programs.twin import run

SIDE = 100


def laplacian() -> Any:
    nodes = np.arange(SIDE**3, dtype=np.int32).reshape(SIDE, SIDE, SIDE)
    starts = np.concatenate([nodes[:-1], nodes[:, :-1], nodes[:, :, :-1]], None)
    ends = np.concatenate([nodes[1:], nodes[:, 1:], nodes[:, :, 1:]], None)
    upper = csr_array((np.ones(len(starts)), (starts, ends)), (SIDE**3, SIDE**3))
    return 6 * eye_array(SIDE**3, format="csr") - upper - upper.T


def solve_cube() -> dict[str, Any]:
    spacing = 1 / (SIDE + 1)
    t = np.arange(1, SIDE + 1) * spacing
    x, y, z = np.ix_(*[t * (1 - t)] * 3)
    source = (2 * spacing**2 * (x * y + y * z + z * x)).ravel()
    u = pyamg.smoothed_aggregation_solver(laplacian()).solve(source, tol=1e-8, accel="cg")
    return {"peak": u.max()}


run(solve_cube)
