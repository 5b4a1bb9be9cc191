"""The paper's experiment, and the same kind of comparison on any table."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC, OneClassSVM
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from rejlib import schemas, validation
from rejlib.datasets import CLASSES, FOREIGN, FOREIGN_GROUPS, paper_split
from rejlib.folds import find_twins, make_folds
from rejlib.metrics import confusion_factors
from rejlib.novelty import NoveltyRejection

#: The five rejecting estimators, by their short names.
ESTIMATORS = {
    "global": schemas.GlobalRejection,
    "local": schemas.LocalRejection,
    "one-class": schemas.OneClassRejection,
    "distance": schemas.DistanceRejection,
    "novelty": NoveltyRejection,
}
#: The foreign groups in each of the paper's four test sets.
TEST_SETS = {group: (group,) for group in FOREIGN_GROUPS} | {"all": FOREIGN_GROUPS}
#: The labels that play the native part in each view of the results.
VIEWS = {"rejection": CLASSES, "classes": ("C1",), "C1": ("C1",), "C2": ("C2",)}


def paper_models(
    C: float = 1.0, gamma: float = 0.5, nu: float = 0.05, confidence: float = 0.8
) -> dict[str, Any]:
    """Return the paper's five models, unfitted.

    The paper states `C` and `gamma`. It gives neither `nu` nor `confidence`, whose
    defaults are chosen to match the shares of natives that it reports as rejected.

    Examples
    --------
    >>> list(paper_models())
    ['no rejection', 'global', 'local', 'one-class', 'distance']
    """
    svm, one_class = SVC(C=C, gamma=gamma), OneClassSVM(nu=nu, gamma=gamma)
    models = {
        "no rejection": schemas.DistanceRejection(svm, threshold=0),  # keeps every row
        "global": schemas.GlobalRejection(svm, svm, threshold=0),
        "local": schemas.LocalRejection(svm, svm, threshold=0),
        "one-class": schemas.OneClassRejection(svm, one_class, threshold=0),
        "distance": schemas.DistanceRejection(svm, threshold=confidence),
    }
    return {name: clone(model) for name, model in models.items()}


def run_paper_experiment(
    seeds: int | Iterable[int] = 30,
    *,
    models: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Run both series, with every model and test set, on fresh draws of the data.

    Parameters
    ----------
    seeds : int or iterable of int
        How many draws, or their seeds.
    models : mapping of name to estimator, optional
        :func:`paper_models` by default.
    n_jobs : int, optional
        How many draws joblib runs at a time.

    Returns
    -------
    DataFrame
        Every count and factor for each ``seed``, ``series``, ``model``, ``test_set``
        and ``view``. The view says what is told from what: "rejection" is native
        against foreign (the paper's Figure 10); "C1" and "C2" are that class against
        all other rows (Figures 11 and 12); "classes" is C1 against C2 among the kept
        natives (Figure 9). The first-named side has the ``native_`` factors.

    Examples
    --------
    >>> results_table(run_paper_experiment(1)).loc["no rejection"].round(1).tolist()
    [85.7, 85.7, 85.7, 66.7, 0.0]
    """
    seeds = seeds if isinstance(seeds, Iterable) else range(seeds)
    models = paper_models() if models is None else models
    jobs = [delayed(_one_draw)(models, s, series) for s in seeds for series in (1, 2)]
    return _run(jobs, n_jobs)


def _one_draw(models: Mapping[str, Any], seed: int, series: int) -> list[dict]:
    train, test = paper_split(series, seed)
    native, records = test.y != FOREIGN, []
    for name, model in models.items():
        predicted = clone(model).fit(train.X, train.y).predict(test.X)
        pair, kept = np.array([test.y, predicted]), native & (predicted != FOREIGN)
        for test_set, groups in TEST_SETS.items():
            rows = native | np.isin(test.group, groups)
            place = dict(seed=seed, series=series, model=name, test_set=test_set)
            for view, side in VIEWS.items():
                part = pair[:, kept if view == "classes" else rows]
                labels = np.where(np.isin(part, side), part, FOREIGN)
                factors = confusion_factors(*labels).as_dict()
                records.append(place | {"view": view} | factors)
    return records


def results_table(grid: pd.DataFrame, series: int = 2) -> pd.DataFrame:
    """Return the mean accuracy and natives rejected, in percent, for one series."""
    rows = grid[(grid["series"] == series) & (grid["view"] == "rejection")]
    table = rows.pivot_table("accuracy", "model", "test_set", sort=False)
    table["natives rejected"] = rows.groupby("model")["native_miss_rate"].mean()
    return 100 * table.rename_axis(index=None, columns=None)


