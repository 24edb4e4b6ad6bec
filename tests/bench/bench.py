#!/usr/bin/env python3
"""Runs pixlog beside its baselines and prints the ratios; `make bench` calls this.

    bench.py [SECTION]...      frame export analysis instrument shapes large; all by default

Works in a temporary folder under the current one, and needs 12 GB there for `large`.
The baselines run if this Python has pandas and duckdb.
"""
import importlib.util
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
COURTYARD = HERE.parents[1] / "data" / "captures" / "courtyard"
PIXLOG = Path("pixlog").resolve()
TILE = Path("tests/bench/tile").resolve()
FRAME_TILES = 178  # as many rays as one 1080p frame
MIB = 1 << 20

Argument = str | Path


@dataclass
class Run:
    seconds: float
    peak: int

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} s {self.peak / MIB:6.0f} MiB"


def measure(*command: Argument, makes: str = "", repeats: int = 3, stdout: str = os.devnull) -> Run:
    """The median time and the greatest memory, starting each run with a quiet disk."""
    runs = []
    for _ in range(repeats):
        if makes:
            Path(makes).unlink(missing_ok=True)
        os.sync()
        with open(stdout, "wb") as out, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(command, stdout=out, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            runs.append(Run(time.perf_counter() - start, usage.ru_maxrss * 1024))
            if os.waitstatus_to_exitcode(status) not in (0, 1):
                errors.seek(0)
                sys.exit(f"{command[:2]} failed: {errors.read().decode()}")
    return Run(statistics.median(run.seconds for run in runs), max(run.peak for run in runs))


def show(name: str, run: Run, remark: str = "") -> None:
    print(f"  {name:<34}{run}   {remark}", flush=True)


def tile(shape: str, copies: int) -> int:
    subprocess.run([TILE, COURTYARD, shape, str(copies), "."], check=True)
    return sum(Path(name).stat().st_size for name in ("queries.bin", "candidates.bin"))


def raw_inputs() -> list[Argument]:
    return ["queries.bin", "candidates.bin", "--sites", COURTYARD / "sites.txt",
            "--query-counters", "query-counters.bin",
            "--candidate-counters", "candidate-counters.bin"]


def decode(*options: str, trace: str = "other.db", repeats: int = 3) -> Run:
    return measure(PIXLOG, "decode", *raw_inputs(), *options, "-o", trace, makes=trace,
                   repeats=repeats)


def lookup(name: str, sql: str) -> None:
    show(name, measure(PIXLOG, "query", "frame.db", sql, repeats=9))


def frame(ours: Run) -> None:
    size = tile("frame", FRAME_TILES)
    copy = measure("sh", "-c", "cat queries.bin candidates.bin > copy && sync copy", makes="copy")
    plain = measure("cp", "--reflink=never", "frame.db", "copy", makes="copy")
    show("copy the records, with fsync", copy, f"decode takes {ours.seconds / copy.seconds:.1f}x")
    show("cp the trace, without fsync", plain, f"decode takes {ours.seconds / plain.seconds:.1f}x")
    for engine, target in (("duckdb", 4), ("pandas", 20)):
        if not (importlib.util.find_spec(engine) and importlib.util.find_spec("pandas")):
            print(f"  {engine} is not installed")
            continue
        theirs = measure(sys.executable, HERE / "baselines.py", engine, "queries.bin",
                         "candidates.bin", "copy", makes="copy", repeats=3 if target == 4 else 1)
        show(engine, theirs, f"pixlog is {theirs.seconds / ours.seconds:.1f}x (target {target})")
    Path("copy").unlink()
    print(f"  the trace is {Path('frame.db').stat().st_size / size:.2f}x its records (at most 2)")
    lookup("one thread's rays", "SELECT * FROM queries WHERE x = 1000 AND y = 500")
    lookup("one query's candidates", "SELECT * FROM candidates WHERE query_id = 3000000")
    lookup("totals for each site", "SELECT * FROM site_totals")


def export(_: Run) -> None:
    select = "SELECT * FROM queries"
    shell = measure("sqlite3", "-csv", "frame.db", select, stdout="rows.csv", repeats=1)
    show("sqlite3 -csv", shell)
    for source in ("queries", select):
        run = measure(PIXLOG, "export", "frame.db", source, "-o", "rows.csv", makes="rows.csv",
                      repeats=1)
        show(f"export {source}", run, f"{shell.seconds / run.seconds:.1f}x (target 3)")
    Path("rows.csv").unlink()


def analysis(ours: Run) -> None:
    for target, command in (
            (0.1, "summary"), (0.1, "rays --thread 1000,500"), (2.0, "check"),
            (2.0, "image instance --site 0 -o a.png"), (2.0, "image candidates -o a.png"),
            (2.0, "image findings -o a.png")):
        name, *options = command.split()
        run = measure(PIXLOG, name, "frame.db", *options, makes="a.png")
        show(command.removesuffix(" -o a.png"), run,
             f"{run.seconds / ours.seconds:.2f}x decode (at most {target})")
    show("report", measure(PIXLOG, "report", "frame.db", "-o", "a.html", makes="a.html", repeats=1))
    tile("frame", FRAME_TILES // 4)
    decode(repeats=1)
    quarter = measure(PIXLOG, "diff", "other.db", "other.db", repeats=1)
    whole = measure(PIXLOG, "diff", "frame.db", "frame.db", repeats=1)
    show("diff, a quarter of the frame", quarter)
    show("diff", whole, f"4x the input takes {whole.seconds / quarter.seconds:.1f}x")


def instrument(_: Run) -> None:
    for shader, options in (("courtyard-release", ""), ("courtyard", ""), ("extras-sites-30", ""),
                            ("extras-sites-300", ""),
                            ("courtyard-unoptimized", "--pass debug --thread 0,0")):
        path = HERE.parents[1] / "data" / "dxil" / f"{shader}.dxil"
        run = measure(PIXLOG, "instrument", path, *options.split(), "-o", "a.dxil", makes="a.dxil",
                      repeats=9)
        show(" ".join([shader, *options.split()[1:2]]), run,
             f"{path.stat().st_size} to {Path('a.dxil').stat().st_size} bytes")


def segment_options(count: int) -> list[str]:
    queries = Path("queries.bin").stat().st_size // 64
    candidates = Path("candidates.bin").stat().st_size // 48
    return [f"--segment={queries * i // count},{candidates * i // count}" for i in range(1, count)]


def shapes(_: Run) -> None:
    for name, shape, copies, segments in (
            ("ten candidates a query", "crowded", 4, 0), ("every key repeated", "repeated", 30, 0),
            ("one thread, a million traces", "thread", 30, 0),
            ("10,000 segments", "frame", 30, 10000)):
        runs = []
        for scale in (1, 4):
            size = tile(shape, copies * scale)
            runs.append(decode(*segment_options(segments * scale)))
        show(name, runs[0], f"4x the input takes {runs[1].seconds / runs[0].seconds:.1f}x, "
             f"trace {Path('other.db').stat().st_size / size:.2f}x")


def large(ours: Run) -> None:
    tile("frame", 10 * FRAME_TILES)
    run = decode(repeats=1)
    show("ten frames", run, f"{run.seconds / ours.seconds:.1f}x the time (at most 12, and 1 GiB)")
    verdict = sqlite3.connect("other.db").execute("PRAGMA integrity_check").fetchone()[0]
    print(f"  integrity_check of {Path('other.db').stat().st_size / 2**30:.1f} GiB: {verdict}")
    if verdict != "ok":
        sys.exit(1)


SECTIONS: dict[str, Callable[[Run], None]] = {
    "frame": frame, "export": export, "analysis": analysis, "instrument": instrument,
    "shapes": shapes, "large": large}


def main(names: list[str]) -> None:
    if set(names) - set(SECTIONS):
        sys.exit(__doc__)
    folder = Path(tempfile.mkdtemp(prefix="bench-", dir=".")).resolve()
    try:
        os.chdir(folder)
        size = tile("frame", FRAME_TILES)
        ours = decode(trace="frame.db", repeats=5)
        print(f"{size / 1e6:.0f} MB of records, {len(os.sched_getaffinity(0))} cores")
        show("pixlog decode", ours, "(at most 512 MiB)")
        for name in names or SECTIONS:
            print(name)
            SECTIONS[name](ours)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
