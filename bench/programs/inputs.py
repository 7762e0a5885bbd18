"""The files that the whole programs read."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

type Rng = np.random.Generator


def skewed(rng: Rng, extent: int, count: int, power: float) -> Any:
    """Number k comes up in proportion to (k + 1) ** -power."""
    return (extent * rng.random(count) ** (1 / (1 - power))).astype(np.int32)


def undirected(starts: Any, ends: Any, nodes: int) -> Any:
    apart = starts != ends
    links = csr_array((np.ones(apart.sum()), (starts[apart], ends[apart])), (nodes, nodes))
    return (links + links.T).sign()


def counts(rng: Rng) -> Any:
    """About 5 million, for 20,000 cells of 60 types that each favour their own genes."""
    cells, genes, types, reads = 20_000, 15_000, 60, 5_600_000
    cell = rng.integers(0, cells, reads, np.int32)
    favourites = np.stack([rng.permutation(genes) for _ in range(types)]).astype(np.int32)
    common = skewed(rng, genes, reads, 0.7)
    gene = np.where(rng.random(reads) < 0.3, favourites[cell % types, common], common)
    return csr_array((np.ones(reads), (cell, gene)), (cells, genes))


def communities(rng: Rng) -> Any:
    """100,000 nodes and a million links, most of them within one of 8 ranges."""
    nodes, size, links = 100_000, 12_500, 1_000_000
    starts = rng.integers(0, nodes, links, np.int32)
    ranges = np.where(rng.random(links) < 0.8, starts // size, rng.integers(0, 8, links, np.int32))
    return undirected(starts, ranges * size + skewed(rng, size, links, 0.4), nodes)


def power_law(rng: Rng) -> Any:
    """400,000 nodes in a random order, and 4 million links."""
    order = rng.permutation(400_000).astype(np.int32)
    starts, ends = (order[skewed(rng, len(order), 4_000_000, 0.7)] for _ in range(2))
    return undirected(starts, ends, len(order))


def skewed_tensor(rng: Rng) -> Any:
    shape, entries = (50_000, 20_000, 500), 3_000_000
    places = tuple(skewed(rng, extent, entries, 0.7) for extent in shape)
    x = coo_array((rng.uniform(1, 5, entries), places), shape)
    x.sum_duplicates()
    return x


INPUTS: dict[str, Callable[[Rng], Any]] = {
    "principal_components": counts,
    "graph_network": communities,
    "cp_and_tucker": skewed_tensor,
    "triangles": power_law,
}
