"""Classifiers that can answer "none of these".

The helper package of the book *Classification with Rejection*. The submodules
`datasets`, `experiment` and `plotting` are imported by name.
"""

# "x as x" tells type checkers that x is part of the interface.
from rejlib.curves import error_reject_curve as error_reject_curve
from rejlib.curves import foreign_sensitivity_at as foreign_sensitivity_at
from rejlib.curves import open_set_curve as open_set_curve
from rejlib.curves import sensitivity_curve as sensitivity_curve
from rejlib.metrics import ConfusionFactors as ConfusionFactors
from rejlib.metrics import class_rates as class_rates
from rejlib.metrics import confusion_factors as confusion_factors
from rejlib.metrics import factor_scorer as factor_scorer
from rejlib.novelty import NoveltyRejection as NoveltyRejection
from rejlib.schemas import DistanceRejection as DistanceRejection
from rejlib.schemas import GlobalRejection as GlobalRejection
from rejlib.schemas import LocalRejection as LocalRejection
from rejlib.schemas import OneClassRejection as OneClassRejection
from rejlib.svm import OneVsRestSVM as OneVsRestSVM
from rejlib.thresholds import conformal_threshold as conformal_threshold
