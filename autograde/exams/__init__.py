"""An exam: questions drawn from families and stored, the versions made of them, and each version's paper."""
