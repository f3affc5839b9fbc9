"""The limit on requests a second."""

import trio

from arbiter.server.rate_limiter import RateLimiter
from tests.support.daemon import Daemon


async def test_a_burst_is_allowed_and_then_the_rate(autojump_clock):
    limiter = RateLimiter(8)
    assert sum(limiter.admits("a") for _ in range(1000)) == 40
    assert limiter.admits("b")
    await trio.sleep(2)
    assert sum(limiter.admits("a") for _ in range(1000)) == 16


def test_a_hasty_client_is_refused_and_others_are_not(tmp_path):
    with Daemon(tmp_path / "data", "--set", "daemon.max_requests=1") as daemon:
        for who in (None, "spectator"):
            answers = (daemon.request("GET", "/api/health", who) for _ in range(100))
            refusal = next(answer for answer in answers if not answer.is_success)
            assert (refusal.status_code, refusal.json()["error"]) == (429, "too-many")
            assert refusal.headers["Retry-After"] == "1"
        assert daemon.get("/api/matches") == {"matches": []}
