"""Making a class folder, bringing the course's corrections into it, and upgrading one of an earlier format."""
