"""The few kinds of sentence that the refund desk knows. One counts only if it is the whole question."""

import re
from dataclasses import dataclass

from agentlib.offline.words import tidy

ORDER_ID = re.compile(r"(?<![a-z0-9-])[a-z]-\d{4}(?![a-z0-9-])", re.IGNORECASE)
FIGURE = r"\d{1,3}(?:,\d{3}){1,3}|[1-9]\d{0,11}|0"
AMOUNT = re.compile(rf"(?<![\d.,-])(?:({FIGURE}) ?(만|천)? ?(?:won\b|krw\b|원)|₩ ?({FIGURE})(?![\d,]|\.\d))")
UNITS = {"만": 10_000, "천": 1_000}

_HELLO = r"(hello|hi|hey)( there)?|안녕(하세요)?"
_ORDER = r"(my |the )?(order )?(number |#)?<id>"
_PRICE = r"(an? )?(order of <won>|<won>( order)?)"
_FEE = r"((what( is|'s|s)|how much is|tell me|work out|calculate|find) )?(the |your )?refund fee"
# Korean is matched with its spaces taken out.
_ORDER_KO = r"(제|내)?(주문(번호)?)?<id>(주문|건)?"
_PRICE_KO = r"<won>(짜리)?(주문|상품)?"
_DO_KO = r"(줘요?|주세요)"
_HOW_MUCH_KO = rf"(은|는|이|가|을|를)?(요|얼마(예요|에요|야|인가요|죠)?|좀?(알려|계산해){_DO_KO})?"
_GIVEN = rf"(my order( number)? is |order: )?{_ORDER}|((제|내)?주문(번호)?(은|는)?)?<id>(입니다|이에요|예요|이?야)?"

PHRASES = {
    "hello": _HELLO,
    "thanks": r"(thanks|thank you)( (so|very) much| a lot)?|감사합니다|감사해요|고맙습니다|고마워요?",
    "wants_a_refund": r"i('d like| would like| want| need) a refund|환불(하|받)고싶(어요?|습니다)",
    "gives_order": _GIVEN,
    "asks_own_order": rf"(({_GIVEN})\. ?)?(what( was| is|'s) my order number|(제|내)?주문번호(가|는)?뭐(였죠|였지|예요|야))",
    "asks_status": (
        rf"((what( is|'s|s) )?(the )?status (of|for)|where( is|'s)|what happened to|look up|check|show( me)?) {_ORDER}"
        rf"|{_ORDER_KO}(은|는|의|을|를)?(지금)?(어떤상태(예요|야|인가요)|어떻게됐(어요?|나요)"
        rf"|상태(가|는|를)?(어때요?|뭐(야|예요)|(알려|조회해|확인해){_DO_KO})?|(조회|확인)해{_DO_KO})"
    ),
    "asks_fee": (
        rf"{_FEE}( rate| policy)?|{_FEE} (on|for) ({_ORDER}|{_PRICE})"
        rf"|find the refund fee policy,? (and |then |and then )(work out|calculate) the fee (on|for) ({_ORDER}|{_PRICE})"
        rf"|(({_ORDER_KO}|{_PRICE_KO})(의|은|는|을|를)?)?환불(하면|할때|시)?수수료{_HOW_MUCH_KO}"
        rf"|환불수수료규정을찾아서,?({_ORDER_KO}|{_PRICE_KO})의?수수료{_HOW_MUCH_KO}"
    ),
    "orders_a_refund": (
        rf"((can|could|would) you )?refund {_ORDER}|i('d like| would like| want) (to refund|a refund (for|on)) {_ORDER}"
        rf"|{_ORDER_KO}(을|를)?좀?환불좀?((처리)?해{_DO_KO}|부탁(해요|합니다|드려요|드립니다))"
    ),
}
_NUMBER = rf"-?(?:{FIGURE})(?:\.\d+)?"
_TERM = rf"[( ]*{_NUMBER}[ )]*"
SUM = re.compile(
    rf"(?:what(?: is|'s|s) |calculate |work out )?(?P<sum>{_TERM}(?:[-+*/]{_TERM})+)"
    rf"(?:=|(?:은|는|이|가|을|를)? ?(?:얼마(?:예요|야|인가요)?|계산해 ?{_DO_KO})?)"
)
# 12/25, 2026-12-25 and 010-1234 are not sums.
DATE_OR_PHONE = re.compile(r"\d+([-/])\d+\1\d+|\d{1,2}[-/]\d{1,2}|\d{3,4}-\d{1,4}")


@dataclass
class Intent:
    """`kind` is a key of PHRASES, or "sum", or "" for a question that is none of them."""

    kind: str = ""
    order_id: str = ""
    amount: str = ""
    expression: str = ""


def bare(question: str) -> str:
    """In lower case, without a greeting before it, "please", or the marks at its end."""
    text = re.sub(r"[.?!~ ]+$", "", tidy(question).lower().replace("’", "'"))
    text = re.sub(rf"^({_HELLO})[,.!]? (?!there$)", "", text)
    return re.sub(r"^please,? |,? please$|(?<=you )please ", "", text)


def read(question: str) -> Intent:
    text = bare(question)
    if (found := SUM.fullmatch(text)) and text.count("(") == text.count(")"):
        expression = found["sum"].strip()
        return (
            Intent() if DATE_OR_PHONE.fullmatch(expression) else Intent("sum", expression=expression.replace(",", ""))
        )
    order_ids, amounts = ORDER_ID.findall(text), AMOUNT.findall(text)
    outline = AMOUNT.sub("<won>", ORDER_ID.sub("<id>", text))
    if re.search("[가-힣]", outline):
        outline = outline.replace(" ", "")
    kind = next((kind for kind, pattern in PHRASES.items() if re.fullmatch(pattern, outline)), "")
    # "Refund A-1001?" may be asking whether it can be done.
    is_unsure = kind == "orders_a_refund" and "?" in tidy(question) and " you " not in text
    if not kind or is_unsure or "<" in text:
        return Intent()
    phrase = Intent(kind, "".join(order_ids).upper())
    for figure, unit, after_sign in amounts:
        phrase.amount = str(int((figure or after_sign).replace(",", "")) * UNITS.get(unit, 1))
    return phrase
