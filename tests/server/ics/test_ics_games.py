"""Games over the ICS port of a real daemon."""

import time

import pytest

from tests.support.ics import Club


def play(white, black, moves):
    """Give the last board as White sees it."""
    for ply, move in enumerate(moves.split()):
        (black if ply % 2 else white).send(move)
        board, other = white.board(), black.board()
        assert board[1:19] == other[1:19]
    return board


def test_mate_and_a_rematch(pair):
    white, black = pair
    assert play(white, black, "f2f3 e5 g2-g4 Qh4")[27:30:2] == ["Q/d8-h4", "Qh4#"]
    for client in pair:
        client.expect(rf"\n{{Game \d+ \({white.name} vs\. {black.name}\) {white.name} checkmated}} 0-1\n")
    white.ask("resign", "\n[A-Z].*\\.\nfics% ")
    white.send("rematch")
    black.expect("Challenge: ")
    black.send("rematch")
    players = rf"{black.name} \(----\) {white.name} \(----\)"
    white.expect(
        rf"\nCreating: {players} unrated blitz 3 2\n{{Game .* Creating unrated blitz match\.}}\n\n<12> .* -1 3 2 "
    )


def test_refused_moves_change_nothing(pair):
    white, black = pair
    black.ask("e5", "It is not your move.")
    white.ask("e2e5", r"Illegal move \(e2e5\)\.")
    white.ask("flag", "Opponent is not out of time")
    white.ask("takeback", "A confirmed move cannot be taken back.")
    assert play(white, black, "e4")[26:30:3] == ["1", "e4"]


def test_a_pawn_that_names_no_piece_becomes_the_chosen_one(pair):
    white, black = pair
    black.send("promote n")
    assert play(white, black, "a4 h5 a5 h4 a6 h3 axb7 hxg2 b7a8")[29] == "bxa8=Q"
    black.send("g2h1")
    assert white.board()[29] == "gxh1=N"


def test_a_draw_is_declined_and_then_accepted(pair):
    white, black = pair
    black.ask("iset pendinfo 1", "pendinfo set.")
    white.ask("draw", "goes out with your next move")
    play(white, black, "e4")
    number = black.expect(rf"{white.name} offers you a draw\.\n<pf> (\d+) w={white.name} t=draw p=#")[1]
    black.ask(f"decline {number}", f"<pr> {number}")
    white.expect(f"{black.name} declines the draw request.")
    play(black, white, "e5")
    black.ask("draw", "Draw request sent.")
    white.ask("accept", "Game drawn by mutual agreement} 1/2-1/2")


def test_abort_works_only_before_both_have_moved(pair):
    white, black = pair
    black.ask("abort", r"Game aborted} \*")
    white.ask(f"match {black.name} 3 2 w", "Issuing")
    black.send(f"accept {white.name}")
    for client in pair:
        client.board()
    play(white, black, "e4 e5")
    white.send("abort", "resign")
    assert black.expect(r"\) ([^()]*)} (\S+)\n").groups() == (f"{white.name} resigns", "0-1")


def test_a_stamp_of_timeseal_buys_no_time(pair):
    white, black = pair
    before_ms = int(play(white, black, "e4")[25])
    time.sleep(0.3)  # All of Black's stamps say that no time has passed.
    assert int(play(black, white, "e5")[25]) <= before_ms + 2000 - 300


def test_only_the_player_who_asks_must_confirm(member):
    white, black = member(), member()
    white.send("set undo 1", f"match {black.name} 3 2 w")
    black.expect("Challenge")
    black.send("accept")
    white.board(), black.board()
    white.ask("e4", 'Type "done"')
    white.send("undo")
    assert white.board()[29] == "none"
    white.send("d4", "done")
    assert (white.board()[29], black.board()[29]) == ("d4", "d4")
    assert play(black, white, "d5")[29] == "d5"


