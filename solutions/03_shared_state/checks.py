"""Checks for lesson 03."""

from collections.abc import Callable, Sequence

from agentlib import say, show_flow
from agentlib.checking import Mistake, Trial, check, predict


def draw_lookup():
    yes = say("예", "yes")
    show_flow(
        [
            say("jun.history 읽기", "Read jun.history"),
            (say("인스턴스 jun에 history가 있는가?", "Does the instance jun have history?"), yes, say("준의 것을 쓴다", "Use Jun's own")),
            (say("클래스에 history가 있는가?", "Does its class have history?"), yes, say("모두가 함께 보는 것을 쓴다", "Use the one that all instances see")),
            "AttributeError",
        ]
    )


ASSUMED_SEPARATE = Mistake(
    "assumed_separate",
    ko=("`a`와 `b`가 처음부터 리스트를 따로 가졌다고 보았습니다.", "두 `append` 앞에서 `[]`는 몇 번 실행되나요?"),
    en=("You gave `a` and `b` separate lists from the start.", "How many times does a `[]` run before the first two appends?"),
)
ASSUMED_CLASS_REPLACED = Mistake(
    "assumed_class_replaced",
    ko=("`b.notes`에 대입하면 클래스의 리스트가 바뀐다고 보았습니다.", "인스턴스에 대입한 값은 어디에 저장되나요?"),
    en=("You let the assignment to `b.notes` replace the class's list.", "Where does assigning to an instance store the value?"),
)
ASSUMED_ASSIGNMENT_ADDS = Mistake(
    "assumed_assignment_adds",
    ko=("대입한 뒤에도 `b`가 예전 항목을 본다고 보았습니다.", "인스턴스 변수가 생기고 나면 파이썬은 클래스까지 찾아볼까요?"),
    en=("You let `b` see the old items after the assignment.", "Once the instance has the attribute, does Python still look at the class?"),
)
LOST_TRACK = Mistake(
    "lost_track",
    ko=("이 코드가 만드는 값과 다릅니다.", "줄마다 물어보세요. 읽어서 그 자리에서 바꾸나요, 대입하나요? 리스트는 대괄호로, 문자열은 따옴표로 쓰세요."),
    en=("That is not what the code makes.", "Ask of each line: does it change an object in place, or assign? Write lists in brackets and strings in quotes."),
)


@check(ko="읽을 때는 클래스까지 찾아보고, 대입은 인스턴스에만 합니다.", en="Reading falls back to the class; assigning stays on the instance.")
def two_agents(a_notes, b_notes):
    class Desk:
        notes = []

    a, b = Desk(), Desk()
    a.notes.append("x")
    b.notes.append("y")
    b.notes = ["z"]
    a.notes.append("w")
    predict("a_notes", a_notes, a.notes, LOST_TRACK, [(["x", "w"], ASSUMED_SEPARATE), (["z", "w"], ASSUMED_CLASS_REPLACED)])
    predict("b_notes", b_notes, b.notes, LOST_TRACK, [(old + ["z"], ASSUMED_ASSIGNMENT_ADDS) for old in (["y"], ["x", "y"])])


