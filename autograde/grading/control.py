"""The lesson's own model answers are graded first, so that a fault of the lesson or the machine is not a student's."""

from dataclasses import dataclass

from agentlib.languages import say
from autograde import CourseError
from autograde.notebook.repair import Layout
from autograde.notebook.template import Template
from autograde.running.examining import examine
from autograde.running.runner import Runner


@dataclass
class Control:
    """`failed` are the tests that the model answers fail. `briefly` says that they pass all without the examples."""

    failed: list[str]
    briefly: bool


def try_the_model_answers(template: Template, runner: Runner) -> Control:
    """Raises CourseError if the limits or the surroundings keep them from passing."""
    layout = Layout(template.language)
    for id, source in template.solutions.items():
        layout.found[id] = {**template.by_id[id], "source": source}
    if all(
        verdict.outcome == "passed" for verdict in examine(layout, template, runner, briefly=True).verdicts.values()
    ):
        return Control([], briefly=True)
    found = examine(layout, template, runner)
    failed = [id for id, verdict in found.verdicts.items() if verdict.outcome == "failed"]
    if failed and (causes := found.obstacles + found.stops):
        # Only the instructor reads this, so the error's own words are given even after a hidden test.
        named = [causes[0], *found.doubts[:1]]
        ko, en = "; ".join(cause.ko for cause in named), "; ".join(cause.en for cause in named)
        raise CourseError(
            say(
                f"{template.lesson}의 모범 답안을 여기서 실행할 수 없습니다({ko}). 바뀐 것은 없습니다. source/의 레슨을 고치거나 nbgrader_config.py에서 제한을 높이세요.",
                f"The model answers of {template.lesson} cannot run here ({en}). Nothing was changed. "
                "Correct the lesson in source/, or raise the limit in nbgrader_config.py.",
            )
        )
    return Control(failed, briefly=False)
