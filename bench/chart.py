"""Draws each row's ratio as a dot in its family's line, on a logarithmic scale."""

from math import log10
from statistics import geometric_mean
from xml.sax.saxutils import escape

LEFT, DECADE, LINE = 210, 170, 30
LEAST, MOST = 0.05, 100


def place(ratio: float) -> int:
    return round(LEFT + DECADE * log10(min(max(ratio, LEAST), MOST) / LEAST))


def draw(families: dict[str, list[tuple[str, float]]]) -> str:
    """Each row is a title, which shows when it is pointed at, and a ratio."""
    height = LINE * len(families) + 60
    parts = [
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{place(MOST) + 30}' height='{height}'"
        " font-family='sans-serif' font-size='12'>",
        "<rect width='100%' height='100%' fill='white'/>",
        f"<text x='{LEFT}' y='16'>Times as fast as the fastest peer."
        " A dot is a call, and a bar the geometric mean.</text>",
    ]
    for mark in (0.1, 0.3, 1, 3, 10, 30, 100):
        shade = "#888" if mark == 1 else "#ddd"
        parts.append(f"<path d='M{place(mark)} 26V{height - 24}' stroke='{shade}'/>")
        parts.append(f"<text x='{place(mark)}' y='{height - 8}' text-anchor='middle'>{mark}</text>")
    for line, (family, rows) in enumerate(families.items()):
        y, mean = 46 + LINE * line, geometric_mean(ratio for _, ratio in rows)
        label = escape(f"{family}: {mean:.2f}")
        parts.append(f"<text x='{LEFT - 10}' y='{y + 4}' text-anchor='end'>{label}</text>")
        for k, (title, ratio) in enumerate(rows):
            parts.append(
                f"<circle cx='{place(ratio)}' cy='{y + k * 7 % 17 - 8}' r='2.5' opacity='.6'"
                f" fill='{'#2b6cb0' if ratio >= 1 else '#dd6b20'}'>"
                f"<title>{escape(title)}: {ratio:.2f}</title></circle>"
            )
        parts.append(f"<path d='M{place(mean)} {y - 12}v24' stroke='black' stroke-width='2'/>")
    return "\n".join([*parts, "</svg>\n"])
