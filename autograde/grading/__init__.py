"""What changes a class's record: one run of `course grade`, which begins in `run`, and the instructor's `decisions`."""
