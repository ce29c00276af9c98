"""What live mode has cost since this Python started, and the line that says which mode is on."""

import sys
import threading
from dataclasses import dataclass, field
from html import escape

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.pictures.canvas import GREY, ORANGE, box, current_shell
from agentlib.settings import MODEL, PRICES, in_check, number_setting

DEAREST = max(PRICES.values(), key=lambda price: price["output"])
# What a cached token costs, against an ordinary input token. Writes are counted at their dearer rate.
INPUT_WEIGHTS = {"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 0.1}


@dataclass
class Meter:
    tokens: int = 0
    dollars: float = 0
    chosen_cap: float | None = None
    model: str = MODEL
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def cap(self) -> float:
        return number_setting("AGENTLIB_SPENDING_CAP", 0.5) if self.chosen_cap is None else self.chosen_cap

    def add(self, model: str, usage: Json) -> None:
        price = PRICES.get(model, DEAREST)
        inputs = {name: usage.get(name) or 0 for name in INPUT_WEIGHTS}
        output = usage.get("output_tokens") or 0
        weighted = sum(count * INPUT_WEIGHTS[name] for name, count in inputs.items())
        with self._lock:
            self.model = model
            self.tokens += sum(inputs.values()) + output
            self.dollars += (weighted * price["input"] + output * price["output"]) / 1_000_000


meter = Meter()
_cells_with_a_line: set[int] = set()


def set_spending_cap(dollars: float) -> None:
    """Let live mode go on until it has spent this much in all."""
    if isinstance(dollars, bool) or not isinstance(dollars, int | float) or not dollars >= 0:
        raise ValueError(say("한도는 달러 금액으로 주세요. 예: 1.5", "Give the cap in dollars, such as 1.5."))
    meter.chosen_cap = dollars


def show_offline() -> None:
    if current_shell() and not in_check():
        _show_line(
            say("오프라인 · 시뮬레이션이 답합니다 · 비용 없음", "Offline · a simulation answers · no cost"),
            GREY,
        )


def show_live() -> None:
    figures = f"${meter.dollars:.4f} / ${meter.cap:.2f}"
    text = say(
        f"라이브 · {meter.model} · 지금까지 {meter.tokens:,}토큰 · 비용/한도 {figures}",
        f"Live · {meter.model} · {meter.tokens:,} tokens so far · cost/cap {figures}",
    )
    if meter.model not in PRICES:
        text += say(" (가격을 몰라 아는 것 중 가장 비싼 값으로 계산)", " (price unknown: the dearest known is used)")
    if current_shell():
        _show_line(text, ORANGE)
    else:
        print(text, file=sys.stderr)


def _show_line(text: str, colour: str) -> None:
    """One line per cell, kept up to date."""
    from IPython.display import display

    cell = current_shell().execution_count
    html = f'<div style="{box(colour)};display:inline-block;font-size:90%">{escape(text)}</div>'
    bundle = {"text/html": html, "text/plain": text}
    display(bundle, raw=True, display_id=f"mode-{id(meter)}-{cell}", update=cell in _cells_with_a_line)
    _cells_with_a_line.add(cell)
