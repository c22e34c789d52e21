"""Everything that is computed from a table before any label is looked at."""
