"""The SQLite file beside an input that holds every answer given on the page.

Its format is a promise: see "The answer file" in ``docs/page.md``.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fewlabel.errors import InputError, Notice
from fewlabel.messages import Message
from fewlabel.tables.files import create_like, write_errors

_APPLICATION_ID = int.from_bytes(b"fewl")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE label_columns (
    id INTEGER PRIMARY KEY, sheet TEXT NOT NULL, label TEXT NOT NULL, settings TEXT NOT NULL
);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY, label_column INTEGER NOT NULL, kind TEXT NOT NULL,
    classes TEXT NOT NULL, is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE answers (
    step INTEGER NOT NULL, row_key TEXT NOT NULL, row_number INTEGER NOT NULL,
    in_file TEXT, label TEXT, origin TEXT, guess TEXT
);
CREATE INDEX answers_by_step ON answers (step);
"""
_MIGRATIONS = (
    _SCHEMA,
    "CREATE TABLE cohorts (label_column INTEGER NOT NULL, row_keys TEXT NOT NULL);",
)
"""What makes each format out of the one before, and the first out of nothing."""
FORMAT = len(_MIGRATIONS)
_COLUMN_ID = "SELECT id FROM label_columns WHERE sheet = ? AND label = ?"


class StoredAnswer(NamedTuple):
    """``in_file`` is the label that the input had on the row at the time."""

    row_key: str
    row_number: int
    in_file: str | None
    label: str | None
    origin: str | None
    guess: str | None


