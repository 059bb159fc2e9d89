#!/usr/bin/env python3
"""A Gold Chase bot. It walks to the nearest gold, and with the real gold to the nearest exit.

    goldchase_bot.py ./goldchase --headless --bots 1 --strength easy
    goldchase_bot.py ssh -T -p 2222 mybot@host
    mazearena --entry me='python3 goldchase_bot.py' --entry easy goldchase

The arguments are a command that speaks the headless protocol (docs/goldchase-programs.md).
With none, the bot speaks it on its own standard input and output, as mazearena wants.
It exits 0 once it has won, and 1 if it cannot.
"""

from __future__ import annotations

import json
import sys
from collections import deque
from typing import IO, Any

Cell = tuple[int, int]
STEPS = {"left": (-1, 0), "down": (0, 1), "up": (0, -1), "right": (1, 0)}


class Bot:
    def __init__(self, start: dict[str, Any]) -> None:
        rows = start["walls"]
        self.me, self.has_rounds = start["me"], start["rounds"]
        self.cells = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
        # The moves that are planned, the next one last. None if a new plan is needed.
        self.route: list[str] | None = None
        self.load(start)

    def load(self, board: dict[str, Any]) -> None:
        self.gold = {(x, y) for x, y in board["gold"]}
        self.here = next((p["x"], p["y"]) for p in board["players"] if p["number"] == self.me)
        self.is_carrying = board["carrier"] == self.me

    def update(self, line: dict[str, Any]) -> None:
        """Keeps the picture of the board true."""
        event = line["event"]
        if event == "board":
            self.load(line)
        elif event == "found":
            self.gold.discard((line["x"], line["y"]))
        elif event == "left" and line["dropped"]:
            self.gold.add((line["dropped"][0], line["dropped"][1]))
        elif event == "stole":
            self.is_carrying = line["number"] == self.me
        elif event == "reply":
            self.here = (line["x"], line["y"])
            self.is_carrying |= line["result"] in ("real_gold", "stole")
            if line["result"].endswith("_gold"):
                self.gold.discard(self.here)
        # A plain step, ours or a rival's, is no reason to search the map again.
        if line.get("result", event) not in ("moved", "waited"):
            self.route = None

    def find_route(self) -> list[str]:
        """A shortest way to the goal, by breadth-first search. It is empty if there is none."""
        queue, came_by = deque([self.here]), dict[Cell, tuple[Cell, str]]()
        while queue:
            x, y = at = queue.popleft()
            for command, (dx, dy) in STEPS.items():
                cell = (x + dx, y + dy)
                if cell not in self.cells if self.is_carrying else cell in self.gold:
                    route = [command]
                    while at != self.here:
                        at, command = came_by[at]
                        route.append(command)
                    return route
                if cell not in came_by and self.cells.get(cell) == " ":
                    came_by[cell] = (at, command)
                    queue.append(cell)
        return []

    def next_move(self) -> str | None:
        if self.route is None:
            self.route = self.find_route()
        return self.route.pop() if self.route else None


def play(lines: IO[str], commands: IO[str]) -> bool:
    start = lines.readline()
    if not start:
        return False
    bot, is_awaiting_reply = Bot(json.loads(start)), False
    while True:
        if not is_awaiting_reply:
            move = bot.next_move()
            if not move and not bot.has_rounds:
                return False
            print(move or "wait", file=commands, flush=True)
            is_awaiting_reply = True
        if not (text := lines.readline()):
            return False
        line = json.loads(text)
        if line.get("result") == "won":
            return True
        is_awaiting_reply &= line["event"] != "reply"
        bot.update(line)


def main() -> int:
    if not (command := sys.argv[1:]):
        return 0 if play(sys.stdin, sys.stdout) else 1
    import subprocess  # Only here, because the arena starts a bot afresh for every game.

    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as game:
        assert game.stdin and game.stdout
        has_won = play(game.stdout, game.stdin)
    print("won" if has_won else "lost")
    return 0 if has_won else 1


if __name__ == "__main__":
    sys.exit(main())
