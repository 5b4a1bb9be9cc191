"""The confusion factors of Homenda, Luckner and Pedrycz (their equations 8 to 13)."""

from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import make_scorer

from rejlib.validation import check_labels, resolve_foreign_label

_RATES = ("precision", "false_discovery_rate", "sensitivity", "miss_rate", "f_measure")
_OVERALL = ("accuracy", "error", "strict_accuracy")
#: The name of every factor.
FACTORS = _OVERALL + tuple(f"{s}_{r}" for s in ("native", "foreign") for r in _RATES)


def _share(part: int, rest: int) -> float:
    return part / (part + rest) if part + rest else np.nan


@dataclass(frozen=True)
class ConfusionFactors:
    """The paper's Table I, and the factors that follow from it. 0/0 is NaN.

    Attributes
    ----------
    tp, fn : int
        Natives kept, in whatever class, and natives rejected.
    fp, tn : int
        Foreign rows kept, and foreign rows rejected.
    misclassified : int
        Those of `tp` that got the wrong class.
    accuracy : float
        The share of rows rightly kept or rightly rejected. `error` is the rest.
    strict_accuracy : float
        The accuracy that also asks for the right class. It is not in the paper.
    native_precision : float
        The share of kept rows that are native. `native_false_discovery_rate` is the
        rest.
    native_sensitivity : float
        The share of natives that are kept. `native_miss_rate` is the rest.
    foreign_precision : float
        The share of rejected rows that are foreign. `foreign_false_discovery_rate` is
        the rest.
    foreign_sensitivity : float
        The share of foreign rows that are rejected. `foreign_miss_rate` is the rest.
    native_f_measure, foreign_f_measure : float
        The harmonic mean of that side's precision and sensitivity; 0 if either is.
    """

    tp: int
    fn: int
    fp: int
    tn: int
    misclassified: int = 0

    def as_dict(self) -> dict[str, float]:
        """Return the four counts and every factor, by name."""
        tp, fn, fp, tn, wrong = astuple(self)
        factors: dict[str, float] = {"tp": tp, "fn": fn, "fp": fp, "tn": tn}
        factors["accuracy"] = _share(tp + tn, fp + fn)
        factors["error"] = _share(fp + fn, tp + tn)
        factors["strict_accuracy"] = _share(tp + tn - wrong, fp + fn + wrong)
        # The foreign factors are the native ones, with the two sides swapped.
        sides = {"native": (tp, fn, fp), "foreign": (tn, fp, fn)}
        for side, (hits, misses, false) in sides.items():
            factors[f"{side}_precision"] = _share(hits, false)
            factors[f"{side}_false_discovery_rate"] = _share(false, hits)
            factors[f"{side}_sensitivity"] = _share(hits, misses)
            factors[f"{side}_miss_rate"] = _share(misses, hits)
            factors[f"{side}_f_measure"] = _share(2 * hits, misses + false)
        return factors

    def __getattr__(self, name: str) -> float:
        if name not in FACTORS:
            raise AttributeError(f"{name!r} is no factor. Choose from {FACTORS}.")
        return self.as_dict()[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *FACTORS]

    def _repr_html_(self) -> str:
        factors = self.as_dict()
        sides = {"native": (self.tp, self.fn), "foreign": (self.fp, self.tn)}
        table = pd.DataFrame(sides, index=["kept", "rejected"]).astype(str)
        for rate in _RATES:
            name = rate.replace("f_", "F-").replace("_", " ")
            table.loc[name] = [f"{factors[f'{s}_{rate}']:.3f}" for s in sides]
        overall = (f"{n.replace('_', ' ')} {factors[n]:.3f}" for n in _OVERALL)
        return f"{table.to_html()}<p>Overall: {', '.join(overall)}</p>"


def _sort_rows(y_true: ArrayLike, y_pred: ArrayLike, foreign_label: Any) -> tuple:
    """Return the true labels, and masks of the native, kept and rightly named rows."""
    truth = check_labels(y_true)
    predicted = check_labels(y_pred, len(truth))
    foreign_label = resolve_foreign_label(foreign_label, truth)
    resolve_foreign_label(foreign_label, predicted)
    check_labels(np.union1d(truth, predicted))  # one spelling for each class in both
    return truth, truth != foreign_label, predicted != foreign_label, truth == predicted


def confusion_factors(
    y_true: ArrayLike, y_pred: ArrayLike, *, foreign_label: Any = "auto"
) -> ConfusionFactors:
    """Count the natives and the foreign rows that were kept and rejected.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_rows,)
        A class, or the foreign label.
    foreign_label : label or "auto"
        "auto" is "foreign" for text and -1 for numbers, but it refuses to guess if
        `y_true` holds -1. If you gave the model a label of your own, give it here
        too: any other label counts as a native class.

    Examples
    --------
    >>> truth = ["a", "a", "b", "foreign"]
    >>> factors = confusion_factors(truth, ["a", "b", "foreign", "foreign"])
    >>> factors
    ConfusionFactors(tp=2, fn=1, fp=0, tn=1, misclassified=1)
    >>> factors.accuracy, factors.strict_accuracy
    (0.75, 0.5)
    """
    _, native, kept, same = _sort_rows(y_true, y_pred, foreign_label)
    cells = native & kept, native & ~kept, ~native & kept, ~native & ~kept
    return ConfusionFactors(*(int(c.sum()) for c in (*cells, native & kept & ~same)))


def class_rates(
    y_true: ArrayLike, y_pred: ArrayLike, *, foreign_label: Any = "auto"
) -> pd.DataFrame:
    """Return, for each true label, what becomes of its rows.

    A foreign row that is kept counts under "wrong class". The parameters are those of
    :func:`confusion_factors`.

    Examples
    --------
    >>> class_rates(["a", "a", "foreign"], ["a", "foreign", "a"])
             rows  right class  wrong class  rejected
    a           2          0.5          0.0       0.5
    foreign     1          0.0          1.0       0.0
    """
    truth, native, kept, same = _sort_rows(y_true, y_pred, foreign_label)
    fates = {"right class": kept & same, "wrong class": kept & ~same, "rejected": ~kept}
    by_label = pd.DataFrame(fates).groupby(truth)
    table = by_label.size().to_frame("rows").join(by_label.mean())
    return table.iloc[np.argsort(table.index.isin(truth[~native]), kind="stable")]


def factor_scorer(name: str, *, foreign_label: Any = "auto") -> Any:
    """Turn a factor into a scikit-learn scorer, for ``scoring=``.

    Errors, miss rates and false discovery rates are negated, so that a search can
    maximise every scorer.

    Examples
    --------
    >>> from rejlib import OneClassRejection
    >>> from rejlib.datasets import paper_split
    >>> train, test = paper_split()
    >>> model = OneClassRejection().fit(train.X, train.y)
    >>> factor_scorer("native_sensitivity")(model, test.X, test.y) > 0.9
    True
    """
    if name not in FACTORS:
        raise ValueError(f"name={name!r} is no factor. Choose from {FACTORS}.")
    factor = partial(_factor, name=name, foreign_label=foreign_label)
    return make_scorer(factor, greater_is_better=not name.endswith(("error", "rate")))


def _factor(y_true: NDArray, y_pred: NDArray, name: str, foreign_label: Any) -> float:
    return getattr(confusion_factors(y_true, y_pred, foreign_label=foreign_label), name)
