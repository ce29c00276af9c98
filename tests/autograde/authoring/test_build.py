"""`course build` refuses what would show an answer, and `--check` only looks."""

from support import cell, in_process, load

from autograde.files import as_json


def test_a_misspelt_marker_stops_the_build(small_project):
    path = small_project / "solutions" / "03_shared_state" / "03_shared_state.ipynb"
    master = load(path)
    test = cell(master, "masked_test")
    test["source"] = test["source"].replace("HIDDEN TESTS", "HIDEN TESTS")
    path.write_bytes(as_json(master))
    assert "masked_test would show students" in in_process("build", cwd=small_project, succeeds=False)
    assert not (small_project / "notebooks").exists()


def test_check_finds_a_stale_file_and_changes_nothing(small_project):
    in_process("build", cwd=small_project)
    built = small_project / "notebooks" / "ko" / "03_shared_state" / "checks.py"
    built.write_text("edited", encoding="utf-8")
    assert "ko/03_shared_state/checks.py" in in_process("build", "--check", cwd=small_project, succeeds=False)
    assert built.read_text(encoding="utf-8") == "edited"
