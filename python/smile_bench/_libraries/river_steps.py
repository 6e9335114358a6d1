"""Which steps of a River model get a missing value as None.

Imputers and some other steps need the None. Most steps and River's classifiers fail on it or misread
it, and need the feature left out.
"""

import dis
from typing import Any

import pandas as pd
from river import base, compose, feature_extraction, preprocessing

from .._sources import nested_code
from ..river import Classifier
from .blueprint import Blueprint

MOVERS = (
    compose.Discard,
    compose.Prefixer,
    compose.Renamer,
    compose.SelectType,
    compose.Suffixer,
)
"""These steps drop or rename features, and take any values and any set of features."""
# These steps encode None as a category, or fail on a row that lacks one of their features.
# Our own classifier may take an absent key as 0, and None as missing.
_READERS = (
    Classifier,
    compose.Select,
    feature_extraction.Agg,
    feature_extraction.TargetAgg,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
)


def is_imputer(step: Blueprint) -> bool:
    return step.is_a(preprocessing.StatImputer, preprocessing.PreviousImputer)


def reads_none(part: Blueprint) -> bool:
    """Whether a None in the part's input would reach a step that needs it."""
    if part.is_a(compose.Pipeline):
        return any(map(reads_none, _leading_steps(part)))
    return _needs_none(part) or any(map(reads_none, part.children()))


def with_none_filters(part: Blueprint) -> Blueprint:
    """Makes a part fit for rows with None, which is dropped before each step that cannot take it."""
    if not part.is_a(base.Estimator):
        return part
    if not part.is_a(compose.Pipeline):
        if reads_none(part):
            return part.map_children(with_none_filters)
        return Blueprint(compose.Pipeline, {}, (_FILTER, part))
    # The filter joins the pipeline's own steps, because River 0.28 skips a pipeline inside another.
    count = len(_leading_steps(part)) if reads_none(part) else 0
    leading, rest = part.positional[:count], part.positional[count:]
    leading = tuple(
        (name, with_none_filters(step) if reads_none(step) else step) for name, step in leading
    )
    return Blueprint(part.make, {}, (*leading, _FILTER, *rest) if rest else leading)


def _leading_steps(pipeline: Blueprint) -> list[Blueprint]:
    """The first steps, which get None. Each takes it, or stands before an imputer."""
    steps = pipeline.children()
    for at, step in enumerate(steps):
        is_imputed_later = any(is_imputer(part) for later in steps[at:] for part in later.parts())
        if not (is_imputed_later or step.is_a(*MOVERS) or reads_none(step)):
            return steps[:at]
    return steps


def _needs_none(step: Blueprint) -> bool:
    if is_imputer(step) or step.is_a(*_READERS):
        return True
    if step.is_a(compose.FuncTransformer):
        return _tests_for_none(step.keywords.get("func"))
    return not step.is_stock() and _tests_for_none(getattr(step.make, "transform_one", None))


def _tests_for_none(function: object) -> bool:
    """Whether a user's function has a test such as `value is None` or `pd.isna(value)`."""
    outermost = getattr(function, "__code__", None)
    codes = nested_code(outermost) if outermost else ()
    return any(
        step.opname == "IS_OP" or "NONE" in step.opname or step.argval in ("isna", "isnull")
        for code in codes
        for step in dis.get_instructions(code)
    )


def _without_none(row: Any) -> Any:
    # A mini-batch has no missing values.
    if isinstance(row, pd.DataFrame):
        return row
    return {key: value for key, value in row.items() if value is not None}


_FILTER = Blueprint(compose.FuncTransformer, {"func": _without_none})
