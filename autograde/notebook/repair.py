"""Finds the course's cells, the answers and the student's own cells in a notebook, however it was edited."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentlib.checking.undefined import defined_names
from agentlib.languages import Phrase
from autograde.notebook.cells import Cell, code_cell, fingerprint, grade_id, has_tag, is_answer, is_as_released, is_test
from autograde.notebook.practice import practice_among
from autograde.notebook.reading import Saved
from autograde.notebook.template import Template

COMMENT_OR_TEXT = re.compile(r"""(?m)#.*|^[ \t]*('''|\""")(?s:.*?)\1|^(?:[^\W\d]+[,.]? +){3}[^\n=:(\[]*$""")
HANDS_IN = re.compile(r"agentlib\.hand_in\([^()\n]*\)")
# Fewer words than this, in an answer's code, are a remark on that code.
WORDS_IN_A_SENTENCE = 4


@dataclass
class Layout:
    """`found` is the student's version of each course cell, by id. `own` is keyed by the id that they follow.

    `written` is every cell in the student's order, with the id of the course cell that it is or copies, or "".
    `practice` are those of `own` that only practise. They are kept, but are not `written`, and are never run.
    `replaced_copies` are versions that gave way when two notebooks were joined.
    """

    language: str
    found: dict[str, Cell] = field(default_factory=dict)
    own: dict[str, list[Cell]] = field(default_factory=lambda: defaultdict(list))
    written: list[tuple[str, Cell]] = field(default_factory=list)
    practice: list[Cell] = field(default_factory=list)
    replaced_copies: list[tuple[str, Cell]] = field(default_factory=list)
    repairs: list[Phrase] = field(default_factory=list)
    remarks: list[Phrase] = field(default_factory=list)
    doubts: list[Phrase] = field(default_factory=list)

    def work_after(self, course_id: str) -> list[Cell]:
        return [cell for cell in self.own[course_id] if cell not in self.practice]


def lay_out(saved: Saved, template: Template) -> Layout:
    layout = Layout(template.language_of(saved), repairs=list(saved.notes))
    cells = saved.cells
    # For each of the student's cells, the id of the course cell that it is, or "".
    ids = [next((key for key in (grade_id(cell), cell["id"]) if key in template.by_id), "") for cell in cells]
    _recognise_by_text(cells, ids, template)
    for index in (practice := practice_among(cells, ids, template)):
        ids[index] = ""
        layout.practice.append(cells[index])
    _recognise_answers(cells, ids, template, layout)
    chosen = _choose_among_copies(cells, ids, template, layout)
    follows = ""
    for index, (cell, course_id) in enumerate(zip(cells, ids, strict=True)):
        if chosen.get(course_id) == index:
            layout.found[course_id] = cell
            follows = course_id
        elif not course_id:
            layout.own[follows].append(cell)
        elif cell["source"].strip() and not _is_late_starter(cell, course_id, template, layout):
            # Another copy, or a part of a split cell, may hold an import or a helper.
            layout.own[follows].append({**cell, "id": "", "metadata": {}})
    layout.written = [pair for index, pair in enumerate(zip(ids, cells, strict=True)) if index not in practice]
    _note_damage(template, layout)
    return layout


def _is_late_starter(cell: Cell, course_id: str, template: Template, layout: Layout) -> bool:
    """It would only undo the answer above it."""
    return is_answer(template.by_id[course_id]) and course_id in layout.found and is_blank(cell, course_id, template)


def is_blank(cell: Cell, course_id: str, template: Template) -> bool:
    return not cell["source"].strip() or template.is_untouched(cell, course_id)


def is_given(course_cell: Cell, template: Template) -> bool:
    """Code that the tests rely on: the set-up, a read-only cell, or an example that gives one of them a name."""
    is_code = course_cell["cell_type"] == "code" and not (is_answer(course_cell) or is_test(course_cell))
    return is_code and (bool(grade_id(course_cell)) or course_cell["id"] in template.needed)


