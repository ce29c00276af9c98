"""What gives away a paper, a key or a private family that was copied in among the files for students."""

import ast
from pathlib import Path

from autograde.authoring.leaks import SHORTEST_IN_A_GUIDE, Secret, squeezed
from autograde.exams.exam import exam_names, read_exam
from autograde.notebook.names import tree_of


def exam_secrets(exams: Path, private: Path) -> list[Secret]:
    drawn = filter(None, (read_exam(exams / name) for name in exam_names(exams)))
    secrets = [Secret(f"exams/{exam.name}", "", "exam", exam.code) for exam in drawn]
    for path in sorted(private.glob("[!.]*.py")):
        source = path.read_text(encoding="utf-8-sig", errors="replace")
        families = [node for node in tree_of(source).body if isinstance(node, ast.FunctionDef) and node.decorator_list]
        texts = [squeezed(ast.get_source_segment(source, node) or "") for node in families]
        secrets += [
            Secret(f"questions/{path.name}", "", "exam", text) for text in texts if len(text) >= SHORTEST_IN_A_GUIDE
        ]
    return secrets
