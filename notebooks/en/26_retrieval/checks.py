# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 26."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from anthropic.types import CitationsSearchResultLocation, TextBlock
from story import (  # noqa: F401
    careless_reply,
    draw_retrieval,
    hits,
    labelled,
    limit,
    pages,
    three_questions,
    tricky_reply,
    wordy_question,
)

from agentlib.checking import Mistake, Trial, check, judge, same


def is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


NOT_STRINGS = Mistake(
    "not_strings",
    ko=("문자열의 리스트를 반환하지 않았습니다.", "리스트의 항목 하나하나가 문자열이어야 합니다. 반환하기 직전의 값을 출력해 보세요."),
    en=("It did not return a list of strings.", "Each item of the list must be one string. Print the value just before you return it."),
)
EMPTY_CHUNK = Mistake(
    "empty_chunk",
    ko=("빈 청크가 있습니다.", "청크를 결과에 넣기 전에, 그 안에 문장이 있는지 확인하나요?"),
    en=("One of the chunks is empty.", "Each time that you close a chunk, is there a sentence in it?"),
)
LAST_CHUNK_LOST = Mistake(
    "last_chunk_lost",
    ko=("마지막 청크가 빠졌습니다.", "반복문이 끝났을 때, 채우던 청크는 어디에 있나요?"),
    en=("The last chunk is missing.", "When the loop ends, where is the chunk that you were still filling?"),
)
OVER_THE_LIMIT = Mistake(
    "over_the_limit",
    ko=("문장 하나짜리가 아닌데 `limit`보다 긴 청크가 있습니다.", "문장을 넣기 *전에* 길이를 재세요. 문장 사이의 공백과 겹치는 문장도 길이에 들어갑니다."),
    en=("A chunk is longer than `limit`, and is not a single sentence.", "Measure *before* you add a sentence. The spaces between sentences count, and so does the repeated one."),
)
NO_OVERLAP = Mistake(
    "no_overlap",
    ko=("청크가 전혀 겹치지 않습니다.", "새 청크는 앞 청크의 마지막 문장으로 시작합니다. 그 문장과 새 문장이 함께 들어가지 않을 때만 예외입니다."),
    en=("The chunks do not overlap at all.", "A new chunk begins with the last sentence of the one before, unless that and the new sentence do not fit together."),
)
WRONG_CHUNKS = Mistake(
    "wrong_chunks",
    ko=("청크가 문제의 규칙과 다르게 나뉩니다.", "문장은 자르지 않고 공백 하나로 잇습니다. 길이는 `limit`과 같아도 되고, 겹치는 문장은 하나뿐입니다."),
    en=("The chunks are not those that the rules give.", "Sentences stay whole, with one space between them. Exactly `limit` is allowed, and only one sentence is repeated."),
)
FOUR = ["One.", "Two.", "Three.", "Four."]
CUTS = [
    (FOUR, 15, ["One. Two.", "Two. Three.", "Three. Four."]),
    (FOUR, 16, ["One. Two. Three.", "Three. Four."]),
    (FOUR, 11, ["One. Two.", "Two. Three.", "Four."]),
    (FOUR, 100, ["One. Two. Three. Four."]),
    (FOUR, 3, FOUR),
    (["Hi.", "This one is too long.", "Go.", "On."], 10, ["Hi.", "This one is too long.", "Go. On."]),
    (["No.", "No.", "A.", "B.", "No.", "C."], 10, ["No. No. A.", "A. B. No.", "No. C."]),
    ([], 10, []),
    (["No."] * 4, 7, ["No. No."] * 3),
    (["No."] * 3, 3, ["No."] * 3),
    (["Far too long.", "Go.", "Far too long."], 7, ["Far too long.", "Go.", "Far too long."]),
    (["I go.", "Dr. Kim is.", "We do!"], 18, ["I go. Dr. Kim is.", "Dr. Kim is. We do!"]),
    (["A.", "B.", "C.", "D.", "E.", "F."], 8, ["A. B. C.", "C. D. E.", "E. F."]),
    (["한 장.", "두 장."], 9, ["한 장. 두 장."]),
    (["One."], 4, ["One."]),
]


