"""Families of questions for lesson 10."""

from autograde.questions import Mistake, family, mending, prediction, writing

ALL_REMEMBERED = Mistake(
    "assumed_all_remembered",
    ko=("앞서 오간 말이 모두 다음 요청에 들어간다고 보았습니다.", "요청에는 `create`에 넘긴 리스트만 들어갑니다. 그 순간 그 리스트에는 무엇이 있나요?"),
    en=("You expected all that was said before to be in the next request.", "A request holds only the list given to `create`. What is in that list at that moment?"),
)
HISTORY_MISREAD = Mistake(
    "history_misread",
    ko=("한 차례가 `history`에 남기는 것을 다르게 보았습니다.", "`+`는 새 리스트를, `=`는 별칭을 만듭니다. `history`를 실제로 바꾸는 줄은 어느 것인가요?"),
    en=("You misread what one turn leaves in `history`.", "`+` makes a new list, and `=` an alias. Which lines really change `history`?"),
)
WHOLE_TURN = 'history.append(said("?"))\nhistory.append(create(history))'
# A turn whose question is "?", and what it leaves in the history, in Korean and English.
TURNS = [
    ('history.append(said("?"))\ncreate(history)', "질문만 기록에 남깁니다", "records the question but not the reply"),
    ('reply = create(history + [said("?")])\nhistory.append(reply)', "응답만 기록에 남깁니다", "records the reply but not the question"),
    ('draft = history + [said("?")]\ndraft.append(create(draft))', "새 리스트만 바꾸므로 기록에 아무것도 남기지 않습니다", "changes only a new list, and records nothing"),
    ('draft = history\ndraft.append(create(draft + [said("?")]))', "별칭을 통해 응답만 기록에 남깁니다", "records only the reply, through an alias"),
    ('history = [said("?")]\nhistory.append(create(history))', "기록을 새 리스트로 바꾸어 앞의 대화를 버립니다", "starts a new list, and loses the earlier turns"),
    ('question = said("?")\nhistory += [question, create([question])]', "질문 하나만 보내지만 질문과 응답을 모두 기록합니다", "sends the question alone, but records both it and the reply"),
]
CONVERSATION = """
def said(text, role="user"):
    return {{"role": role, "content": text}}

def create(messages):
    sent.append("".join(message["content"] for message in messages))
    return said(messages[-1]["content"].upper(), "assistant")

sent, history = [], [said("{0}")]
history.append(create(history))
{second}
{third}
create(history + [said("{3}")])
"""


@family(ko="요청에 실제로 담긴 것", en="What was really sent", minutes=4)
def requests_sent(rng):
    a, b, c, d = letters = sorted(rng.sample("abdefghmnqrt", 4))
    second, third = rng.sample(TURNS, 2)

    def code(second, third):
        return CONVERSATION.format(*letters, second=second.replace("?", b), third=third.replace("?", c))

    everything = f"{a}{a.upper()}{b}{b.upper()}{c}"
    return prediction(
        task=(
            "`create`는 API를 흉내 낸 함수로, 받은 내용을 `sent`에 적고 마지막 메시지를 대문자로 바꿔 답합니다. 코드를 실행하고 나면 각 식의 값은 무엇일까요? 실행하지 말고 읽어서 답하세요.",
            "`create` stands in for the API: it notes what it gets in `sent`, and replies with the last message in capitals. After this code has run, what is the value of each expression? Answer by reading it, without running it.",
        ),
        code=code(second[0], third[0]),
        asked=["sent[2]", "sent[3]"],
        wrong=[
            (ALL_REMEMBERED, [everything, f"{everything}{c.upper()}{d}"]),
            (HISTORY_MISREAD, code(WHOLE_TURN, third[0])),
            (HISTORY_MISREAD, code(second[0], WHOLE_TURN)),
        ],
        explanation=(
            f'모델은 그 요청에 담긴 것만 봅니다. `"{b}"`의 차례는 {second[1]}. `"{c}"`의 차례는 {third[1]}.',
            f'The model sees only what is in that one request. The turn of `"{b}"` {second[2]}. The turn of `"{c}"` {third[2]}.',
        ),
    )


