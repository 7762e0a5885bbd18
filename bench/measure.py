"""Runs the contestants, one process at a time, and collects their times."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from data import Data

# Without this the peers return freed memory to the system and fault it in again on every call.
PEER_TUNING = {
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8000000000",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}


@dataclass
class Result:
    """One row's times in milliseconds."""

    ours: float
    first_call: float
    peers: dict[str, float] = field(default_factory=dict)
    copy: float | None = None
    # Whether each peer that compared its result with Sparsor's found the same.
    checks: dict[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Contest:
    programs: Path
    tensorflow_python: str
    data: Data

    def output(self, command: list[str], settings: dict[str, str]) -> str:
        environment = os.environ | settings | {"SPARSOR_BENCH_DATA": str(self.data.folder)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(
                f"{' '.join(command[:4])} failed with status {done.returncode}:\n{done.stderr}"
            )
        return done.stdout

    def native(
        self, program: str, rows: list[str], settings: dict[str, str]
    ) -> list[tuple[str, str, float, float]]:
        """The row, the contestant, the median and the first call's time, for each timing."""
        flags = [f"--benchmark_filter=^({'|'.join(rows)})/", "--benchmark_format=json"]
        output = self.output([str(self.programs / program), *flags], settings)
        timings = json.loads(output)["benchmarks"] if output else []
        return [
            (*timing["name"].split("/")[:2], timing["real_time"], timing["first_ms"])
            for timing in timings
            if timing["aggregate_name"] == "median"
        ]

    def time_sparsor(
        self, rows: list[str], threads: int | None = None, checked: bool = True
    ) -> dict[str, Result]:
        settings = {"SPARSOR_BENCH_THREADS": str(threads)} if threads else {}
        settings |= {} if checked else {"SPARSOR_BENCH_UNCHECKED": "1"}
        timings = self.native("sparsor_bench", rows, settings)
        return {row: Result(ms, first) for row, _, ms, first in timings}

    def time_all(self, rows: list[str]) -> dict[str, Result]:
        results = self.time_sparsor(rows)
        for program in ("native_peers", "libtorch_peer"):
            for row, who, ms, _ in self.native(program, list(results), PEER_TUNING):
                if who == "copy":
                    results[row].copy = ms
                else:
                    results[row].peers[who] = ms
        for peer in ("numpy", "scipy", "pydata", "torch", "tensorflow"):
            python = self.tensorflow_python if peer == "tensorflow" else sys.executable
            script = [python, "-B", str(Path(__file__).with_name("peer.py")), f"with_{peer}"]
            output = self.output([*script, str(self.data.folder), *results], PEER_TUNING)
            for line in map(json.loads, output.splitlines()):
                results[line["row"]].peers[line["who"]] = line["ms"]
                results[line["row"]].checks[line["who"]] = line["agrees"]
        return results