@dataclass(frozen=True)
class StoredStep:
    """One thing that a person did, and the classes after it."""

    id: int
    kind: str
    classes: list[str]
    answers: list[StoredAnswer]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What is stored about one label column, beside its steps.

    Attributes
    ----------
    key_columns : those by which an answer finds its row
    goal : the accuracy that is wanted
    shown : the columns on the card
    listed : the classes that the file of classes had when it was last read
    described : the description and the keywords of each class whose were edited
    chosen : the options that were chosen on the page
    curve : the number of labels, the estimate and its two ends, after each update
    """

    task: str | None = None
    key_columns: list[str] = field(default_factory=list)
    goal: float | None = None
    shown: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    described: dict[str, dict[str, Any]] = field(default_factory=dict)
    chosen: dict[str, Any] = field(default_factory=dict)
    curve: list[list[float]] = field(default_factory=list)


def answer_path(table: Path) -> Path:
    return table.with_name(f"{table.name}.answers.sqlite")


def waiting_answers(table: Path, label: str) -> list[Notice]:
    """What to tell someone who works on the input without the answers beside it."""
    path = answer_path(table)
    if not path.is_file():
        return []
    query = """
        SELECT 1 FROM answers JOIN steps ON steps.id = step
        JOIN label_columns ON label_columns.id = label_column
        WHERE NOT is_undone AND answers.label IS NOT NULL AND label_columns.label = ? LIMIT 1
    """
    try:
        with closing(sqlite3.connect(path, timeout=0)) as connection:
            if not connection.execute(query, (label,)).fetchone():
                return []
    except sqlite3.Error:  # the page has it open, or only the page can say what is wrong
        pass
    return [Notice("answers_waiting", Message("answers_waiting", file=path.name, table=table.name))]


class AnswerFile:
    """It stays locked while it is open, which keeps a second page away. A write is a commit."""

    def __init__(self, table: Path) -> None:
        self.path = answer_path(table)
        if not self.path.exists():
            with write_errors(self.path):
                create_like(self.path, [table])
        with self._errors():
            self._connection = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
        try:
            self._lock_and_check()
        except InputError:
            self._connection.close()
            raise

    def close(self) -> None:
        """A file without any step is not worth leaving behind."""
        is_empty = not self._connection.execute("SELECT 1 FROM steps").fetchone()
        self._connection.close()
        if is_empty:
            self.path.unlink(missing_ok=True)

    def label_columns(self) -> dict[tuple[str, str], Settings]:
        """The settings of each sheet and label column that was worked on, from the first."""
        rows = self._connection.execute(
            "SELECT sheet, label, settings FROM label_columns ORDER BY id"
        )
        return {(sheet, label): Settings(**json.loads(text)) for sheet, label, text in rows}

    def save_settings(self, sheet: str, label: str, settings: Settings) -> None:
        values = json.dumps(asdict(settings)), sheet, label
        with self._committing() as connection:
            update = "UPDATE label_columns SET settings = ? WHERE sheet = ? AND label = ?"
            if not connection.execute(update, values).rowcount:
                insert = "INSERT INTO label_columns (settings, sheet, label) VALUES (?, ?, ?)"
                connection.execute(insert, values)

    def steps(self, sheet: str, label: str) -> list[StoredStep]:
        """Those that are not undone, in their order."""
        of_column = """
            SELECT steps.id, kind, classes FROM steps
            JOIN label_columns ON label_columns.id = label_column
            WHERE sheet = ? AND label = ? AND NOT is_undone ORDER BY steps.id
        """
        of_step = f"SELECT {', '.join(StoredAnswer._fields)} FROM answers WHERE step = ?"
        steps = []
        with self._errors():
            for id, kind, classes in self._connection.execute(of_column, (sheet, label)).fetchall():
                answers = map(StoredAnswer._make, self._connection.execute(of_step, (id,)))
                steps.append(StoredStep(id, kind, json.loads(classes), list(answers)))
        return steps

    def add_step(
        self, sheet: str, label: str, kind: str, classes: list[str], answers: Sequence[StoredAnswer]
    ) -> int:
        insert = """
            INSERT INTO steps (label_column, kind, classes)
            SELECT id, ?, ? FROM label_columns WHERE sheet = ? AND label = ?
        """
        with self._committing() as connection:
            id = connection.execute(insert, (kind, json.dumps(classes), sheet, label)).lastrowid
            rows = ((id, *answer) for answer in answers)
            connection.executemany("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        assert id is not None
        return id

    def cohorts(self, sheet: str, label: str) -> list[list[str]]:
        """The keys of the rows that the input had at first, and of each batch that it gained."""
        query = f"SELECT row_keys FROM cohorts WHERE label_column = ({_COLUMN_ID}) ORDER BY rowid"
        with self._errors():
            return [keys.split() for (keys,) in self._connection.execute(query, (sheet, label))]

    def add_cohort(self, sheet: str, label: str, row_keys: list[str], *, is_first: bool) -> None:
        with self._committing() as connection:
            if is_first:
                delete = f"DELETE FROM cohorts WHERE label_column = ({_COLUMN_ID})"
                connection.execute(delete, (sheet, label))
            insert = f"INSERT INTO cohorts VALUES (({_COLUMN_ID}), ?)"
            connection.execute(insert, (sheet, label, " ".join(row_keys)))

    def undo(self, step: int) -> None:
        with self._committing() as connection:
            connection.execute("UPDATE steps SET is_undone = 1 WHERE id = ?", (step,))

    def _lock_and_check(self) -> None:
        with self._errors():
            self._connection.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT"
            )
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            (application,) = self._connection.execute("PRAGMA application_id").fetchone()
            is_new = not self._connection.execute("SELECT 1 FROM sqlite_master").fetchone()
            if not is_new and (application != _APPLICATION_ID or version < 1):
                raise InputError(Message("damaged_answers", file=self.path.name))
            if version > FORMAT:
                file = self.path.name
                raise InputError(Message("newer_format", file=file, version=version, latest=FORMAT))
            if missing := "".join(_MIGRATIONS[0 if is_new else version :]):
                script = f"BEGIN; {missing} PRAGMA user_version = {FORMAT}; COMMIT"
                self._connection.executescript(script)

    @contextmanager
    def _committing(self) -> Iterator[sqlite3.Connection]:
        with self._errors(), self._connection:
            yield self._connection

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            file, cause = self.path.name, getattr(error, "sqlite_errorname", "")
            if cause.startswith("SQLITE_BUSY"):
                raise InputError(Message("answers_in_use", file=file)) from error
            if cause.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                raise InputError(Message("damaged_answers", file=file)) from error
            raise InputError(Message("answers_not_saved", file=file)) from error
