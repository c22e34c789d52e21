"""Where ``fill`` would stop and name an option, the page asks."""

from dataclasses import dataclass
from typing import Any

from fewlabel.errors import InputError
from fewlabel.messages import Message, _

OPTIONS = ("sheet", "task", "blank", "decimal", "day_first", "exact_labels", "encoding")
"""Those that the page may set."""

_ENCODINGS = ("utf-8", "gb18030", "big5", "cp932", "cp949", "cp1252", "utf-16-le", "utf-16-be")


@dataclass(frozen=True)
class Choice:
    """A question, and the options that each answer to it stands for."""

    question: str
    answers: list[tuple[str, dict[str, Any]]]


def choice_for(error: InputError) -> Choice | None:
    """None if no option would mend it."""
    found = error.args[0].parameters if error.code else {}
    column = found.get("column")
    as_classes = _("Classes"), {"task": "classification"}
    match error.code:
        case "blank_or_class" | "minus_one_without_blanks":
            word = found.get("word", "-1")
            answers = [(_("No label"), {"blank": [word]}), (_("A class"), {"blank": [""]})]
            return Choice(str(Message("ask_meaning", words=[word], column=column)), answers)
        case "words_among_numbers":
            question = Message("ask_meaning", words=found["words"], column=column)
            return Choice(str(question), [(_("No label"), {"blank": found["words"]}), as_classes])
        case "unclear_task":
            question = Message("ask_task", labels=found["labels"], column=column)
            return Choice(str(question), [as_classes, (_("Amounts"), {"task": "regression"})])
        case "several_labels":
            question = Message("ask_several", cell=found["cell"], column=column)
            return Choice(
                str(question), [(_("Keep it as a class of its own"), {"exact_labels": True})]
            )
        case "ambiguous_comma":
            marks = {_("A decimal comma"): ",", _("A thousands separator"): "."}
            question = Message("ask_comma", cell=found["cell"], column=column)
            return Choice(
                str(question), [(text, {"decimal": mark}) for text, mark in marks.items()]
            )
        case "ambiguous_dates":
            orders = {_("The day"): True, _("The month"): False}
            question = Message("ask_date_order", column=column)
            return Choice(
                str(question), [(text, {"day_first": first}) for text, first in orders.items()]
            )
        case "wrong_encoding" | "wide_letters" | "not_text":
            question = Message("ask_encoding", file=found["file"])
            return Choice(str(question), [(name, {"encoding": name}) for name in _ENCODINGS])
    return None
