#!/usr/bin/env python3
"""Runs pixlog beside its baselines and prints the ratios; `make bench` calls this.

    bench.py [SECTION]...

The sections are frame, detail, analysis, faults, diff, export, instrument, shapes, scene, view,
earlier, capture, vulkan and large; all run by default. Works in a temporary folder under the current one, and needs 13 GB
there for `large`. The baselines run if this Python has pandas and duckdb, and `earlier` if
$EARLIER_PIXLOG is the path of another release.
"""
import importlib.util
import json
import os
import shlex
import shutil
import sqlite3
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from capture import measure_capture
from vulkan import measure_vulkan

HERE = Path(__file__).resolve().parent
COURTYARD = HERE.parents[1] / "data" / "captures" / "courtyard"
SHADERS = HERE.parents[1] / "data" / "dxil"
PIXLOG = Path("pixlog").resolve()
EARLIER = os.environ.get("EARLIER_PIXLOG") and Path(os.environ["EARLIER_PIXLOG"]).resolve()
TILE = Path("tests/bench/tile").resolve()
FOREST = Path("tests/bench/forest").resolve()
FRAME_TILES = 178  # as many rays as one 1080p frame
MICROSOFT_BITCODE = 44220  # bytes of the courtyard after Microsoft's pass
MIB = 1 << 20
FORESTS = (("500 meshes, 100,000 instances", 500, 10000, 100000), ("one mesh", 1, 5000000, 1))

Argument = str | Path


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak: int

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} s {self.cpu_seconds:7.2f} s CPU {self.peak / MIB:5.0f} MiB"

    def __truediv__(self, other: "Run") -> float:
        return self.seconds / other.seconds


# A virtual machine may give idle memory back to its host, and is then slow to use it again.  This
# is a process of its own, since a child's peak memory starts from its parent's.
WARM_MEMORY = [sys.executable, "-c", "import mmap; size = 1200 << 20; "
               "memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE); memory.madvise(mmap.MADV_HUGEPAGE); "
               "memory[::4096] = bytes(size // 4096)"]


