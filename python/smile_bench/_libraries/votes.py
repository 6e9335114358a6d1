"""Turns a library's prediction into a vote that stands for the same class."""

import numpy as np

from .._definition import Row


def one_hot(chosen: int, classes: int) -> Row:
    vote = np.zeros(classes)
    vote[chosen] = 1.0
    return vote


def is_near_tie(vote: Row) -> bool:
    """Whether rounding may hide the model's choice, so that the model has to be asked for it."""
    return bool(np.count_nonzero(vote >= vote.max() * (1 - 1e-9)) != 1)


def leaning_to(chosen: int, vote: Row) -> Row:
    """Normalises the vote and lets `chosen` win it, as each library breaks ties its own way."""
    total = vote.sum()
    if not 0 < total < np.inf:
        return one_hot(chosen, len(vote))
    vote /= total
    if vote.argmax() != chosen:
        vote[chosen] = np.nextafter(vote.max(), np.inf)
    return vote


def repeats(weight: float) -> range:
    """How often a model that takes no weights learns a row. Bagging's weights are whole."""
    if not weight.is_integer():
        raise ValueError(
            f"this ensemble gives the weight {weight}, and the estimator takes none; use an "
            "estimator that takes weights, or an ensemble whose weights are whole, such as `ob`"
        )
    return range(int(weight))
