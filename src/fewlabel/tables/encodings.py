"""The encoding of a text file."""

import re
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.files import reading

# Each candidate, with the bytes that any text in it has. Offered for every file, the later ones
# would win on a lone £ or ³, which are letters in them, and on a few Chinese characters.
_SIGNS = {
    **dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"], rb""),
    **dict.fromkeys(["gb18030", "big5hkscs", "cp932", "cp1252"], rb""),
    "cp949": rb"(?<![\x80-\xff])(?:[\xb0-\xc8][\xa1-\xfe]){2,}(?![\x80-\xff])",  # a Hangul word
    # ł, ą, ż, ě or ř within a word, ń before no vowel, or a letter that the West hardly has
    "cp1250": rb"(?:[a-ln-zA-Z]\xb3|[a-zA-Z][\xb9\xbf\xec])[a-z\xe0-\xff]|m\xb3[aoy]|\xf8\xed"
    rb"|[a-z]\xf1(?![aeiouy\xe0-\xff])|[\x9a\x9c-\x9f]",
    "cp1251": rb"(?<![a-zA-Z\xc0-\xff])[\xc0-\xff]{3}",  # the start of a Cyrillic word
    "euc_jis_2004": rb"(?:[\xa4\xa5][\xa1-\xf6]){2}",  # two kana
}
_CHUNK, _ENOUGH_CELLS = 1 << 16, 2_000
_WIDE_LINE_END = re.compile(rb"\n\0|\0\n")


def detect_encoding(path: Path) -> str:
    sample = _telling_bytes(path)
    if not sample:
        return "utf-8"
    import chardet

    candidates = [encoding for encoding, sign in _SIGNS.items() if re.search(sign, sample)]
    encoding = chardet.detect(sample, include_encodings=candidates)["encoding"]
    if encoding is None:
        raise InputError(Message("not_text", file=path.name))
    return encoding


def _telling_bytes(path: Path) -> bytes:
    """The distinct cells that are not plain ASCII, or the start of a file of two-byte letters.

    Shown a whole table, chardet drowns in digits and repeats: it takes a degree sign for Big5,
    and a column of 是 and 否 for Windows-1252.
    """
    cells: dict[bytes, None] = {}
    with reading(path) as stream:
        start = stream.read(_CHUNK)
        if len(_WIDE_LINE_END.findall(start)) > start.count(b"\n") / 2:
            return start
        chunk = start + stream.readline(_CHUNK)
        while chunk and len(cells) < _ENOUGH_CELLS:
            if not chunk.isascii():
                pieces = re.split(rb"[,;\t\r\n]", chunk)
                cells |= dict.fromkeys(piece for piece in pieces if not piece.isascii())
            chunk = stream.read(_CHUNK) + stream.readline(_CHUNK)
    return b" ".join(cells)
