"""A flow chart: steps from top to bottom, exits to the side, and perhaps a way back up."""

from collections.abc import Sequence
from html import escape

from agentlib.pictures.canvas import BLUE, GREEN, GREY, ORANGE, box, show

# A plain step, or (question, the answer that leaves the flow, where that answer leads).
Step = str | tuple[str, str, str]


def show_flow(steps: Sequence[Step], repeat_from: int | None = None, repeat_label: str = "") -> None:
    """Draw `steps`. With `repeat_from`, the last step leads back to the step at that index."""
    rows = [_row(step) for step in steps]
    arrow = '<div style="width:48%;text-align:center;line-height:1.3">↓</div>'
    lines = [step if isinstance(step, str) else "{}  --{}-->  {}".format(*step) for step in steps]
    text = "\n  ↓\n".join(lines)
    if repeat_from is None:
        html = arrow.join(rows)
    else:
        way_back = (
            f'<div style="position:absolute;left:-26px;top:15px;bottom:15px;width:22px;border:2px solid {ORANGE};'
            'border-right:none;border-radius:10px 0 0 10px"></div>'
            '<div style="position:absolute;left:-10px;top:10px;border:6px solid transparent;'
            f'border-left:10px solid {ORANGE}"></div>'
        )
        loop = f'<div style="position:relative">{way_back}{arrow.join(rows[repeat_from:])}</div>'
        html = arrow.join([*rows[:repeat_from], loop]) + f"<div>↺ {escape(repeat_label)}</div>"
        text += f"\n  ↺ {repeat_label}"
    show(
        f'<div style="max-width:720px;padding:6px 0 6px 30px;word-break:keep-all;overflow-wrap:anywhere">{html}</div>',
        text,
    )


def _row(step: Step) -> str:
    def cell(text: str, colour: str, width: int) -> str:
        style = f"{box(colour)};box-sizing:border-box;width:{width}%;text-align:center"
        return f'<div style="{style}">{escape(text)}</div>'

    if isinstance(step, str):
        return cell(step, GREY, 48)
    question, answer, outcome = step
    side_arrow = f'<div style="width:14%;text-align:center">{escape(answer)} →</div>'
    cells = cell(question, BLUE, 48) + side_arrow + cell(outcome, GREEN, 38)
    return f'<div style="display:flex;align-items:center">{cells}</div>'
