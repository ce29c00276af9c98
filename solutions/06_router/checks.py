"""Checks for lesson 06."""

from contextlib import suppress
from string import ascii_letters

from story import draw_router, labelled_cases  # noqa: F401

from agentlib import say
from agentlib.checking import Mistake, Trial, check, same
from agentlib.pictures.canvas import columns

OR_ALWAYS_TRUE = Mistake(
    "or_always_true",
    ko=("조건 하나가 무엇을 넣어도 참입니다.", '조건을 한 부분씩 출력해 보세요. 비어 있지 않은 문자열이나 집합은 참 같은 값이어서, 예를 들어 `text == "a" or "b"`는 언제나 참입니다.'),
    en=("One condition holds whatever it is given.", 'Print it a part at a time. A string or a set that is not empty is truthy, so `text == "a" or "b"`, for one, always holds.'),
)
NOT_A_DECISION = Mistake(
    "not_a_decision",
    ko=('"tool"과 "why" 두 키를 가진 딕셔너리를 반환하지 않았습니다.', "도구가 없을 때를 포함해 모든 `return`이 같은 모양이어야 합니다."),
    en=('The result is not a dict with the keys "tool" and "why".', "Every `return` needs that same shape, even when there is no tool."),
)
NO_REASON = Mistake(
    "no_reason",
    ko=("이유가 비어 있거나 문자열이 아닙니다.", "어느 규칙이 맞았는지 알 수 있게 몇 글자라도 적으세요."),
    en=("The reason is empty, or is no string.", "Write a word or two that tell which rule fitted."),
)
NOT_NORMALISED = Mistake(
    "not_normalised",
    ko=("대문자나 양 끝의 공백 때문에 결과가 달라집니다.", "`strip()`과 `lower()`는 새 문자열을 반환합니다. 그 결과를 담아 두고 모든 규칙에서 쓰나요?"),
    en=("Capitals, or spaces at the ends, change the result.", "`strip()` and `lower()` return a new string. Do you keep it, and use it in every rule?"),
)
EMPTY_MISSED = Mistake(
    "empty_missed",
    ko=("빈 메시지의 도구가 `None`이 아닙니다.", "빈 문자열은 `None`이 아니라 거짓 같은 값입니다. 그리고 반환할 `None`에는 따옴표가 없습니다."),
    en=("The tool for an empty message is not `None`.", "An empty string is falsy, but is not `None` itself. And the `None` that you return takes no quotes."),
)
GOODBYE_MISSED = Mistake(
    "goodbye_missed",
    ko=("작별 인사를 알아보지 못합니다.", "비교하기 직전의 문자열을 출력해 보세요. 표의 인사를 빠짐없이, 메시지 전체와 비교해야 합니다."),
    en=("A goodbye is not recognised.", "Print the text just before you compare it. Each goodbye in the table must be tried against the whole of it."),
)
GOODBYE_NOT_EXACT = Mistake(
    "goodbye_not_exact",
    ko=("작별 인사와 비슷하기만 한 말에도 대화를 끝냅니다.", "양 끝만 정리한 메시지 전체가 인사 중 하나와 똑같아야 합니다. 문자열에 `in`을 쓰면 일부만 같아도 참입니다."),
    en=("Something that only resembles a goodbye ends the chat.", "The whole text, trimmed only as the task says, must equal one of them. On a string, `in` is content with a part."),
)
FILE_MISSED = Mistake(
    "file_missed",
    ko=("파일 규칙에 맞는 메시지를 놓칩니다.", '`.txt`와 `file`을 따로따로 찾아야 하고, 메시지의 어디에 있든 찾아야 합니다.'),
    en=("A message that fits the file rule is missed.", '`.txt` and `file` each need a test of their own, and each may stand anywhere in the text.'),
)
RULE_ORDER = Mistake(
    "rule_order",
    ko=("두 규칙에 다 맞는 메시지에 뒤의 규칙을 적용했습니다.", "표의 순서대로, 한 규칙을 메시지 전체에 적용해 본 뒤에 다음 규칙으로 넘어가세요."),
    en=("A message fits two rules, and the later one won.", "Follow the table's order, and try one rule on the whole text before you go on to the next."),
)
REPEATS_NOT_COUNTED = Mistake(
    "repeats_not_counted",
    ko=("같은 글자가 여러 번 나와도 한 번만 셉니다.", "집합은 중복을 없앱니다. 메시지의 글자를 하나씩 돌면서 세고 있나요?"),
    en=("A character that comes several times is counted once.", "A set drops repeats. Does your loop go over the message's own characters?"),
)
MISCOUNTED = Mistake(
    "miscounted",
    ko=("계산기 규칙이 글자를 표와 다르게 셉니다.", "딱 세 개여도 규칙에 맞습니다. 표에 적힌 열네 글자는 빠짐없이 세고, 전각 숫자를 비롯한 다른 글자는 세지 않습니다."),
    en=("The calculator rule does not count as the table says.", "Exactly three is enough, and all fourteen characters listed count, but no others, not even other kinds of digit."),
)
WRONG_RULE = Mistake(
    "wrong_rule",
    ko=("고른 도구가 표와 다릅니다.", "표를 위에서부터 따라가 보세요. 찾는 글자와 반환하는 값이 표와 정확히 같은가요?"),
    en=("The tool chosen is not the one in the table.", "Follow the table from the top. Are the text that you look for, and the value that you return, exactly as written there?"),
)