def why_miscut(sentences: list[str], limit: int, expected: list[str], got: Any) -> Mistake | None:  # noqa: F811
    if not is_strings(got):
        return None if got is None else NOT_STRINGS
    if "" in got:
        return EMPTY_CHUNK
    if got == expected[:-1]:
        return LAST_CHUNK_LOST
    if any(len(text) > limit and text.strip() not in sentences for text in got):
        return OVER_THE_LIMIT
    return NO_OVERLAP if " ".join(got) == " ".join(sentences) != " ".join(expected) else WRONG_CHUNKS


@check(ko="문장을 자르지 않고, 한 문장씩 겹치게 나눕니다.", en="Sentences stay whole, and the chunks overlap by one.")
def chunk(chunk: Callable, cases: Sequence[tuple] = CUTS) -> None:
    for sentences, limit, expected in cases:  # noqa: F402
        Trial(chunk=chunk).expect(f"chunk({sentences}, {limit})", expected, partial(why_miscut, sentences, limit, expected))


WHOLE_WORDS = Mistake(
    "whole_words",
    ko=("한글 단어가 통째로 색인어가 됩니다.", "그러면 조사만 달라도 맞지 않습니다. 세 글자 이상인 한글은 두 글자씩 나누세요."),
    en=("A Korean word is one term, whole.", "Then another ending makes it another term. Split any Hangul of three syllables or more into pairs."),
)
PAIRS_SIDE_BY_SIDE = Mistake(
    "pairs_side_by_side",
    ko=("두 글자 묶음이 서로 겹치지 않습니다.", "단어는 어느 글자에서든 시작할 수 있습니다. 한 글자씩 옮겨 가며 자르세요."),
    en=("The pairs do not overlap.", "A word can begin at any syllable. Move on by one each time."),
)
PAIR_COUNT = Mistake(
    "pair_count",
    ko=("단어의 끝에서 묶음이 하나 많거나 적습니다.", "세 글자에서는 두 글자 묶음이 몇 개 나오나요? 슬라이스는 끝을 넘어가도 오류를 내지 않습니다."),
    en=("There is one term too many, or too few, at the end of a word.", "How many pairs do three syllables have? A slice that runs past the end raises no error."),
)
SINGLE_LOST = Mistake(
    "single_lost",
    ko=("한 글자짜리 한글이 사라집니다.", "한 글자로는 묶음을 만들 수 없으니 그대로 색인어로 삼습니다."),
    en=("Hangul of a single syllable disappears.", "It has no pairs, so it is a term as it stands."),
)
ENGLISH_IN_PAIRS = Mistake(
    "english_in_pairs",
    ko=("영어 단어와 숫자까지 두 글자씩 나눕니다.", "나누는 것은 한글뿐입니다. 덩어리마다 어느 쪽인지 먼저 확인하세요."),
    en=("English words and numbers are split into pairs too.", "Only Hangul is. Ask first which kind each run is."),
)
WRONG_TERMS = Mistake(
    "wrong_terms",
    ko=("색인어가 문제의 규칙과 다릅니다.", "한글은 두 글자 묶음만 넣습니다. 소문자로 바꾸고, 나온 순서와 중복을 그대로 둡니다. 공백이나 숫자, 문장 부호를 사이에 둔 글자끼리는 묶지 않습니다."),
    en=("The terms are not those that the rules give.", "Hangul gives only its pairs. All are in lower case and in the text's order, repeats included, and a pair never reaches across a space, a digit or punctuation."),
)
# A text, its terms, and what each known mistake gives.
SPLITS = [
    ("수수료는", "수수 수료 료는", {"수수료는": WHOLE_WORDS, "수수 료는": PAIRS_SIDE_BY_SIDE, "수수 수료 료는 는": PAIR_COUNT, "수수 수료": PAIR_COUNT}),
    ("환불 수수료", "환불 수수 수료", {}),
    ("쿠폰 한 장", "쿠폰 한 장", {"쿠폰": SINGLE_LOST}),
    ("Refund FEE", "refund fee", {"re ef fu un nd fe ee": ENGLISH_IN_PAIRS}),
    ("주문 A-1009는 14일, size XL로!", "주문 a 1009 는 14 일 size xl 로", {}),
    ("fee, fee 환불,환불", "fee fee 환불 환불", {}),
    ("?!", "", {}),
    ("", "", {}),
    ("B2B a1001 3d", "b2b a1001 3d", {}),
    ("하하하하 무이자할부", "하하 하하 하하 무이 이자 자할 할부", {}),
    ("환불3개월\n가_힣 gift_box", "환불 3 개월 가 힣 gift box", {}),
    ("café 좋아ㅋㅋ요 配送 don't", "caf 좋아 요 don t", {}),
]


