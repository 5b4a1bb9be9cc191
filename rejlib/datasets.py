"""The rejection paper's data, five real data sets, and splits for testing rejection.

Every loader returns a :class:`~sklearn.utils.Bunch` with ``X``, ``y``,
``feature_names`` and one array for each further column of the set.
"""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupShuffleSplit, train_test_split
from sklearn.utils import Bunch

from rejlib import validation

FOREIGN = "foreign"
CLASSES = ("C1", "C2")
FOREIGN_GROUPS = ("random", "outside", "between")


def make_paper_data(random_state: int | None = 0, *, scale: int = 1) -> Bunch:
    """Draw the data of Homenda, Luckner and Pedrycz from their recipe.

    Parameters
    ----------
    random_state : int or None
        Seed of the draw.
    scale : int
        Multiplies the paper's 600 rows a class and 200 rows a foreign group.

    Returns
    -------
    Bunch
        ``X``; ``y``, which is "C1", "C2" or "foreign"; and ``group``, which names
        the class or the foreign group: "random", "outside" or "between".

    Examples
    --------
    >>> data = make_paper_data()
    >>> data.X.shape, int((data.y == "foreign").sum())
    ((1800, 2), 600)
    """
    rng = np.random.default_rng(random_state)
    natives, foreign = 600 * scale, 200 * scale
    parts = {
        "C1": rng.normal((0.1, 0.1), 0.15, (natives, 2)),
        "C2": rng.normal((-0.3, -0.3), 0.15, (natives, 2)),
        "random": rng.uniform(-1, 1, (foreign, 2)),
        "outside": rng.normal((0.6, -0.6), 0.1, (foreign, 2)),
    }
    x = rng.normal(0, 0.1, foreign)
    parts["between"] = np.column_stack([x - 0.1, -x + rng.uniform(0, 0.1, foreign)])
    group = np.repeat(list(parts), [len(part) for part in parts.values()])
    y = np.where(np.isin(group, CLASSES), group, FOREIGN)
    return Bunch(X=np.vstack(list(parts.values())), y=y, group=group)


def paper_split(series: int = 2, random_state: int = 0) -> tuple[Bunch, Bunch]:
    """Draw the paper's data, and return the learning and test sets of one series.

    The test set is half of every group. Series 1 learns from all rows, the test
    rows among them. Series 2 learns from the other half.

    Examples
    --------
    >>> train, test = paper_split(series=1)
    >>> len(train.X), len(test.X)
    (1800, 900)
    """
    if series not in (1, 2):
        raise ValueError(f"series={series!r} must be 1 or 2.")
    data = make_paper_data(random_state)
    rows = np.arange(len(data.y))
    rest, test = train_test_split(
        rows, test_size=0.5, stratify=data.group, random_state=random_state
    )
    return _take(data, rows if series == 1 else rest), _take(data, test)


def _take(data: dict[str, NDArray], rows: NDArray) -> Bunch:
    return Bunch(**{name: column[rows] for name, column in data.items()})


def _load(name: str) -> Bunch:
    table = pd.read_csv(Path(__file__).parent / "data" / f"{name}.csv.gz")
    features = list(table.columns[: list(table).index("label")])
    rest = {k: np.array(table[k].tolist()) for k in table.columns.drop(features)}
    X = table[features].to_numpy(float, copy=True)
    return Bunch(X=X, y=rest.pop("label"), feature_names=features, **rest)


def load_vowels() -> Bunch:
    """Load Deterding's 11 vowels, with ``split`` and ``speaker``.

    Examples
    --------
    >>> load_vowels().X.shape
    (990, 10)
    """
    return _load("vowels")


def load_spoken_digits() -> Bunch:
    """Load 3,000 frames of speech, with ``split``, ``recording`` and ``frame``."""
    return _load("spoken_digits")


def load_optical_digits() -> Bunch:
    """Load 5,620 handwritten digits of 8 × 8 cells, with ``split`` (by writer)."""
    return _load("optical_digits")


def load_pen_digits() -> Bunch:
    """Load 10,992 handwritten digits, each as eight positions of the pen."""
    return _load("pen_digits")


def load_letters() -> Bunch:
    """Load 20,000 printed capitals, each as 16 measurements, with ``split``."""
    return _load("letters")


LOADERS: dict[str, Callable[[], Bunch]] = {
    "vowels": load_vowels,
    "spoken_digits": load_spoken_digits,
    "optical_digits": load_optical_digits,
    "pen_digits": load_pen_digits,
    "letters": load_letters,
}


def hold_out_classes(
    X: ArrayLike,
    y: ArrayLike,
    unseen: Collection,
    *,
    seen: Collection = (),
    test: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    test_size: float = 0.5,
    max_train: int | None = None,
    foreign_label: Any = "auto",
    random_state: int | None = 0,
) -> tuple[Bunch, Bunch]:
    """Split a table so that whole classes play the part of foreign elements.

    A row that repeats an earlier one, label and all, is dropped first, since it
    would leak across the split.

    Parameters
    ----------
    X, y : array-like
        Features and labels.
    unseen : collection of labels
        Classes that are foreign in the test set, and absent from training.
    seen : collection of labels
        Classes that are foreign in both, for the schemas that need foreign rows.
    test : array-like of bool, optional
        Marks the test rows. Left out, a share `test_size` is drawn at random.
    groups : array-like, optional
        Speakers or writers. The random draw keeps each on one side.
    test_size : float
        The share of rows, or of groups, in a random test set.
    max_train : int, optional
        Keep a random sample of at most this many training rows.
    foreign_label : label or "auto"
        The label that the foreign rows get: "foreign" for text, -1 for numbers.
    random_state : int or None
        Seed of the draws.

    Returns
    -------
    train, test : Bunch
        Each has ``X``, ``y``, ``original`` (the labels before any became foreign)
        and ``rows`` (positions in the input).

    Examples
    --------
    >>> digits = load_optical_digits()
    >>> train, test = hold_out_classes(
    ...     digits.X, digits.y, unseen=[8, 9], test=digits.split == "test"
    ... )
    >>> np.unique(train.y), np.unique(test.original[test.y == -1])
    (array([0, 1, 2, 3, 4, 5, 6, 7]), array([8, 9]))
    """
    X = np.asarray(X, dtype=float)
    y = validation.check_labels(y, len(X))
    classes, codes = np.unique(y, return_inverse=True)
    if absent := [c for c in [*unseen, *seen] if c not in classes.tolist()]:
        raise ValueError(f"y has no class {absent}. It has {classes.tolist()}.")
    foreign_label = validation.resolve_foreign_label(foreign_label, y)
    labels = validation.with_foreign_label(classes, foreign_label)
    relabelled = labels[np.where(np.isin(y, [*unseen, *seen]), -1, codes)]

    rows = np.flatnonzero(~pd.DataFrame(np.column_stack([X, codes])).duplicated())
    draw = {"test_size": test_size, "random_state": random_state}
    if test is not None:
        in_test = validation.check_mask(test, len(X), "test")[rows]
        first, second = rows[~in_test], rows[in_test]
    elif groups is not None:
        groups = validation.check_labels(groups, len(X), "group")[rows]
        parts = next(GroupShuffleSplit(1, **draw).split(rows, groups=groups))
        first, second = (rows[part] for part in parts)
    else:
        first, second = train_test_split(rows, stratify=codes[rows], **draw)
    first = first[~np.isin(y[first], list(unseen))]
    first = np.random.default_rng(random_state).permutation(first)[:max_train]
    data = {"X": X, "y": relabelled, "original": y, "rows": np.arange(len(X))}
    return _take(data, first), _take(data, second)
