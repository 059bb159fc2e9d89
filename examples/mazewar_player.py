#!/usr/bin/env python3
"""A Mazewar player, written from docs/mazewar-protocol.md, to which the section numbers refer.

It needs only the standard library, and plays in the default maze. Of the optional sections it has
only the repeats of 17. It takes the moves of `mazewar --headless`, and prints its main fields:
    printf 'forward\\nfire\\n' | python3 examples/mazewar_player.py ann 12 6 n
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import re
import select
import signal
import socket
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from ipaddress import IPv4Address
from struct import Struct
from struct import error as Truncated

# The maze (section 2)

MAZE = """\
********************************
*           *        *         *
* *** ***** * ****** * *** *** *
* *   *          *       * *   *
*   *** **** ***   ***** *   * *
* ***** **** *** ******* ***** *
*                              *
*** ***** ******** ****** **** *
*   *       *        *       * *
* *** ***** * ****** * ***** * *
*     *   *      *       *     *
* *** * * ****** * ***** * *** *
*   *   *      *   *     *   * *
* * ********** ***** ******* * *
*                              *
********************************
"""
Cell = tuple[int, int]
FLOOR = {(x, y) for y, row in enumerate(MAZE.split("\n")) for x, c in enumerate(row) if c == " "}
FINGERPRINT = reduce(lambda h, byte: (h ^ byte) * 0x01000193 % 2**32, MAZE.encode(), 0x811C9DC5)
COMPASS = {"n": (1, 0), "e": (0, 1), "s": (-1, 0), "w": (0, -1)}  # In the order of their codes.


def ahead(cell: Cell, direction: int) -> Cell:
    dx, dy = COMPASS["nesw"[direction % 4]]
    return cell[0] + dx, cell[1] + dy


def nearest_free(start: Cell, taken: Container[Cell]) -> Cell:
    """Searches breadth first. The maze has more cells than we keep peers, so one is free."""
    queue = [start]
    for cell in queue:
        if cell not in taken:
            break
        queue += sorted(({ahead(cell, way) for way in range(4)} & FLOOR) - set(queue))
    return cell


# The datagram (section 3)

PREFIX = Struct(">3sBI")  # MZW, version, id: the same in every version.
BODY = Struct(">IIiBBBBB")  # Sequence, maze, score, x, y, direction, flags, name length.
LEAVING, LOSS, REPEATING = 0x01, 0x02, 0x40
JOIN, SHOT, CLAIM, VERDICT = 1, 2, 3, 4
LAYOUT = {JOIN: Struct(">Q"), SHOT: Struct(">IBBBH"), CLAIM: Struct(">II"), VERDICT: Struct(">II")}
MOST = {JOIN: 1, SHOT: 8, CLAIM: 64, VERDICT: 32}
BANNED_IN_NAMES = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
Records = dict[int, list[tuple[int, ...]]]  # The fields of each record, by type.


@dataclass
class State:
    id: int
    name: str
    cell: Cell
    direction: int
    sequence: int = 0
    maze: int = FINGERPRINT
    score: int = 0
    flags: int = 0
    records: Records = field(default_factory=lambda: defaultdict(list))

    def rank(self) -> tuple[int, int]:
        """Lower ranks first: settled players, then newcomers by ticket (section 5)."""
        return self.records[JOIN][0][0] if self.records[JOIN] else -1, self.id

    def encode(self) -> bytes:
        name = self.name.encode()
        rat = *self.cell, self.direction
        data = PREFIX.pack(b"MZW", 1, self.id)
        data += BODY.pack(self.sequence, self.maze, self.score, *rat, self.flags, len(name)) + name
        for kind, layout in LAYOUT.items():
            for fields in self.records[kind]:
                data += bytes([kind, layout.size]) + layout.pack(*fields)
        return data


def parse_name(raw: bytes) -> str:
    if not 1 <= len(raw) <= 32 or BANNED_IN_NAMES.search(raw.decode()):
        raise ValueError("a name is 1 to 32 bytes of UTF-8 with no control characters")
    return raw.decode()


def decode(sender: int, data: bytes) -> State:
    """Raises ValueError or Truncated if a version 1 datagram breaks section 3."""
    sequence, maze, score, x, y, direction, flags, length = BODY.unpack_from(data, PREFIX.size)
    name, rest = split(data[PREFIX.size + BODY.size :], length)
    state = State(sender, parse_name(name), (x, y), direction, sequence, maze, score, flags)
    while rest:
        (kind, length), rest = split(rest, 2)
        value, rest = split(rest, length)
        if kind in LAYOUT:  # Other types, and extra bytes, are extensions (section 10).
            state.records[kind].append(LAYOUT[kind].unpack_from(value))
    poses = [(x, y, direction), *(shot[1:4] for shot in state.records[SHOT])]
    if sender == 0 or any(x > 31 or y > 15 or direction > 3 for x, y, direction in poses):
        raise ValueError("a field is out of range")
    if len(data) > 1200 or any(len(state.records[kind]) > most for kind, most in MOST.items()):
        raise ValueError("too long")
    return state


def split(data: bytes, length: int) -> tuple[bytes, bytes]:
    if len(data) < length:
        raise Truncated
    return data[:length], data[length:]


# The protocol (sections 4 to 9). It does no I/O and reads no clock: `now` is in seconds.

JOINING, LAGGING, SILENT, FORGOTTEN = 0.5, 2.0, 5.0, 30.0
FLAG_FOR, FLAG_MEMORY, DRAIN_TIME, PROBE = 0.6, 1.4, 1.2, 4.0
TIME_IN_CELL, LISTED_AFTER_WALL, REMEMBER_TRAIL = 0.2, 1.0, 1.0
SEATS, MAX_PEERS, MAX_DEPARTED, MAX_STRANGERS, MAX_TRAIL, MAX_AWARDS = 64, 127, 256, 16, 64, 4096
NEVER = -math.inf


class Missile:
    def __init__(self, origin: Cell, direction: int, fired: float) -> None:
        self.origin, self.direction, self.fired = origin, direction, fired
        self.claimed = False
        self.path: list[Cell] = []
        cell = origin
        while (cell := ahead(cell, direction)) in FLOOR:
            self.path.append(cell)

    def step_at(self, when: float) -> int:
        return math.floor((when - self.fired) / TIME_IN_CELL)

    def has_expired(self, now: float) -> bool:
        return self.step_at(now - LISTED_AFTER_WALL) >= len(self.path)

    def crossed(self, cell: Cell, since: float, until: float) -> bool:
        return cell in self.path[max(self.step_at(since), 0) : max(self.step_at(until) + 1, 0)]


@dataclass
class Peer:
    state: State
    heard: float  # For a departed player, when it departed.
    missiles: dict[int, Missile]


class Player:
    def __init__(self, me: State, ticket: int, now: float, tell: Callable[[str], None]) -> None:
        self.me, self.tell = me, tell
        me.records[JOIN] = [(ticket,)]
        self.started = self.entered_cell = self.changed_at = now
        self.sent_at = self.saw_loss_at = self.round_ends = self.repeats_end = NEVER
        self.unsent_change, self.owes_answer = True, False
        self.shots = self.tags = self.tagged = 0
        self.peers: dict[int, Peer] = {}
        self.departed: dict[int, Peer] = {}
        self.strangers: set[int] = set()
        self.trail: deque[tuple[Cell, float, float]] = deque(maxlen=MAX_TRAIL)  # Cell, from, to.
        self.missiles: dict[int, Missile] = {}  # Ours that are still listed, by number.
        self.victims: dict[int, int] = {}  # By missile number.
        self.forgotten_up_to = 0
        self.claims: deque[tuple[int, ...]] = deque(maxlen=MOST[CLAIM])  # Shooter, number.
        self.verdicts: list[tuple[int, ...]] = []  # Victim, number.

    def turn(self, rights: int, now: float) -> None:
        self.me.direction = (self.me.direction + rights) % 4
        self.changed(now)

    def step(self, rights: int, now: float) -> None:
        cell = ahead(self.me.cell, self.me.direction + rights)
        if cell in FLOOR - self.taken():
            self.move(cell, now)
            self.check_hits(now)

    def fire(self, now: float) -> None:
        if self.missile_cell(now) is None:
            self.shots += 1
            missile = Missile(self.me.cell, self.me.direction, now)
            if missile.path:
                self.missiles[self.shots] = missile
            self.changed(now)

    def missile_cell(self, now: float) -> Cell | None:
        flying = (m for m in self.missiles.values() if m.step_at(now) < len(m.path))
        return next((m.path[m.step_at(now)] for m in flying), None)

    def taken(self) -> set[Cell]:
        return {peer.state.cell for peer in self.peers.values()}

    def seniors(self) -> list[State]:
        return [peer.state for peer in self.peers.values() if peer.state.rank() < self.me.rank()]

    def has_no_seat(self) -> bool:
        return bool(self.me.records[JOIN]) and len(self.seniors()) >= SEATS

    def move(self, cell: Cell, now: float) -> None:
        self.trail.append((self.me.cell, self.entered_cell, now))
        self.me.cell, self.entered_cell = cell, now
        self.changed(now)

    def changed(self, now: float) -> None:
        self.me.score = 11 * self.tags - 5 * self.tagged - self.shots
        self.unsent_change, self.changed_at = True, now

    def receive(self, data: bytes, now: float) -> None:
        """The steps of section 4, in order."""
        if len(data) < PREFIX.size or not data.startswith(b"MZW"):
            return
        _, version, sender = PREFIX.unpack_from(data)
        if version != 1:
            return self.report_stranger(sender, f"{sender:08x} speaks version {version}")
        try:
            state = decode(sender, data)
        except (ValueError, Truncated):
            return
        if state.maze != FINGERPRINT:
            return self.report_stranger(sender, f"{state.name} is in another maze")
        if not FLOOR >= {state.cell, *((x, y) for _, x, y, _, _ in state.records[SHOT])}:
            return
        if sender == self.me.id or (sender not in self.peers and len(self.peers) >= MAX_PEERS):
            return
        known = self.peers.get(sender) or self.departed.get(sender)
        advance = (state.sequence - known.state.sequence) % 2**32 if known else 1
        if not 0 < advance < 2**31:
            return
        if state.flags & LOSS:
            self.extend_round(now)
        if state.flags & REPEATING:
            self.repeats_end = max(self.repeats_end, now)
        if known and advance > 1:
            self.note_loss(known.heard, now)
        self.accept(state, known.missiles if known else {}, now)

    def report_stranger(self, sender: int, why: str) -> None:
        if sender not in self.strangers and len(self.strangers) < MAX_STRANGERS:
            self.strangers.add(sender)
            self.tell(why)

    def accept(self, state: State, listed_before: dict[int, Missile], now: float) -> None:
        self.departed.pop(state.id, None)
        peer = self.peers[state.id] = Peer(state, now, {})
        for number, x, y, direction, age in state.records[SHOT]:
            missile = peer.missiles[number] = Missile((x, y), direction, now - age / 1000)
            if old := listed_before.get(number):  # The least delayed news is the truest.
                missile.fired, missile.claimed = min(missile.fired, old.fired), old.claimed
        for shooter, number in state.records[CLAIM]:
            if shooter == self.me.id:
                self.judge(state, number, now)
            elif shooter in self.peers and number in self.peers[shooter].missiles:
                self.peers[shooter].missiles[number].claimed = True
        for victim, number in state.records[VERDICT]:
            if (state.id, number) in self.claims:
                self.claims.remove((state.id, number))
                if victim == self.me.id:
                    self.tagged += 1
                    self.changed(now)
        self.owes_answer |= bool(state.records[JOIN])
        if state.flags & LEAVING:
            self.depart(state.id, now)
        if any(senior.cell == self.me.cell for senior in self.seniors()):
            self.move(nearest_free(self.me.cell, self.taken()), now)
        self.check_hits(now)

    def judge(self, claimant: State, number: int, now: float) -> None:
        """The first claim on a missile wins it, and every claim is told who won (section 7)."""
        if self.forgotten_up_to < number <= self.shots and number not in self.victims:
            self.victims[number] = claimant.id
            self.missiles.pop(number, None)
            self.tags += 1
            self.changed(now)
            self.tell(f"you tagged {claimant.name}")
        verdict = self.victims.get(number, 0), number
        if verdict not in self.verdicts and len(self.verdicts) < MOST[VERDICT]:
            self.verdicts.append(verdict)
        self.owes_answer = True
        if len(self.victims) > MAX_AWARDS:
            self.forgotten_up_to = min(self.victims)
            del self.victims[self.forgotten_up_to]

    def check_hits(self, now: float) -> None:
        # News of a missile can be late, so where the rat has just been counts too.
        stays = [stay for stay in self.trail if now - stay[2] < REMEMBER_TRAIL]
        stays.append((self.me.cell, self.entered_cell, now))
        for shooter, peer in self.peers.items():
            for number, missile in peer.missiles.items():
                can_hit = not missile.claimed and not missile.has_expired(now)
                if can_hit and any(missile.crossed(*stay) for stay in stays):
                    missile.claimed = True
                    if (shooter, number) not in self.claims:
                        self.claims.append((shooter, number))
                    self.tell(f"{peer.state.name} tagged you")
                    return self.reappear(now)

    def reappear(self, now: float) -> None:
        cell = random.choice(list(FLOOR - self.taken() - {self.me.cell}))
        self.me.direction = random.choice([way for way in range(4) if ahead(cell, way) in FLOOR])
        self.move(cell, now)
        self.trail.clear()

    def depart(self, player: int, now: float) -> None:
        self.departed[player] = self.peers.pop(player)
        self.departed[player].heard = now
        if len(self.departed) > MAX_DEPARTED:
            del self.departed[next(iter(self.departed))]

    def run_timers(self, now: float) -> None:
        if self.me.records[JOIN] and now - self.started >= JOINING:
            self.me.records[JOIN] = []
            self.changed(now)
        for player, peer in list(self.peers.items()):
            if now - peer.heard >= LAGGING:
                self.note_loss(peer.heard, now)
            if now - peer.heard >= SILENT:
                self.depart(player, now)
        self.departed = {i: p for i, p in self.departed.items() if now - p.heard < FORGOTTEN}
        for number, missile in list(self.missiles.items()):
            if missile.has_expired(now):
                del self.missiles[number]
        self.check_hits(now)

    def extend_round(self, now: float) -> None:
        self.round_ends = self.repeats_end = now + FLAG_MEMORY

    def note_loss(self, last_heard: float, now: float) -> None:
        """A loss that repeats may have caused calls for no more of them."""
        if last_heard >= self.repeats_end + DRAIN_TIME or now >= self.repeats_end + PROBE:
            self.saw_loss_at = now
            self.extend_round(now)

    def claims_to_send(self) -> list[tuple[int, ...]]:
        return [claim for claim in self.claims if claim[0] in self.peers]

    def is_due(self, now: float) -> bool:
        """The gaps of sections 8 and 17."""
        repeating = now < self.round_ends
        rows = [
            (0.010, self.unsent_change),
            (0.050, self.me.records[JOIN] or self.claims_to_send() or self.owes_answer),
            (0.050, repeating and self.sent_at - self.changed_at < 0.400),
            (0.200, repeating),
            (0.400, now < self.repeats_end + PROBE),
            (1.000, True),
        ]
        return any(applies and now - self.sent_at >= gap for gap, applies in rows)

    def next_datagram(self, now: float, flags: int = 0) -> bytes:
        me = self.me
        me.sequence = (me.sequence + 1) % 2**32
        me.flags = flags | (LOSS if now - self.saw_loss_at < FLAG_FOR else 0)
        if me.flags & LOSS:
            self.extend_round(now)
        me.flags |= REPEATING if now < self.round_ends else 0
        me.records[SHOT] = [
            (number, *missile.origin, missile.direction, int((now - missile.fired) * 1000))
            for number, missile in self.missiles.items()
        ]
        me.records[CLAIM] = self.claims_to_send()
        me.records[VERDICT], self.verdicts = self.verdicts, []
        self.sent_at, self.unsent_change, self.owes_answer = now, False, False
        return me.encode()


# Input and output

COMMANDS: dict[str, Callable[[Player, float], None]] = {
    "forward": lambda player, now: player.step(0, now),
    "back": lambda player, now: player.step(2, now),
    "right": lambda player, now: player.turn(1, now),
    "about": lambda player, now: player.turn(2, now),
    "left": lambda player, now: player.turn(3, now),
    "fire": Player.fire,
}
TICK = 0.005  # Finer than any timer, so the loop need not work out which comes next.


def tell(message: str) -> None:
    print(f"mazewar_player: {message}", file=sys.stderr)


def view(player: Player, now: float) -> str:
    def rat(state: State, cell: Cell) -> dict[str, object]:
        facing = "nesw"[state.direction]
        return {"name": state.name, "x": cell[0], "y": cell[1], "dir": facing, "score": state.score}

    shown = {player.me.cell: player.me}  # Never two rats in one cell (section 6).
    for state in sorted((peer.state for peer in player.peers.values()), key=State.rank):
        clash = state.cell in shown
        shown[nearest_free(state.cell, {*shown, *player.taken()}) if clash else state.cell] = state
    me = rat(shown.pop(player.me.cell), player.me.cell)
    me.update(shots=player.shots, tags=player.tags, tagged=player.tagged)
    others = [rat(shown[cell], cell) for cell in sorted(shown, key=lambda cell: shown[cell].name)]
    cell = player.missile_cell(now)
    line = {"me": me, "others": others, "missile": cell and {"x": cell[0], "y": cell[1]}}
    return json.dumps(line, separators=(",", ":"))


def play(player: Player, sock: socket.socket, group: tuple[str, int]) -> int:
    def send(datagram: bytes) -> None:
        with suppress(OSError):  # To the protocol this is one more lost datagram.
            sock.sendto(datagram, group)

    status, printed, typed = 0, "", b""
    try:
        while not player.has_no_seat():
            now = time.monotonic()
            player.run_timers(now)
            if player.is_due(now):
                send(player.next_datagram(now))
            if (line := view(player, now)) != printed:
                print(printed := line, flush=True)
            if b"\n" in typed:  # One command a turn, so that the result of each is printed.
                word, typed = typed.split(b"\n", 1)
                if (command := word.decode(errors="replace").strip()) == "quit":
                    return status
                if command in COMMANDS:
                    COMMANDS[command](player, now)
                elif command:
                    tell(f"unknown command {command!r}")
                    status = 1
                continue
            ready, _, _ = select.select([sock, sys.stdin], [], [], TICK)
            if sock in ready:  # One byte over the limit is enough to tell that it is too long.
                player.receive(sock.recv(1201), time.monotonic())
            if sys.stdin in ready:
                typed += os.read(sys.stdin.fileno(), 4096) or b"\nquit\n"
        tell("the game is full")
        return 1
    finally:
        for datagram in [player.next_datagram(time.monotonic(), LEAVING)] * 3:
            send(datagram)


def main() -> int:
    parser = argparse.ArgumentParser(description="Play Mazewar through pipes.")
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("x", metavar="X", type=int)
    parser.add_argument("y", metavar="Y", type=int)
    parser.add_argument("direction", metavar="DIR", choices=list(COMPASS))
    parser.add_argument("--group", type=IPv4Address, default="224.1.1.1")
    parser.add_argument("--port", type=int, default=5244)
    parser.add_argument("--ttl", type=int, default=1)
    parser.add_argument("--interface", metavar="ADDRESS", type=IPv4Address, default="0.0.0.0")
    args = parser.parse_args()
    try:
        name = parse_name(os.fsencode(args.name))
    except ValueError as error:
        parser.error(f"NAME: {error}")
    if (args.x, args.y) not in FLOOR:
        parser.error(f"{args.x} {args.y} is not a floor cell")
    if not (args.group.is_multicast and 0 < args.port < 2**16 and 0 <= args.ttl < 256):
        parser.error("--group is a multicast address, --port is 1 to 65535 and --ttl is 0 to 255")
    for stop in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:  # Unwind, and so say LEAVING.
        signal.signal(stop, lambda number, _: sys.exit(128 + number))

    player_id = random.SystemRandom().randrange(1, 2**32)
    me = State(player_id, name, (args.x, args.y), "nesw".index(args.direction))
    group, interface = (str(args.group), args.port), args.interface.packed
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sock:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(group)
        sock.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, args.group.packed + interface)
        sock.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, interface)
        sock.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, args.ttl)
        return play(Player(me, time.time_ns() // 1000, time.monotonic(), tell), sock, group)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"mazewar_player: {error}")
