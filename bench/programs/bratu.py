"""In SciPy, with the Jacobian worked out by hand."""

from typing import Any

import numpy as np
from scipy.sparse import diags_array, kronsum
from scipy.sparse.linalg import spsolve

from programs.twin import run

SIDE = 500


def find_root() -> dict[str, Any]:
    heat = 6 / (SIDE + 1) ** 2
    line = diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(SIDE, SIDE))
    laplacian = kronsum(line, line, "csc")
    u, change = np.zeros(SIDE**2), np.ones(1)
    while abs(change).max() >= 1e-6:
        slopes = laplacian - diags_array(heat * np.exp(u))
        change = spsolve(slopes, laplacian @ u - heat * np.exp(u), permc_spec="MMD_AT_PLUS_A")
        u -= change
    return {"peak": u.max()}


run(find_root)
