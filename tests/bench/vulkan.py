#!/usr/bin/env python3
"""What `pixlog capture` costs a Vulkan program that renders frames of the courtyard, beside
the validation layer's GPU-assisted checks of ray queries.

    vulkan.py    in the build folder

Needs a driver that traces rays.
"""
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from capture import NO_RAYS

WIDTH, HEIGHT = 320, 180
FRAMES = 10
WARM_UP = 2  # frames, in which the driver compiles
ROUNDS = 4
SKIPPED = 77
GPU_ASSISTED = "GPU-assisted ray checks"

# Of all that the layer can check, only the rays.
OTHER_CHECKS = ("validate_core", "stateless_param", "object_lifetime", "thread_safety",
                "gpuav_descriptor_checks", "gpuav_post_process_descriptor_indexing",
                "gpuav_buffer_address_oob", "gpuav_buffers_validation", "gpuav_shader_sanitizer",
                "gpuav_acceleration_structures_builds")
VALIDATION = ["env", "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
              *(f"VK_KHRONOS_VALIDATION_{setting.upper()}" for setting in (
                  "gpuav_enable=1", "gpuav_validate_ray_query=1",
                  *(f"{check}=0" for check in OTHER_CHECKS)))]


class Frame(NamedTuple):
    seconds: float
    cpu: float


def run_app(build: Path, wrapper: Sequence[str | Path], *options: str) -> subprocess.CompletedProcess[str]:
    """With api=1.1 it has no descriptor buffers, which would turn the layer's checks off."""
    return subprocess.run([*wrapper, build / "tests/vulkan/app", "courtyard", "api=1.1", *options],
                          capture_output=True, text=True, check=False)


def render(build: Path, wrapper: Sequence[str | Path]) -> tuple[list[Frame], str]:
    """Each frame, from its recording to its end, and the picture's checksum.  There is no window,
    since version 1.4.341 of the layer often crashes with one."""
    run = run_app(build, wrapper, "present=boundary", "timed=1", f"width={WIDTH}", f"height={HEIGHT}",
                  f"frames={FRAMES}")
    picture = re.search(r"^picture: (\w+)", run.stdout, re.MULTILINE)
    if not picture or run.returncode != (NO_RAYS if "key" in wrapper else 0):
        sys.exit(f"the courtyard failed: {run.stdout}{run.stderr}")
    frames = [Frame(*map(float, times)) for times in re.findall(r"took (\S+) s, and (\S+)", run.stdout)]
    return frames[WARM_UP:], picture[1]


def compare(build: Path, modes: dict[str, Sequence[str | Path]]) -> None:
    frames: dict[str, list[Frame]] = {name: [] for name in modes}
    pictures = set()
    for _ in range(ROUNDS):
        for name, wrapper in modes.items():
            more, picture = render(build, wrapper)
            frames[name] += more
            pictures.add(picture)
    if len(pictures) > 1:
        sys.exit("the picture changed")
    medians = {name: Frame(statistics.median(frame.seconds for frame in timed),
                           statistics.median(frame.cpu for frame in timed))
               for name, timed in frames.items()}
    plain = medians["plain"]
    for name, frame in medians.items():
        ratio = frame.seconds / plain.seconds
        limit = f" (at most 1.1{', MISSED' * (ratio > 1.1)})" if name == "idle" else ""
        print(f"  {f'a {WIDTH}x{HEIGHT} frame, {name}':<42}{frame.seconds:7.3f} s   {ratio:.2f}x{limit};"
              f" {frame.cpu / plain.cpu:.2f}x in CPU time", flush=True)


def measure_vulkan(build: Path) -> None:
    """Works in a temporary folder under the current one."""
    # One ray of this shader starts at infinity, which shows whether the checks are on.
    probe = run_app(build, VALIDATION, "shader=fence", "width=8", "height=1")
    if probe.returncode == SKIPPED or not os.environ.get("VK_ICD_FILENAMES"):
        print("  VK_ICD_FILENAMES names no driver that traces rays")
        return
    with tempfile.TemporaryDirectory(prefix="bench-", dir=".") as folder:
        capture: list[str | Path] = [build / "pixlog", "capture", "--force", "-o", Path(folder, "dump.bin")]
        modes: dict[str, Sequence[str | Path]] = {
            "plain": [], "idle": [*capture, "--frames", "key", "--"],
            "capturing": [*capture, "--frames", f"1-{FRAMES}", "--"]}
        if "OpRayQueryInitializeKHR-06348" in probe.stdout:
            modes[GPU_ASSISTED] = VALIDATION
        else:
            print(f"  no validation layer with {GPU_ASSISTED} was found")
        compare(build, modes)


if __name__ == "__main__":
    measure_vulkan(Path.cwd())