EVERY_REPLY = Mistake(
    "every_reply_used",
    ko=("조건과 상관없이 모든 응답을 썼습니다.", "어떤 응답을 건너뛰어야 하나요?"),
    en=("Every reply is used, whatever the condition.", "Which replies should be passed over?"),
)
BY_POSITION = Mistake(
    "picked_by_position",
    ko=("첫 블록은 언제나 thinking이라고 가정했습니다.", "thinking 블록은 없을 수도, 여러 개일 수도 있습니다. 위치가 아니라 `type`으로 고르세요."),
    en=("The first block is taken to be thinking every time.", "There may be no thinking block, or several. Pick by `type`, not by position."),
)
STAND_INS = """
from dataclasses import dataclass

@dataclass
class TextPiece:
    text: str
    type: str = "text"

@dataclass
class ThinkingPiece:
    type: str = "thinking"

@dataclass
class ModelReply:
    content: list
    stop_reason: str = "end_turn"
"""
REVIEW = """
def review_replies(replies):
    found = []
    for reply in replies:
        if {wanted}:
            texts = {texts}
            found.append({measure})
    return found
"""
THINKS = 'any(block.type == "thinking" for block in reply.content)'
WANTED = [
    ("길이 한도에서 잘린(`max_tokens`)", "was cut off (`max_tokens`)", 'reply.stop_reason == "max_tokens"'),
    ("중단 사유가 `end_turn`이 아닌", "stopped for any reason but `end_turn`", 'reply.stop_reason != "end_turn"'),
    ("중단 사유가 `end_turn`인", "stopped with `end_turn`", 'reply.stop_reason == "end_turn"'),
    ("thinking 블록이 하나라도 있는", "has a thinking block anywhere", THINKS),
]
MEASURES = [
    ("텍스트 블록의 개수", "how many text blocks the reply has", "len(texts)"),
    ("텍스트 블록의 글자 수 합계", "how many characters the reply's text blocks have in all", "sum(len(text) for text in texts)"),
    ("첫 텍스트 블록의 글(텍스트 블록이 없으면 `None`)", "the text of the reply's first text block, or `None` if there is no text block", "texts[0] if texts else None"),
    ("마지막 텍스트 블록의 글(텍스트 블록이 없으면 `None`)", "the text of the reply's last text block, or `None` if there is no text block", "texts[-1] if texts else None"),
]


