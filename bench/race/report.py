"""Stored results, and the tables and the chart that are made from them."""

import html
import json
import math
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from heat import Entry


@dataclass
class Result:
    name: str
    size: str
    target: float | None
    goal: float | None
    machine: str
    ours: Entry
    peers: list[Entry]

    @property
    def fastest(self) -> Entry | None:
        return min((p for p in self.peers if p.seconds), key=lambda p: p.seconds or 0, default=None)

    @property
    def ratio(self) -> float:
        """The fastest peer's time over ours: 0 if we did not finish, and NaN if no peer did."""
        if not self.ours.seconds:
            return 0
        return self.fastest.seconds / self.ours.seconds if self.fastest and self.fastest.seconds else math.nan


def load(path: Path) -> dict[str, Result]:
    stored = json.loads(path.read_text()) if path.exists() else []
    return {
        r["name"]: Result(**r | {"ours": Entry(**r["ours"]), "peers": [Entry(**p) for p in r["peers"]]})
        for r in stored
    }


def save(path: Path, results: dict[str, Result]) -> None:
    path.write_text("[\n" + ",\n".join(json.dumps(asdict(r)) for r in results.values()) + "\n]\n")


def ranked(results: list[Result]) -> list[Result]:
    return sorted(results, key=lambda r: math.inf if math.isnan(r.ratio) else r.ratio)


def duration(entry: Entry) -> str:
    if not entry.seconds:
        return "none"
    return f"{entry.seconds:.3g} s" if entry.seconds >= 0.9995 else f"{1000 * entry.seconds:.3g} ms"


def outcome(entry: Entry) -> str:
    setting = f" at {entry.setting:g}" if entry.setting else ""
    return f"{entry.name}{setting}: {duration(entry)}" if entry.seconds else f"{entry.name}: {entry.accuracy}"


def verdict(r: Result) -> str:
    if math.isnan(r.ratio):
        return "no peer finished"
    if r.ratio == 0:
        return "**failed**"
    note = " (loss)" if r.ratio < 1 else " (short)" if r.target and r.ratio < r.target else ""
    return f"**{r.ratio:.2f}**{note}" if r.ratio < 2 else f"**{r.ratio:.1f}**{note}"


def markdown(header: list[str], body: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *body])


def table(results: list[Result]) -> str:
    body = []
    for r in results:
        peer = r.fastest or Entry("", "")
        times = [peer.name, duration(peer), duration(r.ours), verdict(r), f"{r.target:g}" if r.target else ""]
        body.append([f"`{r.name}`", r.size, *times, peer.accuracy, r.ours.accuracy])
    header = [
        "Row",
        "Size",
        "Fastest peer",
        "Its time",
        "Ours",
        "Ratio",
        "Target",
        "Its accuracy",
        "Our accuracy",
    ]
    return markdown(header, body)


def conditions(results: list[Result]) -> str:
    versions = {v for r in results for entry in [r.ours, *r.peers] for v in entry.versions}
    machines = "; ".join(sorted({r.machine for r in results}))
    return f"Measured on {machines}, with {'; '.join(sorted(versions, key=str.lower))}.\n"


def race_section(results: list[Result], chart_file: str) -> str:
    body = [
        [f"`{r.name}`", f"{r.goal:.7g}" if r.goal else "", "; ".join(map(outcome, [r.ours, *r.peers]))]
        for r in results
    ]
    return (
        f"![The ratio of each row]({chart_file})\n\n{conditions(results)}\n{table(results)}\n"
        "<details><summary>Every contestant, with its tolerance or its number of iterations</summary>\n\n"
        f"{markdown(['Row', 'Goal', 'Contestants'], body)}\n</details>\n"
    )


def sweep_section(results: list[Result]) -> str:
    return f"{conditions(results)}\n{table(ranked(results))}"


def splice(page: Path, name: str, text: str) -> None:
    """Replace what stands between the comments "begin NAME" and "end NAME"."""
    pattern = re.compile(f"(?<=<!-- begin {name} -->\n).*(?=<!-- end {name} -->)", re.DOTALL)
    page.write_text(pattern.sub(lambda _: f"\n{text}\n", page.read_text()))


def chart(results: list[Result]) -> str:
    """Return an SVG of the ratios, as bars from 1 on a logarithmic scale."""
    results = [r for r in results if r.ratio > 0]
    low = min([-1] + [math.floor(math.log2(r.ratio)) for r in results])
    high = max([3] + [math.ceil(math.log2(max(r.ratio, r.target or 1))) for r in results])
    left, span, top, pitch = 300, 420, 52, 20
    bottom = top + pitch * len(results)

    def x(ratio: float) -> float:
        return round(left + span * (math.log2(ratio) - low) / (high - low), 1)

    def text(at: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{at:g}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 {bottom + 12}"',
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(
            left + span / 2,
            18,
            "middle",
            "The fastest peer's time over lowrank's. A black tick marks the target.",
        ),
    ]
    for power in range(low, high + 1):
        parts.append(
            f'<path d="M{x(2.0**power)} {top - 6}V{bottom}" stroke="{"#ddd" if power else "#555"}"/>'
        )
        parts.append(text(x(2.0**power), top - 12, "middle", f"{2.0**power:g}"))
    for i, r in enumerate(results):
        assert r.fastest
        y, colour = top + pitch * i + 10, "#2166ac" if r.ratio >= 1 else "#b2182b"
        parts.append(text(left - 8, y + 4, "end", r.name))
        parts.append(f'<path d="M{x(1)} {y}H{x(r.ratio)}" stroke="{colour}" stroke-width="12"/>')
        if r.target:
            parts.append(f'<path d="M{x(r.target)} {y - 9}v18" stroke="black" stroke-width="2"/>')
        parts.append(text(left + span + 44, y + 4, "end", f"{r.ratio:.3g}"))
        parts.append(text(left + span + 52, y + 4, "start", r.fastest.name))
    return "\n".join([*parts, "</svg>\n"])
