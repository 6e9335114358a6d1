"""Turns a library's prediction into a vote that stands for the same class."""

import numpy as np

from .._definition import Row


def one_hot(chosen: int, classes: int) -> Row:
    vote = np.zeros(classes)
    vote[chosen] = 1.0
    return vote


def leaning_to(chosen: int, vote: Row) -> Row:
    """Normalises the vote and lets `chosen` win a tie, as each library breaks ties its own way."""
    vote /= vote.sum()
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
