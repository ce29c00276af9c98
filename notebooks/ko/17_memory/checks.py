# Added by `course build`: if the course is not installed, agentlib is looked for in the folders above.
import importlib.util, pathlib, sys
if not importlib.util.find_spec("agentlib"):
    sys.path += [str(up) for up in pathlib.Path(__file__).resolve().parents if (up / "agentlib").is_dir()][:1]
    if not importlib.util.find_spec("agentlib"):
        raise ImportError("The course is missing here: run `python start.py` in its folder, and do not pip install agentlib.")

"""Checks for lesson 17."""

import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from itertools import combinations
from pathlib import Path

from story import (  # noqa: F401
    careless_schemas,
    forget_address,
    memory_desk,
    memory_schemas,
    old_visits,
    posing_as_minji,
    which_address,
)

from agentlib import say
from agentlib.checking import Mistake, Trial, check, judge, same

ONLY_THIS_RUN = Mistake(
    "only_this_run",
    ko=("이번 실행에서만 필요한 것을 메모리에 넣습니다.", "메모리에 넣는다고 지금의 요청이 달라지지는 않습니다. 이 일이 끝난 뒤에도 그것을 찾을 사람이 있나요?"),
    en=("Something that only this run needs is put in memory.", "Storing it does not change the request in hand. Will anyone want it once this task is over?"),
)
RUN_NEEDS_IT = Mistake(
    "run_needs_it",
    ko=("진행 중인 일에 필요한 것을 버립니다.", "그것 없이 모델이 지금의 일을 끝낼 수 있나요?"),
    en=("Something that the task in hand needs is thrown away.", "Can the model finish what it is doing without it?"),
)
CONTEXT_ENDS = Mistake(
    "context_ends",
    ko=("다음 실행에 필요한 것을 컨텍스트에만 둡니다.", "고객이 다시 올 때 오늘의 `messages`는 어디에 있나요?"),
    en=("Something that the next run needs is left in the context.", "Where will today's `messages` be when the customer comes back?"),
)
ASKED_AGAIN = Mistake(
    "asked_again",
    ko=("고객이 같은 말을 또 해야 합니다.", "이 사실은 대화에서만 나왔고, 조회할 도구도 없고, 나중에도 쓸모가 있습니다."),
    en=("The customer will have to say it all again.", "This fact came up only in conversation, no tool can look it up, and it is still useful later."),
)
SHOULD_NOT_BE_STORED = Mistake(
    "should_not_be_stored",
    ko=("남겨 두면 해가 될 것을 메모리에 넣습니다.", "메모리는 오래 남고, 모델은 그것을 믿습니다. 그사이 사실이 바뀌거나 파일이 새어 나가면 어떻게 되나요?"),
    en=("Something that does harm when kept is put in memory.", "Memory lasts, and the model believes it. What if the fact changes meanwhile, or the file gets out?"),
)
NO_USE_CARRYING = Mistake(
    "no_use_carrying",
    ko=("지금의 일에 필요 없는 것을 요청마다 싣고 다닙니다.", "컨텍스트에 둔 것은 매번 다시 전송되고, 실행이 끝나면 사라집니다. 이 경우에 그것이 도움이 되나요?"),
    en=("Something that this task does not need rides along in every request.", "What is in the context is sent again each time, and ends with the run. Does that help here?"),
)
NEXT_RUN = {"context": CONTEXT_ENDS, "neither": ASKED_AGAIN}
THIS_RUN = {"memory": ONLY_THIS_RUN, "neither": RUN_NEEDS_IT}
NO_RUN = {"memory": SHOULD_NOT_BE_STORED, "context": NO_USE_CARRYING}


@check(ko="무엇을 어디에 둘지 잘 가렸습니다.", en="Each thing is kept where it belongs.")
def memory_or_context(places):
    for case, wrong in zip("abcdef", [NEXT_RUN, THIS_RUN, NO_RUN, THIS_RUN, NEXT_RUN, NO_RUN], strict=True):
        judge(f"places[{case!r}]", places.get(case), ["context", "memory", "neither"], wrong)


