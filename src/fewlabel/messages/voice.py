"""Whom we are speaking to: in which language, and of flags or of Python's parameters.

The voice is a context variable, so it belongs to a call, and calls on other threads have their own.
"""

import gettext
import locale
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SOURCE_LANGUAGE = "en"
DOMAIN = "fewlabel"
LOCALES = Path(__file__).with_name("locales")
_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_MAC_PREFERENCES = "Library/Preferences/.GlobalPreferences.plist"


@dataclass(frozen=True)
class Voice:
    language: str
    names_flags: bool = False

    @property
    def catalog(self) -> gettext.NullTranslations:
        return _catalog(self.language)


_VOICE: ContextVar[Voice | None] = ContextVar("voice", default=None)


def current_voice() -> Voice:
    return _VOICE.get() or Voice(system_language())


@contextmanager
def speaking(voice: Voice) -> Iterator[None]:
    token = _VOICE.set(voice)
    try:
        yield
    finally:
        _VOICE.reset(token)


def _(text: str) -> str:
    """A fixed phrase, such as a title, in the current language."""
    return current_voice().catalog.gettext(text)


def N_(text: str) -> str:
    """Marks a phrase for the catalogs. It stays English until it is given to `_`."""
    return text


@cache
def languages() -> list[str]:
    """Every language that has a catalog."""
    compiled = LOCALES.glob(f"*/LC_MESSAGES/{DOMAIN}.mo")
    return [SOURCE_LANGUAGE, *sorted(file.parent.parent.name for file in compiled)]


def language_of(name: str) -> str | None:
    """Our language for a locale, if we have one.

    >>> [language_of(name) for name in ("zh_CN.UTF-8", "zh-Hans", "EN", "tlh")]
    ['zh', 'zh', 'en', None]
    """
    language, *rest = re.split(r"[-_.@]", name)
    candidates = ["_".join([language.lower(), *map(str.upper, rest[:1])]), language.lower()]
    return next((candidate for candidate in candidates if candidate in languages()), None)


def system_language() -> str:
    return next(filter(None, map(language_of, _system_locales())), SOURCE_LANGUAGE)


def _system_locales() -> list[str]:
    """The user's locales, from the most wanted. Windows and macOS may set no variable."""
    chosen = next(filter(None, map(os.environ.get, _VARIABLES)), "")
    if chosen:
        return chosen.split(":")
    return {"win32": _windows_locales, "darwin": _mac_locales}.get(sys.platform, list)()


def _windows_locales() -> list[str]:
    import ctypes

    identifier = ctypes.windll.kernel32.GetUserDefaultUILanguage()  # type: ignore[attr-defined,unused-ignore]
    return [locale.windows_locale.get(identifier, "")]


def _mac_locales() -> list[str]:
    import plistlib

    try:
        preferences = plistlib.loads((Path.home() / _MAC_PREFERENCES).read_bytes())
    except (OSError, plistlib.InvalidFileException):
        return []
    return list(preferences.get("AppleLanguages", []))


@cache
def _catalog(language: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, LOCALES, [language], fallback=language == SOURCE_LANGUAGE)
