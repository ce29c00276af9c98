"""The named mistakes, for a grade sheet's comment column. What a person wrote there stays, word for word."""

import functools
from html import escape

from agentlib.languages import Phrase
from autograde.classroom.ledger import Ledger
from autograde.classroom.record import Exports
from autograde.lms.system import Column, Sheet
from autograde.lms.tables import Changes, as_text
from autograde.scores.standings import Standing

# In place of an earlier list. An empty cell would make Moodle erase the comment.
NONE_NOW = Phrase("이제 테스트에서 발견된 실수가 없습니다.", "The tests now find no mistake.")


def comments_for(
    rows: dict[int, Standing], ledger: Ledger, exports: Exports, sheet: Sheet, column: Column, encoding: str
) -> Changes:
    changes: Changes = {}
    for row, standing in rows.items() if column.comments is not None else []:
        earlier = exports.of(standing.student.id).comments
        mistakes = _mistakes(standing, ledger)
        if mistakes.en or earlier:
            text = _in_sheet(mistakes if mistakes.en else NONE_NOW, standing.result.language, encoding)
            # An LMS shows a comment as HTML.
            text = as_text(escape(text, quote=False) if sheet.system else text)
            changes[row, column.comments or 0] = functools.partial(_joined, text, list(earlier))
            earlier += [] if text in earlier else [text]
            if column.comment_format is not None:
                changes[row, column.comment_format] = lambda present: present or "HTML"
    return changes


def _mistakes(standing: Standing, ledger: Ledger) -> Phrase:
    """Not one that the instructor has overruled."""
    grades = standing.submission.grades if standing.submission else {}
    failed = [
        verdict
        for test, verdict in standing.result.verdicts.items()
        if verdict.outcome == "failed" and verdict.exercise in ledger.template.by_id
        if test in grades and grades[test].by_hand is None
    ]

    def listed(language: str) -> str:
        lines = (
            f"{ledger.template.title_of(each.exercise, language)}: {each.sentences(language)[0]}" for each in failed
        )
        return "".join(filter(str.isprintable, " / ".join(dict.fromkeys(lines)))).replace("`", "")

    return Phrase(listed("ko"), listed("en"))


def _in_sheet(phrase: Phrase, language: str, encoding: str) -> str:
    """In English, if the sheet's encoding has no Hangul."""
    has_hangul = "가".encode(encoding, "replace") != b"?"
    return phrase.said_in(language if has_hangul else "en").encode(encoding, "replace").decode(encoding)


def _joined(text: str, earlier: list[str], present: str) -> str:
    for old in sorted([*earlier, text], key=len, reverse=True):
        if old in present:
            return present.replace(old, text, 1)
    return f"{present}\n{text}" if present.strip() else text
