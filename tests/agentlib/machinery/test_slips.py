"""The errors that beginners make get a sentence that points at the place, and no other error gets a guess."""

import linecache

import pytest

import agentlib
from agentlib.machinery import slips

CLASS = "class Agent:\n    def __init__(self, name):\n        self.name = name\n"
# The cell, the kind of slip, its line, and that line as it should be.
SLIPS = [
    ("x = “안녕，하세요”", "character", 1, 'x = "안녕，하세요"'),
    ("x = ‘a’", "character", 1, "x = 'a'"),
    ('x = ["a”, "b"]', "character", 1, 'x = ["a", "b"]'),
    ('x = "it’s"，1', "character", 1, 'x = "it’s",1'),
    ("x = 1\nprint（x，2）  # 주석（", "character", 2, "print(x,2)  # 주석（"),
    ("if True：\n    pass", "character", 1, "if True:"),
    ("x =\u30001", "character", 1, "x = 1"),
    ("if True:\n\xa0\xa0\xa0\xa0pass", "character", 2, "    pass"),
    ("x\u200b = 1", "character", 1, "x = 1"),
    ("x = 5 – ３ × 2", "character", 1, "x = 5 - 3 * 2"),
    ("x = 1 ✓", "character", 1, ""),
    ("def f():\n    x = 1\n\treturn x", "tab", 3, "    return x"),
    ("def f():\nreturn 1", "indentation", 2, "    return 1"),
    ("def f():\n    x = 1\n     return x", "indentation", 3, "    return x"),
    ("def f():\n   x = 1\n    return x", "indentation", 2, "    x = 1"),
    ("def f():\n    x = 1\nreturn x", "indentation", 3, "    return x"),
    (f"{CLASS}   def hi(self):\n        pass", "indentation", 4, ""),
    ("if x:\n    pass\n    else:\n    pass", "indentation", 3, "else:"),
    ("def f():\n    # later", "empty_block", 1, ""),
    ("def f(x)\n    return x", "colon", 1, "def f(x):"),
    ("for x in y  # each\n    pass", "colon", 1, "for x in y:  # each"),
    ("class A;\n    pass", "colon", 1, "class A:"),
    ("if x:\n    pass\nelse\n    pass", "colon", 3, "else:"),
    ('x = {"a" = 1}', "colon", 1, 'x = {"a": 1}'),
    ('x = {"a": 1 "b": 2}', "comma", 1, 'x = {"a": 1, "b": 2}'),
    ("x = [\n    a\n    b,\n]", "comma", 2, "    a,"),
    ("print(len(x)\ny = 1", "bracket", 1, ""),
    ("x = [1, 2)", "bracket", 1, ""),
    ("print(x))", "bracket", 1, ""),
    ('print("hi)', "quote", 1, ""),
    ("x = 'it's'", "quote", 1, ""),
    ("if x = 1:\n    pass", "equals", 1, "if x == 1:"),
    ("if x => 1:\n    pass", "operator", 1, "if x >= 1:"),
    ("if x:\n    pass\nelse if y:\n    pass", "elif", 3, "elif y:"),
    ("def f:\n    pass", "brackets", 1, "def f():"),
    ("def f():\n    retrun 1", "keyword", 2, "    return 1"),
    ("Class A:\n    pass", "keyword", 1, "class A:"),
    ("    if x\n        pass", "colon", 1, "if x:"),
    ("%time 1\nif x\n    pass", "colon", 2, "if x:"),
    ('x = "한글"; prnt(x)', "spelling", 1, 'x = "한글"; print(x)'),
    ("x = true", "spelling", 1, "x = True"),
    ("[].apend(1)", "spelling", 1, "[].append(1)"),
    ("json.dumps(1)", "import", 1, ""),
    ("x = ____", "blank", 1, ""),
    ("x = 안녕", "hangul", 1, ""),
    ("customers + 1", "name", 1, ""),
    ("def f():\n    total += 1\nf()", "unbound", 2, ""),
    (f"{CLASS}    def hi(self):\n        return name\nAgent('a').hi()", "self", 5, "        return self.name"),
    (f"{CLASS}    def hi():\n        pass\na = Agent('a')\na.hi()", "self", 7, ""),
    ("class A:\n    def __init__(name):\n        pass\nA('a')", "self", 4, ""),
    ("class A:\n    def __init__(self):\n        steps = 0\nA().steps", "self", 4, ""),
    ("class A:\n    def _init_(self, name):\n        pass\nA('a')", "init", 4, ""),
    (f"{CLASS}        def hi(self):\n            pass\nAgent('a').hi()", "method", 6, ""),
    (f"{CLASS}def hi(self):\n    pass\nAgent('a').hi()", "method", 6, ""),
    (f"{CLASS}a = Agent\na.name", "call", 5, ""),
    (f"{CLASS}    def hi(self):\n        pass\na = Agent\na.hi()", "call", 7, ""),
    ("text = 'a'\ntext.strip.lower()", "call", 2, ""),
    ("d = {}\nfor key in d.items:\n    pass", "call", 2, ""),
    ("def f():\n    return 1\nf + 1", "call", 3, ""),
    ("list = [1]\nlist('ab')", "not_a_function", 2, ""),
    ("m = {'role': 1}\nm.role", "dict", 2, 'm["role"]'),
    ("def f():\n    1\nf() + 1", "none", 3, ""),
    ("x = None\nlen(x)", "none", 2, ""),
    ("if:\n    pass", "condition", 1, ""),
    ("if x:\n    pass\nelif:\n    pass", "condition", 3, ""),
    ("if x:\n    pass\nelse x == 0:", "else", 3, "elif x == 0:"),
    ('print "x", y  # hi', "print", 1, 'print("x", y)  # hi'),
    ("if x === 1:\n    pass", "operator", 1, "if x == 1:"),
    ("if a&&b && c:\n    pass", "operator", 1, "if a and b and c:"),
    ("if !done:\n    pass", "operator", 1, "if not done:"),
    ("def f():\n    a\nb\n    c\n    return 1", "indentation", 3, "    b"),
    ("if x:\n    a\nb\n    c", "indentation", 4, ""),
    ("f\n    a,\n    b,\n)", "bracket", 4, ""),
    ("[x forx in y]", "space", 1, "[x for x in y]"),
    ("x = ture", "spelling", 1, "x = True"),
    ("x++", "operator", 1, "x += 1"),
    ("let x = 1", "habit", 1, "x = 1"),
    ("def f(int x):\n    pass", "habit", 1, "def f(x):"),
    ("// note", "habit", 1, "# note"),
    ("if (x > 0) {\n    f()\n}", "habit", 1, ""),
    ("for (i = 0; i < 3; i++) {\n}", "habit", 1, ""),
    ("y = a ? 1 : 2", "habit", 1, ""),
    ("[1].length", "habit", 1, ""),
    ("function f():\n    pass", "keyword", 1, "def f():"),
    ("class A:\n    def__init__(self):\n        pass", "space", 2, "    def __init__(self):"),
    ("for i inrange(3):\n    pass", "space", 1, "for i in range(3):"),
    ("default(x):\n    pass", "space", 1, ""),
    ("def f(x):\n    returnx\nf(1)", "space", 2, "    return x"),
    ('h.append("role": role, "n": len(x))', "braces", 1, 'h.append({"role": role, "n": len(x)})'),
    ('h.append(\n    "role": role,\n)', "braces", 2, ""),
    ('m = ["a": 1]', "braces", 1, 'm = {"a": 1}'),
    ('d = {\n    "a": "x"\n    "b": "y"\n    "c": 1\n}', "comma", 2, '    "a": "x",'),
    ("if f(a=1) = 2 and y = 3:\n    pass", "equals", 1, "if f(a=1) == 2 and y == 3:"),
    ("print(Hello world)", "words", 1, ""),
    ("x = 5²", "character", 1, ""),
    ("x = 'it's ✓'", "quote", 1, ""),
    ("!echo “hi” (\nif x\n    pass", "colon", 2, "if x:"),
    ('x = """\n%s"""\nif x\n    pass', "colon", 3, "if x:"),
    ("def f():\n    # later\nprint(f())", "empty_block", 1, ""),
    ("order = {'id': 1}\norder('id')", "not_a_function", 2, "order['id']"),
    ("sizes = [1]\nsizes(0)", "not_a_function", 2, "sizes[0]"),
    (f"{CLASS}    def go(self, n):\n        go(self, 1)\nAgent('a').go(0)", "self", 5, "        self.go(1)"),
    (f"{CLASS}    def go(self):\n        self.name = name\nAgent('a').go()", "scope", 5, ""),
    ("def f():\n    def g():\n        total\n    g()\n    total = 1\ntotals = 1\nf()", "scope", 3, ""),
    ("def f():\n    total = 1\ntotals = 1\ntotal", "scope", 4, ""),
    ("numbers.append(1)", "name", 1, ""),
    ("x = text", "name", 1, ""),
    ("order(1)", "name", 1, ""),
    ("result1 = 1\nresult2", "name", 2, ""),
    ("class A:\n    def step(self):\n        self.steps = 1\nA().steps", "unset", 4, ""),
    ("m = {'role': 1}\n({} or m).role", "dict", 2, '({} or m)["role"]'),
]


