"""The record of who labeled which row and how it was drawn, and what follows from it."""