@family(ko="응답의 블록 읽기", en="Reading a reply's blocks", minutes=6)
def reply_reviews(rng):
    wanted_ko, wanted_en, wanted = rng.choice(WANTED)
    measure_ko, measure_en, measure = rng.choice(MEASURES)
    parts = {"wanted": wanted, "measure": measure, "texts": '[block.text for block in reply.content if block.type == "text"]'}

    def code(**changes):
        return REVIEW.format(**parts | changes)

    def with_each_stop(*contents):
        replies = [f'ModelReply([{content}], "{stop}")' for content in contents for stop in ("end_turn", "max_tokens", "refusal", "stop_sequence")]
        return f"review_replies([{', '.join(replies)}])"

    stop, other = ("end_turn", "max_tokens") if '== "end_turn"' in wanted else ("max_tokens", "end_turn")
    return writing(
        task=(
            f"`review_replies(replies)`를 완성하세요. `replies`는 SDK의 응답을 흉내 낸 `ModelReply`의 리스트이고, 응답의 `content`는 블록의 리스트입니다.\n\n이 함수는 {wanted_ko} 응답만 골라, 응답마다 값 하나를 순서대로 담은 리스트를 반환합니다. "
            f"그 값은 {measure_ko}입니다. 블록은 어떤 순서로든 올 수 있고, 하나도 없을 수도 있습니다.",
            f"Write `review_replies(replies)`. `replies` is a list of `ModelReply`s, which stand in for the SDK's replies. A reply's `content` is a list of blocks.\n\n"
            f"The function picks each reply that {wanted_en}, and returns a list with one value for each reply picked, in order. "
            f"The value is {measure_en}. A reply's blocks can come in any order, and a reply may have no blocks at all.",
        ),
        given=STAND_INS,
        starter="def review_replies(replies):\n    raise NotImplementedError()",
        answer=code(),
        examples=[
            f'blocks = [ThinkingPiece(), TextPiece("5,"), TextPiece("000")]\none = ModelReply(blocks, "{stop}")\ntwo = ModelReply([TextPiece("OK")], "{other}")\nreview_replies([one, two])',
            f'review_replies([ModelReply([ThinkingPiece()], "{stop}")])',
        ],
        hidden=[
            [with_each_stop('TextPiece("a"), TextPiece("bcd")', 'ThinkingPiece(), TextPiece("fee"), TextPiece(" is "), TextPiece("5")'), "review_replies([])"],
            [
                with_each_stop("", "ThinkingPiece(), ThinkingPiece()", 'TextPiece(""), ThinkingPiece(), TextPiece("ok"), ThinkingPiece()', 'ThinkingPiece(), TextPiece("no"), TextPiece("")'),
                with_each_stop('TextPiece(" a "), TextPiece(" a "), ThinkingPiece()', "ThinkingPiece()", 'TextPiece("b")', ""),
            ],
        ],
        wrong=[
            (EVERY_REPLY, code(wanted="True")),
            (BY_POSITION, code(texts="[block.text for block in reply.content[1:]]")),
            ("first_block_read", code(texts="[block.text for block in reply.content]")),
            ("block_read_as_dict", code(texts='[block["text"] for block in reply.content if block["type"] == "text"]')),
        ],
        explanation=(
            f'먼저 `{wanted}` 조건으로 응답을 고릅니다. thinking 블록에는 `text`가 없으므로 `type`이 `"text"`인 블록의 글만 `texts`에 모읍니다. `{measure}` 식은 그 리스트가 비어 있어도 안전합니다.',
            f'First pick the replies, with `{wanted}`. A thinking block has no `text`, so gather in `texts` only the blocks whose `type` is `"text"`. Then `{measure}` is safe even when there are none.',
        ),
    )


SYSTEM_MISCOUNTED = Mistake(
    "system_miscounted",
    ko=("시스템 프롬프트를 요청마다 한 번씩 세지 않습니다.", "시스템 프롬프트는 매번 보내지만 대화 기록에는 들어가지 않습니다."),
    en=("The system prompt is not counted once in each request.", "It is sent every time, but is no part of the history."),
)
OWN_REPLY_SENT = Mistake(
    "own_reply_sent",
    ko=("아직 받지 않은 응답을 그 요청의 입력으로 셉니다.", "요청을 보내는 순간에는 무엇이 있나요?"),
    en=("A reply is counted as input to the request that asks for it.", "What exists at the moment when the request is sent?"),
)
OTHER_PAST = Mistake(
    "other_past_sent",
    ko=("다시 보내는 지난 대화가 문제와 다릅니다.", "세 번째 요청에 들어가는 것을 적어 보고 코드와 비교하세요."),
    en=("The past that is sent again is not what the task says.", "Write down what the third request holds, and compare that with the code."),
)
CHAT_BILL = """
def chat_bill(system, turns):
    past = 0
    result = {start}
    for question, answer in turns:
        sent = {sent}
        {step}
        {remember}
    return result
"""
MEMORIES = [
    ("지금까지의 모든 질문과 응답", "all the earlier questions and replies", "past += question + answer"),
    ("바로 앞 요청의 질문과 응답(그 이전 것은 빼고)", "the previous request's question and reply, and none before those", "past = question + answer"),
    ("지금까지의 모든 질문(응답은 빼고)", "all the earlier questions, without their replies", "past += question"),
]