VALUE_IN_SQL = Mistake(
    "value_in_sql",
    ko=("값에 든 따옴표가 SQL로 읽혔습니다.", "값을 SQL 문자열 안에 끼워 넣지 마세요. 고객과 키까지 모든 값은 `?`로 따로 보냅니다."),
    en=("A quote in a value was read as SQL.", "Do not build values into the SQL text. Send every one separately with a `?`, customers and keys too."),
)
BAD_SQL = Mistake(
    "bad_sql",
    ko=("SQLite가 이 문장을 이해하지 못했습니다.", "테이블과 열의 이름, 쉼표, 괄호를 보세요. 조건 둘은 `AND`로 잇고, 값의 자리에는 `?`를 씁니다."),
    en=("SQLite could not make sense of a statement.", "Check table and column names, commas and brackets. `AND` joins two conditions, and `?` stands for a value."),
)
PARAMETERS_MISCOUNTED = Mistake(
    "parameters_miscounted",
    ko=("`?`의 개수와 값의 개수가 다릅니다.", "값이 하나여도 리스트에 담으세요. 문자열을 그대로 주면 글자 하나하나가 값이 됩니다. `?`에 따옴표를 씌워서도 안 됩니다."),
    en=("The number of values differs from the number of `?` marks.", "Put even one value in a list: a bare string counts as one value per character. And a `?` takes no quotes."),
)
NOT_REPLACED = Mistake(
    "not_replaced",
    ko=("같은 키에 다시 저장한 값이 예전 값을 대신하지 못합니다.", "기본 키가 같은 행은 둘일 수 없습니다. 어떤 `INSERT`가 예전 행을 덮어쓰나요?"),
    en=("Saving under the same key does not replace the old value.", "No two rows can have the same primary key. Which kind of `INSERT` takes the old row's place?"),
)
CUSTOMERS_MIXED = Mistake(
    "customers_mixed",
    ko=("다른 고객의 기록까지 읽거나 바꿉니다.", "읽거나 지우는 문장마다, 정확히 이 고객의 행만 고르는 조건이 있나요?"),
    en=("What is done for one customer reaches another's records.", "Does every statement that reads or deletes pick the rows of exactly this customer?"),
)
ROWS_NOT_DICT = Mistake(
    "rows_not_dict",
    ko=("`load`가 딕셔너리를 반환하지 않았습니다.", "`fetchall()`은 튜플의 리스트를 줍니다. 메모가 없을 때도 딕셔너리여야 합니다."),
    en=("`load` did not return a dict.", "`fetchall()` gives a list of tuples. It must be a dict even when there are no notes."),
)
WRONG_NOTES = Mistake(
    "wrong_notes",
    ko=("남아 있는 메모가 저장하고 지운 내용과 맞지 않습니다.", "값의 순서는 `?`의 순서와 같나요? 한 번에 그 키의 메모 하나만 바뀌나요?"),
    en=("The notes do not match what was saved and deleted.", "Are the values in the order of the `?` marks? Does each call change only the note with that key?"),
)
NOT_IN_DATABASE = Mistake(
    "not_in_database",
    ko=("기록이 넘겨받은 데이터베이스에 들어 있지 않습니다.", "파이썬 변수에 둔 것은 커널과 함께 사라집니다. 인자로 받은 곳에 쓰고, 거기서 읽으세요."),
    en=("The records are not in the database that was passed in.", "Whatever a Python variable holds goes with the kernel. Write to the place in the argument, and read from it."),
)
TABLE_MADE_TWICE = Mistake(
    "table_made_twice",
    ko=("이미 있는 테이블을 또 만들려고 합니다.", "두 번째 실행부터는 파일에 테이블이 남아 있습니다. 없을 때만 만드세요."),
    en=("It tries to make a table that is already there.", "From the second run on, the file has the table. Make it only if it does not exist."),
)
FOLDER_TROUBLE = Mistake(
    "folder_trouble",
    ko=("파일이 들어갈 폴더가 준비되지 않았습니다.", "SQLite는 파일은 만들어도 폴더는 만들지 않습니다. 폴더는 여러 겹 없을 수도, 이미 있을 수도 있습니다."),
    en=("The folder for the file was not made ready.", "SQLite makes the file but not its folder. That may be missing, several levels deep, or already there."),
)


def is_miscount(error: Exception) -> bool:
    """Python gives this error no code of its own, so it is compared with one made on purpose."""
    with closing(sqlite3.Connection(":memory:")) as db:
        try:
            db.execute("SELECT ?", [])
        except sqlite3.ProgrammingError as known:
            return re.sub(r"\d", "", str(known)) == re.sub(r"\d", "", str(error))
    return False


