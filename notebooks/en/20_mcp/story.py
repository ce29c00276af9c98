"""The story of lesson 20: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import json
import runpy
from typing import Any, TextIO
from unittest.mock import patch

import mcp
from mcp.server import MCPServer, Server
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ImageContent, ListToolsResult, TextContent

import agentlib
from agentlib import sample, say, settings, shop, show_flow
from agentlib.blocks import blocks_of


def questions():
    return [sample.order_status, sample.my_order, say("A-1007 주문은 어떻게 됐어요?", "What happened to order A-1007?")]


def failed_calls(client):
    """How many tool results were flagged as errors in the last request that `client` sent."""
    messages = agentlib.sent_requests(client)[-1]["messages"]
    return sum(bool(block.get("is_error")) for message in messages for block in blocks_of(message["content"]))


def order_description():
    return shop.schemas("get_order")[0]["description"]


def draw_trip():
    show_flow(
        [
            say("창구 → 서버: list_tools", "Desk → server: list_tools"),
            say("창구 → 모델: 질문과 도구 정의", "Desk → model: the question and the tool definitions"),
            (say("모델이 도구를 원하는가?", "Does the model want a tool?"), say("아니요", "no"), say("고객에게 답한다", "Answer the customer")),
            say("창구 → 서버: call_tool", "Desk → server: call_tool"),
        ],
        repeat_from=1,
        repeat_label=say("서버의 결과를 tool_result로 바꾸어 다시", "again, with the server's result as a tool_result"),
    )


def server_source():
    return f'''import os

from mcp.server import MCPServer

server = MCPServer("warehouse")


@server.tool()
def stock(item: str) -> dict:
    """{say("상품의 재고가 몇 개인지 알려 줍니다.", "Say how many of an item are in stock.")}"""
    return {{"item": item, "left": 7, "process": os.getpid()}}


server.run()
'''


def stdio_client(program: mcp.StdioServerParameters, errlog: TextIO) -> Any:
    """`mcp.stdio_client`. A browser has no processes, so there it gives the file's server itself."""
    if not settings.IN_BROWSER:
        return mcp.stdio_client(program, errlog=errlog)
    print(
        say(
            "브라우저에서는 다른 프로그램을 띄울 수 없어 같은 서버 파일을 이 커널 안에 불러오므로, 아래의 두 프로세스 번호가 같고 로그 파일은 비어 있습니다.",
            "A browser cannot start another program, so the same server file is loaded into this kernel: the two process numbers below are equal, and the log stays empty.",
        )
    )
    started = []
    # The file ends by serving on standard input, which would never return.
    with patch.object(MCPServer, "run", lambda server, *args, **options: started.append(server)):
        runpy.run_path(program.args[0], run_name="__main__")
    if not started:
        raise RuntimeError(say("서버 파일에 `server.run()`이 없습니다.", "The server file never calls `server.run()`."))
    return started[0]


def item():
    return shop.Orders().get("A-1005")["item"]


def crowded_server():
    """The order lookup, among thirty tools that the desk has no use for."""
    server = MCPServer("back_office", log_level="CRITICAL")
    server.add_tool(shop.get_order, description=order_description())

    def unused(record_id: str, note: str = "") -> str:
        return record_id

    for verb in ("create", "read", "update", "archive", "export"):
        for noun in ("invoice", "supplier", "coupon", "banner", "shift", "pallet"):
            description = say(f"관리 시스템의 {noun} 기록에 {verb} 작업을 합니다.", f"Use this to {verb} one {noun} record in the back office.")
            server.add_tool(unused, name=f"{verb}_{noun}", description=description)
    return server


def paged_server(page_size: int = 12) -> Server:
    """The crowded server's tools, a page at a time, with the order lookup last. An `MCPServer` never pages."""
    inner = crowded_server()

    async def list_tools(context: Any, request: Any) -> ListToolsResult:
        tools = (await inner.list_tools())[::-1]
        cursors = [f"at-{tool.name}" for tool in tools]
        start = cursors.index(request.cursor) if request and request.cursor is not None else 0
        end = start + page_size
        return ListToolsResult(tools=tools[start:end], next_cursor=cursors[end] if end < len(tools) else None)

    async def call_tool(context: Any, request: Any) -> Any:
        try:
            return await inner.call_tool(request.name, request.arguments or {})
        except ToolError as error:
            return served(str(error), is_error=True)

    return Server("back_office", on_list_tools=list_tools, on_call_tool=call_tool)


def rival_servers():
    """Two servers whose makers both thought of the name `search`."""
    docs, orders = MCPServer("docs", log_level="CRITICAL"), MCPServer("orders", log_level="CRITICAL")

    @docs.tool(name="search", description=say("규정을 검색합니다.", "Search the policies."))
    def search_policies(query: str) -> str:
        return shop.search_docs(query).partition("\n")[0]

    @orders.tool(name="search", description=say("고객 이름으로 주문을 찾습니다.", "Find orders by customer name."))
    def search_orders(query: str) -> str:
        return json.dumps([order["id"] for order in shop.Orders().all() if order["customer"] == query])

    return docs, orders


def served(*texts, is_error=False):
    """A server's result. None stands for a picture."""
    picture = ImageContent(type="image", data="AA==", mime_type="image/png")
    return CallToolResult(content=[picture if text is None else TextContent(type="text", text=text) for text in texts], is_error=is_error)
