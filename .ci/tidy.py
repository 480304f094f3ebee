#!/usr/bin/env python3
"""tidy.py BUILD FILE...: runs clang-tidy on every core, with precompiled headers.

Most of clang-tidy's time goes to parsing headers, so files that have many in common share a
precompiled header. It holds only what each of them includes anyway. One file of each group does
without it, for the checks that watch the preprocessor.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

Flags = tuple[str, ...]
Header = Path | str  # One of the project's, or the name of a system header.

CLANG = shutil.which("clang++-22") or "clang++-22"
SMALLEST_GROUP = 4
# Roughly what it costs to parse a system header, where one of the project's costs 1.
COSTS = {"clang": 20, "llvm": 10, "gmock": 20, "gtest": 20, "absl": 4}


def read_commands(build: Path) -> dict[Path, Flags]:
    """Each source's flags for Clang, from those for g++."""
    own = subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()
    # Clang needs g++'s <omp.h>, and a way past one attribute in that.
    extra = f"-idirafter{own}", "-D__malloc__(...)=__malloc__"
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = [word for word in words[1 : words.index("-o")] if word != "-fno-ipa-icf"]
        if "-Winvalid-pch" in flags:  # CMake's precompiled header comes last.
            flags = flags[: flags.index("-Winvalid-pch")]
        commands[Path(entry["file"]).resolve()] = (*flags, *extra)
    return commands


@cache
def headers_of(file: Path, folders: tuple[Path, ...]) -> frozenset[Header]:
    """What it includes before any code or condition, directly or not."""
    found: set[Header] = set()
    for line in file.read_text().splitlines():
        if match := re.match(r'#include [<"](.*?)[">]', line):
            places = (folder / match[1] for folder in (file.parent, *folders))
            if not (path := next((p.resolve() for p in places if p.is_file()), None)):
                found.add(match[1])
            elif "#pragma once" in path.read_text():
                found |= {path, *headers_of(path, folders)}
            else:
                break
        elif line and not line.startswith(("//", "#pragma once")):
            break
    return frozenset(found)


def groups(files: list[Path], flags: Flags) -> Iterator[tuple[list[Path], frozenset[Header]]]:
    """Files and the headers that they share, greedily by the parsing that it saves."""
    folders = tuple(Path(flag[2:]) for flag in flags if flag.startswith("-I"))
    left = {file: headers_of(file, folders) for file in files}

    def shared_by(group: list[Path]) -> frozenset[Header]:
        return frozenset.intersection(*(left[file] for file in group))

    def saving(group: list[Path]) -> int:
        cost = sum(COSTS.get(str(header).split("/")[0], 1) for header in shared_by(group))
        return (len(group) - 2) * cost**2  # Squared, since a few shared headers are of little use.

    while True:
        headers = sorted(set().union(*left.values()), key=str)
        users = ([file for file in left if header in left[file]] for header in headers)
        best = max((g for g in users if len(g) >= SMALLEST_GROUP), key=saving, default=None)
        if not best:
            return
        yield best, shared_by(best)
        for file in best:
            del left[file]


def passes(command: list[str]) -> bool:
    process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(process.stdout, end="", flush=True)
    return process.returncode == 0


def plan(build: Path, files: list[Path], scratch: Path) -> tuple[list[list[str]], list[list[str]]]:
    """The commands that precompile, and those that check."""
    commands = read_commands(build)
    # clang-tidy infers the flags of a file that no target builds from this.
    database = [
        {"directory": str(build), "file": str(file), "arguments": [CLANG, *flags, str(file)]}
        for file, flags in commands.items()
    ]
    (scratch / "compile_commands.json").write_text(json.dumps(database))
    precompiles: list[list[str]] = []
    checks = {file: ["clang-tidy-22", f"-p={scratch}", "--quiet", str(file)] for file in files}
    for flags in dict.fromkeys(commands.values()):
        for group, headers in groups([f for f in files if commands.get(f) == flags], flags):
            source = scratch / f"{len(precompiles)}.h"
            source.write_text("".join(sorted(f'#include "{header}"\n' for header in headers)))
            precompiles.append([CLANG, *flags, "-fpch-instantiate-templates", "-xc++-header"])
            precompiles[-1] += [str(source), "-o", f"{source}.pch"]
            for file in group[1:]:
                checks[file] += ["--extra-arg=-include-pch", f"--extra-arg={source}.pch"]
    return precompiles, list(checks.values())


def main() -> int:
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    files.sort(key=lambda file: -file.stat().st_size)  # So that no long one is left for last.
    with (
        tempfile.TemporaryDirectory(dir=build) as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        for commands in plan(build, files, Path(scratch)):
            if not all(list(pool.map(passes, commands))):
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
