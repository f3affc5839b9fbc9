"""What a client hears of others if it asks as PyChess does, and what the metrics say of the lobby."""

from tests.support.ics import Club
from tests.support.matches import eventually


def test_players_and_games_are_announced_as_they_come_and_go(pair, member):
    (white, black), client = pair, member()
    client.send("set gin 1", "set availinfo 1", "iset pin 1")
    white.send("set gin 1")
    ratings = r"Blitz \(----\), Std \(----\), Wild \(----\), Light\(----\), Bug\(----\)"
    client.expect(rf"\n{white.name} {ratings}\n  is now available for matches\.")
    client.expect(rf"\nrandom\(C\) {ratings}")
    title = rf"{{Game \d+ \({white.name} vs\. {black.name}\)"
    client.expect(rf"{title} Creating unrated blitz match\.}}")
    black.send("resign", "quit")
    client.expect(rf"(?s)(?=.*<wd> {black.name}\n).*{title} {black.name} resigns}} 1-0")
    white.send("quit")
    assert white.rest().count(f"({white.name} vs.") == 1  # The end of its own game, and no second start.


def test_without_guests_pychess_gets_one_second_connection_which_can_do_nothing(tmp_path):
    def refused():
        return club.connect().ask("guest", "have been prevented|Press return")[0] != "Press return"

    with Club(tmp_path, guests=False) as club:
        pia, bob = club.member("Pia"), club.member("Bob")
        assert refused()
        pia.ask("set interface PyChess 1.0.3\nhelp", "Find a game")
        second = club.connect().login("guest")
        pia.ask("set interface PyChess 1.0.3\nhelp", "Find a game")
        assert refused()
        second.send("seek 5 0", "match Bob", "who")
        second.expect("Bob Blitz")
        bob.ask("sought", "0 ads displayed")
        assert "guest" not in bob.ask("who", "(?s).*players displayed")[0]
        pia.send("quit")
        assert "displayed" not in second.rest()


def test_lobby_games_are_in_the_metrics(club, pair):
    def figures():
        samples = dict(line.rsplit(" ", 1) for line in club.request("GET", "/metrics").text.splitlines())
        assert int(samples["arbiter_people_online"]) >= 2
        return int(samples["arbiter_games_playing"]), int(samples['arbiter_games_total{ending="resignation"}'])

    playing, resigned = figures()
    pair[0].ask("resign", "resigns")
    eventually(lambda: figures() == (playing - 1, resigned + 1), 20)
