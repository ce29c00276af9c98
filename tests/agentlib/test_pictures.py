from xml.etree import ElementTree

import pytest

import agentlib
from agentlib.pictures import context, conversation, flow, names, timeline

TAG = "<script>alert(1)</script>"


@pytest.fixture
def drawn(monkeypatch):
    pictures = []
    for module in (context, conversation, flow, names, timeline):
        monkeypatch.setattr(module, "show", lambda html, text: pictures.append((html, text)))
    return pictures


def test_a_list_reached_through_the_class_is_drawn_once_and_marked_shared(drawn):
    class Agent:
        history = ["hi"]

    agentlib.show_names(a=Agent(), b=Agent())
    [(html, text)] = drawn
    assert text.count("history (the class's) → #2") == 2
    assert "#2 list · shared by 2" in text
    wide, for_a_phone = ElementTree.fromstring(html).findall(".//{*}svg")
    assert len(wide.findall("{*}rect")) == len(for_a_phone.findall("{*}rect")) == 4


def test_equal_lists_are_not_shared_and_a_list_may_hold_itself(drawn):
    loop = []
    loop.append(loop)
    agentlib.show_names(a=[1], b=[1])
    agentlib.show_names(loop=loop, long=list(range(10_000)))
    assert "shared" not in drawn[0][1]
    assert "… +9992" in drawn[1][1]


def test_results_are_tied_to_their_calls_and_strays_are_flagged(drawn):
    calls = [{"type": "tool_use", "id": id, "name": "calculate", "input": {}} for id in "ab"]
    results = [{"type": "tool_result", "tool_use_id": id, "content": "5"} for id in "bz"]
    agentlib.show_conversation([{"role": "assistant", "content": calls}, {"role": "user", "content": results}])
    for label in ["call #1 ⚠ no result", "call #2 →", "result #2 ←", "result ⚠ no call"]:
        assert label in drawn[0][0] and label in drawn[0][1]


def test_a_request_over_the_window_is_flagged(drawn):
    agentlib.show_context([{"messages": [{"role": "user", "content": "x" * size}]} for size in (40, 4000)], window=100)
    assert ["⚠" in line for line in drawn[0][1].splitlines()[1:]] == [False, True]


def test_the_timeline_nests_children_under_their_parent(drawn):
    events = [("a", None, 0), ("b", None, 1), ("c", "a", 2)]
    agentlib.show_timeline(
        {"id": id, "parent": parent, "kind": "agent", "name": id, "start": start, "end": 3}
        for id, parent, start in events
    )
    assert [line.split("  +")[0] for line in drawn[0][1].splitlines()] == ["agent: a", "  agent: c", "agent: b"]


def test_the_learners_text_stays_text(drawn):
    agentlib.show_names(a=[TAG], b={TAG: TAG})
    agentlib.show_conversation([{"role": TAG, "content": TAG}, {"role": "user", "content": [{"type": TAG}]}, TAG])
    agentlib.show_flow([TAG, (TAG, TAG, TAG)], repeat_from=0, repeat_label=TAG)
    agentlib.show_timeline([{"id": 1, "kind": TAG, "name": TAG, "start": 0, "end": 1}])
    assert all("<script" not in html and "&lt;script" in html for html, _ in drawn)
