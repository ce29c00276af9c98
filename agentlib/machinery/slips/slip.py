"""One explained error, and how it is shown."""

from dataclasses import dataclass
from html import escape

from agentlib.languages import say
from agentlib.pictures.canvas import GREEN, ORANGE, columns, show
from agentlib.pictures.cards import card, differences, labelled, marked


@dataclass(frozen=True)
class Slip:
    """`start` and `end` are the place in `line`. `fixed` is the whole line as it should be, if that is certain."""

    kind: str
    sentence: str
    number: int
    line: str
    start: int
    end: int
    fixed: str = ""

    def show(self) -> None:
        before, place, after = self.line[: self.start], self.line[self.start : self.end], self.line[self.end :]
        label = say(f"{self.number}번째 줄", f"line {self.number}")
        rows = [(label, escape(before) + marked(place or " ", ORANGE) + escape(after))]
        lines = [f"→ {label}: {self.sentence}", f"    {self.line}", f"    {' ' * columns(before)}^"]
        if self.fixed:
            rows.append((say("이렇게", "type"), differences(self.line, self.fixed, (ORANGE, GREEN))[1]))
            lines.append(f"    {self.fixed}")
        show(card(ORANGE, self.sentence, labelled(*rows)), "\n".join(lines))
