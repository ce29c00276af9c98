"""A question family for lesson 17: which notes a table ends up with."""

from autograde.questions import Mistake, family, prediction

DRAFT_KEPT = Mistake(
    "draft_kept",
    ko=("커밋하지 않은 변경을 남겼습니다.", "`with db:` 블록이 예외로 끝나면 그 안의 변경은 어떻게 되나요?"),
    en=("You kept a change that was never committed.", "What becomes of the changes in a `with db:` that ends in an exception?"),
)
COMMIT_UNDONE = Mistake(
    "commit_undone",
    ko=("이미 커밋한 변경까지 되돌렸습니다.", "예외가 버리는 것은 마지막 커밋 뒤의 변경뿐입니다."),
    en=("You undid a change that had been committed.", "An exception drops only what came after the last commit."),
)
KEY_MISREAD = Mistake(
    "primary_key_misread",
    ko=("어느 행이 교체되는지를 잘못 읽었습니다.", "이 테이블의 기본 키는 어느 열인가요?"),
    en=("You misread which rows get replaced.", "Which columns are this table's primary key?"),
)
PRIMARY_KEYS = {
    "who, key": ("고객과 키가 모두 같은", "the same customer and key"),
    "key": ("고객이 달라도 키가 같은", "the same key, whoever it belongs to"),
    "who": ("키가 달라도 고객이 같은", "the same customer, whatever its key"),
}


@family(ko="테이블에 남는 메모", en="Notes that last", minutes=4)
def notes_that_last(rng):
    primary, other_primary = rng.sample(list(PRIMARY_KEYS), 2)
    commits = rng.random() < 0.5

    def draw_changes():
        values = rng.sample(range(1, 10), 5)
        notes = [(rng.choice(["jun", "sora"]), rng.choice(["size", "floor"])) for _ in values]
        changes = [f'db.execute(save, ["{who}", "{key}", {value}])' for (who, key), value in zip(notes, values, strict=True)]
        who, key = rng.choice(notes[:2])
        where = rng.choice([f'who = ?", ["{who}"]', f'key = ?", ["{key}"]', f'who = ? AND key = ?",\n{" " * 19}["{who}", "{key}"]'])
        changes[rng.choice([2, 3])] = f'db.execute("DELETE FROM notes WHERE {where})'
        return changes

    def code(changes, primary=primary, commits=commits, ending='raise ValueError("oops")'):
        a, b, early, draft, last = changes
        middle = ["with db:", f"    {early}", *["with db:"] * commits]
        return "\n".join([
            "import sqlite3",
            'db = sqlite3.connect(":memory:")',
            'db.execute("CREATE TABLE notes (who TEXT, key TEXT, value INTEGER, "',
            f'           "PRIMARY KEY ({primary}))")',
            'save = "INSERT OR REPLACE INTO notes VALUES (?, ?, ?)"',
            "with db:",
            f"    {a}",
            f"    {b}",
            "try:",
            *(f"    {line}" for line in [*middle, f"    {draft}", f"    {ending}"]),
            "except ValueError:",
            f"    {last}",
            'rows = db.execute("SELECT value FROM notes").fetchall()',
            "db.close()",
        ])

    dropped_ko, dropped_en = (
        ("`try` 안의 첫 `with`는 커밋되어 남고, 둘째 `with`의 변경만 예외와 함께 버려집니다.", "The first `with` in the `try` commits, and only the second one's change is dropped with the exception.")
        if commits
        else ("`try` 안의 두 변경은 한 `with`에 있어서 예외와 함께 모두 버려집니다.", "The two changes in the `try` share one `with`, so both are dropped with the exception.")
    )
    # Until at least two of the misreadings make a difference.
    while True:
        changes = draw_changes()
        question = prediction(
            code=code(changes),
            asked=["sorted(row[0] for row in rows)"],
            wrong=[
                (DRAFT_KEPT, code(changes, ending='db.commit(); raise ValueError("oops")')),
                (COMMIT_UNDONE if commits else DRAFT_KEPT, code(changes, commits=not commits)),
                (KEY_MISREAD, code(changes, primary=other_primary)),
            ],
            explanation=(
                f"기본 키가 `({primary})`이므로 저장하면 {PRIMARY_KEYS[primary][0]} 행이 교체됩니다. "
                f"{dropped_ko} 마지막 저장은 커밋 전이어도 같은 연결에서는 보입니다.",
                f"The primary key is `({primary})`, so a save replaces any row with {PRIMARY_KEYS[primary][1]}. "
                f"{dropped_en} The last save is still a draft, which its own connection can see.",
            ),
        )
        if len(question.wrong) >= 2:
            return question