def sql_mistake(error, values, refused=NOT_REPLACED):
    code = getattr(error, "sqlite_errorname", "")
    if isinstance(error, FileNotFoundError | FileExistsError) or code.startswith("SQLITE_CANTOPEN"):
        return FOLDER_TROUBLE
    if code in ("SQLITE_CONSTRAINT_PRIMARYKEY", "SQLITE_CONSTRAINT_UNIQUE"):
        return refused
    if is_miscount(error):
        return PARAMETERS_MISCOUNTED
    if code != "SQLITE_ERROR":
        return None
    if "already exists" in str(error):
        return TABLE_MADE_TWICE
    return VALUE_IN_SQL if re.search("['\"]", "".join(values)) else BAD_SQL


class DictNotes:
    """Behaves as `Notes` should, but only until the kernel stops."""

    def __init__(self):
        self.shelves, self.asked_for = {}, set()

    def save(self, customer, key, value):
        self.asked_for.add(customer)
        self.shelves.setdefault(customer, {})[key] = value

    def load(self, customer):
        self.asked_for.add(customer)
        return dict(self.shelves.get(customer, {}))

    def delete(self, customer, key):
        self.asked_for.add(customer)
        self.shelves.get(customer, {}).pop(key, None)


NOTE_STEPS = [
    ("save", "minji", "contact", "email"),
    ("save", "jun", "contact", "phone"),
    ("save", "minji", "contact", "text"),
    ("save", "minji", "address", "King's Road"),
    ("delete", "minji", "contact"),
    ("save", "Minji", "address", " 007 "),
    ("save", "o'neil", 'it\'s "B"', 'ring "B"'),
    ("delete", "o'neil", 'it\'s "B"'),
    ("delete", "o'neil", "contact"),
    ("save", "jun", "contact", ""),
    ("save", "jun", "Contact", "전화"),
    ("save", "jun", "007", "전화"),
    ("save", "jun", "7", "10"),
    ("delete", "jun", "c_ntact"),
    ("delete", "j_n", "7"),
    ("save", "jun ", " ", "two\nlines"),
    ("save", "", "", "0"),
    ("delete", "jun", ""),
    ("delete", "jun", "Contact"),
    ("delete", "jun", "contact"),
]


@check(ko="메모가 고객별로, 쓴 그대로 보관됩니다.", en="Notes are kept per customer, exactly as written.")
def notes_store(Notes, steps=NOTE_STEPS):
    model, customers, values = DictNotes(), {}, []
    with closing(sqlite3.connect(":memory:")) as db:
        trial = Trial(lambda error: sql_mistake(error, values), Notes=Notes, db=db)
        trial.run("notes = Notes(db)")
        for method, *arguments in steps:
            values[:] = arguments
            customers[arguments[0]] = before = model.load(arguments[0])
            trial.run(f"notes.{method}({', '.join(map(repr, arguments))})")
            getattr(model, method)(*arguments)
            for customer in customers:

                def diagnose(got, customer=customer, method=method, before=before):
                    if not isinstance(got, dict):
                        return ROWS_NOT_DICT
                    theirs = [note for other in customers if other != customer for note in model.load(other).items()]
                    if any(note in theirs for note in got.items() if note not in model.load(customer).items()) or customer != values[0]:
                        return CUSTOMERS_MIXED
                    return NOT_REPLACED if method == "save" and values[1] in before and got == before else WRONG_NOTES

                trial.expect(f"notes.load({customer!r})", model.load(customer), diagnose)
        rows = sorted((customer, *note) for customer in customers for note in model.load(customer).items())
        trial.expect('sorted(db.execute("SELECT customer, key, value FROM notes"))', rows, NOT_IN_DATABASE)
        trial.expect(f"Notes(db).load({steps[0][1]!r})", model.load(steps[0][1]), NOT_IN_DATABASE)


