"""Writes a small dump with a scene, laid out from doc/formats.md with none of the product's code.

    small_dump.py FILE 'STATEMENTS'

The statements call the functions below.  Rays go along z, and each is a thread of its own.
"""
import struct
import sys
from collections.abc import Sequence

NAN = float("nan")
CULL_BACK = 0x10
Numbers = Sequence[float]

scene = bytearray()
marks = bytearray()
queries = bytearray()
table = bytearray()
buffers = builds = rays_before = 0


def part(tag: str, data: bytes = b"") -> bytes:
    return struct.pack("<4sIQ", tag.encode(), 0, len(data)) + data


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def floats(numbers: Numbers) -> bytes:
    return struct.pack(f"<{len(numbers)}f", *numbers)


def raw(tag: str, *numbers: int) -> None:
    scene.extend(part(tag, words(*numbers)))


def buffer(data: bytes) -> int:
    global buffers
    if data:
        scene.extend(part("SBUF", data))
        buffers += 1
    return buffers if data else 0


def geometry(vertices: bytes, indices: bytes = b"", index_size: int = 0, encoding: int = 0, axes: int = 3,
             transform: Numbers = (), shape: int = 0, opaque: int = 1) -> bytes:
    return words(shape, opaque, encoding, axes, index_size, buffer(vertices), buffer(indices), buffer(floats(transform)))


def facing(z: float) -> list[float]:
    """A triangle around x = y = 0, whose front the rays meet."""
    return [-1, -1, z, 0, 2, z, 1, -1, z]


def triangles(*corners: Numbers) -> bytes:
    return geometry(b"".join(map(floats, corners)))


def build(level: int, address: int, geometries: Sequence[bytes] = (), instances: int = 0, name: str = "") -> int:
    global builds
    head = words(level, 0, address, 0, len(geometries), instances, builds)
    scene.extend(part("SBLD", head + b"".join(geometries) + name.encode()))
    builds += 1
    return address


def bottom(name: str, *geometries: bytes, address: int = 0) -> int:
    return build(0, address or 256 * (builds + 1), geometries, name=name)


def instance(address: int, x: float = 0, z: float = 0, mask: int = 0xFF, flags: int = 0, id: int = 0,
             scale: float = 1, offset: int = 0) -> bytes:
    return floats([scale, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, z]) + words(mask << 24 | id, flags << 24 | offset, address, 0)


def tie(top_level: int, doubt: int = 0) -> None:
    raw("STIE", len(queries) // 64, doubt, top_level, builds)


def bind(binding: str, top_level: int, doubt: int = 0) -> None:
    """It comes straight after a tie."""
    scene.extend(part("STIE", words(len(queries) // 64, doubt, top_level, builds) + binding.encode()))


def sites(*bindings: str, options: str = "") -> None:
    lines = [f'site id={site} stage=cs binding="{binding}"' for site, binding in enumerate(bindings)]
    table.extend(part("SITE", "\n".join(["PIX_RAYQUERY_LOG_V1", options, *lines, "END_PIX_RAYQUERY_LOG_V1\n"]).encode()))


def top(*instances: bytes) -> int:
    """Later rays trace it."""
    build(1, 1, instances=buffer(b"".join(instances)))
    tie(builds)
    return builds


def ray(x: float = 0, hit: tuple[float, int, int] | None = None, mask: int = 0xFF, flags: int = 0, t_min: float = 0,
        t_max: float = 100, count: int = 1, z: float = 0, as_index: int = 0xFFFFFFFF,
        site: int = 0) -> None:
    """A hit is its t, instance and primitive."""
    t, index, primitive = hit or (t_max, 0, 0)
    for _ in range(count):
        thread = len(queries) // 64 - rays_before
        queries.extend(floats([x, 0, z, t_min, 0, 0, 1, t]) +
                       words(thread, 0, mask << 24 | index, primitive, bool(hit) << 24, flags << 16 | site, as_index, 0x11))


def end_frame(frame: int) -> None:
    global rays_before
    rays_before = len(queries) // 64
    marks.extend(part("SEGM", words(rays_before, 0)) + part("SEGX", words(frame, 0, 0, 0, 0)))


def main(path: str, statements: str) -> None:
    scene.extend(part("SCEN"))
    exec(statements, globals())
    count = len(queries) // 64
    log = part("STAG", b"cs") + marks + part("QCNT", words(count, count)) + part("CCNT", words(0, 0)) + part("QREC", queries)
    with open(path, "wb") as file:
        file.write(b"PIXLOG\r\n" + words(1, 0) + table + (log if count else b"") + scene + part("END "))


if __name__ == "__main__":
    main(*sys.argv[1:])
