"""Who the server answers, what it refuses, and the work that it drops."""

import json
import signal
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import Event, Thread
from urllib.parse import urlsplit

import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat.dotmatrix import plan
from seqpat.viewer import dots, lines
from seqpat.viewer.server import Server
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement


def unpacked(answer):
    """Without its arrays."""
    whole = zlib.decompress(answer)
    return json.loads(whole[4 : 4 + int.from_bytes(whole[:4], "little")])


def ask(viewer, kind, view="", **more):
    question = {"kind": kind, "view": view, "pixels": [300, 300], **more}
    return unpacked(viewer._session.answer(question))


@pytest.fixture(scope="module")
def server():
    with Server(seqpat.view(DATA / "paxillin.fa")._session) as own:
        Thread(target=own.serve_forever, daemon=True).start()
        yield own
        own.shutdown()


def request(server, path=None, body=None, **headers):
    connection = HTTPConnection(*server.server_address)
    connection.request("POST" if body else "GET", path or server.path, body, headers)
    with connection.getresponse() as response:
        answer = response.status, response.read()
    connection.close()
    return answer


def test_it_answers_only_its_token_on_a_loopback_host(server):
    assert server.server_address[0] == "127.0.0.1"
    about = json.dumps({"kind": "about"})
    for body in (None, about):
        for host in ("localhost:9999", "127.0.0.1", "[::1]:80"):
            assert request(server, body=body, Host=host)[0] == 200
        for host in ("example.org", "localhost.example.org:80", "127.0.0.1.example.org", ""):
            assert request(server, body=body, Host=host)[0] == 403
        for path in ("/", "/?token=", server.path[:-1], f"/README.md{server.path[1:]}"):
            status, text = request(server, path, body)
            assert status == 403 and b"PAXI" not in text
    assert unpacked(request(server, body=about)[1])["axes"][0]["names"] == ["PAXI_HUMAN"]


def test_odd_questions_get_an_error_and_no_file(server, file):
    for body in ("{", "[" * 4000, json.dumps({"kind": "about", "more": "x" * 5000})):
        assert request(server, body=body)[0] == 400
    matrix = file(" A\nA 1\n", "matrix.txt")
    for question in (
        [],
        {"kind": "files"},
        {"kind": "dots"},
        {"kind": "dots", "view": "x=1-9999", "pixels": [9, 9]},
        {"kind": "dots", "view": "w=99999999", "pixels": [9, 9]},
        {"kind": "lines", "view": ""},
    ):
        assert "error" in unpacked(request(server, body=json.dumps(question))[1])
    question = {"kind": "dots", "view": f"matrix={matrix}", "pixels": [9, 9]}
    assert "use one of" in unpacked(request(server, body=json.dumps(question))[1])["error"]


def test_the_work_of_a_question_is_bounded(rng, monkeypatch):
    viewer = seqpat.view(random_dna(rng, 20_000))
    assert ask(viewer, "dots", pixels=[10**9, 10**9])["picture"]["size"] == [1400, 1400]
    assert "over 1,000,000 runs" in ask(viewer, "table", "x=1-3000,y=1-3000,w=1,s=1")["error"]
    monkeypatch.setattr(dots, "_MOST_SECONDS", 0.01)
    assert "too long" in ask(viewer, "dots", "w=1,s=1")["error"]
    monkeypatch.setattr(dots, "_MOST_DOTTED", 30_000)
    assert ask(viewer, "dots") == {"aligned": True}


def test_a_new_view_drops_the_work_for_the_last(rng, monkeypatch):
    viewer, begun, left = seqpat.view(random_dna(rng, 100_000)), Event(), Event()
    fill, strips = plan._fill, []

    def held(shared, strip):
        if len(shared[0].comparisons[0].a.codes) > 50_000:
            strips.append(begun.set() or left.wait())
        return fill(shared, strip)

    monkeypatch.setattr(plan, "_fill", held)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, viewer, "dots", page="1")
        begun.wait()
        assert "picture" in ask(viewer, "dots", "x=1-500,y=1-500", page="1")
        left.set()
        assert first.result() == {"dropped": True}
    assert len(strips) < len(viewer._session.plot_at("").plan.strips)
    assert viewer.region["end"].tolist() == [500, 500]


@pytest.mark.parametrize("level", [1 << 25, 1 << 12])
def test_the_lines_of_a_view_are_those_that_cross_it(rng, monkeypatch, level):
    monkeypatch.setattr(lines, "_LEVELS", [level])
    a = random_dna(rng, 60_000)
    b = mutated(rng, a[:30_000] + reverse_complement(a[30_000:31_000]) + a[31_000:], 0.97)
    session = seqpat.view(seqpat.compare(a, b))._session
    found = session._alignments.lines(session.plot.cells, ((28_000, 33_000), (28_000, 33_000)))
    assert found.ends[found.reverse].min() == pytest.approx(30_000, abs=20)
    assert found.ends[found.reverse].max() == pytest.approx(31_000, abs=20)
    assert 27_000 < found.ends.min() < 28_000 and 33_000 < found.ends.max() < 34_000


@pytest.mark.parametrize("view", ["x=1-1,y=1-1", "x=1-2,y=301-600", "x=301-400,y=301-400", ""])
@pytest.mark.parametrize("options", [{}, {"translate": True}, {"mask": "lower"}])
def test_any_view_is_answered(rng, view, options):
    viewer = seqpat.view(random_dna(rng, 300) + "N" * 150 + random_dna(rng, 150).lower(), **options)
    for kind in ("dots", "table", "pick"):
        assert "error" not in ask(viewer, kind, view)


def test_mistakes_come_before_the_address(cli):
    path = DATA / "paxillin.fa"
    assert "past the 591" in cli("view", path, "--view", "x=1-600", code=2).stderr
    assert "--window" in cli("view", path, "-w", 0, code=2).stderr
    assert "one input" in cli("view", path, DATA / "globins.fa", "--triangle", code=2).stderr


def test_a_busy_port_is_named(server, cli):
    port = server.server_address[1]
    assert f"port {port}" in cli("view", DATA / "paxillin.fa", "--port", port, code=2).stderr


def test_the_browser_gets_no_token_on_its_command_line_and_ctrl_c_ends_it(file, monkeypatch):
    browser = file('#!/bin/sh\necho "$1" $(cat "${1#file://}")\n', "browser")
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    words = [sys.executable, "-m", "seqpat", "view", DATA / "paxillin.fa", "-q"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as command:
        address, (opened, content) = (
            command.stdout.readline(),
            command.stdout.readline().split(" ", 1),
        )
        command.send_signal(signal.SIGINT)
        try:
            assert command.wait(10) == 0
        finally:
            command.kill()
    assert urlsplit(address).hostname == "127.0.0.1"
    assert address.strip() in content and "token" not in opened
