"""What the types must accept and refuse. mypy checks it, and reports an ignore that hides nothing."""

import farfield
from farfield.types import Command


def use(world: farfield.World) -> list[int]:
    order: Command = {"do": "order", "id": "supply", "steps": [{"to": "mill"}, {"wait": "5m"}]}
    misspelt: Command = {"do": "order", "id": "supply", "step": []}  # type: ignore
    world.submit_all([order, misspelt])
    return [fact["strength"] for fact in world.drain_facts() if fact["fact"] == "materialised"]
