"""Converts an estimator's pickle of format 1 to today's. The model goes on under its old rules."""

from dataclasses import replace
from typing import Any

from . import _columns
from ._encoding import Encoding
from ._growing import GrowingModel, Progress
from ._parts import Learner
from ._settings import Settings
from ._vocabulary import Vocabulary


def scikit_learn(old: dict[str, Any], model: Learner | None) -> tuple[dict[str, Any], Any]:
    """Returns the attributes, and the `GrowingModel` if it was fitted. Format 1 kept no rows."""
    attributes: dict[str, Any] = old | {"replay": None, "weight_unit": 1.0}
    categories = attributes.pop("_categories", {})
    if model is None:
        return attributes, None
    names = _columns.names_of(old.get("feature_names_in_", ()), model.schema.width)
    features = {name: categories.get(at) for at, name in enumerate(names)}
    vocabulary = Vocabulary.declared(old["classes_"].tolist(), features)
    settings = replace(_settings(old, model), schema=model.schema)
    encoding = Encoding.of(vocabulary, absent_is_zero=False)
    return attributes, GrowingModel(settings, Progress(1.0), vocabulary, encoding, None, model)


def river(old: dict[str, Any], model: Learner | None) -> tuple[dict[str, Any], GrowingModel]:
    """Returns the attributes and the `GrowingModel`. Format 1 kept the latest `replay` rows."""
    attributes = {name: value for name, value in old.items() if name not in _RIVER_STATE}
    attributes |= {"absent": "missing", "weight_unit": 1.0}
    nominal = Vocabulary.declared(None, old["features"]).nominal
    vocabulary = Vocabulary(**old["_vocabulary"], nominal=nominal)
    growing = GrowingModel.new(_settings(old, model), vocabulary)
    if model is None:
        return attributes, growing
    growing.progress.rows = old["_rows"]
    history, encoding = growing.history, growing.encoding
    if history and old["_rows"] <= old["replay"]:
        for x, y, w in old["_latest"]:
            row, columns = encoding.row(x)
            history.add_row([row[at] for at in columns], columns, encoding.label_numbers[y], w)
        if old["_waiting"]:
            # The stored learner has ignored a feature or a category that the rows hold.
            growing.rebuild(vocabulary, unit=1.0)
            return attributes, growing
    else:
        history = None
        # A feature that never reached the learner is refused when it comes again.
        for name in set(vocabulary.features) - set(old["_encoding"][0]):
            del vocabulary.features[name], vocabulary.categories[name]
        for name, categories in zip(*old["_encoding"][:2], strict=True):
            if vocabulary.categories.get(name) and not categories:
                del vocabulary.categories[name]
        encoding = Encoding.of(vocabulary, absent_is_zero=False)
    parts = growing.settings, growing.progress, vocabulary, encoding, history, model
    return attributes, GrowingModel(*parts)


_RIVER_STATE = {
    "_vocabulary",
    "_latest",
    "_encoding",
    "_rows",
    "_rows_when_built",
    "_waiting",
    "_incomplete",
}


def _settings(old: dict[str, Any], model: Learner | None) -> Settings:
    # The learner's spec has the defaults of its day, which the spec as typed would lose.
    spec, seed = (model.spec, model.seed) if model else (old["spec"], old["seed"])
    return Settings.checked(spec, seed, old.get("replay"), weight_unit=1.0)
