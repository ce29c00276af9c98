"""What live mode has cost since this Python started, and the line that says which mode is on."""

import math
import sys
import threading
from dataclasses import dataclass, field
from html import escape

from agentlib.blocks import Json
from agentlib.languages import say
from agentlib.pictures.canvas import GREY, ORANGE, box, current_shell
from agentlib.settings import MODEL, in_check, number_setting

INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


@dataclass
class Meter:
    """`is_exact` is lost for good once a price or a usage was unknown, and the most that it could be was counted."""

    tokens: int = 0
    dollars: float = 0
    chosen_cap: float | None = None
    model: str = MODEL
    is_exact: bool = True
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def cap(self) -> float:
        return number_setting("AGENTLIB_SPENDING_CAP", 0.5) if self.chosen_cap is None else self.chosen_cap

    def add(self, model: str, usage: Json, is_exact: bool = True) -> None:
        from agentlib.machinery.live.prices import price_of

        # A request that the server compacted has a usage for each pass.
        passes = [usage | each for each in usage.get("iterations") or [{}]]
        prices = [price_of(each.get("model") or model, each) for each in passes]
        with self._lock:
            self.model = model
            self.tokens += sum(each.get(name) or 0 for each in passes for name in (*INPUTS, "output_tokens"))
            self.dollars += sum(dollars for dollars, _ in prices)
            self.is_exact &= is_exact and all(is_known for _, is_known in prices)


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


def show_nobody_asked() -> None:
    if current_shell() and not in_check():
        text = say(
            "이번에는 시뮬레이션이 답합니다 · 직접 답하려면 이 셀만 따로 실행하세요",
            "A simulation answers this time · to answer by hand, run this cell by itself",
        )
        _show_line(text, GREY)


def show_local(model: str) -> None:
    _show_mode(say(f"로컬 · {model} · Claude가 아닙니다 · 비용 없음", f"Local · {model} · not Claude · no cost"), GREY)


def show_live() -> None:
    # With no dollar signs: a notebook would set all between two of them as a formula.
    figures = f"{math.ceil(round(meter.dollars * 10_000, 6)) / 10_000:.4f} / {as_dollars(meter.cap)} USD"
    text = say(
        f"라이브 · {meter.model} · 지금까지 {meter.tokens:,}토큰 · 비용/한도 {figures}",
        f"Live · {meter.model} · {meter.tokens:,} tokens so far · cost/cap {figures}",
    )
    if not meter.is_exact:
        text += say(" (모르는 가격이나 사용량은 최댓값으로 계산)", " (at most: a price or a usage was unknown)")
    _show_mode(text, ORANGE)


def as_dollars(amount: float) -> str:
    return f"{amount:.2f}" if round(amount, 2) == amount else f"{amount:.12f}".rstrip("0")


def _show_mode(text: str, colour: str) -> None:
    if current_shell():
        _show_line(text, colour)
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
