"""What the package promises is in api/python.txt. FARFIELD_BLESS=1 writes that anew."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path

import farfield

PACKAGE = Path(farfield.__file__).parent
WHOLE = "summary status settings forces physical_forces observers routes settlements persons cohorts"
SCENARIO = """
observer = [{ id = "player", at = [0, 0] }]
settlement = [{ id = "mill", at = [0, 0], population = 9, members = ["miller"] }]
cohort = [{ id = "hands", place = "mill", count = 3 }]
route = [{ id = "beat", points = [[0, 0], [400, 0]] }]
force = [{ id = "guards", kind = "patrol", strength = 4, route = "beat" }]
"""


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def outline(body: list[ast.stmt], indent: str = "") -> Iterator[str]:
    """Signatures as they are written, which no version of Python or NumPy changes."""
    for node in body:
        if isinstance(node, ast.AnnAssign) and is_public(ast.unparse(node.target)):
            yield indent + ast.unparse(node)
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and is_public(node.name):
            marks = indent + "".join(f"@{ast.unparse(mark)} " for mark in node.decorator_list)
            if isinstance(node, ast.ClassDef):
                yield f"{marks}class {node.name}({', '.join(map(ast.unparse, node.bases))})"
                yield from outline(node.body, indent + "    ")
            else:
                result = ast.unparse(node.returns) if node.returns else "?"
                yield f"{marks}def {node.name}({ast.unparse(node.args)}) -> {result}"


def declarations() -> Iterator[str]:
    nodes = [node for file in sorted(PACKAGE.glob("[_e]*.py")) for node in ast.parse(file.read_text()).body]
    yield "# Aliases in the signatures"
    yield from outline([node for node in nodes if isinstance(node, ast.AnnAssign)])
    for name in farfield.__all__:
        (node,) = (node for node in nodes if getattr(node, "name", None) == name)
        yield f"\n# farfield.{name}"
        yield from outline([node])
    yield "\n# The stubs of farfield._native, which only the package itself may call"
    yield from outline(ast.parse((PACKAGE / "_native.pyi").read_text()).body)


def answers() -> Iterator[str]:
    world = farfield.World.parse(SCENARIO)
    world.advance(0)
    yield "\n# The keys of each topic's answer, which C and Godot get too"
    asked = {topic: world.query(topic) for topic in WHOLE.split()}
    asked |= {topic: world.query(topic, "guards") for topic in ["as_materialised", "explain"]}
    for topic, answer in asked.items():
        yield f"{topic}: {' '.join(answer[0] if isinstance(answer, list) else answer)}"
    yield f"\n# The keys of a sweep's row\n{' '.join(farfield.sweep(world, until=1)[0])}"


def test_the_package_is_as_promised(fixtures: Path) -> None:
    file, lines = fixtures.parent / "api/python.txt", "\n".join([*declarations(), *answers(), ""])
    if "FARFIELD_BLESS" in os.environ:
        file.write_text(lines)
    assert lines == file.read_text()
