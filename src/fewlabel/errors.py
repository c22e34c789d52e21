"""Errors and notices. Each carries a `Message`, and neither words it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

from fewlabel.messages import N_, Message, Voice, current_voice
from fewlabel.messages.voice import language_of, languages


class InputError(ValueError):
    """A mistake in the data or the options. Its text names the cause and the fix."""

    @property
    def code(self) -> str | None:
        """That of its message, which is the same in every language."""
        return next((message.code for message in self.args if isinstance(message, Message)), None)

    def keep_voice(self, voice: Voice) -> None:
        """Be worded so, whoever reads it later."""
        self.args = tuple(a.in_voice(voice) if isinstance(a, Message) else a for a in self.args)


@dataclass(frozen=True)
class Notice:
    """Something that the user should know: a stable ``code``, and a plain ``message``.

    Several messages can share a code, as the kinds of ``leak`` do.
    """

    code: str
    content: Message

    @property
    def message(self) -> str:
        return str(self.content)


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among ``choices``, with the nearest one suggested.

    ``kind`` is a phrase of the catalogs.
    """
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5):
        nearest = by_folded[near[0]]
        return InputError(Message("misspelled_name", kind=kind, name=name, nearest=nearest))
    choices = list(by_folded.values())
    return InputError(Message("unknown_name", kind=kind, name=name, choices=choices))


def chosen_voice(lang: str | None) -> Voice:
    """The current voice in the language that a user has named, if any."""
    if lang is None:
        return current_voice()
    if (language := language_of(lang)) is None:
        raise InputError(
            Message("unknown_name", kind=N_("language"), name=lang, choices=languages())
        )
    return replace(current_voice(), language=language)