ROUTES = {
    "search": ["refund policy", "thanks for nothing", "is", "12 days", "done!", "no thanks", "that is  all", "plain txt", "(1.5, %^=x)", "４５６", "well...", "all", "thanks.", "that is all I got", "a_txt", "1 2", "--"],
    None: ["", "   ", "\n"],
    "finish": ["done", "thanks", "that is all", "  Thanks ", "Done\n", "\tTHAT IS ALL"],
    "read_file": ["open notes.txt", "open the file", "profile", "2024-03.txt", "FILE", "NOTES.TXT, please", "file 10/2", ".txt", "thanks for the files"],
    "calculator": ["50000 * 0.1", "1+2", "111", "3-4", "5*6", "7/8", "9 or 0 or 9", "---", "+*/", "2024", "x1 y2 z3", "done 5+5"],
}


def each_case(cases):
    return [(message, tool) for tool, messages in cases.items() for message in messages]


def why_misrouted(route, message, tool, got):
    """Further calls, with the message slightly changed, tell the likely causes apart."""

    def choice(text):
        try:
            return route(text)["tool"]
        except Exception:
            return "no answer"

    if tool is not None and got not in list(ROUTES):
        return WRONG_RULE
    if got in ("finish", "read_file") and choice("zzz") == choice("1+2+3") == got:
        return OR_ALWAYS_TRUE
    if choice(message.strip().lower()) == tool:
        return NOT_NORMALISED
    if tool is None:
        return EMPTY_MISSED
    if "finish" in (tool, got):
        return GOODBYE_MISSED if tool == "finish" else GOODBYE_NOT_EXACT
    if tool == "read_file":
        return RULE_ORDER if got == "calculator" and choice("a.txt") == choice("a file") == tool else FILE_MISSED
    if tool == "calculator" and len(set(message)) == 1 and choice("123") == tool != choice("111"):
        return REPEATS_NOT_COUNTED
    return MISCOUNTED if {tool, str(got)} == {"calculator", "search"} else WRONG_RULE


@check(ko="처음 맞는 규칙에 따라 도구를 고르고, 이유도 알려 줍니다.", en="The first rule that fits picks the tool, and says why.")
def route(route, cases=ROUTES):
    for message, tool in each_case(cases):
        trial = Trial(route=route)
        call = f"route({message!r})"
        decision = trial.value(call)
        if decision is None and tool is not None:
            trial.expect(call, {"tool": tool, "why": "..."}, NOT_A_DECISION)
        if not isinstance(decision, dict) or set(decision) != {"tool", "why"}:
            trial.fail(NOT_A_DECISION, call, repr({"tool": tool, "why": "..."}), repr(decision))
        if not same(tool, decision["tool"]):
            trial.fail(why_misrouted(route, message, tool, decision["tool"]), call + "['tool']", repr(tool), repr(decision["tool"]))
        if not (isinstance(decision["why"], str) and decision["why"]):
            trial.fail(NO_REASON, call + "['why']", say("비어 있지 않은 문자열", "some text"), repr(decision["why"]))


