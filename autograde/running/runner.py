"""Runs one lesson's notebooks, so that a cell that hangs or dies costs only itself."""

import functools
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from agentlib.languages import Phrase, say
from autograde import CourseError
from autograde.files import MEGABYTE
from autograde.notebook.cells import is_answer, is_test
from autograde.notebook.lesson import QUESTIONS, companions
from autograde.notebook.reading import Unreadable, read_saved
from autograde.running.engine import Engine, Launcher, Session
from autograde.running.limits import Limits
from autograde.running.messages import Response, Run, Step
from autograde.running.watch import Stopped

MOST_STOPS = 12
LEAST_FREE_BYTES = 10 * MEGABYTE
PROTECTIONS = {
    "reading": Phrase("다른 파일 읽기 차단", "no reading of other files"),
    "writing": Phrase("폴더 밖 쓰기 차단", "no writing outside its folder"),
    "network": Phrase("네트워크 차단", "no network"),
    "signals": Phrase("다른 프로그램에 신호 보내기 차단", "no signals to other programs"),
    "strays": Phrase("남은 프로세스 정리", "no process left behind"),
    "file size": Phrase("파일 크기 제한", "a limit on file size"),
}


class Runner:
    """Use it in a `with`. `run` may be called from `jobs` threads at once."""

    def __init__(
        self, lesson_folder: Path, limits: Limits, jobs: int = 1, fresh: bool = False, private: tuple[Path, ...] = ()
    ) -> None:
        modules = _modules_imported(lesson_folder)
        self.limits, self.jobs = limits, jobs
        self.cancelled = threading.Event()
        self.protections: list[str] | None = None
        self._has_trusted = False
        with ExitStack() as stack:
            self._public = stack.enter_context(_scratch_folder()) / "public"
            _require_room(self._public.parent)
            shutil.copytree(
                lesson_folder,
                self._public,
                ignore=shutil.ignore_patterns("*.ipynb", QUESTIONS, "__pycache__", ".*", "output"),
            )
            self._files = [path.relative_to(self._public) for path in sorted(self._public.rglob("*"))]
            secrets = [str(path.resolve()) for path in (lesson_folder, *private)]
            self.engine = _engine(Launcher(self._public, modules, limits, secrets), jobs, fresh)
            self._scratch = stack.pop_all()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *error: object) -> None:
        self.engine.close()
        self._scratch.close()

    def run(self, steps: dict[int, Step], showing_answers: set[int], trusted: bool = False) -> Run:
        """The steps in `showing_answers` are left out once an answer has looped: they would meet the same loop.

        A `trusted` notebook is not confined. The limits on time and memory still hold.
        """
        run = Run()
        fatal: set[int] = set()
        # After a cell kills the process, a new one runs the notebook again without that cell.
        while steps.keys() - run.replies.keys():
            if len(run.stops) >= MOST_STOPS:
                for index in steps.keys() - run.replies.keys():
                    run.replies[index], run.stops[index] = Response(), "abandoned"
                break
            done = {index for index in run.replies if steps[index].role == "test"}
            todo = {index: step for index, step in steps.items() if index not in fatal | done}
            with self._session(trusted) as session:
                fatal |= self._attempt(session, todo, showing_answers, run)
        if any(reply.lack and reply.lack[0] == "disk" for reply in run.replies.values()):
            _require_room(self._public)
        return run

    def _attempt(self, session: Session, todo: dict[int, Step], showing_answers: set[int], run: Run) -> set[int]:
        """Returns the cell that ended the process, if one did."""
        for index, step in todo.items():
            if self.cancelled.is_set():
                raise KeyboardInterrupt
            if len(run.stops) >= MOST_STOPS:
                break
            if index in showing_answers and {"time", "asleep"} & {*run.stops.values()}:
                run.replies[index] = Response()
                continue
            try:
                _run_step(session, step, index, run)
            except Stopped as stopped:
                run.replies[index], run.stops[index] = Response(), stopped.reason
                return {index}
        return set()

    @contextmanager
    def _session(self, trusted: bool) -> Iterator[Session]:
        with _scratch_folder(self._public.parent) as folder, ExitStack() as stack:
            _require_room(folder)
            for path in self._files:
                if (self._public / path).is_dir():
                    (folder / path).mkdir()
                else:
                    shutil.copyfile(self._public / path, folder / path)
            try:
                session = stack.enter_context(self.engine.session(folder, trusted))
            except (OSError, ValueError) as error:
                raise CourseError(
                    say(
                        f"이 레슨을 실행할 파이썬을 시작하지 못했습니다({error}). 메모리에 여유가 있는지 확인하고 다시 실행하세요.",
                        f"Python could not be started for this lesson ({error}). See that the computer has memory to spare, and try again.",
                    )
                ) from error
            if trusted:
                self._has_trusted = True
            else:
                self.protections = session.hello.protections
            yield session

    def describe_protections(self) -> list[str]:
        sentences = [] if self.protections is None else _in_words(self.protections)
        if self._has_trusted:
            sentences.append(
                say("신뢰한다고 지정한 노트북은 격리하지 않았습니다.", "Notebooks that you trust ran unconfined.")
            )
        return sentences


