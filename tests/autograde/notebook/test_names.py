"""Notebooks are read on several threads at once."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

from autograde.notebook.names import tree_of


def test_threads_that_take_turns_in_the_middle_of_parsing_each_get_their_tree():
    def statements(depth):
        return statements(depth - 1) if depth else len(tree_of("total = [1, (2, 3)]\n" * 300).body)

    def give_way(phase, info):
        """As a finaliser does, when a collection starts inside the parser."""
        time.sleep(0.0001)

    gc.callbacks.append(give_way)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(statements, range(12))) == [300] * 12
    finally:
        gc.callbacks.remove(give_way)
