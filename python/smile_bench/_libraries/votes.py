"""Turns a library's prediction into a vote that stands for the same class."""

import numpy as np
from numpy.typing import NDArray

from .._definition import Labels, Method, Row

_TIE = 1 - 1e-9


def one_hot(chosen: int, classes: int) -> Row:
    vote = np.zeros(classes)
    vote[chosen] = 1.0
    return vote


def is_near_tie(vote: Row) -> bool:
    """Whether rounding may hide the model's choice, so that the model has to be asked for it."""
    return bool(np.count_nonzero(vote >= vote.max() * _TIE) != 1)


def leaning_to(chosen: int, vote: Row) -> Row:
    """Normalises the vote and lets `chosen` win it, as each library breaks ties its own way."""
    total = vote.sum()
    if not 0 < total < np.inf:
        return one_hot(chosen, len(vote))
    vote /= total
    if vote.argmax() != chosen:
        vote[chosen] = np.nextafter(vote.max(), np.inf)
    return vote


def near_ties(votes: Row) -> NDArray[np.bool_]:
    """`is_near_tie` for each row of votes."""
    is_tied: NDArray[np.bool_] = (votes >= votes.max(axis=1, keepdims=True) * _TIE).sum(axis=1) != 1
    return is_tied


def leaning_rows(chosen: Labels, votes: Row) -> Row:
    """Lets each row's `chosen` class win its vote. Most rows need no change."""
    totals = votes.sum(axis=1)
    is_usable = (totals > 0) & (totals < np.inf)
    is_empty = np.flatnonzero(~is_usable)
    votes[is_empty] = 0.0
    votes[is_empty, chosen[is_empty]] = 1.0
    for at in np.flatnonzero(near_ties(votes) | (votes.argmax(axis=1) != chosen)):
        # Raising the chosen class changes the sum, and a later division could make it a tie again.
        votes[at] = leaning_to(chosen[at], leaning_to(chosen[at], votes[at]))
    return votes


def learn_rows(learner: Method, X: Row, y: Labels, weights: Row) -> None:
    """Has an adapter learn a chunk that its model cannot take in one call."""
    for x, label, weight in zip(X, y.tolist(), weights.tolist(), strict=True):
        learner.learn(x, label, weight)


def repeats(weight: float) -> range:
    """How often a model that takes no weights learns a row. Bagging's weights are whole."""
    if not weight.is_integer():
        raise ValueError(
            f"this ensemble gives the weight {weight}, and the estimator takes none; use an "
            "estimator that takes weights, or an ensemble whose weights are whole, such as `ob`"
        )
    return range(int(weight))
