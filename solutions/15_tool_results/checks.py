"""Checks for lesson 15."""

import json
from copy import deepcopy
from functools import partial

from story import broken_order_service, count_question, counting_model, method_question, order_with_scans, paging_model  # noqa: F401

from agentlib.checking import Mistake, Trial, check, same

TEXT_READ_AS_BLOCKS = Mistake(
    "text_read_as_blocks",
    ko=("문자열이나 다른 종류의 블록에서, 거기에 없는 키를 찾습니다.", "`content`는 문자열일 수도 있고, 블록의 키는 `type`마다 다릅니다. 읽기 전에 둘 다 확인하나요?"),
    en=("You look for a key in something that does not have it.", "`content` may be a string, and each `type` of block has its own keys. Do you check both before reading?"),
)
NOT_ADDED_UP = Mistake(
    "not_added_up",
    ko=("한 도구의 결과를 모두 더하지 않았습니다.", "작은 결과도 여러 번 오면 큰 결과 하나를 넘습니다. 앞의 합계에 더하나요, 덮어쓰나요?"),
    en=("A tool's results are not all added up.", "Several small results can outweigh one large one. Do you add to the earlier total, or overwrite it?"),
)
LARGEST_BY_NAME = Mistake(
    "largest_by_name",
    ko=("합계가 아니라 이름으로 도구를 골랐습니다.", "`key`가 없으면 `max`는 이름을 사전 순서로 비교합니다."),
    en=("The tool was picked by its name, not by its total.", "Without a `key`, `max` compares the names in alphabetical order."),
)
RESULT_MISCREDITED = Mistake(
    "result_miscredited",
    ko=("결과의 글자 수를 그 결과를 낸 도구의 이름과 짝짓지 못했습니다.", "결과에는 이름이 없고, 호출과 순서가 다를 수도 있습니다. 이름은 id가 같은 호출에서 찾으세요."),
    en=("A result's characters are not credited to the tool that made it.", "A result has no name, and need not come in the order of the calls. Only the id links them."),
)
NO_RESULTS_CASE = Mistake(
    "no_results_case",
    ko=("도구 결과가 없는 대화에서 `None`을 반환하지 않습니다.", "고를 것이 없으면 `max`는 오류를 냅니다. 고르기 전에 결과가 하나라도 있었는지 확인하세요."),
    en=("A conversation with no tool results does not give `None`.", "`max` cannot pick the largest of nothing. Before you pick, see whether there was any result."),
)
WRONG_CONSUMER = Mistake(
    "wrong_consumer",
    ko=("합계가 가장 큰 도구의 `(이름, 글자 수)` 튜플이 아닙니다.", "고르기 직전에 도구별 합계를 출력해 보세요. 합계가 맞다면, 무엇을 골라 어떤 모양으로 반환하는지 보세요."),
    en=("That is not the `(name, characters)` tuple of the tool with the largest total.", "Print the totals just before you pick. If they are right, look at what you pick, and at the shape that you return."),
)
INPUT_CHANGED = Mistake(
    "input_changed",
    ko=("넘겨받은 값을 바꿨습니다.", "호출한 쪽은 원본을 계속 씁니다. 지우거나 고치지 말고 새로 만드세요."),
    en=("You changed what was passed in.", "The caller still needs the original. Build something new, rather than deleting or editing."),
)


def history_of(turns):
    """Each turn is a list of (tool, result). The results are sent back in the opposite order, and None is not sent yet."""
    messages = [{"role": "user", "content": "Which tool_result is the largest?"}]
    for turn, pairs in enumerate(turns):
        calls = [{"type": "tool_use", "id": f"toolu_{turn}{number}", "name": name, "input": {}} for number, (name, _) in enumerate(pairs)]
        results = [{"type": "tool_result", "tool_use_id": block["id"], "content": text} for block, (_, text) in zip(calls, pairs, strict=True) if text is not None]
        for result in results:
            if result["content"].startswith("LookupError"):
                result["is_error"] = True
        messages.append({"role": "assistant", "content": [{"type": "thinking", "thinking": "", "signature": "x"}, {"type": "text", "text": "Let me check."}, *calls]})
        if results:
            messages.append({"role": "user", "content": [*results[::-1], {"type": "text", "text": "Go on."}]})
            messages += [{"role": "assistant", "content": "Done."}, {"role": "user", "content": "And then?"}]
    return messages


