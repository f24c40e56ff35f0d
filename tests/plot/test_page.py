"""The page, in headless Chromium, with real clicks."""

import io
import shlex
import shutil
from importlib import import_module

import pandas
import pytest
from PIL import Image

import seqpat
from benchmarks.datasets import DATA, program
from seqpat.core.previews import shorten
from tests.dotmatrix.naive import random_dna, reverse_complement

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

web = import_module("seqpat.plot.page")


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page offline; it may raise no error and ask for nothing."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 800})
    tab, problems = context.new_page(), []
    tab.on("pageerror", problems.append)
    tab.on("dialog", problems.append)
    tab.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request),
    )

    def open_page(text=None):
        if text:
            (tmp_path / "plot.html").write_text(text, "utf-8")
        tab.goto((tmp_path / "plot.html").as_uri())
        expect(tab.locator("#count")).to_contain_text("in view")
        return tab

    yield open_page
    context.close()
    assert not problems


@pytest.fixture
def globin(cli, visit, tmp_path):
    shutil.copy(DATA / "beta_globin.embl", tmp_path / "my globin.embl")
    cli("dotplot", tmp_path / "my globin.embl", "-o", "plot.html", "-o", "all.tsv")
    return visit()


def point(tab, x, y):
    """Where the cell at these 1-based positions is on the screen."""
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    place = "[corner.left + plot.x.toPixel(x - 0.5), corner.bottom - plot.y.toPixel(y - 0.5)]"
    return tab.evaluate(f"([x, y]) => {place}", [x, y])


def saved(tab, button):
    with tab.expect_download() as download:
        tab.click(button)
    return io.BytesIO(download.value.path().read_bytes())


def table(source):
    return pandas.read_csv(source, sep="\t")


def test_the_slider_and_the_toggles_filter_what_is_saved(globin):
    runs = table("all.tsv")
    assert sorted(table(saved(globin, "#save-tsv")).values.tolist()) == sorted(runs.values.tolist())
    globin.locator("#cut").fill("70")
    globin.click("#forward")
    kept = runs[(runs.score >= 70) & (runs.strand == "-")]
    expect(globin.locator("#count")).to_contain_text(f"{len(kept)} of")
    assert table(saved(globin, "#save-tsv")).values.tolist() == kept.values.tolist()
    expect(globin.locator("#command")).to_contain_text("-s 70 --strand reverse")


def test_zoom_down_to_letters_then_pan_and_save(globin):
    globin.mouse.move(*point(globin, 40_000, 40_000))
    for _ in range(10):
        globin.mouse.wheel(0, -400)
    globin.fill("#jump-x", "U01317:34,601-34,610")
    globin.keyboard.press("Enter")
    x, y = point(globin, 34_605, 34_605)
    assert point(globin, 34_606, 34_606) == pytest.approx([x + 30, y - 30])
    picture = Image.open(saved(globin, "#save-png")).convert("RGB")
    assert picture.getpixel((x + 12, y + 12)) == (8, 48, 107)  # a whole square, with sharp edges
    assert picture.getpixel((x + 19, y + 12)) == (255, 255, 255)
    globin.mouse.move(x, y)
    globin.mouse.down()
    globin.mouse.move(x + 90, y + 60, steps=3)
    globin.mouse.up()
    assert point(globin, 34_605, 34_605) == pytest.approx([x + 90, y + 60], abs=1)
    globin.click("#reset")
    expect(globin.locator("#region")).to_contain_text("A: U01317:1-73,308")


def test_the_wheel_zooms_about_the_pointer(globin):
    before = [round(pixel) for pixel in point(globin, 40_000, 20_000)]
    globin.mouse.move(*before)
    globin.mouse.wheel(0, -250)
    expect(globin.locator("#region")).not_to_contain_text(":1-73,308")
    assert point(globin, 40_000, 20_000) == pytest.approx(before, abs=1.5)


def test_hover_names_features_and_the_command_replots_the_view(globin, cli, tmp_path):
    globin.fill("#jump-x", "hbg2")
    globin.fill("#jump-y", "HBG1")
    globin.click("text='Go'")
    globin.mouse.move(*point(globin, 35_000, 40_500))
    expect(globin.locator("#tip")).to_contain_text("gene HBG2")
    expect(globin.locator("#tip")).to_contain_text("B: U01317:40,")
    command = globin.locator("#command").text_content()
    assert str(tmp_path) not in command
    again = table(io.StringIO(cli(*shlex.split(command)[1:], "--format", "tsv").stdout))
    shown = table(saved(globin, "#save-tsv"))
    assert set(again.a_start - again.b_start) == set(shown.a_start - shown.b_start) != set()
    globin.fill("#jump-x", "nowhere")
    globin.keyboard.press("Enter")
    expect(globin.locator("#jump-problem")).to_contain_text("nowhere")