LIST_IN_CLASS_BODY = Mistake(
    "list_in_class_body",
    ko=("모든 인스턴스가 클래스의 리스트 하나를 함께 씁니다.", "클래스 본문은 한 번만 실행됩니다. 인스턴스마다 실행되어 `self`에 저장하는 곳은 어디인가요?"),
    en=("Every instance uses the class's one list.", "The class body runs once. Which code runs for each instance, and can store on `self`?"),
)
LIST_SHARED = Mistake(
    "list_shared",
    ko=("두 인스턴스가 리스트 하나를 함께 씁니다.", "`def` 줄이나 메서드 밖에 쓴 `[]`는 한 번만 실행됩니다. 인스턴스를 만들 때마다 실행되는 곳은 어디인가요?"),
    en=("Two instances share one list.", "A `[]` on a `def` line, or outside any method, runs only once. Which code runs for each instance?"),
)
SHARED_LIST_RESET = Mistake(
    "shared_list_reset",
    ko=("새 티켓을 만들면 다른 티켓의 메모가 지워집니다.", "리스트를 비워도 여전히 공유됩니다. 새 리스트는 누구의 것이어야 할까요?"),
    en=("Making a new ticket wipes another ticket's notes.", "An emptied list is still shared. Who should own the new list?"),
)
LOCAL_NOT_ATTRIBUTE = Mistake(
    "local_not_attribute",
    ko=("인스턴스에 리스트 속성이 없습니다.", "`__init__`이 어느 경우에나 `self.`를 붙여 대입하나요? 속성 이름의 철자는 문제와 같은가요?"),
    en=("The instance has no attribute for its list.", "Does `__init__` assign it in every case, with `self.` in front? Is it spelt as in the task?"),
)
NOTES_NOT_KEPT = Mistake(
    "notes_not_kept",
    ko=("티켓의 `notes`가 그 티켓에 남긴 메모와 다릅니다.", "빈 리스트로 시작해, 앞의 메모를 둔 채 끝에 하나씩 더해야 합니다."),
    en=("A ticket's `notes` are not the notes that were left on it.", "It starts as an empty list, and each note joins the end, after the earlier ones."),
)
ORDER_ID_LOST = Mistake(
    "order_id_lost",
    ko=("티켓이 주문 번호를 기억하지 못합니다.", "초기화 메서드에서 `order_id`를 저장하던 줄은 그대로 두세요."),
    en=("The ticket does not remember its order.", "Keep the line of the initialiser that stored `order_id`."),
)


def why_it_crashed(error):
    if not isinstance(error, AttributeError) or type(error.obj).__module__ == "builtins":
        return None
    return {"notes": LOCAL_NOT_ATTRIBUTE, "history": LOCAL_NOT_ATTRIBUTE, "order_id": ORDER_ID_LOST}.get(error.name)


def why_shared(owner: type, name: str, shared: object) -> Mistake:
    return LIST_IN_CLASS_BODY if getattr(owner, name, None) is shared else LIST_SHARED


@check(ko="티켓마다 메모를 따로 가집니다.", en="Each ticket keeps its own notes.")
def class_list(Ticket, orders=("A-1001", "A-1002"), notes=("called", "sent label", "called", "", " Late ")):
    trial = Trial(why_it_crashed, Ticket=Ticket)
    trial.run(f"first, second = Ticket({orders[0]!r}), Ticket({orders[1]!r})")
    trial.expect("[first.order_id, second.order_id]", list(orders), ORDER_ID_LOST)
    for note in notes:
        trial.run(f"first.add_note({note!r})")
    if trial.value("first.notes"):
        trial.run(f"third = Ticket({orders[1]!r})")
        if not trial.value("first.notes"):
            trial.expect("first.notes", list(notes), SHARED_LIST_RESET)
        trial.expect("second.notes", [], lambda got: why_shared(Ticket, "notes", got) if got is trial.value("first.notes") else NOTES_NOT_KEPT)
        trial.expect("third.notes", [], NOTES_NOT_KEPT)
    trial.expect("first.notes", list(notes), NOTES_NOT_KEPT)
    trial.expect("second.notes is third.notes", False, lambda _: why_shared(Ticket, "notes", trial.value("second.notes")))


ASSUMED_NUMBER_MUTABLE = Mistake(
    "assumed_number_mutable",
    ko=("`a.count += 5`가 클래스의 숫자를 바꾼다고 보았습니다.", "정수는 불변입니다. 새로 만든 값은 어디에 대입되나요?"),
    en=("You let `a.count += 5` change the class's number.", "An integer is immutable. Where is the new value assigned?"),
)
ASSUMED_LIST_COPIED = Mistake(
    "assumed_list_copied",
    ko=("리스트의 `+=`가 새 리스트를 만든다고 보았습니다.", "위의 `same_items`가 어떻게 되었는지 다시 보세요."),
    en=("You let `+=` on a list make a new list.", "Look again at what happened to `same_items` above."),
)


@check(ko="`+=`는 숫자는 새로 만들고, 리스트는 그 자리에서 바꿉니다.", en="`+=` makes a new number, but changes a list in place.")
def plus_equals(b_count, b_tags):
    class Tally:
        count = 10
        tags = ["new"]

    a, b = Tally(), Tally()
    a.count += 5
    a.tags += ["vip"]
    predict("b_count", b_count, b.count, LOST_TRACK, [(15, ASSUMED_NUMBER_MUTABLE)])
    predict("b_tags", b_tags, b.tags, LOST_TRACK, [(["new"], ASSUMED_LIST_COPIED)])


