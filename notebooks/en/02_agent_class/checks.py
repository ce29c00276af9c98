# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 02."""

import inspect
import operator
import traceback
from contextlib import suppress

from agentlib import say, show_flow
from agentlib.checking import MISSPELT_INIT, NO_ANSWER, NO_SELF, Mistake, NotAttempted, Trial, check, fails_like


def draw_new_instance():
    show_flow(
        [
            "GiftCard(sample.minji, 45000)",
            say("파이썬이 빈 인스턴스를 만든다", "Python makes an empty instance"),
            say("그것을 self로 넘겨 __init__을 실행한다", "It runs __init__, with that instance as self"),
            say("채워진 인스턴스가 호출의 결과가 된다", "The filled-in instance is the result of the call"),
        ]
    )


LOCAL_NOT_ATTRIBUTE = Mistake(
    "local_not_attribute",
    ko=("인스턴스에 아무 속성도 저장되지 않았습니다.", "인스턴스에 남는 것은 `self.name = name`처럼 `self.`를 붙여 대입한 값뿐입니다. 이 예에서 그런 줄이 실제로 실행되는지 따라가 보세요."),
    en=("Nothing was stored on the instance.", "Only a value assigned through `self.`, as in `self.name = name`, stays on the instance. Follow this example, and see whether such a line runs."),
)
ATTRIBUTE_MISSING = Mistake(
    "attribute_missing",
    ko=("인스턴스에 빠진 속성이 있습니다.", "속성은 문제와 같은 철자로 `self.이름 = ...`이라고 쓴 줄이 실제로 실행되어야 생깁니다. 이 예에서 그런 줄이 실행되는지 따라가 보세요."),
    en=("The instance lacks one of its attributes.", "An attribute exists only once a line `self.something = ...` has run, spelt as in the task. Follow this example, and see whether one does."),
)
READ_BEFORE_ASSIGNED = Mistake(
    "read_before_assigned",
    ko=("초기화 메서드가 아직 없는 속성을 읽었습니다.", "새 인스턴스는 비어 있습니다. `self.이름 = ...`으로 대입하기 전까지 그 값은 `self.`가 없는 매개변수에만 있습니다."),
    en=("The initialiser read an attribute that does not exist yet.", "A new instance is empty. Until `self.something = ...` has run, the value is only in the parameter, with no `self.`."),
)
INITIALISER_RETURNS = Mistake(
    "initialiser_returns",
    ko=("초기화 메서드가 값을 반환합니다.", "인스턴스는 파이썬이 돌려주고, 예외는 `raise`로 냅니다. `__init__`에서는 반환할 것이 없습니다."),
    en=("The initialiser returns a value.", "Python hands the instance back, and an exception needs `raise`. `__init__` has nothing to return."),
)
WRONG_PARAMETERS = Mistake(
    "wrong_parameters",
    ko=("초기화 메서드의 매개변수가 문제와 다릅니다.", "`self` 뒤에는 `name`과 `max_steps`만 옵니다. 생략할 수 있는 쪽에는 무엇이 필요한가요?"),
    en=("The initialiser's parameters are not those in the task.", "Only `name` and `max_steps` follow `self`. What does the one that may be left out need?"),
)
ATTRIBUTE_WITHOUT_SELF = Mistake(
    "attribute_without_self",
    ko=("속성이나 메서드를 이름만으로 썼습니다.", "이름만 쓰면 파이썬은 인스턴스를 찾아보지 않습니다. 누구의 것인지 앞에 적어 주세요."),
    en=("An attribute or a method was used by its bare name.", "Python does not look on the instance for a bare name. Say in front of it whose it is."),
)
PARAMETER_WITH_SELF = Mistake(
    "parameter_with_self",
    ko=("매개변수를 속성처럼 읽었습니다.", "`self.`는 인스턴스에 저장해 둔 것에만 붙입니다. 방금 받은 인자는 이름만으로 씁니다."),
    en=("A parameter was read as if it were an attribute.", "`self.` is for what the instance has stored. An argument that has just come in goes by its bare name."),
)
METHOD_MISSING = Mistake(
    "method_missing",
    ko=("클래스에 메서드 하나가 없습니다.", "철자와 들여쓰기를 보세요. 메서드의 `def`는 모두 클래스 안에서 같은 깊이에 있어야 합니다."),
    en=("The class lacks one of its methods.", "Check its spelling and indentation. Every method's `def` stands at the same depth inside the class."),
)
METHOD_NOT_CALLED = Mistake(
    "method_not_called",
    ko=("메서드를 호출하지 않고 값처럼 썼습니다.", "이름만 쓰면 메서드의 답이 아니라 메서드 자체입니다. 실행하려면 뒤에 무엇이 필요한가요?"),
    en=("A method was used without being called.", "Its name alone is the method itself, not its answer. What has to follow it to make it run?"),
)
METHOD_OVERWRITTEN = Mistake(
    "method_overwritten",
    ko=("메서드가 아니라 숫자를 호출했습니다.", "메서드와 같은 이름의 속성에 대입하면 메서드가 가려집니다. 숫자 속성 뒤에 괄호를 붙이지는 않았는지도 보세요."),
    en=("A number was called as if it were a method.", "Assigning to an attribute with a method's name hides the method. Look, too, for brackets after an attribute that is a number."),
)
SELF_PASSED_TWICE = Mistake(
    "self_passed_twice",
    ko=("메서드를 부르면서 `self`를 한 번 더 넘겼습니다.", "점 앞의 객체는 파이썬이 이미 넘겨 줍니다. 괄호 안에 또 적을 필요가 없습니다."),
    en=("A call to a method passes `self` a second time.", "Python already passes the object before the dot. It does not go in the brackets as well."),
)
ATTRIBUTES = ("name", "max_steps", "history", "steps")
METHODS = ("take_step", "reset", "add_message", "last_said", "budget_left", "try_step")


