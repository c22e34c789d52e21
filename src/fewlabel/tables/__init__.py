"""Table files in and out, with every cell kept as it was typed."""

from fewlabel.tables.files import check_writable, replacing
from fewlabel.tables.formats import check_fits, is_table_name, open_table, split_name, write_table
from fewlabel.tables.source import ReadOptions, Source

__all__ = [
    "ReadOptions",
    "Source",
    "check_fits",
    "check_writable",
    "is_table_name",
    "open_table",
    "replacing",
    "split_name",
    "write_table",
]
