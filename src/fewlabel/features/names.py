"""Short names, such as words, places and product codes, by how they are spelled."""

import re
import unicodedata

LONGEST_NAME = 40
_PREFIXES, _SUFFIXES = (1, 2, 3), (1, 2, 3, 4)
_RUNS = re.compile(r"(.)\1+")
_SHAPES = {"Lu": "A", "Ll": "a", "Lo": "o", "Nd": "0"}  # by Unicode category


def spelling_terms(name: str) -> list[str]:
    """The whole name, its shape, its beginnings and its endings.

    >>> spelling_terms("Oslo")
    ['<oslo>', ' Aa', '<o', '<os', '<osl', 'o>', 'lo>', 'slo>', 'oslo>']
    """
    name = unicodedata.normalize("NFKC", name)
    shape = "".join(_SHAPES.get(unicodedata.category(sign), sign) for sign in name[:LONGEST_NAME])
    plain = name.casefold()
    return [
        f"<{plain}>",
        " " + _RUNS.sub(r"\1", shape),
        *(f"<{plain[:length]}" for length in _PREFIXES if length <= len(plain)),
        *(f"{plain[-length:]}>" for length in _SUFFIXES if length <= len(plain)),
    ]
