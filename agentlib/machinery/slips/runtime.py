"""Why a line of a learner's stopped: a name or attribute that is not there."""

import ast
import importlib
import inspect
import re
import sys
from collections.abc import Sized
from typing import Any

from agentlib.languages import say
from agentlib.machinery.slips import calls
from agentlib.machinery.slips.code_text import is_typo
from agentlib.machinery.slips.nothing import why_none
from agentlib.machinery.slips.scene import UNKNOWN, Scene, around
from agentlib.machinery.slips.slip import Slip
from agentlib.machinery.watchdog import is_students

FOREIGN = {"true": "True", "false": "False", "none": "None", "null": "None", "nil": "None"}
SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef | ast.Module
COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
ACT_ON_IMPORT = {"this", "antigravity", "idlelib", "turtle", "readline", "rlcompleter"}


def explain(error: BaseException) -> Slip | None:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not (trace and is_students(trace.tb_frame) and isinstance(error, NameError | AttributeError | TypeError)):
        return None
    scene = Scene(trace)
    node = scene.node.target if isinstance(scene.node, ast.AugAssign) else scene.node
    if isinstance(error, NameError):
        is_it = isinstance(node, ast.Name) and error.name in (None, node.id)
        return _unknown_name(scene, node, error) if is_it else None
    if isinstance(error, AttributeError):
        is_it = isinstance(node, ast.Attribute) and error.name == node.attr
        return _unknown_attribute(scene, node, error.obj) if is_it else None
    return calls.bad_call(scene) or why_none(scene, str(error)) or calls.not_called(scene, str(error))


def _nearest(node: Any, name: str, known: dict[str, Any]) -> str:
    """The one name that is a keystroke away, and whose value can be used as `node` is."""
    match node.parent:
        case ast.Call(func=used) if used is node:
            known = {other: value for other, value in known.items() if callable(value)}
        case ast.Attribute(attr=attribute):
            known = {other: value for other, value in known.items() if attribute in dir(value)}
        case ast.Subscript(value=used) if used is node:
            known = {other: value for other, value in known.items() if "__getitem__" in dir(value)}
    close = [other for other in known if other not in (name, "In", "Out") and other[0] != "_" and is_typo(name, other)]
    return close[0] if len(close) == 1 else ""


def _unknown_name(scene: Scene, node: Any, error: NameError) -> Slip | None:
    name, frame = node.id, scene.frame
    is_local = isinstance(error, UnboundLocalError) or name in frame.f_code.co_freevars
    if not is_local and isinstance(node.parent, ast.Attribute) and _is_in_module(name, node.parent.attr):
        ko = f"`{name}` 모듈을 쓰려면 먼저 `import {name}` 줄을 실행하세요."
        return scene.slip("import", say(ko, f"To use that module, first run `import {name}`."), node)
    if (not is_local or isinstance(node.parent, ast.AugAssign)) and (slip := _without_self(scene, node)):
        return slip
    if isinstance(error, UnboundLocalError):
        ko = f"이 함수의 변수 `{name}`에는 이 줄에서 값이 없습니다. 이 줄보다 앞에서, 어느 경우에나 값을 넣으세요."
        en = f"This function's variable `{name}` has no value at this line. Assign it above this line, on every path."
        if name in frame.f_globals:
            ko = f"함수 안에서 `{name}`에 대입하므로, 이것은 바깥의 `{name}`(와)과 다른 변수이고 여기서는 값이 없습니다. 바깥의 값이 필요하면 인자로 받으세요."
            en = f"This function assigns `{name}`, so it has its own, apart from the one outside, with no value here. To use the outer value, take it as an argument."
        return scene.slip("unbound", say(ko, en), node)
    if re.fullmatch("_{3,}", name):
        ko = "힌트의 빈칸이 남아 있습니다. 밑줄을 지우고 코드를 쓰세요."
        return scene.slip("blank", say(ko, "This is a blank from a hint. Put code in its place."), node)
    if name == "self":
        ko = "여기에는 `self`가 없습니다. 이 줄은 첫 매개변수가 `self`인 메서드의 본문 안에 있어야 합니다."
        en = "There is no `self` here. The line must be in the body of a method whose first parameter is `self`."
        return scene.slip("self", say(ko, en), node)
    if (slip := _made_elsewhere(scene, node)) or is_local:
        return slip
    known = {"True": True, "False": False, "None": None, **frame.f_globals, **frame.f_locals}
    joined = re.fullmatch(r"(return|import)(\w+)", name)
    if joined and scene.source.lines[node.lineno - 1].lstrip().startswith(name):
        follows = sys.stdlib_module_names if joined[1] == "import" else {*known, *frame.f_builtins}
        if joined[2] in follows or joined[2].isdigit():
            ko, en = f"`{joined[1]}` 뒤를 한 칸 띄우세요.", f"Put a space after `{joined[1]}`."
            return scene.slip("space", say(ko, en), node, " ".join(joined.groups()))
    # Many a plain word is one letter from a built-in: `text` and `next`.
    known = {**frame.f_builtins, **known} if getattr(node.parent, "func", None) is node else known
    foreign = "self" if name == "this" and "self" in known else FOREIGN.get(name.lower())
    if meant := foreign or _nearest(node, name, known):
        ko = f"`{name}`(이)라는 이름은 없습니다. `{meant}` 아닌가요? 아니라면 그 이름을 만드는 셀을 먼저 실행하세요."
        en = f"There is no name `{name}`. Did you mean `{meant}`? If not, first run the cell that makes it."
        return scene.slip("spelling", say(ko, en), node, meant)
    if re.search("[가-힣ㄱ-ㅣᄀ-ᇿ]", name):
        ko = f"`{name}`(이)라는 이름은 없습니다. 변수라면 먼저 값을 넣고, 문자열이라면 따옴표로 감싸고, 잘못 눌린 글자라면 지우고 한/영 키를 누르세요."
        en = f"There is no name `{name}`. A variable needs a value first, and text needs quotes. If it is a stray key, delete it and switch your keyboard to English."
        return scene.slip("hangul", say(ko, en), node)
    ko = f"여기에는 `{name}`(이)라는 이름이 없습니다. 철자를 확인하고, 그 이름을 만들거나 가져오는 코드를 먼저 실행하세요. 문자열이라면 따옴표로 감싸세요."
    en = f"There is no name `{name}` here. Check its spelling, and first run the code that makes or imports it; or if it is text, put it in quotes."
    return scene.slip("name", say(ko, en), node)