def why_it_crashed(error):
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    if isinstance(error, UnboundLocalError):
        unassigned = set(frame.f_code.co_varnames) - set(frame.f_locals)
        return ATTRIBUTE_WITHOUT_SELF if unassigned and unassigned <= set(ATTRIBUTES) else None
    if isinstance(error, NameError) and error.name in ATTRIBUTES + METHODS:
        return ATTRIBUTE_WITHOUT_SELF
    if isinstance(error, AttributeError) and type(error.obj).__module__ != "builtins":
        if error.name in METHODS:
            return METHOD_MISSING
        if error.name in ("role", "content") and error.name in frame.f_locals:
            return PARAMETER_WITH_SELF
        if error.name in ATTRIBUTES:
            return ATTRIBUTE_MISSING if getattr(error.obj, "__dict__", None) else LOCAL_NOT_ATTRIBUTE
    return METHOD_OVERWRITTEN if fails_like(error, operator.call, 1) else None


def why_not_made(error: BaseException, Agent: type, *arguments: object, **keywords: object) -> Mistake | None:
    if isinstance(error, AttributeError) and error.name in ATTRIBUTES:
        return READ_BEFORE_ASSIGNED
    if not isinstance(error, TypeError):
        return None
    if Agent.__init__ is object.__init__:
        return MISSPELT_INIT
    try:
        inspect.signature(Agent.__init__).bind(None, *arguments, **keywords)
    except TypeError:
        return WRONG_PARAMETERS
    with suppress(Exception):
        if Agent.__init__(object.__new__(Agent), *arguments, **keywords) is not None:
            return INITIALISER_RETURNS
    return None


def make(Agent, arguments=(), keywords=None, refused=None, later=why_it_crashed):
    """A trial in which `a` has just been made. An error in making it has other causes than a `later` one."""
    code = getattr(Agent.__init__, "__code__", None)
    has_no_self = code and code.co_varnames[:1] in ((), ("name",), ("max_steps",))
    keywords, made = keywords or {}, False

    def crashed(error):
        if has_no_self:
            return NO_SELF
        if made:
            return later(error)
        return refused if isinstance(error, ValueError) else why_not_made(error, Agent, *arguments, **keywords)

    written = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())]
    trial = Trial(crashed, **{Agent.__name__: Agent})
    trial.run(f"a = {Agent.__name__}({', '.join(written)})")
    made = True
    return trial


