"""A question family for lesson 21: what it costs to put a workflow in front of a loop."""

from autograde.questions import Mistake, family, prediction

CALLS_MISCOUNTED = Mistake(
    "calls_miscounted",
    ko=("실제로 실행되는 호출을 잘못 셌습니다.", "답에 쓰이지 않아도 호출할 때마다 청구됩니다. 질문 하나에 어떤 호출이 실행되나요?"),
    en=("You miscounted the calls that really run.", "Every call is billed, even if its answer is not used. Which run for one question?"),
)
ZERO_MISREAD = Mistake(
    "zero_misread",
    ko=("워크플로가 0을 답했을 때를 잘못 읽었습니다.", "이 코드는 `None`인지를 묻나요, 참 같은 값인지를 묻나요?"),
    en=("You misread what happens when the workflow answers 0.", "Does this code test for `None`, or for a truthy value?"),
)

# The body of `desk`, with a place for its test, and its words.
WIRINGS = {
    "lazy": (
        ["cheap = workflow(topic)", "return cheap if cheap{} else loop(topic)"],
        "워크플로는 질문마다 한 번, 루프는 워크플로의 답을 쓰지 않을 때만 실행됩니다.",
        "The workflow runs once for each question, and the loop only when the workflow's answer is not used.",
    ),
    "eager": (
        ["cheap, dear = workflow(topic), loop(topic)", "return cheap if cheap{} else dear"],
        "답을 고르기 전에 둘 다 호출하므로 질문마다 두 비용을 모두 냅니다.",
        "Both are called before an answer is chosen, so every question pays for both.",
    ),
    "twice": (
        ["if workflow(topic){}:", "    return workflow(topic)", "return loop(topic)"],
        "워크플로의 답을 쓸 때는 워크플로가 두 번, 쓰지 않을 때는 워크플로와 루프가 한 번씩 실행됩니다.",
        "When its answer is used the workflow runs twice, and otherwise the workflow and the loop run once each.",
    ),
}


@family(ko="사다리를 오르는 비용", en="The cost of climbing", minutes=4)
def cost_of_climbing(rng):
    wiring = rng.choice(list(WIRINGS))
    test, other_test = rng.sample(["", " is not None"], 2)
    cheap, dear = rng.choice([1, 2, 3]), rng.choice([10, 20, 30])
    free, known, hard = rng.sample(["fee", "tax", "days", "stock"], 3)
    small, large = rng.sample(range(2, 10), 2)
    topics = rng.sample([free, known, hard, rng.choice([free, known, hard])], 4)

    def code(wiring=wiring, test=test):
        body = "\n                ".join(WIRINGS[wiring][0]).format(test)
        return f"""
            bill = []

            def workflow(topic):
                bill.append({cheap})
                return {{"{free}": 0, "{known}": {small}}}.get(topic)

            def loop(topic):
                bill.append({dear})
                return {large}

            def desk(topic):
                {body}

            answers = [desk(topic) for topic in {str(topics).replace("'", '"')}]
        """

    zero_ko, zero_en = (
        ("`None`만 답이 없는 것으로 치므로 0도 답입니다", "Only `None` counts as no answer, so 0 is an answer")
        if test
        else ("0은 거짓 같은 값이라서 버려지고 루프의 답이 쓰입니다", "0 is falsy, so it is thrown away and the loop's answer is used")
    )
    return prediction(
        code=code(),
        asked=["answers", "sum(bill)"],
        wrong=[(CALLS_MISCOUNTED, code(wiring="eager" if wiring == "lazy" else "lazy")), (ZERO_MISREAD, code(test=other_test))],
        explanation=(
            f"워크플로는 `{hard}`에 `None`을, `{free}`에 0을 답합니다. {zero_ko}. {WIRINGS[wiring][1]}",
            f"The workflow gives `None` for `{hard}`, and 0 for `{free}`. {zero_en}. {WIRINGS[wiring][2]}",
        ),
    )
