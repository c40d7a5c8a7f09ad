"""Runs a converted encoder: texts in, unit vectors out."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from msgspec import Struct
from numpy.typing import NDArray
from tokenizers import Tokenizer

from agent.knowledge.meaning.encoders import CARD

NETWORK = "network.onnx"
TOKENIZER = "tokenizer.json"

_BATCH_TOKENS = 512


class Card(Struct):
    name: str
    max_tokens: int
    dimensions: int
    pad_id: int
    query_prefix: str
    passage_prefix: str
    unrelated: float
    """The usual cosine between texts that have nothing in common."""


class Encoder:
    """Several threads may encode at once."""

    def __init__(self, folder: Path) -> None:
        self.card = msgspec.json.decode((folder / CARD).read_bytes(), type=Card)
        with (folder / NETWORK).open("rb") as network:
            self.digest = hashlib.file_digest(network, "sha256").hexdigest()[:32]
            """Names its vectors, so that a model replaced under the same name is noticed."""
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.card.max_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Chat needs the other cores.
        self._session = onnxruntime.InferenceSession(folder / NETWORK, options)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        # Batches of like length waste least on padding.
        order = sorted(range(len(texts)), key=lambda at: -len(tokens[at]))
        parts, start = [], 0
        while start < len(order):
            batch = order[start : start + max(_BATCH_TOKENS // len(tokens[order[start]]), 1)]
            parts.append(self._run([tokens[at] for at in batch]))
            start += len(batch)
        vectors: NDArray[np.float32] = np.concatenate(parts)[np.argsort(order)]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _run(self, batch: list[list[int]]) -> NDArray[np.float32]:
        ids = np.full((len(batch), len(batch[0])), self.card.pad_id, np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        vectors: NDArray[np.float32] = self._session.run(None, {"ids": ids, "mask": mask})[0]
        return vectors
