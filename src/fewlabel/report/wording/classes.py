"""What is said and drawn where classes are predicted."""

from typing import TYPE_CHECKING

from fewlabel.auto import AutoClassifier
from fewlabel.core import Array
from fewlabel.evaluation import ClassPredictions
from fewlabel.inference.evidence import FEWEST_BLANKS
from fewlabel.inference.outlook import AccuracyOutlook
from fewlabel.messages import N_, Message, _
from fewlabel.metrics.scores import ClassScores
from fewlabel.model.decision import decide
from fewlabel.report import totals
from fewlabel.report.page import Section, Table
from fewlabel.report.result import Line
from fewlabel.report.wording.base import TaskWording

if TYPE_CHECKING:
    from fewlabel.report.fill_result import FillResult
    from fewlabel.sheets.options import FillOptions

_MOST_RARE_CLASSES = 3
_GOALS = (0.8, 0.9, 0.95)


class ClassWording(TaskWording):
    metric = N_("Accuracy")
    is_percent = True

    def number(self, score: float, sign: str = "") -> str:
        return f"{score:{sign}.0%}"

    def what_was_done(self, result: "FillResult") -> Message:
        label, labels = result.label, Message("n_labels", n=result.labeled)
        if not result.labeled:
            classes = Message("n_classes", n=len(result.classes))
            return Message("filled_from_list", n=result.filled, label=label, classes=classes)
        classes = Message("n_classes", n=len(result.classes) - len(result.unlabeled_classes))
        if not result.filled:
            return Message("no_blanks_classes", label=label, labels=labels, classes=classes)
        return Message(
            "filled_classes", n=result.filled, label=label, labels=labels, classes=classes
        )

    def how_good(self, result: "FillResult") -> Line:
        if not isinstance(result.scores, ClassScores):
            return (
                Message("accuracy_unsampled") if result.lacks_sample else Message("no_accuracy_yet")
            )
        score = self.with_interval(result.scores.accuracy)
        if result.warned("shift"):
            accuracy = Message("accuracy_unknown", score=score)
        elif result.filled >= FEWEST_BLANKS:
            accuracy = Message("accuracy_on_filled", score=score)
        else:
            accuracy = Message("accuracy_on_such", score=score)
        if result.unlabeled_classes:
            return [accuracy, Message("only_listed", names=result.unlabeled_classes)]
        *rare, blind = self.context(result.scores, is_imbalanced=result.warned("imbalance"))
        return [*rare, accuracy, blind]

    def scored(self, scores: ClassScores, *, is_imbalanced: bool) -> Line:
        *rare, blind = self.context(scores, is_imbalanced=is_imbalanced)
        return [*rare, Message("accuracy_is", score=self.with_interval(scores.accuracy)), blind]

    def context(self, scores: ClassScores, *, is_imbalanced: bool) -> list[Message]:
        """Where accuracy would mislead, the recall and the precision of the rarest classes lead."""
        blind = self.in_range(scores.commonest_accuracy)
        lines = self._rarest_classes(scores) if is_imbalanced else []
        return [*lines, Message("blind_guess", name=scores.commonest_class, accuracy=blind)]

    def _rarest_classes(self, scores: ClassScores) -> list[Message]:
        rarest = sorted(scores.per_class, key=lambda score: score.support)[:_MOST_RARE_CLASSES]
        lines = []
        for score in rarest:
            if score.recall and score.precision:
                recall, precision = self.in_range(score.recall), self.in_range(score.precision)
                lines.append(
                    Message("rare_class", name=score.name, recall=recall, precision=precision)
                )
            elif score.recall:
                recall = self.in_range(score.recall)
                lines.append(Message("rare_class_unseen", name=score.name, recall=recall))
        if untold := [score.name for score in rarest if score.recall is None]:
            lines.append(Message("recall_unknown", names=untold))
        return lines

    def forecast(self, outlook: AccuracyOutlook) -> Message:
        accuracy = outlook.accuracy_with_100_more
        return Message("accuracy_forecast", accuracy=accuracy, low=outlook.low, high=outlook.high)

    def headline_total(self, result: "FillResult") -> Message:
        """Of two classes, people ask about the rarer one."""
        assert result.totals is not None
        are_two = len(result.totals) == 2
        name = totals.largest_first(result.totals)[-1 if are_two else 0]
        share = totals.in_range(result.totals[name], is_share=True)
        if result.totals_are_counts:
            return Message("total_counted", share=share, n=result.n_counted, name=name)
        if are_two:
            return Message("total_share", share=share, n=result.n_counted, name=name)
        return Message("total_largest", share=share, n=result.n_counted, name=name)

    def winner(self, method: str, score: Message) -> Message:
        return Message("best_accuracy", method=method, score=score)

    def colors(self, model: AutoClassifier) -> tuple[Array, Array, list[str]]:
        codes = model.label_distributions_.argmax(axis=1)
        return codes, codes, model.class_names()

    def trust(
        self, result: "FillResult", model: AutoClassifier, options: "FillOptions"
    ) -> list[Section]:
        """A table of how many filled rows reach some accuracies."""
        evidence = model.fit_.assessment.delivered.evidence
        costs = model.decision_costs(options.balanced)
        _codes, confidence = decide(evidence.predictions, costs)
        rows = []
        for goal in sorted({*_GOALS, options.min_accuracy or _GOALS[0]}):
            least, n_accepted = model.task.find_threshold(evidence, costs, goal).confidence, 0
            if goal == options.min_accuracy:
                n_accepted = result.filled - result.review
            elif least is not None:
                share = evidence.population @ (confidence >= least) / evidence.population.sum()
                n_accepted = round(share * result.filled)
            counts = f"{n_accepted:,}", f"{result.filled - n_accepted:,}"
            rows.append([f"{100 * goal:g}%", *counts, "-" if least is None else f"{least:g}"])
        header = [
            _("If you need"),
            _("Rows that reach it"),
            _("Rows to check"),
            _("Confidence from"),
        ]
        title, text = _("How far the filled rows can be trusted"), str(Message("trust_classes"))
        return [Section(title, text, tables=[Table(header, rows)])]

    def score_sections(
        self, result: "FillResult", model: AutoClassifier, options: "FillOptions"
    ) -> list[Section]:
        from fewlabel.report import sections  # Matplotlib is slow to import

        scores, held_out = result.scores, model.held_out_.counted()
        assert isinstance(scores, ClassScores)
        costs = model.decision_costs(options.balanced)
        before, after = (
            ClassPredictions.of(result.classes, held_out.truth, chances, held_out.weights, costs)
            for chances in (held_out.uncalibrated, held_out.predicted)
        )
        versions = {_("Before calibration"): before, _("After calibration"): after}
        bars = result.bars(scores.accuracy) | {_("Commonest class"): scores.commonest_accuracy}
        overall = [
            sections.headline(bars, result.how_scored(), percent=True),
            sections.confidence(versions, options.min_accuracy),
        ]
        by_class = sections.classes(scores)
        leading = [by_class, *overall] if result.warned("imbalance") else [*overall, by_class]
        return [*leading, *sections.ranking(after)]
