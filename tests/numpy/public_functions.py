"""Checks that every function in the public headers is either drawn or exempt for a reason."""

import re
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "frontend/include/jit"

EXEMPT_HEADERS = {
    "collectives.h": "has no twin in NumPy",
    "control_flow.h": "has no twin in NumPy",
    "custom_derivatives.h": "has no twin in NumPy",
    "debug.h": "has no twin in NumPy",
    "files.h": "reads and writes files; files_test.cpp checks it",
    "function.h": "has no twin in NumPy, and runs half of the cases",
    "gradient_tape.h": "has no twin in NumPy",
    "python.h": "converts to Python's types; tests/python checks it",
    "random.h": "follows JAX's streams, not NumPy's",
    "settings.h": "has no twin in NumPy",
    "sharing.h": "is about memory, not values",
    "transforms.h": "has no twin in NumPy",
    "tree.h": "has no twin in NumPy",
    "variable.h": "has no twin in NumPy",
}
EXEMPT_FUNCTIONS = {
    "element_count": "gives a size",
    "item": "gives a C++ number, by the conversion that astype makes",
    "stop_gradient": "has no twin in NumPy",
    "to_string": "gives text",
}

# A declaration starts in the first column, or is the argument of a macro that does.
DECLARATION = re.compile(r"^(?:JIT_(?!TREE)\w+\((\w+)\)|[\w\[][^(\n=]* (\w+)\()", re.MULTILINE)
DETAIL = re.compile(r"namespace detail {(?:[^{}]*}|.*?}  // namespace detail)", re.DOTALL)


def declared_in(header: Path) -> set[str]:
    text = DETAIL.sub("", header.read_text())
    return {by_macro or plain for by_macro, plain in DECLARATION.findall(text)}


def coverage_faults(drawn: set[str]) -> list[str]:
    headers = [header for header in HEADERS.glob("*.h") if header.name not in EXEMPT_HEADERS]
    declared = set().union(*map(declared_in, headers))
    covered = {name.removeprefix("linalg::") for name in drawn} | set(EXEMPT_FUNCTIONS)
    faults = [f"{name} is public, but no case calls it" for name in sorted(declared - covered)]
    gone = sorted(set(EXEMPT_FUNCTIONS) - declared)
    return faults + [f"{name} is exempt, but is not in the headers" for name in gone]
