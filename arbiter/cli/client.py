"""Talking to a daemon from the command line."""

import http.client
import json
import os
import ssl
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from cyclopts import Parameter

from arbiter.errors import InputError, RunError
from arbiter.protocol.seat import is_token
from arbiter.protocol.text import one_line
from arbiter.server.folder import DataFolder

Data = Annotated[Path | None, Parameter(help="The data folder of a daemon on this machine, which holds its token.")]
Url = Annotated[str | None, Parameter(help="The address of any daemon; put its token in ARBITER_TOKEN.")]

_TIMEOUT_S = 120  # A large opening book is read before a submission is answered.


class Unreachable(RunError):
    """No daemon answers, or it is too busy to. One may soon."""


class DaemonClient:
    def __init__(self, data: Path | None, url: str | None) -> None:
        if data is not None and url is not None:
            raise InputError("--url takes the place of --data; keep one of the two")
        self._url = url or (None if data else os.environ.get("ARBITER_URL"))
        self._folder = DataFolder(data)

    @property
    def is_local(self) -> bool:
        return self._url is None

    def get(self, path: str) -> Any:
        return self._request("GET", path, None)

    def post(self, path: str, body: object = None) -> Any:
        return self._request("POST", path, None if body is None else json.dumps(body).encode())

    def _request(self, method: str, path: str, body: bytes | None) -> Any:
        url, own_certificate = (self._url, None) if self._url else self._find()
        headers = {"Authorization": f"Bearer {self._token()}", "Content-Type": "application/json"}
        connection = _connection(url, own_certificate)
        place = url.partition("#")[0]
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            status, answer = response.status, json.loads(response.read())
        except ssl.SSLCertVerificationError as error:
            advice = "name a certificate to trust in ARBITER_CA_FILE"
            raise RunError(f"cannot trust {place}: {error.verify_message}; {advice}") from None
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable(f"no daemon answers at {place}: {getattr(error, 'strerror', None) or error}") from None
        except ValueError:
            raise Unreachable(f"what answers at {place} is not a Chess Arbiter daemon") from None
        finally:
            connection.close()
        if status < 300:
            return answer
        message = str(answer.get("message", status) if isinstance(answer, dict) else status)
        raise (Unreachable if status >= 429 else InputError)(message)

    def _find(self) -> tuple[str, str | None]:
        """Read anew for each request, as a daemon may come back on another port."""
        try:
            address = json.loads(self._folder.address.read_text(encoding="utf-8"))
            return str(address["url"]), address.get("certificate")
        except FileNotFoundError:
            raise Unreachable(f"no daemon is running on {self._folder.path}; start one with `arbiter serve`") from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot read {self._folder.address}: {getattr(error, 'strerror', error)}") from None

    def _token(self) -> str:
        token = os.environ.get("ARBITER_TOKEN", "").strip()
        if not token and self.is_local:
            path = self._folder.token_file("admin")
            try:
                token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from None
        if not is_token(token):
            raise InputError("put one of the daemon's tokens in the variable ARBITER_TOKEN")
        return token


def _connection(url: str, own_certificate: str | None) -> http.client.HTTPConnection:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
        if parts.scheme == "http":
            return http.client.HTTPConnection(parts.hostname, parts.port or 80, timeout=_TIMEOUT_S)
        from arbiter.gui.seat_client import tls_context

        context = tls_context() if own_certificate is None else _pinned(own_certificate)
        return http.client.HTTPSConnection(parts.hostname, parts.port or 443, timeout=_TIMEOUT_S, context=context)
    except (ValueError, http.client.InvalidURL):
        raise InputError("write the daemon's address as http://HOST:PORT or https://HOST:PORT") from None


def _pinned(certificate: str) -> ssl.SSLContext:
    """A local daemon is known by its certificate, which need not name the loopback address."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    try:
        context.load_verify_locations(certificate)
    except OSError as error:
        raise InputError(f"cannot load the daemon's certificate {certificate}: {error.strerror}") from None
    return context


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def match_line(match: Any) -> str:
    text = f"Match {match['id']} ({match['name']}): {match['state']}, {match['games']} of {match['scheduled']} games"
    if match["playing"] and match["state"] != "cancelled":
        text += f", {match['playing']} under way"
    if match["time_left_s"] is not None:
        minutes, seconds = divmod(match["time_left_s"], 60)
        text += f", about {minutes // 60}:{minutes % 60:02}:{seconds:02} left"
    if match["passed"] is not None:
        text += ", expectations " + ("met" if match["passed"] else "NOT met")
    return one_line(text)


def print_details(match: Any) -> None:
    import msgspec

    from arbiter.reports.text import render_report
    from arbiter.tournament.report import Report

    print(match_line(match))
    if match["games"]:
        print(f"\n{render_report(msgspec.convert(match['report'], Report))}")
    lines = [f"warning: {warning}" for warning in match["warnings"]]
    lines += [f"{'passed' if each['passed'] else 'FAILED'}: {each['message']}" for each in match["expectations"]]
    if lines:
        print("", *map(one_line, lines), sep="\n")


def link_lines(links: Any) -> list[str]:
    return [one_line(f"Seat of {link['player']} ({link['kind']}): {link['link']}") for link in links]


def control(action: str, match: int, client: DaemonClient, as_json: bool) -> int:
    answer = client.post(f"/api/matches/{match}/{action}")
    if as_json:
        print_json(answer)
    else:
        print(match_line(answer))
    return 0
