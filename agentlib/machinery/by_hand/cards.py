"""What the person sees: the request, why a reply is asked for again, and what the program is given."""

from html import escape

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.machinery.by_hand import wording
from agentlib.offline.script import Call, Reply
from agentlib.pictures.canvas import BLUE, GREEN, GREY, MONOSPACE, ORANGE, PURPLE, box, show
from agentlib.settings import IN_BROWSER

COLOURS = {"user": BLUE, "assistant": GREY}
# A page that is not served securely has no `navigator.clipboard`. There the text is left selected.
COPY = """const text = this.parentNode.querySelector('details pre');
const select = () => { text.parentNode.open = true; getSelection().selectAllChildren(text); };
if (!navigator.clipboard) select();
else navigator.clipboard.writeText(text.textContent).then(() => {
  this.textContent = this.dataset.done;
  this.closest('.jp-OutputArea')?.querySelector('.jp-OutputArea-stdin-item:not([hidden]) input')?.focus();
}, select);"""
# On the site, a box that has waited for minutes is asked for afresh, by the browser or by us. Jupyter would show both.
ONE_BOX = """<script>window.oneInputBox ??= new MutationObserver((changes) => {
  for (const box of changes.flatMap((change) => [...change.addedNodes])) {
    if (!box.matches?.('.jp-OutputArea-stdin-item') || !box.parentNode) continue;
    for (const old of [...box.parentNode.querySelectorAll('.jp-OutputArea-stdin-item:not([hidden])')].slice(0, -1)) {
      old.hidden = true;
      old.style.display = 'none';
    }
  }
});
oneInputBox.observe(document.body, { childList: true, subtree: true });</script>"""


def show_request(request: Json, number: int, last: Json) -> None:
    """What the last request had too is folded away."""
    parts, seen = _parts(request), _parts(last) if last else []
    same = next((at for at, pair in enumerate(zip(parts[:-1], seen, strict=False)) if pair[0] != pair[1]), None)
    same = min(len(parts) - 1, len(seen)) if same is None else same
    title = say(
        f"요청 {number} · 모델 대신 직접 답합니다 · 비용 없음", f"Request {number} · you are the model · no cost"
    )
    again = say(
        "앞선 요청에도 있던 부분(모델은 매번 전부 받습니다)",
        "As in the last request (a model gets all of it every time)",
    )
    folded = _folded(again, _drawn(parts[:same])) if same else ""
    how, copied = _how_to_reply(request), wording.for_a_chatbot(request)
    button = (
        f'<button onclick="{escape(COPY)}" data-done="{say("복사했습니다 ✓", "Copied ✓")}" '
        f'style="{box(PURPLE)};color:inherit;font:inherit;cursor:pointer;margin:6px 8px 2px 0">'
        f"{say('챗봇에 물어볼 글 복사', 'Copy for a chatbot')}</button>"
    )
    pasting = say(
        "아무 챗봇에나 붙여 넣고, 그 답을 아래 칸에 붙여 넣으세요.",
        "Paste it into any chatbot, and paste the answer below.",
    )
    offer = f"<div>{button}{pasting}{_folded(say('복사되는 글 보기', 'See the text'), _verbatim(copied, 'user-select:all'))}</div>"
    body = f"<b>{title}</b>{folded}{_drawn(parts[same:])}{''.join(f'<div>{escape(line)}</div>' for line in how)}{offer}"
    body += ONE_BOX if IN_BROWSER else ""
    rule = "-" * 40
    show(_card(PURPLE, body, "background:none"), "\n".join([title, rule, copied, rule, *how, pasting]))


def show_reason(reason: str) -> None:
    show(_card(ORANGE, escape(reason)), reason)


def show_reply(answer: Reply) -> None:
    lines = [
        wording.written_call(part.name, part.input) if isinstance(part, Call) else str(part) for part in answer.parts
    ]
    title, text = say("이렇게 읽었습니다", "Read as"), "\n".join(lines)
    show(_card(GREEN, f"<b>{title}</b> · {answer.stop}{_verbatim(text)}"), f"{title} · {answer.stop}\n{text}")


def _parts(request: Json) -> list[tuple[str, str]]:
    return [*wording.setting_parts(request), *wording.message_parts(request)]


def _how_to_reply(request: Json) -> list[str]:
    lines = [
        say("답하려면 그냥 글을 쓰세요. 그만두려면 STOP을 입력하세요.", "To answer, just type. To give up, enter STOP.")
    ]
    if tools := wording.offered_tools(request):
        lines.append(say("도구를 호출하려면: ", "To call a tool: ") + wording.example_call(tools[0]))
    return [*lines, *wording.demands(request)]


def _drawn(parts: list[tuple[str, str]]) -> str:
    return "".join(
        f'<div style="{box(COLOURS.get(name, ORANGE))};margin:5px 0"><b style="font-size:85%">{name}</b>{_verbatim(text)}</div>'
        for name, text in parts
    )


def _folded(summary: str, html: str) -> str:
    return f'<details><summary style="cursor:pointer;font-size:90%">{summary}</summary>{html}</details>'


def _verbatim(text: str, style: str = "") -> str:
    plain = "margin:0;padding:0;background:none;color:inherit;white-space:pre-wrap;word-break:normal;font-size:90%"
    return f'<pre style="{plain};{MONOSPACE};{style}">{escape(text)}</pre>'


def _card(colour: str, html: str, style: str = "") -> str:
    # The classes keep what is between two dollar signs from being set as a formula.
    layout = f"{box(colour)};max-width:760px;overflow-wrap:anywhere;margin:4px 0;{style}"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{layout}">{html}</div>'
