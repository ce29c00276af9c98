"""The `course` command, and the student's work folder."""
