"""Wrong answers made from a right one: mutmut's operators, and three that it lacks."""

import difflib
import functools
import inspect
import re
from copy import deepcopy

import libcst as cst
from libcst import matchers
from mutmut.mutation.mutators import mutation_operators


def dropped_statement(node):
    if not isinstance(node.body[0], cst.Import | cst.ImportFrom | cst.Pass):
        yield node.with_changes(body=[cst.Pass()])


def fixed_condition(node):
    for constant in ("True", "False"):
        yield node.with_changes(test=cst.Name(constant))


def dropped_operand(node):
    yield from (node.left, node.right)


# Changing a string's case asks the same question as changing its text.
OPERATORS = [
    (kind, mutate) for kind, name, mutate in mutation_operators if name not in ("string.lower", "string.upper")
]
OPERATORS += [
    (cst.SimpleStatementLine, dropped_statement),
    (cst.If, fixed_condition),
    (cst.BooleanOperation, dropped_operand),
]


def mutants(solution):
    """{label: source}. A label is `the lines before => the lines after`."""
    module = cst.parse_module(re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", solution))
    found = {}
    for node in matchers.findall(module, matchers.MatchIfTrue(lambda node: True)):
        for kind, mutate in OPERATORS:
            for changed in mutate(node) if isinstance(node, kind) else []:
                source = module.deep_replace(node, changed).code
                if source != module.code and source not in found.values():
                    label = _label(module.code, source)
                    while label in found:
                        label += " (again)"
                    found[label] = source
    return found


def _label(before, after):
    changes = list(difflib.ndiff(before.splitlines(), after.splitlines()))
    old, new = (" ".join(line[2:].strip() for line in changes if line[0] == sign) for sign in "-+")
    return f"{old} => {new}"


class Rote:
    """Learns what a solution does on the visible examples, and afterwards can do nothing else."""

    def __init__(self):
        self.learning = True
        self.seen = {}

    def wrap(self, answer):
        if inspect.isclass(answer):
            for name, method in list(vars(answer).items()):
                if inspect.isfunction(method):
                    setattr(answer, name, self._method(method))
            return answer
        return self._function(answer) if inspect.isfunction(answer) else answer

    def _function(self, function):
        def recall(key):
            raised, value = self.seen[key]
            if raised:
                raise value
            return _copy(value)

        def learn(key, run):
            try:
                value = run()
            except Exception as error:
                self.seen[key] = True, error
                raise
            self.seen[key] = False, _copy(value)
            return value

        @functools.wraps(function)
        def by_rote(*args, **kwargs):
            key = _key(function, args, kwargs)
            return learn(key, lambda: function(*args, **kwargs)) if self.learning else recall(key)

        return self._method(function) if inspect.iscoroutinefunction(function) else by_rote

    def _method(self, method):
        @functools.wraps(method)
        def by_rote(*args, **kwargs):
            key = _key(method, [getattr(arg, "__dict__", arg) for arg in args], kwargs)
            if self.learning:
                self.seen[key] = None
            self.seen[key]
            return method(*args, **kwargs)

        return by_rote


def _key(function, args, kwargs):
    return re.sub(r" at 0x\w+", "", repr((function.__qualname__, args, kwargs)))


def _copy(value):
    try:
        return deepcopy(value)
    except Exception:
        return value