MUTABLE_DEFAULT = Mistake(
    "mutable_default",
    ko=("두 에이전트가 대화 기록 하나를 함께 씁니다.", "기본값은 `def`를 실행할 때 한 번만 만들어집니다. 에이전트마다 새 리스트를 얻으려면 어디서 만들어야 할까요?"),
    en=("Two agents share one history.", "A default value is made once, when `def` runs. Where could each agent get a new list?"),
)
KEPT_CALLERS_LIST = Mistake(
    "kept_callers_list",
    ko=("에이전트가 호출한 쪽의 리스트를 그대로 씁니다.", "대입은 복사가 아닙니다. 받은 리스트가 비어 있을 때도 자기 것을 만들어야 합니다."),
    en=("The agent uses the caller's own list.", "Assigning does not copy. The agent needs a list of its own, even when the one given is empty."),
)
SEED_IGNORED = Mistake(
    "seed_ignored",
    ko=("에이전트가 넘겨받은 메시지로 시작하지 않습니다.", "리스트는 새것이어야 하지만, 내용은 받은 것과 같아야 합니다."),
    en=("The agent does not start with the messages passed in.", "Its list must be a new one, but with the same items."),
)
NONE_NOT_HANDLED = Mistake(
    "none_not_handled",
    ko=("`history`를 생략하거나 `None`을 주었을 때 빈 리스트로 시작하지 않습니다.", "그때 `history`는 `None`이고, `None`은 복사할 수도 추가할 수도 없습니다."),
    en=("With `history` left out, or `None`, the agent does not start with an empty list.", "In that case `history` is `None`, which can be neither copied nor added to."),
)
WRONG_LENGTH = Mistake(
    "wrong_length",
    ko=("`add_message`가 새 길이를 반환하지 않습니다.", "처음에 받은 메시지와 방금 추가한 메시지까지 모두 세어야 합니다."),
    en=("`add_message` does not return the new length.", "It counts the messages that the agent started with, and the one just added."),
)
WRONG_MESSAGE = Mistake(
    "wrong_message",
    ko=("대화 기록에 들어간 메시지가 다릅니다.", '메시지는 키가 "role"과 "content"인 딕셔너리이고, 받은 값 그대로 맨 끝에 들어갑니다.'),
    en=("The history does not hold the message that was added.", 'A message is a dict with the keys "role" and "content". It joins the end, with its values unchanged.'),
)


SEED = ({"role": "assistant", "content": "hello"}, {"role": "user", "content": ""}, {"role": "user", "content": ""})


@check(ko="에이전트마다 자기만의 대화 기록을 가집니다.", en="Each agent keeps its own history.")
def own_history(Agent, seed=SEED, added=(("user", " Hi "), ("user", " Hi "), ("Tool", ""))):
    def why_not_made(error: Exception) -> Mistake | None:
        # `None` is to blame only if a list in its place works.
        try:
            Agent("a", [])
        except Exception:
            return None
        return why_it_crashed(error) or NONE_NOT_HANDLED

    def sharing(_: object) -> Mistake:
        shared = trial.value("b.history")
        is_default = any(shared is default for default in getattr(Agent.__init__, "__defaults__", None) or ())
        return MUTABLE_DEFAULT if is_default else why_shared(Agent, "history", shared)

    def add_messages(start):
        messages = list(start)

        def why(got: object) -> Mistake | None:
            if got is None:
                return None
            return WRONG_LENGTH if trial.value("a.history") == messages else WRONG_MESSAGE

        for role, content in added:
            messages.append({"role": role, "content": content})
            trial.expect(f"a.add_message({role!r}, {content!r})", len(messages), why, remember=True)
        trial.expect("a.history", messages, WRONG_MESSAGE)

    is_adding = False
    trial = Trial(lambda error: why_it_crashed(error) if is_adding else why_not_made(error), Agent=Agent)
    trial.run('a, b = Agent("a"), Agent("b")')
    is_adding = True
    if trial.value("isinstance(a.history, list) and a.history is b.history"):
        trial.run(f"a.add_message({added[0][0]!r}, {added[0][1]!r})")
        trial.expect("b.history", [], sharing)
        trial.expect("a.history is b.history", False, sharing)
    trial.expect("a.history", [], NONE_NOT_HANDLED)
    add_messages([])
    trial.expect("b.history", [], sharing)
    is_adding = False
    trial.expect('Agent("c", None).history', [], NONE_NOT_HANDLED)

    trial = Trial(why_it_crashed, Agent=Agent)
    trial.run(f"seed = {list(seed)!r}")
    trial.run('a, b = Agent("a", seed), Agent("b", history=seed)')
    trial.expect("a.history", list(seed), SEED_IGNORED)
    add_messages(seed)
    trial.expect("seed", list(seed), KEPT_CALLERS_LIST)
    trial.expect("b.history", list(seed), sharing)
    trial.expect("b.history is seed", False, KEPT_CALLERS_LIST)
    trial.run("empty = []")
    trial.expect('Agent("c", empty).history is empty', False, KEPT_CALLERS_LIST)