NOT_A_SCORE = Mistake(
    "not_a_score",
    ko=('"accuracy"와 "misses" 두 키를 가진 딕셔너리를 반환하지 않았습니다.', "사례가 없을 때도 두 키를 모두 담아 반환하세요."),
    en=('The result is not a dict with the keys "accuracy" and "misses".', "Return both keys, even when there are no cases."),
)
ROUTER_NOT_USED = Mistake(
    "router_not_used",
    ko=("넘겨받은 라우터를 호출하지 않았습니다.", "어떤 라우터든 채점할 수 있어야 합니다. `route`가 아니라 매개변수 `router`를 호출하세요."),
    en=("The router that was passed in is never called.", "Any router should be open to scoring. Call the parameter `router`, not your own `route`."),
)
WHOLE_DICT_COMPARED = Mistake(
    "whole_dict_compared",
    ko=("맞힌 사례까지 모두 틀렸다고 셉니다.", "라우터가 반환하는 것은 딕셔너리입니다. 정답 도구와 비교할 것은 그중 어느 값인가요?"),
    en=("Every case counts as a miss, even the right ones.", "A router returns a dict. Which of its values should be compared with the label?"),
)
WRONG_MISSES = Mistake(
    "wrong_misses",
    ko=("틀린 메시지의 목록이 다릅니다.", "틀린 사례마다 메시지만, 받은 그대로 순서대로 담습니다. 같은 메시지가 또 틀리면 또 담습니다."),
    en=("The list of misses is not right.", "It holds just the message of each wrong case, unchanged and in order, repeats included."),
)
WRONG_ACCURACY = Mistake(
    "wrong_accuracy",
    ko=("맞힌 비율이 다릅니다.", "맞힌 수를 전체 사례 수로 나눕니다. 100을 곱하거나 반올림하지 마세요."),
    en=("The accuracy is not right.", "It is the number right, divided by the number of cases. Do not multiply by 100, or round."),
)
NO_CASES = Mistake(
    "no_cases",
    ko=("사례가 없을 때 비율이 0으로 나오지 않습니다.", "0으로는 나눌 수 없습니다. 나누기 전에 그 경우를 따로 처리하세요."),
    en=("With no cases, the accuracy does not come out as 0.", "Nothing can be divided by zero. Deal with that case before you divide."),
)
CASES_CHANGED = Mistake(
    "cases_changed",
    ko=("넘겨받은 사례가 바뀌었습니다.", "같은 사례로 다음 라우터도 채점해야 합니다. 읽기만 하세요."),
    en=("The cases that were passed in have changed.", "The next router will be scored on them too. Only read them."),
)
RUNS = (
    ([("fee", "search", "search"), ("profile", "search", "read_file"), ("1+1", "calculator", "calculator")], 2 / 3, ["profile"]),
    ([], 0, []),
    ([("", None, None), ("Year 2024 ", "search", "calculator"), ("?", None, "search"), ("Year 2024 ", "search", "calculator")], 1 / 4, ["Year 2024 ", "?", "Year 2024 "]),
    ([("done", "finish", "finish")], 1, []),
    ([("done", "finish", None)], 0, ["done"]),
    ([("", "search", None), ("fee", "search", "search"), ("fee", "calculator", "search"), ("fee", "search", "search")], 1 / 2, ["", "fee"]),
)


def try_score(score, rows, accuracy, misses):
    """Each of the `rows` is a message, its label, and what the router makes of it."""
    choices = {message: chosen for message, _, chosen in rows}
    cases = [(message, label) for message, label, _ in rows]
    asked = []

    def router(message):
        asked.append(message)
        return {"tool": choices.get(message), "why": "lookup"}

    def crashed(error):
        if isinstance(error, NameError) and error.name == "route":
            return ROUTER_NOT_USED
        return NO_CASES if isinstance(error, ZeroDivisionError) and not rows else None

    def why_misses(got: object) -> Mistake:
        # Only code that compares the whole decision gets on with a router that returns a bare name.
        with suppress(Exception):
            if got == [message for message, _ in cases] and score(choices.get, list(cases))["misses"] == misses:
                return WHOLE_DICT_COMPARED
        return WRONG_MISSES

    trial = Trial(crashed, score=score, router=router)
    trial.note(f"router가 고르는 도구: {choices}", f"router chooses: {choices}")
    trial.run(f"cases = {cases!r}")
    trial.run("report = score(router, cases)")
    report, expected = trial.value("report"), {"accuracy": accuracy, "misses": misses}
    if report is None:
        trial.expect("score(router, cases)", expected, NOT_A_SCORE)
    if not isinstance(report, dict) or set(report) != set(expected):
        trial.expect("report", expected, NOT_A_SCORE)
    if rows and not asked:
        trial.fail(ROUTER_NOT_USED, say("router 호출 횟수", "calls to router"), str(len(rows)), "0")
    trial.expect("report['misses']", misses, why_misses)
    trial.expect("report['accuracy']", accuracy, WRONG_ACCURACY if rows else NO_CASES)
    trial.expect("cases", cases, CASES_CHANGED)


