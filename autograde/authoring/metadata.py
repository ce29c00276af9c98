"""nbgrader's check of cell metadata, without its checking its own schema again for every cell."""

from typing import Any

from jsonschema.validators import validator_for
from nbformat import NotebookNode
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import BaseMetadataValidator
from nbgrader.preprocessors import CheckCellMetadata


class _TrustingTheSchema(BaseMetadataValidator):
    def validate_cell(self, cell: NotebookNode) -> None:
        metadata = cell.metadata.get("nbgrader", {})
        is_current = metadata.get("schema_version") == self.schema_version
        if not (is_current and validator_for(self.schema)(self.schema).is_valid(metadata)):
            super().validate_cell(cell)


class _QuickValidator(MetadataValidator, _TrustingTheSchema):
    """In this order, nbgrader's own rules run above the quicker test of the schema."""


class CheckMetadata(CheckCellMetadata):
    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        try:
            _QuickValidator().validate_nb(notebook)
        except ValidationError:
            return super().preprocess(notebook, resources)  # For nbgrader's own words.
        return notebook, resources
