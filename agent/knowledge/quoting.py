"""Picks the sentences of a passage that best answer a question."""

from collections.abc import Mapping

from agent.knowledge.chunks import Chunk
from agent.knowledge.sentences import Piece, join_pieces, size_of, split_pieces
from agent.knowledge.terms import terms

_QUOTE_BYTES = 450
_MAX_PIECES = 3
_ENOUGH = 0.9
_ABOUT_THE_TITLE = 0.6


def is_quoted_whole(chunk: Chunk) -> bool:
    return bool(chunk.phrasings) or size_of(chunk.text) <= _QUOTE_BYTES


def quote(chunk: Chunk, weights: Mapping[str, float]) -> str:
    """`weights` are those of the question's terms."""

    def coverage(present: set[str]) -> float:
        return sum(weight for term, weight in weights.items() if term in present)

    if is_quoted_whole(chunk):
        return chunk.text
    pieces = [piece for piece in split_pieces(chunk.text) if piece.text.strip()]
    held = [set(terms(piece.text)) for piece in pieces]
    # The title's words are true of every sentence, so they only break ties.
    covered = set(terms(chunk.title))
    whole = coverage(covered.union(*held))
    if coverage(covered) == whole:
        return chunk.text if len(pieces) <= _MAX_PIECES else _lead(pieces)
    chosen: set[int] = set()
    while not chosen or (len(chosen) < _MAX_PIECES and coverage(covered) < whole * _ENOUGH):
        best = max(
            range(len(pieces)), key=lambda at: (coverage(covered | held[at]), coverage(held[at]))
        )
        if best in chosen:
            break
        chosen.add(best)
        covered |= held[best]
    if coverage(set(terms(chunk.title))) >= whole * _ABOUT_THE_TITLE:
        chosen.add(0)  # A section answers its own title first, and explains afterwards.
    return _join(pieces, _with_what_follows(pieces, chosen))


def _lead(pieces: list[Piece]) -> str:
    """The question names the title and nothing more, so the passage's opening answers it."""
    return _join(pieces, _with_what_follows(pieces, set(range(_MAX_PIECES))))


def _with_what_follows(pieces: list[Piece], chosen: set[int]) -> set[int]:
    """Add the list or code that a chosen sentence introduces, and the next sentence if it fits."""
    size = sum(size_of(pieces[at].text) for at in chosen)
    kept = set(chosen)
    for at in range(1, len(pieces)):
        before, piece = pieces[at - 1], pieces[at]
        if at - 1 not in kept or at in kept or before.head:
            continue
        is_introduced = before.text.rstrip().endswith((":", "：")) or _is_item(piece)
        if is_introduced or (at - 1 in chosen and size + size_of(piece.text) <= _QUOTE_BYTES):
            kept.add(at)
            size += size_of(piece.text)
    return kept


def _is_item(piece: Piece) -> bool:
    first_word = piece.text.split(maxsplit=1)[0]
    return first_word in ("-", "*", "+") or first_word.rstrip(".)").isdigit()


def _join(pieces: list[Piece], kept: set[int]) -> str:
    runs: list[list[Piece]] = []
    for at in sorted(kept):
        same_table = runs and pieces[at].head and pieces[at].head == runs[-1][-1].head
        if at - 1 not in kept and not same_table:
            runs.append([])
        runs[-1].append(pieces[at])
    return "\n\n".join(map(join_pieces, runs))