@dataclass
class Command:
    words: Sequence[Argument]
    makes: str = ""
    stdout: str = os.devnull

    def run(self) -> Run:
        """Once, starting with a quiet disk, and with warm memory for what it makes."""
        if self.makes:
            Path(self.makes).unlink(missing_ok=True)
        os.sync()
        if self.makes:
            subprocess.run(WARM_MEMORY, check=True)
        with open(self.stdout, "wb") as out, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(self.words, stdout=out, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            may_find = self.words[1] in ("check", "diff")
            if os.waitstatus_to_exitcode(status) not in ((0, 1) if may_find else (0,)):
                errors.seek(0)
                sys.exit(f"{self.words[:2]} failed: {errors.read().decode()}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def in_turns(*commands: Command, repeats: int = 3) -> list[Run]:
    """Median times and the greatest memory. Taking turns shares out the machine's slow spells."""
    rounds = [[command.run() for command in commands] for _ in range(repeats)]
    return [Run(statistics.median(run.seconds for run in runs),
                statistics.median(run.cpu_seconds for run in runs), max(run.peak for run in runs))
            for runs in zip(*rounds)]


def measure(command: Command, repeats: int = 3) -> Run:
    return in_turns(command, repeats=repeats)[0]


def show(name: str, run: Run, *remarks: str) -> None:
    print(f"  {name:<32}{run}   {'; '.join(remarks)}", flush=True)


def at_most(value: float, limit: float, unit: str) -> str:
    return f"{value:.3g}{unit} (at most {limit}{', MISSED' * (value > limit)})"


def at_least(value: float, limit: float, unit: str) -> str:
    return f"{value:.3g}{unit} (at least {limit}{', MISSED' * (value < limit)})"


def has_baseline(engine: str) -> bool:
    missing = [name for name in (engine, "pandas") if not importlib.util.find_spec(name)]
    if missing:
        print(f"  {missing[0]} is not installed")
    return not missing


def side_table(shape: str, copies: int) -> str:
    first, *lines = (COURTYARD / "sites.txt").read_text().splitlines()
    if shape == "detailed":
        lines.insert(0, "options detail=1")
    if shape in ("sites", "draws"):
        lines[:-1] = [f'site id={i} entry=main{i} stage=cs debug="many.hlsl:{i + 1}:1"'
                      for i in range(copies)]
    return "\n".join([first, *lines, ""])


def tile(shape: str, copies: int, folder: str = "other") -> int:
    """Returns the size of the records and their detail."""
    Path(folder).mkdir(exist_ok=True)
    subprocess.run([TILE, COURTYARD, shape, str(copies), folder], check=True)
    Path(folder, "sites.txt").write_text(side_table(shape, copies))
    return input_size(folder)


def logs(folder: str) -> list[Path]:
    return [Path(folder, "queries.bin"), Path(folder, "candidates.bin")]


def input_size(folder: str) -> int:
    return sum(log.stat().st_size for log in logs(folder))


def trace_growth(folder: str) -> float:
    return Path(f"{folder}.db").stat().st_size / input_size(folder)


def decode(folder: str, *options: str, trace: str = "", program: Path = PIXLOG) -> Command:
    trace = trace or f"{folder}.db"
    return Command([program, "decode", *logs(folder), "--sites", f"{folder}/sites.txt",
                    "--query-counters", f"{folder}/query-counters.bin",
                    "--candidate-counters", f"{folder}/candidate-counters.bin",
                    *options, "-o", trace], trace)


def make_trace(shape: str, copies: int) -> Run:
    tile(shape, copies)
    return decode("other").run()


def analyse(line: str, trace: str, program: Path = PIXLOG) -> Command:
    name, *options = shlex.split(line.format(trace=trace))
    makes = {"image": "a.png", "report": "a.html", "export": "a.csv"}.get(name, "")
    return Command([program, name, trace, *options, *(["-o", makes] if makes else [])], makes)


def decode_baseline(engine: str, output: str) -> Command:
    return Command([sys.executable, HERE / "baselines.py", engine, *logs("frame"), output], output)


def frame(ours: Run) -> None:
    copy = measure(Command(["sh", "-c", 'cat "$@" > copy && sync copy', "sh", *logs("frame")],
                           "copy"))
    show("copy the records, with fsync", copy, f"decode takes {ours / copy:.1f}x")
    if has_baseline("duckdb"):
        theirs, beside = in_turns(decode_baseline("duckdb", "copy"), decode("frame"), repeats=9)
        show("duckdb", theirs, at_least(theirs / beside, 4, f"x decode's {beside.seconds:.2f} s"))
    if has_baseline("pandas"):
        theirs = decode_baseline("pandas", "copy").run()
        show("pandas", theirs, at_least(theirs / ours, 20, "x decode"))
    Path("copy").unlink()
    print(f"  the trace is {at_most(trace_growth('frame'), 2, 'x its records')}")
    for name, sql in (
            ("one thread's rays", "SELECT * FROM queries WHERE x = 1000 AND y = 500"),
            ("one query's candidates", "SELECT * FROM candidates WHERE query_id = 3000000"),
            ("totals for each site", "SELECT * FROM site_totals")):
        show(name, measure(Command([PIXLOG, "query", "frame.db", sql]), repeats=9))


def bitcode_size(path: str) -> int:
    container = Path(path).read_bytes()
    count, = struct.unpack_from("<I", container, 28)
    part = next(offset for offset in struct.unpack_from(f"<{count}I", container, 32)
                if container.startswith(b"DXIL", offset))
    return int(struct.unpack_from("<I", container, part + 28)[0])


def instrumenting(shader: str, options: str = "", program: Path = PIXLOG) -> Command:
    return Command([program, "instrument", SHADERS / f"{shader}.dxil", *options.split(),
                    "-o", "a.dxil"], "a.dxil")


def detail(_: Run) -> None:
    size = tile("detailed", FRAME_TILES)
    plain, detailed = in_turns(decode("frame"), decode("other"), repeats=5)
    show("decode without detail", plain)
    show(f"decode with detail, {size / 1e6:.0f} MB", detailed,
         at_most(detailed / plain * input_size("frame") / size, 1.25, "x for each byte"),
         f"trace {trace_growth('other'):.2f}x")
    for options in ("--no-detail", ""):
        instrumenting("courtyard-release", options).run()
        bitcode = bitcode_size("a.dxil")
        print(f"  the courtyard's bitcode, {options or 'with detail'}: {bitcode} bytes, "
              + at_most(bitcode / MICROSOFT_BITCODE, 0.5, " of what Microsoft's pass makes"))


ANALYSES = {"summary": 0.1, "rays --thread 1000,500": 0.1, "check": 2,
            "image instance --site 0": 2, "image candidates": 2, "image findings": 2}


def show_beside_decode(name: str, command: Command, ours: Run, limit: float) -> None:
    run = measure(command)
    show(name, run, at_most(run / ours, limit, "x decode"))


def analysis(ours: Run) -> None:
    for line, limit in ANALYSES.items():
        show_beside_decode(line, analyse(line, "frame.db"), ours, limit)
    show("report", analyse("report", "frame.db").run())


def faults(ours: Run) -> None:
    make_trace("faulty", FRAME_TILES)
    show_beside_decode("check, faulty frame", analyse("check", "other.db"), ours, 3)
    show_beside_decode("rays, faulty frame", analyse("rays --thread 1000,500", "other.db"), ours,
                       0.1)
    for draws in (500, 2000):
        make_trace("draws", draws)
        show_beside_decode(f"rays, {draws} draws", analyse("rays --thread 5,0", "other.db"), ours,
                           0.1)
    half: Run | None = None
    for sites in (500, 1000, 2000):
        make_trace("sites", sites)
        run = measure(analyse("check", "other.db"))
        show(f"check, {sites} sites", run,
             at_most(run / half, 2.5, "x for twice the sites") if half else "")
        half = run


def diff(ours: Run) -> None:
    for name, shape in (("equal frames", "frame"), ("every ray changed", "faulty")):
        make_trace(shape, FRAME_TILES)
        show_beside_decode(f"diff, {name}", analyse("diff other.db", "frame.db"), ours, 3)
    make_trace("frame", FRAME_TILES // 4)
    show("diff, a quarter of the frame", measure(analyse("diff other.db", "other.db")))
    if has_baseline("duckdb"):
        decode_baseline("duckdb", "a.duckdb").run()
        shutil.copy("a.duckdb", "b.duckdb")
        show("duckdb's full join",
             measure(Command([sys.executable, HERE / "duckdb_diff.py", "a.duckdb", "b.duckdb"])))


def export(_: Run) -> None:
    select = "SELECT * FROM queries"
    shell = Command(["sqlite3", "-csv", "frame.db", select], stdout="rows.csv").run()
    show("sqlite3 -csv", shell)
    for source in ("queries", select):
        run = Command([PIXLOG, "export", "frame.db", source, "-o", "rows.csv"], "rows.csv").run()
        show(f"export {source}", run, at_least(shell / run, 3, "x as fast"))
    Path("rows.csv").unlink()


def instrument(_: Run) -> None:
    for shader, options in (("courtyard-release", ""), ("courtyard", ""), ("extras-sites-30", ""),
                            ("extras-sites-300", ""),
                            ("courtyard-unoptimized", "--pass debug --thread 0,0")):
        run = measure(instrumenting(shader, options), repeats=9)
        show(" ".join([shader, *options.split()[1:2]]), run,
             f"{(SHADERS / f'{shader}.dxil').stat().st_size} to {Path('a.dxil').stat().st_size} bytes")


def segment_options(count: int) -> list[str]:
    queries, candidates = (log.stat().st_size // size for log, size in zip(logs("other"), (64, 48)))
    return [f"--segment={queries * i // count},{candidates * i // count}" for i in range(1, count)]


SHAPES = (("ten candidates a query", "crowded", 4, 0), ("every key repeated", "repeated", 30, 0),
          ("one thread, a million traces", "thread", 30, 0), ("10,000 segments", "frame", 30, 10000),
          *((f"{samples} samples a thread", f"samples{samples}", 30, 0) for samples in (4, 16, 256)))


def shapes(_: Run) -> None:
    for name, shape, copies, segments in SHAPES:
        runs = []
        for scale in (1, 4):
            tile(shape, copies * scale)
            runs.append(measure(decode("other", *segment_options(segments * scale))))
        show(name, runs[0], f"4x the input takes {runs[1] / runs[0]:.1f}x",
             f"trace {trace_growth('other'):.2f}x")


def scene(_: Run) -> None:
    if not FOREST.exists():
        print("  Embree is not installed")
        return
    for name, meshes, triangles, instances in FORESTS:
        made = json.loads(subprocess.check_output(
            [FOREST, *map(str, (meshes, triangles, instances, 1920, 1080)), "forest.bin"]))
        print(f"  {name}: {made['triangles']} triangles, {made['rays']} rays, {made['unexplained']} unexplained")
        print(f"  replay: {made['replay'] / 1e6:.2f} million rays a CPU second, "
              + at_least(made["replay"] / made["embree"], 0.5, "x Embree's rate"))
        decoding = measure(Command([PIXLOG, "decode", "forest.bin"], "forest.db"))
        show("decode", decoding)
        for line in ("why --thread 960,540", "why --query 1", "why --query 200000"):
            run = measure(analyse(line, "forest.db"))
            show(line, run, at_most(run.seconds, 1, " s"))
        show("why, all rays", analyse("why", "forest.db").run())
        show_beside_decode("check", analyse("check", "forest.db"), decoding, 3)


def in_browser(kind: str, trace: str) -> dict[str, float]:
    """Seconds, from src/viewer/web/test/bench.ts."""
    environment = {**os.environ, "PATH": f"{PIXLOG.parent}:{os.environ['PATH']}", "PIXLOG_SOURCE": str(HERE.parents[1])}
    return dict(json.loads(subprocess.check_output(
        [HERE.parents[1] / "src/viewer/web/npm-run", "bench", kind, Path(trace).resolve()], env=environment)))


def view(ours: Run) -> None:
    if not shutil.which("npm") or not shutil.which(os.environ.get("CHROMIUM", "chromium")):
        print("  npm or Chromium is not installed")
        return
    for name, seconds in in_browser("frame", "frame.db").items():
        remark = (at_most(seconds / ours.seconds, 2, "x decode") if name.startswith("picture")
                  else at_most(seconds, 1, " s") if name == "first screen"
                  else at_most(1000 * seconds, 100, " ms") if name == "thread" else "")
        print(f"  {name:<32}{seconds:7.3f} s   {remark}", flush=True)
    for name, *sizes in FORESTS if FOREST.exists() else ():
        subprocess.run([FOREST, *map(str, (*sizes, 320, 180)), "forest.bin"], check=True, stdout=subprocess.DEVNULL)
        Command([PIXLOG, "decode", "forest.bin"], "forest.db").run()
        times = in_browser("scene", "forest.db")
        print(f"  the scene of {name}: loaded in {times['loaded']:.1f} s, "
              f"and the page paused for up to {times['longest pause']:.2f} s")


EARLIER_LINES = {"summary": 31, "rays --thread 1000,500": 31,
                 "query 'SELECT * FROM queries WHERE x = 1000 AND y = 500'": 31, "check": 7,
                 "query 'SELECT * FROM findings'": 5, "query 'SELECT avg(t_hit) FROM queries'": 5,
                 "query 'SELECT * FROM queries WHERE has_nan'": 5, "summary --where 'y < 100'": 5,
                 "image instance --site 0": 7, "image candidates": 5, "image findings": 5,
                 "export queries": 3, "report": 1, "diff {trace}": 1}


def beside_earlier(name: str, now: Command, then: Command, repeats: int) -> None:
    ours, theirs = in_turns(now, then, repeats=repeats)
    show(name, ours, at_most(ours / theirs, 1, f"x its {theirs.seconds:.3f} s"))


def earlier(_: Run) -> None:
    """Each program reads its own trace."""
    if not EARLIER:
        print("  EARLIER_PIXLOG is not set")
        return
    beside_earlier("decode", decode("frame"), decode("frame", trace="old.db", program=EARLIER), 15)
    for line, repeats in EARLIER_LINES.items():
        beside_earlier(line.replace("SELECT ", "")[:31], analyse(line, "frame.db"), analyse(line, "old.db", EARLIER), repeats)
    for name, shape, copies, segments in (*SHAPES, ("the courtyard alone", "frame", 1, 0)):
        tile(shape, copies)
        options = segment_options(segments)
        beside_earlier(name, decode("other", *options),
                       decode("other", *options, trace="old.db", program=EARLIER), 7)
    beside_earlier("check of the courtyard", analyse("check", "other.db"),
                   analyse("check", "old.db", EARLIER), 15)
    beside_earlier("instrument 300 sites", instrumenting("extras-sites-300", "--no-detail"),
                   instrumenting("extras-sites-300", program=EARLIER), 9)


def capture(_: Run) -> None:
    measure_capture(PIXLOG.parent)


def vulkan(_: Run) -> None:
    measure_vulkan(PIXLOG.parent)


def large(ours: Run) -> None:
    run = make_trace("frame", 10 * FRAME_TILES)
    show("ten frames", run, at_most(run / ours, 12, "x decode"),
         at_most(run.peak / 2**30, 1, " GiB"))
    verdict = sqlite3.connect("other.db").execute("PRAGMA integrity_check").fetchone()[0]
    print(f"  integrity_check of {Path('other.db').stat().st_size / 2**30:.1f} GiB: {verdict}")
    if verdict != "ok":
        sys.exit(1)


SECTIONS: dict[str, Callable[[Run], None]] = {
    section.__name__: section for section in
    (frame, detail, analysis, faults, diff, export, instrument, shapes, scene, view, earlier, capture,
     vulkan, large)}


def main(names: list[str]) -> None:
    if set(names) - set(SECTIONS):
        sys.exit(__doc__)
    folder = Path(tempfile.mkdtemp(prefix="bench-", dir=".")).resolve()
    try:
        os.chdir(folder)
        size = tile("frame", FRAME_TILES, "frame")
        ours = measure(decode("frame"), repeats=5)
        print(f"{size / 1e6:.0f} MB of records, {len(os.sched_getaffinity(0))} cores")
        show("pixlog decode", ours, at_most(ours.peak / MIB, 512, " MiB"))
        for name in names or SECTIONS:
            print(name)
            SECTIONS[name](ours)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
