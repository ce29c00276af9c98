"""Lets nbgrader's own commands, and its JupyterLab panels, treat solutions/ as the source folder."""

import sys
from pathlib import Path

# JupyterLab loads this file too, perhaps where only requirements.txt was installed.
sys.path.append(str(Path(__file__).parent))

from autograde.config import configure  # noqa: E402

c = get_config()  # noqa: F821
configure(c)
c.CourseDirectory.source_directory = "solutions"