def rebuild(layout: Layout, template: Template) -> list[Cell]:
    """The course's cells in the course's order, with the student's answers, examples and own cells."""
    rebuilt = [_own(cell) for cell in layout.work_after("")]
    for course_cell in template.editions[layout.language]:
        rebuilt += _in_place_of(course_cell, layout.found.get(course_cell["id"]), template)
        rebuilt += map(_own, layout.work_after(course_cell["id"]))
    return [{**cell, "id": cell["id"] or f"own-{index}"} for index, cell in enumerate(rebuilt)]


def as_it_stands(layout: Layout, template: Template) -> list[Cell]:
    """The student's code in their own order, with the course's tests wherever they ran one, or else at the end."""
    edition = {cell["id"]: cell for cell in template.editions[layout.language]}
    tests = [cell for cell in edition.values() if is_test(cell)]
    calls = {test["id"]: re.findall(r"(?m)^checks\.\w+\(", test["source"])[:1] for test in tests}
    cells = []
    for course_id, cell in layout.written:
        course_cell = edition.get(course_id)
        if cell["cell_type"] != "code" or not cell["source"].strip():
            continue
        if course_cell and (template.is_untouched(cell, course_id) or _only_hands_in(cell, course_cell)):
            cells.append(course_cell)
            continue
        if course_cell and is_answer(course_cell):
            cells.append({**course_cell, "source": cell["source"]})
        else:
            cells.append(code_cell(HANDS_IN.sub("None", cell["source"])))
        alike = [course_id, *template.ids_by_text.get(fingerprint(cell["source"]), [])]
        cells += [
            test for test in tests if test["id"] in alike or any(call in cell["source"] for call in calls[test["id"]])
        ]
    present = {cell["id"] for cell in cells}
    return cells + [test for test in tests if test["id"] not in present]


def _only_hands_in(cell: Cell, course_cell: Cell) -> bool:
    return has_tag(course_cell, "hand-in") and bool(HANDS_IN.fullmatch(cell["source"].strip()))


def written_in(cells: list[Cell], template: Template, language: str) -> list[Cell]:
    """Those of the rebuilt `cells` that hold something of the student's."""
    released = {cell["id"]: cell["source"] for cell in template.editions[language]}
    return [cell for cell in cells if cell["source"].strip() and cell["source"] != released.get(cell["id"])]


def _in_place_of(course_cell: Cell, theirs: Cell | None, template: Template) -> list[Cell]:
    is_code = course_cell["cell_type"] == "code"
    if theirs is None:
        # A starter could hide an answer that another cell defines.
        return [{**course_cell, "source": ""} if is_answer(course_cell) and is_code else course_cell]
    if template.is_untouched(theirs, course_cell["id"]) or is_test(course_cell) or has_tag(course_cell, "hand-in"):
        return [course_cell]
    if is_answer(course_cell):
        return [{**course_cell, "source": theirs["source"]}]
    if theirs["cell_type"] != course_cell["cell_type"]:
        return [course_cell]
    if grade_id(course_cell):
        # What was added to a read-only cell still runs, and what was changed in it is then put right.
        return [_own(theirs), course_cell]
    if course_cell["id"] in template.needed:
        return [course_cell, _own(theirs)]
    return [{**course_cell, "source": theirs["source"]}]


def _own(cell: Cell) -> Cell:
    if cell["cell_type"] == "code":
        return code_cell(cell["source"])
    return {"id": "", "cell_type": "markdown", "source": cell["source"], "metadata": {}}


