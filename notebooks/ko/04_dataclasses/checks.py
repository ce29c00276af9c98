# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 04."""

import dataclasses
import json
import operator
import re

from agentlib import say
from agentlib.checking import NO_SELF, Mistake, Trial, check, explain_error, fails_like, judge, same

WRONG_START = Mistake(
    "wrong_start",
    ko=("새 에이전트가 스텝 0과 빈 대화 기록으로 시작하지 않습니다.", "초기화 메서드는 처음 주어진 그대로 두세요."),
    en=("A new agent does not start with no steps and an empty history.", "Keep the initialiser as it was given."),
)
REPR_NOT_FOUND = Mistake(
    "repr_not_found",
    ko=("파이썬이 `__repr__`을 찾지 못해 메모리 주소를 보여 줍니다.", "철자와 들여쓰기를 보세요. 밑줄은 앞뒤에 두 개씩이고, `__str__`로는 대신할 수 없습니다."),
    en=("Python found no `__repr__`, so it shows a memory address.", "Check its spelling and indentation. It has two underscores on each side, and `__str__` is no substitute."),
)
REPR_NOT_RETURNED = Mistake(
    "repr_not_returned",
    ko=("`__repr__`이 문자열을 반환하지 않습니다.", "화면에 보여 주는 일은 파이썬이 합니다. `print`하지 말고 문자열 하나를 `return`하세요."),
    en=("`__repr__` does not return a string.", "Python does the showing. Do not `print` the text: `return` it, as one string."),
)
MISSING_F = Mistake(
    "missing_f",
    ko=("중괄호가 값으로 바뀌지 않고 그대로 나옵니다.", "여는 따옴표 앞에 어떤 글자가 있어야 중괄호가 채워지나요?"),
    en=("The braces came out as they are, not as values.", "Which letter before the opening quote makes Python fill them in?"),
)
NAME_UNQUOTED = Mistake(
    "name_unquoted",
    ko=("이름에 따옴표가 없습니다.", "f-문자열은 문자열을 따옴표 없이 넣습니다. 값의 repr을 넣으려면 뒤에 무엇을 붙이나요?"),
    en=("The name has no quotes.", "An f-string puts a string in bare. What goes after a value to get its repr?"),
)
QUOTED_BY_HAND = Mistake(
    "quoted_by_hand",
    ko=("이름의 따옴표를 직접 붙였습니다.", "알맞은 따옴표는 이름에 든 글자에 따라 다릅니다. 파이썬이 고르게 하세요."),
    en=("The quotes round the name were put in by hand.", "The right quotes depend on what is in the name. Let Python choose them."),
)
HISTORY_NOT_COUNTED = Mistake(
    "history_not_counted",
    ko=("메시지의 수 대신 대화 기록이 통째로 나옵니다.", "대화가 길어져도 repr은 한 줄이어야 합니다. 개수만 세세요."),
    en=("The whole history is shown, in place of the number of messages.", "A repr should stay short however long the chat gets. Just count them."),
)
STALE_REPR = Mistake(
    "stale_repr",
    ko=("repr의 형식은 맞지만, 이 에이전트의 현재 값이 아닙니다.", "네 자리에 각각 어느 속성이 들어가야 하나요? 모두 `__repr__`이 호출될 때마다 `self`에서 읽어야 합니다."),
    en=("The repr has the right form, but not this agent's current values.", "Which attribute belongs in each of the four places? Read each from `self` whenever `__repr__` is called."),
)
REPR_FORMAT = Mistake(
    "repr_format",
    ko=("repr의 형식이 문제의 예와 다릅니다.", "단어, 쉼표, 공백, 괄호를 한 글자씩 비교해 보세요."),
    en=("The repr does not have the form of the example.", "Compare the words, commas, spaces and brackets, one character at a time."),
)


@check(ko="에이전트가 자기의 현재 상태를 말합니다.", en="The agent tells its current state.")
def agent_repr(Agent, name=None, max_steps=8, steps=2, messages=1):
    visible = [("Jun's helper", 8, 2, 1), (' 준 "B"\\', 0, 7, 4), ("", 20, 5, 0)]
    for state in visible if name is None else [(name, max_steps, steps, messages)]:
        try_repr(Agent, *state)


