"""bench/run and scripts/demo work, at a tiny scale.  Nothing here depends on a time."""

import gzip
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from pgsandbox import ROOT, SandboxError

sys.path.append(str(ROOT / "bench"))

from copybench import report, runner  # noqa: E402
from copybench.contenders import Export, Load, ManyFiles  # noqa: E402
from copybench.data import Data, File, generate  # noqa: E402
from copybench.lab import Lab  # noqa: E402
from copybench.model import Experiment, ratio  # noqa: E402
from copybench.suites import SUITES, live  # noqa: E402
from copybench.wire import Connection  # noqa: E402
from copydemo.userfile import check_readable, demo_file  # noqa: E402

pytestmark = pytest.mark.once


def command(module, *arguments):
    """Run what the scripts run once they have installed what is missing."""
    env = {**os.environ, "PYTHONPATH": f"{ROOT}/bench:{ROOT}/scripts"}
    done = subprocess.run([sys.executable, "-B", "-m", module, *arguments], env=env,
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def bench(directory, *arguments):
    output = command("copybench", "--scale", "0.001", "--runs", "1", "--pin", "none", "--results",
                     directory / "timings.json", "--chart", directory / "speedup.svg", *arguments)
    return output, json.loads((directory / "timings.json").read_text())


def test_bench_replaces_only_its_own_figures_and_draws_the_chart(tmp_path, pg_version):
    earlier = {"setting": "an abacus", "rounds": [
        {"built-in csv": {"seconds": 7}, "simdcopy csv": {"seconds": 4}}]}
    kept = {"headline/orders/from": earlier, "headline/ints/from": earlier}
    ours, larger = (f"PostgreSQL {pg_version}, scale {scale}" for scale in (0.001, 10))
    (tmp_path / "timings.json").write_text(json.dumps({ours: kept, larger: kept}))
    output, timings = bench(tmp_path, "--suite", "live,headline,clients,compression,parallel",
                            "--workload", "orders,sales", "--without", "binary")
    assert timings[larger] == kept and timings[ours]["headline/ints/from"] == earlier
    assert len(timings[ours]["headline/orders/from"]["rounds"][0]) == 4
    upsert = timings[ours]["live/sales/from/upsert"]["rounds"][0]
    assert all(sample["wal_bytes"] > 0 and sample["index_bytes"] > 0 for sample in upsert.values())
    for words in ("an abacus", "| 1.75 ", "| orders, text", "| zstd", "| first_load"):
        assert words in output
    labels = [node.text for node in ElementTree.parse(tmp_path / "speedup.svg").iter()]
    assert {"ints", "orders", "1.8×", "key, 2 indexes, 2 foreign keys"} <= set(labels)


@pytest.mark.large
def test_every_suite_runs(tmp_path):
    output, _ = bench(tmp_path)
    assert set(re.findall(r"\n## (\w+)", output)) | {"duckdb", "against"} == set(SUITES)


@pytest.mark.large
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the repository's history")
def test_bench_against_another_commit(tmp_path):
    output = command("copybench", "--scale", "0.001", "--runs", "1", "--pin", "none", "--results",
                     tmp_path / "timings.json", "--against", "HEAD", "--case", "rows_10")
    assert "earlier, µs" in output and output.count(", 10 rows") == 2 and "1000 rows" not in output


def test_a_cell_has_median_and_spread():
    assert report.cell(ratio(""), [1.9, 2.0, 2.3]) == "2.00 ±10%"


def test_bench_refuses_to_time_a_wrong_result(new_cluster):
    cluster = new_cluster({})
    generate(cluster, ["narrow", "sales"], 0.001)
    lab = Lab(cluster, None, 0.001, "")
    altered = File(Data("narrow"), edit=lambda data: data.replace(b"A\n", b"B\n", 1))
    staged_upsert, upsert = live.upsert()
    for contender, complaint in (
            (Load(altered, simd=True), "loaded rows and hash"),
            (ManyFiles(altered, simd=True, lines=100), "loaded rows and hash"),
            (replace(upsert, options="on_conflict nothing"), "loaded rows and hash"),
            (replace(staged_upsert, recipe="COPY target {} WHERE false"), "loaded rows and hash"),
            (Export(altered, simd=True), "output differs")):
        with pytest.raises(SandboxError, match=complaint):
            runner.measure(lab, Experiment("", "", "", {"wrong": contender}, 1))


def test_demo_on_generated_data():
    output = command("copydemo", "--scale", "0.001")
    assert "Both loaded the same rows and exported the same bytes." in output
    assert (output.count("| FROM"), output.count("| TO")) == (5, 4) and "foreign keys" in output


@pytest.fixture
def demo(new_cluster, tmp_path, capsys):
    """demo(content) runs the demo on such a file, and returns what it prints."""
    cluster = new_cluster({})
    session = Connection(cluster)
    session.query("CREATE EXTENSION simdcopy")

    def run(content):
        (tmp_path / "it's.csv").write_bytes(content)
        demo_file(session, cluster.directory, tmp_path / "it's.csv")
        return capsys.readouterr().out
    return run


def test_demo_on_users_files(demo):
    same, other = "Both loaded the same rows", "its time is for a plain CSV file"
    for content, rows, *phrases in [
        (b"id,zip,born\n1,007,2024-02-29\n2,010,\n", 2, "zip text, born date", "it''s.csv", same),
        (b'"a"" int); --",xmin,xmin\nx,1,2\n', 1, '"a"" int); --" text', same),
        (b"1;pi\xf1a\r\n2;b\r\n", 2, "';'", "WIN1252", same),
        (b"# note\n" * 10 + b"id,v\n1,a\n2,b\n", 2, "v text"),
        (b"id;price\n1;2,5\n2;3,75\n", 2, "decimal_separator", other),
        (b'{"id": 1}\n{"id": 2}\n', 2, "simd_jsonl", other),
        (b"\xef\xbb\xbfa,1\nb,2\n", 2, "keeps the file's byte-order mark", other),
        (b"Sales\n\nid\tv\n1\ta\n2\tb\n\n", 2, "Built-in COPY refuses this file", other),
        (gzip.compress(b"id,v\n1,a\n"), 1, "Built-in COPY refuses this file", other),
        (b"id,v\n1,a\n2,b,c\n3,c\n4,d\n", 3, "line 3: extra data", other),
    ]:
        output = demo(content)
        for words in (f"| rows: {rows} ", *phrases):
            assert words in output


def test_demo_explains_an_unusable_file(demo, tmp_path):
    with pytest.raises(SandboxError, match="does not exist"):
        check_readable(tmp_path / "missing")
    for content, complaint in ((b"", "no lines"), (b"PK\3\4" + bytes(30), "(?i)zip"),
                               (b"\x1f\x8b\x08", "gzip")):
        with pytest.raises(SandboxError, match=complaint):
            demo(content)
