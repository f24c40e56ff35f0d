"""Raw logs as events."""

import gzip
import json
import re

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA
from benchmarks.shop import shop_log
from seqpat import DataError, OptionError
from seqpat.core.intervals import traced
from seqpat.io.logs import scan

pytestmark = pytest.mark.kernel

SHOP = DATA / "shop.log"
TEMPLATES = {
    "<*> opened by user <*> from <*>",
    "<*> reserved item <*>",
    "<*> gateway timed out, trying again",
    "<*> charged <*> in <*> ms",
    "<*> packed item <*>",
    "<*> shipped, label <*>",
    "<*> closed",
    "label printer is out of paper",
}


@pytest.fixture
def read(tmp_path):
    def reading(content, **options):
        content = content if isinstance(content, str | bytes) else "\n".join(content)
        (path := tmp_path / "x.log").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return seqpat.read(path, symbols="events", **options)

    return reading


def templates(found):
    return found.alphabet.tokens(found.codes)


def test_each_line_gets_its_template_number_and_time():
    found = seqpat.read(SHOP, symbols="events")
    lines = {k: s for k, s in enumerate(SHOP.read_text().split("\n"), 1) if s.startswith("2025")}
    assert set(found.alphabet.symbols) == TEMPLATES
    assert traced(found).tolist() == list(lines)
    assert traced(found, "times").astype(str).tolist() == [line[:23] for line in lines.values()]
    for template, line in zip(templates(found), lines.values(), strict=True):
        assert re.search(r"\S+".join(map(re.escape, template.split("<*>"))) + "$", line)


MESSAGES = [
    "disk full on {}",
    "link is up",
    "sent {} bytes to peer",
    "cache cleared",
    "job {} done",
]
HEADERS = {
    "2025-03-01T08:00:{s:02}.{n}Z": "@ {level} [pool {n} worker] a.b.{part}: ",
    "Mar  1 08:00:{s:02}": "@ {host} {part}[{n}]: ",
    "Sat Mar 01 08:00:{s:02} 2025": "[@] [{level}] ",
    "01/Mar/2025:08:00:{s:02} +0100": "10.0.0.{s} - {host} [@] ",
    "20250301-8:0:{s}:{n}": "@|{part}|{n}|",
    "250301 0800{s:02}": "@ {n} {level} x.{part}: ",
    "17408160{s:02}": "@ {host} ",
    "{s}.000{n}": "[   @] ",
    "3/1/2025 8:00:{s:02} AM": "@\t{level}\t",
    "2025-03-01 08:00:{s:02},{n}": "@ - {part} - {level} - ",
    "2025/03/01 08:00:{s:02}": "\x1b[32m@\x1b[0m \x1b[1m{level}\x1b[0m ",
    "": "{level}:{part}:",
}


@pytest.mark.parametrize("stamp", HEADERS)
def test_a_header_of_any_layout_is_no_part_of_the_message(stamp, read, rng):
    words = {"level": ["INFO", "WARN"], "host": ["oak", "elm", "ash"], "part": ["db", "web"]}
    lines, times, expected = [], [], []
    for s in range(60):
        fields = {key: rng.choice(values) for key, values in words.items()}
        fields |= {"s": s, "n": rng.integers(100, 999)}
        times.append(stamp.format(**fields))
        header = HEADERS[stamp].format(**fields).replace("@", times[-1])
        lines.append(header + MESSAGES[s % 5].format(s))
        expected.append(MESSAGES[s % 5].format("<*>"))
    found = read(lines)
    assert templates(found) == expected
    own = traced(found, "times")
    assert own.astype(str).tolist() == times if stamp else own is None


@pytest.mark.parametrize(
    ("form", "values", "template"),
    [
        ("got {} now", ["-1", "0x1f", "10.0.0.1:80", "deadbeef", "a1b2-c3"], "got <*> now"),
        ("read {}, fine", ["/a/b", "C:\\x\\y", "/q?a=b&c=d"], "read <*>, fine"),
        ("peer {} left", ["ab:cd:0e:ff", "01:23:ef:aa"], "peer <*>:<*>:<*>:<*> left"),
        ("peer {} left", ["a.example.org", "bo@example.org"], "peer <*> left"),
        ("took {}", ["3 ms", "1.5 seconds"], "took <*> <*>"),
        ("no user {} here", ["ann", "bo"], "no user <*> here"),
        ("set colour={} now", ["red", '"dark blue"'], "set colour=<*> now"),
        ("link eth0 has {} peers", [1, 2], "link eth0 has <*> peers"),
        ("用户{}登录成功", [1, 22], "用户<*>登录成功"),
        ("the buyer {0} just took {0}x home", "ghijklmn", "the buyer <*> just took <*> home"),
    ],
)
def test_values_are_found(form, values, template, read):
    assert read([form.format(value) for value in values]).alphabet.symbols == (template,)


