"""A daemon amends a tournament whose store it is given, and the page says so."""

import re

from playwright.sync_api import expect

from tests.support.matches import mock


def test_the_page_lists_an_amendment_and_leaves_out_the_withdrawn(daemon, sign_in, tmp_path):
    output = {"store": str(tmp_path / "list.sqlite"), "pgn": str(tmp_path / "list.pgn")}
    tables = {"output": output, "adjudication": {"max_moves": 2}}
    daemon.ended(daemon.submit(mock("<a>"), mock("b"), mock("c"), **tables))
    match = daemon.ended(daemon.submit(mock("<a>", player={"withdrawn": True}), mock("b"), mock("c"), **tables))
    assert (match["state"], match["players"], match["report"]["games"]) == ("finished", ["b", "c"], 1)
    notes = sign_in("spectator", f"/matches/{match['id']}").page.locator(".note", has_text="Amended")
    expect(notes).to_have_text([re.compile(r"^Amended [\d-]{10}: <a> was withdrawn; 2 games set aside$")])
