"""Table files in and out, with every cell kept as it was typed."""

from fewlabel.tables.edits import Edits
from fewlabel.tables.files import check_writable, replacing, split_name
from fewlabel.tables.formats import (
    check_fits,
    in_written_format,
    is_table_name,
    open_table,
    write_table,
)
from fewlabel.tables.header import folded
from fewlabel.tables.source import ReadOptions, Source

__all__ = [
    "Edits",
    "ReadOptions",
    "Source",
    "check_fits",
    "check_writable",
    "folded",
    "in_written_format",
    "is_table_name",
    "open_table",
    "replacing",
    "split_name",
    "write_table",
]