@pytest.mark.parametrize(
    "form", ["login for user ann {}", "job 1 state={}", "the nightly backup of the main store {}"]
)
def test_outcomes_are_never_values(form, read):
    lines = [form.format(word) for word in ("failed", "succeeded", "started", "aborted", "ok")]
    assert len(read(lines).alphabet) == len(lines)


@pytest.mark.parametrize("ascii_only", [True, False])
def test_json_lines(ascii_only, read):
    def line(k, **more):
        fields = {"time": f"2025-03-01T08:00:0{k}Z", "level": "info", "who": "xyz"[k % 3], **more}
        return json.dumps(fields, ensure_ascii=ascii_only)

    found = read(
        [
            line(0, error={"message": "inner"}, msg='café "le 1" 已满\n\tat x'),
            line(1, Message='café "le 2" 已满'),
            line(2, action="login", size=3),
            line(3, size=4, action="login"),
            line(4, size=4, action="logout"),
            'time=2025-03-01T08:00:05Z level=warn msg="disk 3 full" who=x',
        ]
    )
    assert templates(found) == [
        *['café "le <*>" 已满'] * 2,
        *["action=login size=<*> who=<*>"] * 2,
        "action=logout size=<*> who=y",
        "disk <*> full",
    ]
    assert traced(found, "times").tolist() == [b"2025-03-01T08:00:0%dZ" % k for k in range(6)]


def test_a_stack_trace_stays_with_its_line(read, tmp_path):
    trace = ["Traceback (most recent call last):", '  File "a.py", line 1', "KeyError: 'x'", ""]
    read(["08:00:00 job failed", *trace, "a line of its own", "08:00:01 job done"])
    found = seqpat.events(tmp_path / "x.log")
    assert found["template"].tolist() == ["job failed", "a line of its own", "job done"]
    assert found.lines["line"].tolist() == [1, 2, 3, 4, 6, 7]
    assert found.lines["event"].tolist() == ["E1"] * 4 + ["E2", "E3"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode("cp1252"),
        lambda text: gzip.compress(text.encode()),
        lambda text: (text + "\0" * 50).encode(),
    ],
)
def test_a_log_as_people_save_it(saved, read):
    text = "".join(shop_log(30)).replace("closed", "fermé")
    clean, found = read(text), read(saved(text))
    assert templates(found) == templates(clean)
    assert np.array_equal(traced(found), traced(clean))


def test_pieces_change_nothing(monkeypatch):
    options = {"symbols": "events", "group_by": r"order-\d+"}
    whole = seqpat.read(SHOP, **options)
    monkeypatch.setattr(scan, "_CHUNK", 3000)
    monkeypatch.setattr(seqpat.io.files, "_BLOCK", 1000)
    found = seqpat.read(SHOP, **options)
    assert (found.names, templates(found)) == (whole.names, templates(whole))
    for key in ("lines", "times"):
        assert np.array_equal(traced(found, key), traced(whole, key))


def test_any_bytes_give_an_event_for_each_line(read, rng):
    parts = [*(bytes([k]) for k in b' \t\\"{}[]=:/.-1aF\x1b\xe4\xff'), b'"msg":"', b"\\u", b"1:2:3"]
    lines = [b"".join(rng.choice(parts, rng.integers(40))) for _ in range(1000)]
    lines = [start + line for line in lines for start in (b"x=", b"{")] + [b"y " * 5000]
    found = read(b"\n".join(lines))
    assert len(found.codes) == len(lines)
    assert all(found.alphabet.symbols)


def test_sessions(read, caplog):
    lines = ["open id=b", "open id=a", "idle", "copy id=a to id=b as id=a", "close id=b"]
    found = read(lines, group_by=r"id=(\w+)")
    assert found.names == ("b", "a")
    assert [found.traces[name].lines.tolist() for name in found.names] == [[1, 4, 5], [2, 4]]
    assert "left out (1)" in caplog.text


@pytest.mark.parametrize(
    ("content", "options", "error", "message"),
    [
        ("a\n", {"group_by": "("}, OptionError, "no regular expression"),
        ("a\n", {"group_by": "b*"}, DataError, "no line matches"),
        ("a\n", {"per_line": True}, OptionError, "`group_by`"),
        ("a\n", {"alphabet": "dna"}, OptionError, "its templates"),
        (" \n\n", {}, DataError, "empty"),
        ("", {}, DataError, "empty"),
        (b"\x7fELF\0\0\0\n", {}, DataError, "not text"),
    ],
)
def test_mistakes(content, options, error, message, read):
    with pytest.raises(error, match=message):
        read(content, **options)