def try_repr(Agent, name, max_steps, steps, messages):
    def crashed(error):
        code = getattr(Agent.__repr__, "__code__", None)
        if not (isinstance(error, TypeError) and code):
            return None
        if not code.co_argcount:
            return NO_SELF
        try:
            return None if isinstance(trial.names["a"].__repr__(), str) else REPR_NOT_RETURNED
        except Exception:
            return None

    def expect_repr(name, *numbers):
        expected = "Agent(name=" + repr(name) + ", steps={}/{}, msgs={})".format(*numbers)

        def why(got):
            if Agent.__repr__ is object.__repr__:
                return REPR_NOT_FOUND
            if "{self." in got:
                return MISSING_F
            if "msgs=[" in got:
                return HISTORY_NOT_COUNTED
            if got == expected.replace(repr(name), name, 1):
                return NAME_UNQUOTED
            if got in [expected.replace(repr(name), quote + name + quote, 1) for quote in "'\""]:
                return QUOTED_BY_HAND
            return STALE_REPR if re.fullmatch(r"Agent\(name=['\"].*['\"], steps=\d+/\d+, msgs=\d+\)", got) else REPR_FORMAT

        trial.expect("repr(a)", expected, why)

    trial = Trial(crashed, Agent=Agent)
    trial.run('a = Agent("Scout")')
    trial.expect("(a.steps, a.history)", (0, []), WRONG_START)
    expect_repr("Scout", 0, 5, 0)
    trial.run(f"a.steps = {steps}")
    for count in range(messages):
        message = {"role": "assistant", "content": ""} if count % 2 else {"role": "user", "content": "hi"}
        trial.run(f"a.history.append({message!r})")
    expect_repr("Scout", steps, 5, messages)
    trial = Trial(crashed, Agent=Agent)
    trial.run(f"a = Agent({name!r}, max_steps={max_steps})")
    trial.expect("(a.steps, a.history)", (0, []), WRONG_START)
    expect_repr(name, 0, max_steps, 0)
    # The task does not say under which names these two are kept.
    if {"name", "max_steps"} <= set(trial.value("getattr(a, '__dict__', ())")):
        trial.run(f'a.name, a.max_steps = "Pilot", {max_steps + 1}')
        expect_repr("Pilot", 0, max_steps + 1, 0)


