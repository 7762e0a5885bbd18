"""Turns times into ratios, verdicts and Markdown tables."""

from measure import Result
from rows import Row

# This close to a plain copy of the same bytes, nothing can be much faster.
MACHINE_LIMIT = 1.15
LEAST_SPEEDUP = 1.7
MOST_GROWTH = 13


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *lines]
    )


def rival(row: Row, results: dict[str, Result]) -> tuple[str, float]:
    """The fastest peer that counts, and its time."""
    if row.against:
        return "Sparsor's solve", results[row.against].ours
    peers = results[row.name].peers
    who = min((who for who in peers if who != row.aside), key=peers.__getitem__)
    return who, peers[who]


def ratio(row: Row, results: dict[str, Result]) -> float:
    return rival(row, results)[1] / results[row.name].ours


def is_confirmed(result: Result) -> bool:
    return bool(result.checks) and all(result.checks.values())


def verdict(row: Row, results: dict[str, Result]) -> str:
    result = results[row.name]
    if not is_confirmed(result):
        return "**differs from " + ", ".join(w for w, ok in result.checks.items() if not ok) + "**"
    if ratio(row, results) >= row.target:
        return "met"
    at_limit = result.copy is not None and result.ours <= MACHINE_LIMIT * result.copy
    return "at the copy's speed" if at_limit else "**missed**"


def comparison(rows: list[Row], results: dict[str, Result]) -> str:
    lines = []
    for row in rows:
        result = results[row.name]
        who, ms = rival(row, results)
        ours = number(result.ours) + (f" (first {number(result.first_call)})" if row.caches else "")
        aside = (
            f" ({row.aside} {number(result.peers[row.aside])})" if row.aside in result.peers else ""
        )
        copy = number(result.copy) if result.copy else ""
        scores = [f"{ratio(row, results):.2f}", f"{row.target:g}", verdict(row, results)]
        lines.append([row.title, ours, f"{who} {number(ms)}{aside}", copy, *scores])
    return table(
        ["Row", "Sparsor, ms", "Fastest peer, ms", "Copy, ms", "Ratio", "Target", ""], lines
    )


def threads(rows: list[Row], alone: dict[str, Result], pair: dict[str, Result]) -> str:
    lines = []
    for row in rows:
        one, two = alone[row.name].ours, pair[row.name].ours
        verdict = "met" if one / two >= LEAST_SPEEDUP else "**missed**"
        lines.append([row.title, number(one), number(two), f"{one / two:.2f}", verdict])
    return table(["Row", "One, ms", "Two, ms", "Speed-up", f"Target {LEAST_SPEEDUP}"], lines)


def growth(rows: list[Row], usual: dict[str, Result], large: dict[str, Result]) -> str:
    lines = []
    for row in rows:
        factor = large[row.name].ours / usual[row.name].ours
        verdict = "met" if factor <= MOST_GROWTH else "**missed**"
        lines.append([row.title, number(large[row.name].ours), f"{factor:.1f}", verdict])
    return table(["Row", "Sparsor, ms", "Times as long", f"Target {MOST_GROWTH}"], lines)
