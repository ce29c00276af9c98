"""The course, however it was installed."""

import json
import os
import shutil
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest
from support import LESSON, ROOT, cell, course, load, run

from autograde.files import as_json
from autograde.notebook.lesson import lesson_ids
from course import bootstrap

SECRET = b"BEGIN HIDDEN TESTS\\n"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
NOT_UTF8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the project as a git repository of its own."""
    folder = tmp_path_factory.mktemp("checkout") / "project"
    shutil.copytree(
        ROOT,
        folder,
        ignore=shutil.ignore_patterns(".*", "work", "build", "dist", "*.egg-info", "__pycache__", "output"),
    )
    for command in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "copy"],
    ):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def distributions(checkout):
    run(sys.executable, "-m", "build", "--outdir", checkout.parent / "dist", cwd=checkout)
    return {path.suffix: path for path in (checkout.parent / "dist").iterdir()}


def environment_without_the_course(folder):
    """It borrows the dependencies, to save minutes. Their .pth files are not read, so the checkout is out of reach."""
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    python = folder / SCRIPTS / "python"
    packages = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder).stdout.strip()
    borrowed = Path(sysconfig.get_path("purelib"))
    if os.name != "nt":
        # Python cannot load compiled packages from a Hangul path under the ASCII locale that these tests use.
        (folder / "site-packages").symlink_to(borrowed)
        borrowed = folder / "site-packages"
    Path(packages, "dependencies.pth").write_text(
        f"import sys; sys.path.append({ascii(str(borrowed))})", encoding="ascii"
    )
    # nbgrader runs this dependency as a program.
    shutil.copy(shutil.which("alembic", path=sysconfig.get_path("scripts")), folder / SCRIPTS)
    run(python, "-c", "import agentlib", cwd=folder, succeeds=False)
    return python


@pytest.mark.slow
def test_no_distribution_holds_a_solution(distributions):
    with zipfile.ZipFile(distributions[".whl"]) as wheel, tarfile.open(distributions[".gz"]) as sdist:
        contents = {name: wheel.read(name) for name in wheel.namelist()}
        contents |= {entry.name: sdist.extractfile(entry).read() for entry in sdist if entry.isfile()}
    assert f"course_notebooks/ko/{LESSON}/checks.py" in contents
    assert [name for name, data in contents.items() if "solutions" in name or SECRET in data] == []


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere_every_student_command_works(source, checkout, distributions, lesson03, tmp_path):
    python = environment_without_the_course(tmp_path / "env")
    run(
        python,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--ignore-installed",
        distributions[".whl"] if source == "wheel" else f"git+{checkout.as_uri()}",
        cwd=tmp_path,
    )
    home = tmp_path / "내 문서 folder"
    home.mkdir()

    def installed(*arguments, **options):
        return run(python.with_name("course"), *arguments, cwd=home, env=NOT_UTF8, **options)

    installed("start", "--no-open", "--lang", "ko")
    path = home / "work" / LESSON / f"{LESSON}.ipynb"
    notebook = load(path)
    cell(notebook, "masked")["source"] = cell(lesson03.solved(), "masked")["source"] + "  # 한글"
    path.write_bytes(as_json(notebook))
    assert json.loads(installed("status", "--json").stdout)[LESSON]["masked"] == "passed"
    assert "남은 문제" in installed("status").stdout
    installed("update", "--lang", "en")
    assert "✓ masked" in installed("hand-in", "3", "--student", "007").stdout
    assert "no model answers" in installed("answer", "3", succeeds=False).stderr
    assert "--from" in installed("class", "mine", succeeds=False).stderr
    if source == "wheel":
        shutil.copytree(checkout / "solutions" / LESSON, tmp_path / "solutions" / LESSON)
        run(python.with_name("course"), "class", home / "class", "--from", tmp_path / "solutions", cwd=python.parent)
        run(python.with_name("course"), "grade", "3", home / "work" / "hand-in", cwd=home / "class", env=NOT_UTF8)
        assert "007,,graded,2,11" in (home / "class" / "grades" / f"{LESSON}.csv").read_text(encoding="utf-8")


@pytest.mark.slow
def test_with_only_the_requirements_a_lesson_runs_or_says_what_is_missing(checkout, tmp_path):
    python = environment_without_the_course(tmp_path / "env")
    lesson = checkout / "notebooks" / "en" / LESSON
    first_cell = load(lesson / f"{LESSON}.ipynb")["cells"][1]["source"]
    assert run(python, "-c", f"{first_cell}\nprint(sample.minji)", cwd=lesson).stdout == "Minji\n"
    stray = shutil.copytree(lesson, tmp_path / "elsewhere")
    assert "run `python start.py`" in run(python, "-c", first_cell, cwd=stray, succeeds=False).stderr


@pytest.mark.slow
def test_a_student_copy_has_no_solution_and_no_history(tmp_path):
    copy = tmp_path / "학생용"
    course("student-copy", copy, cwd=tmp_path)
    paths = [path for path in copy.rglob("*") if path.is_file()]
    assert [
        path
        for path in paths
        if SECRET in path.read_bytes() or {"solutions", ".git", "tests"} & set(path.relative_to(copy).parts)
    ] == []
    python = environment_without_the_course(tmp_path / "env")
    run(python, "-m", "pip", "install", "-q", "--no-deps", "--ignore-installed", "-e", ".", cwd=copy)
    run(python, "-m", "course", "start", "--no-open", cwd=copy)
    assert (copy / "work" / LESSON / "checks.py").exists()
    assert "not a student copy" in course("student-copy", tmp_path, cwd=tmp_path, succeeds=False)
    (copy / "student-copy.json").unlink()  # As an earlier release made it.
    (copy / "course" / "old.py").write_bytes(b"old")
    course("student-copy", copy, "--through", "2", cwd=tmp_path)
    assert [path.parent.name for path in copy.glob("notebooks/en/*/*.ipynb")] == lesson_ids(copy / "work")[:3]
    assert [path.relative_to(copy).parts[:2] for path in copy.rglob("old.py")] == [("work", "backups")]


def test_an_old_python_gets_a_plain_message():
    pretend = "import sys, runpy; sys.version_info = (3, 9, 0); runpy.run_path('start.py')"
    assert run(sys.executable, "-c", pretend, cwd=ROOT, succeeds=False).stderr.startswith(
        "This course needs Python 3.11 or newer"
    )


@pytest.mark.slow
def test_a_failed_install_says_so_the_next_try_recovers_and_later_starts_install_nothing(tmp_path):
    """With real venv and pip, on a project that stands in for the course and needs no download."""
    (tmp_path / "course").mkdir()
    for name in ("start.py", "course/__init__.py", "course/bootstrap.py", "course/terminal.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "course" / "__main__.py").write_text("import sys; print('started', sys.argv[1:])", encoding="utf-8")
    (tmp_path / "constraints.txt").touch()
    (tmp_path / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]', encoding="utf-8"
    )
    with zipfile.ZipFile(tmp_path / "stand_in.zip", "w") as wheel:
        for name, text in {
            "METADATA": "Metadata-Version: 2.1\nName: stand_in\nVersion: 1",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
            "RECORD": "",
        }.items():
            wheel.writestr(f"stand_in-1.dist-info/{name}", text)
    (tmp_path / "backend.py").write_text(
        "import os, shutil\ndef build_editable(folder, *args, **kwargs):\n    assert not os.environ.get('BREAK_INSTALL')\n"
        "    return os.path.basename(shutil.copy('stand_in.zip', folder + '/stand_in-1-py3-none-any.whl'))",
        encoding="utf-8",
    )
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "someone's").touch()
    failed = run(
        sys.executable, "start.py", cwd=tmp_path, succeeds=False, env={"BREAK_INSTALL": "1", "LC_ALL": "ko_KR.UTF-8"}
    )
    assert failed.stderr.startswith("설치하지 못했고, 원인을") and "Traceback" not in failed.stderr
    assert run(sys.executable, "start.py", cwd=tmp_path).stdout.startswith(bootstrap.TEXTS["installing"][1])
    assert (
        run(sys.executable, "start.py", "--lang", "ko", cwd=tmp_path, env={"BREAK_INSTALL": "1"}).stdout
        == "started ['start', '--lang', 'ko']\n"
    )
    assert [path.name for path in (tmp_path / ".venv").iterdir()] == ["someone's"]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("WARNING: Retrying (Retry(total=0, connect=None))\nERROR: No matching distribution found for x", "network"),
        ("WARNING: Retrying (Retry(total=4, connect=None))\nERROR: No matching distribution found for x", "no wheel"),
        ("Retry(total=0) SSLError(CERTIFICATE_VERIFY_FAILED)\nERROR: No matching distribution", "certificate"),
        ("ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device", "disk"),
        ("ERROR: [Errno 2] No such file\nHINT: this system does not have Windows Long Path support", "long path"),
        ("ERROR: Could not install packages due to an OSError: [WinError 5] Access is denied", "permission"),
        ("ERROR: something new", "failed"),
    ],
)
def test_a_failed_install_is_put_down_to_its_true_cause(log, cause):
    assert bootstrap.cause_in(log) == cause and cause in bootstrap.TEXTS