CONSUMERS = [
    ([[("search_docs", "x" * 30)]], ("search_docs", 30)),
    ([[("get_order", "x" * 15)], [("search_docs", "x" * 20)], [("calculate", "x" * 25)], [("get_stock", "x" * 10)]], ("calculate", 25)),
    ([[("get_order", "x" * 40)], [("search_docs", "x" * 60)], [("get_order", "x" * 45)]], ("get_order", 85)),
    ([[("search_docs", "x" * 20), ("calculate", "x" * 70)]], ("calculate", 70)),
    ([], None),
    ([[("read_note", "")]], ("read_note", 0)),
    ([[("get_order", None)]], None),
    ([[("read_note", "")], [("get_order", None)]], ("read_note", 0)),
    ([[("search_docs", "환불 수수료"), ("calculate", "50000 * 0.1")]], ("calculate", 11)),
    ([[("search_docs", ' "환불"\n ')]], ("search_docs", 7)),
    ([[("get_order", "x" * 8), ("calculate", "x" * 12), ("get_order", "x" * 8)]], ("get_order", 16)),
    ([[("calculate", "1"), ("calculate", "2"), ("get_order", "x" * 100)], [("calculate", "x" * 7)]], ("get_order", 100)),
    ([[("calculate", "5000")], [("get_order", "LookupError: A-9999")]], ("get_order", 19)),
]


def consumer_crash(error):
    try:
        # Python's wording changes between versions, so the running one supplies it.
        str.__getitem__("text", "type")
    except TypeError as model:
        on_text = str(error) == str(model) or (isinstance(error, AttributeError) and isinstance(error.obj, str) and error.name == "get")
    on_other_block = isinstance(error, KeyError) and error.args in [("id",), ("name",), ("content",), ("tool_use_id",)]
    return TEXT_READ_AS_BLOCKS if on_text or on_other_block else None


def misranked(sizes: list[tuple[str, int]], got: object) -> Mistake | None:
    """`sizes` has the tool and the length of each result."""
    if not sizes:
        return NO_RESULTS_CASE
    if got is None and any(length for _, length in sizes):
        return None
    if not isinstance(got, tuple) or len(got) != 2:
        return WRONG_CONSUMER
    names, lengths = zip(*sizes, strict=True)
    if got in sizes:
        return NOT_ADDED_UP if len(set(names)) < len(names) else LARGEST_BY_NAME if len(names) > 2 and got[0] == max(names) else WRONG_CONSUMER
    return RESULT_MISCREDITED if got[1] in lengths and isinstance(got[0], str) else WRONG_CONSUMER


@check(ko="컨텍스트를 가장 많이 쓰는 도구를 찾아냅니다.", en="It finds the tool that takes up the most room.")
def largest(largest_consumer, cases=CONSUMERS):
    for turns, expected in cases:
        sizes = [(name, len(text)) for pairs in turns for name, text in pairs if text is not None]
        trial = Trial(consumer_crash if sizes else lambda error: consumer_crash(error) or NO_RESULTS_CASE, largest_consumer=largest_consumer, messages=history_of(turns))
        trial.note(f"messages에 든 결과의 도구와 글자 수: {sizes}", f"the tool and length of each result in messages: {sizes}")
        if unanswered := [name for pairs in turns for name, text in pairs if text is None]:
            trial.note(f"아직 결과가 없는 호출: {unanswered}", f"calls with no result yet: {unanswered}")
        trial.expect("largest_consumer(messages)", expected, partial(misranked, sizes))


