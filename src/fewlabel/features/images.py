"""Image files, read as a person sees them."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from fewlabel.messages import N_

EXTENSIONS = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}
MOST_PIXELS, MOST_BYTES = 80_000_000, 200_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")  # none of which runs a program
_LONGEST_SIDE = 1_024  # more than an encoder or a card uses
_MOST_ELONGATED = 8


class UnreadableImage(Exception):
    """Its one argument is the reason, as a phrase."""


def locate(cell: str, folder: str) -> str:
    """The path that a cell stands for. A web address stays as it is, and is never opened.

    >>> locate("cats\\\\1.jpg", "photos"), locate("https://example.org/1.jpg", "photos")
    ('photos/cats/1.jpg', 'https://example.org/1.jpg')
    """
    path = cell.strip().replace("\\", "/")
    if path.startswith("//"):  # another machine's share, which Windows would log in to
        return f"smb:{path}"
    return path if "://" in path else Path(folder, path).as_posix()


def image_file(path: str) -> Path:
    """The file, if it is worth opening."""
    if "://" in path:
        raise UnreadableImage(N_("a web address, which is never fetched"))
    try:
        size = Path(path).stat().st_size if Path(path).is_file() else None
    except (OSError, ValueError):
        size = None
    if size is None:
        raise UnreadableImage(N_("not found"))
    if size > MOST_BYTES:
        raise UnreadableImage(N_("too large"))
    return Path(path)


def read_image(path: str) -> Image.Image:
    """The image upright, in RGB on white, and no larger than is of use."""
    file = image_file(path)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            colored = _in_color(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise UnreadableImage(N_("too large")) from None
    except Exception as error:  # each format's decoder fails in its own way
        raise UnreadableImage(N_("not a whole image")) from error
    # An encoder scales the short side up, which would make a thin strip enormous.
    longest = _MOST_ELONGATED * min(colored.size)
    colored = ImageOps.fit(colored, (min(colored.width, longest), min(colored.height, longest)))
    colored.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return colored


def _in_color(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # of over 8 bits, which converting would clip to white
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
        scaled = 255 * (levels - levels.min()) / (np.ptp(levels) or 1)
        image = Image.fromarray(scaled.astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