ARGUMENT_IGNORED = Mistake(
    "argument_ignored",
    ko=("속성에 넘겨받은 값이 들어 있지 않습니다.", "매개변수를 같은 이름의 속성에 그대로 대입하세요. 기본값은 `def` 줄에만 적습니다."),
    en=("An attribute does not hold the value that was passed in.", "Assign each parameter, just as it is, to the attribute of the same name. A default belongs on the `def` line only."),
)
WRONG_START = Mistake(
    "wrong_start",
    ko=("새 에이전트의 처음 값이 다릅니다.", "문제에 나온 처음 값과 비교해 보세요. 빈 리스트는 대괄호로 만듭니다."),
    en=("A new agent starts with a wrong value.", "Compare it with the starting values in the task. An empty list is made with square brackets."),
)
HISTORY_SHARED = Mistake(
    "history_shared",
    ko=("두 에이전트의 `history`가 같은 리스트입니다.", "빈 리스트는 `def` 줄이나 메서드 밖이 아니라 초기화 메서드의 본문에서 만드세요. 까닭은 레슨 03에서 봅니다."),
    en=("Two agents have the same list as their `history`.", "Make the empty list in the initialiser's body, not on its `def` line or outside it. Lesson 03 shows why."),
)


@check(ko="모든 에이전트가 네 속성을 갖추고 시작합니다.", en="Every agent starts with all four attributes.")
def initialiser(Agent, name="Scout", limit=2):
    if isinstance(Agent, type) and not any(map(callable, vars(Agent).values())):
        raise NotAttempted(NO_ANSWER)
    for arguments, keywords in [([name], {}), ([name, limit], {}), ([], {"max_steps": limit, "name": name})]:
        trial = make(Agent, arguments, keywords)
        trial.expect("a.name", name, ARGUMENT_IGNORED)
        if arguments == [name]:
            trial.expect("a.max_steps", 5, WRONG_START)
        else:
            trial.expect("a.max_steps", limit, ARGUMENT_IGNORED)
        trial.expect("a.history", [], WRONG_START)
        trial.expect("a.steps", 0, WRONG_START)
    trial.run(f"b = {Agent.__name__}('Other', 9)")
    trial.expect("a.history is b.history", False, HISTORY_SHARED)
    trial.expect("[a.name, a.max_steps]", [name, limit], ARGUMENT_IGNORED)
    for arguments in ([" jun's ", 0], ["", 50]):
        make(Agent, arguments).expect("[a.name, a.max_steps]", arguments, ARGUMENT_IGNORED)


STEP_NOT_COUNTED = Mistake(
    "step_not_counted",
    ko=("스텝을 하나씩 세지 못합니다.", "1을 더한 값을 `self.steps`에 다시 저장하나요? 그 일이 `return`보다 먼저인가요?"),
    en=("Steps are not counted one by one.", "Is the count, plus 1, stored back in `self.steps`? Does that happen before the `return`?"),
)
COUNT_NOT_RETURNED = Mistake(
    "count_not_returned",
    ko=("스텝은 세지만 반환하는 값이 다릅니다.", "1을 더한 뒤 `steps` 속성에 들어 있는 수를 그대로 반환하세요."),
    en=("The step is counted, but something else is returned.", "Return just the number that the attribute `steps` holds after adding 1."),
)
RESET_HAS_NO_EFFECT = Mistake(
    "reset_has_no_effect",
    ko=("`reset`을 불러도 `steps`가 0이 되지 않습니다.", "`self.steps`가 아닌 이름에 대입하면 오류 없이 다른 변수가 생길 뿐입니다. `reset`은 정확히 어느 이름에 어떤 값을 대입하나요?"),
    en=("`reset` does not bring `steps` back to 0.", "Assigning to any name but `self.steps` quietly makes another variable. Exactly which name does `reset` assign to, and what value?"),
)
COUNT_SHARED = Mistake(
    "count_shared",
    ko=("한 에이전트가 움직이면 다른 에이전트의 `steps`도 바뀝니다.", "점 앞에는 클래스 이름이 아니라, 그 메서드를 부른 인스턴스가 와야 합니다."),
    en=("One agent's step changes another agent's count.", "What goes before the dot is not the class, but the instance that the method was called on."),
)


