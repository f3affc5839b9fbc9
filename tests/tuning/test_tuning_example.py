import json
import shutil
from pathlib import Path

from tests.support.matches import arbiter
from tests.support.needs import program

EXAMPLE = Path(__file__).parents[2] / "configs" / "tuning"


def test_the_example_tunes_toga_and_then_tests_the_result(tmp_path):
    program("toga2")
    folder = shutil.copytree(EXAMPLE, tmp_path / "tuning")
    tuned = arbiter("tune", folder / "tune.toml", "--set", "match.games=8", "--json")
    assert tuned.returncode == 0, tuned.stderr
    assert set(json.loads(tuned.stdout)["parameters"]) == {"Material", "King Safety"}
    tested = arbiter("run", folder / "tune-confirm.toml", "--set", "match.games=4", "--json")
    assert tested.returncode == 0, tested.stderr
    assert json.loads(tested.stdout)["games"] == 4
