"""Draws each row's ratio and its target as an SVG, on a logarithmic scale."""

from math import log10
from xml.sax.saxutils import escape

LEFT, DECADE, LINE = 300, 170, 18
LEAST, MOST = 0.3, 100


def place(ratio: float) -> int:
    return round(LEFT + DECADE * log10(min(max(ratio, LEAST), MOST) / LEAST))


def draw(bars: list[tuple[str, float, float]]) -> str:
    """Each bar is a title, a ratio and a target."""
    height = LINE * len(bars) + 56
    parts = [
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{place(MOST) + 40}' height='{height}'"
        " font-family='sans-serif' font-size='12'>",
        "<rect width='100%' height='100%' fill='white'/>",
        f"<text x='{LEFT}' y='16'>Times faster than the fastest peer. A tick is the target.</text>",
    ]
    for mark in (1, 3, 10, 30, 100):
        parts.append(f"<path d='M{place(mark)} 26V{height - 24}' stroke='#ddd'/>")
        parts.append(f"<text x='{place(mark)}' y='{height - 8}' text-anchor='middle'>{mark}</text>")
    for k, (title, ratio, target) in enumerate(bars):
        y, colour = 38 + LINE * k, "#2b6cb0" if ratio >= target else "#dd6b20"
        label = max(place(ratio), place(target), place(1)) + 6
        parts += [
            f"<text x='{LEFT - 8}' y='{y + 4}' text-anchor='end'>{escape(title)}</text>",
            f"<path d='M{place(1)} {y}H{place(ratio)}' stroke='{colour}' stroke-width='12'/>",
            f"<path d='M{place(target)} {y - 8}v16' stroke='black' stroke-width='2'/>",
            f"<text x='{label}' y='{y + 4}'>{ratio:.2f}</text>",
        ]
    return "\n".join([*parts, "</svg>\n"])