@check(ko="에이전트마다 자기 스텝을 세고 되돌립니다.", en="Each agent counts and resets its own steps.")
def missing_self(CountingAgent, runs=(2, 1, 0, 6)):
    trial = make(CountingAgent)
    trial.run(f"b = {CountingAgent.__name__}()")
    trial.expect("a.steps", 0, WRONG_START)
    for steps in runs:
        for count in range(1, steps + 1):

            def why(got: object, count: int = count) -> Mistake | None:
                if got is None:
                    return None
                return COUNT_NOT_RETURNED if trial.value("a.steps") == count else STEP_NOT_COUNTED

            trial.expect("a.take_step()", count, why, remember=True)
            trial.expect("a.steps", count, STEP_NOT_COUNTED)
            trial.expect("b.steps", 0, COUNT_SHARED)
        trial.run("a.reset()")
        trial.expect("a.steps", 0, RESET_HAS_NO_EFFECT)
    trial.expect("b.take_step()", 1, COUNT_SHARED, remember=True)
    trial.run(f"a.reset()\nc = {CountingAgent.__name__}()")
    trial.expect("[b.steps, c.steps]", [1, 0], COUNT_SHARED)


APPEND_RESULT_USED = Mistake(
    "append_result_used",
    ko=("리스트가 있어야 할 자리에 `None`이 있습니다.", "`.append`는 리스트를 그 자리에서 바꾸고 `None`을 돌려줍니다. 그 결과를 대입하거나 쓰고 있지 않나요?"),
    en=("There is a `None` where the list should be.", "`.append` changes the list in place, and gives back `None`. Are you assigning or using that result?"),
)
WRONG_HISTORY = Mistake(
    "wrong_history",
    ko=("`history`가 지금까지 추가한 메시지와 다릅니다.", '앞의 메시지는 그대로 두고, 받은 값을 그대로 "role"과 "content"에 담은 새 딕셔너리를 `self.history` 끝에 넣으세요.'),
    en=("`history` does not hold the messages that were added.", 'Earlier messages stay, and a new dict with the "role" and "content", just as given, joins the end of `self.history`.'),
)
WRONG_COUNT = Mistake(
    "wrong_count",
    ko=("`add_message`가 메시지 수를 반환하지 않습니다.", "방금 추가한 것까지 센 리스트의 길이를 반환하세요."),
    en=("`add_message` does not return the number of messages.", "Return the length of the list, counting the one just added."),
)
EMPTY_NOT_HANDLED = Mistake(
    "empty_not_handled",
    ko=("메시지가 없을 때 `None`을 반환하지 않습니다.", "빈 리스트에는 마지막 항목이 없습니다. 꺼내기 전에 확인하나요? `None`에는 따옴표를 붙이지 않습니다."),
    en=("With no messages, the result is not `None`.", "An empty list has no last item. Do you test for that first? `None` takes no quotes."),
)
WRONG_LAST = Mistake(
    "wrong_last",
    ko=("`last_said`가 마지막 메시지의 내용을 반환하지 않습니다.", "두 번 꺼내야 합니다. 리스트에서 마지막 메시지를, 그 메시지에서 내용을 꺼내세요."),
    en=("`last_said` does not return the last message's content.", "It takes two look-ups: the last message from the list, and then the content from that message."),
)
ASKING_CHANGES_STATE = Mistake(
    "asking_changes_state",
    ko=("물어보기만 했는데 에이전트의 상태가 바뀌었습니다.", "이 메서드는 속성을 읽기만 해야 합니다. 몇 번을 불러도 답이 같아야 합니다."),
    en=("Just asking changed the agent's state.", "This method should only read attributes. Calling it twice must give the same answer twice."),
)


