"""The report of a large class, made from invented cells."""

from datetime import UTC, datetime, timedelta

import pytest

from autograde.lms.roster import Student
from autograde.notebook.template import Template
from autograde.scores.membership import Membership
from autograde.views.report import CommonMistake, Section, report_page
from autograde.views.term import Term, TermCell, TermColumn

LESSONS = [*(f"{number:02}" for number in range(1, 15)), "midterm", *map(str, range(15, 31)), "the final exam"]
A4_IN_PIXELS = round((210 - 2 * 12) / 25.4 * 96)


def report_of(score, students=120):
    """A lesson a week. The older it is, the commoner its mistake."""
    roll = {f"2026{number:04}": Student(f"2026{number:04}", "Maximiliano Fernández") for number in range(students)}
    term, sections = Term([], roll, {}, roll, {id: Membership("enrolled") for id in roll}), []
    for week, lesson in enumerate(LESSONS):
        began = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(weeks=week)
        marks = dict.fromkeys(roll, TermCell("scored", score, has_work=True))
        term.columns.append(TermColumn(lesson, f"Title {lesson}", 20, lesson, began, marks=marks))
        mistakes = [CommonMistake("slip", f"Slip in {lesson}.", [], 100 - week)]
        outline = Template(lesson, {"en": []})
        sections.append(Section(outline, students, score, score, 20, mistakes, [], [("0", 1)], [], False, lesson, ""))
    term.columns.sort(key=lambda column: column.lesson)
    term.columns.append(TermColumn("31_later", "Not yet set", 20))
    return report_page(sections, term, [], "en", is_whole=True)


def test_this_week_and_what_to_teach_again_are_the_latest_lessons():
    page = report_of(12, students=2)
    week, again = (page.partition(f'id="{id}"')[2].partition("</table>")[0] for id in ("latest", "again"))
    assert [lesson for lesson in LESSONS if f"Title {lesson}" in week] == ["the final exam"]
    assert [lesson for lesson in LESSONS if f"Slip in {lesson}." in again] == LESSONS[-3:]
    assert "Not yet set" not in page


@pytest.mark.slow
def test_every_score_is_printed_within_a4(page_in_browser):
    page = page_in_browser(viewport={"width": A4_IN_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    for score, tables in {12: 1, 12.25: 2}.items():
        page.set_content(report_of(score))
        cut = "e => e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1"
        assert not page.evaluate(f"[...document.querySelectorAll('body, .scrolls')].some({cut})")
        assert page.locator("table.term").count() == tables
        assert page.locator("table.term td").all_text_contents().count(str(score)) == 120 * len(LESSONS)
