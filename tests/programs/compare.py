"""Checks that static calls of random programs do what a build without the frontend does."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generator import Generator

BATCH = 50


def source(generators: list[Generator]) -> str:
    programs = "".join(generator.program() for generator in generators)
    calls = "".join(f"run({g.seed}, p{g.seed}::program, argc > 1);\n" for g in generators)
    return (
        '#include "runner.h"\nusing namespace dy2st;\nusing namespace programs;\n'
        f"{programs}int main(int argc, char**) {{\n{calls}}}\n"
    )


def lines_of(compiler: list[str], file: Path, *arguments: str) -> list[list[str]]:
    program = file.with_suffix("")
    flags = ["-w", "-I", Path(__file__).parent]
    subprocess.run([compiler[0], file, *compiler[1:], *flags, "-o", program], check=True)
    ran = subprocess.run([program, *arguments], stdout=subprocess.PIPE, text=True, timeout=900)
    if ran.returncode != 0:
        raise RuntimeError(f"exit status {ran.returncode} after: {ran.stdout[-300:]}")
    return [line.split(" ", 3) for line in ran.stdout.splitlines()]


def check(seeds: range, options: argparse.Namespace) -> Counter[str]:
    generators = [Generator(seed) for seed in seeds]
    build = options.build.resolve()
    plain = ["c++", "-std=c++20", f"-I{build}/include", f"-L{build}/lib", "-ldy2st"]
    with tempfile.TemporaryDirectory() as scratch:
        file = (options.keep or Path(scratch)) / f"programs{seeds[0]}.cc"
        file.write_text(source(generators))
        reference = lines_of([*plain, f"-Wl,-rpath,{build}/lib"], file, "reference")
        static = lines_of([f"{build}/bin/dy2st-c++", *options.flags], file)
    expected = {(seed, case): outcome for seed, case, _, outcome in reference}
    assert len(static) == 2 * len(reference) > 0
    has_effects = {str(generator.seed): generator.has_effects for generator in generators}
    verdicts: dict[str, set[str]] = {str(seed): set() for seed in seeds}
    for seed, case, mode, outcome in static:
        if outcome == expected[seed, case]:
            continue
        verdict = "wrong"
        if outcome.startswith("refused"):
            verdict = "refused" if mode == "strict" and has_effects[seed] else "needlessly refused"
        if verdict != "refused" and verdict not in verdicts[seed]:
            print(f"program {seed}, input {case}, {mode}: {verdict}", flush=True)
            print(f"  eager:  {expected[seed, case]}\n  static: {outcome}", flush=True)
        verdicts[seed].add(verdict)
    worst_first = ["wrong", "needlessly refused", "refused"]
    return Counter(min(found, key=worst_first.index) for found in verdicts.values() if found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="dy2st's build folder")
    parser.add_argument("--count", type=int, default=BATCH)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the programs")
    parser.add_argument("flags", nargs="*", help="for dy2st-c++, after --")
    options = parser.parse_args()
    os.environ["DY2ST_STRICT_FRONTEND"] = "1"
    os.environ["DY2ST_NUM_THREADS"] = "1"
    end = options.seed + options.count
    batches = [range(first, min(first + BATCH, end)) for first in range(options.seed, end, BATCH)]
    with ThreadPoolExecutor(options.jobs) as pool:
        totals = sum(pool.map(lambda seeds: check(seeds, options), batches), Counter[str]())
    print(
        f"{options.count} programs: {totals['wrong']} wrong, "
        f"{totals['needlessly refused']} needlessly refused, "
        f"{totals['refused']} refused for a host effect"
    )
    return int(totals["wrong"] + totals["needlessly refused"] > 0)


if __name__ == "__main__":
    sys.exit(main())
