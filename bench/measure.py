"""The three contests: against the peers, one thread against two, and ten times the size."""

import sys
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path

from contestant import Contestant, started
from data import Data
from race import Entry, race
from rows import Row

OURS, COPY, BARE = "Sparsor", "copy", "bare"
# Without this the peers return freed memory to the system and fault it in again on every call.
PEER_TUNING = {"GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8000000000"}

# For each row, its entries by name.
type Results = dict[Row, dict[str, Entry]]


@dataclass(frozen=True)
class Contest:
    programs: Path
    tensorflow_python: str
    data: Data

    def native(self, program: str, **settings: str) -> AbstractContextManager[Contestant]:
        folder = {"SPARSOR_BENCH_DATA": str(self.data.folder)}
        return started([str(self.programs / program)], folder | settings)

    def python(self, peer: str) -> AbstractContextManager[Contestant]:
        python = self.tensorflow_python if peer == "tensorflow" else sys.executable
        script = Path(__file__).with_name("peer.py")
        return started([python, "-B", str(script), peer, str(self.data.folder)], PEER_TUNING)

    def against_peers(self, rows: list[Row]) -> Results:
        # Sparsor comes first, since the Python peers check the results that it writes.
        starts = [self.native("sparsor_bench", SPARSOR_BENCH_RESULTS="1")]
        starts += [self.native(name, **PEER_TUNING) for name in ("native_peers", "libtorch_peer")]
        starts += map(self.python, ("numpy", "scipy", "pydata", "torch", "tensorflow"))
        results: Results = {}
        with ExitStack() as stack:
            contestants = [stack.enter_context(start) for start in starts]
            for row in rows:
                results[row] = {
                    who: Entry(contestant, name, who, is_rival=who not in (OURS, COPY, row.aside))
                    for contestant in contestants
                    for name, who in contestant.entries
                    if name == row.name and who != BARE
                }
                for path in self.data.folder.glob("result.*"):
                    path.unlink()  # before the system starts to write it to the disk
                race([*results[row].values()])
        return results

    def by_threads(self, rows: list[Row]) -> Results:
        with (
            self.native("sparsor_bench", SPARSOR_BENCH_THREADS="1") as one,
            self.native("sparsor_bench", SPARSOR_BENCH_THREADS="2") as two,
            self.native("native_peers", OMP_NUM_THREADS="2") as peers,
        ):
            return side_by_side(rows, one=(one, OURS), two=(two, OURS), copy=(peers, COPY))

    def by_size(self, rows: list[Row], large: Data) -> Results:
        cold = {"SPARSOR_BENCH_COLD": "1"}
        tenfold = cold | {"SPARSOR_BENCH_DATA": str(large.folder)}
        with (
            self.native("sparsor_bench", **cold) as ours,
            self.native("sparsor_bench", **tenfold) as ours_tenfold,
            self.native("native_peers", **cold) as plain,
            self.native("native_peers", **tenfold) as plain_tenfold,
        ):
            return side_by_side(
                rows,
                usual=(ours, OURS),
                tenfold=(ours_tenfold, OURS),
                bare=(plain, BARE),
                bare_tenfold=(plain_tenfold, BARE),
            )


def side_by_side(rows: list[Row], **sides: tuple[Contestant, str]) -> Results:
    results: Results = {}
    for row in rows:
        results[row] = {
            side: Entry(by, row.name, who)
            for side, (by, who) in sides.items()
            if [row.name, who] in by.entries
        }
        race([*results[row].values()])
    return results
