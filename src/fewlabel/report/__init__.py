"""Results for people and programs: summaries, JSON, the HTML report, and its plots."""

from fewlabel.report.page import Page, Section, Table

__all__ = ["Page", "Section", "Table"]