def _recognise_by_text(cells: list[Cell], ids: list[str], template: Template) -> None:
    taken = set(ids)
    visible = {test["id"]: template.released_source(test["id"]) for tests in template.tests.values() for test in tests}
    first_calls = {source.partition("(")[0]: id for id, source in visible.items() if source.startswith("checks.")}
    for index, cell in enumerate(cells):
        if not ids[index] and not grade_id(cell) and cell["source"].strip():
            alike = template.ids_by_text.get(fingerprint(cell["source"]), [])
            alike = alike or [first_calls.get(cell["source"].strip().partition("(")[0], "")]
            ids[index] = next((key for key in alike if key not in taken), "")
            taken.add(ids[index])


def _recognise_answers(cells: list[Cell], ids: list[str], template: Template, layout: Layout) -> None:
    """An answer cell that has lost its id is known by what it defines, or else by where it stands."""
    for answer in template.answers:
        answer_id = answer["id"]
        if answer_id in ids:
            continue
        free = [
            index
            for index, cell in enumerate(cells)
            if not ids[index]
            and cell["cell_type"] == answer["cell_type"]
            and cell["source"].strip()
            and not is_as_released(cell)
            and cell not in layout.practice
        ]
        gap = range(0) if answer_id in template.added else _gap(ids, template, answer_id)
        in_place = [index for index in gap if index in free]
        defining = [index for index in free if defined_names(cells[index]["source"]) & template.names[answer_id]]
        candidates = [index for index in defining if index in in_place] or defining or in_place
        if not candidates:
            continue
        ids[candidates[-1]] = answer_id
        layout.repairs.append(
            Phrase(f"{answer_id}: 내용과 위치로 답을 찾았습니다", f"{answer_id}: answer found by content and position")
        )
        if len({fingerprint(cells[index]["source"]) for index in candidates}) > 1:
            layout.doubts.append(
                Phrase(
                    f"{answer_id}: 답으로 보이는 셀이 여럿이라 마지막 것을 썼습니다",
                    f"{answer_id}: several cells could be the answer; the last was used",
                )
            )


def _gap(ids: list[str], template: Template, answer_id: str) -> range:
    """The unrecognised cells that touch the answer's neighbour before it or after it."""
    position = template.position[answer_id]
    before, after = (
        [cell["id"] for cell in template.cells[start : start + 1]] for start in (position - 1, position + 1)
    )
    known = [-1, *(index for index, course_id in enumerate(ids) if course_id), len(ids)]
    for start, end in zip(known, known[1:], strict=False):
        touches = (before and ids[max(start, 0) : start + 1] == before) or (after and ids[end : end + 1] == after)
        if touches and end - start > 1:
            return range(start + 1, end)
    return range(0)


def _choose_among_copies(cells: list[Cell], ids: list[str], template: Template, layout: Layout) -> dict[str, int]:
    copies = defaultdict(list)
    for index, course_id in enumerate(ids):
        if course_id:
            copies[course_id].append(index)
    chosen = {}
    for course_id, indexes in copies.items():
        course_cell = template.by_id[course_id]
        written = [index for index in indexes if not is_blank(cells[index], course_id, template)]
        chosen[course_id] = written[-1] if is_answer(course_cell) and written else indexes[0]
        if len(indexes) == 1 or not grade_id(course_cell):
            continue
        layout.repairs.append(
            Phrase(
                f"{course_id}: 복사본 {len(indexes)}개 중 하나만 제자리에 두고 나머지는 일반 셀로 다뤘습니다",
                f"{course_id}: of {len(indexes)} copies, one has its place and the rest count as added cells",
            )
        )
    return chosen


def _note_damage(template: Template, layout: Layout) -> None:
    restored = [
        cell["id"] if grade_id(cell) else "example"
        for cell in template.cells
        if cell["cell_type"] == "code" and not is_answer(cell) and _is_damaged(cell, template, layout)
    ]
    if restored:
        names = ", ".join(dict.fromkeys(restored))
        layout.repairs.append(
            Phrase(f"지워지거나 바뀐 셀을 복구했습니다: {names}", f"deleted or changed cells restored: {names}")
        )
    order = [template.position[course_id] for course_id in layout.found]
    if order != sorted(order):
        layout.repairs.append(Phrase("셀을 원래 순서로 되돌렸습니다", "cells put back in the course's order"))
    if any(grade_id(cell) != grade_id(template.by_id[key]) for key, cell in layout.found.items()):
        layout.repairs.append(Phrase("사라진 셀 메타데이터를 복구했습니다", "lost cell metadata restored"))
    for answer in template.answers:
        _note_answer(answer, template, layout)


