"""Each test of the page runs in Chromium and in Firefox."""

import io
import shlex

import pandas
import pytest

browsers = pytest.importorskip("benchmarks.browsers")


@pytest.fixture(
    scope="session",
    params=[pytest.param(n, marks=pytest.mark.xdist_group(n)) for n in ("chromium", "firefox")],
)
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with getattr(browsers, request.param)(downloads) as driver:
        yield browsers.Page(driver, downloads)


@pytest.fixture
def visit(browser, cli, tmp_path):
    """Open the page that a command writes, or one with this text. Its script may raise nothing."""

    def open_page(*words, text=None, view="", size=(1280, 900), **options):
        if text:
            (tmp_path / "plot.html").write_text(text, "utf-8")
        else:
            cli(*words, "-o", "plot.html", **options)
        page = browser.open((tmp_path / "plot.html").as_uri() + f"#{view}" * bool(view), size)
        page.run("""window.faults = [];
            onerror = onunhandledrejection = (fault) => faults.push(`${fault.reason ?? fault}`)""")
        return page

    yield open_page
    assert not browser.run("return window.faults")


@pytest.fixture
def replot(cli):
    """The table that the page's command gives, beside its picture."""

    def run(page):
        words = shlex.split(page.text("command"))
        assert words[0] == "seqpat"
        return pandas.read_csv(io.StringIO(cli(*words[1:], "--format", "tsv").stdout), sep="\t")

    return run
