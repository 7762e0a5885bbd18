"""In SciPy, with the slope from the Hellmann-Feynman theorem."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, kron
from scipy.sparse.linalg import eigsh, expm_multiply

from programs.twin import run

SITES = 18


def over_bonds(pair: Any) -> Any:
    total = csr_array(pair)
    for site in range(2, SITES):
        total = kron(total, eye_array(2), "csr") + kron(
            eye_array(2 ** (site - 1)), csr_array(pair), "csr"
        )
    return total


def simulate() -> dict[str, Any]:
    up, spin = np.array([[0.0, 1], [0, 0]]), np.diag([0.5, -0.5])
    hop = np.kron(up, up.T)
    alignment = over_bonds(np.kron(spin, spin))
    hamiltonian = over_bonds((hop + hop.T) / 2) + alignment
    (energy,), ground = eigsh(hamiltonian, 1, which="SA", tol=1e-10)
    state = np.zeros(2**SITES, complex)
    state[2**SITES // 3] = 1
    generator = -1j * hamiltonian
    for _ in range(5):
        state = expm_multiply(generator, state)
    return {
        "energy": energy,
        "slope": np.vdot(ground, alignment @ ground),
        "alignment at time 5": np.vdot(state, alignment @ state).real,
    }


run(simulate)
