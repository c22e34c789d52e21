"""The result of ``fill``, and how it is put in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from fewlabel.auto import AutoEstimator, Questions
from fewlabel.evaluation import ClassScores, NumberScores, Threshold
from fewlabel.evaluation.findings import Findings
from fewlabel.evaluation.outlook import AccuracyOutlook, RmseOutlook
from fewlabel.features.columns import IgnoredColumn
from fewlabel.features.roles import IDENTIFIER, IMAGE_PATHS
from fewlabel.messages import Message, amount
from fewlabel.metrics import Interval
from fewlabel.report.result import (
    Line,
    Result,
    amount_interval,
    blind_guess,
    other_errors,
    percent_interval,
    rarest_classes,
)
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
    encoders: list[str]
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
            encoders=model.fit_.prepared.encoder_names,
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

    def standing(self) -> list[str]:
        """What to know beside the estimate, for someone who is still labeling and sees it."""
        if self.scores is None or self.warned("shift"):
            return self._worded([self._how_good()])
        lines: list[Line] = [forecast(self.outlook)] if self.outlook else []
        if isinstance(self.scores, NumberScores):
            lines.append(other_errors(self.scores))
        else:
            rare = rarest_classes(self.scores) if self.warned("imbalance") else []
            lines.append([*rare, blind_guess(self.scores)])
        return self._worded(lines)

    def toward_goal(self) -> list[str]:
        """The last word on the wanted accuracy: what it would take, or that it is reached."""
        return self._worded(self._toward_goal())[-1:]

    def _toward_goal(self) -> Iterator[Line]:
        if self.threshold:
            yield self._promise(self.threshold)
            if isinstance(self.outlook, AccuracyOutlook) and self.review:
                yield labels_needed(self.outlook, self.threshold.accuracy)

    def _verdict(self) -> Iterator[Line]:
        yield self._what_was_done()
        yield self._how_good()
        if self.scores is not None:
            yield self._what_it_rests_on()
        if self.labeled:
            yield self._whether_blanks_helped()
        if self.outlook is not None:
            yield forecast(self.outlook)

    def _details(self) -> Iterator[Line]:
        if not self.filled:
            yield Message("name_the_blank")
        yield from self._toward_goal()
        if self.ignored:
            yield self._what_was_ignored()
        if self.encoders:
            yield Message("embedded_with", models=self.encoders)
        elif "text" in self.columns.values():
            yield Message("try_an_encoder")
        if n_asked := self.ask["uncertain"] + self.ask["random"]:
            yield Message("label_next", n=n_asked, label=self.label, column=self.ask_column)
        if self.ask["recheck"]:
            yield Message("please_recheck", n=self.ask["recheck"], column=self.ask_column)
        if self.model:
            yield Message("model_saved", path=self.model)

    def _legend(self) -> Iterator[Line]:
        yield Message("source_words")
        if any(self.ask.values()):
            yield Message("ask_words")
        if self.review:
            yield Message("review_words")
        if self.warned("novel"):
            yield Message("novel_words")

    def _what_was_ignored(self) -> list[Message]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.ignored.items():
            by_reason.setdefault(reason, []).append(name)
        groups = [
            Message("ignored_group", columns=names, reason=reason)
            for reason, names in by_reason.items()
        ]
        line = [Message("ignored", groups=groups)]
        line += [Message("name_the_images", column=name) for name in by_reason.get(IMAGE_PATHS, [])]
        return [*line, Message("keep_a_column")] if IDENTIFIER in by_reason else line

    def _what_was_done(self) -> Message:
        label, labels = self.label, Message("n_labels", n=self.labeled)
        classes = Message("n_classes", n=len(self.classes))
        if not self.labeled:
            return Message("filled_from_list", n=self.filled, label=label, classes=classes)
        if self.filled and self.classes:
            return Message(
                "filled_classes", n=self.filled, label=label, labels=labels, classes=classes
            )
        if self.filled:
            return Message("filled_numbers", n=self.filled, label=label, labels=labels)
        if self.classes:
            return Message("no_blanks_classes", label=label, labels=labels, classes=classes)
        return Message("no_blanks_numbers", label=label, labels=labels)

    def _how_good(self) -> Line:
        if self.warned("one_class") or self.warned("one_value"):
            return Message("placeholders")
        if self.scores is None:
            return Message("no_accuracy_yet") if self.classes else Message("no_error_yet")
        if isinstance(self.scores, NumberScores):
            return [self._error(amount_interval(self.scores.rmse)), other_errors(self.scores)]
        lead = rarest_classes(self.scores) if self.warned("imbalance") else []
        accuracy = self._accuracy(percent_interval(self.scores.accuracy))
        return [*lead, accuracy, blind_guess(self.scores)]

    def _accuracy(self, score: Message) -> Message:
        if self.warned("shift"):
            return Message("accuracy_unknown", score=score)
        if self.filled:
            return Message("accuracy_on_filled", score=score)
        return Message("accuracy_on_such", score=score)

    def _error(self, score: Message) -> Message:
        if self.warned("shift"):
            return Message("error_unknown", score=score)
        if self.filled:
            return Message("error_on_filled", score=score)
        return Message("error_on_such", score=score)

    def _what_it_rests_on(self) -> Message:
        n_random, labels = self.scored_at_random, Message("n_labels", n=self.scored)
        if n_asked := self.scored - n_random:
            return Message("rests_on_asked", labels=labels, n_random=n_random, n_asked=n_asked)
        return Message("rests_on_random", n=self.scored)

    def _whether_blanks_helped(self) -> Message:
        if not self.filled:
            return Message("no_unlabeled")
        if self.labels_only is None:
            return Message("help_too_early")
        if self.unlabeled_helped == "no" and self.method == "auto":
            return Message("no_help")
        if self.unlabeled_helped == "no":
            return Message("no_help_to_method", method=self.method)
        alone = self.labels_only.estimate
        score = f"{alone:.0%}" if self.classes else amount(alone)
        if self.unlabeled_helped == "yes":
            return Message("helped", score=score)
        return Message("help_unclear", score=score)

    def _promise(self, threshold: Threshold) -> Message:
        percent = 100 * threshold.accuracy
        if threshold.confidence is None and self.outlook is not None:
            return Message("no_promise", percent=percent)
        if threshold.confidence is None:
            labels = Message("n_labels", n=threshold.labels_needed)
            return Message("no_promise_until", percent=percent, labels=labels)
        if not self.review:
            return Message("promise_for_all", percent=percent)
        return Message(
            "promise_for_some",
            n=self.filled - self.review,
            confidence=threshold.confidence,
            percent=percent,
            n_review=self.review,
        )


def forecast(outlook: AccuracyOutlook | RmseOutlook) -> Message:
    low, high = outlook.low, outlook.high
    if isinstance(outlook, RmseOutlook):
        return Message("error_forecast", rmse=outlook.rmse_with_100_more, low=low, high=high)
    return Message("accuracy_forecast", accuracy=outlook.accuracy_with_100_more, low=low, high=high)


def labels_needed(outlook: AccuracyOutlook, accuracy: float) -> Message:
    if outlook.labels_needed is None:
        return Message("goal_out_of_reach", percent=100 * accuracy, horizon=outlook.horizon)
    return Message("goal_needs", percent=100 * accuracy, n=outlook.labels_needed)