def test_two_logs_share_their_templates(read):
    one, other = read(["no user ann here", "set a=x"]), read(["no user 12 here", "set a=y"])
    found = seqpat.io.as_sets(one, other)
    assert list(map(templates, found)) == [["no user <*> here", "set a=<*>"]] * 2


def test_a_model_reads_tomorrows_log_alike(cli, tmp_path):
    reading = ["--symbols", "events", "--group-by", r"order-\d+"]
    cli("hmm", "train", SHOP, *reading, "--iterations", 2, "--restarts", 1, "-o", "m.json")
    assert json.loads((tmp_path / "m.json").read_text())["version"] == 2
    model = seqpat.HMM.load(tmp_path / "m.json")
    (tomorrow := tmp_path / "next.log").write_text("".join(shop_log(1, seed=5)))
    own = seqpat.read(tomorrow, symbols="events", group_by=r"order-\d+")
    assert not TEMPLATES.issuperset(own.alphabet.symbols)
    assert TEMPLATES.issuperset(templates(model.read(tomorrow)))
    assert model.score(own) == model.score(model.read(tomorrow))


def test_the_command_and_the_call_agree(cli, tmp_path):
    for report in ("templates", "lines"):
        cli("events", SHOP, "--report", report, "-o", "a.tsv")
        seqpat.write(found := seqpat.events(SHOP, report=report), tmp_path / "b.tsv")
        assert (tmp_path / "a.tsv").read_text() == (tmp_path / "b.tsv").read_text()
    assert found[found["rare"]]["template"].tolist() == ["label printer is out of paper"]
    assert len(found.lines) == SHOP.read_text().count("\n")
    assert len(seqpat.plot.draw(found[:3]).images) == 3


def test_findings_show_templates_lines_and_times():
    orders = seqpat.read(SHOP, symbols="events", group_by=r"order-\d+")
    (hit,) = seqpat.find("charged → order-1 charged 2.50 in 3 ms", orders)
    assert hit["match"] == " → ".join(["<*> charged <*> in <*> ms"] * 2)
    line = SHOP.read_text().split("\n")[hit["last_line"] - 1]
    assert line.startswith(hit["last_time"]) and "order-140 charged" in line
    odd = seqpat.outliers(orders)
    assert odd[odd["outlier"]]["name"].tolist() == ["order-57", "order-140", "order-233"]
    assert odd[0]["first_line"] == 1
    with pytest.raises(OptionError, match="2 templates hold 'item'"):
        seqpat.find("item", orders)


def test_prose_is_grouped_by_a_key_in_its_lines(tmp_path):
    (path := tmp_path / "play.txt").write_text("Ann: Who is it?\n\nBo: Me.\n(exit)\nAnn: Go.\n")
    found = seqpat.read(path, symbols="prose", group_by=r"^(\w+):")
    assert {r.name: str(r) for r in found} == {"Ann": "ann who is it ann go", "Bo": "bo me"}
    assert traced(found).tolist() == [1, 1, 1, 1, 5, 5, 3, 3]


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("".join(shop_log(3)), "`symbols='events'`"),
        ('{"msg": "up", "n": 1}\n' * 3, "`symbols='events'`"),
        (
            'import os\n\ndef f(x):\n    """\n    >>> f(1)\n    1\n    """\n    return x\n',
            "`symbols='code'`",
        ),
        ("It was late, and the lamps were out.\nNobody came to the door.\n", "`symbols='prose'`"),
        ("day,sales\n2025-03-01,2.5\n2025-03-02,3.5\n", "`column='sales'`"),
        ("3 14 15\n92 65 35\n", "`symbols='words'` and `per_line`"),
    ],
)
def test_a_file_that_is_no_sequence_is_told_its_likely_option(text, cure, tmp_path):
    (path := tmp_path / "input").write_text(text)
    with pytest.raises(DataError, match=cure):
        seqpat.read(path)


def test_nuls_and_no_break_spaces_change_nothing(tmp_path):
    text = SHOP.read_text().replace("\n2025", "\n" + "\0" * 99 + "2025", 1).replace(" ", "\xa0", 9)
    (tmp_path / "shop.log").write_text("\0" * 500_000 + text, "utf-8")
    found, clean = (seqpat.read(path, symbols="events") for path in (tmp_path / "shop.log", SHOP))
    assert templates(found) == templates(clean)