def why_missplit(known: dict[str, Mistake], got: Any) -> Mistake | None:
    if not is_strings(got):
        return None if got is None else NOT_STRINGS
    return next((mistake for terms, mistake in known.items() if got == terms.split()), WRONG_TERMS)


@check(ko="조사가 붙어도, 붙여 써도 같은 색인어가 나옵니다.", en="Endings and missing spaces no longer hide a Korean word.")
def korean(terms_of: Callable, cases: Sequence[tuple] = SPLITS) -> None:
    for text, expected, known in cases:
        Trial(terms_of=terms_of).expect(f"terms_of({text!r})", expected.split(), partial(why_missplit, known))


TERMS_COUNTED = Mistake(
    "terms_counted",
    ko=("겹치는 색인어의 개수대로 늘어놓았습니다.", "색인어마다 가중치가 다릅니다. 그 색인어가 든 청크는 몇 개인가요?"),
    en=("The chunks are in the order of how many terms they share.", "Each term has its own weight. How many chunks hold it?"),
)
WORST_FIRST = Mistake(
    "worst_first",
    ko=("점수가 낮은 청크부터 나옵니다.", "`sorted`는 작은 값부터 늘어놓습니다."),
    en=("The lowest score comes first.", "`sorted` begins with the smallest."),
)
TIES_REORDERED = Mistake(
    "ties_reordered",
    ko=("점수가 같은 청크의 순서가 바뀌었습니다.", "점수만 `key`로 삼으면 `sorted`는 동점의 순서를 지킵니다. 문자열까지 비교하거나 정렬한 뒤에 뒤집으면 순서가 바뀝니다."),
    en=("Chunks with equal scores have changed places.", "With only the score as its `key`, `sorted` keeps ties in order. Comparing the texts too, or reversing afterwards, does not."),
)
MORE_THAN_K = Mistake(
    "more_than_k",
    ko=("청크를 `k`개보다 많이 반환합니다.", "정렬한 다음 앞에서 `k`개만 남기세요. 기본값은 3입니다."),
    en=("It returns more than `k` chunks.", "After sorting, keep only the first `k`. The default is 3."),
)
ZERO_KEPT = Mistake(
    "zero_kept",
    ko=("점수가 0이어야 할 청크가 결과에 들어 있습니다.", "질문과 상관없는 글을 받으면 모델은 그것으로 답을 지어낼 수 있습니다. 모든 청크에 든 색인어의 가중치도 0입니다."),
    en=("A chunk that should score 0 is among the results.", "Handed something unrelated, a model may build an answer on it. A term that is in every chunk weighs 0 too."),
)
TERM_IN_NO_CHUNK = Mistake(
    "term_in_no_chunk",
    ko=("어느 청크에도 없는 색인어에서 0으로 나눕니다.", "그런 색인어는 어느 점수에도 더해지지 않으니, 가중치를 구할 필요가 없습니다."),
    en=("It divides by zero for a term that no chunk has.", "Such a term adds to no score, so it needs no weight."),
)
REPEATS_COUNTED = Mistake(
    "repeats_counted",
    ko=("되풀이된 색인어를 여러 번 셉니다.", "질문에서든 청크에서든, 이 문제에서는 있는지 없는지만 봅니다. 중복을 없애 주는 자료형이 있습니다."),
    en=("A repeated term counts more than once.", "In the query or in a chunk, all that matters here is whether it is there. One type of collection drops repeats."),
)
PART_OF_A_TERM = Mistake(
    "part_of_a_term",
    ko=("색인어의 일부만 같아도 맞는 것으로 칩니다.", "문자열에 `in`을 쓰면 글자만 찾습니다. 청크도 `terms`로 나눈 다음에 비교하세요."),
    en=("Part of a term counts as a match.", "`in` on a string only looks for letters. Split the chunk with `terms` too, and then compare."),
)
WRONG_RANKING = Mistake(
    "wrong_ranking",
    ko=("문제의 점수로 매긴 순위와 다릅니다.", "질문과 청크를 모두 넘겨받은 `terms`로 나누나요? 청크마다 점수를 출력해 손으로 계산한 값과 비교해 보세요."),
    en=("That is not the ranking that the task's scores give.", "Do you split both the query and the chunks with the `terms` that was passed in? Print each chunk's score, and compare with your own sum."),
)
BOXES = ["the box is late", "the box is open", "the gift", "the fee is due"]
# The query, the chunks, the other arguments, the indexes of the right result, and of what each known mistake gives.
RANKINGS = [
    ("is the gift box", BOXES, "str.split", [2, 0, 1], {(0, 1, 2): TERMS_COUNTED, (3, 0, 1): WORST_FIRST, (2, 1, 0): TIES_REORDERED}),
    ("is the gift box", BOXES, "str.split, k=4", [2, 0, 1, 3], {}),
    ("fee", BOXES, "str.split", [3], {}),
    ("the", BOXES, "str.split", [], {}),
    ("parcel gift", BOXES, "str.split", [2], {}),
    ("box box box gift", BOXES, "str.split, k=1", [2], {(0,): REPEATS_COUNTED}),
    ("box gift", ["box box box", "gift", "box", "fee"], "str.split, k=2", [1, 0], {(0, 1): REPEATS_COUNTED, (1,): REPEATS_COUNTED, (1, 2): TIES_REORDERED}),
    ("box", ["boxes", "box", "fee"], "str.split", [1], {(0, 1): PART_OF_A_TERM}),
    ("box fee", ["box", "fee", "boxes", "boxer"], "str.split", [0, 1], {}),
    ("fee", ["sale fee due", "gift", "a fee"], "str.split", [0, 2], {(2, 0): TIES_REORDERED}),
    ("ab", ["xy", "bz", "ba"], "list", [2, 1], {}),
    ("a b c", ["a", "b c", "b", "c", "c d", "x", "y", "z"], "str.split, k=2", [1, 0], {}),
    ("fee", [], "str.split", [], {}),
    ("fee", BOXES, "str.split, k=0", [], {}),
    ("", BOXES, "str.split", [], {}),
    ("fee", ["fee"], "str.split", [], {}),
    ("Fee", ["fee", "Fee", "gift"], "str.split", [1], {}),
    ("fee", ["z fee", "m fee", "gift", "a fee", "b fee"], "str.split", [0, 1, 3], {}),
    ("gift fee", ["fee", "gift", "box"], "str.split", [0, 1], {(1, 0): TIES_REORDERED}),
    ("box gift", ["gift", "box box box", "gift due", "fee"], "str.split", [1, 0, 2], {(0, 2, 1): REPEATS_COUNTED}),
    ("a b", ["a b", "a", "a c", "a d", "c"], "str.split, k=9", [0, 1, 2, 3], {}),
]


