"""One-class rejection (chapter 12)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline, make_pipeline

from rejlib import machines
from rejlib.calibration.training import TrainingSet
from rejlib.inputs.rows import Rows
from rejlib.inputs.scaling import RangeScaler
from rejlib.schemas.with_rejector import WithRejector, score_by_class
from rejlib.svm import defaults


class OneClassRejection(WithRejector):
    """The classifier goes first, and each class has a one-class SVM.

    Foreign rows in `y` teach it nothing. `rejector` is any outlier detector of
    scikit-learn or PyOD. By default it is a Gaussian one-class SVM, scored by
    log(Σ α K / ρ): 0 on its boundary, and alike for all classes. The default classifier
    takes no class to be more than twice as rare as another. The other parameters
    are those of :class:`~rejlib.base.RejectingClassifier`.

    Attributes
    ----------
    rejectors_ : list of estimators
        One for each of `classes_`.

    Examples
    --------
    >>> from rejlib import OneClassRejection
    >>> from rejlib.datasets import make_paper_data
    >>> data = make_paper_data()
    >>> model = OneClassRejection().fit(data.X, data.y)
    >>> model.predict([[0.1, 0.1], [100, 100]]).tolist()
    ['C1', 'foreign']
    """

    def _needs_numbers(self) -> bool:
        return machines.is_bare(self.rejector) or super()._needs_numbers()

    def _favours_empty_rows(self) -> bool:
        return True

    def _check_problem(self, data: TrainingSet) -> None:
        if self.rejector is not None:
            machines.check_detector(self.rejector)
        machines.refuse_trained_score(self.rejector, self.threshold)

    def _fit_classifier(self, natives: TrainingSet) -> Any:
        classifier = super()._fit_classifier(natives)
        if self.classifier is None and len(self.classes_) > 1:
            # A rare class's rows that go to a common one would be rejected there.
            defaults.favour_rare_classes(classifier[-1], np.bincount(natives.codes))
        return classifier

    def _fit_score(self, data: TrainingSet) -> None:
        classes = [data.rows[data.codes == c] for c in range(len(self.classes_))]
        self.rejectors_ = []
        if self.rejector is not None:
            for rows in classes:
                detector = machines.fit_detector(self.rejector, rows, self.random_state)
                self.rejectors_.append(detector)
            return
        scaler = RangeScaler().fit(data.rows.numbers)
        for rows in classes:
            svm = defaults.fit_one_class(rows.numbers, scaler)
            self.rejectors_.append(make_pipeline(self.encoder_, scaler, svm))

    def _score(self, rows: Rows, assigned: NDArray) -> NDArray:
        score = _log_ratio if self.rejector is None else machines.detector_scores
        return score_by_class(score, self.rejectors_, rows, assigned)


def _log_ratio(rejector: Pipeline, rows: Rows) -> NDArray:
    _, scaler, svm = rejector
    return defaults.log_ratio(svm, scaler.transform(rows.numbers))
