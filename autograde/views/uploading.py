"""Whether the LMS will take a filled sheet. Moodle drops a score from a worksheet without a word."""

from pathlib import Path

from agentlib.languages import say
from autograde.classroom.record import Exports
from autograde.lms.roster import Student
from autograde.lms.system import Column, Sheet
from autograde.lms.tables import read_number
from autograde.views.screen import section

BOX_KO = "스프레드시트에서보다 무들에서 더 최근에 수정된 레코드 업데이트 허용"
BOX_EN = "Allow updating records that have been modified more recently in Moodle than in the spreadsheet"


def upload_advice(
    exports: Exports, sheet: Sheet, column: Column, filled: dict[int, Student], scores: dict[int, float], path: Path
) -> list[str]:
    """The last line says what to do. `filled` and `scores` are by row."""
    most = read_number(column.out_of) if sheet.per_assignment else None
    locked = filled.keys() & sheet.locked
    too_high = {row for row in filled.keys() - locked if most is not None and scores.get(row, 0) > most}
    lines = section(
        say(
            "성적부에서 잠겼거나 덮어쓴 성적이라 Moodle이 받지 않습니다. 그곳에서 먼저 푸세요",
            "Moodle will not take these, since they are locked or overridden in its gradebook; undo that there first",
        ),
        [str(filled[row]) for row in sorted(locked)],
    ) + section(
        say("만점을 넘어 Moodle이 받지 않습니다", "Moodle will not take these, since they are above its maximum"),
        [str(filled[row]) for row in sorted(too_high)],
    )
    is_used = False
    for row in filled.keys() & sheet.marked_at.keys():
        earlier = exports.of(filled[row].id)
        is_used |= sheet.marked_at[row] in earlier.marked_at
        earlier.marked_at = list(dict.fromkeys([*earlier.marked_at, sheet.marked_at[row]]))
    if len(locked | too_high) == len(filled):
        return [
            *lines,
            say("지금 올려도 바뀌는 점수가 없습니다.", "As it is, the sheet would change no score in the LMS."),
        ]
    upload = say(f"{path} 파일을 올리세요.", f"Upload {path}.")
    if is_used or not sheet.is_in_english:
        # Moodle cannot read its own dates in another language, and takes every record for newer than the sheet.
        box = BOX_EN if sheet.is_in_english else say(BOX_KO, f"{BOX_EN}” or “{BOX_KO}")
        upload += say(
            f" 올릴 때 ‘{box}’에 체크하세요. 그러지 않으면 Moodle이 이미 기록이 있는 학생을 건너뜁니다. 체크하면 채점표를 내려받은 뒤에 Moodle에서 고친 점수도 덮어씁니다.",
            f" Tick “{box}”, or Moodle will skip everyone whom it has marked before. That also replaces any mark given there since you downloaded the sheet.",
        )
    return [*lines, upload]
