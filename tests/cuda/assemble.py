"""Has ptxas assemble every module in a folder, for each architecture that can run it."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ARCHITECTURES = ("sm_80", "sm_90")
BATCH = 100  # starting ptxas takes longer than assembling most modules
HEADER_END = ".address_size 64\n"
SYMBOL = re.compile(r"\b(?=kernel\d|__)")


def joined(modules: list[Path]) -> str:
    """One module with the functions of all, each named after its file."""
    parts = [path.read_text().partition(HEADER_END) for path in modules]
    bodies = (SYMBOL.sub(f"m{path.stem}_", p[2]) for path, p in zip(modules, parts, strict=True))
    return parts[0][0] + HEADER_END + "".join(bodies)


def assemble(ptxas: Path, architectures: tuple[str, ...], modules: list[Path]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder) / "batch.ptx"
        ptx.write_text(joined(modules))
        for architecture in architectures:
            # Optimizing would take twice as long.
            flags = ["-O0", "--warning-as-error", f"-arch={architecture}", "-o", f"{ptx}.cubin"]
            if subprocess.call([ptxas, *flags, ptx]) != 0:
                print(f"{architecture} refuses one of:", *modules)
                return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptxas", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    for i, oldest in enumerate(ARCHITECTURES):
        modules = [p for p in options.folder.glob("*.ptx") if f".target {oldest}" in p.read_text()]
        batches = [modules[first : first + BATCH] for first in range(0, len(modules), BATCH)]
        if not batches:
            sys.exit(f"{options.folder} has no module for {oldest}.")
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            if not all(pool.map(partial(assemble, options.ptxas, ARCHITECTURES[i:]), batches)):
                sys.exit(1)
        print(f"{len(modules)} modules assemble for {' and '.join(ARCHITECTURES[i:])}.")


if __name__ == "__main__":
    main()
