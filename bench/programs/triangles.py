"""In GraphBLAS, by a masked product of the lower triangle."""

from typing import Any

import graphblas as gb
from scipy.sparse import load_npz

from programs.twin import run

# It loads its operators on first use.
PAIRS, LOWER = gb.semiring.plus_pair["INT64"], gb.select.tril
FROM_SCIPY = gb.io.from_scipy_sparse


def count_triangles(path: str) -> dict[str, Any]:
    lower = LOWER(FROM_SCIPY(load_npz(path)), -1).new()
    return {"triangles": PAIRS(lower @ lower.T).new(mask=lower.S).reduce_scalar().new().value}


run(count_triangles)
