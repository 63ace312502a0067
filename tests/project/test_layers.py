"""Imports point only one way and form no cycle, and derivations use only the public API."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import bayes_sym

ROOT = Path(__file__).parents[2]
LAYERS = [
    *("runtime", "io", "core", "printing", "distributions", "parsing", "kernel", "tactics", "numeric", "algebra"),
    *("verification", "inference", "authoring", "grading", "documents", "reports"),
    *("api", "__init__", "web", "cli", "__main__", "pytest_plugin"),
]
MODULES = sorted(path.relative_to(ROOT) for path in (ROOT / "bayes_sym").rglob("*.py"))


def iterate_imports(path):
    """Yield every dotted name that the file imports, inside functions too."""
    for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.parts[: -node.level] if node.level else ()
            yield from (".".join(filter(None, (*package, node.module, alias.name))) for alias in node.names)


def get_layer_index(name):
    if name in ("derivations", "templates", "__version__"):
        return 0
    return LAYERS.index(name if name in LAYERS else "api")


@pytest.mark.slow
def test_each_layer_imports_only_those_before_it():
    violations = [
        f"{path} imports {name}"
        for path in MODULES
        for name in iterate_imports(path)
        if name.startswith("bayes_sym.")
        and get_layer_index(name.split(".")[1]) > LAYERS.index(path.parts[1].removesuffix(".py"))
    ]
    assert not violations


def find_import_cycle(imported_names):
    """Return a cycle among the modules in `imported_names`, a mapping from each to the dotted names that it imports."""
    graph = {
        module: {name if name in imported_names else name.rpartition(".")[0] for name in names} - {module}
        for module, names in imported_names.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_the_cycle_search_finds_a_cycle():
    assert set(find_import_cycle({"p.a": ["p.b.function"], "p.b": ["p.a"]})) == {"p.a", "p.b"}
    assert find_import_cycle({"p.a": ["p.b.function"], "p.b": ["os"]}) is None


@pytest.mark.slow
def test_no_modules_import_each_other_in_a_cycle():
    names = {path: ".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in MODULES}
    assert find_import_cycle({name: list(iterate_imports(path)) for path, name in names.items()}) is None


@pytest.mark.slow
@pytest.mark.parametrize(("library", "layers"), [("sympy", {"algebra"}), ("jinja2", {"reports"})])
def test_a_library_stays_in_its_layer(library, layers):
    assert {
        path.parts[1] for path in MODULES for name in iterate_imports(path) if name.split(".")[0] == library
    } == layers


def test_no_subpackage_hides_a_public_name():
    assert not set(bayes_sym.__all__) & set(LAYERS)


def test_the_bundled_derivations_use_the_public_names_alone():
    files = [path.relative_to(ROOT) for path in (ROOT / "derivations").glob("*.py")]
    imported_names = {name for path in files for name in iterate_imports(path) if name.startswith("bayes_sym.")}
    assert imported_names
    assert imported_names <= {f"bayes_sym.{name}" for name in bayes_sym.__all__}