NOT_JSON_TEXT = Mistake(
    "not_json_text",
    ko=("JSON 문자열이 아닙니다.", "딕셔너리는 도구 결과의 내용이 될 수 없고, `str(딕셔너리)`는 JSON이 아닙니다."),
    en=("That is not JSON text.", "A dict cannot be the content of a tool result, and `str` of a dict is not JSON."),
)
CUT_NOT_REPORTED = Mistake(
    "cut_not_reported",
    ko=("전체가 몇 건이었는지 알려 주지 않습니다.", "모델은 받은 것이 전부라고 여깁니다. 자르기 전의 건수를 `total`에 넣었나요?"),
    en=("It does not say how many there were in all.", "The model takes what it gets for everything. Is there a `total`, counted before you cut?"),
)
SHOWN_MISCOUNTED = Mistake(
    "shown_miscounted",
    ko=("`shown`이 실제로 담은 건수와 다릅니다.", "검색 결과가 `limit`보다 적을 때도 있습니다."),
    en=("`shown` is not the number of hits that you included.", "There may be fewer hits than `limit`."),
)
WRONG_HITS = Mistake(
    "wrong_hits",
    ko=("앞에서부터 `limit`건을 순서대로 담지 않았습니다.", "기본값은 5이고, 0도 올바른 `limit`입니다. 순서는 받은 그대로 둡니다."),
    en=("Those are not the first `limit` hits, in order.", "The default is 5, and 0 is a valid `limit`. Keep the order that you were given."),
)
WRONG_FIELDS = Mistake(
    "wrong_fields",
    ko=("필드가 문제와 다릅니다.", "키와 값을 문제의 예와 비교하세요. 어떤 필드가 더 붙어 올지 모르니, 필요한 것만 골라 새 딕셔너리에 담습니다."),
    en=("The fields are not the ones in the task.", "Compare the keys and values with the task's example. A hit may bring any other field, so pick what you need into a new dict."),
)
WRONG_SNIPPET = Mistake(
    "wrong_snippet",
    ko=("`snippet`이 본문의 처음 200자가 아닙니다.", "슬라이스는 끝 위치 바로 앞까지입니다. 말줄임표를 붙이거나 공백을 다듬지는 않습니다."),
    en=("`snippet` is not the first 200 characters of the text.", "A slice stops just before its end position. Add no dots, and strip no spaces."),
)
HANGUL_ESCAPED = Mistake(
    "hangul_escaped",
    ko=("한글이 `\\u` 코드로 바뀌었습니다.", "한 글자가 여섯 글자가 됩니다. 레슨 01에서 `json.dumps`에 무엇을 넘겼나요?"),
    en=("Hangul came out as `\\u` codes.", "Each character becomes six. What did you pass to `json.dumps` in lesson 01?"),
)


def made_up_hits(count, text, **extra):
    """Neither the ids nor the scores are in order, and the last hit of several repeats the first."""
    hits = [{"id": f"doc-{count - number}", "title": f"Policy {number} (규정)", "text": text, **extra} for number in range(count)]
    for number, hit in enumerate(hits):
        if "score" in hit:
            hit["score"] += number % 3
    return [*hits[:-1], dict(hits[0])] if count > 2 else hits


SEARCHES = [(7, "The fee is 10%.", None), (2, "0123456789" * 25, None), (3, "환불 수수료", 1), (3, " Two\nlines ", 3), (9, "Free.", 8), (2, "Free.", 0), (0, "", None), (1, "x" * 199 + " y", None), (1, "y" * 200, 1), (1, "가" * 201, 4), (2, "", None), (5, 'It\'s "free".', None)]