@family(ko="대화에 드는 토큰", en="The tokens of a conversation", minutes=4)
def token_bills(rng):
    memory_ko, memory_en, remember = rng.choice(MEMORIES)
    cheap, dear = rng.choice([(1, 5), (2, 10), (3, 15)])
    result_ko, result_en, start, step = rng.choice([
        ("모든 요청의 입력 토큰 합계", "the input tokens of all the requests, added up", "0", "result += sent"),
        ("각 요청의 입력 토큰 수를 담은 리스트", "a list of each request's input tokens", "[]", "result.append(sent)"),
        (f"입력 토큰당 {cheap}원, 출력 토큰당 {dear}원일 때의 전체 요금", f"the whole cost, at {cheap} won an input token and {dear} won an output token", "0", f"result += sent * {cheap} + answer * {dear}"),
        ("각 요청의 `(입력 토큰 수, 출력 토큰 수)`를 담은 리스트", "a list of each request's `(input tokens, output tokens)`", "[]", "result.append((sent, answer))"),
    ])
    parts = {"start": start, "sent": "system + past + question", "step": step, "remember": remember}
    other_past = rng.choice([line for _, _, line in MEMORIES if line != remember])
    mistake, bug, why_ko, why_en = rng.choice([
        (SYSTEM_MISCOUNTED, {"sent": "past + question if past else system + question"}, "시스템 프롬프트를 첫 요청에서만 세었습니다.", "The system prompt was counted only in the first request."),
        (SYSTEM_MISCOUNTED, {"remember": remember.replace("question", "system + question")}, "시스템 프롬프트가 `past`에도 들어가 거듭 세어졌습니다.", "The system prompt went into `past` too, and was counted again."),
        (OWN_REPLY_SENT, {"sent": "system + past + question + answer"}, "이번 응답은 이 요청의 출력인데 입력으로 세었습니다.", "This turn's reply is the request's output, but was counted as its input."),
        (OTHER_PAST, {"remember": other_past}, f"`{other_past}` 줄이 문제와 다른 것을 남겼습니다.", f"`{other_past}` kept another past than the task asks for."),
        (OTHER_PAST, {"remember": remember.replace("question", "sent")}, "`sent`에는 지난 대화와 시스템 프롬프트가 이미 들어 있는데 그것을 `past`에 다시 넣었습니다.", "`sent` already holds the past and the system prompt, and it went back into `past`."),
    ])
    return mending(
        task=(
            f"""
            `chat_bill(system, turns)`의 버그 하나를 고치세요. `system`은 시스템 프롬프트의 토큰 수이고, `turns`는 각 요청의 `(질문의 토큰 수, 응답의 토큰 수)`를 담은 리스트입니다.

            - 이 프로그램이 요청마다 보내는 것은 시스템 프롬프트, {memory_ko}, 그리고 새 질문입니다. 이것이 그 요청의 입력이고, 응답이 출력입니다.
            - 반환값은 {result_ko}입니다.
            """,
            f"""
            Mend the one bug in `chat_bill(system, turns)`. `system` is the system prompt's size in tokens. `turns` is a list with one pair for each request: `(tokens in the question, tokens in the reply)`.

            - A request's input is three things: the system prompt; {memory_en}; and the new question. Its output is the reply.
            - `chat_bill` should return {result_en}.
            """,
        ),
        starter=CHAT_BILL.format(**parts | bug),
        mistake=mistake,
        answer=CHAT_BILL.format(**parts),
        examples=["chat_bill(100, [(1, 10)])", "turns = [(1, 10), (2, 20), (3, 30)]\nchat_bill(100, turns)"],
        hidden=["chat_bill(50, [])", "chat_bill(0, [(4, 9), (4, 9), (4, 9)])", "chat_bill(7, [(3, 0), (11, 40), (5, 23), (2, 60)])"],
        explanation=(
            f"{why_ko} API는 무상태이므로 요청의 입력은 매번 `system + past + question`입니다. 그다음에 `{remember}` 줄로 다음 요청에 보낼 것을 남깁니다.",
            f"{why_en} The API is stateless, so each request's input is `system + past + question`. Only then does `{remember}` keep what the next one will send.",
        ),
    )
