"""TensorFlow's side of each row, in eager mode."""

from typing import Any

import tensorflow as tf

from data import Array, Data
from peer import Rows
from peers.common import dense_rows

NAME = "TensorFlow"


def sparse_tanh(x: Any) -> Any:
    return tf.SparseTensor(x.indices, tf.tanh(x.values), x.dense_shape)


def grad_abs(x: Any) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(x)
        loss = tf.reduce_sum(tf.abs(x))
    return tape.gradient(loss, x)


def rows(data: Data) -> Rows:
    def load(name: str) -> Any:
        return tf.constant(data.dense(name))

    def cube(name: str = "cube") -> Any:
        """Sorted, with duplicates summed, which TensorFlow leaves to its caller."""
        listed = data.entries(name)
        x = tf.sparse.reorder(tf.SparseTensor(listed.indices, listed.values, listed.shape))
        first = tf.concat([[True], tf.reduce_any(x.indices[1:] != x.indices[:-1], 1)], 0)
        values = tf.math.segment_sum(x.values, tf.cumsum(tf.cast(first, tf.int64)) - 1)
        return tf.SparseTensor(tf.boolean_mask(x.indices, first), values, listed.shape)

    ops = {name: getattr(tf, name) for name in ("tanh", "sqrt", "sign", "abs", "reshape")}
    return dense_rows(load, ops | {"neg": tf.negative, "sum": tf.reduce_sum}) | {
        "tanh_cube": lambda: (sparse_tanh, cube()),
        "add_cube": lambda: (tf.sparse.add, cube(), cube("other_cube")),
        "grad_abs": lambda: (grad_abs, load("complex64")),
    }


def parts(result: Any) -> list[Array]:
    if isinstance(result, tf.SparseTensor):
        return [result.indices.numpy(), result.values.numpy()]
    return [result.numpy()]
