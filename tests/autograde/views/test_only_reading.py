"""A view changes nothing that is stored."""

from support import LESSON

from autograde import typed_json
from autograde.classroom.folder import Classroom
from autograde.lms.headings import lists_people
from autograde.lms.tables import read_table
from autograde.transaction import finish, open_ledger
from autograde.views import dates, export, feedback_zip, report, score_csv, summary
from autograde.views.outline import outline_of


def test_views_leave_the_record_as_it_was(room, lesson03):
    room.submit("a", lesson03.notebook({"masked": "def masked(history):\n    return history"}))
    room.course("grade", "3")
    sheet, classroom = room.write("sheet.csv", f"Student ID,{LESSON},Comments\na,,\n"), Classroom(room.root)
    with open_ledger(classroom, LESSON) as ledger:
        settled = finish(ledger)

        def stored():
            return (
                typed_json.write(ledger.record),
                typed_json.write(ledger.class_record),
                room.sql("SELECT * FROM course_record"),
            )

        before = stored()
        filled = export.export(ledger, read_table(sheet, lists_people), sheet, export.Options("shared", out_of=100))
        feedback_zip.write_feedback(ledger, settled.standings)
        report.section_for(ledger, settled, outline_of(classroom, LESSON))
        score_csv.write_scores(ledger, settled)
        assert [*summary.attempt_lines(ledger, None), *dates.due_lines(ledger)]
        assert stored() == before and filled.exports != ledger.record.exports
        assert not (ledger.gradebook.db.dirty or ledger.staging.has_moves)