@check(ko="에이전트가 자기 대화를 기억합니다.", en="The agent remembers its own conversation.")
def add_message(ChatAgent, turns=(("user", "hi"), ("user", "hi"), ("assistant", " Hello "), ("Tool", ""), ("user", "hi"), ("user", "bye"))):
    def crashed(error):
        if fails_like(error, len, None):
            return APPEND_RESULT_USED
        return WRONG_LAST if isinstance(error, IndexError) else why_it_crashed(error)

    messages = [dict(role=role, content=content) for role, content in turns]
    # All the adding comes first, so that it can be checked before `last_said` is written.
    for asking in (False, True):
        trial = Trial(crashed, ChatAgent=ChatAgent)
        trial.run("a, b = ChatAgent(), ChatAgent()")
        for count, (role, content) in enumerate(turns, 1):

            def why_wrong_count(got, trial=trial, count=count):
                if got is None:
                    return None
                return WRONG_COUNT if trial.value("a.history") == messages[:count] else WRONG_HISTORY

            trial.expect(f"a.add_message({role!r}, {content!r})", count, why_wrong_count, remember=True)
            trial.expect("a.history", messages[:count], WRONG_HISTORY)
            trial.expect("b.history", [], HISTORY_SHARED)
            if asking:
                trial.expect("a.last_said()", content, WRONG_LAST, remember=True)
                trial.expect("a.history", messages[:count], ASKING_CHANGES_STATE)

    trial = Trial(lambda error: why_it_crashed(error) or EMPTY_NOT_HANDLED, ChatAgent=ChatAgent)
    trial.run("a = ChatAgent()")
    trial.expect("a.last_said()", None, EMPTY_NOT_HANDLED, remember=True)
    trial.expect("a.history", [], ASKING_CHANGES_STATE)


WRONG_BUDGET = Mistake(
    "wrong_budget",
    ko=("`budget_left`가 남은 스텝 수를 반환하지 않습니다.", "부를 때마다 한도에서 쓴 스텝을 빼서 계산하고, 그 값이 음수일 때만 0을 반환하세요."),
    en=("`budget_left` does not return the number of steps that remain.", "At each call, it is the limit less the steps used. Only a negative result becomes 0."),
)
NEGATIVE_BUDGET = Mistake(
    "negative_budget",
    ko=("남은 예산이 음수입니다.", "쓴 스텝이 한도보다 많을 때는 무엇을 반환해야 하나요?"),
    en=("The budget that is left is negative.", "What should come back when more steps have been used than the limit allows?"),
)
STEP_OVER_BUDGET = Mistake(
    "step_over_budget",
    ko=("예산이 없는데 스텝을 허락했습니다.", "남은 예산이 딱 0일 때, 그리고 이미 한도를 넘었을 때 조건이 어떻게 되는지 따져 보세요."),
    en=("A step was allowed with no budget left.", "Try your condition with exactly 0 left, and with the limit already passed."),
)
STEP_REFUSED = Mistake(
    "step_refused",
    ko=("예산이 남았는데 스텝을 거절했습니다.", "한 스텝이라도 남았으면 `True`여야 합니다. 조건이 거꾸로이거나, 세고 나서 확인하지는 않나요?"),
    en=("A step was refused with budget still left.", "Even one step left must give `True`. Is the condition the right way round, and do you ask before you count?"),
)
REFUSED_STEP_COUNTED = Mistake(
    "refused_step_counted",
    ko=("거절한 스텝까지 셌습니다.", "`False`를 반환할 때는 `steps`를 건드리지 않아야 합니다."),
    en=("A refused step was counted.", "The path that returns `False` must leave `steps` alone."),
)
NOT_TRUE_OR_FALSE = Mistake(
    "not_true_or_false",
    ko=("`try_step`이 `True`나 `False`가 아닌 것을 반환합니다.", "두 값은 따옴표 없이, 대문자로 시작해 씁니다."),
    en=("`try_step` returns something other than `True` or `False`.", "They are written with a capital letter and no quotes."),
)


def why_not_asked(BudgetAgent: type) -> Mistake | None:
    """Watches how `try_step` uses `budget_left`. This only chooses a failure's message."""
    seen = []

    class Watched(BudgetAgent):
        @property
        def budget_left(self):
            seen.append("looked")
            return lambda *arguments: seen.append("passed self" if arguments == (self,) else "called")

    with suppress(Exception):
        Watched(0).try_step()
    if "passed self" in seen:
        return SELF_PASSED_TWICE
    return METHOD_NOT_CALLED if set(seen) == {"looked"} else None


