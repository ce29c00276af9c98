"""The Jinja2 templates in templates/, which escape whatever they are given."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from agentlib.languages import Phrase
from autograde.lms.tables import as_number
from autograde.notebook.markdown import students_html, trusted_html

FILTERS: dict[str, Callable[..., Any]] = {
    "number": as_number,
    "markdown": lambda text: Markup(students_html(text)),
    "inline": lambda text: Markup(
        students_html(f"\u200b{text}").strip().replace("\u200b", "").removeprefix("<p>").removesuffix("</p>")
    ),
    "lesson_markdown": lambda text: Markup(trusted_html(text)),
}


def templates_of(package: str) -> Callable[..., str]:
    pages = Environment(
        loader=PackageLoader(package), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters |= FILTERS

    def render(template: str, language: str, /, **values: Any) -> str:
        def say(ko: str, en: str) -> str:
            return Phrase(ko, en).said_in(language)

        return pages.get_template(template).render(language=language, say=say, **values)

    return render


page = templates_of("autograde.views")
