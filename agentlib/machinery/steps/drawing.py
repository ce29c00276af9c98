"""A recording as HTML. `player.js` turns the pages; where scripts are not run, a list of the steps stays in view."""

import functools
import json
import re
import textwrap
from html import escape, unescape
from pathlib import Path
from typing import Any

from agentlib.languages import say
from agentlib.machinery.steps.changes import bring_out_changes, in_words, names_of
from agentlib.machinery.steps.recording import Moment, Recording
from agentlib.machinery.steps.source import Span
from agentlib.machinery.steps.values import printable
from agentlib.pictures.canvas import MONOSPACE, shorten
from agentlib.pictures.conversation import draw_messages
from agentlib.pictures.names import Drawing, side_by_side, stacked

# As the notebook stores it, with room left for the text form and a check's message.
MOST_BYTES = 800_000
MOST_LINES, MOST_MESSAGES_DRAWN, MOST_LISTED = 400, 12, 60


def folded(recording: Recording) -> str:
    label = say("이 예를 한 단계씩 따라가기", "Step through this example")
    summary = f'<summary style="cursor:pointer;padding:3px 0"><b>{label}</b></summary>'
    return f'<details class="agentlib-fold">{summary}{draw(recording)[0]}</details>'


def draw(recording: Recording) -> tuple[str, str]:
    """As HTML, and as text."""
    steps = recording.steps
    bring_out_changes(steps)
    while True:
        html, text = _page(recording, steps)
        size = _stored_size(html + text)
        if size <= MOST_BYTES:
            return html, text
        steps = steps[: int(len(steps) * 0.9 * MOST_BYTES / size)]


def _stored_size(text: str) -> int:
    return len(json.dumps(text))


def _page(recording: Recording, steps: list[Moment]) -> tuple[str, str]:
    listing, pool, pages = _Listing(recording.listing, steps), _Pool(), list[dict[str, Any]]()
    for before, step in zip([None, *steps], steps, strict=False):
        pages.append(_step(step, before, listing, pool))
        pool.size += _stored_size(json.dumps(pages[-1]))
        if pool.size > 0.8 * MOST_BYTES:
            break
    steps = steps[: len(pages)]
    notes = [say("앞부분은 길어서 뺐습니다.", "The start is left out, for length.")] if recording.starts_late else []
    is_cut = recording.is_cut or len(steps) < len(recording.steps)
    if is_cut:
        ko = f"실행이 길어서 처음 {len(steps)}단계만 그렸습니다. 코드는 그 뒤로도 계속 실행되었습니다."
        notes.append(say(ko, f"This run is long, so only its first {len(steps)} steps are drawn. The code ran on."))
    words = {
        "back": say("◀ 이전", "◀ Back"),
        "next": say("다음 ▶", "Next ▶"),
        "step": say("단계", "Step"),
        "code": say("코드", "Code"),
        "printed": say("출력된 내용", "Printed"),
        "changed": say("방금 바뀐 것", "just changed"),
        "waiting": say("▷ 호출이 끝나기를 기다리는 줄", "▷ waiting for a call to end"),
        "keys": say("← → 키로도 넘깁니다", "the ← → keys work too"),
    }
    data = {"words": words, "code": listing.lines, "pieces": list(pool), "steps": pages}
    # Nothing in it can then close its script element, or open a comment.
    packed = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/")
    plain, text = _as_list(steps)
    note = f'<div class="note"><b>✂ {" ".join(notes)}</b></div>' if notes else ""
    html = f'<div class="agentlib-steps tex2jax_ignore mathjax_ignore">{plain}{note}'
    if steps:
        html += f'<script type="application/json">{packed}</script><style>{_asset("player.css")}</style>'
    return f"{html}</div><script>{_asset('player.js')}</script>", "\n".join([*text, *notes])


@functools.cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class _Pool(dict[str, int]):
    """Most of a picture is as it was a step before, so each piece is stored once."""

    size = 0

    def numbers(self, *pieces: str) -> list[int]:
        self.size += sum(_stored_size(json.dumps(piece, ensure_ascii=False)) for piece in pieces if piece not in self)
        return [self.setdefault(piece, len(self)) for piece in pieces]


class _Listing:
    """Each function or class that ran, and then the code that started it all. None is a gap between two."""

    def __init__(self, start: list[Span], steps: list[Moment]) -> None:
        visited = dict.fromkeys(step.place for step in steps if step.place)
        outside = [place for place in visited if not any(part.holds(place) for part in start)]
        called = list(dict.fromkeys(place.source.outermost_at(place.first) for place in outside))
        sources = [part.source for part in called]
        called.sort(key=lambda part: (sources.index(part.source), part.first))
        parts = called + [part for part in start if not any(other.holds(part) for other in called)]
        if sum(len(part.lines) for part in parts) > MOST_LINES:
            parts = [place._replace(last=min(place.last, place.first + 3)) for place in visited]
        self.lines: list[str | None] = []
        self._rows: dict[tuple[Any, int], int] = {}
        for index, part in enumerate(parts):
            self.lines += [None] if index and not (part in start and parts[index - 1] in start) else []
            for number, line in enumerate(textwrap.dedent("\n".join(part.lines)).split("\n"), part.first):
                self._rows[part.source, number] = len(self.lines)
                self.lines.append(_safe(shorten(line.expandtabs(4), 200)))

    def rows(self, *places: Span | None) -> list[int]:
        keys = [(x.source, number) for x in places if x for number in range(x.first, x.last + 1)]
        return sorted({self._rows[key] for key in keys if key in self._rows})


