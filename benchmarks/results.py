"""What run.py measures, and the table, summary and chart that it makes of that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

PEERS = {"numpy": "NumPy", "jax": "JAX", "torch": "PyTorch", "numba": "Numba"}
FRAMEWORKS = ("jax", "torch")


@dataclass
class Result:
    peer: str
    version: str
    error: str | None = None
    first_call_s: float = 0
    rounds_s: list[float] = field(default_factory=list)  # each round's median time per call
    # The rest is of the native program alone.
    eager_s: float = 0
    warm_first_call_s: float = 0  # with its code in the disk cache
    graphs: int | None = None  # how many compiled graphs one call runs
    static_bytes: int = 0
    eager_bytes: int = 0

    @property
    def seconds(self) -> float:
        return median(self.rounds_s)


@dataclass
class Row:
    workload: str
    size: str
    results: list[Result]

    @property
    def name(self) -> str:
        return f"{self.workload} {self.size}"

    def fastest(self, *peers: str) -> Result | None:
        correct = [r for r in self.results if r.peer in peers and not r.error]
        return min(correct, key=lambda r: r.seconds, default=None)


Measure = Callable[[Result, Result], float]  # of a peer's result and the native one


def speedup(peer: Result, ours: Result) -> float:
    return peer.seconds / ours.seconds


def warm_speedup(peer: Result, ours: Result) -> float:
    """Of the first call, leaving out the run itself. The peer has no cache."""
    return (peer.first_call_s - peer.seconds) / (ours.warm_first_call_s - ours.seconds)


MEASURES: list[tuple[str, tuple[str, ...], Measure]] = [
    ("the faster framework / static", FRAMEWORKS, speedup),
    ("the fastest peer / static", tuple(PEERS), speedup),
    ("JAX's first call / ours", ("jax",), lambda peer, ours: peer.first_call_s / ours.first_call_s),
    ("the same with our disk cache warm, less the run", ("jax",), warm_speedup),
    ("NumPy / eager", ("numpy",), lambda peer, ours: peer.seconds / ours.eager_s),
    ("eager / static", ("native",), lambda _, ours: ours.eager_s / ours.seconds),
]


def ratios(rows: list[Row], peers: tuple[str, ...], measure: Measure) -> dict[str, float]:
    found = {}
    for row in rows:
        # That reference is plain Python, and uses no arrays.
        if peers == ("numpy",) and row.workload == "collatz":
            continue
        # The noise of a large run would drown the loading of its code.
        if measure is warm_speedup and row.size == "large":
            continue
        if (ours := row.fastest("native")) and (best := row.fastest(*peers)):
            found[row.name] = measure(best, ours)
    return found


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.{1 if seconds < 1e-4 else 0}f}"


def table(rows: list[Row]) -> str:
    peers = [peer for peer in PEERS if any(row.fastest(peer) for row in rows)]
    speedups = ratios(rows, FRAMEWORKS, speedup)
    head = ["µs", *(PEERS[peer] for peer in peers), "eager", "static", "framework / static"]
    lines = [[*head, "eager KiB", "static KiB"], ["---", *["---:"] * (len(head) + 1)]]
    for row in rows:
        if not (ours := row.fastest("native")):
            continue
        times = [microseconds(r.seconds) if (r := row.fastest(peer)) else "" for peer in peers]
        times += [microseconds(ours.eager_s), microseconds(ours.seconds)]
        ratio = f"{speedups[row.name]:.2f}" if row.name in speedups else ""
        memory = [f"{count / 1024:,.0f}" for count in (ours.eager_bytes, ours.static_bytes)]
        lines.append([row.name, *times, ratio, *memory])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def summary(rows: list[Row]) -> str:
    lines = []
    for title, peers, measure in MEASURES:
        if found := ratios(rows, peers, measure):
            worst, least = min(found.items(), key=lambda item: item[1])
            mean = f"geometric mean {geometric_mean(found.values()):.2f}x of {len(found)} rows"
            lines.append(f"{title}: {mean}; worst {least:.2f}x ({worst})")
    return "\n".join(lines)


def draw_chart(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    speedups = ratios(rows, FRAMEWORKS, speedup)
    names = sorted(speedups, key=lambda name: speedups[name])
    figure = Figure(figsize=(7, 1 + 0.24 * len(names)), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(names, [speedups[name] for name in names]), fmt="%.1f", padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("time of the faster of JAX and PyTorch / time of dy2st (1 is a tie)")
    figure.savefig(path, dpi=110)
