"""What people read, as data: a code with parameters, worded only when somebody reads it.

The English is in this package, and each other language is a gettext catalog under ``locales``.
Nothing heavy is imported here, so that the command line starts at once.
"""

from fewlabel.messages.formats import amount, printable, sentences
from fewlabel.messages.members import member_title
from fewlabel.messages.message import CATALOG, Message
from fewlabel.messages.voice import N_, Voice, _, current_voice, speaking

__all__ = [
    "CATALOG",
    "N_",
    "Message",
    "Voice",
    "_",
    "amount",
    "current_voice",
    "member_title",
    "printable",
    "sentences",
    "speaking",
]