def slip_in(source):
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    try:
        code = compile(source, name, "exec")
    except SyntaxError as error:
        return slips.explain(error, source)
    with pytest.raises(Exception) as caught:  # noqa: B017
        exec(code, {"__name__": "__main__"})
    return slips.explain(caught.value)


@pytest.mark.parametrize(("source", "kind", "number", "fixed"), SLIPS)
def test_a_slip_is_named_and_placed_in_both_languages(source, kind, number, fixed):
    for language in ("ko", "en"):
        agentlib.setup(language)
        slip = slip_in(source)
        assert slip and (slip.kind, slip.number, slip.fixed) == (kind, number, fixed), slip
        assert ("니다" in slip.sentence or "세요" in slip.sentence) == (language == "ko")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def fee(x):\n    x / 10\nresult = fee(1)\nresult + 1", "`fee` has no `return`"),
        ("def fee(x):\n    if x:\n        return 1\nfee(0)[0]", "It came from `fee`"),
        ("items = []\nitems = items.append(1)\nitems.append(2)", "changes its object in place"),
        ("def f():\n    pass\nx = f()\nif 1:\n    x = {}.get(1)\nx[0]", "Look at where it comes from"),
        ("def f():\n    return [1]\nx = f()\nwhile x[0]:\n    x = None", "Look at where it comes from"),
        ("def f():\n    return 1\ng = None\ng(f())", "`g` is `None`"),
        ("x = None\n[x[0] + 1 for x in [[None]]]", "`x[0]` is `None`"),
    ],
)
def test_a_none_is_traced_only_as_far_as_is_certain(source, cause):
    assert cause in slip_in(source).sentence


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("order = {'id': 1}\norder('name')", "square brackets"),
        ("2(3 + 4)", "write `*`"),
        ("sum = 0\nsum([1])", "restart"),
        (f"{CLASS}a = Agent('a')\na.name()", "drop the brackets"),
        ("[(1, 2) (3, 4)]", "make Python call it"),
    ],
)
def test_a_called_value_gets_the_advice_for_its_own_case(source, advice):
    sentence = slip_in(source).sentence
    assert advice in sentence
    assert ("restart" in sentence) == (advice == "restart")


