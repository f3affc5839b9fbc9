import json
import re

import chess
import pytest

from arbiter.rules.outcome import Ending
from arbiter.server.http.routes.page import FOLDER


def test_the_page_needs_no_token_and_has_a_strict_policy(daemon):
    page = daemon.request("GET", "/", None)
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    assert daemon.request("GET", "/", None, headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    assert daemon.request("GET", "/web/js/main.js", None).headers["content-type"].startswith("text/javascript")


@pytest.mark.parametrize("path", ["/web/", "/web/js", "/web/%2e%2e/page.py", "/web/js/shapes.d.ts"])
def test_nothing_but_the_pages_files_is_served(daemon, path):
    assert daemon.request("GET", path, None).status_code == 404


def test_no_script_of_ours_turns_text_into_markup():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|setHTML|DOMParser")
    assert [path.name for path in (FOLDER / "js").rglob("*.js") if sinks.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize("language", ["en", "de"])
def test_every_ending_has_its_words(daemon, visit, language):
    script = f"import('./web/js/words/{language}.js').then(module => JSON.stringify(module.{language}.endings))"
    assert set(json.loads(visit(daemon.url).page.evaluate(script))) == set(Ending)


@pytest.mark.parametrize(
    ("moves", "san"),
    [
        ("e2e4 e7e5 g1f3", ["e4", "e5", "Nf3"]),
        ("1. e4 e5 2. Nf3", ["e4", "e5", "Nf3"]),
        ("e2e4 e2e4 e7e5", ["e4"]),
        ("e2e4 0000 d2d4", ["e4"]),
        ("<b>", []),
    ],
)
def test_a_line_is_spelled_as_far_as_it_is_legal(daemon, moves, san):
    assert daemon.get("/api/notation", "spectator", fen=chess.STARTING_FEN, moves=moves) == {"san": san}


def test_notation_wants_a_token_and_a_position(daemon):
    assert daemon.request("GET", "/api/notation", None, params={"fen": chess.STARTING_FEN}).status_code == 401
    assert daemon.request("GET", "/api/notation", params={"fen": "no"}).status_code == 400
