"""What is said about the labeling page and its answers."""

from fewlabel.messages.templates import Catalog, Plural

MESSAGES: Catalog = {
    "page_is_open": "The page is at this address. Ctrl-C ends it, and every answer is kept.",
    "bad_port": "Port {port} cannot be used; give another `--port`, or leave it out.",
    "demo_with_file": "`--demo` brings its own table; leave out the file, or `--demo`.",
    "page_without_cluster": "The page runs on this machine; leave out `--scheduler`.",
    "page_needs_a_file": "The page takes one file, and {path} is a folder; use fill for it.",
    "too_large_for_page": (
        "The page holds {most:,} rows of a table as wide as {file}; label a sample here, and then "
        "use predict."
    ),
    "upload_too_large": (
        "That is over the limit of {megabytes} MB; name the file on the command line instead."
    ),
    "bad_request": "The server could not do that ({cause:cause}); reload the page.",
    "nothing_open": "No table is open; choose a file.",
    "already_open": "{file} is being labeled already; reload the page.",
    "label_unnamed": "Give the label column a name.",
    "bad_class_name": (
        "{name!r} cannot be a class; use a name that does not mean a blank, of at most {most} "
        "characters."
    ),
    "search_changed": "The rows that were found have changed meanwhile; look again, and repeat it.",
    "update_failed": "The model could not be updated ({cause:cause}); your answers are saved.",
    "task_is_settled": (
        "The answers in {file} are for the other task; leave out `--task`, or move that file away."
    ),
    "answers_waiting": (
        "{file} holds answers from the labeling page, which this run does not use; run label on "
        "{table}, and download the filled file."
    ),
    "answers_in_use": "Another page has {file} open; use that one, or end it first.",
    "damaged_answers": "{file} is not a whole file of answers; restore it, or move it away.",
    "answers_not_saved": "Cannot save to {file}; free some space on its disk, or check its folder.",
    "key_columns_gone": (
        "{file} no longer has {columns:list}, by which the saved answers find their rows; put that "
        "back, or move the answers away."
    ),
    "answers_unplaced": Plural(
        "{n:,} saved answer is not in use, as its row (then {rows:numbers}) was changed or removed "
        "in {file}; it comes back if the row does.",
        "{n:,} saved answers are not in use, as their rows (then {rows:numbers}) were changed or "
        "removed in {file}; they come back if the rows do.",
    ),
    "answers_overruled": Plural(
        "The label of {n:,} row ({rows:numbers}) was changed in {file} after it was answered here, "
        "and that of the file is used.",
        "The labels of {n:,} rows ({rows:numbers}) were changed in {file} after they were answered "
        "here, and those of the file are used.",
    ),
    "step_classes": "Changed the classes",
    "step_bulk": Plural("Labeled {n:,} row at once", "Labeled {n:,} rows at once"),
    "ask_meaning": "In {column!r}, what does {words:list3} mean?",
    "ask_task": "What are the labels in {column!r}, such as {labels:list3}?",
    "ask_several": "A row takes one label, but {column!r} has {cell!r}. Change such cells, or:",
    "ask_comma": "What is the comma in {cell!r} ({column!r})?",
    "ask_date_order": "What comes first in the dates of {column!r}?",
    "ask_encoding": "The characters of {file} cannot be read. Which encoding was it saved in?",
}
