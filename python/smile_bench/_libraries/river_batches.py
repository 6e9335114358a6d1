"""Which River models take mini-batches."""

from river import base, compose

from .blueprint import Blueprint


def learns_batches(model: Blueprint) -> bool:
    """Whether `learn_many` works on the model, with every step and every model inside it."""
    return all(map(_learns_batches, model.parts()))


def predicts_batches(model: Blueprint) -> bool:
    """Whether a model that learns mini-batches also has probabilities for them."""
    classifiers = (part for part in model.parts() if part.is_a(base.Classifier))
    return all(
        _has_form(part, "predict_proba_many", "predict_proba_one", "predict_one")
        for part in classifiers
    )


def _learns_batches(part: Blueprint) -> bool:
    if not part.is_a(base.Estimator):
        return True
    # A user's function is written for a dictionary, and may misread a frame.
    if part.is_a(compose.FuncTransformer):
        return False
    return all(
        _has_form(part, f"{verb}_many", f"{verb}_one")
        for verb in ("transform", "learn")
        if hasattr(part.make, f"{verb}_one")
    )


def _has_form(part: Blueprint, many: str, *single: str) -> bool:
    """Whether the class has the call `many`, and no subclass has since changed the `single` ones."""
    for ancestor in getattr(part.make, "__mro__", ()):
        if many in vars(ancestor):
            # Before River 0.28, this class has a `predict_proba_many` that only raises an error.
            return bool(ancestor.__name__ != "MiniBatchClassifier")
        is_stock = ancestor.__module__.startswith("river.")
        if not is_stock and not vars(ancestor).keys().isdisjoint(single):
            return False
    return False
