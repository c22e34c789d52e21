"""What the command line itself says."""

from fewlabel.messages.templates import Catalog

MESSAGES: Catalog = {
    "error_line": "Error: {text}",
    "note_line": "Note: {text}",
    "usage_line": "Usage: {pattern}",
    "wrote_one": "Wrote {path}",
    "wrote_two": "Wrote {first} and {second}",
    "stopped": "Stopped; no partial file was left.",
    "system_error": "The system refused ({cause:cause}); fix that, and run again.",
    "label_needed": "Name the column to fill with `--label COL`.",
    "argument_missing": "{name} is missing; see {command} --help.",
    "argument_extra": (
        "{text!r} is one argument too many; put quotes around a name with spaces, or see {command} "
        "--help."
    ),
    "value_missing": "{name} needs a value; see {command} --help.",
    "value_unwanted": "{name} takes no value; give it alone.",
    "not_a_whole_number": "{name} takes a whole number; give one such as 10.",
    "not_a_number": "{name} takes a number; give one such as 0.95.",
    "bad_usage": "The arguments do not fit; see {command} --help.",
    "clusterer_names": "For cluster: {names:numbers20}",
}