def _is_in_module(name: str, attribute: str) -> bool:
    """`numbers.append` and `email.lower` are not about the modules of those names."""
    if name in ACT_ON_IMPORT or not (name in sys.stdlib_module_names or name in sys.modules):
        return False
    try:
        return hasattr(importlib.import_module(name), attribute)
    except ImportError:
        return False


def _without_self(scene: Scene, node: Any) -> Slip | None:
    name, parent, instance = node.id, node.parent, scene.frame.f_locals.get("self", UNKNOWN)
    held = UNKNOWN if instance is UNKNOWN else inspect.getattr_static(instance, name, UNKNOWN)
    if held is UNKNOWN or (isinstance(parent, ast.Assign) and ast.unparse(parent.targets[0]) == f"self.{name}"):
        return None
    ko = f"여기서 `{name}`만으로는 값을 찾을 수 없습니다. 인스턴스의 것을 쓰려면 `self.{name}`(이)라고 쓰세요."
    en = f"`{name}` alone has no value here. For the instance's own, write `self.{name}`."
    if getattr(parent, "func", None) is not node:
        return scene.slip("self", say(ko, en), node, f"self.{name}")
    if inspect.isfunction(held) and parent.args and ast.unparse(parent.args[0]) == "self":
        ko, en = (
            f"{ko} 그러면 `self`는 저절로 넘어가니 인자에서 빼세요.",
            f"{en} That passes `self`, so leave it out of the arguments.",
        )
        return scene.slip(
            "self", say(ko, en), parent, "self." + re.sub(r"\( *self *,? *", "(", scene.text_of(parent), count=1)
        )
    return scene.slip("self", say(ko, en), node, f"self.{name}") if callable(held) or hasattr(held, "__get__") else None


