"""Rejection of what training never showed, by how well a class can rebuild a row."""

from copy import copy
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse, vstack
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.utils.parallel import Parallel, delayed

from rejlib import machines
from rejlib.base import RejectingClassifier
from rejlib.calibration.held_out import Verdicts
from rejlib.calibration.leave_out import Deck, offset_pools
from rejlib.calibration.offsets import class_offsets
from rejlib.calibration.training import TrainingSet
from rejlib.inputs.encoder import TableEncoder
from rejlib.inputs.rows import Rows
from rejlib.inputs.scaling import WIDE
from rejlib.inputs.settings import check_row_limit
from rejlib.scores.cells import CellCheck, LengthCheck
from rejlib.scores.hull import HullClassifier
from rejlib.scores.row_scaler import RowScaler
from rejlib.scores.second_opinion import MOST_ROWS, WORTH_TRYING, SecondOpinion
from rejlib.svm import defaults

#: What an impossible cell costs, in standard deviations of the natives' scores.
IMPOSSIBLE_COST = 6.0
#: What a unit on the binary rejector's foreign side costs, in the same measure.
REJECTOR_COST = 4.0
#: The binary rejector lowers the scores of at most this share of the natives.
MOST_LOWERED = 0.07
#: In `explain`, an impossible cell counts this many times as much as all the rest.
IMPOSSIBLE_SHARE = 9
#: Among fewer rows than this, each one shapes the ranges, so every fold has its own.
FEW_ROWS = 1000
ROW_LIMIT = 1_000_000


