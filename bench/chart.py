"""Draws the README's chart."""

from __future__ import annotations

from collections.abc import Sequence

WIDTH, LEFT, ROW, TOP = 720, 96, 30, 40
OURS, THEIRS, INK = "#1f7ae0", "#9aa4b1", "#7a8491"


def draw(results: Sequence[tuple[str, float, str, float]]) -> str:
    """Takes each task's name, Headrace's seconds, and the fastest peer's name and seconds."""
    scale = (WIDTH - LEFT - 130) / max(max(ours, theirs) for _, ours, _, theirs in results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {TOP + ROW * len(results)}" width="{WIDTH}"'
        f' font-family="sans-serif" font-size="11" fill="{INK}">',
        f'<text x="{LEFT}" y="20" font-size="14"><tspan fill="{OURS}" font-weight="bold">Headrace</tspan>'
        " and the fastest peer, in milliseconds; shorter is better</text>",
    ]
    for row, (name, ours, peer, theirs) in enumerate(results):
        y = TOP + row * ROW
        parts.append(f'<text x="{LEFT - 8}" y="{y + 16}" font-size="13" text-anchor="end">{name}</text>')
        for down, seconds, colour, label in (0, ours, OURS, ""), (12, theirs, THEIRS, " " + peer):
            length = seconds * scale
            parts.append(f'<rect x="{LEFT}" y="{y + down}" width="{length:.1f}" height="11" rx="2" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length + 5:.1f}" y="{y + down + 10}">{seconds * 1000:.0f}{label}</text>')
    return "\n".join([*parts, "</svg>\n"])
