"""Turns the C++ examples of a page into a test, with a test case for each section.

A statement that ends in `// -> TEXT` must print as TEXT, white space aside. One that ends in
`// throws NAME` must throw `jit::NAME`. A struct on one line and its `JIT_TREE` hold for the rest
of the page.
"""

import json
import re
import sys
from pathlib import Path

PROLOGUE = """#include <regex>

#include "tests/support/catch.h"
#include <jit/jit.h>

using jit::array, jit::asarray, jit::slice, jit::none;
using namespace std::complex_literals;

template <class T>
static std::string printed(const T& value) {
  return std::regex_replace(fmt::format("{}", value), std::regex("\\\\s+"), " ");
}
"""
# `JIT_TREE` defines functions, so it cannot stand in a test case.
DECLARATION = re.compile(r"^(?:struct |JIT_TREE\().*\n", re.MULTILINE)


def as_check(line: str) -> str:
    if found := re.fullmatch(r"(.*); +// -> (.*?)(  +\(.*\))?", line):
        return f"CHECK(printed({found[1]}) == {json.dumps(' '.join(found[2].split()))});"
    if found := re.fullmatch(r"(.*); +// throws (\w+).*", line):
        return f"CHECK_THROWS_AS(((void)({found[1]}), jit::synchronize()), jit::{found[2]});"
    if "// ->" in line or "// throws" in line:
        sys.exit(f"This example cannot be checked: {line}")
    return line


def as_tests(page: Path) -> str:
    text = PROLOGUE
    for section in re.split(r"^## ", page.read_text(), flags=re.MULTILINE)[1:]:
        if blocks := re.findall(r"^```cpp\n(.*?)^```", section, re.MULTILINE | re.DOTALL):
            name = json.dumps(f"{page.name}: {section.splitlines()[0]}".replace(",", ""))
            code = "".join(blocks)
            if declarations := DECLARATION.findall(code):
                text += f"\nnamespace {{\n{''.join(declarations)}}}\n"
            body = "\n".join(map(as_check, DECLARATION.sub("", code).splitlines()))
            tags = "[docs][cpu]" if ".span<" in code else "[docs]"  # a GPU's memory has no span
            text += f'\nTEST_CASE({name}, "{tags}") {{\n{body}\n}}\n'
    return text


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(as_tests(Path(sys.argv[1])))
