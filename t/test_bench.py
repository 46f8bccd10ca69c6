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
from copydemo.__main__ import demo_file  # noqa: E402
from copydemo.sniff import sniff  # noqa: E402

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


def test_demo_on_users_files(new_cluster, tmp_path, capsys):
    cluster = new_cluster({})
    session = Connection(cluster)
    session.query("CREATE EXTENSION simdcopy")
    path = tmp_path / "it's.csv"
    for content, rows, words in [
        (b"id,zip,day\n1,007,2024-02-29\n2,010,\n", 2, '"id" bigint, "zip" text, "day" date'),
        (b'"a"" int); --",xmin,xmin\nx,1,2\n', 1, '"a"" int); --" text, "xmin_2" bigint'),
        (b"1;pi\xf1a\r\n2;b\r\n", 2, "delimiter ';', encoding 'WIN1252'"),
        (b"x,code\n1.5e3,12e3\n", 1, '"x" numeric, "code" text'),
        (b"day\n2024-02-30\n", 1, '"day" text'),
        (b"\xef\xbb\xbfa,1\nb,2\n", 2, "keeps the file's byte-order mark"),
        (b"Sales\n\nid\tv\n1\ta\n2\tb\n\n", 2, "Built-in COPY refuses this file"),
        (gzip.compress(b"id,v\n1,a\n"), 1, "Built-in COPY refuses this file"),
        (b"id,v\n1,a\n2,b,c\n3,c\n", 2, "line 3: extra data"),
    ]:
        path.write_bytes(content)
        demo_file(cluster, session, path, sniff(path))
        output = capsys.readouterr().out
        assert f"| rows: {rows} " in output and words in output


@pytest.mark.parametrize("content, complaint", [
    (None, "does not exist"), (b"", "is empty"), (b"\xef\xbb\xbf\r\n", "is empty"),
    (b"PK\3\4", "zip file"), (b"a\0,\0b\0", "not text"), (b"\x1f\x8b\x08", "damaged gzip")])
def test_demo_explains_an_unusable_file(tmp_path, content, complaint):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(SandboxError, match=complaint):
        sniff(tmp_path / "file")