def summarise(
    results: pd.DataFrame, by: str | Sequence[str], values: str | Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return means, and the half-widths of their 95% Student's t intervals.

    The intervals take the rows of a group as independent. Fresh draws are; folds of
    one table share rows, so there the intervals are a guide, and on the narrow side.

    Examples
    --------
    >>> runs = pd.DataFrame({"model": ["a", "a"], "accuracy": [0.8, 0.9]})
    >>> mean, half_width = summarise(runs, "model", "accuracy")
    >>> half_width["accuracy"].round(3).tolist()
    [0.635]
    """
    keys, names = (np.atleast_1d(np.asarray(a)).tolist() for a in (by, values))
    groups = results.groupby(keys, sort=False)[names]
    return groups.mean(), groups.sem() * stats.t.ppf(0.975, groups.count() - 1)


def compare(
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    models: Mapping[str, Any] | None = None,
    native_sensitivity: float = 0.95,
    foreign_label: Any = "auto",
    cv: Any = 5,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Cross-validate rejecting estimators on a table, all on the same folds.

    If `y` has no foreign rows, each fold holds a third of the classes out of training
    to play that part. With under three classes that cannot be done, and the foreign
    sensitivity is NaN.

    Parameters
    ----------
    X, y, groups : array-like
        As for an estimator's ``fit``. A group, or a repeated row, stays in one fold.
    models : mapping of name to estimator, optional
        Rejecting estimators, not pipelines that end in one. By default, each of the
        five that this table can train: global and local rejection take two foreign
        rows (in two groups, if there are groups) in every training part.
    native_sensitivity : float
        What the default models are asked to keep.
    foreign_label, cv, n_jobs, random_state
        As for the estimators.

    Returns
    -------
    DataFrame
        Every count and factor for each ``fold`` and ``model``, with the classes
        ``held_out`` and the ``seconds`` that fitting took.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> results = compare(*load_wine(return_X_y=True), cv=3)
    >>> results["model"].unique().tolist()
    ['one-class', 'distance', 'novelty']
    """
    values, y, groups = validation.check_table(DummyClassifier(), X, y, groups)
    table = pd.DataFrame(values, columns=getattr(X, "columns", None))
    label = validation.resolve_foreign_label(foreign_label, y)
    native, original = y != label, find_twins(values, y)[0]
    classes = check_random_state(random_state).permutation(pd.unique(y[native]))
    n_held = len(classes) // 3 if native.all() else 0
    folds = make_folds(y, native, original, groups, cv, random_state)
    # A gate has folds of its own, which take two foreign rows, or groups of them.
    units = original if groups is None else groups
    gates = all(len(set(units[train][~native[train]])) > 1 for train, _ in folds)
    models = models or {
        name: kind(native_sensitivity=native_sensitivity, random_state=random_state)
        for name, kind in ESTIMATORS.items()
        if gates or not kind._needs_foreign
        if len(classes) > 1 or name != "distance"
    }

    def one_fold(k: int, name: str) -> list[dict]:
        held_out = np.sort(np.roll(classes, -k * n_held)[:n_held]).tolist()
        held, (train, test) = np.isin(y, held_out), folds[k]
        model = clone(models[name]).set_params(foreign_label=label)
        fit, start = train[~held[train]], perf_counter()
        try:
            model.fit(table.iloc[fit], y[fit], None if groups is None else groups[fit])
        except ValueError as error:  # its counts are the fold's, not the table's
            where = f"the {len(fit)} rows that fold {k} leaves for training"
            raise ValueError(f"Fitting {name!r} on {where}: {error}") from error
        seconds, predicted = perf_counter() - start, model.predict(table.iloc[test])
        truth = np.where(held[test], label, y[test].astype(object))
        factors = confusion_factors(truth, predicted, foreign_label=label).as_dict()
        place = {"fold": k, "model": name, "held_out": tuple(held_out)}
        return [place | factors | {"seconds": seconds}]

    pairs = product(range(len(folds)), models)
    return _run([delayed(one_fold)(*pair) for pair in pairs], n_jobs)


def _run(jobs: list, n_jobs: int | None) -> pd.DataFrame:
    """Run jobs on joblib's current backend, and stack the records that they return."""
    results = Parallel(n_jobs, return_as="generator")(jobs)
    progress = tqdm(results, total=len(jobs), leave=False, disable=not _is_watched())
    return pd.DataFrame([record for records in progress for record in records])


def _is_watched() -> bool:
    """Whether there is a person: at a terminal, or at a notebook that takes input."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kernel: Any = getattr(shell, "kernel", None)
    if hasattr(kernel, "get_parent"):
        return kernel.get_parent().get("content", {}).get("allow_stdin", False)
    return sys.stderr is not None and sys.stderr.isatty()
