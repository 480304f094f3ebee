"""check.py COMPILER: asks a real TensorBoard server for what a compiled loop wrote."""

import json
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_equal
from tensorboard import program

DEADLINE_S = 60


def trajectory(target):
    """The weights after each of train.cc's steps."""
    weights = np.zeros_like(target)
    while np.abs(target - weights).max() > 0.05:
        weights = weights + 0.03125 * (target - weights)
        yield weights


def serve(logs):
    """Starts TensorBoard on a free local port, and gives a function that queries its dashboards."""
    board = program.TensorBoard()
    board.configure(logdir=str(logs), host="127.0.0.1", port=0)
    url = board.launch()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(route, **query):
        with opener.open(f"{url}data/plugin/{route}?{urllib.parse.urlencode(query)}") as reply:
            return json.load(reply)

    return ask


def check(ask, target):
    history = list(trajectory(target))
    deadline = time.monotonic() + DEADLINE_S
    while not ask("scalars/tags").get("run") or len(
        ask("scalars/scalars", run="run", tag="train/error")
    ) < len(history):
        assert time.monotonic() < deadline, "TensorBoard does not show all the scalars"
        time.sleep(0.2)

    tags = ask("scalars/tags")["run"]
    assert_equal(list(tags), ["train/error"])
    assert_equal(tags["train/error"]["description"], "<p>The <em>largest</em> one</p>")
    assert_equal(list(ask("histograms/tags")["run"]), ["train/layer/weights"])
    assert_equal(ask("text/tags")["run"], ["train/layer/note"])

    scalars = ask("scalars/scalars", run="run", tag="train/error")
    errors = [float(np.float32(np.abs(target - weights).max())) for weights in history]
    assert_equal([(step, value) for _, step, value in scalars], list(enumerate(errors)))

    steps = list(range(0, len(history), 10))
    histograms = ask("histograms/histograms", run="run", tag="train/layer/weights")
    assert_equal([step for _, step, _ in histograms], steps)
    for _, step, buckets in histograms:
        counts, edges = np.histogram(history[step], 30)
        assert_allclose(buckets, np.column_stack([edges[:-1], edges[1:], counts]), rtol=1e-12)

    notes = ask("text/text", run="run", tag="train/layer/note")
    assert_equal(
        [(note["step"], note["text"]) for note in notes],
        [(step, f"<p>Step <strong>{step}</strong></p>") for step in steps],
    )
    print(f"TensorBoard shows {len(scalars)} scalars, {len(steps)} histograms and as many texts")


def main():
    target = np.random.default_rng(0).normal(0.5, 0.25, 2000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "target.npy", target)
        source = Path(__file__).with_name("train.cc")
        subprocess.run([sys.argv[1], source, "-o", folder / "train"], check=True)
        subprocess.run([folder / "train", folder / "logs/run", folder / "target.npy"], check=True)
        check(serve(folder / "logs"), target)


if __name__ == "__main__":
    main()
