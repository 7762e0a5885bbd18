"""In SciPy."""

from typing import Any

import numpy as np
from scipy.sparse import load_npz
from scipy.sparse.linalg import LinearOperator, svds

from programs.twin import run


def analyse(path: str) -> dict[str, Any]:
    x = load_npz(path)
    x = x[:, np.bincount(x.indices, minlength=x.shape[1]) >= 3]
    x.data = np.log1p(x.data * np.repeat(1e4 / x.sum(1), np.diff(x.indptr)))
    means = x.mean(0)
    centred = LinearOperator(
        x.shape,
        matvec=lambda v: x @ v - means @ v,
        matmat=lambda v: x @ v - means @ v,
        rmatvec=lambda u: x.T @ u - means * u.sum(),
        dtype=float,
    )
    _, sizes, _ = svds(centred, 50, tol=1e-5)  # which it squares for ARPACK
    shares = sizes**2 / (x.data @ x.data - x.shape[0] * means @ means)
    return {"share of the variance in the first": shares.max(), "share in all": shares.sum()}


run(analyse)