@pytest.mark.parametrize("translate", [False, True])
def test_a_click_pairs_the_letters_of_a_reverse_run(visit, rng, translate):
    gene = "ATGGCTTGGAAATTTCATTGCGATCCGTATAACCAGCGT"
    b = "MAWKFHCDPYNQR" if translate else gene
    a = "N" * 30 + reverse_complement(gene) + "N" * 31
    tab = visit(seqpat.plot.page(seqpat.dotplot(a, b, window=8, stringency=8, translate=translate)))
    tab.mouse.click(*point(tab, 50, len(b) // 2 + 1))
    expect(tab.locator("#pair-title")).to_contain_text(f"a:31-69 with b:1-{len(b)}, reverse")
    letters = b if translate else reverse_complement(gene)
    words = tab.locator("#pair-letters").text_content().split()
    assert words == [
        "69" if translate else "31",
        letters,
        "|" * len(b),
        "1" if translate else "39",
        letters,
    ]


def test_names_stay_text(visit, rng):
    name = "</script><img/src=x/onerror=alert(1)>$data'\"&amp;"
    track = seqpat.Regions({"name": [name], "start": [0], "end": [300], "label": [name]})
    plot = seqpat.dotplot({name: random_dna(rng, 300)})
    tab = visit(seqpat.plot.page(plot, tracks={name: track}))
    tab.mouse.click(*point(tab, 150, 150))
    expect(tab.locator("#pair-title")).to_contain_text(name)
    assert (tab.title(), tab.locator("img").count()) == (
        f"{shorten(name, 45)} against itself",
        0,
    )
    assert f"a.fa:{name}:1-300" in shlex.split(tab.locator("#command").text_content())


def test_a_page_says_what_it_left_out(visit, rng, monkeypatch):
    monkeypatch.setattr(web, "MOST_RUNS", 50)
    monkeypatch.setattr(web, "LARGEST_PAGE", 5000)
    tab = visit(seqpat.plot.page(seqpat.dotplot(random_dna(rng, 30_000), window=12, stringency=12)))
    expect(tab.locator("#notes")).to_contain_text("the longest 50 of")
    expect(tab.locator("#notes")).to_contain_text("letters do not fit")
    tab.mouse.click(*point(tab, 15_000, 15_000))
    expect(tab.locator("#pair-letters")).to_contain_text("left out")


def test_given_pairs_alone_and_words(cli, visit, file):
    cli(
        "dotplot",
        "--matches",
        file("q\t900\t0\t800\t-\tt\t2000\t500\t1300\t720\t800\t60\n"),
        "-o",
        "plot.html",
    )
    tab = visit()
    tab.mouse.click(*point(tab, 400, 900))
    expect(tab.locator("#pair-title")).to_have_text(
        "q:1-800 with t:501-1,300, reverse, % identity 90"
    )
    text = file(" ".join(f"w{k % 300}" for k in range(600)))
    cli("dotplot", text, "--symbols", "words", "-o", "plot.html")
    tab = visit()
    tab.mouse.click(*point(tab, 150, 450))
    expect(tab.locator("#pair-letters")).to_contain_text("w0 w1 w2")
    assert text.name in tab.locator("#command").text_content()


def test_runs_across_origins_are_whole_and_lose_no_dot(cli, visit, rng, tmp_path):
    ring, other = random_dna(rng, 90), random_dna(rng, 50)
    laps = (ring * 3)[85:250]
    (tmp_path / "a.fa").write_text(f">x\n{other[::-1]}\n>=ring circular=true\n{ring}\n")
    (tmp_path / "b.fa").write_text(
        f">laps\n{laps}\n>back circular=true\n{reverse_complement(ring[30:] + ring[:30])}\n"
        f">part circular=true\n{ring[2:40]}{other}{ring[70:]}{ring[:2]}\n"
    )
    sources = tmp_path / "a.fa", tmp_path / "b.fa"
    cli("dotplot", *sources, "-w", 20, "-s", 20, "-o", "plot.html", "-o", "all.tsv")
    tab, runs = visit(), table("all.tsv")
    kept = table(saved(tab, "#save-tsv"))
    assert sorted(kept.values.tolist()) == sorted(runs.values.tolist()) and len(runs) == 3
    boxes = tab.evaluate("""() => {
        const boxes = [], { x, y } = plot;
        eachVisible(plot, plot.runs, currentFilter(), (k, left, low, right, high) => boxes.push([
            x.toPosition(left), x.toPosition(right), y.toPosition(low), y.toPosition(high),
        ].map(Math.round).concat(plot.runs.flags[k] & REVERSE)));
        return boxes;
    }""")
    dots = [
        (x, y)
        for left, right, low, high, reverse in boxes
        for x, y in zip(range(left, right), range(low, high)[:: 1 - 2 * reverse], strict=True)
    ]
    along_laps = [(50 + (85 + y) % 90, y) for y in range(9, 165 - 10)]
    closed = [(50 + (29 - y) % 90, 165 + y) for y in range(90)]
    assert len(dots) == len(set(dots)) >= len(along_laps) + len(closed) + 41
    assert sorted(dot for dot in dots if dot[1] < 255) == sorted(along_laps + closed)
    tab.mouse.click(*point(tab, 50 + (85 + 120) % 90 + 1, 121))
    expect(tab.locator("#pair-title")).to_contain_text("=ring:86-250 with laps:1-165")
    expect(tab.locator("#pair-letters")).to_contain_text(f"86  {laps[:40]}")