ASSUMED_FIELD_REFUSED = Mistake(
    "assumed_field_refused",
    ko=("데이터클래스가 이 딕셔너리를 거부한다고 보았습니다.", "데이터클래스가 거부하는 것은 필드의 기본값뿐입니다. 이 줄은 필드인가요?"),
    en=("You expected the dataclass to refuse this dict.", "It refuses only a field's default. Is this line a field?"),
)
ASSUMED_FIELD_COPIED = Mistake(
    "assumed_field_copied",
    ko=("타입 표기가 없어도 인스턴스마다 딕셔너리가 생긴다고 보았습니다.", "`LeakyParcel`의 그림에 리스트가 몇 개였는지 다시 보세요."),
    en=("You gave each instance a dict, though there is no annotation.", "Look again at how many lists the picture of `LeakyParcel` has."),
)
ASSUMED_CLASS_VARIABLE_FAILS = Mistake(
    "assumed_class_variable_fails",
    ko=("초기화 메서드가 이 줄 때문에 실패한다고 보았습니다.", "초기화 메서드는 필드만 다룹니다. 필드가 아닌 이름은 무엇이 되나요?"),
    en=("You expected the initialiser to trip over this line.", "It deals with fields only. What becomes of a name that is no field?"),
)
ASSUMED_LITERAL_SHARED = Mistake(
    "assumed_literal_shared",
    ko=("보통의 클래스였다면 그렇게 공유됩니다.", "이 줄은 데이터클래스의 필드입니다. 위의 `Box`는 어떻게 되었나요?"),
    en=("In an ordinary class it would indeed be shared.", "This line is a field of a dataclass. What happened to `Box` above?"),
)
ASSUMED_LITERAL_COPIED = Mistake(
    "assumed_literal_copied",
    ko=("데이터클래스가 기본값을 인스턴스마다 복사해 준다고 보았습니다.", "복사는 하지 않습니다. 비어 있든 아니든 가변 객체인 기본값을 만나면 어떻게 하나요?"),
    en=("You expected the dataclass to copy the default for each instance.", "It copies nothing. What does it do about a mutable default, empty or not?"),
)
ASSUMED_LATE_REFUSAL = Mistake(
    "assumed_late_refusal",
    ko=("오류는 나지만 그때가 아닙니다.", "위의 `Box` 셀은 인스턴스를 하나라도 만들었나요?"),
    en=("There is an error, but not at that moment.", "Did the `Box` cell above ever make an instance?"),
)
ASSUMED_FACTORY_ONCE = Mistake(
    "assumed_factory_once",
    ko=("`default_factory`가 한 번만 호출된다고 보았습니다.", "`Parcel`의 그림에 리스트가 몇 개였는지 다시 보세요."),
    en=("You let the factory be called only once.", "Look again at how many lists the picture of `Parcel` has."),
)
ASSUMED_FACTORY_REFUSED = Mistake(
    "assumed_factory_refused",
    ko=("이 줄이 가변 기본값이라서 거부된다고 보았습니다.", "괄호 없는 `dict`는 딕셔너리인가요, 딕셔너리를 만드는 방법인가요?"),
    en=("You expected this to be refused as a mutable default.", "Is `dict`, with no brackets, a dict or a way to make one?"),
)
ASSUMED_DICT_NOT_CALLABLE = Mistake(
    "assumed_dict_not_callable",
    ko=("`dict`를 호출하면 오류가 난다고 보았습니다.", "새 셀에서 `dict()`를 실행해 보세요."),
    en=("You expected calling `dict` to fail.", "Try `dict()` in a new cell."),
)
ASSUMED_FACTORY_CALLED_EARLY = Mistake(
    "assumed_factory_called_early",
    ko=("오류는 나지만 그때가 아닙니다.", "클래스를 정의할 때는 `default_factory`를 받아 두기만 합니다. 처음 쓰는 때는 언제인가요?"),
    en=("There is an error, but not at that moment.", "Defining the class only stores the factory. When is it first used?"),
)
ASSUMED_FACTORY_IS_DEFAULT = Mistake(
    "assumed_factory_is_default",
    ko=("`default_factory`에 준 것이 그대로 기본값이 된다고 보았습니다.", "기본값은 그것을 호출한 결과입니다. 이미 만들어진 딕셔너리를 호출할 수 있나요?"),
    en=("You let the factory itself be the default.", "The default is what comes of calling it. Can a ready-made dict be called?"),
)
ASSUMED_FACTORY_COPIED = Mistake(
    "assumed_factory_copied",
    ko=("`{}`와 `dict`를 같은 것으로 보았습니다.", "`default_factory`에 준 것은 뒤에 괄호를 붙여 호출됩니다. 둘 다 호출할 수 있나요?"),
    en=("You took `{}` and `dict` for the same thing.", "A factory gets called, as if brackets were put after it. Can both be called?"),
)


@check(ko="어떤 기본값이 거부되고, 공유되고, 새로 만들어지는지 가려냈습니다.", en="You can tell which defaults are refused, shared or made afresh.")
def literal_default(line_a, line_b, line_c, line_d, line_e):
    choices = ["class_error", "call_error", "shared", "separate"]
    literal = {"call_error": ASSUMED_LATE_REFUSAL, "shared": ASSUMED_LITERAL_SHARED, "separate": ASSUMED_LITERAL_COPIED}
    judge("line_a", line_a, choices, {"class_error": ASSUMED_FIELD_REFUSED, "call_error": ASSUMED_CLASS_VARIABLE_FAILS, "separate": ASSUMED_FIELD_COPIED})
    judge("line_b", line_b, choices, literal)
    judge("line_c", line_c, choices, {"class_error": ASSUMED_FACTORY_REFUSED, "call_error": ASSUMED_DICT_NOT_CALLABLE, "shared": ASSUMED_FACTORY_ONCE})
    judge("line_d", line_d, choices, literal)
    judge("line_e", line_e, choices, {"class_error": ASSUMED_FACTORY_CALLED_EARLY, "shared": ASSUMED_FACTORY_IS_DEFAULT, "separate": ASSUMED_FACTORY_COPIED})


