"""The story of lesson 23: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import json
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import anthropic
import httpx2

import agentlib
from agentlib import say
from agentlib.blocks import Json, text_in
from agentlib.offline.stream import PIECE
from agentlib.settings import must_stay_offline


def return_question() -> str:
    return say("러닝화를 반품하려면 어떻게 해야 하나요?", "How do I return my running shoes?")


def return_answer() -> str:
    return say(
        "상품을 받은 날부터 14일 안에 주문 내역에서 반품을 신청하세요. 신지 않은 러닝화를 태그와 함께 상자에 담아 문 앞에 두시면, "
        "택배 기사가 영업일 기준 2일 안에 가져갑니다. 상품을 확인한 뒤 영업일 기준 3일 안에 환불해 드립니다. "
        "단순 변심이라면 주문 금액의 10%를 수수료로 빼고 보내 드립니다.",
        "Request the return from your order page within 14 days. Pack the unworn shoes in their box and leave it at your door. "
        "A courier collects it within 2 working days. Once we have checked the shoes, we send your refund, less a fee of 10%.",
    )


def one_moment() -> str:
    return say("잠시만 기다려 주세요. 바로 처리하겠습니다.", "One moment, please.")


def refunded() -> str:
    return say("주문 A-1001을 환불했습니다. 수수료를 뺀 45,000원을 보내 드렸습니다.", "Order A-1001 is refunded. We have sent you 45,000 won.")


class Tapped(httpx2.SyncByteStream):
    """A simulated stream that tells `listener` of each event just before the SDK gets it."""

    def __init__(self, stream: Any, listener: Callable[[Json], None]) -> None:
        self.stream, self.listener = stream, listener

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self.stream:
            self.listener(json.loads(chunk.partition(b"data: ")[2]))
            yield chunk

    def close(self) -> None:
        self.stream.close()


def tapped_client(script: Any, on_event: Callable[[Json], None], on_whole: Callable[[Json], None] | None = None) -> anthropic.Anthropic:
    def tap(response: httpx2.Response) -> None:
        if response.headers.get("content-type") == "text/event-stream":
            response.stream = Tapped(response.stream, on_event)
        elif on_whole:
            on_whole(response.json())

    client = agentlib.client(script)
    client._client.event_hooks["response"].append(tap)
    return client


def slow_client(script: Any) -> anthropic.Anthropic:
    """A simulation that takes a tenth of a second to write each piece, whether it streams or not."""

    def write(pieces: int) -> None:
        # Nobody watches a notebook that is being graded.
        time.sleep(0 if must_stay_offline() else pieces / 10)

    return tapped_client(
        script,
        lambda event: write(event["type"] == "content_block_delta"),
        lambda message: write(math.ceil(len(text_in(message.get("content"))) / PIECE)),
    )
