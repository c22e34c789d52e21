"""The result of ``fill``, and how it is put in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fewlabel.auto import AutoEstimator, Questions
from fewlabel.auto.held_out import FEWEST_TO_ESTIMATE
from fewlabel.core import Array
from fewlabel.evaluation import ClassScores, NumberScores, Threshold
from fewlabel.evaluation.costs import Trade
from fewlabel.evaluation.findings import Findings
from fewlabel.evaluation.outlook import AccuracyOutlook, RmseOutlook
from fewlabel.evaluation.totals import Census, Totals
from fewlabel.features.columns import IgnoredColumn
from fewlabel.features.roles import IDENTIFIER, IMAGE_PATHS
from fewlabel.messages import Message, amount
from fewlabel.metrics import Interval
from fewlabel.report import totals
from fewlabel.report.page import Table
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

_MOST_LISTED = 12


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
    unlabeled_classes: list[str]
    columns: dict[str, str]
    ignored: dict[str, str]
    encoders: list[str]
    accuracy: Interval | None
    rmse: Interval | None
    totals: Totals | None
    total_counts: Totals | None
    by: str | None
    totals_by: dict[str, Totals | None] | None
    rows_by: dict[str, int] | None
    trades: list[Trade]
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
        groups: pl.Series | None,
    ) -> Self:
        """``counts`` says how often each keyword was written into the ``added`` columns."""
        encoding = model.model_.encoding
        ignored = encoding.of_kind(IgnoredColumn) if encoding else []
        census = Census.of(model, counts["predicted"])
        has_totals = findings.scores is not None or not counts["predicted"]
        masks = {} if groups is None else _masks(groups)
        every_row = np.ones(len(census.outputs), dtype=bool)
        overall = census.totals(every_row) if has_totals else None
        n_rows = census.n_rows(every_row)
        totals_by = {g: census.totals(rows) if has_totals else None for g, rows in masks.items()}
        return cls(
            totals=overall,
            total_counts=_times(overall, n_rows) if overall and model.class_names() else None,
            by=None if groups is None else groups.name,
            totals_by=totals_by or None,
            rows_by={group: census.n_rows(rows) for group, rows in masks.items()} or None,
            trades=list(findings.trades),
            task=model.task.name,
            label=table.label,
            rows=table.sample.n_rows,
            labeled=counts["given"],
            filled=counts["predicted"],
            scored=model.fit_.assessment.delivered.design.n_scored,
            scored_at_random=len(model.held_out_.counted().rows),
            classes=model.class_names(),
            unlabeled_classes=[model.class_names()[c] for c in model.labels_.unlabeled_classes],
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

    def headline(self) -> list[str]:
        """The answer, for a reader who has not seen the table."""
        return self._worded([*self._the_answer(), self._what_was_done(), self._how_good()])

    def method_lines(self) -> list[str]:
        return self._worded([*self._what_backs_it(), *self._about_columns()])

    def next_steps(self) -> list[str]:
        forecasts = [forecast(self.outlook)] if self.outlook else []
        return self._worded([*self._toward_goal(), *self._costs(), *self._label_next(), *forecasts])

    def about_totals(self) -> list[str]:
        return self._worded([*self._the_answer(), *self._thin_groups(), *self._costs()])

    def about_groups(self) -> list[str]:
        return self._worded(self._thin_groups())

    def all_figures(self) -> list[Table]:
        """`figures` with every class."""
        tables = self.group_tables(every_class=True)
        if self.totals and self.classes:
            tables.insert(0, totals.class_table(self.totals, self.n_counted))
        return [table for table in tables if table.rows]

    def group_tables(self, *, every_class: bool = False) -> list[Table]:
        """A few classes to a table, from the largest; only the first, or as many as there are."""
        if not (self.by and self.totals and self.totals_by and self.rows_by):
            return []
        return [
            totals.group_table(
                self.by, self.totals_by, self.rows_by, names, has_classes=bool(self.classes)
            )
            for names in totals.column_sets(self.totals)[: None if every_class else 1]
        ]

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
        yield from self._what_backs_it()
        if self.outlook is not None:
            yield forecast(self.outlook)
        yield from self._the_answer()

    def _figures(self) -> list[Table]:
        if self.totals is None or not self.classes:
            return self.group_tables()
        return [totals.class_table(self.totals, self.n_counted, _MOST_LISTED), *self.group_tables()]

    def _details(self) -> Iterator[Line]:
        if not self.filled:
            yield Message("name_the_blank")
        yield from self._thin_groups()
        yield from self._costs()
        yield from self._toward_goal()
        yield from self._about_columns()
        yield from self._label_next()
        if self.ask["recheck"]:
            yield Message("please_recheck", n=self.ask["recheck"], column=self.ask_column)
        if self.model:
            yield Message("model_saved", path=self.model)

    @property
    def n_counted(self) -> int:
        """The rows that the totals are of."""
        return self.labeled + self.filled

    def _the_answer(self) -> Iterator[Line]:
        if self.totals is not None:
            has_classes = bool(self.classes)
            line = [
                totals.headline(self.totals, self.label, self.n_counted, has_classes=has_classes)
            ]
            yield [*line, Message("totals_unsure")] if self.warned("shift") else line

    def _what_backs_it(self) -> Iterator[Line]:
        if self.scores is not None:
            yield self._what_it_rests_on()
        if self.labeled:
            yield self._whether_blanks_helped()

    def _about_columns(self) -> Iterator[Line]:
        if self.ignored:
            yield self._what_was_ignored()
        if self.encoders:
            yield Message("embedded_with", models=self.encoders)
        elif "text" in self.columns.values():
            yield Message("try_an_encoder")

    def _label_next(self) -> Iterator[Line]:
        if n_asked := self.ask["uncertain"] + self.ask["random"]:
            yield Message("label_next", n=n_asked, label=self.label, column=self.ask_column)

    def _thin_groups(self) -> Iterator[Line]:
        groups = (self.totals_by or {}).items()
        if thin := [totals.group_title(group) for group, found in groups if found is None]:
            yield Message("thin_groups", groups=thin, column=self.by, fewest=FEWEST_TO_ESTIMATE)

    def _costs(self) -> Iterator[Line]:
        for trade in self.trades:
            if trade.other == "no costs":
                yield Message(
                    "with_costs",
                    name=trade.name,
                    recall=trade.recall,
                    alarms=100 * trade.false_alarms,
                    other_recall=trade.other_recall,
                    other_alarms=100 * trade.other_false_alarms,
                )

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
        classes = Message("n_classes", n=len(self.classes) - len(self.unlabeled_classes))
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
        if self.unlabeled_classes:
            return [accuracy, Message("only_listed", names=self.unlabeled_classes)]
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


def _masks(groups: pl.Series) -> dict[str, Array]:
    names = sorted(groups.unique(), key=totals.natural_order)
    return {name: (groups == name).to_numpy() for name in names}


def _times(shares: Totals, n_rows: int) -> Totals:
    return {
        name: Interval(*(round(n_rows * end) for end in vars(share).values()))
        for name, share in shares.items()
    }


def forecast(outlook: AccuracyOutlook | RmseOutlook) -> Message:
    low, high = outlook.low, outlook.high
    if isinstance(outlook, RmseOutlook):
        return Message("error_forecast", rmse=outlook.rmse_with_100_more, low=low, high=high)
    return Message("accuracy_forecast", accuracy=outlook.accuracy_with_100_more, low=low, high=high)


def labels_needed(outlook: AccuracyOutlook, accuracy: float) -> Message:
    if outlook.labels_needed is None:
        return Message("goal_out_of_reach", percent=100 * accuracy, horizon=outlook.horizon)
    return Message("goal_needs", percent=100 * accuracy, n=outlook.labels_needed)