@check(ko="어떤 라우터든 채점하고, 틀린 메시지를 보여 줍니다.", en="Any router can be scored, and its misses are listed.")
def score(score, runs=RUNS):
    for run in runs:
        try_score(score, *run)


PART_OF_WORD = Mistake(
    "part_of_word",
    ko=("다른 단어의 일부를 파일로 봅니다.", "단어 전체가 `file`이나 `files`와 같을 때만 맞습니다. 앞이나 뒤에 알파벳이 더 붙은 단어는 어느 조건에 걸리나요?"),
    en=("Part of another word is taken for a file.", "A word counts only if all of it equals `file` or `files`. Which of your tests takes one with more letters before or after?"),
)
FILE_WORD_MISSED = Mistake(
    "file_word_missed",
    ko=("독립된 단어로 들어 있는데 놓쳤습니다.", "뽑아낸 단어를 출력해 보세요. 대소문자와 상관없이 `file`과 `files` 중 하나만 있으면 `True`입니다."),
    en=("The whole word is there, but it was missed.", "Print the words that you pick out. Either `file` or `files` is enough by itself, with or without capitals."),
)
WORD_NOT_CUT_OUT = Mistake(
    "word_not_cut_out",
    ko=("단어 바로 옆에 문장 부호나 다른 글자가 붙으면 놓칩니다.", "단어는 공백에서만 끝나지 않습니다. 영어 알파벳이 이어진 덩어리만 뽑아내세요."),
    en=("The word is missed when a mark or another character touches it.", "Not only spaces end a word. Pick out just the runs of English letters."),
)
TXT_LOST = Mistake(
    "txt_lost",
    ko=("`.txt`가 든 메시지를 놓칩니다.", "어디에 있든 찾아야 합니다. 단어에는 점이 남지 않으니 소문자로 바꾼 문자열 전체에서 찾으세요."),
    en=("A message with `.txt` in it is missed.", "It may stand anywhere. Look in the whole lower-cased text, since words keep no dots."),
)
NOT_A_FILE = Mistake(
    "not_a_file",
    ko=("두 조건 중 어느 것에도 맞지 않는 메시지를 파일로 봅니다.", "이 메시지에서 어느 조건이 참이 되는지 보세요. `.txt`는 점까지 있어야 합니다."),
    en=("A message that fits neither rule is taken for a file.", "Which of your conditions holds for it? The dot is part of `.txt`."),
)
NOT_TRUE_OR_FALSE = Mistake(
    "not_true_or_false",
    ko=("결과가 `True`나 `False`가 아닙니다.", "`or`는 양쪽 중 하나를 그대로 돌려줍니다. 집합이나 검색 결과는 `bool`로 바꾸세요."),
    en=("The result is neither `True` nor `False`.", "`or` hands back one of its sides as it is. Put a set or a search result through `bool`."),
)


FILES = ("open the file", "two FILES", "notes.txt", "this file, please", "file을 열어 줘", "file1", "old_file", "NOTES.TXT, please", "profile and file", "(files)", "2file", "이file", "b.txt.old", "my\nfile", "File")
NOT_FILES = ("refund policy", "my profile", "I filed a claim", "plain txt", "", "two profiles", "the filename", "filess", "a_txt", "fi-le", "파일")


@check(ko="독립된 단어만 파일로 봅니다.", en="Only the whole word counts as a file.")
def whole_words(wants_file, yes=FILES, no=NOT_FILES):
    for message, expected in each_case({False: no, True: yes}):

        def why(got, message=message, expected=expected):
            if not isinstance(got, bool):
                return None if got is None else NOT_TRUE_OR_FALSE
            if not expected:
                if wants_file("zzz"):
                    return OR_ALWAYS_TRUE if wants_file("file") else NOT_A_FILE
                return PART_OF_WORD if "file" in message.lower() else NOT_A_FILE
            if ".txt" in message.lower():
                return TXT_LOST
            spaced = "".join(letter if letter in ascii_letters else " " for letter in message)
            return WORD_NOT_CUT_OUT if wants_file(f" {spaced} ") else FILE_WORD_MISSED

        Trial(wants_file=wants_file).expect(f"wants_file({message!r})", expected, why)


