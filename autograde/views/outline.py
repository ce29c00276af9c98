"""What a view of the whole term needs of a lesson. It is read straight from the master, since a template is slow to make."""

from agentlib.languages import say
from autograde import CourseError
from autograde.classroom.folder import Classroom
from autograde.exams.cells import exam_outline
from autograde.exams.exam import read_exam
from autograde.notebook.cells import COURSE_PREFIX, grade_id, in_language, is_answer
from autograde.notebook.reading import Unreadable, read_saved
from autograde.notebook.template import Template


def outline_of(classroom: Classroom, lesson: str, notebook: str = "") -> Template:
    """Its titles, prose and examples are right. Its answers and tests are the master's own, so never show those."""
    if exam := read_exam(classroom.exams / lesson):
        return exam_outline(exam, classroom.language)
    file, language = f"{lesson}/{notebook or lesson}.ipynb", classroom.language
    path = classroom.source / file
    if not path.is_file():
        # It was graded, and then taken out of source/.
        path = classroom.release / file
    if not path.is_file():
        return Template(lesson, {language: []}, language)
    try:
        master = read_saved(path).cells
    except Unreadable as reason:
        ko, en = reason.note
        raise CourseError(
            say(f"{path}: {ko}. 사본에서 복구하세요.", f"{path}: {en}. Restore it from a copy.")
        ) from None
    cells = [
        cell
        | {"id": grade_id(cell) or COURSE_PREFIX + cell["id"]}
        | {"source": cell["source"] if is_answer(cell) else in_language(cell["source"], language)}
        for cell in master
        if cell["cell_type"] != "raw"
    ]
    return Template(lesson, {language: cells}, language)
