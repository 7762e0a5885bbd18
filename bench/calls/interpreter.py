"""A Python peer for the table of calls. It evaluates a row's expression in its own vocabulary.

A vocabulary is a module with `NAMES`, Sparsor's calls in the peer's terms; `prepared`, which binds
a function to operands, or gives None if the peer cannot take them; and `exported`, which makes a
result a NumPy or SciPy array. One that has gradients names "d/dx", which differentiates a function.
"""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from peer import DIGITS_SHARE, Prepared, is_close, serve

GRADIENT = "d/dx"


def as_python(expression: str) -> str:
    plain = re.sub(r"DType::(\w+)", r"'\1'", expression).replace(".shape()", ".shape")
    plain = plain.removeprefix(GRADIENT).replace("{", "[").replace("}", "]")
    plain = plain.replace("KeepDims::yes", "keepdims=True").replace("std::nullopt", "None")
    return f"({plain.replace(' = ', ' := ')},)[-1]"  # as C++'s comma operator


def agrees(folder: Path, theirs: Any, digits_share: float) -> bool:
    if scipy.sparse.issparse(theirs):
        listed = theirs.tocsr().sorted_indices().tocoo()
        if not is_close(np.load(folder / "result.indices.npy"), np.stack(listed.coords, 1)):
            return False
        theirs = listed.data
    return is_close(np.load(folder / "result.npy"), np.asarray(theirs), digits_share)


def main(name: str, folder: Path) -> None:
    vocabulary = importlib.import_module(f"calls.in_{name}")

    def prepare(expression: str) -> Prepared | None:
        if (
            not set(re.findall(rf"{GRADIENT}|(?<![.\w])\w+(?=\()", expression))
            <= vocabulary.NAMES.keys()
        ):
            return None
        operands = {
            path.stem: np.load(path) if path.suffix == ".npy" else scipy.sparse.load_npz(path)
            for path in sorted(folder.glob("?.np?"))
        }
        function = eval(f"lambda {', '.join(operands)}: {as_python(expression)}", vocabulary.NAMES)
        if expression.startswith(GRADIENT):
            function = vocabulary.NAMES[GRADIENT](function)
        call = vocabulary.prepared(function, list(operands.values()))
        share = 0.3 if "by_multigrid" in expression else DIGITS_SHARE  # its residual has 8 digits
        return call and (call, lambda result: agrees(folder, vocabulary.exported(result), share))

    serve([], prepare)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