def why_misranked(chunks: list[str], k: int, best: list[int], known: dict[tuple, Mistake], got: Any) -> Mistake | None:
    if not is_strings(got):
        return None if got is None else NOT_STRINGS
    if not set(got) <= set(chunks) or len(set(got)) < len(got):
        return WRONG_RANKING
    found = tuple(map(chunks.index, got))
    if found in known:
        return known[found]
    if len(found) > k:
        return MORE_THAN_K
    return ZERO_KEPT if len(best) < k and set(found) - set(best) else WRONG_RANKING


@check(ko="드문 색인어가 겹치는 청크부터 나옵니다.", en="The chunks that match the rarest terms come first.")
def rank(rank: Callable, cases: Sequence[tuple] = RANKINGS) -> None:
    for query, chunks, rest, best, known in cases:
        has_stranger = any(term not in " ".join(chunks) for term in query.split())
        trial = Trial(lambda error, likely=has_stranger: TERM_IN_NO_CHUNK if likely and isinstance(error, ZeroDivisionError) else None, rank=rank)
        k = int(rest.partition("k=")[2] or 3)
        trial.expect(f"rank({query!r}, {chunks}, {rest})", [chunks[index] for index in best], partial(why_misranked, chunks, k, best, known))


PHRASE_AS_CHUNK = Mistake(
    "phrase_as_chunk",
    ko=("청크 안에 든 구절을 찾지 못합니다.", "리스트에 `in`을 쓰면 항목 전체가 같아야 합니다. 청크 하나하나의 문자열 안에서 찾으세요."),
    en=("A phrase that is inside a chunk is not found.", "`in` on a list needs a whole item to be equal. Look inside each chunk's string."),
)
BEYOND_K = Mistake(
    "beyond_k",
    ko=("`k`번째보다 뒤에 있는 청크까지 셉니다.", "모델이 받는 것은 앞의 `k`개뿐입니다."),
    en=("A chunk after the first `k` is counted.", "The model is only ever given the first `k`."),
)
NO_PARTIAL_SHARE = Mistake(
    "no_partial_share",
    ko=("구절을 일부만 찾은 질문이 0점이나 만점을 받습니다.", "질문 하나의 점수는 그 질문의 구절 가운데 찾은 것의 비율입니다."),
    en=("A question with only some of its phrases found scores 0 or 1.", "A question's score is the share of its phrases that were found."),
)
PHRASES_POOLED = Mistake(
    "phrases_pooled",
    ko=("모든 질문의 구절을 한데 모아 비율을 냈습니다.", "그러면 구절이 많은 질문의 비중이 커집니다. 질문마다 비율을 낸 다음에 평균하세요."),
    en=("The phrases of all the questions are pooled into one share.", "That gives more weight to a question with more phrases. Find each question's share, and then their mean."),
)
FOUND_TWICE = Mistake(
    "found_twice",
    ko=("두 청크에 든 구절을 두 번 셉니다.", "청크는 겹치므로 흔한 일입니다. 구절마다 찾았는지 아닌지만 보세요."),
    en=("A phrase that is in two chunks counts twice.", "Chunks overlap, so that is common. A phrase is either found or not."),
)
CHUNKS_JOINED = Mistake(
    "chunks_joined",
    ko=("두 청크에 걸친 구절을 찾은 것으로 칩니다.", "검색 결과에서 이웃한 청크가 문서에서도 이웃인 것은 아닙니다. 잇지 말고 하나씩 보세요."),
    en=("A phrase that runs across two chunks counts as found.", "Neighbours in the results need not be neighbours on the page. Look in each, without joining them."),
)
WRONG_RECALL = Mistake(
    "wrong_recall",
    ko=("재현율이 맞지 않습니다.", "질문마다 앞의 `k`개에서 찾은 구절의 비율을 내고, 그 평균을 0과 1 사이의 수로 반환합니다. 반올림하지 않습니다."),
    en=("That is not the recall.", "For each question, take the share of its phrases in the first `k` chunks. Return their mean, from 0 to 1, not rounded."),
)
FOUND = {"fee?": ["It is 10% of it.", "Pay 10% now.", "You have 14 days.", "Send a photo."], "Jeju?": ["Add 4,000 won.", "It takes a week."], "poem?": []}
# The labelled questions, `k`, the recall, and what each known mistake gives.
RECALLS = [
    ([("Jeju?", ["4,000"])], 2, 1, {0: PHRASE_AS_CHUNK}),
    ([("fee?", ["14 days"])], 2, 0, {1: BEYOND_K}),
    ([("fee?", ["14 days"])], 3, 1, {}),
    ([("Jeju?", ["4,000", "ferry"])], 2, 0.5, {0: NO_PARTIAL_SHARE, 1: NO_PARTIAL_SHARE}),
    ([("fee?", ["10%"])], 2, 1, {2: FOUND_TWICE}),
    ([("fee?", ["10%"]), ("Jeju?", ["4,000", "ferry"])], 1, 0.75, {2 / 3: PHRASES_POOLED}),
    ([("poem?", ["autumn"]), ("fee?", ["photo", "14 days", "bank"]), ("Jeju?", ["week"])], 5, 5 / 9, {}),
    ([("Jeju?", ["won. It", "won.It"])], 2, 0, {0.5: CHUNKS_JOINED}),
    ([("Jeju?", ["week"]), ("Jeju?", ["week"]), ("Jeju?", ["ferry"]), ("fee?", ["week"])], 2, 0.5, {}),
    ([("Jeju?", ["add", "takes week", "4000", "w..k"])], 2, 0, {}),
    ([("Jeju?", ["Add", "4,000", "won."])], 1, 1, {}),
    ([("Jeju?", ["Add 4,000 won. Or more."])], 1, 0, {}),
    ([("Jeju?", ["Add"])], 0, 0, {1: BEYOND_K}),
]


