"""All that a lesson (its notebook, checks.py and modules) may take from the course. `course check` refuses the rest.

Class folders keep their own copies of a lesson, so a name that a released lesson uses can never move.
"""

# Every name in the `__all__` of these, which brings all of `sample` with it.
PUBLIC = ("agentlib", "agentlib.checking", "agentlib.shop", "autograde.questions")

# And these.
MACHINERY = {
    "agentlib.blocks": "Json blocks_of plain text_in",
    "agentlib.exporting": "CannotExport Listing bound_by is_literal_for run_pytest write_unless_edited",
    "agentlib.languages": "language_of set_language",
    "agentlib.offline.case": "Case NeedsTools",
    "agentlib.offline.desk": "desk",
    "agentlib.offline.errors": "ScriptExhausted broken_rule",
    "agentlib.offline.messages": "build_message",
    "agentlib.offline.passages": "answering",
    "agentlib.offline.phrases": "read",
    "agentlib.offline.script": "Call ERROR_TYPES Failure Reply STOP_REASONS",
    "agentlib.offline.stream": "PIECE",
    "agentlib.offline.tokens": "estimate estimate_request estimate_text",
    "agentlib.pictures.canvas": "BLUE GREEN GREY MONOSPACE ORANGE columns show",
    "agentlib.settings": "CONTEXT_WINDOW IN_BROWSER must_stay_offline offline_only",
}