MARKS_LEFT_ON = Mistake(
    "marks_left_on",
    ko=("양 끝의 문장 부호나 공백 때문에 결과가 달라집니다.", "`strip`에 인자를 주면 거기 적은 글자만 뗍니다. 공백까지 네 글자를 한 번에 주고, 그 결과를 모든 규칙에서 쓰나요?"),
    en=("Marks or spaces at the ends change the result.", "Given an argument, `strip` removes only those characters. Did you give it all four at once, the space included, and use the result in every rule?"),
)
ENDING_NOT_ALLOWED = Mistake(
    "ending_not_allowed",
    ko=("단어 뒤에 조사나 어미가 붙으면 놓칩니다.", "단어 전체가 같은지가 아니라, 어떻게 시작하는지를 보세요."),
    en=("A word is missed once it has an ending.", "Ask how the word starts, not whether all of it is equal."),
)
FIRST_WORD_ONLY = Mistake(
    "first_word_only",
    ko=("첫 단어만 살펴봅니다.", "메시지 전체가 아니라 단어를 하나씩 확인해야 합니다. 반복문이라면 첫 단어에서 바로 반환하지 않는지 보세요."),
    en=("Only the first word is looked at.", "Ask it of each word, not of the whole text. If you use a loop, does it return on the first word?"),
)
FOUND_INSIDE_WORD = Mistake(
    "found_inside_word",
    ko=("다른 단어의 중간이나 끝에 든 글자에 속았습니다.", "단어가 그 글자로 시작할 때만 규칙에 맞습니다. 맨 앞만 보는 메서드는 무엇인가요?"),
    en=("It is fooled by the middle or the end of another word.", "Only the front of a word counts. Which method looks just there?"),
)
KOREAN = {
    "search": ["환불 규정", "프로파일 수정", "감사합니다 그런데 배송은요", "늘 감사합니다", "고맙", "고맙.습니다", "고맙습니다~", "고맙습니다X", "자동계산", "", "?! .", "이,파일", "이 .파일", "감사합니다 고맙습니다", "파 일"],
    "finish": ["감사합니다", "고맙습니다", "감사합니다!", " 고맙습니다. ", "감사합니다 ! !", "?고맙습니다?"],
    "read_file": ["파일을 열어 줘", "이 파일 열어 줘", "계산한 파일을 열어 줘", "..파일이요", "프로파일 말고  파일", "고맙습니다 파일은요", "파일 계산"],
    "calculator": ["계산해 줘", "수수료 계산을 부탁해요", "프로파일 계산", "!계산", "재계산 말고 계산서"],
}


@check(ko="조사가 붙어도 알아보고, 다른 단어에는 속지 않습니다.", en="Endings are allowed for, and other words do not fool it.")
def korean_rules(korean_tool, cases=KOREAN):
    for message, tool in each_case(cases):

        def why(got, message=message, tool=tool):
            if got not in list(KOREAN):
                return None if got is None else WRONG_RULE
            if got != "search" and korean_tool("zzz") == korean_tool("계산") == got:
                return OR_ALWAYS_TRUE
            if korean_tool(message.strip("!?. ")) == tool:
                return MARKS_LEFT_ON
            if "finish" in (tool, got):
                return GOODBYE_MISSED if tool == "finish" else GOODBYE_NOT_EXACT
            if tool == "search":
                return FOUND_INSIDE_WORD if ("파일" if got == "read_file" else "계산") in message else WRONG_RULE
            stem = "파일" if tool == "read_file" else "계산"
            for probe, mistake in [(stem, WRONG_RULE), (stem + "을", ENDING_NOT_ALLOWED), ("그 " + stem, FIRST_WORD_ONLY)]:
                if korean_tool(probe) != tool:
                    return mistake
            return RULE_ORDER if got == "calculator" else WRONG_RULE

        Trial(korean_tool=korean_tool).expect(f"korean_tool({message!r})", tool, why)


