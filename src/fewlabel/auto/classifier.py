"""The default classifier."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator

from fewlabel.auto.base import AutoEstimator
from fewlabel.blend.assessment import Assessment
from fewlabel.core import Array, Data, Labels, Seed, SemiSupervisedClassifier
from fewlabel.labels.class_list import ClassList, read_class_list
from fewlabel.labels.label_set import LabelSet
from fewlabel.metrics import Interval
from fewlabel.model.decision import balanced_costs, check_costs, decide, read_costs
from fewlabel.model.remote_rows import with_remote_as_novel
from fewlabel.model.steps import NOVELTY
from fewlabel.tasks.classification import Classification


class AutoClassifier(SemiSupervisedClassifier, AutoEstimator):
    """A calibrated blend of supervised and semi-supervised methods, with an honest accuracy.

    It takes a raw dataframe, an array, a sparse matrix or a list of texts. Every member predicts
    each labeled row with that row's label hidden. Those predictions set the members' temperatures
    and weights (stacking; Wolpert, 1992). The weights and a last calibration are cross-validated
    in turn, and that gives the accuracy. A blend of the labels-only members goes through the same
    folds, and takes over where blank rows clearly hurt. To label in rounds, use `ActiveLearner`.

    The accuracy is for the blank rows of this table, and holds only if the labeled rows are like
    them. Cost is linear in the rows and the labels.

    Parameters
    ----------
    estimator : classifier, default=None
        One method to use in place of the blend, with the same calibration and estimate.
    classes : list, dict or dataframe, default=None
        The classes: their names, a dict from each name to a description, or a frame with the
        column ``class`` and perhaps ``description`` and ``keywords``. These are weighed by how
        well they do on the labels. With them, ``y`` may be all blank.
    class_weight : dict or "balanced", default=None
        What missing each class costs; 1 if it is not named. ``predict`` takes the class with the
        largest probability times cost, and ``accuracy_`` is of that. The probabilities stay true.
    roles, decimal, day_first
        As for `TableEncoder`. One column of paths may have the role ``"image"``. With the role
        ``"sequence"``, the rows that share a value are one sequence, and neighbors inform a row.
    embed : str, default=None
        The encoder for the text columns, or else for the images: ``"auto"``, a Hugging Face name
        or a folder.
    image_folder : path, default=None
        Where the paths of images start from. None is the working folder.
    cv : int or splitter, default=None
        None makes 10 folds, 5 above 60 labels and 3 above 5,000, and lets the members that can
        leave out one row at a time.
    max_unlabeled : int or None, default=50_000
        Learn from a random sample of up to about this many blank rows, or fewer with over 40
        classes. None learns from all rows. All are predicted.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=-1
        Threads. The result does not depend on them.
    missing_label : object, default="auto"
        The label that marks a blank, beside None, NaN and empty strings.

    Attributes
    ----------
    classes_, transduction_, label_distributions_
        As for every semi-supervised classifier.
    accuracy_, labels_only_accuracy_ : Interval or None
        With 95% intervals. None where the labels are too few to tell.
    inflation_ : float
        How much more a score of ``held_out_`` varies than one from as many independent rows.
    unlabeled_helped_ : {"yes", "unclear", "no"}
    class_prior_ : array of shape (n_classes,)
        The estimated class shares.
    novelty_ : array of shape (n_rows,)
        Each training row's chance of being of no labeled class. Its probabilities are so much
        more even.
    costs_ : array of shape (n_classes,), or None
        From ``class_weight``.
    weights_ : dict
        Each member's weight, by its ID.
    columns_ : dict
        Each column's role.
    notices_ : list of Notice
    held_out_ : HeldOut
        The cross-validated predictions.
    rows_, coordinates_, twins_ : arrays
        The rows that were learned from, their place in a space where near rows are alike, and a
        number that identical rows share.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = AutoClassifier().fit(X, np.where(np.arange(150) % 5, -1, y))
    >>> bool(model.accuracy_.low < (model.transduction_ == y).mean() < model.accuracy_.high)
    True
    """

    task = Classification()

    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        classes: Data = None,
        class_weight: Mapping[Any, float] | str | None = None,
        roles: Mapping[str, str] | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        embed: str | None = None,
        image_folder: str | os.PathLike[str] | None = None,
        cv: int | BaseCrossValidator | None = None,
        max_unlabeled: int | None = 50_000,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
        missing_label: object = "auto",
    ) -> None:
        super().__init__(
            estimator,
            roles=roles,
            decimal=decimal,
            day_first=day_first,
            embed=embed,
            image_folder=image_folder,
            cv=cv,
            max_unlabeled=max_unlabeled,
            random_state=random_state,
            n_jobs=n_jobs,
            missing_label=missing_label,
        )
        self.classes = classes
        self.class_weight = class_weight

    def predict_proba(self, X: Data) -> Array:
        """Calibrated class probabilities, shape (n_rows, n_classes)."""
        return self._predict(X)

    def predict(self, X: Data) -> Array:
        """The most probable class of each row, or that of the least expected cost."""
        codes, _ = decide(self.predict_proba(X), self.costs_)
        return np.asarray(self.classes_[codes])

    def decision_costs(self, balanced: bool) -> Array | None:
        """``costs_``, and on request over the class shares, which maximizes balanced accuracy."""
        return balanced_costs(self.costs_, self.class_prior_) if balanced else self.costs_

    def is_novel(self, X: Data) -> Array:
        """Which rows are unlike every labeled class, shape (n_rows,).

        Those lie where the training rows had no label. Or they are far from all training rows,
        and ``X`` has clearly more such rows than the training table had.
        """
        model, table = self._model_and_rows(X)
        novelty = with_remote_as_novel(model, table, self.n_jobs).measure(
            NOVELTY, table, self.n_jobs
        )
        return model.is_novel(novelty)

    def _check_against(self, labels: LabelSet) -> None:
        check_costs(self.class_weight, labels)

    def class_list(self) -> ClassList:
        return read_class_list(self.classes)

    def estimates(self) -> tuple[Interval | None, Interval | None]:
        return self.accuracy_, self.labels_only_accuracy_

    def _set_results(self, labels: LabelSet, assessment: Assessment, predictions: Array) -> None:
        self.classes_ = labels.classes
        self.class_prior_ = np.asarray(assessment.delivered.fitted.class_shares)
        self.costs_ = read_costs(self.class_weight, self.classes_, self.class_prior_)
        self.accuracy_, self.labels_only_accuracy_ = (
            blend.score and self.task.estimate_score(blend.evidence, self.costs_)
            for blend in (assessment.delivered, assessment.labels_only)
        )
        codes = np.where(labels.known, labels.values, -1).astype(int)
        self._set_transduction(Labels(labels.classes, codes), predictions.copy())
        decided, _ = decide(self.label_distributions_, self.costs_)
        self.transduction_ = self.classes_[decided]
