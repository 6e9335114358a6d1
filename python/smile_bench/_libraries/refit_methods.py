"""The plugin `smile_bench.refit`, which gives experiment files refitted scikit-learn classifiers."""

from dataclasses import replace

from .._definition import Definition
from .._refit import Refit
from .refit import define

try:
    from sklearn import ensemble, impute, linear_model, pipeline, preprocessing
except ImportError as error:
    raise ImportError(
        "the plugin smile_bench.refit needs scikit-learn; run: pip install scikit-learn"
    ) from error


def definitions() -> list[Definition]:
    estimators = {
        "refit_forest": ensemble.RandomForestClassifier(),
        "refit_boosting": ensemble.HistGradientBoostingClassifier(),
        "refit_logistic": pipeline.make_pipeline(
            impute.SimpleImputer(keep_empty_features=True),
            preprocessing.StandardScaler(),
            linear_model.LogisticRegression(),
        ),
    }
    return [replace(define(Refit(one)), name=name) for name, one in estimators.items()]
