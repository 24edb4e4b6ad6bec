"""Writes a dump of pipeline rays, laid out from doc/formats.md with none of the product's code.

    pipeline_dump.py FILE 'STATEMENTS'

The statements call the functions below, in the order in which one thread's shaders would run.  A ray is
named by a number, which is its origin's x.
"""
import struct
import sys

RAYGEN, OTHER_RAYGEN, NESTED, CLOSEST, MISS, ANY, INTERSECTION, EXPORTED, INLINE = range(9)
UNKNOWN, UNREPORTED, IGNORED, ACCEPTED, ENDED = range(5)
FIRST_HIT, SKIP_CLOSEST = 4, 8
TABLE = """PIX_RAYQUERY_LOG_V1
options capacity=1000 candidates=1 written=trace sampleRate=1 sampleBy=thread
site id=0 kind=pipeline entry=Raygen stage=raygeneration
site id=1 kind=pipeline entry=Other stage=raygeneration
site id=2 kind=pipeline entry=Closest stage=closesthit
site id=7 kind=pipeline stage=raytracing
site id=8 entry=Closest stage=closesthit
shader id=3 entry=Closest stage=closesthit
shader id=5 entry=Any stage=anyhit
shader id=6 entry=Box stage=intersection
END_PIX_RAYQUERY_LOG_V1
PIX_RAYQUERY_LOG_V1
options capacity=1000 candidates=1 written=trace sampleRate=%d sampleBy=thread
shader id=4 entry=Miss stage=miss
END_PIX_RAYQUERY_LOG_V1
"""

queries: list[list[int]] = []
offers: list[list[int]] = []
settings = {"thread": 0, "traces": 0, "lost": 0, "miss_rate": 1}
limits: list[int] = []


def bits(number: float) -> int:
    return int(struct.unpack("<I", struct.pack("<f", number))[0])


def line(ray: float) -> list[int]:
    return [bits(number) for number in (ray, 0, 0, 0, 0, 0, 1)]


def tail(word2: int, word3: int, word4: int, site: int, flags: int, word6: int, kind: int, top: int = 0) -> list[int]:
    return [settings["thread"], 0, word2, word3, word4, site | flags << 16, word6, kind | 1 << 4 | top << 24]


def thread(x: int) -> None:
    """Also starts a new invocation of the ray generation shader."""
    settings.update(thread=x, traces=0)


def call(ray: float, site: int = RAYGEN, flags: int = 0, miss_index: int = 0, offset: int = 0, stride: int = 0) -> int:
    tables = offset | stride << 4 | miss_index << 8 | 0xFF << 24
    caller = {EXPORTED: 0, NESTED: 2}.get(site, 1)
    queries.append([*line(ray), bits(100),
                    *tail(tables, 0, caller, site, flags, 0xFFFFFFFF, 4, settings["traces"])])
    settings["traces"] += caller == 1
    return len(queries) - 1


def inline(ray: float) -> None:
    queries.append([*line(ray), bits(100), *tail(0xFF << 24, 0, 0, INLINE, 0, 0xFFFFFFFF, 1)])


def back(slot: int) -> None:
    queries[slot][11] = len(queries)


def closest(ray: float, t: float = 5, geometry: int = 0) -> None:
    queries.append([*line(ray), bits(t), *tail(254 << 24, 0, geometry | 1 << 24, CLOSEST, 0, 0, 5)])


def miss(ray: float, flags: int = 0, t_max: float = 100) -> None:
    queries.append([*line(ray), bits(t_max), *tail(0, 0, 0, MISS, flags, 0, 5)])


def offer(ray: float, decision: int, t: float = 5, flags: int = 0, shader: int = ANY) -> None:
    fingerprint = flags & 0xFF
    for word in line(ray):
        fingerprint = (fingerprint ^ (word if word & 0x7F800000 else 0)) * 0x9E3779B1 & 0xFFFFFFFF
        fingerprint ^= fingerprint >> 15
    kind, status = (254 << 24, 1 << 24) if shader == ANY else (0, 2 << 24 | 1 << 26)
    offers.append([bits(t), 0, 0, len(queries), *tail(kind, 0, status, shader, flags, fingerprint, 7, decision)])


def hit_object(ray: float, t: float) -> None:
    slot = call(ray)
    closest(ray, t)
    queries[slot][12] |= 1 << 26
    queries[-1][12:14] = [queries[-1][12] | 1 << 26, RAYGEN]
    back(slot)


def invoke(ray: float, t: float, table_index: int) -> int:
    """Of an object that went through memory."""
    queries.append([*line(ray), bits(t), *tail(0xFFFFFFFF, 0, 1, 0, 0, table_index, 6)])
    return len(queries) - 1


def missed(ray: float, miss_index: int = 0) -> None:
    slot = call(ray, miss_index=miss_index)
    miss(ray)
    back(slot)


def part(tag: str, data: bytes | list[int]) -> bytes:
    data = data if isinstance(data, bytes) else struct.pack(f"<{len(data)}I", *data)
    return struct.pack("<4sIQ", tag.encode(), 0, len(data)) + data


exec(sys.argv[2])
wanted = len(queries) + settings["lost"]
with open(sys.argv[1], "wb") as file:
    file.write(b"PIXLOG\r\n" + struct.pack("<II", 1, 0) + part("SITE", (TABLE % settings["miss_rate"]).encode()) +
               part("SEGM", [wanted, len(offers)]) + (part("SEGP", limits) if limits else b"") +
               part("QCNT", [wanted, len(queries)]) + part("CCNT", [len(offers)] * 2) +
               part("QREC", [word for record in queries for word in record]) +
               part("CREC", [word for record in offers for word in record]) + part("END ", b""))
