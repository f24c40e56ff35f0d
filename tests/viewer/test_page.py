"""The offline page, with real clicks, touches and keys."""

import io
import re
import shlex
import shutil
from importlib import import_module
from itertools import islice

import numpy as np
import pandas
import pytest
from PIL import Image

import seqpat
from benchmarks.datasets import DATA, dataset
from seqpat.core.previews import shorten
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement

Keys = pytest.importorskip("selenium.webdriver").Keys
GLOBIN = DATA / "beta_globin.embl"
web = import_module("seqpat.plot.page")


def table(source):
    return pandas.read_csv(io.BytesIO(source) if isinstance(source, bytes) else source, sep="\t")


def rows(frame):
    return list(frame.columns), sorted(frame.values.tolist())


def picture(page):
    return np.asarray(Image.open(io.BytesIO(page.saved("save-png"))).convert("RGB")).astype(int)


def spans(page):
    return page.settled().run("return viewer.state.axes.map((axis) => axis.visible)")


def slide(page, steps):
    page["cut"].send_keys(Keys.HOME, *[Keys.ARROW_RIGHT] * steps)


@pytest.fixture
def globin(visit, tmp_path):
    shutil.copy(GLOBIN, tmp_path / "my globin.embl")
    return visit("dotplot", tmp_path / "my globin.embl", "-o", "all.tsv")


def test_the_slider_cuts_runs_as_a_stricter_filter_does(globin, replot):
    assert rows(table(globin.saved("save-tsv"))) == rows(table("all.tsv"))
    slide(globin, 70 - 47)
    globin["forward"].click()
    assert "-w 80 -s 70" in globin.text("command")
    strict = replot(globin)
    assert rows(table(globin.saved("save-tsv"))) == rows(strict)
    assert set(strict.strand) == {"-"}
    globin.until(lambda: globin.text("status") == f"{len(strict)} runs in view")


def test_the_colour_of_a_run_follows_its_windows(visit, rng):
    a = random_dna(rng, 3000)
    plot = seqpat.dotplot(a, a[:1000] + mutated(rng, a[1000:], 0.87), window=80, stringency=50)
    page = visit(text=seqpat.plot.page(plot), view="x=701-1300,y=701-1300")
    (same, worn), image = (page.spot(x, x) for x in (800, 1200)), picture(page)
    assert image[same[1], same[0]].tolist() == [8, 48, 107]
    assert 400 > image[worn[1], worn[0]].sum() > 250
    page["cut"].send_keys(Keys.END)
    image = picture(page)
    assert (image[same[1], same[0]].sum(), image[worn[1], worn[0]].sum()) == (163, 3 * 255)


def test_zoom_down_to_letters_then_pan_and_go_back(globin):
    globin.go("U01317:34,601-34,610", "34601-34610")
    x, y = globin.spot(34_605, 34_605)
    assert globin.spot(34_606, 34_606) == pytest.approx([x + 30, y - 30], abs=1)
    assert picture(globin)[y + 12, [x + 12, x + 19]].tolist() == [[8, 48, 107], [255] * 3]
    globin.mouse_at(34_605, 34_605).click_and_hold().move_by_offset(90, 60).release().perform()
    assert globin.spot(34_605, 34_605) == pytest.approx([x + 90, y + 60], abs=1)
    moved = globin.text("region")
    globin.until(
        lambda: globin.driver.current_url.endswith(globin.run("return viewer.state.address"))
    )
    globin["reset"].click()
    assert "A: U01317:1-73,308" in globin.text("region")
    globin.driver.back()
    globin.until(lambda: globin.text("region") == moved)
    globin.driver.refresh()
    assert globin.text("region") == moved


def test_the_wheel_and_a_double_click_zoom_about_the_pointer(globin):
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

    before = globin.spot(35_000, 39_936)
    globin.mouse_at(35_000, 39_936).double_click().perform()
    assert np.diff(spans(globin)).ravel() == pytest.approx(73_308 / 3, abs=2)
    assert globin.spot(35_000, 39_936) == pytest.approx(before, abs=3)
    origin = ScrollOrigin.from_viewport(*before)
    globin.mouse_at(35_000, 39_936).scroll_from_origin(origin, 0, -250).perform()
    globin.until(lambda: np.diff(spans(globin)).max() < 20_000)
    assert globin.spot(35_000, 39_936) == pytest.approx(before, abs=7)


