"""Runs cases in the C++ driver, one line of JSON each way."""

import json
import select
import signal
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from cases import Array, Case, Failure, Known, Outcome, Refusal, Way, Weak
from named_sizes import Namer

PATIENCE_SECONDS = 60


def encode_array(x: Array) -> dict[str, Any]:
    return {"dtype": x.dtype.name, "shape": x.shape, "bytes": list(x.tobytes())}


def decode_array(x: dict[str, Any]) -> Array:
    return np.frombuffer(bytes(x["bytes"]), x["dtype"]).reshape(x["shape"])


def encode(case: Case) -> str:
    """Arrays are listed as the request's inputs, and arguments refer to them by position."""
    inputs: list[dict[str, Any]] = []
    namer = Namer(case.naming)

    def refer(**fields: Any) -> dict[str, int]:
        if case.way is Way.DYNAMIC and "array" in fields:
            fields["sizes"] = namer.sizes(fields["array"]["shape"])
        inputs.append(fields)
        return {"input": len(inputs) - 1}

    def leaf(value: Any) -> Any:
        match value:
            case np.ndarray():
                return refer(array=encode_array(value), captured=False)
            case Known():
                return refer(array=encode_array(value.value), captured=True)
            case Weak() if case.boxed:
                return refer(number=leaf(value.value), captured=False)
            case Weak():
                return leaf(value.value)
            case float():  # JSON has no NaN or infinity
                return {"real": value.hex()}
            case complex():
                return {"real": value.real.hex(), "imag": value.imag.hex()}
            case slice():
                return {"slice": [value.start, value.stop, 1 if value.step is None else value.step]}
            case np.dtype():
                return value.name
        return "..." if value is Ellipsis else value

    arguments = case.call.map(leaf).arguments()
    return json.dumps(
        {
            "function": case.name,
            "way": case.way.value,
            "symbolic_counts": case.naming.counts,
            "inputs": inputs,
            "arguments": arguments,
        }
    )


class Driver:
    """The driver's process. One that dies or hangs is reported, and replaced for the next case."""

    def __init__(self, executable: Path) -> None:
        self._executable = executable
        self._process: subprocess.Popen[str] | None = None

    def run(self, case: Case) -> Outcome:
        if self._process is None:
            self._process = subprocess.Popen(
                [self._executable], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        print(encode(case), file=requests, flush=True)
        if not select.select([replies], [], [], PATIENCE_SECONDS)[0]:
            self._process.kill()
            self.close()
            return Failure(f"no answer in {PATIENCE_SECONDS} seconds")
        line = replies.readline()
        if not line.endswith("\n"):
            return Failure(f"the driver died: {self.close()}")
        reply = json.loads(line)
        if "results" in reply:
            return [decode_array(result) for result in reply["results"]]
        if "refusal" in reply:
            if "numpy/driver/" not in reply["message"]:
                return Failure(f"an error without the caller's file and line: {reply['message']}")
            return Refusal(reply["refusal"], reply["message"])
        return Failure(reply["failure"])

    def close(self) -> str | None:
        """Waits for the process to end, and says how it did unless that was normal."""
        process, self._process = self._process, None
        if process is None:
            return None
        process.communicate()
        status = process.returncode
        return signal.strsignal(-status) if status < 0 else f"status {status}" if status else None
