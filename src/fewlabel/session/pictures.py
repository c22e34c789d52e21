"""The image of a row, for the page."""

import io

from fewlabel.features.columns import ImageColumn
from fewlabel.features.images import UnreadableImage, read_image
from fewlabel.session.sheet import Sheet

_THUMBNAIL = 96
_QUALITY = 90


def picture(sheet: Sheet, row: int, *, is_small: bool) -> bytes | None:
    """A new JPEG of what the encoder sees, so that no file's own bytes are ever served."""
    if sheet.image_column is None or not 0 <= row < len(sheet):
        return None
    column = ImageColumn(sheet.image_column, sheet.source.image_folder)
    (path,) = column.read(sheet.cells[column.name][[row]])
    try:
        image = read_image(path)
    except UnreadableImage:
        return None
    if is_small:
        image.thumbnail((_THUMBNAIL, _THUMBNAIL))
    image.save(stream := io.BytesIO(), "JPEG", quality=_QUALITY, comment=b"")
    return stream.getvalue()
