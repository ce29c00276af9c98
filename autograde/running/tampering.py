"""The course's own functions, as they were before any student's code ran."""

import builtins
import inspect
import operator
import sys
from typing import Any

# Not the shop: a learner may well break a tool to see what happens.
GUARDED = ("agentlib.checking", "agentlib.offline", "agentlib.blocks", "autograde.running")
SWAPPED_BY_IPYTHON = ("input", "exit", "quit", "_", "get_ipython", "display")
INSIDES = ("__code__", "__defaults__")


class Originals:
    def __init__(self) -> None:
        self.checks = sys.modules.get("checks")
        modules = [module for name, module in sys.modules.items() if name.startswith(GUARDED) and module]
        modules += filter(None, [self.checks, sys.modules.get("story"), sys.modules["agentlib"]])
        homes = {module.__name__ for module in modules}
        classes = {value for module in modules for value in vars(module).values() if inspect.isclass(value)}
        owners = [builtins, *modules, *(value for value in classes if value.__module__ in homes)]
        kept = [(owner, *item) for owner in owners for item in vars(owner).items() if _is_guarded(*item)]
        wrappers = [value for _, _, value in kept if inspect.isfunction(value)]
        self._functions = list({*wrappers, *filter(inspect.isfunction, map(inspect.unwrap, wrappers))})
        # In columns, since they are compared twice for each test.
        self._owners, self._names, self._values = zip(*kept, strict=True)
        self._spaces = list(map(vars, self._owners))
        self._insides = {name: [getattr(function, name) for function in self._functions] for name in INSIDES}
        self._unshadowed = set(vars(builtins)) - set(vars(self.checks or builtins))

    def restore(self) -> bool:
        """Put back whatever has been replaced, and say whether anything had been."""
        changes: list[tuple[Any, str, Any]] = []
        try:
            is_whole = all(map(operator.is_, map(operator.getitem, self._spaces, self._names), self._values))
        except KeyError:
            is_whole = False
        if not is_whole:
            for owner, space, name, value in zip(self._owners, self._spaces, self._names, self._values, strict=True):
                changes += [] if space.get(name) is value else [(owner, name, value)]
        for name, values in self._insides.items():
            if not all(map(operator.is_, map(operator.attrgetter(name), self._functions), values)):
                changes += [(function, name, value) for function, value in zip(self._functions, values, strict=True)]
        for owner, name, value in changes:
            setattr(owner, name, value)
        shadows = self._unshadowed & vars(self.checks).keys() if self.checks else set()
        for name in shadows:
            delattr(self.checks, name)
        return bool(changes or shadows)


def _is_guarded(name: str, value: Any) -> bool:
    return (callable(value) or inspect.ismodule(value)) and name not in SWAPPED_BY_IPYTHON
