#!/usr/bin/env python3
"""Compares the C header with its baseline, abi.txt, and fails on anything but an addition.

abi.py [HEADER]    check
abi.py --record    check, then add what is new to the baseline
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
BASELINE = HERE / "abi.txt"
HEADER = HERE / "../../include/proxfit.h"
BOILERPLATE = re.compile(r'#(ifndef|define) PROXFIT_H|#include <\w+\.h>|#ifdef __cplusplus|#endif.*|extern "C" \{|\}')


def split(body: str, separator: str) -> list[str]:
    return [item.strip() for item in body.split(separator) if item.strip()]


def facts_of(declaration: str) -> Iterator[str]:
    """What a compiled or a recompiled program may rely on."""
    match = re.fullmatch(r"typedef (enum|struct) (\w+) \{(.*)\} \2", declaration)
    if match is None:
        yield declaration
    elif match[1] == "enum":
        for constant in split(match[3], ","):
            if not re.fullmatch(r"\w+ = \d+", constant):
                sys.exit(f"{constant} has no explicit number")
            yield f"enum {match[2]}: {constant}"
    else:
        # The types in order fix the layout on every platform.
        fields = split(match[3], ";")
        for position, field in enumerate(fields):
            yield f"struct {match[2]}, field {position}: {field}"
        if fields[0] != "size_t size":
            yield f"struct {match[2]} has {len(fields)} fields"


def facts(header: str) -> Iterator[str]:
    code = []
    for line in split(re.sub(r"//.*", "", header), "\n"):
        if macro := re.fullmatch(r"(#define PROXFIT_VERSION_\w+) \d+", line):
            yield macro[1]
        elif re.fullmatch(r"#define PROXFIT_\w+ .+", line):
            yield line
        elif not BOILERPLATE.fullmatch(line):
            if line.startswith("#"):
                sys.exit(f"{line} might change the interface")
            code.append(line)
    for declaration in re.findall(r"(?:[^;{]|\{[^}]*\})+", " ".join(code)):
        yield from facts_of(declaration.strip())


def main(arguments: list[str]) -> int:
    record = arguments == ["--record"]
    header = Path(arguments[0]) if arguments and not record else HEADER
    current = list(facts(header.read_text()))
    promised = BASELINE.read_text().splitlines()
    broken = [fact for fact in promised if fact not in current]
    for fact in broken:
        print(f"changed or removed: {fact}", file=sys.stderr)
    if broken:
        return 1
    if record:
        BASELINE.write_text("\n".join(current) + "\n")
    elif len(current) > len(promised):
        print("The header has additions. To protect them: bindings/c/abi.py --record")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
