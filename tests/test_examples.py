"""The three jobs in examples/, as a user runs them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT


@pytest.fixture
def example(tmp_path):
    shutil.copytree(ROOT / "examples/site", tmp_path / "site")

    def run(name, *words):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = [ROOT / "examples" / name, "site", *words]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)

    return run


def test_gating_a_deploy(example, tmp_path):
    assert example("gate_deploy.sh", "https://tea.test/").returncode == 0
    (tmp_path / "site/teas/black.html").unlink()
    done = example("gate_deploy.sh", "https://tea.test/")
    assert (done.returncode, "site/teas/index.html:" in done.stdout, "kettles" in done.stdout) == (1, True, False)


def test_watching_a_site(example, tmp_path):
    assert [example("watch_site.sh").returncode for _ in range(2)] == [0, 0]
    (tmp_path / "site/teas/index.html").unlink()
    done = example("watch_site.sh")
    assert (done.returncode, "cut off   /teas/black.html: /teas/ was removed" in done.stdout) == (1, True)


def test_searching_documentation(example, tmp_path):
    assert "brewing.html" in example("search_docs.sh", "which kettle").stdout
    assert (tmp_path / "markdown/localhost/brewing.md").read_text().count("# Brewing") == 1
