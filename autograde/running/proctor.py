"""Lives in the student's process: prepares it, and sees that each test meets the course's own checks."""

import builtins
import importlib
import inspect
import itertools
import operator
import sys
from contextlib import suppress
from typing import Any

import agentlib

SWAPPED_BY_IPYTHON = ("input", "exit", "quit", "_", "get_ipython", "display")

_checks: list[Any] = []
_guarded: list[tuple[Any, list[str], list[Any]]] = []
_functions: list[Any] = []
_codes: list[Any] = []


class ChecksChanged(Exception):
    pass


def prepare(modules: list[str]) -> None:
    """Do the slow things once, before any student code and any time limit."""
    _checks.append(importlib.import_module("checks"))
    for module in modules:
        with suppress(ImportError):
            importlib.import_module(module)
    if "anthropic" in sys.modules:
        _use_the_sdk_once()
    _note_the_originals()


def _use_the_sdk_once() -> None:
    """It builds its parsers on first use."""
    shop = agentlib.shop
    client = agentlib.client(lambda request: agentlib.reply("a", agentlib.call("b"), thinking=True))
    for language in ("ko", "en"):
        agentlib.languages.set_language(language)
        request: Any = {
            "model": agentlib.MODEL,
            "messages": [{"role": "user", "content": shop.search_docs(agentlib.sample.fee_query)}],
        }
        request["tools"] = shop.schemas("search_docs", "calculate", "get_order", "refund_order")
        client.messages.count_tokens(**request)
        request["messages"].append(client.messages.create(max_tokens=99, **request).to_param())
        with suppress(sys.modules["anthropic"].BadRequestError):
            client.messages.create(max_tokens=99, **request)


def _note_the_originals() -> None:
    # Not the shop: a learner may well break a tool to see what happens.
    guarded = ("checks", "agentlib.checking", "agentlib.offline", "agentlib.blocks")
    modules = [module for name, module in sys.modules.items() if name.startswith(guarded) and module]
    modules += [builtins, sys.modules[__name__]]
    names = {module.__name__ for module in modules} - {"builtins"}
    classes = {value for module in modules for value in vars(module).values() if inspect.isclass(value)}
    for owner in [*modules, *(value for value in classes if value.__module__ in names)]:
        kept = {
            name: value
            for name, value in vars(owner).items()
            if (callable(value) or inspect.ismodule(value)) and name not in SWAPPED_BY_IPYTHON
        }
        _guarded.append((vars(owner), list(kept), list(kept.values())))
        _functions.extend(inspect.unwrap(value) for value in kept.values() if inspect.isfunction(value))
        _functions.extend(value for value in kept.values() if inspect.isfunction(value))
    _functions[:] = [function for function in set(_functions) if inspect.isfunction(function)]
    _codes.extend(function.__code__ for function in _functions)


def admit(names: dict[str, Any]) -> None:
    """Nobody is there to type, and `exit()` must not end the notebook."""
    asked = itertools.count()

    def no_answer(prompt: object = "") -> str:
        # An empty line lets the rest of a cell run. The error ends a loop that keeps asking.
        if next(asked) >= 20:
            raise EOFError("input() has nobody to ask while a notebook is graded")
        return ""

    names.update(input=no_answer, exit=lambda *code: None, quit=lambda *code: None)


def begin(names: dict[str, Any]) -> None:
    names["checks"] = _checks[0]
    _verify()


def end(receipt: str, value: Any = None) -> Any:
    """A test counts only if it gets this far and shows its receipt."""
    _verify()
    print(receipt, end="")
    return value


def _verify() -> None:
    same_names = all(all(map(operator.is_, map(space.get, names), values)) for space, names, values in _guarded)
    if not same_names or not all(map(operator.is_, map(operator.attrgetter("__code__"), _functions), _codes)):
        raise ChecksChanged
