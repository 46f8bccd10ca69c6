"""Run each script of docs/recipes.md through psql, and expect the output printed under it."""

import re
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).parent.parent / "docs/recipes.md").read_text()
SETUP, *SCRIPTS = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
OUTPUTS = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("script, output", list(zip(SCRIPTS, OUTPUTS, strict=True)),
                         ids=range(len(SCRIPTS)))
def test_recipe(db, server, server_dir, script, output):
    prologue = f"SET search_path = {db.value('SHOW search_path')};\n{SETUP}"
    psql = subprocess.run(
        [server.bindir / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1",
         "-v", f"file={server_dir}/stock.csv.zst", db.conn.info.dsn],
        input=prologue + script, capture_output=True, text=True)
    assert (psql.returncode, psql.stdout) == (0, output), psql.stderr
