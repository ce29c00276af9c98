"""nbgrader's settings and steps for this course: making the editions, and grading them."""

import agentlib.settings  # noqa: F401  (first, so that importing nbformat is quick)


class CourseError(Exception):
    """A problem that the user can put right. Its text gives the cause and the next step."""
