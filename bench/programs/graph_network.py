"""In PyTorch, with a sparse CSR matrix."""

import warnings
from typing import Any

import numpy as np
import torch
import torch._dynamo  # which the first optimiser would import, on the clock
from scipy.sparse import eye_array, load_npz

from programs.twin import run, scrambled_numbers

warnings.simplefilter("ignore")  # that sparse CSR tensors are in beta
FEATURES, HIDDEN, CLASSES, STEPS = 64, 64, 8, 30


def noise(rows: int, columns: int) -> Any:
    return torch.from_numpy(scrambled_numbers(rows, columns) - 0.5).float()


def train(path: str) -> dict[str, Any]:
    links = load_npz(path)
    nodes = links.shape[0]
    links = links + eye_array(nodes, format="csr")
    scales = links.sum(1) ** -0.5
    values = links.data * scales[links.indices] * np.repeat(scales, np.diff(links.indptr))
    mixing = torch.sparse_csr_tensor(links.indptr, links.indices, values, dtype=torch.float32)
    labels = torch.arange(nodes) * CLASSES // nodes
    features = noise(nodes, FEATURES) + (labels[:, None] == torch.arange(FEATURES))
    first = (noise(FEATURES, HIDDEN) / 4).requires_grad_()
    second = (noise(HIDDEN, CLASSES) / 4).requires_grad_()
    adam = torch.optim.Adam([first, second], lr=0.01)
    for _ in range(STEPS):
        hidden = torch.relu(mixing @ (features @ first))
        loss = torch.nn.functional.cross_entropy(mixing @ (hidden @ second), labels)
        adam.zero_grad()
        loss.backward()
        adam.step()
    return {"loss": loss.item()}


run(train)
