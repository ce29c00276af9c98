"""The one place where a check's outcome becomes something to look at."""

from html import escape

from agentlib.checking.mistakes import CheckFailed, Compared, NotAttempted, Remark
from agentlib.checking.struggles import advice_after_a_failure, check_called_in
from agentlib.checking.undefined import running_source
from agentlib.languages import say
from agentlib.pictures.canvas import GREEN, GREY, RED, is_attended, show, shows_html
from agentlib.pictures.cards import card, code_block, differences, labelled, sentence


def show_pass(praise: str) -> None:
    if shows_html():
        show(card(GREEN, f"✓ {praise}"), f"✓ {praise}", {"course": {"outcome": "passed"}})
    else:
        print("✓", praise)


def show_failure(failure: CheckFailed) -> None:
    is_blank = isinstance(failure, NotAttempted)
    parts, code = [], list[str]()
    for entry in failure.example:
        if isinstance(entry, Compared):
            expected, actual = differences(entry.expected, entry.actual, (GREEN, RED))
            parts += [
                code_block(escape("\n".join([*code, entry.subject]))),
                labelled((say("기대한 값", "expected"), expected or " "), (say("실제 값", "got"), actual or " ")),
            ]
        elif isinstance(entry, Remark):
            parts += [code_block(escape("\n".join(code))), sentence(entry)]
        code = [] if isinstance(entry, Compared | Remark) else [*code, entry]
    parts.append(code_block(escape("\n".join(code))))
    for fact in failure.facts:
        parts += [sentence(fact.sentence), code_block(escape("\n".join(fact.lines)))]
    parts.append((f"<b>{say('힌트', 'Hint')}:</b> " if failure.facts else "") + sentence(failure.nudge))
    if failure.steps:
        from agentlib.machinery.steps.drawing import folded

        parts.append(folded(failure.steps))
    lines = failure._render_traceback_()
    if is_attended() and not is_blank and (advice := advice_after_a_failure(check_called_in(running_source()))):
        parts.append(sentence(advice))
        lines.append(f"  {advice}")
    show(
        card(GREY if is_blank else RED, f"{failure.mark} {failure.what}", *parts),
        "\n".join(lines),
        {"course": {"outcome": "not_attempted" if is_blank else "failed"}},
    )