@check(ko="예산을 끝까지 쓰고, 거기서 멈춥니다.", en="The agent uses all of its budget, and no more.")
def budget_left(BudgetAgent, limit=2, later=((1, 0), (3, 1), (0, 0), (7, 4))):
    """`later` holds new values for `max_steps`, each with how many steps that leaves."""

    def why_wrong_budget(got):
        return None if got is None else NEGATIVE_BUDGET if got == max_steps - used else WRONG_BUDGET

    def crashed(error: Exception) -> Mistake | None:
        return (isinstance(error, TypeError) and why_not_asked(BudgetAgent)) or why_it_crashed(error)

    def why_wrong_step(got):
        if not isinstance(got, bool):
            return None if got is None else NOT_TRUE_OR_FALSE
        return why_not_asked(BudgetAgent) or (STEP_OVER_BUDGET if got else STEP_REFUSED)

    trial = make(BudgetAgent, [limit], later=crashed)
    used = 0
    for phase, (max_steps, remaining) in enumerate([(limit, limit), *later]):
        if phase:
            trial.run(f"a.max_steps = {max_steps}")
        for left in range(remaining, -1, -1):
            trial.expect("a.budget_left()", left, why_wrong_budget, remember=left == limit)
            trial.expect("[a.steps, a.max_steps]", [used, max_steps], ASKING_CHANGES_STATE)
            trial.expect("a.try_step()", left > 0, why_wrong_step, remember=True)
            used += left > 0
            trial.expect("[a.steps, a.max_steps]", [used, max_steps], STEP_NOT_COUNTED if left else REFUSED_STEP_COUNTED)


GOOD_LIMIT_REFUSED = Mistake(
    "good_limit_refused",
    ko=("올바른 한도를 거절했습니다.", "1 이상의 정수는 1까지 포함해 모두 받아야 합니다. `raise` 위의 조건은 잘못된 값일 때만 참인가요?"),
    en=("A good limit was refused.", "Every whole number from 1 upwards is fine. Is the condition above your `raise` true only for bad values?"),
)
ERROR_NOT_RAISED = Mistake(
    "error_not_raised",
    ko=("잘못된 한도를 주어도 `ValueError`가 나지 않습니다.", "`raise`하는 줄이 실행되나요? 출력하거나, `ValueError(...)`를 만들기만 하거나, 직접 잡아 버리면 호출한 쪽은 알 수 없습니다."),
    en=("No bad limit raises `ValueError`.", "Does a `raise` ever run? Printing, only making a `ValueError(...)`, or catching it yourself stops nothing."),
)
SMALL_LIMIT_ACCEPTED = Mistake(
    "small_limit_accepted",
    ko=("한도가 너무 작은데도 에이전트가 만들어졌습니다.", "1보다 작은 정수는 모두 거절해야 합니다. 조건에 그 값을 넣어 따져 보세요."),
    en=("An agent was made with a limit that is too small.", "Every whole number below 1 must be refused. Work through your condition with this one."),
)
BOTH_FAULTS_NEEDED = Mistake(
    "both_faults_needed",
    ko=("종류와 크기가 둘 다 틀렸을 때만 거절합니다.", "하나만 틀려도 거절해야 합니다. `and`와 `or`는 어떻게 다른가요?"),
    en=("A limit is refused only when its kind and its size are both wrong.", "Either fault is enough by itself. How does `or` differ from `and`?"),
)
ZERO_ACCEPTED = Mistake(
    "zero_accepted",
    ko=("한도가 0인 에이전트가 만들어졌습니다.", "받아 줄 수 있는 가장 작은 값은 얼마인가요? 비교의 경계를 보세요."),
    en=("An agent was made with a limit of 0.", "What is the smallest value allowed? Look at the edge of your comparison."),
)
KIND_NOT_TESTED = Mistake(
    "kind_not_tested",
    ko=("`int`가 아닌 한도를 받아 주었습니다.", "받은 그대로의 값이 `int`일 때만 통과해야 합니다. 정수로 바꿀 수 있는 실수나 문자열도 `int`는 아닙니다."),
    en=("A limit that is not an `int` was accepted.", "Only a value that is an `int` as it came may pass. A float or a string is not one, even if it could be converted."),
)
COMPARED_TOO_SOON = Mistake(
    "compared_too_soon",
    ko=("숫자가 아닌 값의 크기를 비교하다가 오류가 났습니다.", "`int`가 아닌 값은 크기를 비교하기 전에 모두 거절해야 합니다."),
    en=("The code crashed while comparing something that is not a number.", "Everything that is not an `int` must be refused before its size is looked at."),
)
WRONG_EXCEPTION = Mistake(
    "wrong_exception",
    ko=("`ValueError`가 아닌 예외가 났습니다.", "거절하는 까닭이 무엇이든 같은 예외를 냅니다. 일부러 낸 예외가 아니라면 오류 메시지부터 읽어 보세요."),
    en=("The exception is not a `ValueError`.", "Every refusal raises that same one. If you did not mean to raise this one, start with what it says."),
)
ADDED_TO_TEXT = Mistake(
    "added_to_text",
    ko=("문자열에 문자열이 아닌 값을 `+`로 이으려 했습니다.", "메시지에 값을 넣을 때는 f-문자열을 쓰세요."),
    en=("`+` cannot join a string to something that is not one.", "Use an f-string to get the value into the message."),
)
MISSING_F = Mistake(
    "missing_f",
    ko=("오류 메시지의 중괄호가 값으로 바뀌지 않았습니다.", "중괄호 자리에 값이 채워지려면 따옴표 앞에 무엇이 있어야 하나요?"),
    en=("The curly brackets in the error's message were not filled in.", "What must stand before the quotes for that to happen?"),
)
VALUE_NOT_IN_MESSAGE = Mistake(
    "value_not_in_message",
    ko=("오류 메시지에 거절한 값이 없습니다.", "`raise`하는 곳마다 f-문자열로 `max_steps`의 값을 넣으세요."),
    en=("The error's message does not include the refused value.", "At every `raise`, use an f-string to put in the value of `max_steps`."),
)


