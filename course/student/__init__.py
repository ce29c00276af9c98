"""A student's work folder, and what is done to it: progress, updates, restoring and handing in."""
