"""The route that gives the daemon's figures in Prometheus's text format. No label holds a user's text."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import get_args

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.rules.outcome import Ending
from arbiter.server.events.hub import EventHub
from arbiter.server.http.requests import require
from arbiter.server.stored import MatchState

Gauges = Mapping[str, tuple[str, float]]  # Each gauge's description and value, by its name.


def routes(hub: EventHub, more: Callable[[], Gauges] = dict, lobby_games: Callable[[], int] = int) -> list[Route]:
    async def metrics(request: Request) -> Response:
        require(request, "spectator")
        return Response(_render(hub, more(), lobby_games()), media_type="text/plain; version=0.0.4")

    return [Route("/metrics", metrics), Route("/api/metrics", metrics)]


def _render(hub: EventHub, more: Gauges, lobby_games: int) -> str:
    matches = hub.matches.values()
    states = Counter(status.state for status in matches) + hub.stored.states()
    by_state = {f'{{state="{state}"}}': states[state] for state in get_args(MatchState)}
    by_ending = {f'{{ending="{ending}"}}': hub.endings[ending] for ending in Ending}
    gauges = {
        "games_playing": ("Games under way.", lobby_games + sum(len(status.playing) for status in matches)),
        "watchers": ("Open event streams.", hub.watchers),
        "longest_lag_seconds": ("The longest that a move waited on the arbiter.", hub.longest_lag_ns / 1e9),
        **more,
    }
    lines = [
        *_family("matches", "gauge", "Matches, by state.", by_state),
        *_family("games_total", "counter", "Games finished since the start, by ending.", by_ending),
    ]
    for name, (description, value) in gauges.items():
        lines += _family(name, "gauge", description, {"": value})
    return "\n".join(lines) + "\n"


def _family(name: str, kind: str, description: str, samples: Mapping[str, float]) -> Iterator[str]:
    yield f"# HELP arbiter_{name} {description}"
    yield f"# TYPE arbiter_{name} {kind}"
    for labels, value in samples.items():
        yield f"arbiter_{name}{labels} {value}"
