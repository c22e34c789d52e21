import numpy as np
import pytest
from PIL import Image

from fewlabel.features.images import UnreadableImage, locate, read_image

UPRIGHT = np.arange(4 * 6 * 3, dtype=np.uint8).reshape(4, 6, 3)


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_an_image_is_turned_as_its_exif_says(tmp_path, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(UPRIGHT, turns)).save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(read_image(str(tmp_path / "a.png")), UPRIGHT)


def test_deep_and_transparent_images_look_as_on_a_page(tmp_path):
    Image.fromarray(np.array([[1000, 3000, 5000]], np.uint16)).save(tmp_path / "deep.png")
    Image.new("RGBA", (1, 1)).save(tmp_path / "clear.png")
    assert np.asarray(read_image(str(tmp_path / "deep.png")))[0, :, 0].tolist() == [0, 127, 255]
    assert read_image(str(tmp_path / "clear.png")).getpixel((0, 0)) == (255, 255, 255)


def test_a_thin_strip_is_cut_short(tmp_path):
    Image.new("L", (1, 60_000)).save(tmp_path / "a.png")
    assert read_image(str(tmp_path / "a.png")).size == (1, 8)


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("huge.png", "too large"),
        ("cut.png", "not a whole"),
        ("text.png", "not a whole"),
        ("absent.png", "not found"),
        (".", "not found"),
        ("a\0b", "not found"),
        ("http://localhost/a.png", "never fetched"),
        (r"\\server\share\a.png", "never fetched"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, cell, reason):
    Image.new("1", (10_000, 9_000) if cell == "huge.png" else (1, 1)).save(tmp_path / "huge.png")
    Image.fromarray(UPRIGHT).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:45])
    (tmp_path / "text.png").write_text("%!PS-Adobe-3.0")
    with pytest.raises(UnreadableImage, match=reason):
        read_image(locate(cell, str(tmp_path)))