@check(ko="필요한 것만 담고, 얼마나 잘랐는지 알립니다.", en="It keeps what is needed, and says how much was cut.")
def trim_hits(trim_hits, cases=SEARCHES, extra=(("url", "https://shop.example"), ("score", 1.5), ("editor", "sora"), ("snippet", "old"))):
    for count, text, limit in cases:
        hits = made_up_hits(count, text, **dict(extra))
        original = deepcopy(hits)
        wanted = original[: 5 if limit is None else limit]
        trial = Trial(trim_hits=trim_hits, hits=hits)
        trial.note(f"hits: {count}건, 본문은 각각 {len(text)}자", f"hits: {count} of them, each with a text of {len(text)} characters")
        code = "trim_hits(hits)" if limit is None else f"trim_hits(hits, limit={limit})"
        trial.run(f"text = {code}")
        output = trial.value("text")
        if output is None:
            trial.expect(code, '{"shown": …}', NOT_JSON_TEXT)
        if not same(original, hits):
            trial.fail(INPUT_CHANGED, "hits", str(original)[:150], str(hits)[:150])
        try:
            result = trial.names["result"] = json.loads(output if isinstance(output, str) else "")
        except ValueError:
            trial.fail(NOT_JSON_TEXT, "text", repr('{"shown": …}'), repr(output)[:80])
        trial.note("result는 json.loads(text)", "result is json.loads(text)")
        if not isinstance(result, dict):
            trial.fail(CUT_NOT_REPORTED, "result", '{"shown": …, "total": …, "hits": […]}', repr(result)[:80])
        trial.expect('result.get("total")', count, CUT_NOT_REPORTED)
        trial.expect("sorted(result)", ["hits", "shown", "total"], WRONG_FIELDS)
        trial.expect('[hit.get("id") for hit in result["hits"]]', [hit["id"] for hit in wanted], WRONG_HITS)
        trial.expect('type(result["hits"])', list, WRONG_HITS)
        trial.expect('result["shown"]', len(wanted), SHOWN_MISCOUNTED)
        for number, hit in enumerate(wanted):
            trial.expect(f'sorted(result["hits"][{number}])', ["id", "snippet", "title"], WRONG_FIELDS)
            trial.expect(f'result["hits"][{number}]["title"]', hit["title"], WRONG_FIELDS)
            trial.expect(f'len(result["hits"][{number}]["snippet"])', min(len(text), 200), WRONG_SNIPPET)
            trial.expect(f'result["hits"][{number}]["snippet"]', text[:200], WRONG_SNIPPET)
            for words in (text[:200], hit["title"]):
                if any("가" <= letter <= "힣" and letter not in output for letter in words):
                    trial.fail(HANGUL_ESCAPED, "text", f"… {words[:20]} …", output[-80:])


PAGE_FROM_ZERO = Mistake(
    "page_from_zero",
    ko=("한 페이지씩 밀려 있습니다.", "페이지는 1부터, 리스트의 위치는 0부터 셉니다. 1페이지 앞에서 건너뛸 항목은 몇 개인가요?"),
    en=("Every page is one page late.", "Pages count from 1, and list positions from 0. How many items come before page 1?"),
)
WRONG_PAGE = Mistake(
    "wrong_page",
    ko=("페이지의 내용이 문제와 다릅니다.", "키는 세 개이고, `total`은 전체 개수입니다. 슬라이스의 두 번째 숫자는 개수가 아니라 끝 위치입니다."),
    en=("The page does not hold what the task says.", "It has three keys, and `total` counts all the items. A slice's second number is an end position, not a count."),
)
WRONG_NEXT_PAGE = Mistake(
    "wrong_next_page",
    ko=("`next_page`가 남은 항목과 맞지 않습니다.", "꽉 찬 페이지가 마지막 페이지일 수도 있습니다. 이 페이지 뒤에 항목이 정말 남아 있나요?"),
    en=("`next_page` does not match what is left.", "A full page can be the last one. Are there really any items after this page?"),
)
BAD_PAGE_ACCEPTED = Mistake(
    "bad_page_accepted",
    ko=("없는 페이지인데 `ValueError`가 나지 않습니다.", "슬라이스는 범위를 벗어나도 오류를 내지 않습니다. 모델은 빈 페이지를 결과가 없다는 뜻으로 읽습니다."),
    en=("A page that does not exist raises no `ValueError`.", "A slice never complains about its range, and a model reads an empty page as nothing found."),
)
GOOD_PAGE_REFUSED = Mistake(
    "good_page_refused",
    ko=("있는 페이지를 거절합니다.", "덜 찬 마지막 페이지도 페이지입니다. 항목이 하나도 없어도 1페이지는 오류가 아닙니다."),
    en=("A page that exists is refused.", "A last page that is not full still counts. And page 1 exists even when there are no items."),
)
# The items, the other arguments, and the page's items and next page (None for a page that does not exist).
PAGES = [
    ("abcdefg", "", ("abcde", 2)),
    ("abcdefg", ", page=2", ("fg", None)),
    ("abcd", ", page=2, size=2", ("cd", None)),
    ("abcd", ", page=3, size=2", None),
    ("abcd", ", page=0", None),
    ("abcd", ", page=-1, size=2", None),
    ("abcde", ", page=2, size=2", ("cd", 3)),
    ("abcde", ", page=3, size=2", ("e", None)),
    ("", "", ("", None)),
    ("", ", page=2", None),
    ("", ", page=0", None),
    ("abcde", "", ("abcde", None)),
    ("abcdef", "", ("abcde", 2)),
    ("ab", ", size=9", ("ab", None)),
    ("ab", ", page=2, size=9", None),
    ("abc", ", page=3, size=1", ("c", None)),
    ("abcdefgh", ", size=7", ("abcdefg", 2)),
    ("baba", ", size=2", ("ba", 2)),
    ([1, 2, 0, None], ", size=2", ([1, 2], 2)),
    ([1, 2, 0, None], ", page=2, size=2", ([0, None], None)),
]


