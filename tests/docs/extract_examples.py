"""Turns the C++ examples of a page into a test, with a test case for each section.

A statement that ends in `// -> TEXT` must print as TEXT, white space aside. One that ends in
`// throws NAME` must throw `jit::NAME`. A struct on one line and its `JIT_TREE` hold for the rest
of the page. An example that has a `main` becomes the function `example_main`.

What a page takes for granted is in `given/PAGE.inc`. The part after its line `// In each section:`
opens each test case. An example after the line `<!-- from FILE -->` is not compiled here: its lines
must stand, in order, in that file of the project.
"""

import json
import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROLOGUE = """#include "tests/docs/prologue.h"\n"""
EXAMPLE = re.compile(r"^(?:<!-- from (\S+) -->\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# `JIT_TREE` defines functions, so it cannot stand in a test case.
DECLARATION = re.compile(r"^(?:struct |JIT_TREE\().*\n", re.MULTILINE)
INCLUDE = re.compile(r"^#include .*\n", re.MULTILINE)


def as_check(line: str) -> str:
    if found := re.fullmatch(r"(.*); +// -> (.*?)(  +\(.*\))?", line):
        return f"CHECK(printed({found[1]}) == {json.dumps(' '.join(found[2].split()))});"
    if found := re.fullmatch(r"(.*); +// throws (\w+).*", line):
        return f"CHECK_THROWS_AS(((void)({found[1]}), jit::synchronize()), jit::{found[2]});"
    if "// ->" in line or "// throws" in line:
        sys.exit(f"This example cannot be checked: {line}")
    return line


def require_excerpt(code: str, file: str) -> None:
    lines = ("".join(line.split()) for line in (HERE.parents[1] / file).read_text().splitlines())
    for line in code.splitlines():
        if line and not any(there.startswith("".join(line.split())) for there in lines):
            sys.exit(f"{file} lacks this line of an example: {line}")


def tags_for(code: str) -> str:
    if "cuda(" in code:
        return "[docs][.cuda]"
    return "[docs][cpu]" if ".span<" in code else "[docs]"  # a GPU's memory has no span


def as_tests(page: Path) -> str:
    given = HERE / "given" / f"{page.stem}.inc"
    before, _, opening = (given.read_text() if given.exists() else "").partition(
        "// In each section:"
    )
    text = f"{PROLOGUE}\nnamespace {{\n{before}\n"
    for section in re.split(r"^## ", page.read_text(), flags=re.MULTILINE):
        code = ""
        for file, language, block in EXAMPLE.findall(section):
            if file:
                require_excerpt(block, file)
            elif language == "c":
                sys.exit(f"An example in C must come from a file:\n{block}")
            elif language == "cpp":
                text = "".join(INCLUDE.findall(block)) + text
                block = INCLUDE.sub("", block)
                if "int main(" in block:
                    text += re.sub(
                        r"}\n$", "return 0;\n}\n", block.replace("main(", "example_main(")
                    )
                else:
                    code += block
        if code:
            name = json.dumps(
                f"{page.name}: {section.splitlines()[0]}".replace(",", "").replace("# ", "")
            )
            text += "".join(DECLARATION.findall(code))
            body = "\n".join(map(as_check, DECLARATION.sub("", code).splitlines()))
            text += f'\nTEST_CASE({name}, "{tags_for(code)}") {{\nconst InScratchFolder folder;'
            text += f"{opening}\n{{\n{body}\n}}\n}}\n"
    return text + "}\n"


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(as_tests(Path(sys.argv[1])))
