"""All that a release offered to programs is still there. Additions pass. `pin.py` makes the fixtures."""

import json
import shutil

import pytest

from tests.release import surface
from tests.release.facts import each_release, lost_facts
from tests.release.routes import routes


@each_release
@pytest.mark.parametrize("observe", [surface.flags, surface.outputs, surface.config_keys, surface.python_api, routes])
def test_nothing_that_was_released_is_lost(release, observe, tmp_path):
    folder = shutil.copytree(release, tmp_path / "copy-of-release")
    assert lost_facts(release / f"{observe.__name__}.txt", observe(folder)) == []


@each_release
def test_no_limit_on_a_config_key_is_tighter(release, tmp_path):
    released = json.loads((release / "config_limits.json").read_text(encoding="utf-8"))
    now = surface.config_limits(tmp_path)
    for key, limits in released.items():
        for word, limit in now[key].items():
            if word == "required":
                assert set(limit) <= set(limits[word]), key
            else:
                assert word in limits, f"{key} has a new {word}"
                assert limit <= limits[word] if word in surface.LOWER_LIMITS else limit >= limits[word], key