@check(ko="페이지를 나누고, 다음이 있는지 알려 줍니다.", en="It hands over a page, and says whether there is another.")
def paging(page_of, cases=PAGES):
    for letters, arguments, expected in cases:
        trial = Trial(lambda error: GOOD_PAGE_REFUSED if isinstance(error, ValueError) else None, page_of=page_of)
        trial.run(f"items = {list(letters)}")
        code = f"page_of(items{arguments})"
        if expected is None:
            trial.expect_error(code, ValueError, BAD_PAGE_ACCEPTED)
            continue
        items, next_page = list(expected[0]), expected[1]

        def diagnose(got, items=items, letters=letters):
            if got is None:
                return None
            if not isinstance(got, dict) or set(got) != {"items", "total", "next_page"} or got["total"] != len(letters):
                return WRONG_PAGE
            if got["items"] == items:
                return WRONG_NEXT_PAGE
            following = list(letters.partition("".join(items))[2][: len(items)]) if items and isinstance(letters, str) else []
            return PAGE_FROM_ZERO if following and got["items"] == following else WRONG_PAGE

        trial.expect(code, {"items": items, "total": len(letters), "next_page": next_page}, diagnose, remember=True)
        trial.expect("items", list(letters), INPUT_CHANGED)


SHORT_RESULT_CHANGED = Mistake(
    "short_result_changed",
    ko=("한도 안의 결과가 그대로 나오지 않습니다.", "딱 `limit`자일 때까지는 `str`로 바꾸기만 합니다. 기본 한도는 1000입니다."),
    en=("A result within the limit does not come back as it is.", "Up to exactly `limit` characters, `str` is all that it needs. The default limit is 1000."),
)
VALUE_NOT_TEXT = Mistake(
    "value_not_text",
    ko=("문자열이 아닌 값을 먼저 문자열로 바꾸지 않았습니다.", "리스트의 `len`은 항목 수이고, 숫자에는 `len`이 없습니다. 모델이 받는 것은 문자열이니 그 길이를 재야 합니다."),
    en=("A value that is no string was not made into one first.", "`len` of a list counts its items, and a number has no `len`. What is it that the model gets?"),
)
CUT_IN_SILENCE = Mistake(
    "cut_in_silence",
    ko=("잘린 결과가 정해진 안내로 끝나지 않습니다.", "안내에는 자르기 전의 글자 수가 들어갑니다. 철자와 공백을 문제와 비교하세요."),
    en=("A result that was cut does not end with the notice.", "The notice gives the length before cutting. Compare its spelling and spaces with the task."),
)
NOTICE_OVER_LIMIT = Mistake(
    "notice_over_limit",
    ko=("결과가 한도보다 깁니다.", "안내도 자리를 차지합니다. 안내를 먼저 만들면 남는 자리를 알 수 있습니다."),
    en=("The result is longer than the limit.", "The notice takes up room too. Make it first, and you know how much room is left."),
)
WRONG_PART_KEPT = Mistake(
    "wrong_part_kept",
    ko=("들어갈 수 있는 만큼의 앞부분을 남기지 않았습니다.", "안내를 뺀 자리는 모두 앞부분으로 채웁니다. 안내의 길이는 숫자의 자릿수에 따라 달라집니다."),
    en=("It does not keep as much of the start as will fit.", "The start fills all the room that the notice leaves, and the notice's length depends on how many digits it has."),
)
CAPS = [('"5000"', None), ('"0123456789" * 4', 40), ('"0123456789" * 30', 40), ("list(range(30))", 40), ("0", 40), ("None", 40), ("{'paid': True}", 40), ('" 가나 " * 10', 40), ('"ab" * 600', None)]
CAPS += [('""', 30), ('"x" * 31', 30), ('"x" * 100', 99), ('"y" * 1000', None), ('"y" * 1001', None), ('" 가\\n" * 4000', 31), ('"a" + " " * 60', 30), ("10**40", 30), ('"x" * 30 + "[cut from 99]"', 30), ('"z" * 1500', 2000)]


