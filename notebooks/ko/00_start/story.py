"""The story of lesson 00: its data, stand-ins and diagrams. The notebook reaches them through checks.py."""

import time

import agentlib
from agentlib import sample, shop, show_conversation


def count_seconds(seconds):
    """Something slow, for trying the stop button on."""
    for second in range(seconds):
        print(second + 1, end=" ", flush=True)
        time.sleep(1)


def watch_agent(question):
    """Let the SDK's own tool runner answer `question` with the simulation, and draw the conversation."""
    # Imported here because it takes seconds, which the first cell should not.
    import anthropic

    client = agentlib.client(live=False)
    runner = client.beta.messages.tool_runner(
        model=agentlib.MODEL,
        max_tokens=1024,
        max_iterations=10,
        system=sample.system,
        tools=[anthropic.beta_tool(tool) for tool in (shop.search_docs, shop.calculate, shop.get_order)],
        messages=[{"role": "user", "content": question}],
    )
    answer = runner.until_done()
    show_conversation([*agentlib.sent_requests(client)[-1]["messages"], answer.to_param()])
