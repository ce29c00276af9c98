"""Checks for lesson 18."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from typing import Any
from unittest.mock import patch

import anthropic
from story import (  # noqa: F401
    SEARCH,
    batching_researcher,
    cost_with_cache,
    delegate_schema,
    draw_delegation,
    input_tokens,
    mention_browser,
    never_satisfied,
    questions,
    read_widely,
    researcher,
    slow_researcher,
)

import agentlib
from agentlib import failure, reply, say, shop
from agentlib.blocks import blocks_of, text_in
from agentlib.checking import Mistake, Trial, check, judge, same
from agentlib.offline.errors import ScriptExhausted
from agentlib.settings import IN_BROWSER

REPORT_NOT_TEXT = Mistake(
    "report_not_text",
    ko=("보고가 문자열이 아닙니다.", "부모에게 필요한 것은 `Outcome`도 대화도 아니고, 그 안의 텍스트뿐입니다."),
    en=("The report is not a string.", "The parent needs neither the `Outcome` nor the conversation, only the text inside."),
)
FAILURE_AS_REPORT = Mistake(
    "failure_as_report",
    ko=("끝내지 못한 일에 `RuntimeError`를 내지 않습니다.", "부모는 서브에이전트가 왜 멈췄는지 보지 못합니다. `end_turn`이 아닌 모든 경우와 빈 보고에 `RuntimeError`를 내나요?"),
    en=("Unfinished work does not raise `RuntimeError`.", "The parent cannot see why the subagent stopped. Do you raise `RuntimeError` for every stop but `end_turn`, and for an empty report?"),
)
REASON_MISSING = Mistake(
    "reason_missing",
    ko=("오류 메시지에 멈춘 까닭이 없습니다.", "부모가 읽을 수 있는 것은 이 메시지뿐입니다. `outcome.stop`을 넣어 주세요."),
    en=("The error does not say why the subagent stopped.", "That message is all that the parent will read. Put `outcome.stop` in it."),
)
WRONG_REPORT = Mistake(
    "wrong_report",
    ko=("보고의 내용이나 길이가 맞지 않습니다.", "한도 안의 텍스트는 그대로 돌려주고, 넘칠 때만 자른 뒤 잘랐다는 표시를 붙입니다."),
    en=("The report's text or length is not right.", "Text within the limit goes back as it is. Only longer text is cut, and then marked as cut."),
)
REPORT_REFUSED = Mistake(
    "report_refused",
    ko=("끝까지 마친 보고인데 `RuntimeError`가 납니다.", "`end_turn`으로 끝났다면, 텍스트가 빈 문자열일 때만 실패입니다."),
    en=("A finished report raises `RuntimeError`.", "After `end_turn`, only the empty string is a failure."),
)
STEPS_NOT_PASSED = Mistake(
    "steps_not_passed",
    ko=("서브에이전트가 보낸 요청의 수가 맞지 않습니다.", "받은 `client`와 `max_steps`로 루프를 한 번만 돌리나요? `run_agent`의 기본값은 다른 수입니다."),
    en=("The subagent sent the wrong number of requests.", "Do you run the loop once, with the `client` and `max_steps` that you were given? The default in `run_agent` is another number."),
)
TASK_NOT_HANDED_OVER = Mistake(
    "task_not_handed_over",
    ko=("서브에이전트가 받은 것이 맡긴 것과 다릅니다.", "`task`, `tools`, `run_tool`을 받은 그대로 넘기세요. 위 셀의 이름을 쓰고 있지는 않나요?"),
    en=("The subagent did not get what was handed over.", "Pass on `task`, `tools` and `run_tool` as they came. Are you using a name from a cell above?"),
)
# The subagent's replies, max_steps, and then the report, or else the stop reason that the error names.
JOBS = [
    ([SEARCH, reply("It is ", "10%.")], None, "It is 10%.", None),
    ([SEARCH] * 2, 2, None, "max_steps"),
    ([SEARCH] * 5, None, None, "max_steps"),
    ([reply("The fee is 1", stop="max_tokens")], None, None, "max_tokens"),
    ([reply()], None, None, "end_turn"),
    ([reply("a" * 501, stop="refusal")], None, None, "refusal"),
    ([reply("The fee", stop="model_context_window_exceeded")], None, None, "model_context_window_exceeded"),
    ([reply("a" * 499 + "bc")], None, "a" * 499 + "b [cut]", None),
    ([reply("a" * 500)], None, "a" * 500, None),
    ([reply("나" * 500)], 1, "나" * 500, None),
    ([reply(" It is 10%.\n")], None, " It is 10%.\n", None),
    ([reply(" ")], None, " ", None),
    ([reply("a" * 499 + " " + "b" * 300)], None, "a" * 499 + "  [cut]", None),
    ([reply("Up to", stop="stop_sequence")], None, None, "stop_sequence"),
    ([SEARCH] * 5 + [reply("Found.")], 6, "Found.", None),
]


def said_in(request):
    return [f"{message['role']}: {text_in(message['content'])}" for message in request["messages"]]


@check(ko="일을 맡기고, 믿을 수 있는 짧은 보고만 받아 옵니다.", en="The task is handed over, and only a short, finished report comes back.")
def delegate(delegate, task="What is the fee? ", jobs=JOBS):
    for script, max_steps, report, reason in jobs:
        client, tools = agentlib.client(script), shop.schemas("search_docs", "get_order")

        def why(error, client=client, script=script):
            if isinstance(error, ScriptExhausted):
                return STEPS_NOT_PASSED
            if type(error) is not RuntimeError:
                return None
            return REPORT_REFUSED if len(agentlib.sent_requests(client)) == len(script) else STEPS_NOT_PASSED

        trial = Trial(
            why,
            delegate=delegate,
            client=client,
            tools=deepcopy(tools),
            run_tool=lambda name, args: f"result of {name}",
        )
        last = script[-1]
        length = sum(len(part) for part in last.parts if isinstance(part, str))
        trial.note(f"서브에이전트의 {len(script)}번째 응답: 중단 사유 {last.stop}, 텍스트 {length}자", f"the subagent's reply {len(script)} stops with {last.stop}, and has {length} characters of text")
        code = f"delegate(client, {task!r}, tools, run_tool{'' if max_steps is None else f', max_steps={max_steps}'})"
        if reason:
            error = trial.expect_error(code, RuntimeError, lambda error: STEPS_NOT_PASSED if isinstance(error, ScriptExhausted) else FAILURE_AS_REPORT)
        else:
            trial.expect(code, report, lambda got: WRONG_REPORT if isinstance(got, str) else got and REPORT_NOT_TEXT, remember=True)
        requests = agentlib.sent_requests(client)
        if len(requests) != len(script):
            trial.fail(STEPS_NOT_PASSED, say("보낸 요청 수", "requests sent"), str(len(script)), str(len(requests)))
        if reason and reason not in str(error):
            trial.fail(REASON_MISSING, code, say(f"{reason!r}이(가) 든 메시지", f"a message with {reason!r} in it"), repr(error))
        results = [text_in(block.get("content")) for block in blocks_of(requests[-1]["messages"][-1]["content"]) if block["type"] == "tool_result"]
        for subject, expected, actual in [
            (say("첫 요청의 메시지", "the first request's messages"), [f"user: {task}"], said_in(requests[0])),
            ("tools", tools, requests[0].get("tools")),
            (say("도구 결과", "tool results"), ["result of search_docs"] * (len(script) > 1), results),
        ]:
            if expected != actual:
                trial.fail(TASK_NOT_HANDED_OVER, subject, str(expected), str(actual))


WRONG_SCHEMAS = Mistake(
    "wrong_schemas",
    ko=("`tools`가 허용한 도구의 정의와 다릅니다.", "이름이 아니라 정의 전체를, 허용한 것만, 원래 순서대로 담은 리스트여야 합니다. 빈 허용 목록은 아무것도 허용하지 않습니다."),
    en=("`tools` is not the definitions of the allowed tools.", "It is a list of whole definitions, not names: the allowed ones only, in their original order. An empty allow-list allows nothing."),
)
HIDDEN_NOT_BLOCKED = Mistake(
    "hidden_not_blocked",
    ko=("허용하지 않은 도구를 `PermissionError`로 막지 않습니다.", "정의를 감춰도 호출은 올 수 있습니다. 실행하기 전에 이름을 확인하나요?"),
    en=("A tool that is not allowed is not stopped with `PermissionError`.", "Hiding a definition does not stop a call. Do you look at the name before running anything?"),
)
METHOD_HIDDEN = Mistake(
    "method_hidden",
    ko=("인스턴스 변수가 같은 이름의 메서드를 가렸습니다.", "파이썬은 클래스보다 인스턴스를 먼저 봅니다(레슨 03). 넘겨받은 함수는 다른 이름으로 보관하세요."),
    en=("An instance variable hides the method of the same name.", "Python looks at the instance before the class (lesson 03). Keep the function that you were given under another name."),
)
PARENT_LOSES_TOOLS = Mistake(
    "parent_loses_tools",
    ko=("넘겨받은 리스트가 바뀌었습니다.", "그 리스트는 부모도 쓰고 있습니다. 거기서 빼지 말고 새 리스트를 만드세요."),
    en=("A list that was passed in has changed.", "The parent is using that list too. Build a new one instead of removing from it."),
)
ALLOWED_NOT_RUN = Mistake(
    "allowed_not_run",
    ko=("허용한 도구가 제대로 실행되지 않습니다.", "넘겨받은 `run_tool`에 `name`과 `args`를 풀지 말고 그대로 넘겨 한 번 부르고, 그 결과를 그대로 반환하세요."),
    en=("An allowed tool is not run properly.", "Call the `run_tool` that you were given, once, with `name` and `args` as they came (no `**`), and return what it returns."),
)
TYPO_ACCEPTED = Mistake(
    "typo_accepted",
    ko=("존재하지 않는 도구가 허용 목록에 들어 있어도 그냥 넘어갑니다.", "철자가 틀리면 서브에이전트는 말없이 도구 하나를 잃습니다. 만들 때 `ValueError`로 알려 주세요."),
    en=("The allow-list names a tool that does not exist, and nothing is said.", "With a misspelt name, the subagent silently loses a tool. Raise `ValueError` when the box is made."),
)


ALLOW_LISTS = (["get_order", "search_docs"], [], ["search", "refund_order", "search"], ["search", "get_order", "refund_order", "search_docs"])


def toolbox_mistake(error):
    return ALLOWED_NOT_RUN if isinstance(error, PermissionError | RecursionError) else None


@check(ko="허용한 도구만 보이고, 허용한 도구만 실행됩니다.", en="Only the allowed tools are shown, and only they can run.")
def restrict(Toolbox, names=("search_docs", "refund_order", "get_order", "search"), allow_lists=ALLOW_LISTS, mistyped=("get_order", "serch_docs", "refund_order")):
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in names]
    for allowed in allow_lists:
        ran = []

        def run_tool(name=None, args=None, *more, ran=ran, **unpacked):
            ran.append((name, args, *more, *unpacked.items()))
            return len(ran) - 1

        trial = Trial(toolbox_mistake, Toolbox=Toolbox, tools=deepcopy(tools), run_tool=run_tool, ran=ran)
        trial.note(f"tools에 정의된 도구: {', '.join(names)}", f"tools defines {', '.join(names)}")
        trial.note("run_tool은 호출을 ran에 적고 0, 1, 2, ...를 반환합니다", "run_tool notes each call in ran, and returns 0, 1, 2, ...")
        trial.run(f"allowed = {allowed}")
        trial.run("box = Toolbox(tools, run_tool, allowed)")
        trial.expect("tools", tools, PARENT_LOSES_TOOLS)
        trial.run("another_box = Toolbox(tools, run_tool, [tools[0]['name']])")
        trial.expect("allowed", allowed, PARENT_LOSES_TOOLS)
        trial.expect("box.tools", [tool for tool in tools if tool["name"] in allowed], WRONG_SCHEMAS)
        unguarded = METHOD_HIDDEN if trial.value("box.run_tool") is run_tool else HIDDEN_NOT_BLOCKED
        for name in [*names, "made_up"]:
            code, before = f"box.run_tool({name!r}, {{'id': 'A-1001'}})", list(ran)
            if name in allowed:
                trial.expect(code, len(before), ALLOWED_NOT_RUN, remember=True)
                trial.expect("ran", [*before, (name, {"id": "A-1001"})], ALLOWED_NOT_RUN)
            else:
                trial.expect_error(code, PermissionError, unguarded)
                trial.note(f"{name} 호출은 거부되었습니다", f"a call to {name} was refused")
                trial.expect("ran", before, HIDDEN_NOT_BLOCKED)
    trial = Trial(Toolbox=Toolbox, tools=tools, run_tool=run_tool)
    trial.note(f"tools에 정의된 도구: {', '.join(names)}", f"tools defines {', '.join(names)}")
    for allowed in (list(mistyped), [names[0], names[0][:-1]], [names[0].upper()]):
        trial.expect_error(f"Toolbox(tools, run_tool, {allowed})", ValueError, TYPO_ACCEPTED)
    trial.expect_error(f"Toolbox([], run_tool, {[names[0]]})", ValueError, TYPO_ACCEPTED)


HISTORY_LEAKED = Mistake(
    "history_leaked",
    ko=("앞서 맡긴 일이 다음 일의 요청에 섞여 들어갑니다.", "대화 기록은 일 하나가 끝나면 사라져야 합니다. 그 리스트는 언제 만들어지고, 어디에 남아 있나요?"),
    en=("An earlier task leaks into the request for the next.", "The history should live only as long as one task. When is that list made, and who holds on to it?"),
)
LEAK_AFTER_FAILURE = Mistake(
    "leak_after_failure",
    ko=("실패한 일이 다음 일의 요청에 남았습니다.", "예외가 나면 끝에서 치우는 줄까지 가지 못합니다. 치울 것이 아예 없게 할 수 있나요?"),
    en=("A task that failed is left in the request for the next.", "After an exception, the line that tidies up at the end is never reached. Could there be nothing to tidy?"),
)
TOKENS_LOST = Mistake(
    "tokens_lost",
    ko=("`tokens`가 지금까지 쓴 토큰의 합이 아닙니다.", "대화는 일마다 새로 시작하지만 청구서는 이어집니다. 입력과 출력을 계속 더해 나가세요."),
    en=("`tokens` is not the total used so far.", "The conversation starts afresh with each task, but the bill does not. Keep adding input and output."),
)
JOB_CHANGED = Mistake(
    "job_changed",
    ko=("고치는 사이에 요청이나 반환값이 달라졌습니다.", "시스템 프롬프트와 이번 일은 여전히 보내고, 응답의 텍스트를 반환하고, 예외는 밖으로 내보내야 합니다."),
    en=("The fix has changed the request or the return value.", "It must still send the system prompt and this task, return the reply's text, and let an exception out."),
)


# A task, and its reply. None is a request that fails.
ERRANDS = (
    ("My order is A-1001.", "Noted."),
    ("What was my order?", "No idea."),
    ("I live at 12 Ginkgo Road.", None),
    ("Hello", "Hi."),
    ("Hello", reply("Hello ", "again.\n", thinking=True)),
    (" Anything else? ", reply()),
    ("Tell me more.", reply("There is", stop="max_tokens")),
)


@check(ko="일마다 빈 대화에서 시작하고, 토큰은 계속 셉니다.", en="Each task starts from nothing, and the tokens still add up.")
def leaked_history(Specialist, system="Be brief.", jobs=ERRANDS):
    jobs = [(task, reply(answer) if isinstance(answer, str) else answer) for task, answer in jobs]
    client = agentlib.client([answer or failure(400) for _, answer in jobs])
    trial = Trial(Specialist=Specialist, client=client)
    trial.run(f"specialist = Specialist(client, {system!r})")
    tokens, leak = 0, HISTORY_LEAKED
    for task, answer in jobs:
        code = f"specialist.work({task!r})"
        if answer is None:
            trial.expect_error(code, anthropic.BadRequestError, JOB_CHANGED)
            trial.note(f"{code}의 요청은 오류로 끝났습니다", f"the request for {code} ended in an error")
        else:
            trial.expect(code, "".join(answer.parts), JOB_CHANGED, remember=True)
        request = agentlib.sent_requests(client)[-1]
        if said_in(request) != [f"user: {task}"]:
            trial.fail(leak if len(request["messages"]) > 1 else JOB_CHANGED, say("보낸 메시지", "messages sent"), str([f"user: {task}"]), str(said_in(request)))
        if text_in(request.get("system")) != system:
            trial.fail(JOB_CHANGED, "system", repr(system), repr(request.get("system")))
        if answer:
            usage = agentlib.client([answer]).messages.create(**request | {"stream": False}).usage
            tokens += usage.input_tokens + usage.output_tokens
        trial.expect("specialist.tokens", tokens, TOKENS_LOST)
        leak = LEAK_AFTER_FAILURE if answer is None else HISTORY_LEAKED
    trial.expect(f"Specialist(client, {system!r}).tokens, specialist.tokens", (0, tokens), TOKENS_LOST)


NOT_PARALLEL = Mistake(
    "not_parallel",
    ko=("동시에 돌 수 있는 일들이 차례를 기다립니다.", "함수는 부르지 말고 풀에 넘기세요. 결과는 일을 모두 맡긴 뒤에 기다립니다. 풀의 크기는 `max_workers`인가요?"),
    en=("Tasks that could run together wait their turn.", "Hand the function to the pool without calling it, and wait for results only once all are handed over. Is the pool's size `max_workers`?"),
)
TOO_MANY_AT_ONCE = Mistake(
    "too_many_at_once",
    ko=("`max_workers`보다 많은 일이 한꺼번에 돕니다.", "요청이 한꺼번에 몰리면 요청 한도에 걸립니다. 풀을 만들 때 상한을 알려 주세요."),
    en=("More than `max_workers` tasks run at once.", "A flood of requests meets the rate limit. Give the pool its limit when you make it."),
)
ONE_FAILURE_LOSES_ALL = Mistake(
    "one_failure_loses_all",
    ko=("일 하나가 실패하자 나머지 보고까지 잃었습니다.", "그 보고에도 이미 비용이 들었습니다. 어떤 `Exception`이든 일 하나하나에서 잡으세요."),
    en=("One task failed, and the other reports were lost with it.", "Those reports are already paid for. Catch any `Exception`, round each task by itself."),
)
FINISHING_ORDER = Mistake(
    "finishing_order",
    ko=("보고가 맡긴 순서대로 놓이지 않았습니다.", "그러면 보고가 엉뚱한 호출의 결과가 됩니다. 일은 아무 순서로나 끝납니다. 보고가 놓일 자리는 무엇으로 정하나요?"),
    en=("The reports are not in the order of asking.", "Each would then answer the wrong call. Tasks finish in any order, so what decides where a report goes?"),
)
WRONG_REPORTS = Mistake(
    "wrong_reports",
    ko=("보고의 리스트가 문제의 설명과 다릅니다.", "일마다 `work`를 한 번 부르고, `ok`와 `text`가 든 딕셔너리를 하나씩 리스트에 담습니다. 실패한 일의 `text`도 확인하세요."),
    en=("The list of reports is not as the task describes.", "Call `work` once for each task, and make a list with one dict of `ok` and `text` for each. Check the `text` of a failure too."),
)
RESULT_CHANGED = Mistake(
    "result_changed",
    ko=("`work`의 반환값을 문자열로 바꿨습니다.", "키 이름은 `text`이지만, 성공한 일에는 반환값을 그대로 담습니다."),
    en=("What `work` returned was turned into a string.", "The key is named `text`, but for a success it holds the value just as it came."),
)
MAP_NOT_LISTED = Mistake(
    "map_not_listed",
    ko=("보고를 리스트에 담지 않았습니다.", "`pool.map`이 돌려주는 것은 리스트가 아니라 값을 하나씩 내주는 객체입니다. 위의 예에서는 그것을 무엇으로 감쌌나요?"),
    en=("The reports are not in a list.", "`pool.map` returns an object that hands values over one at a time, not a list. What did the examples above wrap it in?"),
)
EMPTY_POOL = Mistake(
    "empty_pool",
    ko=("맡길 일이 없을 때 스레드가 0개인 풀을 만듭니다.", "풀은 필요한 만큼만 스레드를 만듭니다. 크기를 일의 수에 맞춰 줄일 필요가 없습니다."),
    en=("With no tasks, it makes a pool of no threads.", "A pool starts only the threads that it needs. There is no need to shrink it to the number of tasks."),
)


class Crew:
    """Work that proves it runs in parallel: the first tasks cannot pass a barrier until all of them are at it."""

    def __init__(self, tasks, limit):
        self.tasks, self.limit, self.width = tasks, limit, min(limit, len(tasks))
        self.started, self.running, self.peak = [], 0, 0
        self.lock, self.barrier = threading.Lock(), threading.Barrier(self.width or 1)
        self.crowded, self.one_done = threading.Event(), threading.Event()

    def work(self, task):
        with self.lock:
            early, leader = len(self.started) < self.width, task == self.tasks[0] and task not in self.started
            self.started.append(task)
            self.running += 1
            self.peak = max(self.peak, self.running)
            if self.running > self.limit:
                self.crowded.set()
        if early and not IN_BROWSER:
            self.meet(leader)
        with self.lock:
            self.running -= 1
        self.one_done.set()
        if task.endswith("!"):
            raise (LookupError if task.isascii() else ZeroDivisionError)(task)
        if task.endswith("?"):
            raise OSError(task)
        return None if task == "-" else int(task) if task.isdecimal() else task.upper()

    def meet(self, leader):
        try:
            self.barrier.wait(4)
        except threading.BrokenBarrierError:
            return
        # These pauses only give a wrong answer time to show itself. A right one passes however long they last.
        if len(self.tasks) > self.limit:
            self.crowded.wait(0.1)
        if leader and self.width > 1:
            self.one_done.wait(1)
            time.sleep(0.02)

    def why_it_crashed(self, error):
        if self.barrier.broken:
            return NOT_PARALLEL
        if str(error) in self.tasks:
            return ONE_FAILURE_LOSES_ALL
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        return EMPTY_POOL if not self.tasks and isinstance(error, ValueError) and frame.f_locals.get("max_workers") == 0 else None


class HeldJob(futures.Future):
    """Tells `on_look` before anything about it is read, so that nobody waits for a job that has not run."""

    def __init__(self, on_look: Callable[[str], None]) -> None:
        super().__init__()
        self.on_look = on_look

    def __getattribute__(self, name: str) -> Any:
        super().__getattribute__("on_look")(name)
        return super().__getattribute__(name)


class Rota:
    """With no threads, watches what a pool is handed before the first wait, and makes the first jobs finish in reverse."""

    def __init__(self, width: int) -> None:
        self.width, self.waited, self.calls_back = width, False, False
        self.sizes: dict[object, int] = {}
        self.handed: list[object] = []
        self.held: list[tuple[HeldJob, Callable[[], Any]]] = []

    def at_once(self) -> int:
        # A pool that is given no size has up to 32 threads.
        return sum(min(self.sizes.get(pool) or 32, self.handed.count(pool)) for pool in set(self.handed))

    def look(self, name: str) -> None:
        self.waited |= name in ("result", "exception", "shutdown")
        self.calls_back |= name == "add_done_callback"
        held, self.held = self.held, []
        for future, job in reversed(held):
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)

    @contextmanager
    def watching(self) -> Iterator[None]:
        set_up = futures.ThreadPoolExecutor.__init__

        def begin(pool: Any, max_workers: int | None = None, *args: Any, **kwargs: Any) -> None:
            if max_workers is not None and max_workers <= 0:
                raise ValueError("max_workers must be greater than 0")
            set_up(pool, max_workers, *args, **kwargs)
            self.sizes[pool] = max_workers or 0

        def submit(pool: Any, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> HeldJob:
            future = HeldJob(self.look)
            self.held.append((future, lambda: function(*args, **kwargs)))
            if not self.waited:
                self.handed.append(pool)
            if self.waited or len(self.handed) >= self.width:
                self.look("")
            return future

        def shutdown(pool: Any, wait: bool = True, **options: Any) -> None:
            self.look("shutdown" if wait else "")

        with patch.multiple(futures.ThreadPoolExecutor, __init__=begin, submit=submit, map=futures.Executor.map, shutdown=shutdown):
            yield


# The tasks, max_workers, and each report's `ok` and `text`.
BATCHES = [
    (["c", "a", "b"], None, [(True, "C"), (True, "A"), (True, "B")]),
    (["a", "b!", "c", "d?"], 2, [(True, "A"), (False, "LookupError: b!"), (True, "C"), (False, "OSError: d?")]),
    (["7", "0", "e", "e", "f"], None, [(True, 7), (True, 0), (True, "E"), (True, "E"), (True, "F")]),
    ([], None, []),
    (["z!", "-", "", "z!"], 1, [(False, "LookupError: z!"), (True, None), (True, ""), (False, "LookupError: z!")]),
    (list("ghijk"), 5, [(True, letter) for letter in "GHIJK"]),
]


@check(
    ko="보고가 빠짐없이 순서대로 돌아옵니다. 브라우저에는 스레드가 없어 실제로 동시에 돌려 보지는 못했습니다." if IN_BROWSER else "일들이 동시에 돌고, 보고는 빠짐없이 순서대로 돌아옵니다.",
    en="Every report comes back in order. A browser has no threads, so running together could not be tried here." if IN_BROWSER else "The tasks run together, and every report comes back in order.",
)
def fan_out(fan_out, batches=BATCHES):
    for tasks, max_workers, reports in batches:
        crew = Crew(tasks, max_workers or 4)
        trial = Trial(crew.why_it_crashed, fan_out=fan_out, work=crew.work)
        trial.note("work는 글자를 대문자로, 숫자를 int로, -를 None으로 바꿔 반환하고, !나 ?로 끝나면 예외를 냅니다", "work returns letters in capitals, digits as an int and - as None, or raises if its task ends with ! or ?")
        trial.run(f"tasks = {tasks}")
        rota = Rota(crew.width)
        with rota.watching() if IN_BROWSER else nullcontext():
            trial.run(f"reports = fan_out(work, tasks{f', max_workers={max_workers}' if max_workers else ''})")
        # A callback that reads its result cannot be told from a wait.
        if IN_BROWSER and crew.started and not rota.calls_back:
            # A semaphore can keep the limit inside a larger pool, and only real threads would show that.
            own_limit = any(name.endswith("Semaphore") for name in getattr(getattr(fan_out, "__code__", None), "co_names", ()))
            at_once = max(rota.at_once(), 1)
            if at_once < crew.width or (at_once > crew.limit and not own_limit):
                trial.fail(NOT_PARALLEL if at_once < crew.width else TOO_MANY_AT_ONCE, say("풀이 동시에 돌릴 일의 수", "tasks that a pool would run at once"), str(crew.width), str(at_once))
        if crew.barrier.broken or crew.peak > crew.limit:
            trial.fail(NOT_PARALLEL if crew.barrier.broken else TOO_MANY_AT_ONCE, say("동시에 돈 일의 수", "tasks running at once"), str(crew.width), str(crew.peak))
        expected = [{"ok": ok, "text": text} for ok, text in reports]

        def diagnose(got, expected=expected):
            if not isinstance(got, list):
                return MAP_NOT_LISTED if isinstance(got, Iterator) else WRONG_REPORTS
            if same([report | {"text": str(report["text"])} for report in expected], got):
                return RESULT_CHANGED
            if len(got) == len(expected) and all(got.count(report) == expected.count(report) for report in expected):
                return FINISHING_ORDER
            some_lost = len(got) < len(expected) and any(report["ok"] and report not in got for report in expected)
            return ONE_FAILURE_LOSES_ALL if some_lost and not all(report["ok"] for report in expected) else WRONG_REPORTS

        trial.expect("reports", expected, diagnose)
        trial.expect("tasks", tasks, PARENT_LOSES_TOOLS)
        if sorted(crew.started) != sorted(tasks):
            trial.fail(WRONG_REPORTS, say("work가 받은 일", "work was given"), str(tasks), str(crew.started))


NOTHING_TO_LEAVE_BEHIND = Mistake(
    "nothing_to_leave_behind",
    ko=("맡겨도 부모의 컨텍스트가 줄지 않는 일을 맡깁니다.", "위임은 읽고 나서 버릴 것이 많을 때 이득입니다. 이 일에서 서브에이전트가 읽고 버리는 것은 무엇인가요?"),
    en=("This task is delegated, yet the parent's context gets no smaller.", "Delegating pays when there is much to read and then drop. What would the subagent read and drop here?"),
)
NOTHING_TO_SPLIT = Mistake(
    "nothing_to_split",
    ko=("나눌 것이 없는 작은 일에 서브에이전트를 여럿 씁니다.", "하나마다 요청이 늘고, 필요한 사정도 따로 적어 줘야 합니다. 부모에게 지금 모자란 것이 있나요?"),
    en=("Several subagents are put on a small task with nothing to split.", "Each one adds requests, and must be told the background. Is the parent short of anything now?"),
)
PARENT_READS_IT_ALL = Mistake(
    "parent_reads_it_all",
    ko=("부모가 한 번 보고 말 자료를 잔뜩 떠안습니다.", "읽을 양과 답의 길이를 비교해 보세요. 읽은 것은 그 뒤의 모든 요청에 따라다닙니다."),
    en=("The parent takes on a heap of text that it needs only once.", "Compare how much there is to read with the length of the answer. What it reads rides in every later request."),
)
STEPS_DEPEND = Mistake(
    "steps_depend",
    ko=("앞의 결과가 있어야 하는 일을 동시에 시킵니다.", "두 번째 서브에이전트는 무엇을 읽을지 출발할 때 알 수 있나요?"),
    en=("Steps that need each other's results are started together.", "When the second subagent sets off, can it know what to read?"),
)
NEEDLESS_QUEUE = Mistake(
    "needless_queue",
    ko=("서로 상관없는 일들을 한 줄로 세웁니다.", "하나가 전부 읽으면 그 컨텍스트가 대신 넘치고, 기다리는 시간도 다 더해집니다."),
    en=("Tasks that have nothing to do with each other are put in a queue.", "If one subagent reads it all, its context overflows instead, and all the waits add up."),
)
SMALL = {"one": NOTHING_TO_LEAVE_BEHIND, "several": NOTHING_TO_SPLIT}
CHAIN = {"none": PARENT_READS_IT_ALL, "several": STEPS_DEPEND}
WIDE = {"none": PARENT_READS_IT_ALL, "one": NEEDLESS_QUEUE}


@check(ko="맡길 만한 일만 맡깁니다.", en="You delegate only where it pays.")
def worth_it(how_many):
    for case, wrong in zip("abcde", [WIDE, SMALL, CHAIN, WIDE, SMALL], strict=True):
        judge(f"how_many[{case!r}]", how_many.get(case), ["none", "one", "several"], wrong)
