"""Run each script of docs/recipes.md through psql, and expect the output printed under it."""

import re
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).parent.parent / "docs/recipes.md").read_text()
SETUP, *SCRIPTS = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
OUTPUTS = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def psql(db, server, server_dir):
    def run(script):
        return subprocess.run(
            [server.bindir / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-v", f"dir={server_dir}",
             db.conn.info.dsn], capture_output=True, text=True,
            input=f"SET search_path = {db.value('SHOW search_path')};\n{SETUP}{script}")

    return run


@pytest.mark.parametrize("script, output", list(zip(SCRIPTS, OUTPUTS, strict=True)),
                         ids=range(len(SCRIPTS)))
def test_recipe(psql, script, output):
    done = psql(script)
    assert (done.returncode, done.stdout) == (0, output), done.stderr


@pytest.mark.parametrize("good, bad, complaint", [
    ("'5.00', NULL", "'five', NULL", "line 3, column price"),
    ("(3, 'clamp', '5.00'", "(NULL, 'clamp', '5.00'", "not-null constraint"),
    ("price, added))", "cost, added))", "has no field for column"),
    ("price, added))", "price, added) LIMIT 0)", "division by zero")])
def test_bad_feed_deletes_nothing_from_the_mirror(db, psql, good, bad, complaint):
    [script] = [script for script in SCRIPTS if "MERGE" in script]
    assert complaint in psql(script.replace(good, bad, 1)).stderr
    assert db.rows("SELECT id FROM stock ORDER BY id") == [(1,), (2,), (3,)]
