"""Lines that begin with the wrong number of spaces, or with tabs."""

import re

from agentlib.languages import say
from agentlib.machinery.slips.code_text import Broken, width_of
from agentlib.machinery.slips.slip import Slip


def wrong_indentation(cell: Broken) -> Slip | None:
    at = cell.at
    keyword = re.match(r"\s*(return|break|continue|elif|else|except|finally)\b", cell.code[at])
    if not isinstance(cell.error, IndentationError) and not keyword:
        return None
    above = next((index for index in range(at - 1, -1, -1) if cell.code[index].strip()), at)
    if isinstance(cell.error, IndentationError) and (slip := _empty_block(cell, above)):
        return slip
    if with_tabs := [index for index, code in enumerate(cell.code) if re.match(r" *\t\s*\S", code)]:
        return _tabs(cell, with_tabs)
    # Python complains of the second of two lines that disagree, though the first may be the odd one.
    upper, lower = width_of(cell.lines[above]), width_of(cell.lines[at])
    if not lower % 4 and _fitting(cell, above):
        if not upper % 4 and _fitting(cell, at):
            sentence = say(
                f"이 줄은 공백 {lower}칸, {above + 1}번째 줄은 {upper}칸으로 시작합니다. 같은 블록이라면 시작 위치를 맞추세요.",
                f"This line begins with {lower} spaces, and line {above + 1} with {upper}. If they are in one block, start them in one column.",
            )
            return cell.slip("indentation", sentence, at, 0, lower or 1)
        at = above
    widths, has = _fitting(cell, at), width_of(cell.lines[at])
    if not widths and isinstance(cell.error, IndentationError):
        widths = [width for width in _widths(cell, at) if cell.is_helped_by(_moved(cell, at, width))]
    if not widths:
        return None
    choices = say(" 또는 ", " or ").join(map(str, widths))
    sentence = say(
        f"이 줄은 공백 {has}칸으로 시작하는데, 이 자리에 두려면 {choices}칸이 맞습니다. 같은 블록의 줄은 시작 위치가 같아야 합니다.",
        f"This line begins with {has} spaces, and to stand here it needs {choices}. The lines of one block start in one column.",
    )
    return cell.slip("indentation", sentence, at, 0, has or 1, "" if widths[1:] else _moved(cell, at, widths[0])[at])


def _moved(cell: Broken, at: int, width: int) -> dict[int, str]:
    return {at: " " * width + cell.lines[at].lstrip()}


def _widths(cell: Broken, at: int) -> list[int]:
    used = {width_of(line) for line in cell.code[:at] if line.strip()}
    return [width_of(cell.lines[cell.at])] if at != cell.at else sorted({0, *used})


def _fitting(cell: Broken, at: int) -> list[int]:
    return [width for width in _widths(cell, at) if not cell.error_after(_moved(cell, at, width))]


def _tabs(cell: Broken, with_tabs: list[int]) -> Slip | None:
    margins = {at: cell.lines[at][: width_of(cell.lines[at])] for at in with_tabs}
    changes = {at: margin.expandtabs(4) + cell.lines[at].lstrip() for at, margin in margins.items()}
    if not cell.is_helped_by(changes):
        return None
    sentence = say(
        "들여쓰기에 탭 문자와 공백이 섞여 있고, 이 줄에는 탭이 있습니다. 탭을 모두 지우고 탭 하나마다 공백 네 칸을 넣으세요.",
        "This cell is indented with both tabs and spaces, and this line has a tab. Replace every tab with four spaces.",
    )
    return cell.slip("tab", sentence, with_tabs[0], 0, len(margins[with_tabs[0]]), changes[with_tabs[0]])


def _empty_block(cell: Broken, above: int) -> Slip | None:
    """Whether the next line was meant to be in the block, only the learner knows."""
    is_at_end = not cell.error_after({})
    last = cell.at if is_at_end and cell.code[cell.at].strip() else above
    opener = cell.code[last].rstrip()
    width = width_of(cell.code[max(at for at in cell.starts if at <= last)])
    if not opener.endswith(":") or "\t" in opener + cell.code[cell.at]:
        return None
    if not is_at_end and width_of(cell.code[cell.at]) > width:
        return None
    changes = _moved(cell, cell.at, width + 4)
    if (
        not is_at_end
        and last + 1 == cell.at
        and not re.match(r"\s*(def|class)\b", cell.code[cell.at])
        and not cell.error_after(changes)
    ):
        sentence = say(
            f"`:` 다음 줄은 더 들여 써야 합니다. 이 줄이 그 블록에 속한다면 공백 {width + 4}칸으로 시작하세요.",
            f"The line after a `:` must be further in. If this one belongs to that block, begin it with {width + 4} spaces.",
        )
        return cell.slip("indentation", sentence, cell.at, 0, width_of(cell.lines[cell.at]) or 1, changes[cell.at])
    sentence = say(
        "이 `:` 아래에 들여 쓴 줄이 없습니다. 이 블록에 속하는 줄을 공백 네 칸 더 들여서 쓰세요. 주석은 코드로 치지 않습니다.",
        "No line is indented under this `:`. Put the lines of its block four spaces further in. A comment does not count.",
    )
    return cell.slip("empty_block", sentence, last, len(opener) - 1, len(opener))
