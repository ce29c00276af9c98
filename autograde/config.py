"""The course's nbgrader settings. A `nbgrader_config.py` only has to call `configure`."""

from traitlets.config import Config

# One stub for both editions, because nbgrader spots a blank answer by one checksum.
WRITTEN_STUB = "✍️ 여기에 답을 쓰세요. / Write your answer here."


def configure(c: Config, language: str = "en") -> None:
    """`language` is the edition that `nbgrader generate_assignment` releases. Both are graded."""
    # The whole list is assigned: `prepend` would add a step again each time that the file is loaded.
    c.GenerateAssignment.preprocessors = [
        "nbgrader.preprocessors.IncludeHeaderFooter",
        "nbgrader.preprocessors.LockCells",
        "autograde.authoring.editions.CheckStarters",
        "nbgrader.preprocessors.ClearSolutions",
        "autograde.authoring.editions.MakeEdition",
        "nbgrader.preprocessors.ClearOutput",
        "autograde.authoring.metadata.CheckMetadata",
        "nbgrader.preprocessors.ComputeChecksums",
        "nbgrader.preprocessors.SaveCells",
        "nbgrader.preprocessors.ClearHiddenTests",
        "nbgrader.preprocessors.ClearMarkScheme",
        "nbgrader.preprocessors.ComputeChecksums",
        "autograde.authoring.editions.Release",
        "autograde.authoring.metadata.CheckMetadata",
    ]
    c.MakeEdition.language = language
    c.ClearSolutions.text_stub = WRITTEN_STUB
    c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback", "output", "origin.json"]

    c.GenerateAssignment.exporter_class = "autograde.plugins.Generate"
    c.Autograde.exporter_class = "autograde.plugins.Grader"
    c.GenerateFeedback.exporter_class = "autograde.plugins.Feedback"
    c.ExchangeFactory.release_feedback = "autograde.formgrader.ReleaseFeedback"
    c.ExportApp.plugin_class = "autograde.plugins.Export"
