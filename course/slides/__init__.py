"""`course slides`: a class's lesson as one file for the projector."""