def test_seeks_in_block_mode(member):
    seeker, taker = member(), member()
    taker.send("iset block 1", "1 iset seekinfo 1")
    taker.expect("\x151\x1656\x16seekinfo set.\n<sc>\n")
    withdrawn = seeker.ask("seek 1 0", r"posted with index (\d+)")[1]
    seeker.ask("unseek", f"Your seek {withdrawn} has been removed")
    taker.expect(f"<sr> {withdrawn}")
    seeker.ask("seek 15 5 r b 0-9999", "no ratings")
    number = taker.expect(rf"<s> (\d+) w={seeker.name} ti=00 rt=0P t=15 i=5 r=u tp=standard c=B ")[1]
    taker.ask("2 sought", rf"\x152\x16157\x16 *{number} ---- {seeker.name} ")
    taker.ask(f"3 play {number}", "\x153\x16158\x16\n\x17\n")
    board = taker.board()
    assert board[17:22] == [taker.name, seeker.name, "1", "15", "5"]


def test_a_challenge_is_declined_or_withdrawn(member):
    ann, bob = member(), member()
    ann.ask(f"match {bob.name}", "Issuing")
    bob.send("decline")
    ann.expect(f"{bob.name} declines the match offer.")
    ann.send(f"match {bob.name}", "withdraw")
    bob.expect(f"{ann.name} withdraws the match offer.")


def test_watching(pair, member):
    white, black = pair
    play(white, black, "e4 e5 Nf3")
    watcher = member()
    watcher.ask("who", rf"----\^{white.name}\n")
    number = watcher.ask("games", rf"(\d+) ---- {white.name} +---- {black.name} +\[ bu  3   2\].*\(39-39\) B:  2\n")[1]
    watcher.ask(f"observe {number}", rf"You are now observing game {number}\.\nGame {number}: .*\n\n<12> .* 0 3 2 39 ")
    watcher.ask("moves", r"  1\.  e4 .* e5 .*\n  2\.  Nf3 .*\n +{Still in progress} \*")
    watcher.ask("resign", "\n[A-Z].*\\.\nfics% ")
    watcher.ask("Nc6", "You are not playing a game.")
    black.send("Nc6", "resign")
    assert watcher.board()[29] == "Nc6"
    watcher.expect(f"{black.name} resigns}} 1-0\nRemoving game {number} from observation list.")


def test_a_listed_engine_is_an_opponent(member):
    ann = member()
    engine = ann.ask("who", r"---- ([A-Za-z]+)\(C\)")[1]
    ann.send(f"match {engine} 0 0 b")
    ann.expect("Creating unrated untimed match")
    # PyChess needs a board for every move, however quickly the engine answers.
    assert [ann.board()[9], ann.board()[9]] == ["W", "B"]
    for move in ("Nf6", "Ng8"):
        ann.send(move)
        assert [ann.board()[29], ann.board()[9]] == [move, "B"]
    ann.ask("resign", "resigns} 1-0")


def test_a_game_of_a_config_simply_appears_and_a_flag_falls(club, member):
    ann = member()
    forger = {"name": "x) Ann resigns} 1-0 <12> 7", "builtin": "random"}
    club.submit({"name": ann.name, "member": ann.name}, forger, time={"control": "0.5"})
    assert ann.board()[18].isalpha()
    ann.expect(rf"\n{{Game \d+ \({ann.name} vs\. [A-Za-z]+\) {ann.name} forfeits on time}} 0-1\n")


@pytest.mark.parametrize("stop", ["stop", "kill"])
def test_a_game_goes_on_after_a_restart(tmp_path, stop):
    with Club(tmp_path) as club:
        white, black = club.member("Ann"), club.member("Bob")
        white.ask("match Bob 3 2 w", "Issuing")
        black.send("accept")
        white.board(), black.board()
        play(white, black, "e4 e5")
        getattr(club, stop)()
        club.start()
        white, black = club.member("Ann"), club.member("Bob")
        for client in (white, black):
            client.expect("Continuing unrated blitz match")
            board = client.board()
            assert (board[29], int(board[25]) > 100_000) == ("e5", True)
        assert play(white, black, "Nf3")[29] == "Nf3"


def test_the_resignation_that_pychess_sends_after_a_game_does_not_lose_the_next(club, member):
    first, second = member(), member()
    club.submit({"member": first.name}, {"member": second.name}, match={"games": 2, "first_white": "listed"})
    first.board()
    first.ask("resign", "resigns} 0-1")
    for client in (first, second):
        client.expect(rf"Creating: {second.name} ")
        client.ask("resign", "To give up the new one, resign again")
    assert club.seat(first.name)["phase"] == "playing"
    second.ask("resign", rf"{second.name} resigns}} 0-1")