SHALLOW_COPY_EDITED = Mistake(
    "shallow_copy_edited",
    ko=("원본의 메시지까지 바뀌었습니다.", "리스트를 복사해도 안의 딕셔너리는 원래 것입니다. 고치는 대상도 복사했나요?"),
    en=("The original's messages were changed too.", "A copied list still holds the original dicts. Did you copy the thing that you edit?"),
)
ORIGINAL_CHANGED = Mistake(
    "original_changed",
    ko=("넘겨받은 대화가 바뀌었습니다.", "`history`와 그 안의 메시지는 읽기만 하고, 고치는 일은 복사본에 하세요."),
    en=("The chat that was passed in has changed.", "Only read `history` and its messages. Make every change to a copy."),
)
RETURNED_TOO_EARLY = Mistake(
    "returned_too_early",
    ko=("고객의 첫 메시지만 가리고 끝났습니다.", "`return`은 함수를 그 자리에서 끝냅니다. 반복문 안에 들어가 있지 않나요?"),
    en=("It stops after hiding the customer's first message.", "`return` ends the function at once. Is yours inside the loop?"),
)
WRONG_MASKING = Mistake(
    "wrong_masking",
    ko=("가린 결과가 다릅니다.", '메시지는 모두 순서대로 남기고, 역할이 "user"인 것의 내용만 가립니다.'),
    en=("The masked chat is not right.", 'Every message stays, in order, and only those whose role is "user" are hidden.'),
)
NOTHING_MASKED = Mistake(
    "nothing_masked",
    ko=("반환한 리스트에 가려진 것이 없습니다.", "내용을 바꾸는 줄이 실행되나요? 그 줄이 고치는 딕셔너리는 반환하는 리스트에 들어 있나요?"),
    en=("Nothing is hidden in the list that came back.", "Does the line that changes the content ever run? Is the dict that it edits in the list that you return?"),
)
SAME_LIST_RETURNED = Mistake(
    "same_list_returned",
    ko=("받은 리스트를 그대로 반환했습니다.", "대입은 복사가 아닙니다. 가릴 것이 없을 때도 새 리스트를 반환해야 원본이 안전합니다."),
    en=("The list that came in was returned.", "Assigning does not copy. Even with nothing to hide, only a new list keeps the original safe."),
)
CHAT = (("user", "hi", "***"), ("assistant", "hello", "hello"), ("tool", "5000", "5000"), ("user", "bye", "***"))
REPEATS = (("assistant", "hi user", "hi user"), ("user", "hi", "***"), ("user", "hi", "***"), ("user", "", "***"), ("assistant", "hi", "hi"))
NOTHING_TO_HIDE = (("tool", "user", "user"), ("superuser", "", ""))


