"""The members, their held-out scores, and their weights."""
