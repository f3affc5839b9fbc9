"""The facts of the commands, the configs and the Python API. Each function works in a copy of a release's fixtures."""

import inspect
import json
import re
import shlex
import sys
import tomllib

import msgspec

import arbiter
from tests.release.facts import command, output, shape
from tests.support.matches import MOCK

_COMMANDS = (
    "cancel check connect export pause play probe report resume run schema serve stats status submit test unwinnable"
)
_STAND_INS = {
    "arbiter-cutechess": (
        "-engine cmd=one name=a option.Hash=2 -engine cmd=two name=b -each dir=. proto=uci tc=40/10+0.1 timemargin=5"
        " -variant standard -tournament gauntlet -games 2 -rounds 3 -repeat -reverse -concurrency 1 -recover -srand 7"
        " -openings file=runs/book.epd format=epd order=random plies=4 start=2 -draw movenumber=30 movecount=4 score=8"
        " -resign movecount=3 score=500 twosided=true -maxmoves 90 -sprt elo0=0 elo1=5 alpha=0.05 beta=0.1"
        " -pgnout out.pgn -event Event -site Site"
    ),
    "arbiter-fastchess": (
        "-engine cmd=one name=a option.Hash=2 -engine cmd=two name=b -each dir=. proto=uci tc=40/10+0.1 timemargin=5"
        " -variant standard -tournament roundrobin -rounds 3 -repeat -reverse -concurrency 1 -recover -srand 7"
        " -openings file=runs/book.epd format=epd order=random plies=4 start=2 -draw movenumber=30 movecount=4 score=8"
        " -resign movecount=3 score=500 twosided=true -maxmoves 90 -sprt elo0=0 elo1=5 alpha=0.05 beta=0.1"
        " -pgnout file=out.pgn nodes=true -event Event -site Site"
    ),
}
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")


def flags(folder):
    facts = set()
    for name in _COMMANDS.split():
        for row in output(folder, name, "--help").splitlines():
            if found := re.match(r"\W*?(-[\w-]+(?: -[\w-]+)*)", row):
                choices = re.search(r"\[choices: (.*?)\]", row)
                defaults = set(re.findall(r"\[default: (.*?)\]", row)) - {"False", "()"}
                for flag in found[1].split():
                    facts.add(f"arbiter {name} {flag}")
                    facts.update(
                        f"arbiter {name} {flag} {each}" for each in (choices[1].split(", ") if choices else ())
                    )
                    facts.update(f"arbiter {name} {flag} default {each}" for each in defaults)
        facts.add(f"arbiter {name}")
    for program, arguments in _STAND_INS.items():
        for flag, text in re.findall(r"^  (-\S+)(.*(?:\n {3,}.*)*)", command(folder, program, "-help").stdout, re.M):
            keys = re.findall(r"\b\w+=", text) + text.partition("The keys:")[2].split()
            facts.update([f"{program} {flag}"], (f"{program} {flag} {key}" for key in keys))
        done = command(folder, program, *shlex.split(arguments), "--to-config")
        assert done.returncode == 0, done.stderr
        facts.update(
            fact for fact in _values(f"{program} --to-config ", tomllib.loads(done.stdout)) if folder.name not in fact
        )
    said = command(folder, "arbiter-engine", text="uci\nquit\n").stdout.splitlines()
    for name, rest in (
        line.removeprefix("option name ").split(" type ") for line in said if line.startswith("option ")
    ):
        kind, *choices = rest.split(" var ")
        facts.add(f"arbiter-engine uci option {name} {kind.split()[0]}")
        facts.update(f"arbiter-engine uci option {name} {choice}" for choice in choices)
    said = command(folder, "arbiter-engine", text="xboard\nprotover 2\nquit\n").stdout
    facts.update(f"arbiter-engine xboard feature {each}" for each in re.findall(r"\b\w+=[01]\b", said))
    facts.update(f"arbiter-engine xboard option {each}" for each in re.findall(r'option="(.*? -\w+)', said))
    return facts


