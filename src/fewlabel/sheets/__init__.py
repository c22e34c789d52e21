"""The user's table, both ways: labels and our columns read from it, and our columns written in."""
