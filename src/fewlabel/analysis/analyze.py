"""From a table and its record to a model, its estimates, the audits and the next questions."""

from dataclasses import dataclass, replace

import numpy as np

from fewlabel.active import ActiveLearner
from fewlabel.analysis.totals import TableSample, Totals
from fewlabel.auto import AutoEstimator, Questions
from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.evaluation.audits import Audited, audit
from fewlabel.inference.threshold import Threshold
from fewlabel.labels.record import LabelRecord
from fewlabel.labels.sampling import drawn_worth
from fewlabel.metrics import Interval
from fewlabel.tasks import Findings, FindingsRequest


@dataclass(frozen=True)
class PreparedTable:
    """A table whose label-free work is done, and is kept by its ``learner``.

    Attributes
    ----------
    row_numbers : what a spreadsheet calls each row
    groups : a mask of the rows of each group that has totals of its own
    blanks_per_row : how many of the file's blank rows each blank row here stands for
    """

    learner: ActiveLearner
    row_numbers: Array
    groups: dict[str, Array]
    blanks_per_row: float = 1.0


@dataclass(frozen=True)
class AnalysisOptions:
    """The options of ``fill`` that do not change the model. ``goal`` is ``--min-accuracy``."""

    balanced: bool = False
    goal: float | None = None
    n_questions: int = 20
    random_only: bool = False


@dataclass(frozen=True)
class Analysis:
    """Everything that is known at one moment. A figure is None where the labels cannot support it.

    Attributes
    ----------
    labels_only : the score without the blank rows
    totals, n_rows : of the whole table
    group_totals, group_sizes : the same for each group
    notices : from the fit, the audits and the findings
    """

    model: AutoEstimator
    findings: Findings
    labels_only: Interval | None
    totals: Totals | None
    n_rows: int
    group_totals: dict[str, Totals | None]
    group_sizes: dict[str, int]
    questions: Questions
    notices: list[Notice]

    @property
    def n_random(self) -> float:
        """How many random labels those that were learned from are worth."""
        labels = self.model.fit_.labels
        return float(drawn_worth(labels)[labels.known].sum())


def analyze(table: PreparedTable, record: LabelRecord, options: AnalysisOptions) -> Analysis:
    """Fit the labels of the record, estimate how good that is, and choose what to ask."""
    table.learner.follow(record)
    model: AutoEstimator = table.learner.update()
    assessment, costs = model.fit_.assessment, model.decision_costs(options.balanced)
    has_estimate = assessment.delivered.score is not None
    shares = assessment.delivered.fitted.class_shares

    are_shares_known = has_estimate and not model.labels_.unlabeled_classes
    audits = audit(Audited.of(model, table.row_numbers), shares if are_shares_known else None)
    if has_estimate and model.fit_.design.sample.is_ordered.any():  # for which it allows already
        audits = [notice for notice in audits if notice.code != "shift"]

    findings, labels_only = Findings(), None
    if has_estimate:
        request = FindingsRequest(
            model.class_names(),
            shares,
            costs,
            options.goal,
            n_labels=int(model.fit_.labels.known.sum()),
            n_blanks=int((~model.labels_.known).sum()),
            is_representative=all(notice.code != "shift" for notice in audits),
        )
        findings = model.task.examine(assessment.delivered.evidence, request)
        labels_only = model.task.estimate_score(assessment.labels_only.evidence, costs)
    if options.goal and findings.threshold is None:
        findings = replace(findings, threshold=Threshold.unsupported(options.goal))

    sample = TableSample.of(model, table.blanks_per_row)
    every_row = np.ones(len(record), dtype=bool)
    return Analysis(
        model,
        findings,
        labels_only,
        totals=sample.totals(every_row),
        n_rows=sample.n_rows(every_row),
        group_totals={name: sample.totals(rows) for name, rows in table.groups.items()},
        group_sizes={name: sample.n_rows(rows) for name, rows in table.groups.items()},
        questions=table.learner.ask(options.n_questions, random_only=options.random_only),
        notices=[*model.notices_, *audits, *findings.notices],
    )
