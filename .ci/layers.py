#!/usr/bin/env python3
"""Checks that dependencies between the folders run one way.  Usage: layers.py [CHECKOUT]"""
import os
import re
import sys
from pathlib import Path
from typing import Iterator, Optional

PUBLIC = ("instr/include/", "decode/include/")

# Of the project's files, those in a folder may include only these...
MAY_ONLY_INCLUDE = {
    "src/": ("src/", "decode/base/", *PUBLIC),
    "decode/": ("decode/", "schema/", "instr/format/"),
    "decode/base/": ("decode/base/", "decode/include/", "instr/format/"),
    "instr/": ("instr/",),
}
# ...and never these.
MAY_NOT_INCLUDE = {
    "decode/analysis/": ("decode/input/", "decode/join/", "decode/store/"),
    "decode/scene/": ("decode/analysis/", "decode/input/", "decode/join/", "decode/store/"),
    "src/output/": ("src/commands/", "src/picture/"),
}
# A subfolder of these may include only from those before it, and none from the folder itself.
STACKS = {
    "instr/capture/d3d12/hook/": ("com/", "shaders/", "memory/", "pipelines/", "commands/"),
}
MAY_NOT_NAME_TABLES = "src/"
NOT_SOURCE = {"node_modules", "dist", "test"}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)', re.MULTILINE)
C_TOKEN = re.compile(r"""/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\])*'|((?:"(?:\\.|[^"\\])*"\s*)+)""", re.DOTALL)
TABLE = re.compile(r"^CREATE TABLE (?:IF NOT EXISTS )?(\w+)", re.MULTILINE)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def resolve(source: Path, name: str) -> Optional[str]:
    """The project's file that an #include finds, or None for the system's."""
    for folder in (str(source.parent), ".", *PUBLIC):
        path = os.path.normpath(os.path.join(folder, name))
        if os.path.isfile(path):
            return path
    # A header that the build makes is not there to be found.
    return name if name.startswith((*MAY_ONLY_INCLUDE, "schema/")) else None


def height(path: str, folder: str) -> int:
    """A file's place in a folder's stack.  The folder's own files are on top."""
    stack = STACKS[folder]
    return next((i for i, part in enumerate(stack) if path.startswith(folder + part)), len(stack))


def wrong_includes(source: Path, text: str) -> Iterator[tuple[int, str]]:
    for include in INCLUDE.finditer(text):
        header = resolve(source, include[1])
        for rules, must_match in (MAY_ONLY_INCLUDE, True), (MAY_NOT_INCLUDE, False):
            for folder, others in rules.items():
                if header and str(source).startswith(folder) and header.startswith(others) != must_match:
                    yield line_at(text, include.start()), f"{folder} may not include {header}"
        for folder in STACKS:
            if header and header.startswith(folder) and height(header, folder) > height(str(source), folder):
                yield line_at(text, include.start()), f"{source.parent}/ may not include {header}"


def passages(source: Path, text: str) -> Iterator[tuple[int, str]]:
    """Where SQL can be, by offset: C's strings, joined as the compiler joins them, or other lines."""
    if source.suffix not in (".c", ".h", ".def"):
        yield from ((line.start(), line[0]) for line in re.finditer(r".+", text))
        return
    for token in C_TOKEN.finditer(text):
        if token[1] and not text[: token.start()].endswith("#include "):
            yield token.start(), re.sub(r'"\s*"', "", token[1].replace('\\"', "").replace("\\n", " "))


def named_tables(source: Path, text: str, tables: set[str]) -> Iterator[tuple[int, str]]:
    """Some tables have everyday names, such as `site`, which count only where SQL expects a table."""
    expects_table = r"\b(?:FROM|JOIN|INTO|UPDATE|TABLE)\s+(?:\w+\.)?(\w+)"
    in_list = r"\bFROM\s+(?:\w+(?:\s+AS)?(?:\s+\w+)?\s*,\s*)+(\w+)"
    for offset, passage in passages(source, text):
        words = {word for pattern in (expects_table, in_list, r"\w+_\w+") for word in re.findall(pattern, passage)}
        for table in sorted(words & tables):
            yield line_at(text, offset), f"{MAY_NOT_NAME_TABLES} may not name the private table {table}"


def faults() -> Iterator[str]:
    tables = set(TABLE.findall(Path("schema/tables.sql").read_text()))
    if not tables:
        yield "schema/tables.sql: found no table"
    for source in sorted({path for folder in MAY_ONLY_INCLUDE for path in Path(folder).rglob("*.*")}):
        if source.suffix not in (".c", ".h", ".def", ".sql", ".js", ".ts", ".html") or NOT_SOURCE & set(source.parts):
            continue
        text = source.read_text()
        found = list(wrong_includes(source, text))
        if str(source).startswith(MAY_NOT_NAME_TABLES):
            found += named_tables(source, text, tables)
        yield from (f"{source}:{line}: {fault}" for line, fault in found)


if __name__ == "__main__":
    os.chdir(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent)
    report = list(faults())
    print(*report, sep="\n", end="\n" if report else "")
    sys.exit(bool(report))