@pytest.mark.parametrize(
    "source",
    [
        "1 / 0",
        "int('a')",
        "raise TypeError('NoneType')",
        "raise NameError('x')",
        "import json\njson.loads(None)",
        f"{CLASS}Agent()",
        f"{CLASS}    def hi(self, x):\n        pass\na = Agent('a')\na.hi()",
        "x = 1 +",
        "a b",
        "f(a=1, 2)",
        "f = x => x + 1",
        "if f(a=1, 2):\n    pass",
        "if x > 0\n    and y > 0:\n    pass",
        "withdraw(x):\n    pass",
        "STATUS x",
        "set x",
        "amount int",
        "[f(x) x in y]",
        "def f():\n    return x:",
        "def f():\n    try:\n        x\n    return 1\nf()",
        'def f():\n    """a\ndef g():\n    """b"""',
        "def f():\n    return [None]\nsum(f())",
        "def f():\n    return [None]\nfor a, b in f():\n    pass",
        "def f():\n    return [1]\nf()[None]",
        "def g(function, b):\n    pass\ng(len)",
        "from random import random\nrandom.randint(1, 2)",
        "class A:\n    def init(self):\n        pass\nA().other",
        f"{CLASS}    def hi(this):\n        pass\na = Agent('a')\na.hi(1)",
        f"{CLASS}    def hi(self, x):\n        pass\na = Agent('a')\nAgent.hi(a)",
    ],
)
def test_an_error_that_is_not_understood_gets_no_guess(source):
    assert slip_in(source) is None
