"""Opt-in, and it costs money: does the real API agree with the simulation? See docs/offline-model.md."""

import os

import anthropic
import pytest
from api_cases import ACCEPTED, REFUSED, send

import agentlib

KEY = os.environ.get("COMPARE_WITH_REAL_API_KEY")
CASES = ACCEPTED | {name: body for name, (body, _, _) in REFUSED.items()}


def outcome(client, body):
    try:
        return send(client, body).type
    except anthropic.APIStatusError as error:
        return error.status_code, error.body["error"]["type"]


@pytest.mark.skipif(not KEY, reason="set COMPARE_WITH_REAL_API_KEY to compare with the real API")
@pytest.mark.parametrize("case", CASES)
def test_the_real_api_agrees(case):
    real = anthropic.Anthropic(api_key=KEY, base_url="https://api.anthropic.com")
    assert outcome(real, CASES[case]) == outcome(agentlib.client(["ok"]), CASES[case])
