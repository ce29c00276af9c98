"""Tools that are not the shop's: which one a question asks for, going only by the words of their definitions."""

import re
from contextlib import suppress

from agentlib.blocks import Json
from agentlib.offline.arguments import about, fill, marked, properties_of
from agentlib.offline.case import CannotTell
from agentlib.offline.script import Call
from agentlib.offline.words import (
    ASKING,
    POLITE,
    QUOTED,
    Token,
    has_word,
    is_particle,
    plain,
    tidy,
    tokens_in,
    turning_word,
    words_in,
)

READS = """get find search look lookup list check show read give tell count calculate compute convert
    조회 검색 찾 계산 알려 확인 보여 변환 읽 반환 가져"""
ASKS = "how much many when where who up details information 얼마 몇 언제 얼마예요 얼마야 어디 어때 어떻게 정보"
USES = "use call run try tool function using 도구 함수 사용 호출 실행 처리 써 써서"
NEEDS_A_WORD = {"on", "off", "in", "out", "up", "down"}
# It cannot do these sums, even where a description has the word.
AMOUNTS = re.compile(
    r"one|two|three|four|five|ten|half|twice|all|every|each|both|more|less|한|두|세|반|모든|전부|더|만|천"
)
SEARCH_TERMS = {"query", "keyword", "keywords", "q"}
REQUEST_KO = re.compile(r"(줘요?|주세요|줄래요?|주실래요|주시겠어요|싶어요?|부탁\w*)\W*$")
NO_FIT = "이름이나 설명이 이 질문에 맞는 도구가 없습니다.", "No tool's name or description fits this question."
NEXT_STEP = r"(?<=[.?!]) (?:[Tt]hen |[Aa]nd |그리고 )?|,? (?:and )?then |; "


def named_in(question: str, tools: list[Json]) -> list[Json]:
    """A name that is an ordinary word counts only after "use" or "call"."""
    return [tool for tool in tools if re.search(_naming(tool["name"]), question)]


def calls_for(question: str, tools: list[Json], forced: bool = False) -> list[Call]:
    """One call, or one for each sentence, or CannotTell."""
    question = tidy(question)
    if word := turning_word(tokens_in(question)):
        raise CannotTell(f"“{word}” 같은 부정이나 조건은 따라가지 못합니다.", f"I cannot follow a word like “{word}”.")
    steps = re.sub(rf"({QUOTED})|{NEXT_STEP}", lambda found: found[1] or "\n", question).splitlines()
    steps = [step for step in steps if any(plain(token) not in POLITE for token in tokens_in(step))]
    try:
        return [_call_for(question, tools, forced)]
    except CannotTell:
        if len(steps) < 2:
            raise
        return [_call_for(step, tools, forced) for step in steps]


def _naming(name: str) -> str:
    spelt = rf"`?(?<![A-Za-z0-9_-]){re.escape(name)}(?![A-Za-z0-9_-])`?"
    if len(words_in(name)) > 1:
        return spelt
    return rf"(?i:(?<=use )|(?<=call )|(?<=run )){spelt}|{spelt}(?= tool| ?도구|\()"


def _call_for(question: str, tools: list[Json], forced: bool) -> Call:
    named = tools if forced and len(tools) == 1 else named_in(question, tools)
    if len(named) == 1:
        return _try(named[0], question, is_named=True, forced=forced)
    words = {plain(token) for token in tokens_in(question) if token.kind == "word"} - POLITE - ASKING
    shared = [sum(has_word(_known(tool), word) for word in words if not has_word(READS, word)) for tool in tools]
    best = named or [tool for tool, count in zip(tools, shared, strict=True) if count == max(shared) > 0]
    fitting = []
    for tool in best or tools:
        with suppress(CannotTell):
            # With no word in common, the values alone must show that it fits.
            if (call := _try(tool, question)) and (best or any(has_word(_verbs(tool), word) for word in words)):
                fitting.append((tool, call))
    rivals = [tool for tool, _ in fitting] or best
    strength = [sum(has_word(f"{tool['name']} {_verbs(tool)}", word) for word in words) for tool in rivals]
    rivals = [tool for tool, count in zip(rivals, strength, strict=True) if named or count == max(strength)]
    if not rivals or (len(rivals) > 1 and not (fitting or named)):
        raise CannotTell(*NO_FIT)
    if len(rivals) > 1:
        names = ", ".join(f"`{tool['name']}`" for tool in rivals)
        raise CannotTell(
            f"{names} 도구가 똑같이 맞아서 고를 수 없습니다.", f"These tools fit alike, so I cannot choose: {names}."
        )
    return _try(rivals[0], question)


