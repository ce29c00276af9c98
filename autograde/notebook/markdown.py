"""Markdown as HTML. Formgrader renders a cell as it is, so a student's text is made safe before it gets there."""

import functools
from html import escape

import mistune

from agentlib.pictures.cards import code_block


class _NoImages(mistune.HTMLRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        # Loading one would tell its host who is reading.
        return escape(f"[{text}]")


class _InACard(mistune.HTMLRenderer):
    def paragraph(self, text: str) -> str:
        return f'<div style="margin:5px 0">{text}</div>'

    def block_code(self, code: str, info: str | None = None) -> str:
        return self.paragraph(code_block(escape(code.rstrip())))


_in_a_card = mistune.create_markdown(renderer=_InACard(escape=True), plugins=["table"])
_students = mistune.create_markdown(renderer=_NoImages(escape=True), plugins=["table"], hard_wrap=True)
_trusted = mistune.create_markdown(escape=False, plugins=["table"])


def students_html(source: str) -> str:
    """Tags stay text, and code stays code."""
    try:
        return str(_students(source))
    except RecursionError:
        return f"<pre>{escape(source)}</pre>"


def card_html(source: str) -> str:
    """Its code wraps, as a card's does."""
    return str(_in_a_card(source))


def as_inert_markdown(source: str) -> str:
    return as_inert_html(students_html(source))


def as_inert_html(html: str) -> str:
    """One line of HTML, in which neither a second Markdown pass nor MathJax finds anything to do."""
    entities = {ord(character): f"&#{ord(character)};" for character in "\n\r$\\"}
    return f'<div class="tex2jax_ignore mathjax_ignore">{html.translate(entities)}</div>'


@functools.cache
def trusted_html(source: str) -> str:
    return str(_trusted(source))
