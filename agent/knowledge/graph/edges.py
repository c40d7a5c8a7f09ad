"""Joins nodes into a graph. It reads no text, so it is quick enough to repeat for each edit."""

from typing import TypeAlias

import numpy as np

from agent.knowledge.graph.arrays import Edge, Graph, Keys, Lookup, Positions, paired
from agent.knowledge.graph.likeness import MAX_ALIKE
from agent.knowledge.graph.nodes import Node, Nodes
from agent.knowledge.graph.order import Flow

# A page that more link to is a hub, and tells nothing of which of them is meant.
_MAX_BACKLINKS = 4
_MAX_CONFIRMED = 8

_Pairs: TypeAlias = tuple[Positions, Positions]


def join(nodes: Nodes, order: Keys) -> Graph:
    """`order` holds the live chunks' ids, as their manifests list them. Blocks."""
    lines = Lookup(nodes.ids)(order)
    ids, *columns = nodes.nodes[lines[lines >= 0]].T
    of = dict(zip(Node._fields, columns, strict=True))
    place = Lookup(ids)
    question_keys, questions = np.unique(nodes.questions[:, 1], return_inverse=True)
    keys = np.concatenate([of["key"], question_keys])
    find = Lookup(keys)

    is_first = np.diff(of["page"], prepend=of["page"][:1] + 1) != 0
    page_firsts, pages = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    page_ends = np.append(page_firsts[1:], len(ids))[pages].astype(np.int32)

    before, after = _in_order(of)
    linking, linked = _linked(of, place(nodes.links[:, 0]), nodes.links[:, 1:], pages)
    is_few = np.bincount(linked)[linked] <= _MAX_BACKLINKS
    one, other = _distinct(place(nodes.alike[:, 0]), find(nodes.alike[:, 1]))
    edges = {
        Edge.NEXT: (before, after),
        Edge.LINK: (linking, linked),
        Edge.CONFIRMED: _confirmed(place(nodes.questions[:, 0]), questions + len(ids)),
        Edge.BACKLINK: (linked[is_few], linking[is_few]),
        Edge.PREVIOUS: _both((after, before), _rows_to_their_text(of)),
        Edge.SIMILAR: _first_few(*_distinct(*_both((one, other), (other, one))), MAX_ALIKE),
    }
    sources, targets = _both(*edges.values())
    kinds = np.repeat(np.array(list(edges), np.uint8), [len(pair[0]) for pair in edges.values()])
    kept = _firsts(sources, targets)
    kept = kept[np.argsort(sources[kept], kind="stable")]
    starts = np.append(0, np.cumsum(np.bincount(sources[kept], minlength=len(keys))))
    chunk_ids = np.append(ids, np.zeros_like(question_keys))
    return Graph(
        keys, chunk_ids, page_ends, starts.astype(np.int32), targets[kept], kinds[kept], find
    )


def _in_order(of: dict[str, Keys]) -> _Pairs:
    """A document's text runs on past its tables, but not from one question to the next."""
    text = np.flatnonzero(of["flow"] <= Flow.ANSWER).astype(np.int32)
    before, after = text[:-1], text[1:]
    is_prose = (of["flow"][before] == Flow.PROSE) & (of["flow"][after] == Flow.PROSE)
    goes_on = _same(of["document"], before, after) & (
        is_prose | _same(of["section"], before, after)
    )
    return before[goes_on], after[goes_on]


def _rows_to_their_text(of: dict[str, Keys]) -> _Pairs:
    is_row, places = of["flow"] == Flow.ROW, np.arange(len(of["flow"]), dtype=np.int32)
    rows, above = places[is_row], np.maximum.accumulate(np.where(is_row, 0, places))[is_row]
    explains = _same(of["document"], rows, above) & _same(of["section"], rows, above)
    explains &= ~is_row[above]
    return rows[explains], above[explains]


def _linked(of: dict[str, Keys], sources: Positions, links: Keys, pages: Keys) -> _Pairs:
    """To the heading that a link names, or else to the top of its page."""
    addresses, names, anchors = links.T
    tops = Lookup(of["page"])(addresses)
    is_named = tops < 0
    tops = np.where(is_named, Lookup(of["name"])(names), tops)
    is_known = tops >= 0
    sources, tops = sources[is_known], tops[is_known]
    anchors, is_named = anchors[is_known], is_named[is_known]
    targets = np.full_like(tops, -1)
    if anchors.any():
        # A section starts where its own text does, or else where its first subsection's does.
        headings = np.column_stack([paired(pages, of[name]) for name in ("anchor", "anchor_above")])
        targets = np.where(anchors, Lookup(headings.ravel())(paired(pages[tops], anchors)) // 2, -1)
    is_elsewhere = is_named | (pages[sources] != pages[tops])
    return _distinct(sources, np.where((targets < 0) & is_elsewhere, tops, targets))


def _confirmed(chunks: Positions, questions: Keys) -> _Pairs:
    """A question that only one chunk answers is a dead end, so no edge leads into it."""
    chunks, asked = _distinct(chunks, questions.astype(np.int32))
    is_shared = np.bincount(asked)[asked] > 1
    inwards = _first_few(chunks[is_shared], asked[is_shared], _MAX_CONFIRMED)
    return _both(inwards, _first_few(asked, chunks, _MAX_CONFIRMED))


def _same(column: Keys, one: Positions, other: Positions) -> np.ndarray:
    return np.asarray(column[one] == column[other])


def _both(*pairs: _Pairs) -> _Pairs:
    sources, targets = zip(*pairs, strict=True)
    return np.concatenate(sources), np.concatenate(targets)


def _distinct(sources: Positions, targets: Positions) -> _Pairs:
    """Without repeats, loops, or ends that do not exist."""
    is_real = (sources >= 0) & (targets >= 0) & (sources != targets)
    sources, targets = sources[is_real], targets[is_real]
    kept = _firsts(sources, targets)
    return sources[kept], targets[kept]


def _firsts(sources: Positions, targets: Positions) -> Keys:
    return np.sort(np.unique(sources.astype(np.int64) << 32 | targets, return_index=True)[1])


def _first_few(sources: Positions, targets: Positions, most: int) -> _Pairs:
    """Of each source's edges, so that no node makes a walk slow."""
    order = np.argsort(sources, kind="stable")
    sources, targets = sources[order], targets[order]
    kept = np.arange(len(sources)) - sources.searchsorted(sources) < most
    return sources[kept], targets[kept]
