"""The schema and the manual keep up with the tables."""

import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest

from arbiter.cli.main import main
from arbiter.config.load import config_from
from arbiter.config.parsing.document import parse_document
from arbiter.config.schema import schema_text
from arbiter.config.tables.cluster import Cluster
from arbiter.config.tables.expect import Expect
from arbiter.config.tables.match import Match
from arbiter.config.tables.model import Config
from arbiter.config.tables.openings import Openings
from arbiter.config.tables.output import Log, Output
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.refereeing import Checks, Deadlines
from arbiter.config.tables.time import Time
from arbiter.config.tables.tune import TunedParameter
from arbiter.rules.ruleset import RuleSet

ROOT = Path(__file__).resolve().parents[2]
MANUAL = (ROOT / "docs/reference/config.md").read_text(encoding="utf-8")


def test_the_shipped_schema_is_current(capsys):
    assert main(["schema"]) == 0
    shipped = (ROOT / "configs/arbiter.schema.json").read_text(encoding="utf-8")
    assert json.loads(capsys.readouterr().out) == json.loads(shipped), "arbiter schema > configs/arbiter.schema.json"


def test_the_manuals_example_loads_and_fits_the_schema(folder):
    text = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert config_from(parse_document(text, folder=folder, source="manual"), find_programs=False).match.games == 100
    jsonschema.validate(tomllib.loads(text), json.loads(schema_text()))


@pytest.mark.parametrize("bad", [{"tme": {}}, {"match": {"games": 0}}, {"log": {"level": "loud"}}, {"sprt": None}])
def test_the_schema_refuses(bad):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"players": [], **bad}, json.loads(schema_text()))


@pytest.mark.parametrize(
    ("page", "table"),
    [
        *(("config", table) for table in (Config, PlayerTable, Time, Output, Log, Deadlines)),
        ("adjudication", Checks),
        ("rules", RuleSet),
        ("tournaments", Match),
        ("openings", Openings),
        ("cluster", Cluster),
        ("tuning", TunedParameter),
        ("testing", Expect),
    ],
)
def test_the_manual_has_every_key(page, table):
    text = (ROOT / f"docs/reference/{page}.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"(?m)^\| ([^|]*)\|", text))
    assert [key for key in table.__struct_fields__ if not re.search(rf"`\[*{key}\]*`", first_cells)] == []
