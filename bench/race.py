"""Times the contestants of one row in turns, so that a busy spell of the machine hits them all."""

import statistics
import time
from dataclasses import dataclass, field

from contestant import Contestant

LEAST_ROUNDS, MOST_ROUNDS = 7, 25
# A rival this much slower than the best one, twice, is not timed again.
HOPELESS = 3


@dataclass
class Entry:
    """One contestant in one row."""

    contestant: Contestant
    row: str
    who: str
    is_rival: bool = False
    samples: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        first = self.contestant.ask(f"prepare {self.row}/{self.who}")
        # It is infinite for a peer that has no such call.
        self.first_ms: float = first["ms"]
        # How far the first call raised the resident memory.
        self.first_mib: float | None = first.get("mib")
        # Whether its result is Sparsor's, if it compared them.
        self.agrees: bool | None = first.get("agrees")

    @property
    def ms(self) -> float:
        return statistics.median(self.samples)

    def sample(self) -> None:
        self.samples.append(self.contestant.ask(f"sample {self.row}/{self.who}")["ms"])


def race(entries: list[Entry], seconds: float = 4) -> None:
    running, deadline = entries, time.monotonic() + seconds
    for done in range(1, MOST_ROUNDS + 1):
        for entry in running:
            entry.sample()
        best = min((entry.ms for entry in running if entry.is_rival), default=0)
        if done > 1:
            running = [e for e in running if not e.is_rival or min(e.samples) <= HOPELESS * best]
        if done >= LEAST_ROUNDS and time.monotonic() > deadline:
            break
    for entry in entries:
        entry.contestant.ask("clear")