def why_mismeasured(known: dict[float, Mistake], got: Any) -> Mistake | None:
    return None if got is None else next((mistake for value, mistake in known.items() if same(value, got)), WRONG_RECALL)


@check(ko="필요한 구절이 상위 k개에 얼마나 드는지 잽니다.", en="It measures how much of what is needed is in the first k.")
def recall(recall_at: Callable, cases: Sequence[tuple] = RECALLS, found: dict[str, list[str]] = FOUND) -> None:
    def search(question: str) -> list[str]:
        return list(found[question])

    for questions, k, expected, known in cases:
        trial = Trial(recall_at=recall_at, search=search)
        for question, _ in questions:
            trial.note(f"search({question!r})의 결과: {found[question]}", f"search({question!r}) returns {found[question]}")
        trial.expect(f"recall_at(search, {questions}, {k})", expected, partial(why_mismeasured, known))


UNCITED_MISSED = Mistake(
    "uncited_missed",
    ko=('인용이 없는 블록에 `"uncited"`라고 답하지 못합니다.', "`citations`는 `None`일 수도, 빈 리스트일 수도 있습니다. 다른 것보다 먼저 확인하세요."),
    en=('A block with no citation does not get `"uncited"`.', "`citations` may be `None`, or an empty list. Look at that before anything else."),
)
STALE_MISSED = Mistake(
    "stale_missed",
    ko=('지금의 페이지에 없는 인용문에 `"stale"`이라고 답하지 못합니다.', "인용 하나하나를, 그 인용의 `source`가 가리키는 페이지에서 찾으세요. 숫자는 그다음에 봅니다."),
    en=('A quotation that is not on its page today does not get `"stale"`.', "Look for every citation's text, on the page that its own `source` names. The numbers come after that."),
)
PAGE_IS_GONE = Mistake(
    "page_is_gone",
    ko=("출처 페이지가 없어졌으면 오류가 납니다.", "`source`가 `pages`에 있는지부터 확인하세요. 없어진 페이지의 인용도 낡은 것입니다."),
    en=("It raises when the source page is gone.", "Ask first whether the `source` is in `pages`. A citation of a page that is gone is stale too."),
)
NUMBER_LET_THROUGH = Mistake(
    "number_let_through",
    ko=("인용문에 없는 숫자가 통과합니다.", "주장의 숫자는 모두, 페이지가 아니라 인용문에 있어야 합니다. 긴 숫자의 일부는 치지 않으니 양쪽에 `numbers_in`을 쓰세요."),
    en=("A number that is in no quotation gets through.", "Every number of the claim must be in what was quoted, not just on the page. Part of a longer number does not count, so use `numbers_in` on both sides."),
)
SOUND_CLAIM_REFUSED = Mistake(
    "sound_claim_refused",
    ko=('숫자가 모두 인용문에 있는데 `"unsupported"`라고 답합니다.', "모든 인용의 숫자를 모은 다음에 비교하세요. 인용문에 숫자가 더 있어도, 주장에 숫자가 없어도 괜찮습니다."),
    en=('Every number of the claim was quoted, yet it gets `"unsupported"`.', "Gather the numbers of all the citations, and then compare. The quotations may have more, and the claim may have none."),
)
WRONG_VERDICT = Mistake(
    "wrong_verdict",
    ko=("이 블록에 맞는 판정이 아닙니다.", "문제의 표를 위에서부터 따라가 보고, 철자도 확인하세요. 인용문은 페이지의 일부이면 됩니다."),
    en=("That is not the verdict for this block.", "Follow the task's table from the top, and check the spelling. A quotation need only be part of its page."),
)
FEE, DAYS, POST = "The fee is 10%.", "Ask within 14 days.", "It costs 3,000 won, or 0 above 30,000."
TODAY = {"refunds": f"{FEE} {DAYS}", "delivery": POST, "sizes": "Sizes go up to 14\n30 are left", "gifts": ""}
# A claim, each of its citations as a source and a quotation, and the verdict.
CLAIMS = [
    ("You pay 10%.", [("refunds", FEE)], "ok"),
    ("You pay 5%.", [("refunds", FEE)], "unsupported"),
    ("You pay 5%.", [("refunds", "The fee is 5%.")], "stale"),
    ("You pay 10%.", None, "uncited"),
    ("Members pay nothing.", [], "uncited"),
    ("There is a fee.", [("refunds", FEE)], "ok"),
    ("You have 4 days.", [("refunds", DAYS)], "unsupported"),
    ("You pay 10%, within 14 days.", [("refunds", FEE)], "unsupported"),
    ("You pay 10%, within 14 days.", [("refunds", FEE), ("refunds", DAYS)], "ok"),
    ("Shipping is 3000 won.", [("delivery", POST)], "ok"),
    ("You pay 10%.", [("delivery", FEE)], "stale"),
    ("You pay 10%.", [("offers", FEE)], "stale"),
    ("You pay 20%.", [("refunds", FEE), ("refunds", "Ask within 7 days.")], "stale"),
    ("You pay 10%.", [("refunds", "Ask within 7 days."), ("refunds", FEE)], "stale"),
    ("Size 14, with 30 left.", [("sizes", "up to 14"), ("sizes", "30 are left")], "ok"),
    ("There are 1430.", [("sizes", "up to 14"), ("sizes", "30 are left")], "unsupported"),
    ("10%, yes 10%, and 3,000 won.", [("delivery", POST), ("refunds", FEE)], "ok"),
    ("5% or 10%.", [("refunds", FEE)], "unsupported"),
    ("You pay 10%.", [("refunds", "The fee")], "unsupported"),
    ("You pay 0.", [("refunds", FEE)], "unsupported"),
    ("There is a fee.", [("refunds", FEE.lower())], "stale"),
    ("There is a fee.", [("gifts", FEE)], "stale"),
    ("You pay 10%.", [("refunds", FEE), ("offers", FEE)], "stale"),
    ("", None, "uncited"),
]