@check(ko="어떤 결과도 한도를 넘지 않고, 잘렸으면 그렇다고 말합니다.", en="No result is over the limit, and one that was cut says so.")
def cap(cap_result, cases=CAPS):
    for source, limit in cases:
        value, room = Trial().value(source), limit or 1000
        whole = str(value)
        trial = Trial(None if isinstance(value, str) else lambda error: VALUE_NOT_TEXT if isinstance(error, TypeError) else None, cap_result=cap_result)
        trial.run(f"value = {source}")
        code = "cap_result(value)" if limit is None else f"cap_result(value, limit={limit})"
        if len(whole) <= room:
            trial.expect(code, whole, SHORT_RESULT_CHANGED if isinstance(value, str) else lambda got: SHORT_RESULT_CHANGED if isinstance(got, str) else VALUE_NOT_TEXT)
            continue
        trial.run(f"text = {code}")
        text, ending = trial.value("text"), f"[cut from {len(whole)}]"
        if text is None:
            trial.expect(code, f"…{ending}", CUT_IN_SILENCE)
        trial.expect("type(text)", str, CUT_IN_SILENCE if isinstance(value, str) else VALUE_NOT_TEXT)
        if not text.endswith(ending):
            trial.fail(CUT_IN_SILENCE, "text", repr(f"…{ending}"), repr(f"…{text[-30:]}"))
        trial.expect("len(text)", room, NOTICE_OVER_LIMIT if len(text) > room else WRONG_PART_KEPT)
        if not whole.startswith(text.removesuffix(ending)):
            trial.fail(WRONG_PART_KEPT, "text", repr(f"{whole[:15]}…"), repr(text[:60]))