def test_on_a_phone_fingers_zoom_pan_and_select(visit):
    page = visit("dotplot", GLOBIN, size=(500, 900))
    (x, y), width = page.spot(35_000, 39_936), page.run("return viewer.state.x.pixels")
    assert width > 300
    page.touch(*([(x + way * k, y) for k in (20, 30, 45, 60)] for way in (-1, 1)))
    assert np.diff(spans(page)).ravel() == pytest.approx(73_308 / 3, rel=0.05)
    x, y = page.spot(35_000, 39_936)
    page.touch([(x, y), (x + 20, y), (x + 40, y + 30)])
    assert page.spot(35_000, 39_936) == pytest.approx([x + 40, y + 30], abs=2)
    page.touch([(x + 44, y + 34)])
    assert "U01317:33,887-35,610 with" in page.text("pair-title")
    assert page.run("return viewer.state.x.pixels") == width
    page["zoom-out"].click()
    assert np.diff(spans(page)).ravel() == pytest.approx(73_308 / 1.5, rel=0.05)


def test_the_keyboard_alone_selects_closes_and_reaches_the_command(visit):
    page = visit("dotplot", GLOBIN, view="x=34001-36000,y=38901-40900")
    focused = "return host.shadowRoot.activeElement?.id"
    page.press(Keys.TAB, "+", Keys.ARROW_LEFT, Keys.ARROW_DOWN)
    assert page["plot"].value_of_css_property("outline-style") == "solid"
    assert spans(page)[0][0] in range(34_100, 34_300)
    assert "U01317:33,887-35,610 with" in page.press(Keys.ENTER).text("pair-title")
    reached = iter(lambda: page.press(Keys.TAB).run(focused), "copy")
    assert {"pair-close", "pair-letters", "command"} <= set(islice(reached, 30))
    assert page.press(Keys.ESCAPE)["pair"].get_property("hidden")
    page.press(Keys.ENTER)
    page.until(lambda: page.text("copy") == "Copied")
    page["jump-x"].send_keys(Keys.CONTROL, "v")
    assert page["jump-x"].get_property("value") == page.text("command")


def test_the_go_box_takes_what_people_type(globin):
    whole = "B: U01317:1-73,308"
    for text, region in {
        "hbg2": "34,478-36,069",
        "20000": "19,500-20,500",
        "20,000": "19,500-20,500",
        "u01317:1,001..2k": "1,001-2,000",
        "A: U01317:5,001\u20136,000": "5,001-6,000",
    }.items():
        assert globin.go(text) == f"A: U01317:{region}\n{whole}"
    globin.go("nowhere")
    assert "nowhere" in globin.text("jump-problem")
    globin.type("jump-x", "hbg")
    assert globin.run(
        "return [...arguments[0].options].map((o) => o.value)", globin["names-x"]
    ) == [
        "HBG2",
        "HBG1",
    ]
    globin.go("HBG2", "HBG1")
    globin.mouse_at(35_000, 40_500).perform()
    assert re.match(r"A: U01317:3.*gene HBG2.*\nB: U01317:40,", globin.text("tip"))


@pytest.fixture
def draft(rng, file):
    a = random_dna(rng, 9000)
    parts = {"last": a[6000:], "first": reverse_complement(a[:3000]), "middle": a[3000:6000]}
    return file(f">ref\n{a}\n", "a.fa"), file(
        "".join(f">{k}\n{v}\n" for k, v in parts.items()), "b.fa"
    )


def test_the_command_draws_a_view_across_flipped_records(visit, draft, replot, tmp_path):
    page = visit("dotplot", *draft, "--order", "-o", "all.tsv")
    assert rows(table(page.saved("save-tsv"))) == rows(table("all.tsv"))
    assert "flipped" in page.text("legend")
    assert page.go("FIRST") == "A: ref:1-9,000\nB: first (flipped):1-3,000"
    region = "A: ref:2,001-4,000\nB: first (flipped):2,001 to middle:1,000"
    assert page.go(*(line[3:] for line in region.splitlines())) == region
    runs, half = replot(page), (page.run("return viewer.scene.filter.window") - 1) // 2
    long = runs[runs.a_end - runs.a_start > 500]
    assert long[["b_name", "b_start", "b_end", "b_flipped"]].values.tolist() == [
        ["first", 2001 - half, 3000, 1],
        ["middle", 1, 1000 + half + 1, 0],
    ]
    assert (tmp_path / "view.png").exists()
    assert page.text("where") == "Run it in the folder that holds a.fa, b.fa."
    assert str(tmp_path) not in page.text("command")


def test_piped_input_gets_a_name(visit, rng, replot, file):
    text = f">r\n{random_dna(rng, 500)}\n"
    page = visit("dotplot", "-", stdin=text, view="x=101-200,y=101-200")
    assert "piped in as input.txt" in page.text("where")
    file(text, "input.txt")
    assert replot(page)[["a_start", "a_end"]].values.tolist() == [[101 - 19, 200 + 20]]


