"""Fails if a benchmark's kernel, at its full size, has more values than fit in its registers."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from gpu_signatures import Signature, signatures


def write_inputs(signature: Signature, folder: Path) -> None:
    """Only their shapes matter, so the files are sparse."""
    arrays = signature.arrays()
    for number, (shape, dtype) in enumerate(arrays):
        np.lib.format.open_memmap(folder / f"in{number}.npy", "w+", dtype, shape)
    for number, constant in enumerate(signature.constants, len(arrays)):
        np.save(folder / f"in{number}.npy", constant)


def spilled_bytes(ptxas: Path, architecture: str, ptx: Path) -> list[int]:
    """One number for each function."""
    command = [str(ptxas), "-v", f"-arch={architecture}", "-o", f"{ptx}.cubin", str(ptx)]
    report = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    found = [int(count) for count in re.findall(r"(\d+) bytes spill stores", report)]
    if len(found) < ptx.read_text().count(".entry"):
        sys.exit(f"ptxas did not report on every kernel:\n{report}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptxas", type=Path)
    parser.add_argument("workloads", type=Path)
    options = parser.parse_args()
    spilling = []
    for name, signature in signatures().items():
        with tempfile.TemporaryDirectory() as folder:
            write_inputs(signature, Path(folder))
            ptx = Path(folder) / "row.ptx"
            for architecture in ("sm_80", "sm_90"):
                lower = [options.workloads, "cpu", signature.workload, folder, "--ptx"]
                ptx.write_bytes(subprocess.check_output([*lower, architecture]))
                spills = spilled_bytes(options.ptxas, architecture, ptx)
                print(f"{name} for {architecture}: bytes spilled by each function: {spills}")
                if any(spills):
                    spilling.append(f"{name} for {architecture}")
    if spilling:
        sys.exit(f"Registers spill in {', '.join(spilling)}.")


if __name__ == "__main__":
    main()
