"""A folder of images as a table."""

from pathlib import Path

import polars as pl

from fewlabel.features.frame import valid_text
from fewlabel.features.images import EXTENSIONS
from fewlabel.tables.files import shown_files
from fewlabel.tables.source import Frame


def image_files(folder: Path) -> list[Path]:
    return [file for file in shown_files(folder) if file.suffix.lower() in EXTENSIONS]


class ImageFolder(Frame):
    """A row for each image, whose ``label`` is the subfolder that it is in, if any.

    The paths start from beside the folder, where a copy of this table goes.
    """

    def __init__(self, folder: Path, label: str) -> None:
        folder = folder.resolve() if folder.name in ("", "..") else folder
        image = "path" if label.casefold() == "image" else "image"
        files = [file.relative_to(folder) for file in image_files(folder)]
        paths = [valid_text((folder.name / file).as_posix()) for file in files]
        labels = [valid_text(file.parts[0]) if file.parent.name else None for file in files]
        frame = pl.DataFrame([pl.Series(image, paths), pl.Series(label, labels, dtype=pl.String)])
        super().__init__(folder, frame, made_from=[folder])
        self.image_column, self.first_row = image, 2

    @property
    def table_path(self) -> Path:
        return self.path.with_name(f"{self.path.name}.csv")