def _try(tool: Json, question: str, is_named: bool = False, forced: bool = False) -> Call:
    name, properties, known = tool["name"], properties_of(tool), _known(tool)
    reads = _only_reads(tool, question)
    if not (reads or forced or _is_a_request(question, tool, is_named)):
        raise CannotTell(
            f"`{name}` 도구는 무언가를 바꿀 수 있어서, 도구의 이름이나 설명에 있는 동사로 요청할 때만 부릅니다.",
            f"`{name}` may change something, so I call it only for a request that begins with its name or its verb.",
        )
    tokens = marked(re.sub(_naming(name), "tool", question) if is_named else question, tool, known, is_named)
    required = tool["input_schema"].get("required") or []
    if reads and set(required) & SEARCH_TERMS:
        tokens = _with_a_search_term(tokens, known, name)
    arguments, used = fill(tokens, tool, is_named)
    missing = [wanted for wanted in required if wanted not in arguments]
    known = " ".join([known, *(about(given, properties.get(given, {})) for given in [*arguments, *missing])])
    known = " ".join([known, f"{READS} {ASKS}" if reads else "", USES if is_named else ""])
    unfilled = " ".join(properties.keys() - {*arguments, *missing})
    stray = [
        token.text
        for at, token in enumerate(tokens)
        if not (at in used or is_particle(token) or plain(token) in (POLITE | ASKING if reads else POLITE))
        and not _is_accounted_for(token, known, unfilled)
    ]
    if missing:
        takes_text = any(properties.get(wanted, {}).get("type") == "string" for wanted in missing)
        # Words left over show that something else was asked, unless they may be a text that lacks its quotes.
        if stray and not (is_named or (takes_text and _is_a_request(question, tool, is_named))):
            raise CannotTell(*NO_FIT)
        names = ", ".join(f"`{wanted}`" for wanted in missing)
        raise CannotTell(
            f"`{name}` 도구에 넣을 {names} 값을 찾지 못했습니다." + " 문자열은 따옴표로 감싸 주세요." * takes_text,
            f"I found no value for {names}, which `{name}` needs." + " Put any text in quotes." * takes_text,
        )
    if stray:
        raise CannotTell(
            f"가장 가까운 도구는 `{name}`인데, 그 정의에는 “{stray[0]}”에 해당하는 말이 없습니다.",
            f"The nearest tool is `{name}`, but nothing in its definition accounts for “{stray[0]}”.",
        )
    return Call(name, arguments)


def _with_a_search_term(tokens: list[Token], known: str, name: str) -> list[Token]:
    """It is the one run of words that the definition does not have; or if there are none, that its name does not."""
    said = [at for at, token in enumerate(tokens) if token.kind == "word" and plain(token) not in POLITE | ASKING]
    said = [
        at for at in said if not is_particle(tokens[at]) and not has_word(f"{READS} {ASKS} {USES}", tokens[at].text)
    ]
    rest = [at for at in said if not has_word(known, tokens[at].text)]
    if not rest and all(token.kind == "word" for token in tokens):
        rest = [at for at in said if not has_word(name, tokens[at].text)]
    # In English the first word is the verb.
    if not rest or rest[-1] - rest[0] >= len(rest) or (rest[0] == 0 and tokens[0].text.isascii()):
        return tokens
    if any(re.search("..(에|의|에서|으로)$", tokens[at].text) for at in rest):
        return tokens
    words = [re.sub(r"(?<=..)[은는을를]$", "", tokens[at].text) for at in rest]
    return [*tokens[: rest[0]], Token("quoted", f'"{" ".join(words)}"'), *tokens[rest[-1] + 1 :]]


def _is_accounted_for(token: Token, known: str, unfilled: str) -> bool:
    parts = words_in(token.text) or [token.text]
    return all(has_word(known, part) and not has_word(unfilled, part) for part in parts) and not AMOUNTS.fullmatch(
        plain(token)
    )


def _known(tool: Json) -> str:
    """Its name, its enum values, and its description but for sentences on what it does not do."""
    sentences = [
        sentence
        for at, sentence in enumerate(re.split(r"(?<=[.!?])\s", tool.get("description", "")))
        if at == 0 or not ("_" in sentence or re.search(r"\b(not|no|never|instead)\b|n't|않|없|마세요", sentence))
    ]
    options = [str(option) for rule in properties_of(tool).values() for option in rule.get("enum", [])]
    return " ".join([*words_in(tool["name"]), *sentences, *options])


def _verbs(tool: Json) -> str:
    """English puts the verb first, and Korean last."""
    words = words_in(re.split(r"(?<=[.!?])\s", tool.get("description", ""))[0])
    korean = [word for word in words if not word.isascii() and word not in ("줍니다", "합니다", "도구", "함수")]
    chosen = [*korean[-1:], *(word for word in korean if word.endswith("하고"))] or words[:1]
    return " ".join([*words_in(tool["name"])[:1], *chosen])


def _only_reads(tool: Json, question: str) -> bool:
    """Going by its verb, or by "what is the shipping fee" for `shipping_fee`. Any other tool may change something."""
    name = [word.lower() for word in words_in(tool["name"])]
    if set(name) & {"in", "out", "off"}:
        return False
    is_a_noun = re.search(rf"(?i)^(what( is| are|'s)|how much is) (the|my) {' '.join(name)}\b", question)
    is_described_as_a_result = (
        re.match(r"(The|Returns|How|What) ", tool.get("description", "")) and "return" not in name
    )
    return bool(is_a_noun or is_described_as_a_result) or any(has_word(READS, verb) for verb in _verbs(tool).split())


def _is_a_request(question: str, tool: Json, is_named: bool) -> bool:
    verbs = f"{_verbs(tool)} {USES}" if is_named else _verbs(tool)
    sentence = re.split(r"(?<=[가-힣][.?!]) ", question)[0]
    words = [plain(token) for token in tokens_in(sentence) if token.kind == "word" and not is_particle(token)]
    if REQUEST_KO.search(sentence):
        return is_named or any(has_word(verbs, word) for word in [word for word in words if word not in POLITE][-1:])
    if "?" in question and not re.search(r"(?i)\b(can|could|would|will) you\b", question):
        return False
    if is_named and question.startswith(tool["name"]):
        return True
    particles = set() if is_named else NEEDS_A_WORD & set(words_in(tool["name"]))
    begins = re.match(
        r"(?i)(\w+, )?(please |(can|could|would|will) you |i(['’]d| would)? (like|want|need) to )*", question
    )
    first = plain(tokens_in(question[begins.end() if begins else 0 :] or "x")[0])
    return has_word(verbs, first) and not first.endswith(("ed", "ing")) and particles <= set(words)
