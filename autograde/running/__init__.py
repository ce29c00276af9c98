"""Runs a notebook's cells in a process of their own, within limits.

In the grader's process: `examining` (one notebook, from cells to verdicts), `runner` (the order of things), `watch`,
and the two engines behind `engine`, which are `forks` and `fresh`.
In the student's process: `worker`, `confinement`, `guard`, `proctor`, `originals`, `forgeries`, `interpreter` and `magics`.
In both: `messages` and `limits`. The browser has no processes, and uses `in_process`.
`other_assignments` guards the kernel in which nbgrader runs what is not a lesson.
"""
