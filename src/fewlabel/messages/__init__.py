"""Errors and notices as data: a code with parameters, worded only when somebody reads it.

Nothing heavy is imported here, so that the command line starts at once.
"""

from dataclasses import dataclass

from fewlabel.messages import commands, estimators, files, learning
from fewlabel.messages.members import member_title
from fewlabel.messages.templates import amount, listing, printable, word

__all__ = ["CATALOG", "Message", "amount", "listing", "member_title", "printable"]

CATALOG = commands.MESSAGES | estimators.MESSAGES | files.MESSAGES | learning.MESSAGES


@dataclass(init=False, repr=False)
class Message:
    """A code of the `CATALOG`, and the values for its placeholders. ``str`` words it.

    >>> str(Message("no_rows", file="orders.csv"))
    'orders.csv has a header but no rows; add some.'
    """

    code: str
    parameters: dict[str, object]

    def __init__(self, code: str, /, **parameters: object) -> None:
        self.code = code
        self.parameters = parameters

    def __repr__(self) -> str:
        return repr(str(self))

    def __str__(self) -> str:
        return word(CATALOG[self.code], self.parameters)