LITERAL_DEFAULT = Mistake(
    "literal_default",
    ko=("필드의 기본값이 리스트나 딕셔너리라서 클래스가 만들어지지 않았습니다.", "그 하나를 모든 인스턴스가 함께 쓰게 됩니다. `field`에 새것을 만드는 방법을 알려 주세요."),
    en=("A field's default is a list or a dict, so the class was refused.", "Every instance would share that one object. Tell `field` how to make a new one."),
)
NO_ANNOTATION = Mistake(
    "no_annotation",
    ko=("타입 표기가 없어서 필드가 되지 못한 이름이 있습니다.", "데이터클래스는 뒤에 콜론과 자료형이 붙은 이름만 필드로 칩니다. 기본값이 있어도 마찬가지입니다."),
    en=("A name has no annotation, so it is not a field.", "A dataclass counts only the names that have a colon and a type after them, default or no default."),
)
REQUIRED_AFTER_DEFAULT = Mistake(
    "required_after_default",
    ko=("기본값이 없는 필드가 기본값이 있는 필드 뒤에 왔습니다.", "필드는 적은 순서대로 매개변수가 됩니다. 순서가 바뀌었거나 기본값을 빠뜨리지 않았나요?"),
    en=("A required field comes after one that has a default.", "Fields become parameters, in the order written. Is one out of place, or has it lost its default?"),
)
FACTORY_NOT_CALLABLE = Mistake(
    "factory_not_callable",
    ko=("`default_factory`에 이미 만들어진 객체를 주었습니다.", "호출하면 새것이 나오는 것을 주어야 합니다. 괄호 없이 자료형의 이름만 쓰세요."),
    en=("`default_factory` was given a ready-made object.", "It needs something to call for a new one. Give the name of the type, with no brackets of any kind."),
)
NO_DECORATOR = Mistake(
    "no_decorator",
    ko=("데이터클래스가 아닙니다.", "타입 표기만으로는 메서드가 생기지 않습니다. `class` 바로 위에 어떤 줄이 있어야 하나요?"),
    en=("This is not a dataclass.", "Annotations alone write no methods. Which line belongs just above `class`?"),
)
WRONG_FIELDS = Mistake(
    "wrong_fields",
    ko=("필드의 이름이나 순서가 문제와 다릅니다.", "순서가 다르면 인자가 엉뚱한 필드에 들어갑니다. 문제와 한 줄씩 비교해 보세요."),
    en=("The names or the order of the fields differ from the task.", "In another order, arguments land in the wrong fields. Compare them with the task, line by line."),
)
WRONG_DEFAULT = Mistake(
    "wrong_default",
    ko=("인자를 생략한 필드가 문제에서 정한 기본값을 받지 못합니다.", '`None`, `""`, `[]`, `{}`는 모두 다른 값입니다. 필드마다 문제의 기본값과 비교해 보세요.'),
    en=("A field that is left out does not get the default that the task gives.", '`None`, `""`, `[]` and `{}` are all different values. Compare each default with the task.'),
)
NEEDLESS_DEFAULT = Mistake(
    "needless_default",
    ko=("꼭 주어야 하는 필드를 생략해도 객체가 만들어집니다.", "기본값이 있으면 깜빡한 인자가 조용히 넘어갑니다. 그런 필드에는 타입 표기만 쓰세요."),
    en=("A required field can be left out.", "A default lets a forgotten argument slip by. Give such a field an annotation and nothing more."),
)
FACTORY_SHARES = Mistake(
    "factory_shares",
    ko=("두 인스턴스가 기본값 하나를 함께 씁니다.", "`default_factory`는 호출될 때마다 새 객체를 만들어야 합니다."),
    en=("Two instances share one default.", "A `default_factory` must make a new object each time that it is called."),
)
VALUE_LOST = Mistake(
    "value_lost",
    ko=("넘겨준 값이 필드에 그대로 들어가지 않습니다.", "기본값은 인자를 생략했을 때만 씁니다. 필드를 덮어쓰는 메서드가 있나요?"),
    en=("A value that was passed in is not what the field holds.", "A default is only for an argument that is left out. Does a method overwrite the field?"),
)
NOT_COMPARED = Mistake(
    "not_compared",
    ko=("`==`가 필드의 내용을 비교하지 않습니다.", "비교하는 메서드는 데이터클래스가 써 줍니다. 끄거나 바꾸지 않았나요?"),
    en=("`==` does not compare the fields.", "A dataclass writes that method for you. Did you switch it off, or replace it?"),
)


