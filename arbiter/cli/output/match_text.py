"""A daemon's matches as text, from the JSON that its API gives."""

from typing import Any

import msgspec

from arbiter.protocol.text import one_line


def match_line(match: Any) -> str:
    total = f" of {match['scheduled']}"
    if match.get("open_ended"):  # A daemon of an earlier release does not send this key.
        total = f" of about {match['expected_games']}" if match["expected_games"] else ""
    text = f"Match {match['id']} ({match['name']}): {match['state']}, {match['games']}{total} games"
    if match["playing"] and match["state"] != "cancelled":
        text += f", {match['playing']} under way"
    if match["time_left_s"] is not None:
        minutes, seconds = divmod(match["time_left_s"], 60)
        text += f", about {minutes // 60}:{minutes % 60:02}:{seconds:02} left"
    if match["passed"] is not None:
        text += ", expectations " + ("met" if match["passed"] else "NOT met")
    return one_line(text)


def print_details(match: Any) -> None:
    from arbiter.reports.text import render_report
    from arbiter.tournament.report import Report, with_honest_figures

    print(match_line(match))
    if match["games"]:
        print(f"\n{render_report(with_honest_figures(msgspec.convert(match['report'], Report)))}")
    shown = {caution["message"] for caution in match["report"].get("cautions", ())} if match["games"] else set()
    lines = [f"warning: {warning}" for warning in match["warnings"] if warning not in shown]
    lines += [f"{'passed' if each['passed'] else 'FAILED'}: {each['message']}" for each in match["expectations"]]
    if lines:
        print("", *map(one_line, lines), sep="\n")


def link_lines(links: Any) -> list[str]:
    return [one_line(f"Seat of {link['player']} ({link['kind']}): {link['link']}") for link in links]
