"""Where a `None` came from."""

import ast
import inspect
import textwrap

from agentlib.languages import say
from agentlib.machinery.slips.scene import UNKNOWN, Scene, around
from agentlib.machinery.slips.slip import Slip

IN_PLACE = {"append", "extend", "insert", "remove", "sort", "reverse", "update", "add", "clear"}


def why_none(scene: Scene, message: str, known: ast.expr | None = None) -> Slip | None:
    """`known` is an expression that is certain to have been `None`."""
    operands = scene.operands() if "NoneType" in message else []
    suspects = [one for one in operands if scene.value_of(one) is None and not isinstance(one, ast.Constant)]
    suspects = [known] if known else suspects or [one for one in operands if _fails_alike(scene, one, message)]
    if len(suspects) != 1:
        return None
    [node], written = suspects, scene.text_of(suspects[0])
    cause = _cause(scene, _origin(node)) or say(
        "그 값을 만든 곳을 살펴보세요. `return` 없이 끝난 함수도 `None`을 돌려줍니다.",
        "Look at where it comes from: a function that ends without a `return` gives `None` too.",
    )
    return scene.slip(
        "none", say(f"여기서 `{written}`의 값은 `None`입니다. ", f"`{written}` is `None` here. ") + cause, node
    )


def _fails_alike(scene: Scene, suspect: ast.expr, message: str) -> bool:
    """For a value that is gone: the same operation on `None` gives this very message, which an item in it would not."""
    if scene.value_of(suspect) is not UNKNOWN:
        return False
    # The other operand is stood in for by a new value of its type, so nothing of the learner's is run or changed.
    kinds = [type(None if one is suspect else scene.value_of(one)) for one in scene.operands()]
    if not set(kinds) <= {type(None), int, float, str, list}:
        return False
    a, b = ast.Name("a"), ast.Name("b")
    match scene.node:
        case ast.Subscript():
            trials = ["a[0]", "a[0] = 0"]
        case ast.For():
            trials = ["iter(a)"]
        case ast.Assign(targets=[ast.Tuple(elts=parts)]) if not any(isinstance(one, ast.Tuple) for one in parts):
            trials = ["_, _ = a"]
        case ast.BinOp(op=op):
            trials = [ast.unparse(ast.BinOp(a, op, b))]
        case ast.AugAssign(op=op):
            trials = [ast.unparse(ast.AugAssign(a, op, b))]
        case ast.Compare(ops=ops) if list not in kinds:
            trials = [ast.unparse(ast.Compare(a, ops, [b]))]
        case ast.Call(func=ast.Name(id="len" | "int" | "float" as name), args=[_]):
            trials = [f"{name}(a)"]
        case _:
            return False
    for trial in trials:
        try:
            exec(trial, {name: kind() for name, kind in zip("ab", kinds, strict=False)})
        except TypeError as error:
            if str(error) == message:
                return True
    return False


def _stored(statement: ast.stmt) -> list[ast.AST]:
    return [part for part in ast.walk(statement) if isinstance(getattr(part, "ctx", None), ast.Store)]


def _origin(node: ast.expr) -> ast.expr:
    """What was assigned to a name, if that was done above it in the same block, and nothing can have changed it."""
    statement = around(node, ast.stmt)[0]
    inner = [part for part in _stored(statement) if vars(part)["parent"] is not statement]
    if not isinstance(node, ast.Name) or node.id in map(ast.unparse, inner) or around(node, ast.Lambda):
        return node
    block = getattr(statement.parent, "body", [])
    for earlier in reversed(block[: block.index(statement)] if statement in block else []):
        stored = _stored(earlier)
        if ast.unparse(node) in map(ast.unparse, stored):
            return earlier.value if isinstance(earlier, ast.Assign) and len(stored) == 1 else node
    return node


def _cause(scene: Scene, origin: ast.expr) -> str:
    if not isinstance(origin, ast.Call):
        return ""
    function = scene.value_of(origin.func)
    if isinstance(origin.func, ast.Attribute):
        owner, name = scene.value_of(origin.func.value), origin.func.attr
        if name in IN_PLACE and (owner is None or isinstance(owner, list | dict | set)):
            return say(
                f"리스트, 딕셔너리, 집합의 `{name}` 메서드는 그 자리에서 바꾸고 `None`을 돌려줍니다. 결과를 쓰지 말고 따로 한 줄로 호출하세요.",
                f"On a list, dict or set, `{name}` changes its object in place and gives back `None`. Call it on a line of its own, and do not use its result.",
            )
        function = inspect.getattr_static(owner, name, None)
    if function is print:
        return say("`print`는 보여 줄 뿐, 값을 돌려주지 않습니다.", "`print` only shows a value, and gives none back.")
    if not inspect.isfunction(function) or function.__module__ != "__main__" or function.__name__ == "<lambda>":
        return ""
    tree, name = ast.parse(textwrap.dedent(inspect.getsource(function.__code__))), function.__code__.co_name
    if any(isinstance(part, ast.Return) and part.value for part in ast.walk(tree)):
        return say(
            f"`{name}` 함수가 돌려준 값입니다. 이 경우에도 값이 있는 `return`에 닿는지 보세요.",
            f"It came from `{name}`. See that this case, too, reaches a `return` with a value.",
        )
    return say(
        f"`{name}` 함수에 값을 돌려주는 `return`이 없기 때문입니다. 그 함수 끝에 `return`과 돌려줄 값을 쓰세요.",
        f"That is because `{name}` has no `return` with a value. End that function with `return` and its result.",
    )
