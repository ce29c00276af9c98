"""A question family for lesson 18: subagents get fewer tools, and all share one budget."""

from autograde.questions import Mistake, family, mending

PURSE_COPIED = Mistake(
    "purse_copied",
    ko=("서브에이전트가 예산을 따로 갖습니다.", "서브에이전트가 쓴 만큼 부모의 예산도 줄어드나요?"),
    en=("A subagent has a budget of its own.", "Does what it spends come off the parent's budget too?"),
)
MORE_THAN_THE_PARENT = Mistake(
    "more_than_the_parent",
    ko=("서브에이전트가 부모에게 없는 도구를 받습니다.", "달라고 한 도구를 어느 목록과 맞춰 봐야 하나요?"),
    en=("A subagent gets a tool that its parent lacks.", "Which list should the wanted tools be checked against?"),
)
PARENT_NARROWED = Mistake(
    "parent_narrowed",
    ko=("서브에이전트를 만들면 부모의 도구가 줄어듭니다.", "골라낸 목록은 누구의 것이어야 하나요?"),
    en=("Making a subagent takes tools from the parent.", "Whose should the narrowed list be?"),
)
BUDGET_EDGE = Mistake(
    "budget_edge",
    ko=("예산의 경계에서 문제와 다르게 판단합니다.", "경계에 딱 걸리는 호출은 실행되어야 하나요?"),
    en=("At the edge of the budget, it decides against the task.", "Should a call that is right at the edge run?"),
)
REFUSAL_CHARGED = Mistake(
    "refusal_charged",
    ko=("거부된 호출에 쓰는 예산이 문제와 다릅니다.", "허용되지 않은 도구를 부르면 예산이 얼마나 줄어야 하나요?"),
    en=("A denied call does not cost what the task says.", "How much should a call to a forbidden tool take off?"),
)

# The test, the one that it is taken for, its words, and the budget at which the two differ for a cost of 3.
TOO_DEAR = [
    ('cost > self.purse["left"]', 'cost >= self.purse["left"]', "`cost`가 남은 예산보다 크면", "`cost` is more than what is left of the budget", 3),
    ('self.purse["left"] <= 0', 'self.purse["left"] < 0', "남은 예산이 0 이하이면", "what is left of the budget is 0 or less", 0),
    ('self.purse["left"] - cost < 2', 'self.purse["left"] - cost <= 2', "`cost`만큼 쓰고 남는 예산이 2보다 작으면", "spending `cost` would leave less than 2 in the budget", 5),
]
FINES = {
    "": ("예산을 쓰지 않고", "spends nothing"),
    "1": ("예산이 음수가 되더라도 1을 쓰고", "spends 1 (even if the budget goes below 0)"),
    "cost": ("예산이 음수가 되더라도 `cost`만큼 쓰고", "spends `cost` (even if the budget goes below 0)"),
}


