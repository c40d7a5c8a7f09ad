"""Vectors as they are stored and sent: a byte a dimension, which moves a cosine by under 0.001."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Meanings(NamedTuple):
    asked: NDArray[np.float32]
    """The question's vector, and then that of its context if it has one."""
    lines: Mapping[int, NDArray[np.float32]]
    """By view: the keyword candidates, and the views nearest in meaning."""
    unrelated: float
    """The cosine that this encoder gives to texts with nothing in common."""


def pack(vector: NDArray[np.float32]) -> bytes:
    packed: bytes = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
    return packed


def unpack(packed: bytes, dimensions: int) -> NDArray[np.float32]:
    """A row of unit length for each vector."""
    rows = np.frombuffer(packed, np.int8).reshape(-1, dimensions).astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows
