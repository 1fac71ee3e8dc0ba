import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("recipes/*/*.md")]
EXAMPLES = [
    pytest.param(kind, code, id=f"{page.name}-{number}")
    for page in PAGES
    if page.name != "serving.md"  # test_serve.py runs its example against a server
    for number, (kind, code) in enumerate(
        re.findall(r"```(python|console)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    )
]


@pytest.mark.parametrize(("kind", "code"), EXAMPLES)
def test_examples_run(kind, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if kind == "python":
        exec(code, {})
        return
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for command in re.findall(r"^\$ (.*)", code, re.MULTILINE):
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
    assert all(path.stat().st_size for path in tmp_path.iterdir())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
