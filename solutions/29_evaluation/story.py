"""The story of lesson 29: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import json
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from agentlib import show_conversation
from agentlib.pictures.canvas import BLUE, GREY, MONOSPACE, show

HERE = Path(__file__).parent


def recorded(kind: str, path: str | Path = HERE / "runs.jsonl") -> list[dict[str, Any]]:
    """The lines of one kind, "run" or "verdict", in a file that record.py wrote."""
    found = []
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        try:
            found.append(json.loads(line))
        except json.JSONDecodeError:
            continue  # record.py repeats a run whose line was cut short.
    return [entry for entry in found if entry["kind"] == kind]


def labels() -> dict[str, bool]:
    """Whether each run passes. They are model-labelled: notes.json has the rule, and the reason for each."""
    notes = json.loads((HERE / "notes.json").read_text(encoding="utf-8"))
    return {name: label["pass"] for name, label in notes["labels"].items()}


def draw_intervals(intervals: dict[str, Sequence[float]]) -> None:
    rows, lines = [], []
    for name, (rate, low, high) in intervals.items():
        figures = f"{rate:.0%} ({low:.0%} – {high:.0%})"
        lines.append(f"{name:8}{figures}")
        rows.append(
            f'<div>{escape(name)}</div><div style="position:relative;height:16px;border:1px solid {GREY}">'
            f'<div style="position:absolute;height:100%;left:{low:.1%};width:{high - low:.1%};background:{BLUE}66"></div>'
            f'<div style="position:absolute;height:100%;left:{rate:.1%};border-left:3px solid;margin-left:-1px"></div>'
            f"</div><div>{figures}</div>"
        )
    axis = '<div></div><div style="display:flex;justify-content:space-between"><span>0%</span><span>100%</span></div>'
    style = f"display:grid;grid-template-columns:auto 1fr auto;gap:6px 12px;align-items:center;max-width:640px;{MONOSPACE}"
    show(f'<div style="{style}">{"".join(rows)}{axis}</div>', "\n".join(lines))


TO_LABEL = {
    "a": ("old-clear-fee-2", 1),
    "b": ("new-clear-paid-2", 3),
    "c": ("new-vague-fee-1", 0),
    "d": ("new-clear-fee-1", 2),
    "e": ("old-clear-paid-2", 4),
}


def show_runs_to_label() -> None:
    runs = {run["id"]: run for run in recorded("run")}
    for letter, (name, _) in TO_LABEL.items():
        print(f"{letter}. {name}")
        show_conversation(runs[name]["messages"])