def _made_elsewhere(scene: Scene, node: Any) -> Slip | None:
    """The name is spelt as the cell spells it, so the trouble is when or where it is made."""
    name, makers, tree = node.id, list[Any](), around(node, ast.Module)[0]
    for part in ast.walk(tree):
        match part:
            case ast.Name(id=bound, ctx=ast.Del()) | ast.ExceptHandler(name=bound) if bound == name:
                return None
            case ast.Global(names=names) | ast.Nonlocal(names=names) if name in names:
                return None
            case (
                ast.Name(id=bound, ctx=ast.Store())
                | ast.arg(arg=bound)
                | ast.FunctionDef(name=bound)
                | ast.ClassDef(name=bound)
            ):
                makers += [part] if bound == name and part.lineno != node.lineno else []
    if not makers:
        return None
    visible = [scope for scope in around(node, SCOPES) if not isinstance(scope, ast.ClassDef)]
    visible += around(node, SCOPES)[:1]
    if seen := [maker for maker in makers if around(maker, SCOPES | COMPREHENSIONS)[0] in visible]:
        ko = f"`{name}`(은)는 {seen[0].lineno}번째 줄에서 만드는데, 아직 그 줄이 값을 넣지 않았습니다. 그 줄이 먼저 실행되게 하세요."
        en = f"Line {seen[0].lineno} makes `{name}`, but has not given it a value yet. See that it runs first."
    else:
        ko = f"{makers[0].lineno}번째 줄의 `{name}`(은)는 그것을 만든 함수, 클래스, 컴프리헨션의 것이라서 여기서는 보이지 않습니다. 그 값이 필요하면 돌려받거나 인자로 넘기세요."
        en = f"The `{name}` of line {makers[0].lineno} belongs to the function, class or comprehension that makes it, and cannot be seen from here. If you need its value, return it or pass it on."
    return scene.slip("scope", say(ko, en), node)


def _unknown_attribute(scene: Scene, node: Any, owner: Any) -> Slip | None:
    name, written = node.attr, scene.text_of(node.value)
    stem = scene.text_of(node).removesuffix(name)
    if owner is None:
        return why_none(scene, "", node.value)
    if name in dir(owner):
        return None
    if inspect.isroutine(owner):
        is_about_the_function = f"__{name}__" in dir(owner) or name[0] == "_" or _is_in_module(written, name)
        return None if is_about_the_function else calls.needs_brackets(scene, node.value)
    if isinstance(owner, dict) and name in owner:
        ko = "딕셔너리의 값은 점이 아니라 대괄호로 꺼냅니다."
        en = "A dict's values are read with square brackets, not a dot."
        key = repr(name) if 'f"' in scene.source.lines[node.lineno - 1] else f'"{name}"'
        return scene.slip("dict", say(ko, en), node, f"{stem.removesuffix('.')}[{key}]")
    kind = owner if inspect.isclass(owner) else type(owner)
    if kind.__module__ == "__main__" and (slip := _not_in_class(scene, node, owner, kind)):
        return slip
    if name in ("length", "len", "size") and isinstance(owner, Sized) and kind.__module__ == "builtins":
        ko, en = f"길이는 `len({written})`로 구합니다.", f"For its length, write `len({written})`."
        return scene.slip("habit", say(ko, en), node)
    known = {other: inspect.getattr_static(owner, other, None) for other in dir(owner)}
    if meant := "append" if isinstance(owner, list) and name in ("push", "add") else _nearest(node, name, known):
        ko = f"`{written}`에는 `{name}` 속성이 없습니다. `{meant}` 아닌가요?"
        en = f"`{written}` has no `{name}`. Did you mean `{meant}`?"
        return scene.slip("spelling", say(ko, en), node, stem + meant)
    return None


def _not_in_class(scene: Scene, node: Any, owner: Any, kind: type) -> Slip | None:
    name, methods = node.attr, calls.methods_of(kind)
    setters = [called for called, method in methods.items() if calls.stores(method, name)]
    if kind is owner:
        return calls.class_for_instance(scene, node.value, kind) if setters else calls.misplaced(scene, kind, name)
    if slip := calls.misplaced(scene, kind, name) or calls.misspelt_init(scene, kind, setters):
        return slip
    if setters:
        ko = f"`.{name}`에 값을 넣는 줄은 `{setters[0]}` 안에 있지만, 지금 이 인스턴스에는 그 값이 없습니다. 읽기 전에 값을 넣으세요."
        en = f"A line in `{setters[0]}` sets `.{name}`, but this instance does not have it now. Set it before it is read."
        return scene.slip("unset", say(ko, en), node)
    if "__init__" in methods and name in methods["__init__"].__code__.co_varnames[1:]:
        ko = f"`__init__`의 `{name}` 변수는 메서드가 끝나면 사라집니다. 남겨 두려면 거기서 `self.{name} = ...`로 저장하세요."
        en = f"The variable `{name}` in `__init__` is gone when that ends. To keep it, store it there as `self.{name} = ...`."
        return scene.slip("self", say(ko, en), node)
    return None
