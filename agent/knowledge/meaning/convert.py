"""Turns a sentence-transformers model into an int8 ONNX encoder. Run as a process of its own.

The result is five times faster, and serving it needs neither torch nor the network.
"""

import logging
import os
import sys
import warnings
from pathlib import Path

import msgspec
import numpy as np
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import SentenceTransformer

from agent.knowledge.meaning.encoder import NETWORK, TOKENIZER, Card, Encoder
from agent.knowledge.meaning.encoders import CARD
from agent.knowledge.processes import take_order

_MAX_TOKENS = 256
_MIN_AGREEMENT = 0.9
# Unrelated texts. How alike an encoder finds them is its zero, which differs widely by encoder.
_PROBES = (
    "How do I reset my password?",
    "The river floods each spring, when the snow melts in the hills.",
    "Is there parking near the museum?",
    "Bake the bread for forty minutes, then let it cool on a rack.",
    "my invoice has the wrong address",
    "The committee approved the budget after a long debate.",
    "Which battery fits this camera?",
    "She won the marathon in record time.",
    "快递什么时候能到？",
    "这座寺庙始建于唐代，历经多次重修。",
    "会员到期了怎么续费",
    "光合作用把二氧化碳和水转化为有机物。",
    "明天会下雨吗",
    "公司第三季度的营业收入同比增长了一成。",
    "孩子发烧应该挂什么科？",
    "这部电影讲述了一位钢琴家的一生。",
)


class _Network(torch.nn.Module):
    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        features = self.model({"input_ids": ids, "attention_mask": mask})
        vectors: torch.Tensor = features["sentence_embedding"]
        return vectors


def convert(name: str, scratch: Path, folder: Path) -> None:
    """`folder` appears whole or not at all."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = SentenceTransformer(
        os.path.expanduser(name), device="cpu", model_kwargs={"attn_implementation": "eager"}
    )
    expected = np.asarray(model.encode(list(_PROBES), prompt="", normalize_embeddings=True))
    made = scratch / "encoder"
    made.mkdir(parents=True)
    _export(model, scratch / "full.onnx", made / NETWORK)
    model.tokenizer.backend_tokenizer.save(str(made / TOKENIZER))
    pairs = (expected @ expected.T)[np.triu_indices(len(_PROBES), 1)]
    card = Card(
        name,
        min(model.max_seq_length or _MAX_TOKENS, _MAX_TOKENS),
        expected.shape[1],
        model.tokenizer.pad_token_id,
        model.prompts.get("query") or "",
        model.prompts.get("document") or model.prompts.get("passage") or "",
        float(pairs.mean()),
    )
    (made / CARD).write_bytes(msgspec.json.encode(card))
    if (Encoder(made).encode(_PROBES) * expected).sum(axis=1).mean() < _MIN_AGREEMENT:
        raise ValueError("its vectors change too much when it is quantised")
    made.rename(folder)


def _export(model: SentenceTransformer, full: Path, quantised: Path) -> None:
    sample = model.tokenizer(list(_PROBES[:2]), padding=True, return_tensors="pt")
    axes = {0: "texts", 1: "tokens"}
    torch.onnx.export(
        _Network(model).eval(),
        (sample["input_ids"], sample["attention_mask"]),
        str(full),
        input_names=["ids", "mask"],
        output_names=["vectors"],
        dynamic_axes={"ids": axes, "mask": axes, "vectors": {0: "texts"}},
        dynamo=False,
    )
    # Processors without VNNI overflow on the full range of a byte.
    quantize_dynamic(
        full, quantised, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        convert(*take_order())
    except Exception as error:
        print(str(error).strip().partition("\n")[0] or type(error).__name__)
        sys.exit(1)