def why_unverified(quoted: list[tuple] | None, today: dict[str, str], error: Exception) -> Mistake | None:
    if quoted is None and isinstance(error, TypeError):
        return UNCITED_MISSED
    is_gone = isinstance(error, KeyError) and any(error.args == (source,) and source not in today for source, _ in quoted or [])
    return PAGE_IS_GONE if is_gone else None


def why_misjudged(verdict: str, got: Any) -> Mistake | None:
    if not any(same(known, got) for known in ("uncited", "stale", "unsupported", "ok")):
        return None if got is None else WRONG_VERDICT
    pairs = {("unsupported", "ok"): NUMBER_LET_THROUGH, ("ok", "unsupported"): SOUND_CLAIM_REFUSED}
    return {"uncited": UNCITED_MISSED, "stale": STALE_MISSED}.get(verdict) or pairs.get((verdict, got), WRONG_VERDICT)


@check(ko="인용이 없거나, 낡았거나, 숫자가 맞지 않는 주장을 가려냅니다.", en="It picks out claims that are uncited, stale, or not backed by their numbers.")
def verify(verify: Callable, cases: Sequence[tuple] = CLAIMS, today: dict[str, str] = TODAY) -> None:
    for claim, quoted, verdict in cases:
        citations = quoted and [
            CitationsSearchResultLocation(type="search_result_location", source=source, title=source.title(), cited_text=text, search_result_index=index, start_block_index=0, end_block_index=1)
            for index, (source, text) in enumerate(quoted)
        ]
        trial = Trial(partial(why_unverified, quoted, today), verify=verify, block=TextBlock(type="text", text=claim, citations=citations))
        trial.run(f"pages = {today}")
        trial.note(f"block.text: {claim!r}, 인용의 source와 cited_text: {quoted}", f"block.text is {claim!r}, and its citations' source and cited_text are {quoted}")
        trial.expect("verify(block, pages)", verdict, partial(why_misjudged, verdict))