@family(ko="도구는 좁게, 예산은 함께", en="Fewer tools, one budget", minutes=6)
def fewer_tools_one_budget(rng):
    dear, other_dear, dear_ko, dear_en, edge = rng.choice(TOO_DEAR)
    spend_ko, spend_en = FINES["cost"] if "cost" not in dear else ("`cost`만큼 쓰고", "spends `cost`")
    fine, other_fine = rng.sample(list(FINES), 2)
    ban, ban_ko, ban_en = rng.choice([("", "", ""), (' and name != "pay"', ' 다만 `"pay"`는 부모에게 있어도 받지 못합니다.', ' But a subagent never gets `"pay"`, even if its parent has it.')])

    def code(owner="tools", source="self.tools", purse="self.purse", dear=dear, fine=fine):
        charge = f'self.purse["left"] -= {fine}\n                        ' if fine else ""
        return f"""
            class CrewAgent:
                def __init__(self, tools, purse):
                    self.tools = tools
                    self.purse = purse

                def hire(self, wanted):
                    {owner} = [name for name in wanted
                    {" " * len(owner)}    if name in {source}{ban}]
                    return CrewAgent({owner}, {purse})

                def use(self, name, cost):
                    if name not in self.tools:
                        {charge}return "denied"
                    if {dear}:
                        return "broke"
                    self.purse["left"] -= cost
                    return "ok"
        """

    bugs = [
        (PURSE_COPIED, code(purse="dict(self.purse)"),
         "`dict(self.purse)`는 복사본이라서 서브에이전트를 만들 때마다 예산이 새로 생겼습니다. 같은 딕셔너리를 넘겨야 모두가 한 예산을 씁니다.",
         "`dict(self.purse)` is a copy, so each subagent brought a new budget. Hand over the same dict, and all draw on one."),
        (MORE_THAN_THE_PARENT, code(source="wanted"),
         "`wanted`의 이름은 언제나 `wanted`에 있으므로 그 조건은 아무것도 거르지 못했습니다. 부모의 `self.tools`와 맞춰 봐야 합니다.",
         "A name from `wanted` is always in `wanted`, so that test stopped nothing. It must look in the parent's `self.tools`."),
        (PARENT_NARROWED, code(owner="self.tools"),
         "골라낸 목록을 `self.tools`에 대입해서 부모도 도구를 잃었습니다. 지역 변수에 담아 서브에이전트에게만 넘깁니다.",
         "The narrowed list was assigned to `self.tools`, so the parent lost tools too. Keep it in a local, for the subagent alone."),
        (BUDGET_EDGE, code(dear=other_dear),
         f"`{other_dear}` 조건은 경계에 딱 걸린 호출을 반대로 처리했습니다. 문제에 맞는 조건은 `{dear}`입니다.",
         f"`{other_dear}` sent a call right at the edge the wrong way. The task calls for `{dear}`."),
        (REFUSAL_CHARGED, code(fine=other_fine),
         f"허용되지 않은 호출은 {FINES[fine][0]} 끝나야 합니다. 예산은 모두의 것이라서 여기서 틀리면 다른 에이전트의 몫도 달라집니다.",
         f"By the task, a forbidden call {FINES[fine][1]} and ends. The budget is everyone's, so a slip here changes what the others can do."),
    ]
    mistake, starter, *explanation = rng.choice(bugs)

    def after(left, *lines):
        return "\n".join([f'boss = CrewAgent(["find", "read", "pay"], {{"left": {left}}})', *lines])

    return mending(
        task=(
            f"""
            에이전트와 그 아래의 모든 서브에이전트는 예산 `purse["left"]` 하나를 함께 씁니다. `CrewAgent`의 버그 하나를 고치세요.

            - `hire(wanted)`는 새 서브에이전트를 반환합니다. `wanted`는 도구 이름의 리스트입니다. 서브에이전트는 그중 부모(`hire`를 호출한 에이전트)에게도 있는 도구만 `wanted`의 순서대로 받습니다.{ban_ko} 부모의 도구는 바뀌지 않습니다.
            - `use(name, cost)`는 `name`이 그 에이전트에게 없는 도구이면 {FINES[fine][0]} `"denied"`를 반환합니다.
            - 있는 도구라도 {dear_ko} 예산을 쓰지 않고 `"broke"`를 반환합니다. 그 밖에는 {spend_ko} `"ok"`를 반환합니다.
            """,
            f"""
            An agent and all the subagents under it share one budget, `purse["left"]`. Mend the one bug in `CrewAgent`.

            - `hire(wanted)` returns a new subagent. `wanted` is a list of tool names. The subagent gets each of those tools that its parent (the agent that hires it) also has, in the order of `wanted`.{ban_en} The parent's tools do not change.
            - If the agent does not have the tool `name`, `use(name, cost)` {FINES[fine][1]} and returns `"denied"`.
            - If the agent has the tool but {dear_en}, `use` spends nothing and returns `"broke"`. Otherwise `use` {spend_en} and returns `"ok"`.
            """,
        ),
        starter=starter,
        mistake=mistake,
        answer=code(),
        examples=[
            after(9, 'kid = boss.hire(["read", "pay", "mail"])', 'kid.use("read", 3)', 'kid.tools, len(boss.tools), boss.purse["left"]'),
            after(edge, 'boss.use("read", 3)'),
            after(9, 'said = boss.use("read", 3), boss.use("mail", 3)', 'said, boss.purse["left"]'),
        ],
        hidden=[
            after(9, 'kid = boss.hire(["pay", "mail", "read"])', 'kid.tools, kid.hire(["find", "read"]).tools, boss.hire(["read", "find"]).tools, boss.hire([]).tools, boss.tools'),
            after(20, 'kid = boss.hire(["read"])', 'kid.hire(["read"]).use("read", 4), boss.use("pay", 5), kid.use("find", 3), boss.purse, kid.purse'),
            *(after(left, 'boss.use("find", 3), boss.purse') for left in (-1, 0, 1, 3, 4, 5)),
            after(0, 'kid = boss.hire(["read"])', 'boss.purse["left"] = 9', 'kid.use("read", 3), boss.purse, kid.purse'),
            after(0, 'boss.use("mail", 2), boss.use("read", 0), boss.purse'),
        ],
        wrong=[(other, source) for other, source, *_ in bugs if source != starter],
        explanation=explanation,
    )
