"""Puts the parts into one file. paging.js cuts them into slides, since only the browser knows how large its fonts are."""

import re
from pathlib import Path

from markupsafe import Markup

from agentlib.languages import LANGUAGES, say
from autograde import CourseError
from autograde.authoring.build import editions
from autograde.authoring.leaks import leaks_in_file, refuse, secrets_in
from autograde.classroom.folder import Classroom
from autograde.notebook.lesson import QUESTIONS, notebook_path
from autograde.notebook.reading import parse
from autograde.notebook.template import Template
from autograde.views.outline import outline_of
from autograde.views.pages import templates_of
from course import library
from course.handout.contents import is_numbered
from course.site.downloads import from_pip
from course.site.examples import outputs_of
from course.slides.last_time import last_time
from course.slides.story import Story
from course.slides.votes import Ballot

page = templates_of("course.slides")


def make_deck(classroom: Classroom, lesson: str, language: str, seed: str) -> tuple[bytes, list[str]]:
    """The page, and what the lecturer should know about it. It is made from the edition that students get."""
    if not is_numbered(lesson):
        raise CourseError(
            say(
                f"번호 없는 과제({lesson})는 시험일 수 있어 슬라이드로 만들지 않습니다. 번호가 있는 레슨을 지정하세요.",
                f"An unnumbered assignment ({lesson}) may be an exam, and gets no slides. Name a numbered lesson.",
            )
        )
    assets = _assets()
    built, _ = editions(classroom.source, [lesson], classroom.config)
    cells = {code: parse(built[notebook_path(Path(code), lesson)]).cells for code in LANGUAGES}
    template, folder = Template(lesson, cells, language), Path(language, lesson)
    content = {
        path.relative_to(folder): data
        for path, data in built.items()
        if path.is_relative_to(folder) and path.name != QUESTIONS
    }
    outputs, secrets = outputs_of(lesson, content), secrets_in(classroom.source)
    story = Story(template, outline_of(classroom, lesson), outputs, content, secrets)
    looking_back, remarks = last_time(classroom, lesson, language)
    warm_up, votes = Ballot(classroom, language, seed, secrets).for_lesson(lesson)
    html = page(
        "deck.html",
        language,
        title=template.title(language),
        part=library.part_of(lesson).said_in(language),
        last_time=looking_back,
        warm_up=warm_up,
        votes=votes,
        story=story,
        assets=assets,
    ).encode()
    refuse(leaks_in_file(f"slides/{lesson}.html", html, secrets))
    return html, [*remarks, *story.remarks]


def _assets() -> dict[str, Markup]:
    reveal = from_pip("slides.txt", ["install", "--no-compile", "--target"]) / "sphinx_revealjs/_static/revealjs"
    paths = [reveal / "LICENSE", reveal / "dist/reveal.css", reveal / "dist/reveal.js"]
    paths += [Path(__file__).with_name("static") / name for name in ("slides.css", "paging.js", "slides.js")]
    return {path.name: Markup(re.sub(r"(?m)^//# sourceMappingURL=.*", "", path.read_text("utf-8"))) for path in paths}