SEARCH_WAS_RIGHT = Mistake(
    "search_was_right",
    ko=("이 경우에 검색은 제 몫을 했습니다.", "필요한 문장은 모델이 받은 것 안에 있었나요? 그렇다면 어긋난 것은 어느 단계인가요?"),
    en=("In this case, the search did its job.", "Was the sentence that was needed among what the model received? If so, which stage went wrong?"),
)
NEVER_REACHED_MODEL = Mistake(
    "never_reached_model",
    ko=("이 경우에는 필요한 문장이 모델에 전달되지도 않았습니다.", "답을 아무리 검사해도 받지 못한 문장은 생기지 않습니다. 그 문장은 어느 단계에서 빠졌나요?"),
    en=("In this case, what was needed never reached the model.", "No checking of the answer can supply it. At which stage did it drop out?"),
)
NO_TERM_SHARED = Mistake(
    "no_term_shared",
    ko=("이 경우에는 필요한 청크가 0점을 받는 원인이 다른 데 있습니다.", "겹치는 색인어가 없는 까닭을 보세요. 같은 단어의 다른 꼴인가요, 아예 다른 단어인가요?"),
    en=("In this case, that is not why the right chunk scores 0.", "Ask why no term is shared. Is it another form of the same word, or another word altogether?"),
)
JUST_BELOW = Mistake(
    "just_below",
    ko=("이 경우에는 온전한 청크가 이미 높은 점수를 받고 있습니다.", "두 재현율의 차이는 필요한 청크가 몇 위쯤에 있다는 뜻인가요?"),
    en=("In this case, whole chunks are already scoring well.", "What does the gap between the two recalls say about where the right chunks rank?"),
)
CUT_APART = Mistake(
    "cut_apart",
    ko=("이 경우에 빠진 문장에는 질문과 이어 줄 실마리가 없습니다.", "그 문장은 바로 앞 문장과 함께 있어야 뜻이 통합니다. 두 문장은 어느 단계에서 갈라졌나요?"),
    en=("In this case, nothing in the question leads to the missing sentence.", "It makes sense only beside the sentence before it. Where were the two parted?"),
)


@check(ko="다섯 경우 모두 고칠 곳을 찾았습니다.", en="In all five, that is the stage to mend.")
def which_stage(stages: dict[str, str]) -> None:
    choices = ["chunks", "terms", "wording", "k", "answer"]
    cases = {"a": (NO_TERM_SHARED, 1), "b": (SEARCH_WAS_RIGHT, 4), "c": (CUT_APART, 0), "d": (NO_TERM_SHARED, 2), "e": (JUST_BELOW, 3)}
    for case, (mistake, fitting) in cases.items():
        wrong = {choice: NEVER_REACHED_MODEL if choice == "answer" else mistake for choice in choices if choice != choices[fitting]}
        judge(f"stages[{case!r}]", stages.get(case), choices, wrong)