CHARACTERS_COUNTED = Mistake(
    "characters_counted",
    ko=("칸 수가 아니라 글자 수를 셉니다.", "글자마다 넓은지 물어보고, 넓으면 두 칸으로 세세요."),
    en=("It counts characters, not columns.", "Ask of each character whether it is wide, and count two if so."),
)
WRONG_WIDTH = Mistake(
    "wrong_width",
    ko=("칸 수가 다릅니다.", '두 칸인 것은 "W"와 "F" 두 가지뿐입니다. 나머지는 공백이든 영어가 아닌 글자든 한 칸입니다.'),
    en=("The width is not right.", 'Both "W" and "F" mean two columns, and nothing else does. Any other character, even a space or an accented letter, takes one.'),
)
COLUMNS_SLIP = Mistake(
    "columns_slip",
    ko=("세로줄이 줄마다 다른 칸에 놓입니다.", "`len`, `ljust`, `:<`는 글자 수를 셉니다. 가장 넓은 것을 찾을 때와 공백을 채울 때 모두 `width`를 쓰나요? `width`의 검사는 통과했나요?"),
    en=("The bar is not in the same column on every line.", "`len`, `ljust` and `:<` count characters. Do you use `width` both to find the widest and to fill the gap? Does `width` pass its own check?"),
)
WRONG_LINES = Mistake(
    "wrong_lines",
    ko=("표의 줄이 정해진 형식과 다릅니다.", "모든 행을 순서대로 문자열 하나씩으로 만들어 리스트에 담습니다. 공백은 메시지 뒤에 모자란 만큼만 채우고, 세로줄 양옆에는 공백이 하나씩 있습니다."),
    en=("The lines do not have the form asked for.", "Return a list with one string for each row, in order. The filling follows the message, the widest needs none, and the bar has one space on each side."),
)
NO_ROWS = Mistake(
    "no_rows",
    ko=("행이 없으면 오류가 납니다.", "값이 하나도 없으면 `max`도 `rows[0]`도 오류를 냅니다. 빈 리스트일 때 쓸 값을 정해 두세요."),
    en=("With no rows, there is an error.", "An empty list has no first row, and gives `max` nothing to pick. Say what to use then."),
)
ROWS_CHANGED = Mistake(
    "rows_changed",
    ko=("넘겨받은 행이 바뀌었습니다.", "줄은 새 리스트에 담으세요."),
    en=("The rows that were passed in have changed.", "Put the lines in a new list."),
)


@check(ko="한글은 두 칸으로 셉니다.", en="Hangul counts as two columns.")
def aligned_width(width, cases=(("fee", 3), ("환불 ok", 7), ("ok！", 4), ("café", 4), (" ₩5 ", 4), ("ㅠ円", 4), ("", 0), ("하하  ", 6), ("ｶ…→", 3), ("📦Ａ", 4))):
    for text, expected in cases:

        def why(got, text=text):
            if got is None:
                return None
            if text.isascii() and text and got == 2 * len(text) and width("환") == 2:
                return OR_ALWAYS_TRUE
            return CHARACTERS_COUNTED if got == len(text) and width("환") == 1 else WRONG_WIDTH

        Trial(width=width).expect(f"width({text!r})", expected, why)


TABLES = (
    [("thanks", 0, "finish"), ("1+1", 3, "calculator")],
    [("thanks", 5, "finish"), ("환불 수수료", 0, "search"), ("파일", 7, "read_file")],
    [("ok", 2, "finish"), (" Hi ", 0, "search"), ("ok", 2, "search")],
    [],
    [("order", 1, "a"), ("", 6, ""), ("café", 2, "규정 검색 "), ("환불！", 0, "b")],
    [("", 0, "search")],
)


@check(ko="한글이 섞여도 줄이 맞습니다.", en="The columns line up, Hangul or not.")
def aligned_table(table, tables=TABLES):
    """Each row is a message, the number of spaces that it needs, and a tool."""

    def why(got):
        if got is None:
            return None
        if isinstance(got, list) and len({columns(str(line).partition("|")[0]) for line in got if "|" in str(line)}) > 1:
            return COLUMNS_SLIP
        return WRONG_LINES

    for spaced in tables:
        rows = [(message, tool) for message, _, tool in spaced]
        trial = Trial(lambda error, rows=rows: NO_ROWS if not rows and isinstance(error, ValueError | IndexError) else None, table=table)
        trial.run(f"rows = {rows!r}")
        trial.expect("table(rows)", [f"{message}{' ' * spaces} | {tool}" for message, spaces, tool in spaced], why, remember=True)
        trial.expect("rows", rows, ROWS_CHANGED)
