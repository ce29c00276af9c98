"""Lesson 30's project, as the solved master exports it, in an environment that has only its requirements."""

import json
import os
import shutil
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import httpx2
import nbformat
import pytest
from model_server import KEY, model_server
from nbclient import NotebookClient
from packaging.requirements import Requirement
from support import SOLUTIONS, run

from agentlib import call, failure, reply
from agentlib.offline.simulation import Simulation

pytestmark = pytest.mark.slow

LESSON = "30_own_agent"
NAME = "plant_care"
WATER = call("water_plant", plant="basil", ml=200)
# What a learner does next: edits two files, changes an answer, and exports again.
SECOND_EXPORT = """
import pathlib, shutil
shutil.copy("output/plant_care.zip", "first.zip")
folder = pathlib.Path("output/plant_care")
for name in ("job.py", "README.md"):
    (folder / name).write_bytes((folder / name).read_bytes() + b"# mine")
for name in ("notes.txt", ".env", "state/conversation.txt", ".venv/pyvenv.cfg"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(b"mine")

def my_scenarios():
    return [Scenario("changed", ["ok"], [], [], "end_turn")]

checks.export(globals())
checks.download(my_job)
"""
EXPORT_WITH_AGENTLIB = """
def definition_of(function):
    return agentlib.shop.schemas(function.__name__)[0]

try:
    checks.export(globals())
except Exception as error:
    print(error)
"""


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    """The lesson's folder, and what each cell printed."""
    folder = tmp_path_factory.mktemp("lesson") / "내 과제"
    shutil.copytree(SOLUTIONS / LESSON, folder, ignore=shutil.ignore_patterns("output"))
    notebook = nbformat.read(folder / f"{LESSON}.ipynb", as_version=4)
    notebook.cells += map(nbformat.v4.new_code_cell, [SECOND_EXPORT, EXPORT_WITH_AGENTLIB])
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
    return folder, {
        cell.source: "".join(output.get("text", "") for output in cell.get("outputs", [])) for cell in notebook.cells
    }


def unzipped(solved, folder):
    with zipfile.ZipFile(solved[0] / "first.zip") as archive:
        archive.extractall(folder)
    return folder / NAME


@pytest.fixture
def project(solved, tmp_path):
    return unzipped(solved, tmp_path / "내 문서 folder")


def installed_for(requirements):
    """The distributions that pip would install, taken from this environment."""
    found, waiting = {}, list(map(Requirement, requirements))
    while waiting:
        wanted = waiting.pop()
        if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
            continue
        distribution = metadata.distribution(wanted.name)
        assert wanted.specifier.contains(distribution.version, prereleases=True)
        if distribution.name not in found:
            found[distribution.name] = distribution
            waiting += map(Requirement, distribution.requires or [])
    return found.values()


@pytest.fixture(scope="module")
def python(solved, tmp_path_factory):
    """A new venv with copies of just what the project's requirements.txt leads to, so it needs no network."""
    folder = tmp_path_factory.mktemp("clean")
    lines = (unzipped(solved, folder) / "requirements.txt").read_text(encoding="utf-8").splitlines()
    requirements = [line for line in lines if not line.startswith("#")]
    assert [Requirement(line).name for line in requirements] == ["anthropic", "pytest"]
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env", cwd=folder)
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    packages = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder).stdout.strip()
    for distribution in installed_for(requirements):
        for file in distribution.files:
            if ".." not in file.parts and file.locate().is_file():
                Path(packages, file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file.locate(), Path(packages, file))
    return python


@pytest.fixture
def server():
    with model_server() as server:
        yield server


@pytest.fixture
def clean(python, project, server):
    """Runs that Python in the project. Whatever the SDK might look for leads to the test's own server."""
    environment = {
        "PYTHONPATH": "",
        "PYTEST_ADDOPTS": "",
        "ANTHROPIC_BASE_URL": server.address,
        "ANTHROPIC_API_KEY": KEY,
        "NO_PROXY": "127.0.0.1",
    }
    return lambda *words, env=None, **options: run(
        python, *words, cwd=project, env=environment | (env or {}), **options
    )


def last_results(server):
    messages = server.seen[-1][1]["messages"]
    return [block for message in messages for block in message["content"] if block["type"] == "tool_result"]


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_the_cells_run_the_program_and_its_tests(solved):
    printed = "".join(solved[1].values())
    assert "Approve? [y/N] y" in printed and '"name": "water_plant", "is_error": false' in printed
    assert "6 passed" in printed


def test_the_course_cannot_be_imported_there(clean, project):
    for module in ("agentlib", "checks", "jsonschema", "IPython"):
        assert f"No module named '{module}'" in clean("-c", f"import {module}", succeeds=False).stderr
    assert [path.name for path in project.glob("*.*") if "agentlib" in path.read_text(encoding="utf-8")] == []


