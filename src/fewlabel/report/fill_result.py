"""The result of ``fill``, and how it is put in words."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from fewlabel.auto import AutoEstimator, Questions
from fewlabel.evaluation import ClassScores, NumberScores, Threshold
from fewlabel.evaluation.findings import Findings
from fewlabel.evaluation.outlook import AccuracyOutlook, RmseOutlook
from fewlabel.features.columns import IgnoredColumn
from fewlabel.features.roles import IDENTIFIER
from fewlabel.messages import amount, listing
from fewlabel.metrics import Interval
from fewlabel.report.result import Result, accuracy_words, count, error_words, rarest_classes
from fewlabel.sheets.labeled_table import LabeledTable


@dataclass(frozen=True, kw_only=True)
class FillResult(Result):
    """What ``fill`` did and found. ``docs/fill.md`` describes each field."""

    task: str
    label: str
    method: str = "auto"
    rows: int
    labeled: int
    filled: int
    scored: int
    scored_at_random: int
    classes: list[str]
    columns: dict[str, str]
    ignored: dict[str, str]
    accuracy: Interval | None
    rmse: Interval | None
    labels_only: Interval | None
    scores: ClassScores | NumberScores | None
    unlabeled_helped: str
    members: dict[str, float]
    threshold: Threshold | None
    outlook: AccuracyOutlook | RmseOutlook | None
    review: int
    ask: dict[str, int]
    added: list[str]
    ask_column: str
    model: str | None = None

    @classmethod
    def of(
        cls,
        table: LabeledTable,
        model: AutoEstimator,
        findings: Findings,
        questions: Questions,
        added: dict[str, str],
        counts: Counter[str],
    ) -> Self:
        """``counts`` says how often each keyword was written into the ``added`` columns."""
        encoding = model.model_.encoding
        ignored = encoding.of_kind(IgnoredColumn) if encoding else []
        return cls(
            task=model.task.name,
            label=table.label,
            rows=table.sample.n_rows,
            labeled=counts["given"],
            filled=counts["predicted"],
            scored=model.fit_.assessment.delivered.design.n_scored,
            scored_at_random=len(model.held_out_.counted().rows),
            classes=model.class_names(),
            columns=model.columns_,
            ignored={column.name: column.reason for column in ignored},
            accuracy=getattr(findings.scores, "accuracy", None),
            rmse=getattr(findings.scores, "rmse", None),
            labels_only=findings.labels_only,
            scores=findings.scores,
            unlabeled_helped=model.unlabeled_helped_,
            members=model.weights_,
            threshold=findings.threshold,
            outlook=findings.outlook,
            review=counts["yes"],
            ask={
                "uncertain": len(questions.uncertain),
                "random": len(questions.random),
                "recheck": len(questions.recheck),
            },
            added=list(added.values()),
            ask_column=added["ask"],
            warnings=[*table.notices, *model.notices_, *findings.notices, *table.source.notices],
        )

    def verdict(self) -> list[str]:
        lines = [self._what_was_done(), self._how_good()]
        if self.scores is not None:
            lines.append(self._what_it_rests_on())
        lines.append(self._whether_blanks_helped())
        if self.outlook is not None:
            lines.append(_forecast(self.outlook))
        return lines

    def details(self) -> list[str]:
        lines = []
        if not self.filled:
            lines.append("If some word in the column means no label, name it with --blank.")
        if self.threshold:
            lines.append(self._promise(self.threshold))
            if isinstance(self.outlook, AccuracyOutlook) and self.review:
                lines.append(_labels_needed(self.outlook, self.threshold.accuracy))
        if self.ignored:
            lines.append(self._what_was_ignored())
        if n_asked := self.ask["uncertain"] + self.ask["random"]:
            lines.append(
                f"To do better, type labels into {self.label!r} on the {count(n_asked, 'row')} "
                f"marked in {self.ask_column!r}, and run fill on that file."
            )
        if self.ask["recheck"]:
            lines.append(
                f"Please recheck {count(self.ask['recheck'], 'given label')}, marked so in "
                f"{self.ask_column!r}."
            )
        if self.model:
            lines.append(
                f"Saved the model as {self.model}. It holds the class and column names, the words "
                "and categories that two rows or more have, and the rows as numbers; guard it as "
                "you guard the table."
            )
        return lines

    def _what_was_ignored(self) -> str:
        reasons: dict[str, list[str]] = {}
        for name, reason in self.ignored.items():
            reasons.setdefault(reason, []).append(name)
        parts = [f"{listing(names)} ({reason})" for reason, names in reasons.items()]
        if IDENTIFIER in reasons:
            parts.append("--number, --category or --text keeps a column")
        return f"Ignored {'; '.join(parts)}."

    def _what_was_done(self) -> str:
        kind = (
            f"in {count(len(self.classes), 'class')}"
            if self.classes
            else "read as numbers (regression; --task changes that)"
        )
        labels = f"{count(self.labeled, 'label')} {kind}"
        if not self.filled:
            return f"{self.label!r} has no blanks, so its {labels} were only evaluated."
        return f"Filled {count(self.filled, 'blank')} in {self.label!r} from {labels}."

    def _how_good(self) -> str:
        if self.warned("one_class") or self.warned("one_value"):
            return "All labels so far are alike, so these are placeholders, with no estimate."
        if self.scores is None and self.classes:
            return (
                "Accuracy cannot be estimated yet: that takes at least 8 labels on rows picked at "
                "random, and two of most classes."
            )
        if self.scores is None:
            return (
                "The error cannot be estimated yet: that takes at least 8 labels on rows picked at "
                "random."
            )
        lead = ""
        if isinstance(self.scores, NumberScores):
            name, words = "typical error (RMSE)", error_words(self.scores)
        else:
            name, words = "accuracy", accuracy_words(self.scores)
            if self.warned("imbalance"):
                lead = f"{rarest_classes(self.scores)}; overall, "
        if self.warned("shift"):
            sentence = (
                f"{lead}the {name} on the filled rows is unknown, as they differ from the labeled "
                f"rows, where it is {words}."
            )
        else:
            sentence = (
                f"{lead}the estimated {name} on {'the filled' if self.filled else 'such'} rows is "
                f"{words}."
            )
        return sentence[0].upper() + sentence[1:]

    def _what_it_rests_on(self) -> str:
        if n_asked := self.scored - self.scored_at_random:
            return (
                f"That rests on {count(self.scored, 'label')}: {self.scored_at_random:,} on random "
                f"rows, and {n_asked:,} on others that were asked."
            )
        return f"That rests on {count(self.scored, 'label')}, taken as a random sample."

    def _whether_blanks_helped(self) -> str:
        if not self.filled:
            return "There were no unlabeled rows to learn from."
        if self.labels_only is None:
            return "It is too early to tell whether the unlabeled rows helped."
        if self.unlabeled_helped == "no":
            return "The unlabeled rows did not help" + (
                ", so the result rests on the labels alone."
                if self.method == "auto"
                else f" {self.method}."
            )
        alone = (
            f"{self.labels_only.estimate:.0%}"
            if self.classes
            else amount(self.labels_only.estimate)
        )
        found = (
            "The unlabeled rows helped"
            if self.unlabeled_helped == "yes"
            else "It is unclear whether the unlabeled rows helped"
        )
        return f"{found}: the labels alone give {alone}."

    def _promise(self, threshold: Threshold) -> str:
        wanted = f"{100 * threshold.accuracy:g}%"
        if threshold.confidence is None and self.outlook is not None:
            return f"No confidence can promise {wanted} accuracy yet, so all are marked for review."
        if threshold.confidence is None:
            return (
                f"No confidence can promise {wanted} accuracy yet, so every prediction is marked "
                f"for review; it would take about {threshold.labels_needed:,} more labels on rows "
                "picked at random."
            )
        if not self.review:
            return (
                f"The predictions reach {wanted} accuracy, with 90% certainty; none needs review."
            )
        return (
            f"The {count(self.filled - self.review, 'prediction')} with a confidence of "
            f"{threshold.confidence:g} or more reach {wanted} accuracy, with 90% certainty; the "
            f"other {self.review:,} are marked for review."
        )


def _forecast(outlook: AccuracyOutlook | RmseOutlook) -> str:
    if isinstance(outlook, RmseOutlook):
        return (
            "With 100 more labels as asked, expect an error of about "
            f"{amount(outlook.rmse_with_100_more)} (likely {amount(outlook.low)} to "
            f"{amount(outlook.high)})."
        )
    return (
        f"With 100 more labels as asked, expect about {outlook.accuracy_with_100_more:.0%} "
        f"(likely {outlook.low:.0%} to {outlook.high:.0%})."
    )


def _labels_needed(outlook: AccuracyOutlook, accuracy: float) -> str:
    wanted = f"{100 * accuracy:g}%"
    if outlook.labels_needed is None:
        return (
            f"More labels are unlikely to bring all predictions to {wanted}, at least within "
            f"{outlook.horizon:,} more. Review the marked rows, or add columns that tell more."
        )
    return f"To accept all rows at {wanted} would take about {outlook.labels_needed:,} more labels."
