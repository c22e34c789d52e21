"""One analysis of a table and its record, for `fill` and the page alike."""
