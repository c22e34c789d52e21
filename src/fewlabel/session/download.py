"""The results of a `Labeling`. They are what ``fill`` writes for the input with the answers."""

import tempfile
from dataclasses import replace
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.session.labeling import Labeling
from fewlabel.session.sheet import Sheet
from fewlabel.sheets.class_file import as_table
from fewlabel.sheets.destinations import next_name
from fewlabel.sheets.options import CLASS_FILE
from fewlabel.tables import Edits, in_written_format, split_name, write_table
from fewlabel.tables.source import Frame
from fewlabel.workflows.filling import fill_source

_RESULTS = ("table", "report", "model")
KINDS = (*_RESULTS, "classes")


def download(labeling: Labeling, kind: str) -> tuple[str, bytes]:
    """A name and the contents. The input is read anew, since it may have been saved meanwhile."""
    if kind == "classes":
        return CLASS_FILE, _class_file(labeling)
    options, path, label = labeling.options, labeling.sheet.path, labeling.sheet.label
    source = replace(options, sheet=labeling.sheet.name or None).open(path, label)
    history = labeling.history_on(Sheet(source, label, options))
    labeling.note_download(history.notices())
    if not (history.known.any() or options.classes):
        raise InputError(Message("no_labels"))

    table = Path(options.out or in_written_format(next_name(source.table_path, "filled")))
    stem = split_name(table)[0]
    report = f"{stem}.html" if isinstance(options.report, bool) else options.report
    names = dict(zip(_RESULTS, (table, report, options.save or f"{stem}.fewlabel"), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        files = {key: Path(folder, Path(name).name) for key, name in names.items()}
        wanted = replace(
            options,
            out=files["table"],
            report=kind == "report" and files["report"],
            save=files["model"] if kind == "model" else None,
        )
        command = options.command("fill", table.name, "--label", label)
        fill_source(source, label, wanted, command, history.answers())
        return files[kind].name, files[kind].read_bytes()


def _class_file(labeling: Labeling) -> bytes:
    table = as_table(labeling.classes)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, CLASS_FILE)
        write_table(path, [table], Frame(path, table), Edits(replaced=table.columns))
        return path.read_bytes()