def refusal(annotations: dict[str, type], body: dict[str, object]) -> str:
    """A pattern for the running Python's own words when it refuses such a dataclass, whatever its fields are called."""
    try:
        dataclasses.dataclass(type("Probe", (), {"__annotations__": annotations, **body}))
    except (TypeError, ValueError) as error:
        return re.sub(r"probe_\w+", r"\\w+", re.escape(f"{type(error).__name__}: {error}"))
    return "(?!)"


explain_error(refusal({"probe_a": list}, {"probe_a": []}), LITERAL_DEFAULT)
explain_error(refusal({"probe_a": dict}, {"probe_a": {}}), LITERAL_DEFAULT)
explain_error(refusal({"probe_a": int, "probe_b": int}, {"probe_a": 0}), REQUIRED_AFTER_DEFAULT)
explain_error(refusal({}, {"probe_a": dataclasses.field()}), NO_ANNOTATION)
# A field's name alone on its line is read as a variable.
explain_error(r"^NameError: .*'(name|ok|output|meta|order_id|priority|notes)'", NO_ANNOTATION)


def call_text(name, values):
    return f"{name}({', '.join(map(repr, values))})"


def try_dataclass(name, answer, fields, defaults, values):
    """`defaults` belong to the last of the `fields`, and the very last is a list or a dict."""

    def crashed(error):
        if not isinstance(error, TypeError):
            return None
        optional, missing = dataclasses.fields(answer)[-len(defaults) :], dataclasses.MISSING
        if any(field.default is missing and field.default_factory is missing for field in optional):
            return WRONG_DEFAULT
        factories = [field.default_factory for field in optional if field.default_factory is not missing]
        return None if all(map(callable, factories)) else FACTORY_NOT_CALLABLE

    def contents(variable):
        return "[" + ", ".join(f"{variable}.{field}" for field in fields) + "]"

    trial = Trial(crashed, **{name: answer})
    if not (isinstance(answer, type) and dataclasses.is_dataclass(answer)):
        trial.fail(NO_DECORATOR, name, say("데이터클래스", "a dataclass"), repr(answer))
    found = [field.name for field in dataclasses.fields(answer)]
    if found != fields:
        unannotated = any(field not in found and hasattr(answer, field) for field in fields)
        trial.fail(NO_ANNOTATION if unannotated else WRONG_FIELDS, say(f"{name}의 필드", f"the fields of {name}"), repr(fields), repr(found))

    required = list(values[: -len(defaults)])
    trial.run(f"a = {call_text(name, required)}")
    trial.run(f"b = {call_text(name, required)}")
    trial.expect(contents("a"), required + defaults, WRONG_DEFAULT)
    trial.expect(f"a.{fields[-1]} is b.{fields[-1]}", False, FACTORY_SHARES)

    trial = Trial(crashed, **{name: answer})
    trial.expect_error(call_text(name, required[:-1]), TypeError, NEEDLESS_DEFAULT)
    trial.run(f"a = {call_text(name, values)}")
    trial.expect(contents("a"), list(values), VALUE_LOST)
    trial.run(f"b = {name}({', '.join(f'{field}={value!r}' for field, value in zip(fields, values, strict=True))})")
    trial.expect(contents("b"), list(values), VALUE_LOST)
    return trial


