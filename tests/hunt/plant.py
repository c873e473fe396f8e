"""Plants faults in the compiler, one at a time, and shows that the hunt finds each.

It edits the checkout and rebuilds, and puts each file back afterwards.
"""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Fault:
    name: str
    file: str
    right: str
    wrong: str


FAULTS = [
    Fault(
        "fusion takes any read of an equal count to be element by element",
        "passes/fuse.cpp",
        "can_align && load.index == position &&",
        "can_align && (load.index == position || load.index != 0) &&",
    ),
    Fault(
        "fusion joins reductions over different axes",
        "passes/fuse.cpp",
        "host.domain != guest.domain || host.reduced != guest.reduced",
        "host.domain != guest.domain",
    ),
    Fault(
        "a fused pad forgets the gaps between its elements",
        "passes/nest_builder.cpp",
        "require_at_most(distance - at.back() * step, 0);",
        "",
    ),
    Fault(
        "a temporary is freed at its first use",
        "passes/plan_memory.cpp",
        "if (program.buffers[id].kind == kind) last_use[id] = step;",
        "if (program.buffers[id].kind == kind) last_use.try_emplace(id, step);",
    ),
    Fault(
        "a write is in place though its array is an output",
        "passes/in_place.cpp",
        "for (const BufferId output : program_.outputs) last_user[output] = nullptr;",
        "",
    ),
    Fault(
        "a result replaces an array that is read at another index",
        "passes/in_place.cpp",
        " && use.access->index == first.access->index &&",
        " &&",
    ),
    Fault(
        "the derivative of a quotient has the wrong sign",
        "primitives/elementwise.cpp",
        "return -(at.result / at.y);",
        "return at.result / at.y;",
    ),
    Fault(
        "the transpose of an update keeps what was overwritten",
        "primitives/movement.cpp",
        "return {rest, slice(call.cotangent, window)};",
        "return {rest ? call.cotangent : rest, slice(call.cotangent, window)};",
    ),
    Fault(
        "the derivative of a product drops an odd factor",
        "primitives/reduction.cpp",
        "tangents.push_back(slice_axis(tangent, 0, n - 1, 1));",
        "tangents.push_back(slice_axis(tangent, 0, n - 2, 1));",
    ),
    Fault(
        "a batched product adds",
        "primitives/reduction.cpp",
        "return reduce(combiner, call.x[0], behind_batch(axes));",
        "return reduce(combiner == Op::multiply ? Op::add : combiner,"
        " call.x[0], behind_batch(axes));",
    ),
]


def build(folder: Path) -> None:
    command = ["cmake", "--build", str(folder), "--target", "hunt"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def is_found(fault: Fault, folder: Path, options: list[str]) -> bool:
    path = ROOT / "compiler" / fault.file
    source = path.read_text()
    try:
        path.write_text(source.replace(fault.right, fault.wrong))
        build(folder)
    finally:
        path.write_text(source)
    command = [str(folder / "tests/hunt/run"), "--count", "20000", "--failures", "1", "--whole"]
    report = subprocess.run(command + options, stdout=subprocess.PIPE, text=True).stdout
    found = re.search(r"^Seed \d+ fails, [\w-]+", report, re.MULTILINE)
    print(f"{fault.name}: {found[0] if found else 'NOT FOUND'}", flush=True)
    return found is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the hunt.")
    parser.add_argument("--build", type=Path, help="without it, only check that the faults fit")
    parser.add_argument("--only", type=int, nargs="*", help="faults, numbered from 0")
    arguments, options = parser.parse_known_args()
    for fault in FAULTS:
        if (ROOT / "compiler" / fault.file).read_text().count(fault.right) != 1:
            sys.exit(f"This fault no longer fits {fault.file}: {fault.name}")
    if arguments.build:
        faults = [FAULTS[i] for i in arguments.only or range(len(FAULTS))]
        found = [is_found(fault, arguments.build, options) for fault in faults]
        build(arguments.build)
        sys.exit(0 if all(found) else 1)


if __name__ == "__main__":
    main()
