"""Turns times into ratios, verdicts and Markdown tables."""

from measure import COPY, OURS, Results
from race import Entry

# This close to a plain copy of the same bytes, nothing can be much faster.
MACHINE_LIMIT = 1.15
LEAST_SPEEDUP = 1.7
MOST_GROWTH = 13
# A huge page, by which the last block of a result may be rounded up.
SLACK_MIB = 2


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *lines]
    )


def rival(entries: dict[str, Entry]) -> Entry:
    return min((entry for entry in entries.values() if entry.is_rival), key=lambda e: e.ms)


def ratio(entries: dict[str, Entry]) -> float:
    return rival(entries).ms / entries[OURS].ms


def is_confirmed(entries: dict[str, Entry]) -> bool:
    return {entry.agrees for entry in entries.values()} - {None} == {True}


def verdict(is_met: bool, ours: Entry | None = None, copy: Entry | None = None) -> str:
    if is_met:
        return "met"
    at_limit = ours and copy and ours.ms <= MACHINE_LIMIT * copy.ms
    return "at the copy's speed" if at_limit else "**missed**"


def comparison(results: Results) -> str:
    lines = []
    for row, entries in results.items():
        ours, best, copy = entries[OURS], rival(entries), entries.get(COPY)
        first = f" (first {number(ours.first_ms)})" if row.caches else ""
        aside = f" ({row.aside} {number(entries[row.aside].ms)})" if row.aside else ""
        differing = ", ".join(who for who, entry in entries.items() if entry.agrees is False)
        lines.append(
            [
                row.title,
                number(ours.ms) + first,
                f"{best.who} {number(best.ms)}{aside}",
                number(copy.ms) if copy else "",
                f"{ratio(entries):.2f}",
                f"{row.target:g}",
                verdict(ratio(entries) >= row.target, ours, copy)
                if is_confirmed(entries)
                else f"**differs from {differing or 'nothing that checks it'}**",
            ]
        )
    header = ["Row", "Sparsor, ms", "Fastest peer, ms", "Copy, ms", "Ratio", "Target", ""]
    return table(header, lines)


def memory(results: Results) -> str:
    lines = []
    for row, entries in results.items():
        if row.values_mib and (used := entries[OURS].first_mib) is not None:
            is_met = used <= row.values_mib + SLACK_MIB
            lines.append([row.title, f"{used:.1f}", f"{row.values_mib}", verdict(is_met)])
    return table(["Row", "Peak, MiB", "The values, MiB", ""], lines) if lines else ""


def threads(results: Results) -> str:
    lines = []
    for row, entries in results.items():
        one, two, copy = entries["one"], entries["two"], entries["copy"]
        times = [number(entry.ms) for entry in (one, two, copy)]
        gain = one.ms / two.ms
        lines.append([row.title, *times, f"{gain:.2f}", verdict(gain >= LEAST_SPEEDUP, two, copy)])
    header = ["Row", "One, ms", "Two, ms", "Copy, ms", "Speed-up", f"Target {LEAST_SPEEDUP}"]
    return table(header, lines)


def growth(results: Results) -> str:
    lines = []
    for row, entries in results.items():
        usual, tenfold = entries["usual"].ms, entries["tenfold"].ms
        bare = [number(entries[side].ms) for side in entries if side.startswith("bare")]
        scores = [f"{tenfold / usual:.1f}", verdict(tenfold / usual <= MOST_GROWTH)]
        lines.append([row.title, number(usual), number(tenfold), " to ".join(bare), *scores])
    header = ["Row", "N, ms", "10 N, ms", "Bare, ms", "Times as long", f"Target {MOST_GROWTH}"]
    return table(header, lines)
