#!/usr/bin/env python3
"""What `pixlog capture` costs a program that renders the courtyard and presents it.

    capture.py    in the build folder

Needs vkd3d-proton in $D3D12_LIBRARY, and a display or xvfb-run.
"""
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

FRAMES = 12
WARM_UP = 2  # frames, in which the driver compiles
ROUNDS = 3
NO_RAYS = 2  # pixlog's status when no frame was asked for


def render(build: Path, hook: Sequence[str | Path], width: int, height: int,
           frames: int) -> tuple[list[float], str]:
    """The seconds of each frame, from its recording to its Present, and the picture's checksum."""
    display = [] if os.environ.get("DISPLAY") else ["xvfb-run", "-a"]
    run = subprocess.run([*display, *hook, build / "tests/capture/loading-app", "courtyard",
                          "present=vulkan", "timed=1", f"width={width}", f"height={height}",
                          f"frames={frames}"], capture_output=True, text=True, check=False,
                         env={**os.environ, "VKD3D_SHADER_CACHE_PATH": "0"})
    picture = re.search(r"^picture: (\w+)", run.stdout, re.MULTILINE)
    if not picture or run.returncode != (NO_RAYS if "key" in hook else 0):
        sys.exit(f"the courtyard failed: {run.stdout}{run.stderr}")
    return [float(seconds) for seconds in re.findall(r"took (\S+) s", run.stdout)], picture[1]


def frame_times(build: Path, capture: Sequence[str | Path]) -> None:
    width, height = 480, 270
    modes: dict[str, Sequence[str | Path]] = {
        "plain": [], "idle": [*capture, "--frames", "key", "--"],
        "capturing": [*capture, "--frames", f"1-{FRAMES}", "--"]}
    times: dict[str, list[float]] = {name: [] for name in modes}
    pictures = set()
    for _ in range(ROUNDS):
        for name, hook in modes.items():
            seconds, picture = render(build, hook, width, height, FRAMES)
            times[name] += seconds[WARM_UP:]
            pictures.add(picture)
    if len(pictures) > 1:
        sys.exit("capture changed the picture")
    for name, seconds in times.items():
        ratio = statistics.median(seconds) / statistics.median(times["plain"])
        limit = f" (at most 1.1{', MISSED' * (ratio > 1.1)})" if name == "idle" else ""
        print(f"  {f'a {width}x{height} frame, {name}':<32}{statistics.median(seconds):7.3f} s"
              f"   {ratio:.2f}x{limit}", flush=True)


def whole_frame(build: Path, capture: Sequence[str | Path], dump: Path) -> None:
    width, height = 1920, 1080
    start = time.perf_counter()
    seconds, _ = render(build, [*capture, "--"], width, height, 2)
    whole = time.perf_counter() - start
    trace = dump.with_suffix(".db")
    subprocess.run([build / "pixlog", "decode", dump, "-o", trace], stdout=subprocess.DEVNULL,
                   check=True)
    with closing(sqlite3.connect(trace)) as database:
        rays, camera_rays = database.execute(
            "SELECT count(*), sum(ordinal = 0) FROM queries").fetchone()
        lost, = database.execute(
            "SELECT sum(queries_lost + candidates_lost) FROM segments").fetchone()
    print(f"  {'a 1080p frame, by default':<32}{seconds[0]:7.3f} s   the next, idle, takes "
          f"{seconds[1]:.3f} s and the run {whole:.1f} s; {rays:,} rays in "
          f"{dump.stat().st_size / 1e6:.0f} MB; {lost} records lost", flush=True)
    if lost or camera_rays != width * height:
        sys.exit("the default capture lost rays")


def measure_capture(build: Path) -> None:
    """Works in a temporary folder under the current one."""
    if not os.environ.get("D3D12_LIBRARY"):
        print("  D3D12_LIBRARY is not set")
        return
    if not os.environ.get("DISPLAY") and not shutil.which("xvfb-run"):
        print("  there is no display, and xvfb-run is not installed")
        return
    with tempfile.TemporaryDirectory(prefix="bench-", dir=".") as folder:
        dump = Path(folder, "dump.bin")
        capture: list[str | Path] = [build / "pixlog", "capture", "--force", "-o", dump]
        frame_times(build, capture)
        whole_frame(build, capture, dump)


if __name__ == "__main__":
    measure_capture(Path.cwd())