@check(ko="세 이름이 모두 필드이고, 메모는 접수 건마다 따로입니다.", en="All three names are fields, and each complaint has its own notes.")
def missing_annotation(Complaint, values=("A-1001", 3, ["called"])):
    try_dataclass("Complaint", Complaint, ["order_id", "priority", "notes"], [1, []], values)
    try_dataclass("Complaint", Complaint, ["order_id", "priority", "notes"], [1, []], ("", 0, []))


@check(ko="네 필드가 제자리에 있고, `meta`는 결과마다 따로입니다.", en="The four fields are in place, and each result has its own `meta`.")
def tool_result(ToolResult, values=("search", True, "10%", {"hits": 1})):
    trial = try_dataclass("ToolResult", ToolResult, ["name", "ok", "output", "meta"], ["", {}], values)
    trial.expect("a == b", True, NOT_COMPARED)
    trial.expect("a == " + call_text("ToolResult", ["other", not values[1], "?", {"other": 1}]), False, NOT_COMPARED)
    try_dataclass("ToolResult", ToolResult, ["name", "ok", "output", "meta"], ["", {}], ("Orders", False, " Late\n", {}))


NOTHING_RAISED = Mistake(
    "nothing_raised",
    ko=("잘못된 금액이 하나도 거부되지 않습니다.", "메서드 이름이 정확히 `__post_init__`인가요? 오류를 출력하거나 반환하지 않고 `raise`하나요?"),
    en=("No bad amount is refused at all.", "Is the method spelt exactly `__post_init__`? Does it `raise` the error, rather than print or return it?"),
)
TYPE_NOT_CHECKED = Mistake(
    "type_not_checked",
    ko=("정수가 아닌 금액이 통과했습니다.", "받은 그대로의 값이 `int`일 때만 통과해야 합니다. 타입 표기는 이것을 검사하지 않고, 정수로 바꿀 수 있는 값도 `int`는 아닙니다."),
    en=("An amount that is no integer got through.", "Only a value that is an `int` as it came may pass. The annotation does not test that, and being convertible is not enough."),
)
SMALL_AMOUNT_ACCEPTED = Mistake(
    "small_amount_accepted",
    ko=("1보다 작은 금액이 통과했습니다.", "0원이나 음수인 환불은 없습니다. 조건에 그 금액을 넣어 따져 보세요."),
    en=("An amount below 1 got through.", "There is no refund of nothing, or of less. Work through your condition with this amount."),
)
GOOD_AMOUNT_REFUSED = Mistake(
    "good_amount_refused",
    ko=("올바른 금액을 거부했습니다.", "1부터는 모든 정수가 통과해야 합니다. 조건의 `not`과 부등호를 보세요."),
    en=("A good amount was refused.", "Every integer from 1 up must pass. Look at the `not` and the comparison in your condition."),
)
COMPARED_BEFORE_TYPE = Mistake(
    "compared_before_type",
    ko=("숫자가 아닌 값의 크기를 비교하다가 오류가 났습니다.", "자료형을 먼저 확인하고, 정수가 아니면 크기와 상관없이 바로 거부해야 합니다."),
    en=("The code crashed while comparing something that is not a number.", "Test the type first, and refuse whatever is no integer at once, without asking its size."),
)
OTHER_ERROR = Mistake(
    "other_error",
    ko=("잘못된 금액에 `ValueError`가 아닌 오류가 납니다.", "자료형이 틀렸든 크기가 틀렸든, 호출한 쪽은 한 가지 오류만 잡으면 되어야 합니다."),
    en=("A bad amount raises something other than `ValueError`.", "Whether the type or the size is wrong, the caller should have just one kind of error to catch."),
)
FIELD_WITHOUT_SELF = Mistake(
    "field_without_self",
    ko=("메서드 안에서 필드를 이름만으로 읽었습니다.", "필드는 인스턴스의 속성입니다. 앞에 무엇을 붙여야 할까요? 딕셔너리의 키로 쓴 것이라면 따옴표로 감싸세요."),
    en=("A method reads a field by its bare name.", "There, a field is an attribute of the instance. What goes in front of it? If you meant a dict's key, put it in quotes."),
)
OBJECT_DUMPED = Mistake(
    "object_dumped",
    ko=("객체를 그대로 `json`에 넘겼습니다.", "`json`은 우리 클래스를 모릅니다. 먼저 무엇으로 바꿔야 할까요?"),
    en=("The object itself was handed to `json`.", "`json` does not know your class. What must the object become first?"),
)
NOT_JSON = Mistake(
    "not_json",
    ko=("`to_json`의 결과가 JSON 문자열이 아닙니다.", "딕셔너리도, 딕셔너리를 `str`로 바꾼 것도 아직 JSON이 아닙니다. `json` 모듈에 맡기세요."),
    en=("`to_json` does not give JSON text.", "Neither a dict nor its `str` is JSON yet. Let the `json` module write it."),
)
WRONG_JSON = Mistake(
    "wrong_json",
    ko=("JSON의 내용이 필드의 현재 값과 다릅니다.", "세 필드의 값이 모두 그대로 들어가야 하고, 키는 필드 이름입니다."),
    en=("The JSON does not hold the fields' current values.", "All three belong in it, unchanged, each under its own name."),
)
HANGUL_ESCAPED = Mistake(
    "hangul_escaped",
    ko=("한글이 읽을 수 없는 코드로 바뀌었습니다.", "레슨 01에서 `json.dumps`에 어떤 인자를 주었나요?"),
    en=("Hangul was turned into unreadable codes.", "Which argument did you give `json.dumps` in lesson 01?"),
)