@check(ko="올바른 한도는 받고, 잘못된 한도는 만들 때 거절합니다.", en="A good limit is kept, and a bad one is refused at once.")
def bad_limit(CarefulAgent, name="Scout", good=(1, 2, 3000), too_small=(-3, 0, -1), not_whole=(2.5, 3.0, "5", None, 0.25, "many", [3])):
    def refuses(limit: object) -> bool:
        try:
            CarefulAgent(name, limit)
        except Exception as error:
            return isinstance(error, ValueError)
        return False

    def why_accepted(limit: object) -> Mistake:
        if not any(map(refuses, [*too_small, *not_whole, -0.5])):
            return ERROR_NOT_RAISED
        if refuses(-0.5) and not refuses(-1) and not refuses(1.5):
            return BOTH_FAULTS_NEEDED
        if not isinstance(limit, int):
            return KIND_NOT_TESTED
        return ZERO_ACCEPTED if limit == 0 and refuses(-1) else SMALL_LIMIT_ACCEPTED

    for keywords in [{}, *({"max_steps": limit} for limit in good)]:
        trial = make(CarefulAgent, [name], keywords, refused=GOOD_LIMIT_REFUSED)
        trial.expect("[a.name, a.max_steps]", [name, keywords.get("max_steps", 5)], ARGUMENT_IGNORED)

    for limit in [*too_small, *not_whole]:

        def why(error, limit=limit):
            if error is None:
                return why_accepted(limit)
            comparisons = (operator.lt, operator.le, operator.gt, operator.ge)
            if any(fails_like(error, compare, *pair) for compare in comparisons for pair in [(limit, 1), (1, limit)]):
                return COMPARED_TOO_SOON
            if fails_like(error, operator.add, "", limit):
                return ADDED_TO_TEXT
            return why_not_made(error, CarefulAgent, name, limit) or WRONG_EXCEPTION

        trial = Trial(CarefulAgent=CarefulAgent)
        call = f"CarefulAgent({name!r}, {limit!r})"
        error = trial.expect_error(call, ValueError, why)
        if str(limit) not in str(error):
            mistake = MISSING_F if "{max_steps" in str(error) else VALUE_NOT_IN_MESSAGE
            trial.fail(mistake, call, f"ValueError: ... {limit} ...", f"ValueError: {error}")
