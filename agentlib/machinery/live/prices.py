"""What a reply cost at list price. Where that is not known, the dearest price that it could be."""

from contextlib import suppress

from genai_prices import calc_price, extract_usage
from genai_prices.data import providers

from agentlib.blocks import Json
from agentlib.settings import PRICES

# Against an ordinary input token, for a model that is in PRICES but newer than the library.
WRITE_5M, WRITE_1H, READ = 1.25, 2, 0.1
IN_THE_US = 1.1


def price_of(model: str, usage: Json) -> tuple[float, bool]:
    """Dollars, and whether the model's price is known."""
    dollars, is_known = _anywhere(model, usage)
    return dollars * (IN_THE_US if usage.get("inference_geo") == "us" else 1), is_known


def _anywhere(model: str, usage: Json) -> tuple[float, bool]:
    context = {"speed": usage["speed"]} if usage.get("speed") else {}
    written = usage.get("cache_creation_input_tokens", 0)
    short = (usage.get("cache_creation") or {}).get("ephemeral_5m_input_tokens", 0)
    split = {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": written - short}
    response = {"model": "claude-2", "usage": {"output_tokens": 0} | usage | {"cache_creation": split}}
    tokens = extract_usage(response, provider_id="anthropic").usage

    def listed(name: str) -> float:
        return float(calc_price(tokens, name, provider_id="anthropic", price_context=context).total_price)

    with suppress(LookupError):
        return listed(model), True
    if model in PRICES and context.get("speed") != "fast":
        read = usage.get("cache_read_input_tokens", 0)
        inputs = usage["input_tokens"] + short * WRITE_5M + (written - short) * WRITE_1H + read * READ
        dollars = (inputs * PRICES[model]["input"] + usage.get("output_tokens", 0) * PRICES[model]["output"]) / 1e6
        return dollars, True
    [anthropic] = [provider for provider in providers if provider.id == "anthropic"]
    return max(
        float(known.calc_price(tokens, anthropic, price_context=context).total_price) for known in anthropic.models
    ), False