@check(ko="잘못된 환불은 만들 수 없고, 올바른 환불은 JSON이 됩니다.", en="A bad refund cannot be made, and a good one becomes JSON.")
def valid_refund(Refund, good=(("A-1001", 45000), ("A-1002", 1, '"불량"'), ("주문 3", 5000000, " It's\nlate ")), bad=("82000", 0, -5000, 100.0, None, -1, 0.5, 1.5, "lots", [100])):
    def crashed(error):
        if isinstance(error, NameError) and error.name in ("order_id", "amount", "reason"):
            return FIELD_WITHOUT_SELF
        if "refund" in trial.names:
            return OBJECT_DUMPED if fails_like(error, json.dumps, trial.names["refund"]) else None
        return GOOD_AMOUNT_REFUSED if isinstance(error, ValueError) else None

    def accepts(amount):
        try:
            Refund("A-1001", amount)
        except Exception:
            return False
        return True

    def expect_json(expected):
        text = trial.value("refund.to_json()")
        shown = repr(json.dumps(expected, ensure_ascii=False))
        if text is None:
            trial.expect("refund.to_json()", json.dumps(expected, ensure_ascii=False), NOT_JSON)
        try:
            found = json.loads(text if isinstance(text, str) else "")
        except ValueError:
            trial.fail(NOT_JSON, "refund.to_json()", shown, repr(text))
        if not same(expected, found):
            trial.fail(WRONG_JSON, "refund.to_json()", shown, repr(text))
        if any(letter not in text for letter in re.findall("[가-힣]", shown)):
            trial.fail(HANGUL_ESCAPED, "refund.to_json()", shown, repr(text))

    for values in good:
        trial = Trial(crashed, Refund=Refund)
        trial.run(f"refund = {call_text('Refund', values)}")
        expected = dict(zip(("order_id", "amount", "reason"), (*values, ""), strict=False))
        expect_json(expected)
        trial.run('refund.reason = "late"')
        expect_json({**expected, "reason": "late"})
        trial.run('refund.order_id, refund.amount = "A-1009", 700')
        expect_json({"order_id": "A-1009", "amount": 700, "reason": "late"})

    for amount in bad:

        def why(error, amount=amount):
            if error:
                comparisons = (operator.lt, operator.le, operator.gt, operator.ge)
                is_compared = any(fails_like(error, compare, *pair) for compare in comparisons for pair in [(amount, 1), (1, amount)])
                return COMPARED_BEFORE_TYPE if is_compared else OTHER_ERROR
            if all(map(accepts, bad)):
                return NOTHING_RAISED
            return SMALL_AMOUNT_ACCEPTED if isinstance(amount, int) else TYPE_NOT_CHECKED

        Trial(Refund=Refund).expect_error(f'Refund("A-1002", {amount!r})', ValueError, why)


