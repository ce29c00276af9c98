# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""The practice check for lesson 00."""


from story import count_seconds, watch_agent  # noqa: F401

from agentlib.checking import CheckFailed, Mistake, Trial, check, same, show_failure

FEE_TOO_LARGE = Mistake(
    "fee_too_large",
    ko=("수수료가 주문 금액보다 큽니다.", "10%는 열 배인가요, 10분의 1인가요?"),
    en=("The fee is more than the order cost.", "Is 10% ten times as much, or a tenth as much?"),
)
FEE_FIXED = Mistake(
    "fee_fixed",
    ko=("금액이 달라도 수수료가 같습니다.", "예시의 답을 적지 말고 `amount`로 계산하세요."),
    en=("The fee is the same for a different amount.", "Work it out from `amount`, rather than writing in the example's answer."),
)
WRONG_FEE = Mistake(
    "wrong_fee",
    ko=("금액의 10%가 아닙니다.", "수수료만 숫자로 반환하세요. 파이썬의 `%`는 퍼센트가 아니라 나머지입니다."),
    en=("That is not 10% of the amount.", "Return just the fee, as a number. In Python, `%` means remainder, not per cent."),
)


@check(ko="수수료가 맞습니다. 첫 검사를 통과했습니다.", en="The fee is right. You have passed your first check.")
def check_fee(fee):
    for amount, expected in ((50000, 5000), (82000, 8200)):

        def why(got, amount=amount):
            if isinstance(got, int | float) and got > amount:
                return FEE_TOO_LARGE
            return None if got is None else FEE_FIXED if same(5000, got) else WRONG_FEE

        Trial(fee=fee).expect(f"fee({amount})", expected, why)


def practice(fee):
    """Shows a failure where a graded check would raise it, so that this notebook always runs to its end."""
    try:
        check_fee(fee)
    except CheckFailed as error:
        show_failure(error)
