"""JupyterLab draws a notebook's saved pictures only if it has signed that very file."""

import sqlite3
from contextlib import closing, suppress

from agentlib.settings import IN_BROWSER


def carry_over(old: bytes, new: bytes) -> None:
    """The new file is trusted if, and only if, the old one was."""
    if IN_BROWSER:
        return
    import nbformat
    from nbformat.sign import NotebookNotary

    with suppress(ValueError, AttributeError, nbformat.ValidationError, sqlite3.Error, OSError):
        notary = NotebookNotary()
        with closing(notary.store):
            if notary.check_signature(nbformat.reads(old.decode(), 4)):
                notary.sign(nbformat.reads(new.decode(), 4))
