"""The weights of a voted question's edges: what search believes, times what the vote says."""

import numpy as np

from agent.knowledge.learned.nodes import MAX_EDGES, Case, Nodes
from agent.knowledge.learned.voted import VOTE_ODDS, VotedQuestions
from agent.learning.voters import Ballot

_DOUBT = 0.7
"""Flattens the belief, or neighbours would talk each other into certainty."""


def node_for(ballot: Ballot, case: Case, basis: int) -> np.void | None:
    """None if nothing that was shown is a candidate any more, as after an edit."""
    is_shown = np.isin(case.keys, [shown.node for shown in ballot.lesson.shown])
    if not is_shown.any():
        return None
    kept = np.argsort(-(case.shares + is_shown))[:MAX_EDGES]
    node = case.node
    node["words"]["source"] = ballot.source
    edges, size = node["edges"], len(kept)
    edges["vote"], edges["basis"] = ballot.vote, basis
    edges["keys"][:size], edges["shares"][:size] = case.keys[kept], case.shares[kept]
    edges["said"][:size] = is_shown[kept] * ballot.strength / is_shown[kept].sum()
    return node


def estimate(batch: Nodes, voted: VotedQuestions) -> None:
    """Sets their weights. No node's belief draws on its own source's votes."""
    for node in batch:
        edges = node["edges"]
        size = np.count_nonzero(edges["keys"])
        shares, said = edges["shares"][:size], edges["said"][:size]
        corrected = voted.correct(Case(node, edges["keys"][:size], shares, 1))
        belief = (corrected.shares if corrected else shares) ** _DOUBT
        belief *= np.where(said, VOTE_ODDS ** said.sum(), 1)
        edges["weights"][:size] = belief / belief.sum()
