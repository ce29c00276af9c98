"""Makes the course's editions, and grades them. docs/architecture.md gives each folder's job."""

import agentlib.settings  # noqa: F401  (first, so that importing nbformat is quick)
from agentlib.languages import say


class CourseError(Exception):
    """A problem that the user can put right. Its text gives the cause and the next step."""


def file_trouble(error: OSError) -> str:
    advice = say(
        "경로와 권한, 디스크 여유 공간을 확인하고, 그 파일을 연 프로그램을 닫으세요.",
        "Check the path, its permissions and the free disk space, and close any program that has it open.",
    )
    return f"{error.filename2 or error.filename or ''}: {error.strerror or error}. {advice}"
