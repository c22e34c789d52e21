"""The HTML report, and its plots as functions."""

from fewlabel.report.page import Page, Section, Table

__all__ = ["Page", "Section", "Table"]
