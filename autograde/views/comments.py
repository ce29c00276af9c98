"""A grade sheet's comment column: a late penalty, the markers' comments and the named mistakes.

What a person wrote there stays, word for word.
"""

import functools
import re
from html import escape, unescape

from agentlib.languages import Phrase
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Exports
from autograde.lms.system import Column, Sheet
from autograde.lms.tables import Changes, as_number, as_text
from autograde.scores.standings import Standing

# In place of an earlier list. An empty cell would make Moodle erase the comment.
NONE_NOW = Phrase("이제 테스트에서 발견된 실수가 없습니다.", "The tests now find no mistake.")
SEE_THE_PAGE = Phrase("의견은 피드백 페이지에 있습니다.", "See the comment on your feedback page.")


def comments_for(
    rows: dict[int, Standing], ledger: Ledger, exports: Exports, sheet: Sheet, column: Column, encoding: str
) -> Changes:
    changes: Changes = {}
    if column.comments is None:
        return changes
    by_hand: dict[str, dict[str, str]] = {}
    for (student, cell), comment in ledger.gradebook.comments().items():
        by_hand.setdefault(student, {})[cell] = comment

    def in_sheet(text: str) -> str:
        """One line. An LMS shows it as HTML, which can spell any letter in any encoding."""
        text = "".join(filter(str.isprintable, " ".join(text.split())))
        if sheet.system:
            return escape(text, quote=False).encode(encoding, "xmlcharrefreplace").decode(encoding)
        return text.encode(encoding, "replace").decode(encoding)

    for row, standing in rows.items():
        language = (standing.result.language or ledger.classroom.language) if _fits("가", encoding) else "en"
        comments = {
            cell: text if sheet.system or _fits(text, encoding) else SEE_THE_PAGE.said_in(language)
            for cell, text in by_hand.get(standing.student.id, {}).items()
        }
        parts = [*_penalty(standing, ledger, language), *_about_exercises(standing, comments, ledger, language)]
        earlier = exports.of(standing.student.id).comments
        if parts or earlier:
            texts = [in_sheet(part) for part in parts or [NONE_NOW.said_in(language)]]
            changes[row, column.comments] = functools.partial(_joined, list(dict.fromkeys(texts)), earlier)
            if column.comment_format is not None:
                changes[row, column.comment_format] = lambda present: present or "HTML"
    return changes


def _fits(text: str, encoding: str) -> bool:
    return text.encode(encoding, "replace").decode(encoding) == text


def _penalty(standing: Standing, ledger: Ledger, language: str) -> list[str]:
    if not standing.penalty:
        return []
    earned, lost = as_number(sum(filter(None, standing.cells.values()))), as_number(standing.penalty)
    most = as_number(sum(ledger.gradebook.points.values()))
    reason = Phrase(
        f"{most}점 만점에 {earned}점이지만 늦게 제출해 {lost}점이 감점되었습니다.",
        f"Handed in late: the work earned {earned} of {most}, and the late penalty is {lost}.",
    )
    return [reason.said_in(language)]


def _about_exercises(standing: Standing, comments: dict[str, str], ledger: Ledger, language: str) -> list[str]:
    """In the lesson's order. Not a mistake that the instructor has overruled."""
    grades = standing.submission.grades if standing.submission else {}
    said = [
        (verdict.exercise, verdict.sentences(language)[0].replace("`", ""))
        for test, verdict in standing.result.verdicts.items()
        if verdict.outcome == "failed" and test in grades and grades[test].by_hand is None
    ]
    said += [(cell, text) for cell, text in comments.items() if text.strip()]
    known = sorted(
        (pair for pair in said if pair[0] in ledger.template.by_id), key=lambda pair: ledger.template.position[pair[0]]
    )
    return [f"{ledger.template.title_of(exercise, language).replace('`', '')}: {text}" for exercise, text in known]


def _joined(parts: list[str], earlier: list[str], present: str) -> str:
    """Replaces what was written `earlier`, and adds to that list. A part that is there already is not said twice."""
    written = [form for old in earlier for form in (old, old.lstrip("'"), unescape(old))]
    old = max((form for form in written if form and form in present), key=len, default="")
    before, _, after = present.partition(old) if old else (present, "", "")
    text = as_text(" / ".join(part for part in parts if _plain(part) not in _plain(f"{before} {after}")))
    earlier += [text] if text and text not in earlier else []
    if old:
        return before + text + after
    return "\n".join(filter(None, [present, text])) if present.strip() else text


def _plain(text: str) -> str:
    """An LMS's editor rewrites entities, tags and spaces."""
    return "".join(re.sub(r"</?(p|br|div|span)\b[^>]*>", "", unescape(text)).split())