def try_masking(masked: Callable[..., object], turns: Sequence[tuple[str, str, str]]) -> None:
    before = [{"role": role, "content": said} for role, said, _ in turns]
    after = [{"role": role, "content": shown} for role, _, shown in turns]

    def why(got: object) -> Mistake | None:
        if got is None:
            return None
        if got == before:
            return NOTHING_MASKED
        is_cut_short = after[:1] != before[:1] and got in (after[:1], after[:1] + before[1:])
        return RETURNED_TOO_EARLY if is_cut_short else WRONG_MASKING

    def why_changed(got: object) -> Mistake:
        if trial.value("masked(chat) is chat"):
            return SAME_LIST_RETURNED
        return SHALLOW_COPY_EDITED if got == after else ORIGINAL_CHANGED

    trial = Trial(masked=masked)
    trial.run(f"chat = {before!r}")
    trial.expect("masked(chat)", after, why, remember=True)
    trial.expect("chat", before, why_changed)
    trial.expect("masked(chat) is chat", False, SAME_LIST_RETURNED)


@check(ko="복사본만 가려지고 원본은 그대로입니다.", en="The copy is masked, and the original is whole.")
def masked(masked, turns=None):
    for chat in (CHAT, (), REPEATS, NOTHING_TO_HIDE) if turns is None else (turns,):
        try_masking(masked, chat)


TEST_REJECTS_CORRECT = Mistake(
    "test_rejects_correct",
    ko=("테스트가 올바른 클래스에서도 실패합니다.", "`assert` 뒤에는 버그가 없을 때 참인 조건을 씁니다. 구현 방법 말고, 담은 뒤의 내용을 보세요."),
    en=("Your test fails on a correct class.", "After `assert` comes what is true when there is no bug. Look at the contents after adding, not at how the class is built."),
)
TEST_MISSES_SHARING = Mistake(
    "test_misses_sharing",
    ko=("공유 버그가 있는 클래스가 테스트를 통과했습니다.", "한 장바구니에 담은 것이 다른 장바구니의 `items`에 보일 때 거짓이 되는 `assert`가 있나요? 그 오류는 함수 밖까지 나와야 합니다."),
    en=("A class with a sharing bug passed your test.", "Is there an `assert` that is false when one cart's item shows in another's `items`? Its error has to get out of the function."),
)
EVIDENCE_WIPED = Mistake(
    "evidence_wiped",
    ko=("새로 만들 때마다 공유 리스트를 비우는 클래스를 놓쳤습니다.", "두 번째 장바구니를 만드는 때가 물건을 담기 전인가요, 후인가요?"),
    en=("Your test misses the class that empties its shared list for each new cart.", "Do you make the second cart before you add something, or after?"),
)


def make_cart(shared, wiped=False):
    everyones = []

    class Cart:
        def __init__(self):
            self.items = everyones if shared else []
            if wiped:
                self.items.clear()

        def add(self, item):
            self.items.append(item)

    return Cart


def make_rebinding_cart(shared):
    """Its `add` makes a new list, so a test that kept hold of the old one sees no change."""

    class Cart:
        items = []

        def __init__(self):
            if not shared:
                self.items = []

        def add(self, item):
            (Cart if shared else self).items = [*self.items, item]

    return Cart


@check(ko="올바른 클래스는 통과시키고 공유 버그는 모두 잡습니다.", en="Your test passes correct carts, and catches every shared one.")
def catch_sharing(test_cart, correct=None, buggy=None):
    for Cart in correct or [make_cart(shared=False), make_rebinding_cart(shared=False)]:
        trial = Trial(lambda error: TEST_REJECTS_CORRECT if isinstance(error, AssertionError) else None, test_cart=test_cart, Cart=Cart)
        trial.note("이 Cart에는 버그가 없습니다", "this Cart has no bug")
        trial.run("test_cart(Cart)")
    visible = {make_cart(shared=True): TEST_MISSES_SHARING, make_cart(shared=True, wiped=True): EVIDENCE_WIPED, make_rebinding_cart(shared=True): TEST_MISSES_SHARING}
    for Cart in buggy or visible:
        trial = Trial(test_cart=test_cart, Cart=Cart)
        trial.note("이 Cart로 만든 장바구니는 모두 리스트 하나를 함께 씁니다", "all carts of this Cart share one list")
        missed = visible.get(Cart, TEST_MISSES_SHARING)
        trial.expect_error("test_cart(Cart)", AssertionError, lambda error, missed=missed: None if error else missed)