def test_its_tests_pass_and_send_nothing_to_the_configured_server(clean, server):
    assert "6 passed" in clean("-m", "pytest").stdout
    assert server.seen == []


@pytest.mark.parametrize(
    ("old", "new", "caught_by"),
    [
        ("is not True:", "is None:", "yes_then_no"),
        ("except Exception", "except OSError", "one_call_fails"),
        ('response.stop_reason != "tool_use"', 'response.content[-1].type != "tool_use"', "cut_off"),
    ],
)
def test_its_tests_catch_a_broken_agent(old, new, caught_by, clean, project):
    replace_in(project / "agent.py", old, new)
    assert f"FAILED test_agent.py::test_scenario[{caught_by}]" in clean("-m", "pytest", succeeds=False).stdout


def test_the_program_asks_retries_and_keeps_a_trace(clean, project, server):
    server.simulation = Simulation([reply(WATER, thinking=True), "Not watered.", reply(WATER), failure(529), "줬어요."])
    said = clean("main.py", "--live", input="Water the basil.\nn\n\n바질에 물 줘.\ny\n").stdout
    assert said.count("Approve?") == 2 and said.index("Not watered.") < said.index("줬어요.")
    assert [result["content"] for result in last_results(server)] == ["denied", "200"]
    headers, request = server.seen[-1]
    assert KEY in headers and "house plants" in request["system"]
    assert [tool["name"] for tool in request["tools"]] == ["check_plant", "water_plant"]
    trace = map(json.loads, (project / "state" / "trace.jsonl").read_text(encoding="utf-8").splitlines())
    assert [event["is_error"] for event in trace if event["kind"] == "call"] == [True, False]


def test_killed_inside_a_tool_it_goes_on_without_acting_twice(clean, project, server):
    dies = "print('poured', flush=True); import os; os._exit(1)"
    replace_in(project / "job.py", "given[plant] += ml", dies)
    server.simulation = Simulation([reply(WATER, thinking=True), "I cannot tell.", "Hello."])
    assert "poured" in clean("main.py", "--live", input="Water the basil.\ny\n", succeeds=False).stdout
    said = clean("main.py", "--live", input="Did it work?\n").stdout
    assert "I cannot tell." in said and "poured" not in said
    [result] = last_results(server)
    assert result["is_error"] and "interrupted" in result["content"]
    clean("main.py", "--live", "--new", input="Hello\n")
    assert len(server.seen[-1][1]["messages"]) == 1


def test_a_local_model_gets_its_own_name_and_never_the_key(clean, server):
    local = ("main.py", "--local", "tiny", "--url", server.address)
    assert "from the server" in clean(*local, input="Hello\n").stdout
    [(headers, request)] = server.seen
    assert request["model"] == "tiny" and KEY not in headers
    # As Ollama sends an empty reply.
    empty = {"type": "message", "role": "assistant", "content": None, "stop_reason": "max_tokens"}
    server.pages["/v1/messages"] = httpx2.Response(200, json=empty | {"usage": {"input_tokens": 1, "output_tokens": 0}})
    assert "[max_tokens]" in clean(*local, input="Hello\n").stdout


def test_a_key_alone_spends_nothing_and_troubles_are_no_tracebacks(clean, server):
    assert "--local" in clean("main.py", input="Hello\n", succeeds=False).stderr
    assert "no API key" in clean("main.py", "--live", env={"ANTHROPIC_API_KEY": ""}, succeeds=False).stderr
    assert server.seen == []
    server.simulation = Simulation([failure(401)])
    assert clean("main.py", "--live", input="Hello\n", succeeds=False).stderr.startswith("AuthenticationError")


def test_a_second_export_keeps_what_was_edited_and_renews_the_rest(solved):
    folder = solved[0] / "output" / NAME
    assert solved[1][SECOND_EXPORT].count("left alone") == 2
    assert all((folder / name).read_bytes().endswith(b"# mine") for name in ("job.py", "README.md"))
    assert 'Scenario("changed"' in (folder / "test_agent.py").read_text(encoding="utf-8")


def test_the_zip_has_the_learners_files_and_nothing_private(solved):
    with zipfile.ZipFile(solved[0] / "output" / f"{NAME}.zip") as archive:
        assert archive.read(f"{NAME}/job.py").endswith(b"# mine")
        names = {name.removeprefix(f"{NAME}/") for name in archive.namelist()}
    code = {"agent.py", "job.py", "main.py", "scripted.py", "test_agent.py"}
    assert names == code | {"README.md", "requirements.txt", "pytest.ini", "notes.txt"}


def test_an_answer_that_needs_the_course_is_not_exported(solved):
    assert "`agentlib`" in solved[1][EXPORT_WITH_AGENTLIB]
    assert "agentlib" not in (solved[0] / "output" / NAME / "agent.py").read_text(encoding="utf-8")
