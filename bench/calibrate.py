"""Fits the scorer's weights on labelled sets, and writes them into the package.

    python -m bench.calibrate SET...

Each set is a folder as `feida eval` takes it. Never give it a set that will judge the result.
"""

import argparse
from bisect import bisect
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec
import numpy as np
import torch
import uvloop

from agent.knowledge.evaluation.labelled import read_labelled
from agent.knowledge.evaluation.scoring import all_chunks
from agent.knowledge.ranking.pool import Floats
from agent.knowledge.ranking.scorer import WEIGHTS, Method, Weights, judge
from feida.evaluate import open_set
from feida.settings import load_settings

_NETWORKS = 3
_HIDDEN = 24
_EPOCHS = 20
_BATCH = 256
_RATE = 0.01
_DECAY = 0.0015
_FEEDBACK = (0, 500, 10**6)  # Confidence must stay sound as entries gain confirmed questions.


class Case(NamedTuple):
    evidence: Floats
    is_right: list[bool]


async def collect(folder: Path, feedback: int) -> dict[Method, list[Case]]:
    cases: dict[Method, list[Case]] = {"keywords": [], "hybrid": []}
    async with open_set(load_settings(), "", folder, feedback) as (core, bot_id, queries):
        library = core.agent.libraries[bot_id]
        await library.settle()
        ids = {chunk.document_id for chunk in await all_chunks(core.knowledge, bot_id)}
        for question in read_labelled(queries, ids):
            search = await library.begin(question.query, question.earlier)
            meanings = await library.meanings(search)
            if search.query.boosts and meanings is None:
                raise SystemExit(f"The encoder is not serving: {library.status.vectors}")
            for method, given in (("keywords", None), ("hybrid", meanings)):
                if (evidence := search.weigh(given)) is not None:
                    right = [entry.document_id in question.relevant for entry in search.candidates]
                    cases[method].append(Case(evidence, right))  # type: ignore[index]
    return cases


def fit(cases: Sequence[Case]) -> Weights:
    """The mean of several networks, as one wider network, so that less depends on a seed."""
    hidden, output = zip(*(_train(cases, seed) for seed in range(_NETWORKS)), strict=True)
    rows = [*(each[:_HIDDEN] for each in output), sum(each[_HIDDEN:] for each in output)]
    weights = Weights(np.hstack(hidden), np.vstack(rows) / _NETWORKS, 1)
    return weights._replace(odds=_fair_odds(cases, weights))


def _train(cases: Sequence[Case], seed: int) -> tuple[Floats, Floats]:
    """With the inputs' scaling folded into the matrices."""
    torch.manual_seed(seed)
    rows = np.concatenate([case.evidence for case in cases])
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.05
    pad = torch.nn.utils.rnn.pad_sequence
    evidence = pad([torch.tensor((case.evidence - mean) / spread) for case in cases], True)
    labels = pad([torch.tensor(case.is_right).int() for case in cases], True, -1)
    hidden, output = torch.nn.Linear(len(mean), _HIDDEN), torch.nn.Linear(_HIDDEN + len(mean), 2)
    optimiser = torch.optim.Adam([*hidden.parameters(), *output.parameters()])
    steps = _EPOCHS * -(-len(cases) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps)
    for batch in (
        b for _ in range(_EPOCHS) for b in torch.split(torch.randperm(len(cases)), _BATCH)
    ):
        given, label = evidence[batch], labels[batch]
        rank, sureness = output(torch.cat([hidden(given).tanh(), given], 2)).unbind(2)
        shares = rank.masked_fill(label < 0, -1e4).log_softmax(1)
        has_answer = (label == 1).any(1).float()
        loss = (
            -(shares.masked_fill(label != 1, -1e4).logsumexp(1) * has_answer).mean()
            + torch.binary_cross_entropy_with_logits(
                (shares.exp() * sureness).sum(1), has_answer
            ).mean()
            + _DECAY * (hidden.weight.square().sum() + output.weight.square().sum())
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return _unscaled(hidden, mean, spread), _unscaled(output, mean, spread)


def _fair_odds(cases: Sequence[Case], weights: Weights) -> float:
    """At which the first candidates' chances add up to the number of them that are right."""
    verdicts = [judge(case.evidence, weights) for case in cases]
    right = sum(c.is_right[int(np.argmax(v.shares))] for c, v in zip(cases, verdicts, strict=True))

    def expected(percent: int) -> float:
        return sum(v._replace(odds=percent / 100).chance(max(v.shares)) for v in verdicts)

    return bisect(range(1, 400), float(right), key=expected) / 100


def _unscaled(layer: torch.nn.Linear, mean: Floats, spread: Floats) -> Floats:
    matrix = layer.weight.detach().numpy().T.copy()
    matrix[-len(mean) :] /= spread[:, None]
    return np.vstack([matrix, layer.bias.detach().numpy() - mean @ matrix[-len(mean) :]])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.calibrate", description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    collected = [
        uvloop.run(collect(folder, feedback))
        for folder in parser.parse_args().sets
        for feedback in (_FEEDBACK if (folder / "feedback.jsonl").is_file() else [0])
    ]
    save({m: fit([case for cases in collected for case in cases[m]]) for m in get_args(Method)})


def save(fitted: dict[Method, Weights]) -> None:
    def rounded(matrix: Floats) -> object:
        return matrix.astype(float).round(4).tolist()

    WEIGHTS.write_bytes(msgspec.json.encode(fitted, enc_hook=rounded) + b"\n")


if __name__ == "__main__":
    main()
