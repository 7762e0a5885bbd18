"""A process that times its rows on request, one line of text each way.

It first lists its entries as [row, who] pairs. Then it answers `prepare ROW/WHO` with the first
call's time, `sample ROW/WHO` with a time, and `clear` by dropping what it had prepared.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any


@dataclass
class Contestant:
    process: subprocess.Popen[str]
    errors: IO[str]

    def __post_init__(self) -> None:
        self.entries: list[list[str]] = self.answer()

    def answer(self) -> Any:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            status = self.process.wait()
            self.errors.seek(0)
            sys.exit(f"{self.process.args!r} ended with status {status}:\n{self.errors.read()}")
        # Idle threads spin for a while, which would slow whoever is timed next.
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line)

    def ask(self, request: str) -> Any:
        self.process.send_signal(signal.SIGCONT)
        print(request, file=self.process.stdin, flush=True)
        return self.answer()


@contextmanager
def started(command: list[str], settings: dict[str, str]) -> Iterator[Contestant]:
    with (
        TemporaryFile("w+") as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | settings,
            text=True,
            process_group=0,  # the system then ends it, though stopped, if this process dies
        ) as process,
    ):
        try:
            yield Contestant(process, errors)
        finally:
            process.kill()
