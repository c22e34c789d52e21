"""Labeling one column of one file over time: what the page does, without the web."""