def _values(path, value):
    """Each plain value in tables, lists and structs, by its path."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    elif isinstance(value, list | tuple) and value:
        value = dict(enumerate(value))
    if isinstance(value, dict) and value:
        return {fact for key, item in value.items() for fact in _values(f"{path}.{key}", item)}
    return {f"{path} = {json.dumps(value)}"}


def outputs(folder):
    """Exit codes, and the keys of JSON."""
    probed = shlex.join([sys.executable, MOCK, "uci"])
    lines = [
        "arbiter --version",
        "arbiter no-such-command",
        "arbiter run missing.toml",
        "arbiter run files/match.toml --json",
        "arbiter run files/match.toml --set expect.min_score=1",
        "arbiter run files/match.toml --set match.seed=1",
        "arbiter run runs/sprt.toml --json",
        "arbiter report runs/sprt.pgn --json --elo0 0 --elo1 5 --model logistic --alpha 0.1 --beta 0.1 --player a",
        "arbiter report runs/swiss.pgn --json --html report.html",
        "arbiter export runs/incidents.sqlite --forfeits",
        "arbiter check files/match.toml --json",
        "arbiter check files/daemon.toml --json",
        "arbiter check files/gui.toml --json",
        "arbiter check files/gui-seat.toml",
        "arbiter check files/gui-seat.toml --set gui.castling=king-takes-rook",
        "arbiter test files/scenarios.toml -k played --json --junit junit.xml",
        "arbiter test files/scenarios.toml -k 'every value' --json",
        "arbiter test files/suite.toml files/suite-score.toml files/match.toml --json",
        "arbiter stats --ptnml 1,20,50,30,2 --elo0 0 --elo1 5 --json",
        "arbiter stats --wdl 30,50,20 --json",
        "arbiter unwinnable files/positions.epd --json",
        "arbiter probe --protocol uci -k handshake --json -- ENGINE",
        "arbiter status --data no-daemon",
        "arbiter-engine --help",
        "arbiter-engine -h",
        "arbiter-engine --version",
        "arbiter-engine --no-such-flag",
        "arbiter-engine files/gui.toml",
        *(f"{program} {flag}" for program in _STAND_INS for flag in ("-version", "--version", "-no-such-flag")),
    ]
    facts = set()
    for line in lines:
        facts |= outcome(line, command(folder, *shlex.split(line.replace("ENGINE", probed))))
    columns = output(folder, "report", "runs/swiss.sqlite", "--csv").splitlines()[0].split(",")
    return facts | {f"arbiter report --csv has {name} in column {place}" for place, name in enumerate(columns)}


def outcome(line, done):
    keys = shape(f"{line} ", json.loads(done.stdout)) if "--json" in line else set()
    return {f"{line} exits {done.returncode}", *keys}


def schema_forms(folder):
    """Each form that a config key may take, with the key's path. The names of `$defs` are not public."""
    schema = json.loads(output(folder, "schema"))

    def forms(path, node):
        yield path, node
        if "$ref" in node:
            yield from forms(path, schema["$defs"][node["$ref"].rpartition("/")[2]])
        for option in node.get("anyOf", ()):
            yield from forms(path, option)
        for key, inner in node.get("properties", {}).items():
            yield from forms(f"{path}.{key}", inner)
        for keyword, suffix in (("items", "[]"), ("additionalProperties", ".*")):
            if isinstance(node.get(keyword), dict):
                yield from forms(path + suffix, node[keyword])

    return list(forms("config", schema))


def config_keys(folder):
    facts = set()
    for path, form in schema_forms(folder):
        facts.update(f"{path} {word} {json.dumps(form[word])}" for word in ("type", "default") if word in form)
        facts.update(f"{path} allows {json.dumps(value)}" for value in form.get("enum", ()))
    return facts


def config_limits(folder):
    words = (*LOWER_LIMITS, *UPPER_LIMITS, "required")
    forms = [(path, form) for path, form in schema_forms(folder) if "type" in form]
    return {f"{path} {form['type']}": {word: form[word] for word in words if word in form} for path, form in forms}


def python_api(folder):
    facts = set()
    for name in arbiter.__all__:
        thing = getattr(arbiter, name)
        facts.add(f"arbiter.{name}")
        if isinstance(thing, type) and issubclass(thing, BaseException):
            facts.update(f"{name} is an {base.__name__}" for base in thing.__mro__[1:-1])
            facts.add(f"{name}.exit_code = {thing.exit_code}")
        elif callable(thing):
            facts |= _signature(name, thing)
    (folder / "plain.toml").write_text('players = [{ builtin = "search" }, { builtin = "random" }]', encoding="utf-8")
    tables = ["sprt.elo0=0", "adjudication.resign={}", "adjudication.draw={}", "expect.max_forfeits=0"]
    for name, overrides in (("plain config", []), ("config with tables", tables)):
        config = arbiter.load_config(folder / "plain.toml", overrides)
        facts.update(fact for fact in _values(name, config) if folder.name not in fact)
        facts |= _attributes(name, config)
    for name in ("sprt", "knockout"):
        result = arbiter.run(arbiter.load_config(folder / "runs" / f"{name}.toml"), save=True)
        facts |= _attributes("result", result)
    failed = arbiter.run(arbiter.load_config(folder / "files" / "match.toml", ["expect.min_score=1"]))
    facts.add(
        f"a failed result has passed = {failed.passed}, and failures = {[type(x).__name__ for x in failed.failures]}"
    )
    for thing in (config, failed, failed.report, failed.findings[0]):
        public = next(name for name in arbiter.__all__ if getattr(arbiter, name) is type(thing))
        facts.add(f"{public} is a struct with frozen = {thing.__struct_config__.frozen}")
    return facts


def _signature(name, function):
    parameters = list(inspect.signature(function).parameters.values())
    facts = {f"{name} is {'async' if inspect.iscoroutinefunction(function) else 'not async'}"}
    facts.add(f"{name} requires {[each.name for each in parameters if each.default is each.empty]}")
    for place, each in enumerate(parameters):
        if each.kind is not each.KEYWORD_ONLY:
            facts.add(f"{name} takes {each.name} at position {place}")
        if each.kind is not each.POSITIONAL_ONLY:
            facts.add(f"{name} takes {each.name} by keyword")
        if each.default is None or isinstance(each.default, int | str | tuple):
            facts.add(f"{name} has the default {each.name}={each.default!r}")
    return facts


def _attributes(path, value):
    """The fields that can be reached from a value. The classes of inner structs are not public, so they go unnamed."""
    if isinstance(value, msgspec.Struct):
        inner = [(f"{path}.{name}", getattr(value, name)) for name in value.__struct_fields__]
    elif isinstance(value, dict | tuple | list):
        inner = [(f"{path}[]", item) for item in (value.values() if isinstance(value, dict) else value)]
    else:
        inner = []
    kinds = [
        f"{path}: {kind.__name__}" for kind in (bool, int, float, str, tuple, list, dict) if isinstance(value, kind)
    ]
    return {path, *kinds}.union(*(_attributes(*each) for each in inner))
