"""The examples in the guide run. A line that ends in `# -> TEXT` prints as that text."""

import os
import re
from pathlib import Path


def test_the_guide(tmp_path, monkeypatch):
    page = Path(os.environ["ARRAYJIT_PYTHON_GUIDE"]).read_text()
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    code, checks = re.subn(
        r"(?m)^(.*?) +# -> (.*)$", lambda m: f"assert str({m[1]}) == {m[2]!r}, {m[1]}", code
    )
    assert checks > 0
    exec(code, {})
