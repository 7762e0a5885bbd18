"""The rows of the benchmark and their targets: the fastest peer's time over Sparsor's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    group: str
    title: str
    target: float
    # It should run faster on two threads than on one.
    compute_bound: bool = False
    # Its first call builds an index that later calls reuse.
    caches: bool = False
    # A peer that is shown but not held against Sparsor.
    aside: str = ""
    # For a sparse unary op, which should allocate nothing else.
    values_mib: int = 0
    # It has a form of ten times the size.
    grows: bool = True

    @property
    def is_patterned(self) -> bool:
        return self.group == "sparse" or self.name == "grad_spmv"


ROWS = [
    Row("tanh_float32", "unary", "tanh float32", 1.0),
    Row("tanh_float64", "unary", "tanh float64", 2.5, compute_bound=True),
    Row("tanh_complex64", "unary", "tanh complex64", 10, compute_bound=True),
    Row("tanh_complex128", "unary", "tanh complex128", 7, compute_bound=True),
    Row("sqrt_complex64", "unary", "sqrt complex64", 2, compute_bound=True),
    Row("sqrt_complex128", "unary", "sqrt complex128", 3, compute_bound=True),
    Row("sign_complex64", "unary", "sign complex64", 3),
    Row("abs_complex64", "unary", "abs complex64", 1.5),
    Row("neg_float32", "unary", "neg float32", 1.0),
    Row("sign_float32", "unary", "sign float32", 1.0),
    Row("sqrt_float32", "unary", "sqrt float32", 1.0),
    Row("tanh_cube", "sparse", "sparse tanh, 3-d", 1.2, values_mib=16),
    Row("tanh_matrix", "sparse", "sparse tanh, matrix", 2.5, values_mib=32),
    Row("sum_all", "dense", "sum float32, all", 1.0),
    Row("sum_axis0", "dense", "sum float32, axis 0", 1.2),
    Row("sum_axis1", "dense", "sum float32, axis 1", 1.0),
    Row("sum_complex", "dense", "sum complex64, axes (1, 2)", 1.1),
    Row("mul_row", "dense", "complex64 times a row", 1.0),
    Row("div_row", "dense", "complex64 over a row", 1.2),
    Row("add_small", "dense", "add, 16 doubles", 10, grows=False),
    Row("chain", "dense", "tanh(a * b + c) float32", 1.0, aside="Eigen"),
    Row("build_cube", "sparse", "build from unsorted entries, 3-d", 10),
    Row("build_matrix", "sparse", "build from unsorted entries, matrix", 3),
    Row("add_cube", "sparse", "add, 3-d", 4),
    Row("add_matrix", "sparse", "add, matrix", 1.2),
    Row("sum_cube", "sparse", "sum over axis 0, 3-d", 8, caches=True),
    Row("spmv", "sparse", "matrix times vector", 1.1, caches=True),
    Row("spmm", "sparse", "matrix times 32 columns", 1.5, caches=True),
    Row("spgemm", "sparse", "matrix squared, N/4 entries", 1.2, caches=True),
    Row("mttkrp", "sparse", "MTTKRP, 3-d, r = 16", 1.3, caches=True),
    Row("read_mtx", "files", "read the matrix from .mtx", 1.2),
    Row("grad_prod", "grad", "gradient of prod, last axis, complex64", 3),
    Row("grad_abs", "grad", "gradient of sum(abs), complex64", 3),
    Row("grad_spmv", "grad", "gradient of sum(matmul(tanh(A), x))", 3, caches=True),
    Row("solve", "solve", "factor and solve, Poisson 40^3", 0.95, aside="SciPy", grows=False),
    Row("grad_solve", "solve", "value and gradient of the solve", 0.8, aside="SciPy", grows=False),
]
