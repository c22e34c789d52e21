"""The English of a message: a template for `fewlabel.messages.formats.fill_in`."""

from typing import NamedTuple, TypeAlias


class Plural(NamedTuple):
    """A whole sentence for when the parameter ``n`` is one, and another for any other number."""

    one: str
    other: str


Catalog: TypeAlias = dict[str, str | Plural]
