"""What a fit says about itself: scores, audits, a threshold and the next questions."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel.auto import AutoClassifier, AutoRegressor, Questions
from fewlabel.errors import Notice
from fewlabel.evaluation import (
    ClassPredictions,
    ClassScores,
    NumberScores,
    Threshold,
    find_threshold,
)
from fewlabel.evaluation.audits import Audited, audit
from fewlabel.features.columns import IgnoredColumn
from fewlabel.metrics import Interval, proportion_interval
from fewlabel.workflows.fill_result import FillResult
from fewlabel.workflows.labeled import LabeledTable
from fewlabel.workflows.options import FillOptions


@dataclass(frozen=True)
class Findings:
    """``scores`` and ``labels_only`` are None where the labels are too few to tell."""

    table: LabeledTable
    model: AutoClassifier | AutoRegressor
    options: FillOptions
    scores: ClassScores | NumberScores | None
    labels_only: Interval | None
    threshold: Threshold | None
    questions: Questions
    notices: list[Notice]

    @classmethod
    def of(
        cls, table: LabeledTable, model: AutoClassifier | AutoRegressor, options: FillOptions
    ) -> Self:
        notices = [*table.notices, *model.notices_, *_audits(table, model), *table.source.notices]
        scores: ClassScores | NumberScores | None = None
        labels_only, threshold, wanted = None, None, options.min_accuracy
        if isinstance(model, AutoRegressor):
            held, labels_only = model.held_out_.counted(), model.labels_only_rmse_
            if model.rmse_ is not None:
                scores = NumberScores.of(held.truth, held.predicted, model.inflation_)
        elif model.accuracy_ is not None:
            final, alone = (
                held_out(model, kind, options.balanced) for kind in ("predicted", "labels_only")
            )
            scores = final.scores(model.inflation_)
            labels_only = proportion_interval(alone.hits, alone.weights, model.inflation_)
            if wanted and not any(notice.code == "shift" for notice in notices):
                threshold = find_threshold(
                    np.asarray(final.confidence), final.hits, wanted, final.weights
                )
        if wanted and threshold is None:
            threshold = Threshold.unsupported(wanted)
        return cls(
            table, model, options, scores, labels_only, threshold, model.ask(options.ask), notices
        )

    def result(self, counts: Counter[str], added: dict[str, str]) -> FillResult:
        """The summary, given how often each keyword was written and the added columns' names."""
        table, model, scores = self.table, self.model, self.scores
        ignored = model.model_.encoding.of_kind(IgnoredColumn) if model.model_.encoding else []
        return FillResult(
            task=table.target.task,
            label=table.label,
            method=self.options.method,
            rows=table.sample.n_rows,
            labeled=counts["given"],
            filled=counts["predicted"],
            scored=len(model.held_out_.counted().rows),
            classes=getattr(model, "classes_", np.array([])).tolist(),
            columns=model.columns_,
            ignored={column.name: column.reason for column in ignored},
            accuracy=scores.accuracy if isinstance(scores, ClassScores) else None,
            rmse=scores.rmse if isinstance(scores, NumberScores) else None,
            labels_only=self.labels_only,
            scores=scores,
            unlabeled_helped=model.unlabeled_helped_,
            members=model.weights_,
            threshold=self.threshold,
            review=counts["yes"],
            ask={kind: len(rows) for kind, rows in vars(self.questions).items()},
            added=list(added.values()),
            ask_column=added["ask"],
            warnings=self.notices,
        )


def held_out(model: AutoClassifier, kind: str, balanced: bool) -> ClassPredictions:
    """One kind of the model's `HeldOut` predictions, for the rows that count."""
    held, shares = model.held_out_.counted(), model.class_prior_ if balanced else None
    return ClassPredictions.of(
        model.classes_.tolist(), held.truth, getattr(held, kind), held.weights, shares
    )


def _audits(table: LabeledTable, model: AutoClassifier | AutoRegressor) -> list[Notice]:
    y, known, classes, shares = table.y, table.sample.known, [], None
    if isinstance(model, AutoClassifier):
        y = np.where(known, model.label_distributions_.argmax(axis=1), np.nan)
        classes, shares = model.classes_.tolist(), model.class_prior_ if model.accuracy_ else None
    # Rows that were labeled class by class are unlike the rest, which the estimate allows for.
    by_class = any(notice.code == "chosen_by_class" for notice in model.notices_)
    at_random = known & ~table.fit_options["picked"]
    assert model.model_.encoding is not None
    audited = Audited(
        model.model_.encoding,
        model.parsed_,
        model.coordinates_,
        y,
        at_random,
        model.twins_,
        table.row_numbers,
        classes,
    )
    if by_class and isinstance(model, AutoClassifier):
        audited = replace(audited, strata=model.label_distributions_)
    return audit(audited, shares)
