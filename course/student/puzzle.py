"""Shuffled code as HTML. `puzzle.js` makes its rows movable; where scripts are not run, a numbered list stays."""

import json
from html import escape
from pathlib import Path

from agentlib.languages import say
from agentlib.pictures.cards import CODE
from autograde.notebook.answer_key import shuffled


def puzzle(rows: list[str]) -> str:
    """`rows` are in the right order."""
    mixed = shuffled(rows)
    words = {
        "up": say("위로", "Move up"),
        "down": say("아래로", "Move down"),
        "check": say("순서 확인", "Check the order"),
        "how": say(
            "끌어서 옮기거나 ▲ ▼를 누르세요. 버튼에서 ↑ ↓ 키를 눌러도 됩니다.",
            "Drag a row, or press ▲ ▼. On a button, the ↑ ↓ keys work too.",
        ),
        "moved": say("#번째로 옮겼습니다.", "Moved to place #."),
        "differs": say(
            "✗ #번째부터 모범 답안과 다릅니다. 다른 순서도 맞을 수 있으니, 자신 있다면 답 셀에 써서 검사해 보세요.",
            "✗ From row # on, this differs from the model answer. Another order may work too: if you trust yours, try it in the answer cell.",
        ),
        "right": say(
            "✓ 맞는 순서입니다. 이제 답 셀에 직접 입력하고 검사를 실행하세요.",
            "✓ That is the order. Now type it into the answer cell, and run the check.",
        ),
    }
    # Rows with the same text have the same number, so either may come first.
    data = json.dumps({"words": words, "order": [mixed.index(row) for row in rows]}, ensure_ascii=False)
    style = f"{CODE};margin:2px 0;padding:2px 6px;background:#8881;color:inherit"
    items = "".join(f'<li><pre style="{style}">{escape(row)}</pre></li>' for row in mixed)
    css, script = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".css", ".js"))
    return (
        f'<div class="agentlib-puzzle"><ol>{items}</ol><script type="application/json">{data}</script>'
        f"<style>{css}</style></div><script>{script}</script>"
    )
