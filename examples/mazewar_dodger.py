#!/usr/bin/env python3
"""A Mazewar bot that steps out of a missile's way, fires at any rat ahead, and never faces a wall.

It runs the command that it is given, and plays through its pipes (docs/mazewar-programs.md):
    python3 examples/mazewar_dodger.py ./mazewar --headless dodger
With no command it plays through its own standard input and output, as mazearena wants:
    mazearena --entry me='python3 examples/mazewar_dodger.py' --entry easy mazewar
"""

from __future__ import annotations

import json
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any

Cell = tuple[int, int]
Json = dict[str, Any]
STEPS = {"n": (1, 0), "e": (0, 1), "s": (-1, 0), "w": (0, -1)}  # In the order of right turns.


def cell_of(thing: Json) -> Cell:
    return thing["x"], thing["y"]


def step(cell: Cell, direction: str) -> Cell:
    return cell[0] + STEPS[direction][0], cell[1] + STEPS[direction][1]


def line_of_fire(thing: Json, floor: set[Cell]) -> list[Cell]:
    """The cell of a rat or a missile, and those ahead of it up to the wall."""
    cells = [cell_of(thing)]
    while (ahead := step(cells[-1], thing["dir"])) in floor:
        cells.append(ahead)
    return cells


def way_out(start: Cell, passable: set[Cell], danger: set[Cell]) -> str | None:
    """The direction of the first step on the shortest walk out of danger."""
    queue = [(step(start, direction), direction) for direction in STEPS]
    unseen = passable - {start}
    for cell, first in queue:
        if cell in unseen:
            if cell not in danger:
                return first
            unseen.remove(cell)
            queue += [(step(cell, direction), first) for direction in STEPS]
    return None


def choose(world: Json, floor: set[Cell]) -> str:
    me, missiles = world["me"], world["missiles"]
    rats = {cell_of(rat) for rat in world["others"]}
    danger = {cell for missile in missiles for cell in line_of_fire(missile, floor)}
    passable = floor - rats - {cell_of(missile) for missile in missiles}
    if cell_of(me) in danger and (way := way_out(cell_of(me), passable, danger)):
        right_turns = ("nesw".index(way) - "nesw".index(me["dir"])) % 4
        return ["forward", "right", "back", "left"][right_turns]
    if world["missile"] is None and rats.intersection(line_of_fire(me, floor)):
        return "fire"
    return "left" if len(line_of_fire(me, floor)) == 1 else "wait"


def play(lines: IO[str], commands: IO[str]) -> None:
    floor: set[Cell] = set()
    sent = 0
    for line in lines:
        world = json.loads(line)
        for y, row in enumerate(world.get("maze", [])):
            floor |= {(x, y) for x, mark in enumerate(row) if mark == " "}
        # A line from before our last command is out of date, so wait for its result.
        if world["commands"] == sent:
            print(choose(world, floor), file=commands, flush=True)
            sent += 1


def main(command: list[str]) -> int:
    if not command:
        play(sys.stdin, sys.stdout)
        return 0
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as game:
        assert game.stdin and game.stdout
        play(game.stdout, game.stdin)
    return game.returncode


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            sys.exit(main(sys.argv[1:]))
    except OSError as error:
        sys.exit(f"mazewar_dodger: {error}")
