"""The result of ``fill``, and how it is put in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from fewlabel.analysis.analyze import Analysis
from fewlabel.analysis.totals import Totals
from fewlabel.features.columns import IgnoredColumn
from fewlabel.features.roles import IDENTIFIER, IMAGE_PATHS
from fewlabel.inference.outlook import AccuracyOutlook, RmseOutlook
from fewlabel.inference.threshold import Threshold
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE
from fewlabel.messages import Message, _
from fewlabel.metrics import Interval
from fewlabel.metrics.scores import ClassScores, NumberScores
from fewlabel.report import totals
from fewlabel.report.page import Table
from fewlabel.report.result import Line, Result
from fewlabel.report.wording import WORDING, TaskWording
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import FillOptions
from fewlabel.tasks.tradeoffs import Tradeoff

_MOST_LISTED = 12


@dataclass(frozen=True, kw_only=True)
class FillResult(Result):
    """What ``fill`` did and found. ``docs/json.md`` describes each field."""

    task: str
    label: str
    method: str = "auto"
    rows: int
    labeled: int
    filled: int
    scored: int
    scored_at_random: int
    skipped: int
    classes: list[str]
    unlabeled_classes: list[str]
    columns: dict[str, str]
    ignored: dict[str, str]
    encoders: list[str]
    accuracy: Interval | None
    rmse: Interval | None
    totals: Totals | None
    total_counts: Totals | None
    totals_are_counts: bool
    by: str | None
    totals_by: dict[str, Totals | None] | None
    rows_by: dict[str, int] | None
    trades: list[Tradeoff]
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
        analysis: Analysis,
        options: FillOptions,
        added: dict[str, str],
        counts: Counter[str],
    ) -> Self:
        """``counts`` says how often each keyword was written into the ``added`` columns."""
        model, findings, questions = analysis.model, analysis.findings, analysis.questions
        encoding, evidence = model.model_.encoding, model.fit_.assessment.delivered.evidence
        ignored = encoding.of_kind(IgnoredColumn) if encoding else []
        totals, names = analysis.totals, model.class_names()
        return cls(
            method=options.method,
            totals=totals,
            total_counts=_times(totals, analysis.n_rows) if totals and names else None,
            totals_are_counts=bool(totals and model.fit_.labels.known.sum() == analysis.n_rows),
            by=options.by and table.source.find(options.by),
            totals_by=analysis.group_totals or None,
            rows_by=analysis.group_sizes or None,
            trades=findings.tradeoffs,
            task=model.task.name,
            label=table.label,
            rows=table.sample.n_rows,
            labeled=counts["given"],
            filled=counts["predicted"],
            scored=evidence.n_scored,
            scored_at_random=int(evidence.sample.is_counted.sum()),
            skipped=int(evidence.sample.is_skipped.sum()),
            classes=names,
            unlabeled_classes=[names[code] for code in model.labels_.unlabeled_classes],
            columns=model.columns_,
            ignored={column.name: column.reason for column in ignored},
            encoders=model.fit_.prepared.encoder_names,
            accuracy=getattr(findings.scores, "accuracy", None),
            rmse=getattr(findings.scores, "rmse", None),
            labels_only=analysis.labels_only,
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
            warnings=[*table.notices, *analysis.notices, *table.source.notices],
        )

    @property
    def wording(self) -> TaskWording:
        return WORDING[self.task]

    def beside_estimate(self) -> list[str]:
        """What to know beside the estimate, for someone who is still labeling and sees it."""
        if self.scores is None or self.warned("shift"):
            return self._worded([self._how_good()])
        context = self.wording.context(self.scores, is_imbalanced=self.warned("imbalance"))
        return self._worded([*self._forecast(), context, *self._about_skips()])

    @property
    def lacks_sample(self) -> bool:
        """Whether it has labels that would do, were they drawn from all of the table."""
        return self.warned("order") or self.warned("new_rows")

    def bars(self, score: Interval) -> dict[str, Interval]:
        """The score beside that of the labels alone, under their titles."""
        assert self.labels_only is not None
        return {_("This result"): score, _("Labels only"): self.labels_only}

    def how_scored(self) -> str:
        return str(Message("how_scored", n_scored=self.scored, n_random=self.scored_at_random))

    def headline(self) -> list[str]:
        """The answer, for a reader who has not seen the table."""
        return self._worded(
            [*self._the_answer(), self.wording.what_was_done(self), self._how_good()]
        )

    def method_lines(self) -> list[str]:
        return self._worded([*self._what_backs_it(), *self._about_columns()])

    def next_steps(self) -> list[str]:
        return self._worded(
            [*self._toward_goal(), *self._costs(), *self._label_next(), *self._forecast()]
        )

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
                self.by, self.totals_by, self.rows_by, names, is_share=self.wording.is_percent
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
        yield self.wording.what_was_done(self)
        yield self._how_good()
        yield from self._what_backs_it()
        yield from self._forecast()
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
            line = [self.wording.headline_total(self)]
            yield [*line, Message("totals_unsure")] if self.warned("shift") else line

    def _forecast(self) -> Iterator[Line]:
        if self.outlook is not None:
            yield self.wording.forecast(self.outlook)

    def _about_skips(self) -> Iterator[Line]:
        if self.skipped:
            yield Message("allows_for_skips", n=self.skipped)

    def _what_backs_it(self) -> Iterator[Line]:
        if self.scores is not None:
            yield self._what_it_rests_on()
            yield from self._about_skips()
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
        if self.skipped:
            yield Message("skipped_words")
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

    def _how_good(self) -> Line:
        if self.warned("one_class") or self.warned("one_value"):
            return Message("placeholders")
        return self.wording.how_good(self)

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
        score = self.wording.number(self.labels_only.estimate)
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


def _times(shares: Totals, n_rows: int) -> Totals:
    return {
        name: Interval(*(round(n_rows * end) for end in vars(share).values()))
        for name, share in shares.items()
    }


def labels_needed(outlook: AccuracyOutlook, accuracy: float) -> Message:
    if outlook.labels_needed is None:
        return Message("goal_out_of_reach", percent=100 * accuracy, horizon=outlook.horizon)
    return Message("goal_needs", percent=100 * accuracy, n=outlook.labels_needed)
