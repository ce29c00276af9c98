"""Runs text as a notebook's cell, without the cost of a kernel."""

import itertools
import linecache

import agentlib
from agentlib.checking import undefined

_numbers = itertools.count()


def run_as_cell(source, names=None):
    names = {} if names is None else names
    names |= {"__name__": "__main__", "agentlib": agentlib}
    file = f"<typed-{next(_numbers)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    undefined.cell_started(source, names)
    exec(compile(source, file, "exec"), names)
    return names
