import re
import shutil

import pytest


@pytest.mark.parametrize("name", ["python.md", "prepared.md"])
def test_the_examples_print_what_the_manual_shows(name, root, scratch, capsys):
    shutil.copytree(root / "examples", scratch, dirs_exist_ok=True)
    page = (root / "docs" / name).read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL)
    assert len(examples) == page.count("```python") > 0
    names = {}
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown, code
