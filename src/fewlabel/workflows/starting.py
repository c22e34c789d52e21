"""``fewlabel fill --start``: the first rows to label in a table that has no labels."""

from typing import Any

from fewlabel.auto.questions import opening_questions, random_questions
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.querying.random_rows import shuffled_rows
from fewlabel.report.start_result import StartResult
from fewlabel.sheets.answer_file import waiting_answers
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.class_file import read_classes
from fewlabel.sheets.destinations import table_destination
from fewlabel.sheets.features import prepare_features
from fewlabel.sheets.first_round import write_first_questions
from fewlabel.sheets.options import FillOptions, Input
from fewlabel.sheets.sample import Scanner
from fewlabel.sheets.writing import Output
from fewlabel.tables.workers import connect
from fewlabel.workflows.language import in_language

_FEWEST_SAMPLED = 1_000


@in_language
def start(file: Input, label: str = "label", **options: Any) -> StartResult:
    """Add the column ``label`` if it is missing, and mark representative rows to label first."""
    settings = FillOptions(**options)
    if settings.save is not None:
        raise InputError(Message("save_with_start"))
    source = settings.open(file, label)
    existing = source.find(label) if source.has(label) else None
    label = existing or label.strip()
    out = table_destination(source, settings, "filled", [label], settings.other_inputs)
    classes = [listed.name for listed in read_classes(settings.classes)]
    with connect(settings.scheduler) as workers:
        n_sampled = max(settings.max_unlabeled, _FEWEST_SAMPLED)
        scanner = Scanner(existing, BlankRule(settings.blank), n_sampled, settings.seed)
        sample = scanner.scan(source, workers)
        if sample.known.any():
            raise InputError(Message("already_labeled", column=label))
        output = Output(out, sample, settings.progress, workers)
        group = source.find(settings.group) if settings.group else None
        prepared = prepare_features(sample.frame, source, settings, label, group)
        if settings.ask_random:
            order = shuffled_rows(len(prepared.rows), settings.seed, n_labels=0)
            questions = random_questions(prepared, settings.ask, order)
        else:
            questions = opening_questions(prepared, settings.ask)
        ask_column = write_first_questions(output, label, questions, classes)
    row_notices = sample.notices(source.first_row) + waiting_answers(source.path, label)
    return StartResult(
        task=settings.task,
        label=label,
        rows=sample.n_rows,
        columns=prepared.roles,
        ask={"random" if settings.ask_random else "start": len(questions.rows)},
        ask_column=ask_column,
        warnings=prepared.notices + row_notices + source.notices,
    ).written_to(out)
