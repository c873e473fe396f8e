"""Checks that docs/reference.md says what the public headers do, or rewrites it from them."""

import argparse
import difflib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/reference.md"
SECTIONS = {
    "creation": "Creation",
    "elementwise": "Elementwise",
    "special": "Special functions",
    "reductions": "Reductions",
    "cumulative": "Running totals and differences",
    "statistics": "Statistics",
    "sorting": "Sorting, searching and sets",
    "indexing": "Indexing",
    "manipulation": "Shapes and joining",
    "rearranging": "Rearranging",
    "matrices": "Diagonals and triangles",
    "matmul": "Matrix product",
    "products": "Other products and norms",
    "linalg": "Linear algebra",
    "convolution": "Convolution and pooling",
    "dtype_info": "Dtypes",
    "random": "Random numbers",
    "files": "Files",
    "sharing": "Sharing memory",
    "transforms": "Transforms",
    "custom_derivatives": "Custom derivatives",
    "control_flow": "Control flow",
    "debug": "Debugging",
}
INTRODUCTION = """# Function reference

Every array function and transform, from the headers under `frontend/include/jit`. Names are in
namespace `jit`. A parameter shown without a type takes an array or a C++ number, and a function
shown without a result gives an array. [Arrays](arrays.md) has the rules that they share, and the
methods. [Transforms](transforms.md) has variables and tapes.

After changing a header, run `python3 tests/docs/function_reference.py --write`.
"""
SHORTER = [
    (r"\[\[.*?\]\]|\binline\b|\bconst\b|&|\b(std|detail|jit)::|\bfilesystem::", ""),
    (r"template <[^>]*?(<[^>]*>)?[^>]*>", ""),
    (r"requires \w+<\w+>", ""),
    (r"(?s)type_identity_t<\s*initializer_list<function<.*?>>>", "initializer_list<function>"),
    (r"nullopt_t /\*\w+\*/", "none"),
    (r",?\s*here \w+ = here::current\(\)", ""),
    (r"\b(operand|literal) ", ""),
    (r"located<(\w+)>", r"\1"),
    (r"\bint64_t\b", "int"),
    (r"reduced_axes keep = reduced_axes::dropped|keepdims_t keep", "keepdims"),
    (r"\s+", " "),
    (r"^ ?(array )?| $", ""),
    (r"(?<=[(<]) | (?=[),>])", ""),
]


def preprocessed(compiler: str) -> dict[str, str]:
    """Each public header's own text, with its macros expanded and its comments kept."""
    includes = [f"-I{ROOT}/{layer}/include" for layer in ("frontend", "runtime")]
    command = [compiler, "-std=c++20", "-E", "-C", *includes, "-x", "c++", "-"]
    output = subprocess.run(
        command, input="#include <jit/jit.h>", check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    texts = dict.fromkeys(SECTIONS, "")
    parts = re.split(r'^# \d+ "(.*)".*\n', output, flags=re.MULTILINE)
    for file, text in zip(map(Path, parts[1::2]), parts[2::2], strict=True):
        if file.parent.name == "jit" and file.stem in texts:
            texts[file.stem] += text
    return texts


def declarations(text: str) -> Iterator[tuple[str, str, str]]:
    """The namespace, the comment and the text of each declaration outside classes and bodies."""
    scopes: list[str | None] = []  # a namespace's name, or None for other braces
    comment = declaration = ""
    is_new_comment = True
    for token in re.findall(r"//.*|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[^/(]|.", text):
        if token == "}":
            scopes.pop()
        elif None in scopes:
            scopes += [None] * (token == "{")
        elif token.startswith("///"):
            comment = ("" if is_new_comment else comment + " ") + token[3:].strip()
            is_new_comment = False
        elif token in "{;":
            namespace = re.search(r"namespace ([\w:]+)", declaration)
            if not namespace:
                yield "::".join(filter(None, scopes)), comment, declaration
            scopes += [namespace and namespace[1]] * (token == "{")
            declaration = ""
            is_new_comment = True
        elif token.startswith("//"):
            comment = ""
        else:
            declaration += token


def table(text: str) -> str:
    rows: dict[tuple[str, str], list[str]] = {}
    for namespace, comment, declaration in declarations(text):
        for pattern, replacement in SHORTER:
            declaration = re.sub(pattern, replacement, declaration)
        name = re.search(r"(\w+)\(", declaration)
        is_plumbing = "detail" in namespace or re.search(r"operator|jit_tree|~|::at\(", declaration)
        if not name or is_plumbing or not comment or re.match("static_assert|using", declaration):
            continue
        prefix = (namespace + "::").removeprefix("jit::")
        signature = declaration.replace(name[0], prefix + name[0], 1)
        forms = rows.setdefault((name[1], comment), [])
        # A form that only moves `keepdims` up says nothing new.
        if not (forms and re.fullmatch(r"\w+\(x, (q, axes along, )?keepdims\)", signature)):
            forms.append(f"`{signature}`")
    lines = [
        f"| {'<br>'.join(forms)} | {comment.replace('|', '&#124;')} |"
        for (_, comment), forms in rows.items()
    ]
    return "\n".join(["| Function | Result |", "|---|---|", *lines])


def opening_comment(header: str) -> str:
    text = (ROOT / f"frontend/include/jit/{header}.h").read_text().partition("#pragma once")[0]
    return text.replace("// ", "") + "\n" * bool(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the page")
    parser.add_argument("--compiler", default="c++")
    options = parser.parse_args()
    page = INTRODUCTION + "".join(
        f"\n## {SECTIONS[header]}\n\n{opening_comment(header)}{table(text)}\n"
        for header, text in preprocessed(options.compiler).items()
    )
    if options.write:
        PAGE.write_text(page)
    elif changes := list(difflib.unified_diff(PAGE.read_text().split("\n"), page.split("\n"))):
        sys.exit("\n".join([*changes, f"{PAGE.name} is out of date; run this with --write."]))


if __name__ == "__main__":
    main()