class Trusting:
    """The same runner, for a notebook that is not to be confined."""

    def __init__(self, runner: Runner) -> None:
        self.run = functools.partial(runner.run, trusted=True)


def _in_words(protections: list[str]) -> list[str]:
    sentences = []
    if "by Python" in protections:
        sentences.append(
            say(
                "학생 코드는 파이썬이 격리했습니다. 실수와 가벼운 시도는 막지만, 작정한 공격은 막지 못합니다.",
                "Python confined the students' code, which stops accidents and casual tries, not a determined attacker.",
            )
        )
    if off := ", ".join(say(*text) for name, text in PROTECTIONS.items() if name not in protections):
        sentences.append(
            say(
                f"여기서는 쓸 수 없는 보호 장치: {off}. 리눅스 6.12 이상에서 `--kernels` 없이 채점하면 모두 켜집니다.",
                f"Protections MISSING here: {off}. Grade on Linux 6.12 or newer, without `--kernels`, to have them all.",
            )
        )
    return sentences or [say("보호 장치가 모두 켜져 있었습니다.", "All protections were on.")]


def _engine(lesson: Launcher, jobs: int, fresh: bool) -> Engine:
    if fresh or sys.platform != "linux":
        from autograde.running.fresh import Fresh

        return Fresh(lesson)
    from autograde.running.forks import Forks

    return Forks(lesson, jobs)


def _modules_imported(folder: Path) -> list[str]:
    try:
        cells = read_saved(folder / f"{folder.name}.ipynb").cells
    except Unreadable as reason:
        raise CourseError(
            say(
                f"{folder}의 레슨을 쓸 수 없습니다: {reason.note.ko}. 사본에서 복구하세요.",
                f"The lesson in {folder} cannot be used: {reason}. Restore it from a copy.",
            )
        ) from None
    examples = [
        cell["source"] for cell in cells if cell["cell_type"] == "code" and not (is_answer(cell) or is_test(cell))
    ]
    modules = set(re.findall(r"(?m)^(?:from|import) ([\w.]+)", "\n".join(examples)))
    # `agentlib.client` imports the SDK when it is first called, which would be on an answer's time.
    sources = "\n".join([*examples, b"".join(companions(folder).values()).decode("utf-8", "replace")])
    return sorted(modules | ({"anthropic"} if re.search(r"agentlib\.(async_)?client\(", sources) else set()))


def _run_step(session: Session, step: Step, index: int, run: Run) -> None:
    reply, interrupted = session.run(step)
    run.replies[index] = reply
    if reply.lack and reply.lack[0] == "memory":
        raise Stopped("memory")
    if interrupted or reply.met_endless_loop:
        run.stops[index] = interrupted or "time"
    elif step.role == "test" and (reply.tampered or not reply.verdict):
        run.stops[index] = "tampered"


def _require_room(folder: Path) -> None:
    if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        raise CourseError(
            say(
                f"임시 폴더 {tempfile.gettempdir()}에 빈 공간이 없습니다. 공간을 확보하고 다시 실행하세요.",
                f"The temporary folder {tempfile.gettempdir()} is full. Free some space, and run this again.",
            )
        )


@contextmanager
def _scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="course-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        # Nothing that student code left there, however deeply nested, may stop the run.
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)
