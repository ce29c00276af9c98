"""The policy documents, and a search over them that SQLite ranks."""

import functools
import re
import sqlite3
import threading
import tomllib
import unicodedata
from importlib.resources import files

from agentlib.blocks import Json
from agentlib.languages import language, language_of

TOO_COMMON = {"a", "an", "and", "are", "can", "do", "does", "for", "how", "i", "in", "is", "it", "me", "my"}
TOO_COMMON |= {"of", "on", "the", "to", "what", "you", "your", "니다", "습니", "합니", "입니", "나요", "세요"}

_lock = threading.Lock()


def policies(lang: str | None = None) -> list[Json]:
    """Every document, in the edition's language unless `lang` is given."""
    lang = lang or language()
    return [
        {
            "id": name,
            "title": entry[lang][0],
            "text": entry[lang][1],
            "section": entry["section"],
            "updated": entry["updated"],
            "url": f"https://shop.example/{lang}/policies/{name}",
        }
        for name, entry in _entries().items()
    ]


def search(query: str) -> list[Json]:
    """Every document that shares a word with `query`, best first, in the query's language."""
    if not isinstance(query, str):
        raise TypeError(f"query must be a string, not {type(query).__name__}")
    query = unicodedata.normalize("NFC", query)
    terms = " OR ".join(f'"{term}"' for term in dict.fromkeys(_terms(query[:1000])))
    if not terms:
        return []
    lang = language_of(query)
    with _lock:
        # A word in the title counts five times as much as one in the text.
        sql = "SELECT rowid, -bm25(documents, 5, 1) AS score FROM documents(?) ORDER BY score DESC, rowid"
        ranked = _index(lang).execute(sql, [terms]).fetchall()
    documents = policies(lang)
    return [{**documents[number], "score": round(score, 2)} for number, score in ranked]


def _terms(text: str) -> list[str]:
    """Korean glues endings onto words (환불은, 환불을), so it is indexed by pairs of syllables."""
    terms = re.findall(r"[a-z0-9]+", text.lower())
    for word in re.findall(r"[가-힣]+", text):
        terms += [word[start : start + 2] for start in range(max(len(word) - 1, 1))]
    return [term for term in terms if term not in TOO_COMMON]


@functools.cache
def _entries() -> Json:
    return tomllib.loads(files("agentlib.shop").joinpath("policies.toml").read_text(encoding="utf-8"))


@functools.cache
def _index(lang: str) -> sqlite3.Connection:
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute("CREATE VIRTUAL TABLE documents USING fts5(title, text, tokenize='porter unicode61')")
    for number, document in enumerate(policies(lang)):
        title, text = (" ".join(_terms(document[field])) for field in ("title", "text"))
        index.execute("INSERT INTO documents(rowid, title, text) VALUES (?, ?, ?)", [number, title, text])
    return index