class NoveltyRejection(RejectingClassifier):
    """Reject a row that no class can rebuild from nearby rows.

    It needs no foreign rows and no tuning, and is the estimator to try first. It takes
    tables with words and gaps, sparse matrices, embeddings and flattened pictures.

    Distances are taken in a metric learnt from the classes. A row's nearest rows vote
    on its class. Then h is the cost of rebuilding it from at most 40 nearby rows of
    that class, m is their mean squared distance, and d is its squared distance from the
    class's centre on Fisher's axes. The R rivals are the next five classes, or as many
    as there are, and r is the squared distance to a rival's nearest row. The score
    is ::

        -log h + 0.1 (R log m - 0.5 R log d + min(cap, sum of log r over the rivals))

    where 19 natives in 20 lie under the cap. Two things can lower it. One is an
    impossible cell: a number well outside its column's range or past an end that many
    rows share, a gap in a column that had none, or a new word in a column of few. The
    other, if `y` has foreign rows, is an SVM that learns to tell them from the natives.

    The parameters are those of :class:`~rejlib.base.RejectingClassifier`, but two
    have other defaults.

    Parameters
    ----------
    classifier : estimator, optional
        Names the class of a row that is kept. Left out, the vote does. In a table
        whose classes overlap or whose labels are noisy, a kernel ridge regression may
        overrule it, if held-out rows show a clear gain. A fixed `threshold` holds out
        none.
    cv : int, splitter or list of (train, test), optional
        Folds, each with a full refit. Left out, up to 1,500 rows are each scored
        against all the rest, less their duplicates and their group, in a metric that
        was not learnt from them. That is much quicker.

    Attributes
    ----------
    scaler_ : transformer
        Gives each column a range of 1. With 128 columns of numbers or more, it then
        takes square roots if no cell is negative, and gives each row a length of 1.
    metric_ : ndarray of shape (n_columns, n_columns)
        Distances are Euclidean between the rows of ``scaler_(X) @ metric_``. Rows of
        128 columns of numbers or more are compared by direction, and have none.
    hulls_ : estimator
        The metric, and the native rows in it.
    rejector_ : estimator or None
        The SVM, if there were foreign rows.

    Notes
    -----
    The model keeps every distinct native row, in single precision. The time to fit, and
    the time to score one row, grow in proportion to rows times columns. It takes
    1,000,000 rows, or 100,000 if some are foreign.

    Examples
    --------
    >>> from rejlib import NoveltyRejection
    >>> from rejlib.datasets import make_paper_data
    >>> data = make_paper_data()
    >>> native = data.y != "foreign"
    >>> model = NoveltyRejection().fit(data.X[native], data.y[native])
    >>> model.predict([[0.1, 0.1], [0.6, -0.6], [100, 100]]).tolist()
    ['C1', 'foreign', 'foreign']
    >>> model.explain([[0.1, 100]]).argmax(axis=1)
    array([1])

    If new rows will come from new sources, say which source each row came from:

    >>> from rejlib import NoveltyRejection
    >>> from rejlib.datasets import load_vowels
    >>> vowels = load_vowels()
    >>> known = vowels.split == "train"
    >>> X, y, speaker = vowels.X[known], vowels.y[known], vowels.speaker[known]
    >>> model = NoveltyRejection().fit(X, y, groups=speaker)
    >>> new_speakers = model.predict(vowels.X[~known])
    >>> bool((new_speakers != "foreign").mean() > 0.9)
    True
    """

    uses_foreign = True

    def __init__(
        self,
        classifier: Any = None,
        *,
        native_sensitivity: float = 0.95,
        max_error: float | None = None,
        confidence: float = 0.9,
        threshold: float | None = None,
        foreign_label: Any = "auto",
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            classifier,
            native_sensitivity=native_sensitivity,
            max_error=max_error,
            confidence=confidence,
            threshold=threshold,
            foreign_label=foreign_label,
            cv=cv,
            n_jobs=n_jobs,
            random_state=random_state,
        )

    @property
    def row_limit(self) -> int:
        """The most training rows that `fit` takes."""
        return ROW_LIMIT

    @property
    def metric_(self) -> NDArray:
        """The learnt stretch of the scaled columns."""
        if self.scaler_.wide:
            raise AttributeError(
                "Wide rows are compared by direction, with no metric_."
            )
        return self.hulls_.metric_.matrix()

    def _needs_numbers(self) -> bool:
        return True

    def _check_problem(self, data: TrainingSet) -> None:
        if not data.native.all():  # the binary rejector is a kernel machine
            check_row_limit(len(data))

    # Fitting.

    def _fit_classifier(self, natives: TrainingSet) -> Any:
        """Fit the user's classifier. The default one is made with the score."""
        return None if self.classifier is None else super()._fit_classifier(natives)

    def _fit_score(self, data: TrainingSet) -> None:
        self._fit_to_deck(data)

    def _fit_to_deck(self, data: TrainingSet) -> Deck:
        """Fit every part of the score, and return the rows as they were shuffled."""
        natives, encoder = data[data.native].rows, cast(TableEncoder, self.encoder_)
        wide = bool(np.sum(~encoder.is_word_) >= WIDE)
        self.scaler_ = RowScaler(wide).fit(natives.numbers)
        deck = Deck(data, self.scaler_, self.random_state)
        self.hulls_ = HullClassifier(wide).fit(deck.Z, data.y[deck.kept])
        if self.classifier is None:
            self.classifier_ = make_pipeline(encoder, self.scaler_, self.hulls_)
        self._fit_penalties(data, deck.lengths, deck.order)
        return deck

    def _fit_penalties(
        self, data: TrainingSet, lengths: NDArray, rows: NDArray
    ) -> None:
        """Fit the parts that can only lower a score, to these rows of `data`."""
        natives, encoder = rows[data.native[rows]], cast(TableEncoder, self.encoder_)
        per_source = 1
        if data.groups is not None:
            per_source = len(natives) // len(np.unique(data.groups[natives]))
        self.cell_check_ = self.length_check_ = None
        if not self.scaler_.sparse_:
            cells = self.scaler_.as_fitted(data.rows.cells[natives])
            self.cell_check_ = CellCheck(cells, encoder.is_word_, per_source)
        if self.scaler_.by_direction_:
            self.length_check_ = LengthCheck(lengths[natives], per_source)

        self.rejector_ = None
        if len(natives) < len(rows):
            known, ranges = data[rows], self.scaler_.ranges_
            svm = defaults.fit_binary_rejector(known.rows.numbers, known.native, ranges)
            self.rejector_ = make_pipeline(encoder, ranges, svm)
            # If it lowered many natives, the cut would fall and let the unseen in.
            f = machines.binary_scores(self.rejector_, data.rows[natives])
            self.rejector_edge_ = min(0.0, float(np.quantile(f, MOST_LOWERED)))

    def _fit_and_hold_out(self, data: TrainingSet, cv: Any) -> Verdicts:
        if cv is not None:
            verdicts = super()._fit_and_hold_out(data, cv)
            deck = Deck(data, self.scaler_, self.random_state)
            return self._with_second_opinion(verdicts, data, deck)
        self.classifier_ = self._fit_classifier(data[data.native])
        deck = self._fit_to_deck(data)
        # A machine that learns from all of its rows needs most of them in each fold.
        hulls_alone = self.classifier is None and self.rejector_ is None
        folds = deck.folds(self.native_sensitivity, small_training_part=hulls_alone)
        parts = Parallel(self.n_jobs)(
            delayed(self._leave_out)(data, deck, train, test) for train, test in folds
        )
        return self._with_second_opinion(Verdicts.joined(parts), data, deck)

    def _with_second_opinion(
        self, verdicts: Verdicts, data: TrainingSet, deck: Deck
    ) -> Verdicts:
        """Let a smooth model help to name classes, if the held-out rows say it does."""
        native = data.native[verdicts.positions]
        if self.classifier is not None or self.scaler_.wide:
            return verdicts
        if verdicts.wrong[native].mean() < WORTH_TRYING:
            return verdicts
        judged = verdicts.positions[native]
        rows, fold = deck.with_folds(judged, most_others=MOST_ROWS)
        Z = self.scaler_.transform(data.rows[rows].numbers)
        opinion = SecondOpinion(deck.Z, is_rare=self.hulls_.rarity_ > 1)
        outputs = opinion.fit(Z, data.codes[rows], fold)[: len(judged)]
        hull, truth = verdicts.assigned[native], data.codes[judged]
        if opinion.earns_a_say(outputs, hull, truth):
            self.hulls_.second_opinion_ = opinion
            named = opinion.vote(outputs, hull, opinion.head_start)
            verdicts.assigned[native] = named
            verdicts.wrong[native] = named != truth
        return verdicts

    def _leave_out(
        self, data: TrainingSet, deck: Deck, train: NDArray, test: NDArray
    ) -> Verdicts:
        """Judge the rows `test` by all other natives, with what `train` has taught."""
        model, natives = copy(self), train[data.native[train]]
        for_metric = np.flatnonzero(np.isin(deck.kept, train))
        if len(for_metric):
            Z, lengths = deck.Z, deck.lengths
            if len(for_metric) < FEW_ROWS:
                model.scaler_ = clone(self.scaler_).fit(data.rows.numbers[natives])
                Z, lengths = model.scaler_.rows_and_lengths(data.rows.numbers)
                Z = Z[deck.kept]
            codes = data.codes[deck.kept]
            model.hulls_ = self.hulls_.with_metric_from(Z, codes, for_metric)
            model._fit_penalties(data, lengths, train)
        if self.classifier is not None and len(np.unique(data.codes[natives])) > 1:
            model.classifier_ = self._fit_classifier(data[np.sort(natives)])
        assigned, scores = model._judge(data.rows[test], deck.hidden_from(test))
        return Verdicts(test, assigned, scores, assigned != data.codes[test])

    def _offsets(self, verdicts: Verdicts, data: TrainingSet) -> NDArray:
        """Take the offsets from the rows that were rightly named.

        A class that attracts the strays of other classes attracts foreign rows too, so
        those strays must not raise its offset. Nor must an impossible cell. A class of
        one row has none to hold out, so the other classes show what it needs.
        """
        hulls, share = self.hulls_, self.native_sensitivity
        possible = verdicts.scores > hulls.typical_ - IMPOSSIBLE_COST * hulls.spread_
        usual = possible & ~verdicts.wrong
        scores, assigned = verdicts.scores[usual], verdicts.assigned[usual]
        pool = offset_pools(assigned, hulls.sizes_)
        offsets = class_offsets(scores, pool[assigned], pool.max() + 1, share)[pool]
        return np.where(hulls.sizes_ == 1, hulls.lone_offset_, offsets)

    # Scoring.

    def _judge(
        self, rows: Rows, hidden: tuple | None = None
    ) -> tuple[NDArray, NDArray]:
        Z, lengths = self.scaler_.rows_and_lengths(rows.numbers)
        rebuilt = self.hulls_.rebuild(Z, hidden)
        scores, spread = self.hulls_.scores(rebuilt), self.hulls_.spread_

        impossible = self._impossible_lengths(lengths)
        if self.cell_check_ is not None:
            cells = self.scaler_.as_fitted(rows.cells)
            impossible |= self.cell_check_.impossible(cells).any(axis=1)
        # The ranges take a class's only row for a slip, and cannot judge that class.
        impossible &= self.hulls_.sizes_[rebuilt.codes] > 1
        lowered = np.minimum(scores, self.hulls_.typical_) - IMPOSSIBLE_COST * spread
        scores = np.where(impossible, lowered, scores)

        if self.rejector_ is not None:
            f = machines.binary_scores(self.rejector_, rows) - self.rejector_edge_
            scores += REJECTOR_COST * spread * np.minimum(0, f)
        if self.classifier is not None:
            return self._assign(rows), scores
        return self.hulls_.name(Z, rebuilt), scores

    def _score(self, rows: Rows, assigned: NDArray) -> NDArray:
        return self._judge(rows)[1]

    def _impossible_lengths(self, lengths: NDArray) -> NDArray:
        if self.length_check_ is None:
            return np.full(len(lengths), False)
        return self.length_check_.impossible(lengths)

    def explain(self, X: Any) -> Any:
        """Return each column's share of each row's strangeness.

        That is its part in what the hull cannot rebuild. Impossible cells take at
        least nine tenths between them. The binary rejector plays no part.

        Returns
        -------
        ndarray of shape (n_rows, n_columns)
            Each row adds up to 1, or to 0 if a training row matches it exactly. A model
            that was fitted on a sparse matrix of 128 columns or more returns a sparse
            array. For sentences, the columns are those of the classifier's vectoriser.
        """
        parts = [self._explain(batch) for batch in self._read(X).batches()]
        return vstack(parts) if issparse(parts[0]) else np.vstack(parts)

    def _explain(self, rows: Rows) -> Any:
        misfit = self.hulls_.misfit(self.scaler_.transform(rows.numbers))
        if self.cell_check_ is None:
            return normalize(misfit, "l1")
        # A column of words became several columns of numbers.
        sources = cast(TableEncoder, self.encoder_).sources_
        shape = len(sources), rows.cells.shape[1]
        to_source = csr_array(
            (np.ones(shape[0]), (np.arange(shape[0]), sources)), shape
        )
        impossible = self.cell_check_.impossible(self.scaler_.as_fitted(rows.cells))
        shares = normalize(misfit @ to_source, "l1") + IMPOSSIBLE_SHARE * impossible
        return normalize(shares, "l1")