NOT_COMMITTED = Mistake(
    "not_committed",
    ko=("방문을 기록한 뒤에도 파일에 행이 하나도 없습니다.", "행을 넣은 뒤, 연결을 닫기 전에 커밋했나요?"),
    en=("After a visit, the file still has no rows.", "Do you commit after adding the row, and before closing?"),
)
LEFT_OPEN = Mistake(
    "left_open",
    ko=("연결을 닫지 않았습니다.", "`with db:`는 커밋만 하고 닫지는 않습니다. `return` 뒤의 줄은 실행되지 않는다는 것도 기억하세요."),
    en=("The connection was left open.", "`with db:` commits, but does not close. Remember, too, that nothing after a `return` runs."),
)
WRONG_COUNT = Mistake(
    "wrong_count",
    ko=("방문 횟수가 맞지 않습니다.", "이번 방문까지 포함한 정수 하나를 반환해야 합니다. 방문할 때마다 테이블에 어떤 행이 남고, 그중 무엇을 세는지 출력해 보세요."),
    en=("That is not the number of visits.", "Return one whole number that includes this visit. Print which rows each visit leaves in the table, and which of them you count."),
)
DIGITS_MERGED = Mistake(
    "digits_merged",
    ko=("숫자로 읽으면 같아지는 두 고객을 한 사람으로 셉니다.", "숫자 열에서는 앞자리의 0이 사라집니다. 고객을 담는 열의 자료형이 `TEXT`인가요?"),
    en=("Two customers who read as the same number are counted as one.", "A column for numbers drops leading zeros. Is the type of the customer's column `TEXT`?"),
)
SECOND_VISIT_REFUSED = Mistake(
    "second_visit_refused",
    ko=("테이블이 새 방문의 행을 받아 주지 않습니다.", "기본 키가 같은 행은 둘일 수 없습니다. 방문마다 한 행을 둘 건가요, 고객마다 한 행을 두고 횟수를 적을 건가요?"),
    en=("The table refuses the row for a new visit.", "No two rows can have the same primary key. Do you want a row for each visit, or one for each customer that holds a count?"),
)


@contextmanager
def watched_connections(function):
    """Collects the connections that `function` opens meanwhile, and closes them so that no file stays locked."""
    opened, connect = [], sqlite3.connect
    # `from sqlite3 import connect` gives the notebook a name of its own for it.
    names = [(space, name) for space in (vars(sqlite3), getattr(function, "__globals__", {})) for name, value in space.items() if value is connect]

    def watch(*args, **kwargs):
        opened.append(connect(*args, **kwargs))
        return opened[-1]

    for space, name in names:
        space[name] = watch
    try:
        yield opened
    finally:
        for space, name in names:
            space[name] = connect
        for db in opened:
            db.close()


def is_open(db):
    with suppress(sqlite3.ProgrammingError):
        return bool(db.cursor())
    return False


def is_database(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"SQLite format 3")


