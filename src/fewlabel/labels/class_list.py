"""What the user knows of the classes before any label: names, descriptions and keywords."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeAlias

import polars as pl

from fewlabel.core import MAX_CLASSES, Data
from fewlabel.errors import InputError, Notice
from fewlabel.features.frame import as_frame, as_text, is_dataframe
from fewlabel.messages import Message

COLUMNS = ("class", "description", "keywords")
_HEADERS = {
    "class": "class(es)?|类别",
    "description": "descriptions?|描述|说明",
    "keywords": "keywords?|关键词|关键字",
}
MOST_KEYWORDS = 1_000
_ALIKE = 0.5  # so that one character of two may differ, as in Chinese
_SEPARATOR = re.compile(r"[;；\n]")
_OTHER_SEPARATOR = re.compile(r"[,，、]")  # as people type lists, where they used no semicolon


@dataclass(frozen=True)
class ListedClass:
    """``name`` is the class as a label has it, which in Python may be a number."""

    name: object
    description: str = ""
    keywords: tuple[str, ...] = ()

    @property
    def phrase(self) -> str:
        """What an encoder is told that the class is about. A code such as ``3`` says nothing.

        >>> [ListedClass(name).phrase for name in ("card_arrival", "LostCard", 3, "好评")]
        ['card arrival', 'Lost Card', '', '好评']
        """
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", str(self.name))
        return self.description or (words if re.search(r"[^\W\d]{2}", words) else "")


ClassList: TypeAlias = tuple[ListedClass, ...]


def read_class_list(classes: Data) -> ClassList:
    """From a dataframe with `COLUMNS`, a dict from names to descriptions, or a list of names.

    >>> read_class_list({"spam": {"keywords": "free; prize"}, "ham": "A personal message"})[0]
    ListedClass(name='spam', description='', keywords=('free', 'prize'))
    """
    if classes is None:
        return ()
    if is_dataframe(classes):
        listed = list(_from_frame(as_frame(classes)))
    elif isinstance(classes, Mapping):
        listed = [_described(name, about) for name, about in classes.items()]
    elif isinstance(classes, Iterable) and not isinstance(classes, str):
        listed = [one if isinstance(one, ListedClass) else ListedClass(one) for one in classes]
    else:
        raise InputError(Message("bad_class_list"))
    _check(listed)
    return tuple(listed)


def unlisted_notice(labels: Iterable[object], listed: ClassList) -> Notice:
    """What to say of labels outside the list, each with the class that it may be a slip for."""
    by_folded = {str(one.name).casefold(): str(one.name) for one in listed}
    slips = []
    for label in map(str, labels):
        if near := get_close_matches(label.casefold(), by_folded, n=1, cutoff=_ALIKE):
            slips.append(Message("label_like_class", label=label, name=by_folded[near[0]]))
        else:
            slips.append(Message("label_like_no_class", label=label))
    return Notice("unlisted_label", Message("unlisted_labels", labels=slips))


def column_meant(header: str) -> str | None:
    """Which of `COLUMNS` a header stands for.

    >>> [column_meant(header) for header in ("Classes", "Key words", "描述", "notes")]
    ['class', 'keywords', 'description', None]
    """
    plain = re.sub(r"[\W_]", "", header.casefold())
    return next((name for name, spelled in _HEADERS.items() if re.fullmatch(spelled, plain)), None)


def split_keywords(keywords: Data) -> tuple[str, ...]:
    if keywords is not None and not isinstance(keywords, Iterable):
        keywords = str(keywords)
    if isinstance(keywords, str):
        separator = _SEPARATOR if _SEPARATOR.search(keywords) else _OTHER_SEPARATOR
        keywords = separator.split(keywords)
    words = (" ".join(str(word).split()) for word in keywords or () if word is not None)
    return tuple(dict.fromkeys(filter(None, words)))


def _described(name: object, about: object) -> ListedClass:
    if about is None or isinstance(about, str):
        about = {"description": about}
    if not isinstance(about, Mapping) or about.keys() - set(COLUMNS):
        raise InputError(Message("bad_class_list"))
    description = " ".join(str(about.get("description") or "").split())
    return ListedClass(name, description, split_keywords(about.get("keywords")))


def _from_frame(frame: pl.DataFrame) -> Iterable[ListedClass]:
    columns = {column_meant(cells.name): cells for cells in reversed(frame.get_columns())}
    if "class" not in columns:
        raise InputError(Message("bad_class_list"))
    about = {name: columns[name] for name in COLUMNS[1:] if name in columns}
    about = {name: c if c.dtype == pl.List else as_text(c) for name, c in about.items()}
    for row in pl.DataFrame({"class": columns["class"]} | about).iter_rows(named=True):
        if row["class"] is not None:
            yield _described(row["class"], row)


def _check(listed: list[ListedClass]) -> None:
    if len(listed) > MAX_CLASSES:
        too_many = Message(
            "too_many_classes", column="class", n_classes=len(listed), most=MAX_CLASSES
        )
        raise InputError(too_many)
    seen = set()
    for one in listed:
        if str(one.name) in seen:
            raise InputError(Message("class_listed_twice", name=str(one.name)))
        if len(one.keywords) > MOST_KEYWORDS:
            raise InputError(Message("too_many_keywords", name=str(one.name), most=MOST_KEYWORDS))
        seen.add(str(one.name))
