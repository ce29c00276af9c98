"""A class as it is stored: its folder, its record, nbgrader's gradebook, and committing them together."""