WRONG_RESULTS_KEPT = Mistake(
    "wrong_results_kept",
    ko=("실패한 결과마다 한 줄씩 담은 리스트가 아닙니다.", "어느 결과를 남길지는 `ok`만 보고 정합니다. 끝까지 다 살펴본 뒤에 리스트 하나를 반환하세요."),
    en=("This is not a list with one line for each failure.", "Only `ok` decides what is kept. Go through all the results, and then return one list."),
)
WRONG_LINE = Mistake(
    "wrong_line",
    ko=("줄의 내용이나 순서가 다릅니다.", "받은 순서대로, 이름은 따옴표 없이, `output`은 repr로 씁니다. 따옴표는 파이썬이 고르게 하세요."),
    en=("The lines do not read as they should.", "Keep their order. The name goes in bare and the `output` as its repr, with quotes that Python chooses."),
)
SAME_LIST_RETURNED = Mistake(
    "same_list_returned",
    ko=("받은 리스트를 그대로 반환했습니다.", "남길 것이 없을 때도 새 리스트여야 합니다. 그러지 않으면 기록에 덧붙인 줄이 `results`에도 들어갑니다."),
    en=("The list that came in was returned.", "Even with nothing to log, it must be a new list. Otherwise a line added to the log lands in `results` too."),
)
READ_AS_DICT = Mistake(
    "read_as_dict",
    ko=("결과를 딕셔너리처럼 대괄호로 읽었습니다.", "데이터클래스의 필드는 속성입니다. 속성은 어떻게 읽나요?"),
    en=("A result was read with square brackets, like a dict.", "The fields of a dataclass are attributes. How do you read an attribute?"),
)
RESULTS_CHANGED = Mistake(
    "results_changed",
    ko=("넘겨받은 결과가 바뀌었습니다.", "받은 리스트에서 지우거나 고치지 말고, 새 리스트에 담으세요."),
    en=("The results that were passed in have changed.", "Do not remove or edit anything in that list. Build a new one."),
)
Result = dataclasses.make_dataclass("Result", ["name", "ok", "output", "meta"])
ROWS = (("orders", False, "it's down"), ("search", True, "10%"), ("calculator", False, "82000"), ("clock", False, ""))
LOGS = (
    (ROWS, ['orders: "it\'s down"', "calculator: '82000'", "clock: ''"]),
    ([("Fax", False, " 고장\n"), ("Fax", False, " 고장\n"), ("Fax", True, ""), ("Fax", False, "busy")], ["Fax: ' 고장\\n'", "Fax: ' 고장\\n'", "Fax: 'busy'"]),
    ([("search", True, "error")], []),
    ([], []),
)


@check(ko="실패한 결과만 읽을 수 있게 남습니다.", en="Only the failures are logged, and they can be read.")
def failure_log(failure_log, rows=None, lines=None):
    for log in LOGS if rows is None else [(rows, lines)]:
        try_log(failure_log, *log)


def try_log(failure_log, rows, lines):
    def why(got):
        if got is None:
            return None
        return WRONG_LINE if isinstance(got, list) and len(got) == len(lines) else WRONG_RESULTS_KEPT

    def crashed(error: Exception) -> Mistake | None:
        return READ_AS_DICT if fails_like(error, operator.getitem, Result("", True, "", {}), "ok") else None

    trial = Trial(crashed, failure_log=failure_log, Result=Result)
    trial.run("results = [" + ", ".join(call_text("Result", [*row, {}]) for row in rows) + "]")
    for _ in range(2):
        trial.expect("failure_log(results)", list(lines), why, remember=True)
        trial.expect("results", [Result(*row, {}) for row in rows], RESULTS_CHANGED)
    trial.expect("failure_log(results) is results", False, SAME_LIST_RETURNED)