def _safe(text: str) -> str:
    return escape(printable(text), quote=False)


def _step(step: Moment, before: Moment | None, listing: _Listing, pool: _Pool) -> dict[str, Any]:
    def picture(drawing: Drawing) -> list[Any]:
        label = "; ".join(in_words(step)) or say("바뀐 것 없음", "Nothing has changed")
        return [round(drawing.width), pool.numbers(drawing.opening(label), *drawing.shapes, "</svg>")]

    return {
        "says": _verdict(step) + _caption(step),
        "kind": step.kind,
        "at": listing.rows(step.place),
        "from": listing.rows(*step.callers),
        "wide": picture(side_by_side(step.boxes, 44, is_steady=True)) if step.boxes else [0, []],
        "narrow": picture(stacked(step.boxes)) if step.boxes else [0, []],
        "talk": pool.numbers(*_conversations(step, before)),
        "printed": _safe(step.printed),
    }


def _verdict(step: Moment) -> str:
    if step.condition is None:
        return ""
    if step.condition:
        return say("조건이 <b>참</b>이었습니다. ", "The condition was <b>true</b>. ")
    return say("조건이 <b>거짓</b>이었습니다. ", "The condition was <b>false</b>. ")


def _caption(step: Moment) -> str:
    name, detail = (f"<code>{_safe(text)}</code>" for text in (f"{step.function}()", step.detail))
    if step.kind == "return" and step.function.endswith(".__init__") and step.detail == "None":
        return say(f"{name} 호출이 끝납니다.", f"{name} ends.")
    return {
        "line": say("이제 ▶ 표시된 줄을 실행할 차례입니다.", "The line marked ▶ runs next."),
        "call": say(f"{name} 호출이 시작됩니다.", f"A call to {name} begins."),
        "resume": say(f"{name} 호출이 멈췄던 곳에서 이어집니다.", f"{name} goes on from where it paused."),
        "return": say(f"{name} 호출이 끝나고 값을 돌려줍니다: {detail}", f"{name} ends, and gives back {detail}"),
        "yield": say(f"{name} 호출이 값을 내주고 멈춥니다: {detail}", f"{name} pauses, and hands out {detail}"),
        "wait": say(f"{name} 호출이 여기서 기다립니다.", f"{name} waits here."),
        "error": say(f"이 줄에서 예외가 납니다: {detail}", f"This line raises {detail}"),
        "value": say(f"이 줄의 값: {detail}", f"The value of this line is {detail}"),
        "end": say("끝까지 실행했습니다.", "The run has ended."),
        "failed": say(f"예외 때문에 여기서 멈췄습니다: {detail}", f"The run stops here, with {detail}"),
    }[step.kind]


def _conversations(step: Moment, before: Moment | None) -> list[str]:
    pieces = []
    for box in step.boxes:
        if messages := step.conversations.get(box.identity):
            former = before.conversations.get(box.identity, []) if before else messages
            cards, _ = draw_messages(messages, is_growing=True)
            first = max(len(cards) - MOST_MESSAGES_DRAWN, 0)
            pieces += [f'<div class="title"><code>{_safe(names_of(box, step))}</code></div><div class="cards">']
            pieces += [say(f"… 앞의 메시지 {first}개", f"… {first} earlier")] if first else []
            for index, card in list(enumerate(cards))[first:]:
                is_new = messages[index : index + 1] != former[index : index + 1]
                pieces += ['<div class="new">' if is_new else "<div>", card, "</div>"]
            pieces.append("</div>")
    return pieces


def _as_list(steps: list[Moment]) -> tuple[str, list[str]]:
    """With only the tags and styles that JupyterLab keeps in a notebook that it does not trust."""
    items, text = [], []
    for number, step in enumerate(steps[:MOST_LISTED], 1):
        line = shorten(step.place.lines[0].strip(), 100) if step.kind == "line" and step.place else ""
        what = f"<code>{_safe(line)}</code>" if line else _caption(step)
        # What a step shows as changed is the work of the line before it.
        later = steps[number] if number < len(steps) else None
        arguments = ", ".join(row.text for box in step.boxes if box.is_marked for row in box.rows)
        effects = [shorten(arguments, 120)] if step.kind == "call" and arguments else []
        effects += in_words(later) if later and later.kind != "call" else []
        if later and later.printed:
            effects.append(say("출력: ", "printed: ") + shorten(later.printed.strip(), 120))
        effect = "".join(f'<div><span style="{_EFFECT}">{_safe(change)}</span></div>' for change in effects)
        items.append(f'<li style="padding-left:{min(len(step.callers), 6)}em">{what}{effect}</li>')
        plain = printable(line) or unescape(re.sub("</?code>", "", what))
        text.append(f"{number:3} {'  ' * min(len(step.callers), 6)}{plain}" + "".join(f"  [{x}]" for x in effects))
    rest = [f"… +{len(steps) - MOST_LISTED}"] if len(steps) > MOST_LISTED else []
    advice = say(
        "셀을 다시 실행하면 그림과 함께 한 단계씩 넘겨 볼 수 있습니다.",
        "Run the cell again to step through this with pictures.",
    )
    style = "max-height:22em;overflow:auto;overflow-wrap:anywhere;margin:4px 0;padding-left:3em"
    return f'<div class="plain">{advice}<ol style="{style}">{"".join(items)}</ol>{"".join(rest)}</div>', text + rest


_EFFECT = f"{MONOSPACE};font-size:85%;background-color:rgba(245,196,0,0.25)"
