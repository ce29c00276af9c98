"""The student's commands as they run in a cell, such as `agentlib.hand_in()`."""

from agentlib.machinery.kernel.commands import Commands
from agentlib.settings import IN_BROWSER


def commands() -> Commands:
    if IN_BROWSER:
        from course.cells import on_site

        return on_site
    from course.cells import installed

    return installed
