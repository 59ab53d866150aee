"""Every Python example in the manual runs. The examples of one page share their variables."""

import re
import runpy

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    from matplotlib import pyplot

    monkeypatch.chdir(tmp_path)
    names = {}
    for code in examples(page):
        exec(compile(code, page.name, "exec"), names)
    pyplot.close("all")
    assert "ms" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current():
    script = runpy.run_path(ROOT / "scripts/api_reference.py")
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"]()


def test_every_public_function_has_a_benchmark():
    assert not runpy.run_path(ROOT / "benches/jobs.py")["missing"]()