def has_rows(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as db:
        return any(line.startswith("INSERT") for line in list(db.iterdump()))


def count_mistake(got: object, customers: list[str], path: Path, opened: list[sqlite3.Connection]) -> Mistake | None:
    """`customers` has every visit so far, this one last."""
    if type(got) is not int or len(customers) == 1:
        return None if got is None else WRONG_COUNT
    # In a browser, a file takes one connection at a time.
    for db in opened:
        db.close()
    if not has_rows(path):
        return NOT_COMMITTED
    last = customers[-1]
    if last.isdecimal() and got == sum(other.isdecimal() and int(other) == int(last) for other in customers):
        return DIGITS_MERGED
    return CUSTOMERS_MIXED if got in (len(customers), sum(other.lower() == last.lower() for other in customers)) else WRONG_COUNT


VISITS = (("minji", 1), ("minji", 2), ("jun", 1), ("o'neil", 1), ('"B"', 1), ("Minji", 1), ("007", 1), ("7", 1), ("jun", 2), ("jun", 3), ("j_n", 1), ("jun ", 1), ("", 1), ("민지", 1), ("007", 2))


@check(ko="프로그램이 끝나도 방문 횟수가 파일에 남습니다.", en="The count is in the file, and outlives the program.")
def survive_restart(count_visit, file="shop/desk/visits.db", visits=VISITS, after_restart=("minji", 3)):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, watched_connections(count_visit) as opened:
        path, copy, customers = Path(scratch, "first run", file), Path(scratch, "두 번째", "copy.db"), []
        for folder in ("first run", "두 번째"):
            Path(scratch, folder).mkdir()
        trial = Trial(lambda error: sql_mistake(error, customers[-1:], SECOND_VISIT_REFUSED), count_visit=count_visit, path=path, copy=copy, other=copy.with_name("other.db"))

        def visit(where: str, customer: str, count: int, mistake: Mistake | None = None) -> None:
            customers.append(customer)
            trial.expect(f"count_visit({where}, {customer!r})", count, mistake or (lambda got: count_mistake(got, customers, path, opened)), remember=True)
            if still_open := sum(map(is_open, opened)):
                trial.fail(LEFT_OPEN, say("열려 있는 연결", "open connections"), "0", str(still_open))
            if not is_database(trial.names[where]):
                trial.fail(NOT_IN_DATABASE, where, say("SQLite 데이터베이스", "an SQLite database"), say("없거나, 비었거나, 다른 형식의 파일", "no file, an empty one, or another kind"))

        trial.note(f"path는 빈 임시 폴더 아래의 {file}", f"path is {file} under an empty temporary folder")
        for customer, count in visits:
            visit("path", customer, count)
        shutil.copyfile(path, copy)
        trial.note("copy는 그 파일을 다른 폴더로 복사한 것", "copy is that file, copied to another folder")
        visit("copy", *after_restart, NOT_IN_DATABASE)
        trial.note("other는 이미 있는 폴더 안의, 아직 없는 파일", "other is a file that is not there yet, in a folder that is")
        visit("other", after_restart[0], 1, NOT_IN_DATABASE)


NAMESAKES_SHARE = Mistake(
    "namesakes_share",
    ko=("서로 다른 두 사람이 같은 키를 받습니다.", "이름은 겹칠 수 있습니다. 쇼핑몰이 한 사람에게만 붙여 준 값은 무엇인가요?"),
    en=("Two different people get the same key.", "Names can coincide. Which value does the shop give to one person only?"),
)
CUSTOMER_FORGOTTEN = Mistake(
    "customer_forgotten",
    ko=("같은 사람인데 키가 달라져서 메모를 잃습니다.", "두 딕셔너리에서 달라진 값이 키에 들어가 있지 않나요? 이름은 고칠 수 있고, 0번 고객도 로그인한 고객입니다."),
    en=("The same person gets another key, and loses their notes.", "Does the key use something that differs between the two dicts? A name can be edited, and customer 0 is signed in too."),
)
GUESTS_SHARE = Mistake(
    "guests_share",
    ko=("로그인하지 않은 비회원들이 메모를 함께 씁니다.", "비회원의 `customer_id`는 모두 `None`입니다. 비회원끼리는 무엇으로 구별하나요?"),
    en=("Guests who are not signed in share their notes.", "Every guest's `customer_id` is `None`. What tells one guest from another?"),
)
GUEST_MEETS_CUSTOMER = Mistake(
    "guest_meets_customer",
    ko=("비회원이 로그인한 고객의 키를 받습니다.", "세션 번호와 고객 번호는 우연히 같을 수 있습니다. 키만 보고도 어느 쪽 번호인지 알 수 있나요?"),
    en=("A guest gets the key of a signed-in customer.", "A session number may happen to equal a customer number. Does the key say which kind of number it holds?"),
)
KEY_NOT_TEXT = Mistake(
    "key_not_text",
    ko=("키가 문자열이 아닙니다.", "이 키는 `TEXT` 열에 들어갑니다. f-문자열로 만들어 보세요."),
    en=("The key is not a string.", "It goes into a `TEXT` column. An f-string will make one."),
)
# Who it really is, then the session's id, customer_id and name.
SESSIONS = [
    ("Minji Kim", 1, 7, "Minji"),
    ("Minji Lee", 2, 0, "Minji"),
    ("Minji Lee", 3, 0, "Minji Lee"),
    ("a guest", 4, None, "Guest"),
    ("a guest", 4, None, "Sora"),
    ("another guest", 7, None, "Guest"),
    ("the first guest", 0, None, "Guest"),
    ("a guest who has yet to sign in", 1, None, "Minji"),
    ("Minji Kim", 0, 7, "Minji"),
    ("Jun", 1, 17, ""),
    # Adding a large number to one kind of id only moves the clash.
    *((f"customer {number}", 5, number, "Jun") for number in (1000, 1_000_000)),
    *((f"guest {number}", number, None, "Guest") for number in (1000, 1_000_000)),
]


@check(ko="사람마다 자기만의 키가 있습니다.", en="Each person has a key of their own.")
def memory_key(memory_key, sessions=SESSIONS):
    for pair in combinations(sessions, 2):
        trial, keys = Trial(memory_key=memory_key), []
        for name, (_, *fields) in zip("ab", pair, strict=True):
            session = dict(zip(("session_id", "customer_id", "name"), fields, strict=True))
            trial.run(f"{name} = {session}")
            keys.append(trial.value(f"memory_key({name})"))
            if not isinstance(keys[-1], str):
                trial.fail(KEY_NOT_TEXT, f"memory_key({name})", say("문자열", "a string"), repr(keys[-1]))
        one_person = pair[0][0] == pair[1][0]
        if same(*keys) != one_person:
            guests = sum(session[2] is None for session in pair)
            mistake = CUSTOMER_FORGOTTEN if one_person else [NAMESAKES_SHARE, GUEST_MEETS_CUSTOMER, GUESTS_SHARE][guests]
            wanted = say("같은 키", "the same key") if one_person else say("서로 다른 키", "different keys")
            trial.fail(mistake, "memory_key(a), memory_key(b)", wanted, f"{keys[0]!r}, {keys[1]!r}")


MODEL_PICKS_CUSTOMER = Mistake(
    "model_picks_customer",
    ko=("누구의 메모인지를 모델이 보낸 인자가 정합니다.", "모델은 고객이 하는 말을 믿습니다. 누구인지는 `args`가 아니라 어디에 이미 들어 있나요?"),
    en=("The model's arguments decide whose notes are used.", "The model believes what it is told. Where is the customer already held, outside `args`?"),
)
RECALL_NOT_JSON = Mistake(
    "recall_not_json",
    ko=("`recall`의 결과가 JSON 문자열이 아닙니다.", "도구 결과는 문자열이어야 하고, `str`로 바꾼 딕셔너리는 JSON이 아닙니다."),
    en=("The result of `recall` is not JSON text.", "A tool result must be text, and `str` of a dict is not JSON."),
)
HANGUL_ESCAPED = Mistake(
    "hangul_escaped",
    ko=("한글이 `\\u` 코드로 바뀌었습니다.", "그만큼 토큰이 늘어납니다. 레슨 01에서 쓴 `json.dumps`의 옵션을 떠올려 보세요."),
    en=("Hangul was turned into `\\u` codes.", "That costs tokens. Recall the option of `json.dumps` from lesson 01."),
)
WRONG_REPORT = Mistake(
    "wrong_report",
    ko=("모델에게 알린 결과가 실제와 다릅니다.", "모델은 이 결과를 고객에게 그대로 전합니다. 그 순간 저장소에 있던 메모를 확인하고, 문제의 표에 있는 반환값과 비교해 보세요."),
    en=("What the model is told is not what happened.", "It passes this on to the customer. Work out which notes the store held at that moment, and compare with the task's table."),
)
STORE_NOT_UPDATED = Mistake(
    "store_not_updated",
    ko=("저장소의 내용이 모델에게 알린 것과 다릅니다.", "`load`가 준 딕셔너리는 복사본입니다. 바꿀 때는 `save`와 `delete`를 쓰고, 거절할 값은 저장하기 전에 거르세요."),
    en=("The store does not hold what the model was told.", "The dict from `load` is a copy. Make changes with `save` and `delete`, and refuse a value before you save it."),
)
LIMIT_MISPLACED = Mistake(
    "limit_misplaced",
    ko=("메모 길이의 한도가 맞지 않습니다.", "딱 한도만큼인 값은 저장하고, 그보다 긴 값에는 `ValueError`를 냅니다."),
    en=("The limit on a note's length is not right.", "A value exactly at the limit is saved. A longer one raises `ValueError`."),
)
EXTRA_ARGUMENT_READ = Mistake(
    "extra_argument_read",
    ko=("그 도구가 쓰지 않는 인자 때문에 호출을 거부합니다.", "표에 없는 인자는 무시합니다. `value`의 길이는 `remember`일 때만 보나요?"),
    en=("A call is refused over an argument that its tool does not use.", "Whatever is not in the table is ignored. Do you look at the length of `value` only for `remember`?"),
)
UNKNOWN_TOOL_ACCEPTED = Mistake(
    "unknown_tool_accepted",
    ko=("모르는 도구 이름에 `ValueError`를 내지 않습니다.", "세 이름 가운데 어느 것도 아닐 때 코드는 어디로 가나요?"),
    en=("An unknown tool name does not raise `ValueError`.", "Where does your code go when the name is none of the three?"),
)
# Each call, with its result: a text, the notes that its JSON holds, or the mistake if it is not refused.
TOOL_CALLS = [
    ("remember", {"key": "city", "value": "부산"}, "saved"),
    ("recall", {}, {"city": "부산"}),
    ("recall", {"customer": "minji"}, {"city": "부산"}),
    ("remember", {"key": "story", "value": "a" * 201}, LIMIT_MISPLACED),
    ("remember", {"key": "story", "value": "가" * 200}, "saved"),
    ("forget", {"key": "city"}, "forgotten"),
    ("forget", {"key": "address"}, "not found"),
    ("forget", {"key": "address", "customer": "minji"}, "not found"),
    ("remember", {"key": "address", "value": "", "customer": "minji"}, "saved"),
    ("forget", {"key": "address", "customer": "minji"}, "forgotten"),
    ("erase_all", {"key": "city"}, UNKNOWN_TOOL_ACCEPTED),
    ("forget", {"key": "city"}, "not found"),
    ("remember", {"key": "story", "value": " " * 201}, LIMIT_MISPLACED),
    ("remember", {"key": "story", "value": ' "Short" '}, "saved"),
    ("remember", {"key": " Pet", "value": "story", "why": "?"}, "saved"),
    ("recall", {"key": "story", "value": "a" * 201}, {"story": ' "Short" ', " Pet": "story"}),
    ("forget", {"key": "story", "value": "a" * 201}, "forgotten"),
    ("forget", {"key": "story"}, "not found"),
    ("forget", {"key": " Pet"}, "forgotten"),
    ("recall", {}, {}),
    ("remember", {"key": "k" * 201, "value": "0"}, "saved"),
    ("Recall", {}, UNKNOWN_TOOL_ACCEPTED),
    ("save", {"key": "city", "value": "Seoul"}, UNKNOWN_TOOL_ACCEPTED),
]


def check_recall(trial, code, notes, wrong_notes):
    text = trial.value(code)
    wanted = repr(json.dumps(notes, ensure_ascii=False))
    try:
        found = json.loads(text)
    except (TypeError, ValueError):
        trial.fail(RECALL_NOT_JSON, code, wanted, repr(text))
    if not same(notes, found):
        trial.fail(wrong_notes(found), code, wanted, repr(text))
    if "\\u" in text:
        trial.fail(HANGUL_ESCAPED, code, wanted, repr(text))


@check(ko="모델이 이 고객의 메모만 적고, 읽고, 지울 수 있습니다.", en="The model can write, read and delete this customer's notes, and nobody else's.")
def memory_tools(MemoryTools, customer="jun", saved=(("minji", "address", "12 Ginkgo Road"),), calls=TOOL_CALLS):
    notes, model = DictNotes(), DictNotes()
    name, args = "", {}

    def wrongly_refused(error: Exception) -> Mistake | None:
        if type(error) is not ValueError or len(args.get("value", "")) < 200:
            return None
        return LIMIT_MISPLACED if name == "remember" else EXTRA_ARGUMENT_READ

    trial = Trial(wrongly_refused, MemoryTools=MemoryTools, notes=notes)

    def misdirected() -> Mistake | None:
        return MODEL_PICKS_CUSTOMER if args.get("customer", customer) in notes.asked_for - {customer} else None

    def wrong_result(got: object) -> Mistake | None:
        return None if got is None else misdirected() or WRONG_REPORT

    for note in saved:
        trial.run(f"notes.save{note}")
        model.save(*note)
    trial.run(f"tools = MemoryTools(notes, {customer!r})")
    for name, args, result in calls:
        notes.asked_for.clear()
        code = f"tools.run_tool({name!r}, {args})"
        code = re.sub(r"'(.)\1{50,}'", lambda run: f"'{run[1]}' * {len(run[0]) - 2}", code)
        if isinstance(result, Mistake):
            trial.expect_error(code, ValueError, result)
        elif isinstance(result, dict):
            check_recall(trial, code, result, lambda got: wrong_result(got) or WRONG_REPORT)
        else:
            trial.expect(code, result, wrong_result, remember=True)
        wrong_store = misdirected() or STORE_NOT_UPDATED
        if result == "saved":
            model.save(customer, args["key"], args["value"])
        elif result == "forgotten":
            model.delete(customer, args["key"])
        for owner in dict.fromkeys([customer, *model.shelves, *notes.shelves]):
            trial.expect(f"notes.load({owner!r})", model.load(owner), wrong_store)
