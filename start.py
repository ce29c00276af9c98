"""python start.py              install the course if needed, and open it in JupyterLab
python start.py test         run the tests
python start.py status ...   any other `course` command
"""

import sys

# Even Python 2 can read this file, so that an old Python gets a message and not a syntax error.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "This course needs Python 3.11 or newer, and this is Python "
        + sys.version.split()[0]
        + ". Install a newer one from https://www.python.org/downloads/ and run this again."
    )

from course.bootstrap import main

sys.exit(main(sys.argv[1:]))
