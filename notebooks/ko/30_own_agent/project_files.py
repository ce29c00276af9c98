"""The files of the project that lesson 30 writes out. Each `$word` is the learner's code, or one of `WORDS`."""

MAIN = '''"""$main_title"""

import argparse
import itertools
import json
import os
import sys
import time
from pathlib import Path

import anthropic
import httpx2

from agent import Agent, Tool, definition_of
from job import my_job

STATE = Path(__file__).resolve().with_name("state")
THINKING = ("thinking", "redacted_thinking")
UNREADABLE = (AttributeError, LookupError, SyntaxError, TypeError, ValueError)


def tools_of(job):
    return [Tool(definition_of(function), function, function in job.reads) for function in job.reads + job.changes]


def is_blank(block):
    return block["type"] == "text" and not block["text"].strip()


def sendable(messages):
    """$why_sendable"""
    kept, is_current = [], True
    for message in reversed(messages):
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        blocks = [block for block in blocks if not is_blank(block) and (is_current or block["type"] not in THINKING)]
        if any(block["type"] not in THINKING for block in blocks):
            kept.append({**message, "content": blocks})
        if message["role"] == "user" and blocks and all(block["type"] != "tool_result" for block in blocks):
            is_current = False
    return kept[::-1]


def guard(request, send):
    """$why_guard"""
    response = send(request.copy(body={**request.json, "messages": sendable(request.json["messages"])}))
    if response.status_code != 200 or request.stream or not request.path.endswith("/messages"):
        return response
    try:
        message = response.parse()
    except ValueError:
        message = None
    if not (getattr(message, "stop_reason", None) and getattr(message, "usage", None)):
        raise anthropic.AnthropicError("$not_a_reply")
    # $why_null
    message.content = [block for block in message.content or [] if not is_blank(block.to_dict())]
    if message.stop_reason == "tool_use" and all(block.type != "tool_use" for block in message.content):
        message.stop_reason = "end_turn"
    return response


def without_thinking(request, send):
    """$why_no_thinking"""
    return send(request.copy(body={"thinking": {"type": "disabled"}, **request.json}))


def conversation_is_refused(error, client, model, job):
    """$why_probe"""
    if error.status_code not in (400, 413):
        return False
    if "messages." in error.message:
        return True
    definitions, hello = [tool.definition for tool in tools_of(job)], [{"role": "user", "content": "Hello"}]
    client.messages.create(model=model, max_tokens=1, system=job.system, tools=definitions, messages=hello)
    return True


def set_aside(conversation, error):
    if conversation.exists():
        names = (conversation.with_name(f"set-aside-{number}.txt") for number in itertools.count(1))
        kept = conversation.replace(next(name for name in names if not name.exists()))
        print(f"{type(error).__name__}: {error}\\n$set_aside")


def chat(client, model, state, read=input):
    state.mkdir(exist_ok=True)
    conversation = state / "conversation.txt"
    client, job, events = client.with_middleware(guard), my_job(), []

    def approve(name, args):
        try:
            return read(f"{name} {args}  $approve [y/N] ").strip().lower() in ("y", "yes", "네", "예")
        except EOFError:
            return False

    def log(event):
        events.append(event)
        with (state / "trace.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(event, ensure_ascii=False) + "\\n")

    def save(text):
        # $why_replace
        draft = conversation.with_suffix(".new")
        draft.write_text(text, encoding="utf-8")
        draft.replace(conversation)

    def start(saved=None):
        return Agent(client, model, job.system, tools_of(job), approve, time.sleep, log, save, saved=saved)

    def start_again(error):
        set_aside(conversation, error)
        return start()

    try:
        saved = conversation.read_text(encoding="utf-8") if conversation.exists() else ""
        agent, is_resumed = start(saved or None), bool(saved)
    except UNREADABLE as error:
        agent, is_resumed = start_again(error), False
    if is_resumed:
        print("$resumed")
    try:
        while True:
            text = read("> ").strip()
            if not text:
                continue
            try:
                outcome = agent.ask(text)
                print(outcome.text if outcome.stop == "end_turn" else f"[{outcome.stop}]")
            except anthropic.APIStatusError as error:
                if not conversation_is_refused(error, client, model, job):
                    raise
                agent, is_resumed = start_again(error), False
            except UNREADABLE as error:
                # $why_shape
                if events or not is_resumed:
                    raise
                agent, is_resumed = start_again(error), False
    except (EOFError, KeyboardInterrupt):
        return


def server_at(url):
    """$why_url"""
    url = url.strip().rstrip("/").removesuffix("/v1")
    return url if "://" in url else f"http://{url}"


def connect(options):
    """$why_no_retries"""
    if options.local:
        # $why_dummy
        client = anthropic.Anthropic(api_key="local", base_url=server_at(options.url), max_retries=0, http_client=httpx2.Client(trust_env=False))
        return client.with_middleware(without_thinking)
    if not os.environ.get("ANTHROPIC_API_KEY"):
        sys.exit("$no_key")
    return anthropic.Anthropic(api_key=os.environ["ANTHROPIC_API_KEY"], max_retries=0)


def main():
    # $why_utf8
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stderr.reconfigure(encoding="utf-8", errors="replace")
    parser = argparse.ArgumentParser(description=__doc__)
    model = parser.add_mutually_exclusive_group(required=True)
    model.add_argument("--local", metavar="MODEL", help="$local_help")
    model.add_argument("--live", metavar="MODEL", nargs="?", const="$model", help="$live_help")
    parser.add_argument("--url", default="http://127.0.0.1:11434", help="$url_help")
    parser.add_argument("--new", action="store_true", help="$new_help")
    options = parser.parse_args()
    if not (options.local or options.live):
        parser.error("$no_model")
    try:
        client = connect(options)
    except httpx2.InvalidURL:
        parser.error("$bad_url")
    if options.new:
        (STATE / "conversation.txt").unlink(missing_ok=True)
    print("$how_to_leave")
    try:
        chat(client, options.local or options.live, STATE)
    except anthropic.AnthropicError as error:
        sys.exit(f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
'''
SCRIPTED = '''"""$scripted_title"""

import json

import anthropic
import httpx2


def call(name, /, **args):
    return {"type": "tool_use", "name": name, "input": args}


def reply(*parts, stop=None, thinking=False):
    blocks = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    stop = stop or ("tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn")
    return {"content": [{"type": "thinking", "thinking": "", "signature": "test"}] * thinking + blocks, "stop_reason": stop}


def failure(kind, retry_after=None):
    return {"failure": kind, "headers": {"retry-after": str(retry_after)} if retry_after else {}}


def error(status, message, headers=None):
    return httpx2.Response(status, headers=headers, json={"type": "error", "error": {"type": "api_error", "message": message}})


def ids_in(messages, key):
    return sorted(block[key] for each in messages if isinstance(each["content"], list) for block in each["content"] if key in block)


def client_for(script):
    steps = enumerate(reply(step) if isinstance(step, str) else step for step in script)

    def answer(request):
        body = json.loads(request.content)
        if ids_in(body["messages"], "id") != ids_in(body["messages"], "tool_use_id"):
            return error(400, "$unanswered")
        number, step = next(steps, (0, None))
        if step is None:
            return error(400, "$script_over")
        if step.get("failure") == "timeout":
            raise httpx2.ReadTimeout("scripted", request=request)
        if step.get("failure") == "connection":
            raise httpx2.ConnectError("scripted", request=request)
        if "failure" in step:
            return error(step["failure"], "scripted", step["headers"])
        content = [{**block, "id": f"toolu_{number}_{at}"} if "input" in block else block for at, block in enumerate(step["content"])]
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], **step}
        return httpx2.Response(200, json={**message, "content": content, "usage": {"input_tokens": 1, "output_tokens": 1}})

    # $why_explicit
    return anthropic.Anthropic(
        api_key="test",
        base_url="http://scripted.invalid",
        webhook_key="",
        open_telemetry=False,
        max_retries=0,
        http_client=httpx2.Client(transport=httpx2.MockTransport(answer), trust_env=False),
    )
'''
TEST_IMPORTS = ["import pytest", "from agent import Agent", "from job import my_job", "from main import tools_of", "from scripted import client_for"]
TESTS = '''"""$tests_title"""

$scenarios


def watched(function, events):
    def run(**args):
        events.append("error")
        output = function(**args)
        events[-1] = "ok"
        return output

    return run


@pytest.mark.parametrize("scenario", my_scenarios(), ids=lambda scenario: str(scenario.name))
def test_scenario(scenario):
    job, events, answers = my_job(), [], list(scenario.answers)
    tools = tools_of(job)
    for tool in tools:
        tool.function = watched(tool.function, events)

    def approve(name, args):
        if answers and answers.pop(0) is True:
            return True
        events.append("denied")
        return False

    def ignore(value):
        pass

    agent = Agent(client_for(scenario.script), "$model", job.system, tools, approve, ignore, ignore, ignore)
    try:
        stop = agent.ask(str(scenario.name)).stop
    except Exception:
        if scenario.stop != "crashed":
            raise
        stop = "crashed"
    assert (events, stop) == (scenario.events, scenario.stop)


@pytest.mark.parametrize("name", [tool.definition["name"] for tool in tools_of(my_job())])
def test_example_runs(name):
    job = my_job()
    functions = {tool.definition["name"]: tool.function for tool in tools_of(job)}
    functions[name](**job.examples[name])
'''
FILES = {
    "agent.py": '"""$agent_title"""\n\n$agent\n',
    "job.py": '"""$job_title"""\n\n$job\n',
    "main.py": MAIN,
    "test_agent.py": TESTS,
    "scripted.py": SCRIPTED,
    "requirements.txt": "anthropic>=2.25,<3\npytest>=9.2,<10\n",
    "pytest.ini": "# $why_ini\n[pytest]\n# $why_unescaped\ndisable_test_id_escaping_and_forfeit_all_rights_to_community_support = true\n",
}
WORDS = {
    "agent_title": ("어떤 일에나 쓸 수 있는 에이전트.", "An agent that can be given any job."),
    "job_title": ("에이전트가 맡은 일: 도구와 시스템 프롬프트.", "The agent's job: its tools and its system prompt."),
    "main_title": ("터미널에서 에이전트와 대화합니다.", "Chat with the agent in a terminal."),
    "tests_title": ("에이전트의 테스트. 실행: python -m pytest", "The agent's tests. Run them with: python -m pytest"),
    "scripted_title": ("테스트용 클라이언트. 진짜 SDK가 네트워크 대신 대본에서 응답을 받습니다.", "A client for tests: the real SDK, answered by a script in place of a network."),
    "approve": ("승인할까요?", "Approve?"),
    "resumed": ("저장된 대화를 이어 갑니다. 새로 시작하려면 --new를 붙이세요.", "Going on with the saved conversation. To begin afresh, add --new."),
    "how_to_leave": ("질문을 입력하세요. 끝내려면 Ctrl+C를 누르세요.", "Type a question. Press Ctrl+C to leave."),
    "no_key": ("API 키가 없습니다. 환경 변수 ANTHROPIC_API_KEY를 설정하세요.", "There is no API key. Set the environment variable ANTHROPIC_API_KEY."),
    "no_model": ("모델 이름이 비어 있습니다", "the model's name is empty"),
    "local_help": ("이 컴퓨터의 모델을 씁니다. 무료입니다.", "use a model on this computer, for free"),
    "live_help": ("Claude를 씁니다. 요금이 들고, 지출 한도는 없습니다.", "use Claude, which costs money, with no spending cap"),
    "url_help": ("--local 서버의 주소. 기본값은 Ollama의 주소입니다.", "where the --local server is; by default, Ollama's address"),
    "new_help": ("저장된 대화를 지우고 새로 시작합니다.", "delete the saved conversation, and begin afresh"),
    "unanswered": ("호출마다 결과가 하나씩 있어야 합니다.", "Every call needs one result."),
    "script_over": ("대본이 끝났는데 요청이 또 왔습니다.", "The script is over, and another request came."),
    "why_replace": ("쓰는 도중에 죽어도 이전 파일이 온전하도록, 다 쓴 뒤에 바꿔 끼웁니다.", "It is swapped in once whole, so a crash in mid-write leaves the old file."),
    "set_aside": ("이 대화는 이어 갈 수 없어 {kept} 파일로 옮겼습니다. 새 대화를 시작하니 질문을 다시 입력하세요. 이미 실행된 도구는 trace.jsonl에 있습니다.", "That conversation cannot go on, so it was moved to {kept}. A new one begins: type your question again. Tools that have already run are in trace.jsonl."),
    "not_a_reply": ("서버가 보낸 것이 온전한 모델 응답이 아닙니다. 주소와 네트워크 로그인을 확인하고 다시 실행하세요.", "What the server sent is not a whole reply from a model: check its address and any network sign-in, and run this again."),
    "bad_url": ("--url을 주소로 읽을 수 없습니다. 127.0.0.1:11434처럼 쓰세요", "--url is not an address: write it like 127.0.0.1:11434"),
    "why_sendable": ("API가 거절하는 것을 뺍니다: 빈 텍스트, 빈 메시지, 지난 문답의 thinking.", "Leaves out what the API refuses: blank text, empty messages, and the thinking of earlier exchanges."),
    "why_guard": ("API는 자기가 보낸 응답도 되돌려 받을 때 거절하곤 하므로, 오가는 것을 모두 여기서 손봅니다.", "Every request and reply passes through here, because the API sends some things that it refuses to take back."),
    "why_no_thinking": ("그냥 두면 qwen3 같은 모델은 max_tokens를 생각하는 데 다 씁니다.", "Left to itself, a model such as qwen3 would think until max_tokens is spent."),
    "why_probe": ("잔액 부족처럼 대화와 상관없는 400이라면, 인사만 보내도 같은 오류가 밖으로 나갑니다.", "A 400 with another cause, such as no credit, also meets a bare greeting, and comes out from there."),
    "why_shape": ("응답을 하나도 받기 전의 오류라면, 저장된 대화의 형식이 이 Agent와 맞지 않는 것일 수 있습니다.", "Before any reply, this may be a saved conversation in a shape that this Agent cannot use."),
    "why_url": ("SDK가 /v1을 직접 붙입니다.", "The SDK adds /v1 itself."),
    "why_null": ("Ollama는 빈 응답의 content를 빈 리스트가 아니라 null로 보냅니다.", "For an empty reply, Ollama sends null as the content, and not an empty list."),
    "why_no_retries": ("재시도는 Agent가 하므로 SDK의 재시도는 끕니다.", "Agent does the retrying, so the SDK's own retries are off."),
    "why_dummy": ("진짜 키가 다른 서버로 가지 않도록 가짜 키를 줍니다.", "A made-up key, so that your real one never goes to another server."),
    "why_utf8": ("Windows에서는 파이프와 파일의 기본 인코딩이 UTF-8이 아닐 수 있습니다.", "On Windows, a pipe or a file may not be UTF-8 by default."),
    "why_explicit": ("SDK가 이 컴퓨터의 키나 주소를 찾지 않도록 모두 직접 지정합니다.", "All is given here, so that the SDK looks for no key or address on this computer."),
    "why_unescaped": ("시나리오 이름의 한글을 그대로 보여 줍니다.", "Shows a scenario's name as it was written, in any alphabet."),
    "why_ini": ("이 파일이 없으면 pytest가 상위 폴더의 설정을 가져다 씁니다.", "Without this file, pytest would take the settings of a folder above."),
}
README = (
    """# $name

터미널에서 대화하는 에이전트입니다. 무언가를 바꾸는 도구는 실행하기 전에 승인을 받습니다.

파이썬 3.11 이상이 필요합니다. 이 폴더에서 설치하고 테스트하세요. 테스트에는 네트워크도 키도 필요 없습니다.

```
python -m venv .venv
.venv/bin/python -m pip install -r requirements.txt
.venv/bin/python -m pytest
```

Windows에서는 `.venv/bin/python` 대신 `.venv\\Scripts\\python`을 씁니다. `python`을 찾지 못하면 `python3`이나 `py`로 해 보세요.

## 실행

| 명령 | 답하는 모델 |
|---|---|
| `.venv/bin/python main.py --local qwen3:8b` | 이 컴퓨터의 [Ollama](https://ollama.com) 모델. 먼저 `ollama pull qwen3:8b`로 받아 둡니다. 서버가 다른 주소에 있으면 `--url`을 붙입니다 |
| `.venv/bin/python main.py --live` | Claude(`$model`). 환경 변수 `ANTHROPIC_API_KEY`가 필요합니다. **요금이 들고, 지출 한도는 없습니다** |

다시 실행하면 저장된 대화를 이어 가고, `--new`를 붙이면 새로 시작합니다. 읽을 수 없거나 API가 거절하는 대화는 `state/set-aside-1.txt` 같은 파일로 옮기고 새로 시작합니다. `[unavailable]`은 서버에 연결하지 못했거나 서버가 바쁘다는 뜻입니다.

## 파일

| 파일 | 내용 |
|---|---|
| `agent.py` | 루프와 도구 정의 만들기 |
| `job.py` | 도구와 시스템 프롬프트. 새 도구는 여기에 추가합니다 |
| `main.py` | 입력, 승인, 저장, 모델 연결. API가 거절할 블록도 여기서 걸러 냅니다 |
| `test_agent.py`, `scripted.py` | 시나리오와, 대본대로 답하는 클라이언트 |
| `state/` | 저장된 대화와 `trace.jsonl`. 입력한 내용이 들어 있으니 공유하지 마세요 |

## 한계

- `my_job` 안의 데이터는 실행할 때마다 처음으로 돌아갑니다. 저장되는 것은 대화뿐입니다. 도구를 실제 데이터에 연결할 때는 테스트가 그 데이터를 건드리지 않게 하세요. 테스트는 도구를 실제로 실행합니다.
- 테스트의 모델은 대본입니다. 실제 모델이 도구를 제대로 고르는지는 알려 주지 않습니다.
- 대화 파일은 하나이므로 한 번에 하나만 실행하세요.
""",
    """# $name

An agent to chat with in a terminal. It asks before it runs a tool that changes anything.

It needs Python 3.11 or newer. Install and test it in this folder. The tests need no network and no key.

```
python -m venv .venv
.venv/bin/python -m pip install -r requirements.txt
.venv/bin/python -m pytest
```

On Windows, write `.venv\\Scripts\\python` for `.venv/bin/python`. If `python` is not found, try `python3` or `py`.

## Run

| Command | Who answers |
|---|---|
| `.venv/bin/python main.py --local qwen3:8b` | A model in [Ollama](https://ollama.com) on this computer. Get it first with `ollama pull qwen3:8b`. For a server at another address, add `--url` |
| `.venv/bin/python main.py --live` | Claude (`$model`). It needs the environment variable `ANTHROPIC_API_KEY`. **It costs money, and there is no spending cap** |

Run it again, and the saved conversation goes on. `--new` begins afresh. A conversation that cannot be read, or that the API refuses, is moved to a file such as `state/set-aside-1.txt`, and a new one begins. `[unavailable]` means that the server is out of reach, or busy.

## Files

| File | Holds |
|---|---|
| `agent.py` | The loop, and tool definitions from functions |
| `job.py` | The tools and the system prompt. Add new tools here |
| `main.py` | Input, approval, saving and the connection to a model. It also filters out blocks that the API would refuse |
| `test_agent.py`, `scripted.py` | The scenarios, and a client that answers from a script |
| `state/` | The saved conversation and `trace.jsonl`. It holds what you typed, so do not share it |

## Limits

- The data inside `my_job` starts afresh on each run. Only the conversation is saved. When you connect the tools to real data, keep the tests away from it: they really run the tools.
- In the tests, the model is a script. They cannot tell whether a real one picks the right tools.
- There is one conversation file, so run one copy at a time.
""",
)
