"""Why a cell was stopped, and what its surroundings denied it, in words."""

from agentlib.checking import Mistake
from agentlib.checking.mistakes import ENDLESS_LOOP
from agentlib.languages import Phrase
from autograde.running.messages import Lack, Stop

STOPS: dict[Stop, Mistake] = {
    "time": Mistake(
        "endless_loop",
        ko=("끝나지 않아 중단했습니다.", ENDLESS_LOOP.ko[1]),
        en=("It did not end, so it was stopped.", ENDLESS_LOOP.en[1]),
    ),
    "asleep": Mistake(
        "waited_too_long",
        ko=("기다리기만 하고 끝나지 않아 중단했습니다.", "`sleep`처럼 오래 기다리는 줄을 지우거나 시간을 줄이세요."),
        en=(
            "It kept waiting and did not end, so it was stopped.",
            "Remove or shorten a `sleep`, or any other long wait.",
        ),
    ),
    "memory": Mistake(
        "too_much_memory",
        ko=("메모리를 너무 많이 써서 중단했습니다.", "끝없이 커지는 리스트나 문자열이 있나요?"),
        en=("It used too much memory, so it was stopped.", "Does a list or a string grow without end?"),
    ),
    "processes": Mistake(
        "too_many_processes",
        ko=("프로세스를 너무 많이 만들어 중단했습니다.", "이 문제는 프로세스를 새로 만들지 않고 풀 수 있습니다."),
        en=("It started too many processes, so it was stopped.", "The task needs no new process."),
    ),
    "died": Mistake(
        "python_died",
        ko=("실행 도중 파이썬이 종료되었습니다.", "커널을 재시작하고 위에서부터 실행해 보세요."),
        en=("Python itself ended while it ran.", "Restart the kernel, and run from the top."),
    ),
    "tampered": Mistake(
        "checks_changed",
        ko=("답이 실행되는 동안 검사가 바뀌었습니다.", "검사는 그대로 두고 답만 고치세요."),
        en=("The checks were changed while the answer ran.", "Leave the checks as they are."),
    ),
    "abandoned": Mistake(
        "not_run",
        ko=("앞에서 너무 많은 셀이 중단되어 실행하지 않았습니다.", "앞의 셀부터 고치세요."),
        en=("It was not run, because too many cells before it were stopped.", "Mend those first."),
    ),
}

LACKS: dict[Lack, Phrase] = {
    "module": Phrase(
        "채점하는 곳에 없는 모듈을 import합니다", "it imports a module that is not there when the notebook is graded"
    ),
    "file": Phrase("채점하는 곳에 없는 파일을 엽니다", "it opens a file that is not there when the notebook is graded"),
    "permission": Phrase(
        "채점할 때는 격리 때문에 다른 폴더, 네트워크, 프로세스 풀을 쓸 수 없습니다",
        "it was refused access; confinement allows no other folder, no network and no process pool",
    ),
    "network": Phrase("네트워크가 필요합니다", "it needs the network"),
    "file size": Phrase("파일 크기 한도(file_mb)를 넘었습니다", "it wrote a file over the limit file_mb"),
    "disk": Phrase("디스크 공간이 모자랐습니다", "it ran out of disk space"),
    "memory": Phrase("메모리가 모자랐습니다", "it ran out of memory"),
    "magic": Phrase(
        "채점하는 곳에 없는 매직 명령을 씁니다", "it uses a magic that is not there when the notebook is graded"
    ),
    "input": Phrase(
        "입력을 기다리지만 채점할 때는 답할 사람이 없습니다", "it waits for input, and nobody is there to type"
    ),
    "variable": Phrase(
        "채점하는 곳에 없는 환경 변수를 읽습니다",
        "it reads an environment variable that is not set when the notebook is graded",
    ),
    "processes": Phrase("프로세스 풀이 작동하지 않았습니다", "its process pool could not work"),
}
