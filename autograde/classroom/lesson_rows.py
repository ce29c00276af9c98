"""Brings a lesson's cells in the gradebook up to date, which nbgrader refuses to do once there are submissions."""

from typing import Any

from nbgrader import api
from sqlalchemy import delete, select

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.gradebook import LessonGradebook
from autograde.notebook.cells import Cell, grade_id, is_answer, is_task, is_test, points_of
from autograde.notebook.template import Template


def follow_source(gradebook: LessonGradebook, template: Template) -> None:
    notebook = gradebook.notebook
    cells = [cell for cell in template.cells if grade_id(cell)]
    added = []
    for kind, rows, wanted in [
        (api.GradeCell, notebook.grade_cells, [cell for cell in cells if cell["metadata"]["nbgrader"]["grade"]]),
        (api.SolutionCell, notebook.solution_cells, list(filter(is_answer, cells))),
        (api.TaskCell, notebook.task_cells, list(filter(is_task, cells))),
        (api.SourceCell, list(notebook.source_cells), cells),
    ]:
        present = {row.name: row for row in rows}
        for name in present.keys() - set(map(grade_id, wanted)):
            _remove(gradebook, present[name])
        for cell in wanted:
            row = present.get(cell["id"]) or kind(name=cell["id"], notebook=notebook)
            _describe(row, cell)
            gradebook.db.add(row)
            added += [] if cell["id"] in present else [row]
    gradebook.db.flush()
    gradebook.db.expire(notebook)
    # Formgrader expects every submission to have a row for every cell.
    submissions = gradebook.submissions().values() if added else []
    for table, kinds in [(api.Grade, (api.GradeCell, api.TaskCell)), (api.Comment, (api.SolutionCell, api.TaskCell))]:
        new = [row.id for row in added if isinstance(row, kinds)]
        gradebook.write(
            table, [{"id": None, "cell_id": id, "notebook_id": found.id} for id in new for found in submissions]
        )


def _describe(row: Any, cell: Cell) -> None:
    nbgrader = cell["metadata"]["nbgrader"]
    if isinstance(row, api.SourceCell):
        row.source, row.cell_type, row.checksum = cell["source"], cell["cell_type"], nbgrader.get("checksum")
        row.locked = not is_answer(cell) and (is_test(cell) or nbgrader["locked"])
    elif not isinstance(row, api.SolutionCell):
        row.max_score, row.cell_type = points_of(cell), cell["cell_type"]


def _remove(gradebook: LessonGradebook, cell: Any) -> None:
    for table, by_hand in [
        (api.Grade, api.Grade.manual_score),
        (api.Grade, api.Grade.extra_credit),
        (api.Comment, api.Comment.manual_comment),
    ]:
        if gradebook.db.scalar(select(table.id).where(table.cell_id == cell.id, by_hand.is_not(None))):
            raise CourseError(
                say(
                    f"{cell.name} 셀에 직접 매긴 점수가 있는데 source/에서 그 셀이 없어졌습니다. 셀을 되돌려 놓으세요.",
                    f"{cell.name} has marks given by hand, but is gone from source/. Put the cell back.",
                )
            )
    for table in (api.Grade, api.Comment):
        gradebook.db.execute(delete(table).where(table.cell_id == cell.id))
    gradebook.db.delete(cell)