WHOLE_DUMP_SENT = Mistake(
    "whole_dump_sent",
    ko=("오류 메시지의 둘째 줄부터도 모델에게 보냅니다.", "서버 내부의 오류 기록은 모델에게 쓸모가 없습니다. 줄로 나눈 뒤 하나만 고르세요."),
    en=("More than the first line of the error goes to the model.", "A model cannot repair someone else's server. Split the message into lines, and pick one."),
)
LONG_LINE_SENT = Mistake(
    "long_line_sent",
    ko=("첫 줄을 200자로 자르지 않았습니다.", "오류 페이지 전체가 한 줄로 오기도 합니다. 200자는 클래스 이름과 앞뒤 공백을 빼고 셉니다."),
    en=("The first line is not cut to 200 characters.", "A whole error page can arrive as one line. The 200 include neither the class name nor the spaces around the line."),
)
ERROR_SAYS_TOO_LITTLE = Mistake(
    "error_says_too_little",
    ko=("오류의 종류와 첫 줄이 정해진 모양으로 담기지 않았습니다.", "클래스 이름, 콜론과 공백, 첫 줄 순서입니다. 첫 줄은 `str(error)`에서 빈 줄을 건너뛰어 고르고, 앞뒤 공백을 없앱니다."),
    en=("The kind of error and its first line are not there in the form asked for.", "It is the class name, a colon and a space, then the first line of `str(error)` that is not blank, with no spaces around it."),
)
EMPTY_MESSAGE = Mistake(
    "empty_message",
    ko=("메시지가 비었거나 공백뿐인 예외를 처리하지 못합니다.", "고를 줄이 없습니다. 그럴 때는 클래스 이름만 보냅니다."),
    en=("An exception whose message is empty or blank is not handled.", "There is no line to take. Then the class name goes alone."),
)
ERROR_BLOCK_BROKEN = Mistake(
    "error_block_broken",
    ko=("오류 표시가 붙은 `tool_result` 블록이 아닙니다.", "줄일 것은 `content`뿐입니다. `type`, `tool_use_id`, `is_error`는 그대로 있어야 합니다."),
    en=("That is not a `tool_result` block flagged as an error.", "Only `content` gets shorter. `type`, `tool_use_id` and `is_error` all stay."),
)
ERRORS = [
    ('LookupError("no order A-9999")', "LookupError: no order A-9999"),
    ('ConnectionError("503 down\\n  at Pool.java:100")', "ConnectionError: 503 down"),
    ('ValueError("x" * 5000)', "ValueError: " + "x" * 200),
    ("TimeoutError()", "TimeoutError"),
    ('OSError("\\n  disk full \\n  at line 3")', "OSError: disk full"),
    ('OSError("  \\n")', "OSError"),
    ('OSError("  \\n   " + "y" * 300)', "OSError: " + "y" * 200),
    ('KeyError("size")', "KeyError: 'size'"),
    ('ValueError("x" * 199 + " y")', "ValueError: " + "x" * 199 + " "),
    ('ValueError("가" * 200)', "ValueError: " + "가" * 200),
    ('OSError("\\t\\r\\n\\n\\t503:  down. Try later\\t\\r\\nmore")', "OSError: 503:  down. Try later"),
    ('OSError("\\n" * 250 + "late")', "OSError: late"),
    ('OSError(2, "no file")', "FileNotFoundError: [Errno 2] no file"),
    ("ValueError(0)", "ValueError: 0"),
    ('ValueError("")', "ValueError"),
    ('ValueError("ValueError: again")', "ValueError: ValueError: again"),
]


@check(ko="오류는 짧고, 필요한 말은 남아 있습니다.", en="Errors are short, and still say what matters.")
def short_error(error_result, call_id="toolu_1", cases=ERRORS):
    for source, content in cases:
        bare = ":" not in content

        def diagnose(got, content=content, bare=bare):
            if bare:
                return EMPTY_MESSAGE
            if isinstance(got, str) and "\n" in got:
                return WHOLE_DUMP_SENT
            return LONG_LINE_SENT if len(content) > 200 and len(str(got)) > 150 else ERROR_SAYS_TOO_LITTLE

        trial = Trial(EMPTY_MESSAGE if bare else None, error_result=error_result)
        trial.run(f"result = error_result({call_id!r}, {source})")
        trial.expect("type(result)", dict, ERROR_BLOCK_BROKEN)
        for key, value in {"type": "tool_result", "tool_use_id": call_id, "is_error": True}.items():
            trial.expect(f"result.get({key!r})", value, ERROR_BLOCK_BROKEN)
        if len(content) > 200:
            trial.expect('len(result["content"])', len(content), diagnose(trial.value('result["content"]')))
        trial.expect('result.get("content")', content, diagnose)
