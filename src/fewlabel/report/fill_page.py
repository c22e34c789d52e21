"""The report of ``fill``."""

from fewlabel.auto import AutoEstimator
from fewlabel.evaluation.traits import find_traits
from fewlabel.messages import Message, _, sentences
from fewlabel.report import Page, Section, answer, sections
from fewlabel.report.fill_result import FillResult
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import FillOptions


def fill_page(
    result: FillResult,
    model: AutoEstimator,
    table: LabeledTable,
    options: FillOptions,
    command: str,
) -> Page:
    wording, prepared = result.wording, model.fit_.prepared
    assert prepared.encoding is not None
    filled, groups, group_names = wording.colors(model)
    groups, filled, known = (values[model.rows_] for values in (groups, filled, table.sample.known))
    traits = find_traits(prepared.encoding, prepared.parsed, groups, len(group_names))
    trust, scores = [], []
    if result.scores is not None:
        curve = _learning_curve(model, percent=wording.is_percent)
        scores = [*wording.score_sections(result, model, options), curve]
        if result.filled and not result.warned("shift"):
            trust = wording.trust(result, model, options)
    caption = _("The color is the filled label, and a given label has a ring.")
    lead = [
        *answer.overall(result),
        *answer.by_group(result),
        *trust,
        *answer.next_steps(result, model, table.row_numbers),
    ]
    details = [
        Section(_("What the figures rest on"), sentences(result.method_lines())),
        *answer.every_class(result),
        *sections.traits(traits, group_names),
        *scores,
        sections.row_map(model.coordinates_, filled, known, result.classes, caption),
        sections.members(result.members),
        sections.cell_words(),
    ]
    title = str(Message("fill_title", label=table.label, file=table.source.path.name))
    return Page(title, result.headline(), result.warnings, details, command, options.seed, lead)


def _learning_curve(model: AutoEstimator, *, percent: bool) -> Section:
    member, outputs_by_size = model.learning_curve()
    task, held_out, curve = model.task, model.held_out_, {}
    for n_labels, outputs in outputs_by_size.items():
        losses = task.losses(outputs.reshape(held_out.predicted.shape), held_out.truth)
        curve[n_labels] = task.score(losses, held_out.weights)
    return sections.learning_curve(member, curve, percent=percent)