@pytest.mark.parametrize("translate", [False, True])
def test_a_click_pairs_the_letters_of_a_reverse_run(visit, translate):
    gene = "ATGGCTTGGAAATTTCATTGCGATCCGTATAACCAGCGT"
    b = "MAWKFHCDPYNQR" if translate else gene
    a = "N" * 30 + reverse_complement(gene) + "N" * 31
    plot = seqpat.dotplot(a, b, window=8, stringency=8, translate=translate)
    page = visit(text=seqpat.plot.page(plot), size=(1600, 900))
    frame = " (frame \u22122)" * translate
    assert f"a:31-69{frame} with b:1-{len(b)}, reverse" in page.click(50, len(b) // 2 + 1)
    letters = b if translate else reverse_complement(gene)
    starts = ("69", "1") if translate else ("31", "39")
    assert page.text("pair-letters").split() == [
        starts[0],
        letters,
        "|" * len(b),
        starts[1],
        letters,
    ]
    assert table(page.saved("save-tsv")).get("a_frame", [-2])[0] == -2
    # Its first cells are at no window's centre, yet the selection reaches them.
    x, y = page.spot(69 if translate else 31, 1 if translate else 39)
    red, green, _ = picture(page)[y - 8 : y + 9, x - 8 : x + 9].reshape(-1, 3).T
    assert (red - green).max() > 40


def test_a_translated_table_has_the_frames(visit):
    page = visit("dotplot", GLOBIN, DATA / "globins.fa", "--translate", "-o", "all.tsv")
    assert rows(table(page.saved("save-tsv"))) == rows(table("all.tsv"))
    assert "six frames" in page.text("legend")


WRITTEN = """
    const texts = [], { context } = viewer.figure, write = context.fillText;
    context.fillText = (...words) => { texts.push(words[0]); write.apply(context, words); };
    viewer.draw();
    return texts;"""


def test_the_picture_has_its_title_its_filter_and_only_the_names_in_view(visit):
    page = visit("dotplot", DATA / "globins.fa")
    page.go("HBB_HUMAN", "hbb_human")
    texts = page.run(WRITTEN)
    assert {"globins against itself", "window 30, threshold 30, BLOSUM62", "HBB_HUMAN"} <= {*texts}
    assert "HBB_HORSE" not in texts


def test_an_assemblers_names_keep_their_numbers(visit, rng):
    contigs = {f"NODE_{k}_length_300_cov_97.7768_refined": random_dna(rng, 300) for k in (151, 152)}
    page = visit(text=seqpat.plot.page(seqpat.dotplot("".join(contigs.values()), contigs)))
    assert {"NODE_151_", "NODE_152_"} <= {text[:9] for text in page.run(WRITTEN)}


def test_names_stay_text(visit, rng):
    name = "</script><img/src=x/onerror=alert(1)>$data'\"&amp;"
    track = seqpat.Regions({"name": [name], "start": [0], "end": [300], "label": [name]})
    plot = seqpat.dotplot({name: random_dna(rng, 300)})
    page = visit(text=seqpat.plot.page(plot, tracks={name: track}))
    assert name in page.click(150, 150)
    assert page.driver.title == f"{shorten(name, 45)} against itself"
    assert not page.run("return host.shadowRoot.querySelector('img') ?? document.images[0]")


def test_a_page_says_on_each_view_what_it_left_out(visit, rng, monkeypatch):
    monkeypatch.setattr(web, "MOST_RUNS", 50)
    monkeypatch.setattr(web, "LARGEST_PAGE", 16_000)
    plot = seqpat.dotplot(random_dna(rng, 30_000), window=12, stringency=12)
    page = visit(text=seqpat.plot.page(plot))
    assert re.search(r"the longest 50 of \d+ runs.\nThe letters do not fit", page.text("notes"))
    assert page["lacking"].get_property("hidden")
    page.go("14001-16000", "14001-16000")
    assert any(text.startswith("Incomplete") for text in page.run(WRITTEN))
    assert page.text("view-command").endswith(
        "view a.fa -w 12 -s 12 --view x=14001-16000,y=14001-16000"
    )
    assert "left out" in page.click(15_000, 15_000)
    page["save-tsv"].click()
    page.until(lambda: "does not hold all" in page.text("save-problem"))


@pytest.mark.dataset
def test_the_overview_of_a_centromere_is_the_figures(visit, monkeypatch):
    monkeypatch.setattr(web, "MOST_RUNS", 1000)
    monkeypatch.setattr(web, "_FINER", 1)
    plot = seqpat.dotplot(seqpat.read(f"{dataset('chr8_centromere.fa.gz')}:chr8:2500001-3180000"))
    page = visit(text=seqpat.plot.page(plot))
    (left, top), (right, bottom) = page.spot(1, 680_000), page.spot(680_000, 1)
    ours = Image.fromarray(picture(page)[top:bottom, left:right].astype(np.uint8))
    theirs = Image.fromarray(np.asarray(seqpat.plot.dotplot(plot).images[0].get_array())[::-1])
    theirs = Image.alpha_composite(Image.new("RGBA", theirs.size, "white"), theirs).convert("RGB")
    small = [np.asarray(each.resize((40, 40), Image.BOX)).astype(float) for each in (ours, theirs)]
    assert np.corrcoef(small[0].ravel(), small[1].ravel())[0, 1] > 0.93
    assert all((each[..., 0] > each[..., 2] + 3).sum() > 50 for each in small)  # the reverse strand


def test_a_triangle_has_one_axis(visit, replot):
    page = visit("dotplot", shutil.copy(GLOBIN, "."), "--triangle")
    assert page.spot(1, 1)[1] == page.spot(73_308, 73_308)[1]
    assert "U01317:33,887-35,610 with" in page.click(35_000, 39_936)
    assert page.go("30001-45000") == "A: U01317:30,001-45,000\nB: U01317:30,001-45,000"
    assert "--triangle" in page.text("command") and len(replot(page))
    page["triangle"].click()
    assert page.spot(30_001, 30_001)[1] > page.spot(45_000, 45_000)[1]


def test_a_comparison_has_whole_blocks_and_says_that_it_has_no_dots(visit, replot):
    page = visit(
        "compare", *(shutil.copy(DATA / f"mt_{n}.fa", ".") for n in ("human", "orangutan"))
    )
    blocks = seqpat.compare(DATA / "mt_human.fa", DATA / "mt_orangutan.fa").blocks
    saved = table(page.saved("save-tsv"))
    assert saved.a_end.tolist() == blocks["a_end"].tolist()
    assert saved.identity.tolist() == pytest.approx(blocks["identity"], abs=2e-6)
    page.go("5001-7000", "4401-6400")
    assert "no dots" in page.text("lack") and "seqpat view" in page.text("view-command")
    assert len(replot(page))


def test_given_pairs_alone_and_words(visit, file, cli, tmp_path):
    paf = file("q\t900\t0\t800\t-\tt\t2000\t500\t1300\t720\t800\t60\n", "x.paf")
    page = visit("dotplot", "--matches", paf, view="x=301-500,y=801-1000")
    assert page.click(400, 901).startswith("q:1-800 with t:501-1,300, reverse\n90% identical")
    cli(*shlex.split(page.text("command"))[1:])
    assert (tmp_path / "view.png").exists()
    text = file(" ".join(f"w{k % 300}" for k in range(600)))
    page = visit("dotplot", text, "--symbols", "words", view="x=141-170,y=441-470")
    page.click(150, 450)
    assert "w0 w1 w2" in page.text("pair-letters") and "w149" in page.run(WRITTEN)
    page.mouse_at(151, 460).perform()
    assert re.search("w150.*\n.*w159", page.text("tip"))


def test_runs_across_origins_are_whole_and_lose_no_dot(visit, rng, file, replot):
    ring, other = random_dna(rng, 90), random_dna(rng, 50)
    laps, back = (ring * 3)[85:250], mutated(rng, reverse_complement(ring[30:] + ring[:30]), 0.97)
    a = file(f">x\n{other[::-1]}\n>=ring circular=true\n{ring}\n", "a.fa")
    b = file(
        f">laps\n{laps}\n>back circular=true\n{back}\n"
        f">part circular=true\n{ring[2:40]}{other}{ring[70:]}{ring[:2]}\n",
        "b.fa",
    )
    page = visit("dotplot", a, b, "-w", 20, "-s", 17, "-o", "all.tsv")
    assert rows(table(page.saved("save-tsv"))) == rows(table("all.tsv"))
    pieces = page.run("return viewer.source.runs.pieces")
    dots = [
        (p["reverse"], int(p["y"] + k * p["dy"]), int(p["x"] + k * p["dx"]))
        for p in pieces
        for k in range(p["count"])
    ]
    pixels = seqpat.dotplot(a, b, window=20, stringency=17).pixels(999, 999)
    assert sorted(dots) == list(map(tuple, np.argwhere(np.isfinite(pixels)).tolist()))
    assert "=ring:86-250 with laps:1-165" in page.click(50 + (85 + 120) % 90 + 1, 121)
    assert f"86 {laps[:30]}" in page.text("pair-letters")
    slide(page, 3)
    assert rows(table(page.saved("save-tsv"))) == rows(replot(page))
