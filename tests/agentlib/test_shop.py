import unicodedata

import pytest

from agentlib import shop
from agentlib.languages import language_of


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("환불할 때 수수료가 있나요?", "refund-fee"),
        (unicodedata.normalize("NFD", "환불수수료"), "refund-fee"),
        ("제주도에도 보내 주나요", "islands"),
        ("What are the fees for refunding?", "refund-fee"),
        ('my parcel is "lost" OR (NOT', "lost-parcel"),
    ],
)
def test_search_puts_the_right_document_first(query, first):
    assert shop.search(query)[0]["id"] == first


def test_search_can_find_nothing():
    assert shop.search("zebra") == shop.search("?!") == []


def test_both_languages_have_every_document():
    for ko, en in zip(shop.policies("ko"), shop.policies("en"), strict=True):
        assert [language_of(entry[part]) for entry in (ko, en) for part in ("title", "text")] == [
            "ko",
            "ko",
            "en",
            "en",
        ]
    assert len(shop.policies()) >= 36


def test_a_refund_changes_the_database_and_outlives_the_connection(tmp_path):
    path = tmp_path / "주문 내역.db"
    orders = shop.Orders(path)
    orders.refund("A-1001")
    orders.close()
    reopened = shop.Orders(path)
    assert reopened.refunds() == [{"order_id": "A-1001", "amount": 45000}]
    assert reopened.get("A-1001")["status"] == "refunded"
    assert shop.Orders().refunds() == []


def test_an_order_id_is_never_sql():
    with pytest.raises(LookupError):
        shop.Orders().refund("' OR '1'='1")


def test_the_calculator_runs_no_code():
    assert shop.calculate("50000 * 10 / 100") == "5000"
    with pytest.raises(Exception, match="not defined"):
        shop.calculate("open('x')")
