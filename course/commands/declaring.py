"""Declares a subcommand where its function stands. Each argument's name is that of a parameter."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from agentlib.languages import Phrase, say
from course.commands.help_in_korean import FittingFormatter

Function = TypeVar("Function", bound=Callable[..., int])


class Argument:
    """`settings` are argparse's. Of the arguments with one `group`, only one may be given."""

    def __init__(self, name: str, ko: str = "", en: str = "", group: str = "", **settings: Any) -> None:
        self.name, self.help, self.group, self.settings = name, Phrase(ko, en), group, settings


@dataclass
class Command:
    name: str
    summary: Phrase
    arguments: tuple[Argument, ...]
    function: Callable[..., int]

    def add_to(self, commands: Any) -> None:
        summary = say(*self.summary)
        parser: argparse.ArgumentParser = commands.add_parser(
            self.name, help=summary, description=summary, formatter_class=FittingFormatter
        )
        parser.set_defaults(function=self.function)
        groups = {
            name: parser.add_mutually_exclusive_group() for name in {each.group for each in self.arguments} - {""}
        }
        for argument in self.arguments:
            place = groups.get(argument.group, parser)
            place.add_argument(argument.name, help=say(*argument.help) or None, **argument.settings)


DECLARED: list[Command] = []
LESSON = Argument("lesson", metavar="LESSON")
ANY_LESSON = Argument("lesson", metavar="LESSON", nargs="?")


def flag(name: str, ko: str = "", en: str = "", group: str = "") -> Argument:
    return Argument(name, ko, en, group, action="store_true")


def command(name: str, ko: str, en: str, *arguments: Argument) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        DECLARED.append(Command(name, Phrase(ko, en), arguments, function))
        return function

    return declare
