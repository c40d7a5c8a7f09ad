"""How alike two questions are, by their words and by their meaning."""

import numpy as np
from numpy.typing import NDArray

from agent.knowledge.ranking.pool import Floats

# The encoder knows less of Chinese wording than of English.
_MEANING_SHARE, _CHINESE_DISCOUNT = 0.55, 0.2


def gram_weights(texts: int, spread: NDArray[np.intp]) -> Floats:
    """A feature counts for less the more of the texts share it."""
    weights: Floats = np.log(texts / spread, dtype=np.float32) + 1
    return weights


def word_cosines(
    size: int, texts: NDArray[np.intp], features: NDArray[np.uint16], weights: Floats
) -> Floats:
    """Between all of `size` texts, given each one's features with weights of unit length."""
    distinct, columns = np.unique(features, return_inverse=True)
    matrix = np.zeros((size, len(distinct)), np.float32)
    matrix[texts, columns] = weights
    cosines: Floats = matrix @ matrix.T
    np.fill_diagonal(cosines, 1)
    return cosines


def blend(by_words: Floats, cosines: Floats, unrelated: float, chinese_share: float) -> Floats:
    """`cosines` are those of the encoder's vectors, for the same pairs."""
    share = _MEANING_SHARE - _CHINESE_DISCOUNT * chinese_share
    by_meaning = np.exp((cosines - 1) * (2 / (1 - unrelated)))
    blended: Floats = (1 - share) * by_words + share * by_meaning
    return blended
