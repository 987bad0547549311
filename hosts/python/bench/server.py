"""A server's frame, which fixtures/hosts/README.md describes. Its one argument is the scenario."""

import math
import sys
import time

import numpy as np

import farfield

world = farfield.World.open(sys.argv[1], record=True)
players = np.arange(20, dtype=np.uint64)
homes = np.array([[1000.0 * (p % 5) + 1000, 0, 1200 * (p // 5) + 1200] for p in range(20)])
east = np.array([1.0, 0, 0])
driven: dict[str, tuple[int, list[float]]] = {}
forces, tokens, starts, best = world.numbers([]), np.zeros(0), np.zeros((0, 3)), math.inf
for turn in range(11):
    start = time.perf_counter()
    for frame in range(turn * 2000, (turn + 1) * 2000):
        moved = abs(frame % 2000 - 1000) / 25
        shift, headings = moved * east, np.full(len(forces), moved)
        world.frame(players, homes + shift, forces, starts + shift, headings=headings, tokens=tokens)
        world.advance(frame * 1000 // 30)
        facts = world.drain_facts()
        for fact in facts:
            if fact["fact"] == "materialised":
                driven[fact["id"]] = fact["token"], fact["at"]
            elif fact["fact"] == "dematerialised":
                del driven[fact["id"]]
        if facts:
            forces = world.numbers(driven)
            tokens = np.array([token for token, _ in driven.values()])
            starts = np.array([at for _, at in driven.values()]).reshape(-1, 3)
    if turn > 0:
        best = min(best, (time.perf_counter() - start) * 1e6 / 2000)
print(f"{best:.1f} {len(driven)} {world.checksum()}")
