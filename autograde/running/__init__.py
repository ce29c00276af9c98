"""Runs a notebook's cells in a process of their own, within limits.

In the grader's process: `runner` (the order of things), `limits`, and the two engines, `forks` and `kernels`.
In the student's process: `worker`, `confinement` and `proctor`.
"""
