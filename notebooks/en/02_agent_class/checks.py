# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 02."""

import re
from contextlib import suppress

from agentlib import say, show_flow
from agentlib.checking import Mistake, NotAttempted, Trial, check
from agentlib.checking.mistakes import NO_ANSWER, NO_SELF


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
    ko=("인스턴스에 아무 속성도 저장되지 않았습니다.", "`name = name`처럼 그냥 변수에 대입한 값은 메서드가 끝나면 사라집니다. 남기려면 앞에 무엇을 붙여야 할까요?"),
    en=("Nothing was stored on the instance.", "`name = name` sets a plain variable, which is gone when the method ends. What goes in front of it to make it stay?"),
)
ATTRIBUTE_MISSING = Mistake(
    "attribute_missing",
    ko=("인스턴스에 빠진 속성이 있습니다.", "초기화 메서드에서 그 속성에 `self.`를 붙여 대입했나요? 철자는 문제와 같은가요?"),
    en=("The instance lacks one of its attributes.", "Does the initialiser assign it, with `self.` in front? Is it spelt as in the task?"),
)
READ_BEFORE_ASSIGNED = Mistake(
    "read_before_assigned",
    ko=("초기화 메서드가 아직 없는 속성을 읽었습니다.", "새 인스턴스는 비어 있습니다. 값을 받을 속성은 `=`의 어느 쪽에 와야 할까요?"),
    en=("The initialiser read an attribute that does not exist yet.", "A new instance is empty. On which side of `=` does the attribute that gets the value go?"),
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
    ko=("메서드를 호출하지 않고 조건에 썼습니다.", "이름만 쓰면 메서드의 답이 아니라 메서드 자체입니다. 실행하려면 뒤에 무엇이 필요한가요?"),
    en=("A method was tested without being called.", "Its name alone is the method itself, not its answer. What has to follow it to make it run?"),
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
    text = str(error)
    if isinstance(error, NameError) and any(f"'{name}'" in text for name in ATTRIBUTES + METHODS):
        return ATTRIBUTE_WITHOUT_SELF
    if isinstance(error, AttributeError):
        if error.name in METHODS:
            return METHOD_MISSING
        if error.name in ("role", "content") and not isinstance(error.obj, dict):
            return PARAMETER_WITH_SELF
        if error.name in ATTRIBUTES:
            return ATTRIBUTE_MISSING if getattr(error.obj, "__dict__", None) else LOCAL_NOT_ATTRIBUTE
    if isinstance(error, TypeError):
        if "'method'" in text:
            return METHOD_NOT_CALLED
        if "'int' object is not callable" in text:
            return METHOD_OVERWRITTEN
        if "should return None" in text:
            return INITIALISER_RETURNS
        if "budget_left() takes 1 positional argument but 2" in text:
            return SELF_PASSED_TWICE
    return None


def why_not_made(error):
    if isinstance(error, AttributeError) and error.name in ATTRIBUTES:
        return READ_BEFORE_ASSIGNED
    if isinstance(error, NameError):
        return None
    if isinstance(error, TypeError) and re.search(r"__init__\(\) (missing|takes|got)", str(error)):
        return WRONG_PARAMETERS
    return why_it_crashed(error)


def make(Agent, arguments, errors=why_not_made):
    """A trial in which `a` has just been made. An error in making it has other causes than a later one."""
    code = getattr(Agent.__init__, "__code__", None)
    has_no_self = code and code.co_varnames[:1] in ((), ("name",))
    made = False

    def crashed(error):
        return NO_SELF if has_no_self else why_it_crashed(error) if made else errors(error)

    trial = Trial(crashed, **{Agent.__name__: Agent})
    trial.run(f"a = {Agent.__name__}({arguments})")
    made = True
    return trial


ARGUMENT_IGNORED = Mistake(
    "argument_ignored",
    ko=("속성에 넘겨받은 값이 들어 있지 않습니다.", "`=`의 오른쪽에는 정해진 값이 아니라 매개변수가 와야 합니다. 기본값은 `def` 줄에만 적습니다."),
    en=("An attribute does not hold the value that was passed in.", "The right of the `=` needs the parameter, not a fixed value. A default belongs on the `def` line only."),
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
    for arguments in (f"{name!r}", f"{name!r}, {limit}", f"max_steps={limit}, name={name!r}"):
        trial = make(Agent, arguments)
        trial.expect("a.name", name, ARGUMENT_IGNORED)
        if arguments == repr(name):
            trial.expect("a.max_steps", 5, WRONG_START)
        else:
            trial.expect("a.max_steps", limit, ARGUMENT_IGNORED)
        trial.expect("a.history", [], WRONG_START)
        trial.expect("a.steps", 0, WRONG_START)
    trial.run(f"b = {Agent.__name__}('Other', 9)")
    trial.expect("a.history is b.history", False, HISTORY_SHARED)
    trial.expect("[a.name, a.max_steps]", [name, limit], ARGUMENT_IGNORED)


STEP_NOT_COUNTED = Mistake(
    "step_not_counted",
    ko=("스텝을 하나씩 세지 못합니다.", "1을 더한 값을 `self.steps`에 다시 저장하나요? 그 일이 `return`보다 먼저인가요?"),
    en=("Steps are not counted one by one.", "Is the count, plus 1, stored back in `self.steps`? Does that happen before the `return`?"),
)
RESET_HAS_NO_EFFECT = Mistake(
    "reset_has_no_effect",
    ko=("`reset`을 불러도 `steps`가 0이 되지 않습니다.", "이름만 쓰고 대입하면 오류 없이 새 변수가 생겼다가 사라집니다. 인스턴스의 속성에 대입하나요?"),
    en=("`reset` does not bring `steps` back to 0.", "Assigning to a bare name quietly makes a new variable, which then vanishes. Do you assign to the instance's attribute?"),
)
COUNT_SHARED = Mistake(
    "count_shared",
    ko=("한 에이전트가 움직이면 다른 에이전트의 `steps`도 바뀝니다.", "점 앞에는 클래스 이름이 아니라, 그 메서드를 부른 인스턴스가 와야 합니다."),
    en=("One agent's step changes another agent's count.", "What goes before the dot is not the class, but the instance that the method was called on."),
)


@check(ko="에이전트마다 자기 스텝을 세고 되돌립니다.", en="Each agent counts and resets its own steps.")
def missing_self(CountingAgent, runs=(2, 1)):
    trial = make(CountingAgent, "")
    trial.run(f"b = {CountingAgent.__name__}()")
    trial.expect("a.steps", 0, WRONG_START)
    for steps in runs:
        for count in range(1, steps + 1):
            trial.expect("a.take_step()", count, STEP_NOT_COUNTED, remember=True)
            trial.expect("a.steps", count, STEP_NOT_COUNTED)
            trial.expect("b.steps", 0, COUNT_SHARED)
        trial.run("a.reset()")
        trial.expect("a.steps", 0, RESET_HAS_NO_EFFECT)


APPEND_RESULT_USED = Mistake(
    "append_result_used",
    ko=("리스트가 있어야 할 자리에 `None`이 있습니다.", "`.append`는 리스트를 그 자리에서 바꾸고 `None`을 돌려줍니다. 그 결과를 대입하거나 쓰고 있지 않나요?"),
    en=("There is a `None` where the list should be.", "`.append` changes the list in place, and gives back `None`. Are you assigning or using that result?"),
)
WRONG_HISTORY = Mistake(
    "wrong_history",
    ko=("`history`가 지금까지 추가한 메시지와 다릅니다.", '앞의 메시지는 그대로 두고, "role"과 "content"를 키로 하는 새 딕셔너리를 `self.history` 끝에 넣으세요.'),
    en=("`history` does not hold the messages that were added.", 'Earlier messages stay, and a new dict with the keys "role" and "content" joins the end of `self.history`.'),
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
def add_message(ChatAgent, turns=(("user", "hi"), ("assistant", "hello"))):
    def crashed(error):
        if "'NoneType' has no len" in str(error):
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
    ko=("`budget_left`가 남은 스텝 수를 반환하지 않습니다.", "부를 때마다 지금의 한도와 지금까지 쓴 스텝으로 계산하세요. 어느 쪽에서 어느 쪽을 빼야 하나요?"),
    en=("`budget_left` does not return the number of steps that remain.", "Work it out at each call, from the limit and the steps used as they are now. Which is taken from which?"),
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
    ko=("예산이 남았는데 스텝을 거절했습니다.", "마지막 한 스텝도 쓸 수 있어야 합니다. 세기 전에 확인하나요?"),
    en=("A step was refused with budget still left.", "The very last step may be used too. Do you ask before you count?"),
)
REFUSED_STEP_COUNTED = Mistake(
    "refused_step_counted",
    ko=("거절한 스텝까지 셌습니다.", "`False`를 반환하는 길에서는 `steps`를 건드리지 않아야 합니다."),
    en=("A refused step was counted.", "The path that returns `False` must leave `steps` alone."),
)
NOT_TRUE_OR_FALSE = Mistake(
    "not_true_or_false",
    ko=("`try_step`이 `True`나 `False`가 아닌 것을 반환합니다.", "두 값은 따옴표 없이, 대문자로 시작해 씁니다."),
    en=("`try_step` returns something other than `True` or `False`.", "They are written with a capital letter and no quotes."),
)


def looked_but_never_called(BudgetAgent):
    """Whether `try_step` fetches `budget_left` and does not call it. This only chooses a failure's message."""
    seen = []

    class Watched(BudgetAgent):
        @property
        def budget_left(self):
            seen.append("looked")
            return lambda: seen.append("called")

    with suppress(Exception):
        Watched(0).try_step()
    return "looked" in seen and "called" not in seen


@check(ko="예산을 끝까지 쓰고, 거기서 멈춥니다.", en="The agent uses all of its budget, and no more.")
def budget_left(BudgetAgent, limit=2, later=((1, 0), (3, 1))):
    """`later` holds new values for `max_steps`, each with how many steps that leaves."""

    def why_wrong_budget(got):
        return None if got is None else NEGATIVE_BUDGET if isinstance(got, int) and got < 0 else WRONG_BUDGET

    def why_wrong_step(got):
        if not isinstance(got, bool):
            return None if got is None else NOT_TRUE_OR_FALSE
        if looked_but_never_called(BudgetAgent):
            return METHOD_NOT_CALLED
        return STEP_OVER_BUDGET if got else STEP_REFUSED

    trial = make(BudgetAgent, limit)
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
    ko=("한도가 너무 작은데도 에이전트가 만들어졌습니다.", "크기를 확인하나요? 출력하거나, `ValueError(...)`를 만들기만 하거나, 직접 잡아 버리면 호출한 쪽은 모릅니다. `raise`로 내보내세요."),
    en=("An agent was made with a limit that is too small.", "Do you test its size? Printing, only making a `ValueError(...)`, or catching it yourself stops nothing. `raise` it to the caller."),
)
ZERO_ACCEPTED = Mistake(
    "zero_accepted",
    ko=("한도가 0인 에이전트가 만들어졌습니다.", "받아 줄 수 있는 가장 작은 값은 얼마인가요? 비교의 경계를 보세요."),
    en=("An agent was made with a limit of 0.", "What is the smallest value allowed? Look at the edge of your comparison."),
)
KIND_NOT_TESTED = Mistake(
    "kind_not_tested",
    ko=("`int`가 아닌 한도를 받아 주었습니다.", "크기만 봐서는 알 수 없습니다. 값을 바꾸지 말고, 어떤 종류인지 물어보세요."),
    en=("A limit that is not an `int` was accepted.", "Its size cannot tell you that. Do not convert the value: ask what kind it is."),
)
COMPARED_TOO_SOON = Mistake(
    "compared_too_soon",
    ko=("숫자가 아닌 값의 크기를 비교하다가 오류가 났습니다.", "종류와 크기 가운데 무엇을 먼저 확인해야 할까요?"),
    en=("The code crashed while comparing something that is not a number.", "Which has to be tested first, the kind or the size?"),
)
WRONG_EXCEPTION = Mistake(
    "wrong_exception",
    ko=("`ValueError`가 아닌 예외가 났습니다.", "거절하는 까닭이 무엇이든 같은 예외를 냅니다. 메시지에 값을 넣을 때는 `+` 대신 f-문자열을 쓰세요."),
    en=("The exception is not a `ValueError`.", "Every refusal raises that same one. To get the value into its message, use an f-string rather than `+`."),
)
VALUE_NOT_IN_MESSAGE = Mistake(
    "value_not_in_message",
    ko=("오류 메시지에 거절한 값이 없습니다.", "중괄호 자리에 값이 채워지려면 따옴표 앞에 무엇이 있어야 하나요?"),
    en=("The error's message does not include the refused value.", "What must stand before the quotes for curly brackets to be filled in?"),
)


@check(ko="올바른 한도는 받고, 잘못된 한도는 만들 때 거절합니다.", en="A good limit is kept, and a bad one is refused at once.")
def bad_limit(CarefulAgent, name="Scout", good=(1, 30), too_small=(-3, 0), not_whole=(2.5, 3.0, "5", None)):
    def refused(error):
        return GOOD_LIMIT_REFUSED if isinstance(error, ValueError) else why_not_made(error)

    for arguments, limit in [(repr(name), 5), *((f"{name!r}, max_steps={limit}", limit) for limit in good)]:
        make(CarefulAgent, arguments, refused).expect("[a.name, a.max_steps]", [name, limit], ARGUMENT_IGNORED)

    for limit in [*too_small, *not_whole]:

        def why(error, limit=limit):
            if error is None:
                return KIND_NOT_TESTED if limit in not_whole else ZERO_ACCEPTED if limit == 0 else ERROR_NOT_RAISED
            if "not supported between" in str(error):
                return COMPARED_TOO_SOON
            return why_not_made(error) or WRONG_EXCEPTION

        trial = Trial(CarefulAgent=CarefulAgent)
        call = f"CarefulAgent({name!r}, {limit!r})"
        error = trial.expect_error(call, ValueError, why)
        if str(limit) not in str(error):
            trial.fail(VALUE_NOT_IN_MESSAGE, call, f"ValueError: ... {limit} ...", f"ValueError: {error}")
