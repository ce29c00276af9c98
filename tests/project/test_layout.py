"""What import-linter cannot say: no modules import each other, no name means two things, and every import is declared."""

import ast
import graphlib
import re
from collections import Counter
from importlib.metadata import packages_distributions

import grimp
from packaging.utils import canonicalize_name
from support import ROOT

from course.library import PACKAGES


def test_no_modules_import_each_other():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules)


def test_no_two_classes_have_one_name():
    trees = [ast.parse(path.read_bytes()) for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_package_that_is_imported_is_declared():
    lists = "".join((ROOT / name).read_text(encoding="utf-8") for name in ("requirements.txt", "requirements-dev.txt"))
    declared = set(map(canonicalize_name, re.findall(r"(?m)^[\w-]+", lists)))
    graph = grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)
    outside = {name: found for name, found in packages_distributions().items() if name in graph.modules - {*PACKAGES}}
    assert "nbgrader" in outside
    assert [name for name, found in outside.items() if not declared & set(map(canonicalize_name, found))] == []