def _is_damaged(course_cell: Cell, template: Template, layout: Layout) -> bool:
    cell = layout.found.get(course_cell["id"])
    if cell is None:
        # An older edition may never have had this example, and no test needs it.
        matters = bool(grade_id(course_cell)) or course_cell["id"] in template.needed
        return matters and course_cell["id"] not in template.added
    if cell["cell_type"] != course_cell["cell_type"]:
        return True
    return bool(grade_id(course_cell)) and not template.is_untouched(cell, course_cell["id"])


def _note_answer(answer: Cell, template: Template, layout: Layout) -> None:
    answer_id = answer["id"]
    cell = layout.found.get(answer_id)
    if cell is None and answer_id in template.added:
        layout.remarks.append(
            Phrase(
                f"{answer_id}: 나중에 추가된 문제라서 이 노트북에는 없습니다",
                f"{answer_id}: this exercise was added later, and is not in this notebook",
            )
        )
        return
    if cell is None:
        layout.repairs.append(Phrase(f"{answer_id}: 답 셀이 없습니다", f"{answer_id}: its answer cell is missing"))
    elif cell["cell_type"] != answer["cell_type"]:
        layout.repairs.append(Phrase(f"{answer_id}: 셀 종류를 되돌렸습니다", f"{answer_id}: cell type put back"))
    if cell is not None and not is_blank(cell, answer_id, template):
        return
    if answer["cell_type"] == "markdown":
        if text := next(_own_words(template, layout), "")[:40].replace("`", "'"):
            layout.doubts.append(
                Phrase(
                    f"{answer_id}: 답 셀은 비어 있지만 다른 셀에 답이 있을 수 있습니다 (`{text}`)",
                    f"{answer_id}: its cell is blank, but the answer may be in another cell (`{text}`)",
                )
            )
        return
    # Cells right after the answer run before its test, so those need no second look.
    elsewhere = [own for follows in layout.own if follows != answer_id for own in layout.work_after(follows)]
    elsewhere += [other for key, other in layout.found.items() if is_test(template.by_id[key])]
    if any(defined_names(other["source"]) & template.names[answer_id] for other in elsewhere):
        layout.doubts.append(
            Phrase(
                f"{answer_id}: 답이 답 셀이 아닌 곳에 있는 것 같습니다",
                f"{answer_id}: the answer may be in another cell",
            )
        )


def _own_words(template: Template, layout: Layout) -> Iterator[str]:
    """Each line that the student wrote outside the answers, and each sentence in their code. Prose comes first."""
    released = "\n".join(cell["source"] for cells in template.released.values() for cell in cells)
    given = {*_lines(released), *_lines("\n".join(re.findall("#.*", released)))}
    for course_id, cell in sorted(layout.written, key=lambda pair: pair[1]["cell_type"] == "code"):
        course_cell, lines = template.by_id.get(course_id), _lines(cell["source"])
        if is_as_released(cell):
            continue
        if course_cell and is_answer(course_cell):
            if course_cell["cell_type"] != "code":
                continue  # A person reads that one anyway.
            passages = [found[0] for found in COMMENT_OR_TEXT.finditer(cell["source"])]
            lines = [line for passage in passages for line in _lines(passage)]
            lines = [line for line in lines if len(re.findall(r"\w+", line)) >= WORDS_IN_A_SENTENCE]
        yield from (line for line in lines if line not in given and not HANDS_IN.fullmatch(line))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
