import json
import tomllib

import pytest

from arbiter.config.load import load_config
from arbiter.config.parameter_files import read_parameter_file
from arbiter.config.tables.tune import Tune, TunedParameter
from arbiter.config.write import config_to_toml
from arbiter.errors import InputError
from arbiter.tuning.results import as_options, as_parameter_file
from arbiter.tuning.tuner import Tuner
from tests.support.tunes import write_tune

OPENBENCH = "RFP Margin, int, 77, 0, 300, 10, 0.002\nlmr[0], float, 0.75, -1, 2, 0.05, 0.01"
FISHTEST = "RFP Margin,77,0,300,10,0.002\nlmr[0],3,-1,20,0.5,0.01"
WEATHER = json.dumps({"RFP Margin": {"value": 77, "min_value": 0, "max_value": 300, "step": 10}}, indent=4)


def read(folder, content):
    (folder / "spsa.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_parameter_file(str(folder / "spsa.txt"))


@pytest.mark.parametrize(
    ("text", "rule", "pairs"), [(OPENBENCH, "openbench", 8), (FISHTEST, "fishtest", 1), (WEATHER, "weather-factory", 8)]
)
def test_a_file_brings_its_rule_and_is_written_back_in_its_format(tmp_path, text, rule, pairs):
    file = read(tmp_path, text)
    tune = Tune(file.parameters, file.rule)
    assert (file.rule, tune.iteration_pairs) == (rule, pairs)
    assert file.parameters["RFP Margin"] == TunedParameter(77, 0, 300, "int", 10, 0.002)
    report = Tuner(tune, 100, 0).report()
    assert as_parameter_file(report) == text
    assert tomllib.loads(as_options(report)) == {"options": {name: p.start for name, p in file.parameters.items()}}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# Search\r\n\r\n" + OPENBENCH.replace("\n", ",\r\n") + "\r\n,,,,,,\r\n",
        OPENBENCH.encode("utf-16"),
        "name, type, start, min, max, c_end, r_end\n" + OPENBENCH,
        OPENBENCH.replace(", ", ";").replace(".", ","),
        OPENBENCH.replace(", ", "\t").replace("int", "INT"),
        '"' + OPENBENCH.replace(", ", '","').replace("\n", '"\n"').replace("0.002", "2e-3") + '"',
    ],
)
def test_a_file_is_read_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, OPENBENCH)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "has 0 parameters"),
        ("A, 1, 2", 'line 1: expected "name, type, start, min, max, c_end, r_end" or "name, start, min'),
        ("A, int, 1, 0, 2, 1", 'line 1: expected "name, type'),
        (f"{OPENBENCH}\nB,1,0,2,1,0.1", 'line 3: expected "name, type, start, min, max, c_end, r_end", not'),
        (f"{OPENBENCH}\n{OPENBENCH}", 'line 3: "RFP Margin" is listed twice'),
        ("A;8.192;1.024;16.384;512,5;0,002", "both commas and points"),
        ("A\t8,192\t0\t16384\t512\t1", "could be a decimal or thousands"),
        ("name,start,min,max,r_end,c_end\nA,1,0,2,0.1,1", "line 1: the columns must be in the order"),
        ("A, bool, 1, 0, 2, 1, 0.1", "line 1: type: "),
        ("A, int, 5, 0, 2, 1, 0.1", "line 1: start: it is 5, and must be from 0 to 2"),
        ("A, int, nan, 0, 2, 1, 0.1", "line 1: start: "),
        ("A, int, 1, 0, 2, 0, 0.1", "line 1: c_end: "),
        ("A, int, 0.5, 0.2, 0.8, 1, 0.1", "no whole number lies from 0.2 to 0.8"),
        (WEATHER.replace("77", "777"), '"RFP Margin": value: it is 777'),
        (WEATHER.replace("step", "stride"), "expected an object with value, min_value, max_value, step"),
        (WEATHER[:-1], "line 8"),
        ('{"a":' * 100_000, "nested too deeply"),
        ("".join(f"P{index},1,0,2,1,0.1\n" for index in range(10_001)), "more than 10,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(ValueError, match=r"spsa\.txt") as refusal:
        read(tmp_path, text)
    assert message in str(refusal.value)


def test_weather_factorys_other_files_count_unless_the_config_says_otherwise(tmp_path):
    path = write_tune(tmp_path, WEATHER, pairs=None, c=3)
    (tmp_path / "spsa.json").write_text('{"a": 2.0, "c": 1.5, "A": 5000, "alpha": 0.6, "gamma": 0.1}')
    (tmp_path / "cutechess.json").write_text('{"engine": "x", "games": 32, "tc": 5}')
    config = load_config(path)
    assert config.tune.constants == {"a": 2, "c": 3, "A": 5000, "alpha": 0.6, "gamma": 0.1}
    assert config.tune.iteration_pairs == 16
    path.write_text(config_to_toml(config), encoding="utf-8")
    assert load_config(path) == config


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("match.games=41", "make it even"),
        ("match.format=knockout", "its own schedule"),
        ("sprt.elo1=5", "no verdict"),
        ("tune.A=5", 'the rule "openbench" does not have it'),
        ("tune.rule=fishtest", '"lmr[0]" is a float'),
        ("tune.parameters=absent.txt", "cannot read"),
        ("tune.parameters={}", "takes 1 to 10,000"),
        ("tune.parameters={a={start=1,min=0,max=2},A={start=1,min=0,max=2}}", "the same option"),
        ("players=[{builtin='search'},{builtin='random'}]", "a tune has one player, and there are 2"),
        ("players=[{human=true}]", "not a seat"),
        ("match={seed=1}", "the length of the tune"),
        ("log.file=spsa.txt", "is also the parameter file"),
    ],
)
def test_a_config_that_is_no_tune_is_refused(tmp_path, monkeypatch, override, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError) as refusal:
        load_config(write_tune(tmp_path, OPENBENCH), [override])
    assert message in str(refusal.value)
