"""The rows whose image cannot be read, and why."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError, Notice
from fewlabel.features.columns import ImageColumn
from fewlabel.features.frame import as_text
from fewlabel.features.images import UnreadableImage, image_file, read_image
from fewlabel.messages import N_, Message

UNREADABLE = "unreadable_image"
_MOST_NAMED = 11  # one more than a message shows, so that it ends in dots


@dataclass(frozen=True)
class Unreadable:
    """``rows`` is a mask, and ``files`` words the first few of them."""

    column: str
    rows: Array
    files: list[Message]

    @classmethod
    def among(cls, image: ImageColumn, frame: pl.DataFrame, rows: Array) -> Self:
        cells = frame[image.name].filter(rows).unique(maintain_order=True).head(_MOST_NAMED)
        files = [
            Message("unreadable_image", file=cell or "", reason=_reason(path))
            for cell, path in zip(as_text(cells), image.read(cells), strict=True)
        ]
        return cls(image.name, rows, files)

    @classmethod
    def refuse_if_all_missing(cls, image: ImageColumn, frame: pl.DataFrame) -> None:
        if not any(map(_exists, image.read(frame[image.name]))):
            raise cls.among(image, frame, np.ones(len(frame), dtype=bool)).refusal()

    def refusal(self) -> InputError:
        return InputError(Message("no_readable_image", column=self.column, files=self.files[:3]))

    def notices(self) -> list[Notice]:
        message = Message("unreadable_images", n=int(self.rows.sum()), files=self.files)
        return [Notice(UNREADABLE, message)] if self.files else []


def _exists(path: str) -> bool:
    try:
        image_file(path)
    except UnreadableImage:
        return False
    return True


def _reason(path: str) -> str:
    if not path:
        return N_("empty")
    try:
        read_image(path)
    except UnreadableImage as error:
        return str(error)
    return N_("not a whole image")  # it has been mended since
