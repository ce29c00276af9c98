"""Each version as a notebook to hand out and as a template to grade with, and which version a notebook is."""

import functools
from collections import Counter, defaultdict
from typing import Any

from agentlib.checking.undefined import defined_names
from agentlib.languages import LANGUAGES, Phrase
from autograde.exams.cells import COVER, graded_cells, prose, released_cells, task_id, trial_id
from autograde.exams.exam import DrawnQuestion, Exam, Pool, Slot
from autograde.exams.wording import HEADING, cover_of
from autograde.notebook.cells import Cell, fingerprint, grade_id, is_test, notebook_of
from autograde.notebook.reading import Saved, Unreadable
from autograde.notebook.recognising import OtherLesson
from autograde.notebook.repair import Layout, lay_out
from autograde.notebook.template import Template


class Papers:
    def __init__(self, exam: Exam, pools: list[Pool]) -> None:
        self.exam, self.pools = exam, pools
        self._released: dict[tuple[int, int, str], list[Cell]] = {}
        self._graded: dict[tuple[int, int, str], list[Cell]] = {}
        self._templates: dict[str, Template] = {}
        self._versions_by_text: dict[str, set[str]] = {}

    def questions(self, version: str) -> list[tuple[Slot, int, DrawnQuestion]]:
        """Each with the number of its variant."""
        rows = zip(self.exam.slots, self.pools, self.exam.versions[version], strict=True)
        return [(slot, pick, pool.variants[pick]) for slot, pool, pick in rows]

    def notebook(self, version: str, language: str, solved: bool = False) -> dict[str, Any]:
        answers = self._answers(version) if solved else {}
        cells = [
            cell | {"source": answers.get(cell["id"], cell["source"])}
            for cell in self._cells(version, language)
            if not is_test(cell)
        ]
        notebook = notebook_of(cells, self.exam.name, language)
        notebook["metadata"]["course"] |= {"exam": self.exam.code, "version": version}
        return notebook

    def template(self, version: str) -> Template:
        if version not in self._templates:
            graded = {code: self._cells(version, code, with_tests=True) for code in LANGUAGES}
            released = {code: self._cells(version, code) for code in LANGUAGES}
            template = Template(self.exam.name, graded, self.exam.languages[0], released, self._answers(version))
            template.version, template.added = version, set(template.points)
            self._templates[version] = template
        return self._templates[version]

    def laid_out(self, saved: Saved, student: str) -> tuple[Layout, Template]:
        """Against the version that it is, whoever was dealt that. Raises Unreadable unless it is a paper of this exam."""
        version, is_sure = self._version_of(saved, self.exam.dealt.get(student, ""))
        template = self.template(version)
        layout = lay_out(saved, template)
        texts = {fingerprint(cell["source"]) for cell in saved.cells}
        present = {
            code: sum(fingerprint(drawn.task.said_in(code)) in texts for _, _, drawn in self.questions(version))
            for code in LANGUAGES
        }
        layout.language = max(LANGUAGES, key=lambda code: (present[code], code == layout.language))
        layout.written = _with_tests(layout, template, self.exam.slots)
        layout.doubts += self._other_tasks(saved, template)
        if not is_sure:
            layout.doubts.append(
                Phrase(
                    f"어느 시험지인지 노트북으로는 알 수 없어 {version} 시험지로 채점했습니다",
                    f"the notebook does not show which version it is; it was graded as {version}",
                )
            )
        return layout, template

    def _answers(self, version: str) -> dict[str, str]:
        return {slot.answer_id: drawn.question.answer for slot, _, drawn in self.questions(version)}

    def _cells(self, version: str, language: str, with_tests: bool = False) -> list[Cell]:
        """Versions share their variants' cells, so each is made once."""
        cells = [prose(COVER, cover_of(self.exam, version).said_in(language))]
        for slot, pick, drawn in self.questions(version):
            key = slot.number, pick, language
            if key not in self._released:
                self._released[key] = released_cells(slot, drawn, language)
            if with_tests and key not in self._graded:
                self._graded[key] = graded_cells(slot, drawn.question, self._released[key])
            cells += (self._graded if with_tests else self._released)[key]
        return cells

    def _version_of(self, saved: Saved, dealt: str) -> tuple[str, bool]:
        """Its text says, since metadata gets lost and can be typed over. Also whether that is certain."""
        name, stated = self.exam.name, str(saved.course.get("version"))
        if (lesson := str(saved.course.get("lesson") or name)) != name:
            raise OtherLesson(lesson[:60])
        if saved.course.get("exam", self.exam.code) != self.exam.code:
            raise Unreadable(
                f"{name} 시험을 다시 뽑기 전의 시험지이거나 다른 수업의 시험지입니다",
                f"it is a paper of an earlier draw of {name}, or of another class",
            )
        texts = {fingerprint(cell["source"]) for cell in saved.cells}
        if stated in self.exam.versions and self._has_every_task(texts, stated):
            return stated, True
        votes, by_text = Counter[str](), self._by_text()
        for text in texts:
            votes.update(by_text.get(text, ()))
        most = max(votes.values(), default=0)
        fitting = [version for version in self.exam.versions if votes[version] == most]
        version = next((each for each in (stated, dealt) if each in fitting), fitting[0])
        if not most and not self._has_an_answer(saved):
            raise Unreadable("이 시험의 내용이 없는 노트북입니다", f"it is a notebook, but holds nothing of {name}")
        return version, version == stated or (len(fitting) == 1 and 2 * most >= len(self.exam.slots))

    def _has_every_task(self, texts: set[str], version: str) -> bool:
        """And its cover. Nearly every paper does, and then it need not be compared with all the other versions."""
        tasks = [cover_of(self.exam, version), *(drawn.task for _, _, drawn in self.questions(version))]
        return any(all(fingerprint(task.said_in(code)) in texts for task in tasks) for code in LANGUAGES)

    def _by_text(self) -> dict[str, set[str]]:
        if not self._versions_by_text:
            found = defaultdict(set)
            for version in self.exam.versions:
                for cell in (cell for code in LANGUAGES for cell in self._cells(version, code) if not is_test(cell)):
                    found[cell["metadata"]["released"]].add(version)
            self._versions_by_text = found
        return self._versions_by_text

    def _has_an_answer(self, saved: Saved) -> bool:
        template = self.template(next(iter(self.exam.versions)))
        signs = {sign for cell in saved.cells for sign in (cell["id"], grade_id(cell), *defined_names(cell["source"]))}
        return bool(signs & set(template.names).union(*template.names.values()))

    def doubts_of_owner(self, version: str, student: str) -> list[Phrase]:
        dealt = self.exam.dealt.get(student)
        if dealt == version or not self.exam.dealt:
            return []
        if dealt is None:
            return [
                Phrase(
                    f"배정받은 시험지가 없는데 {version} 시험지를 냈습니다",
                    f"handed in version {version}, but was dealt none",
                )
            ]
        return [
            Phrase(
                f"{dealt} 시험지를 배정받았는데 {version} 시험지를 냈습니다. 낸 시험지로 채점했습니다",
                f"was dealt version {dealt}, but handed in {version}, and was graded on that",
            )
        ]

    def _other_tasks(self, saved: Saved, template: Template) -> list[Phrase]:
        """A task that was only deleted, or added to, is no reason for doubt."""
        shown = defaultdict(list)
        for cell in saved.cells:
            if heading := HEADING.match(cell["source"]):
                shown[heading[1]].append(_lines(cell["source"]))
        doubts = []
        for slot in self.exam.slots:
            tasks = [_lines(template.released_source(task_id(slot), code)) for code in LANGUAGES]
            theirs = shown[str(slot.number)]
            if theirs and not any(task <= lines for task in tasks for lines in theirs):
                doubts.append(
                    Phrase(
                        f"{slot.id}: 노트북의 문제가 {template.version} 시험지의 문제와 다릅니다. 문제를 바꾸기 전의 시험지일 수 있습니다",
                        f"{slot.id}: the notebook's task is not that of version {template.version}; the paper may be from before a swap",
                    )
                )
        return doubts


@functools.lru_cache(maxsize=2048)
def _lines(text: str) -> frozenset[str]:
    return frozenset(line.strip() for line in text.splitlines()) - {""}


def _with_tests(layout: Layout, template: Template, slots: list[Slot]) -> list[tuple[str, Cell]]:
    """The student's cells, with each test where they would have run it: after its question, and after a later answer."""
    released, by_answer = template.released[layout.language], {slot.answer_id: slot for slot in slots}
    written: list[tuple[str, Cell]] = []
    passed: list[Slot] = []
    current = None

    def add_test(slot: Slot) -> None:
        written.append((slot.id, released[template.position[slot.id]]))

    for id, cell in layout.written:
        if current and id not in ("", current.answer_id, trial_id(current)):
            add_test(current)
            passed.append(current)
            current = None
        current = by_answer.get(id, current)
        written.append((id, cell))
        for slot in passed if not id and cell["cell_type"] == "code" else []:
            if defined_names(cell["source"]) & template.names[slot.answer_id]:
                add_test(slot)
    if current:
        add_test(current)
    return written
