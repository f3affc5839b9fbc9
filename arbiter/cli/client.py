"""The command line's one HTTP client, through which the commands and the terminal talk to a daemon."""

import http.client
import json
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
from cyclopts import Parameter

from arbiter.cli.output.json_output import print_json
from arbiter.cli.output.match_text import match_line
from arbiter.errors import InputError, RunError
from arbiter.os_errors import explain_os_error
from arbiter.protocol.seat import is_token
from arbiter.server.folder import DataFolder

Data = Annotated[Path | None, Parameter(help="The data folder of a daemon on this machine, which holds its token.")]
Url = Annotated[str | None, Parameter(help="The address of any daemon; put its token in ARBITER_TOKEN.")]

_TIMEOUT_S = 120  # A large opening book is read before a submission is answered.
_MOST_ANSWER_BYTES = 256 * 2**20


class Unreachable(RunError):
    """No daemon answers, or it is too busy to. One may soon."""


class RequestRefused(InputError):
    """The daemon turned a request down, and would do so again."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class DaemonClient:
    """Finds a daemon and a token from the flags --data and --url, the environment, or the default data folder."""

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
        return self._request("POST", path, body)

    def delete(self, path: str) -> Any:
        return self._request("DELETE", path, None)

    def _request(self, method: str, path: str, body: object) -> Any:
        url, certificate = (self._url, None) if self._url else self._find()
        return send_request(url, self._token(), method, path, body=body, certificate=certificate)

    def _find(self) -> tuple[str, str | None]:
        """Read a local daemon's address and certificate. A restart may change its port, so nothing is cached."""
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
            token = self._folder.read_token("admin")
        if not is_token(token):
            raise InputError("put one of the daemon's tokens in the variable ARBITER_TOKEN")
        return token


def send_request(
    url: str,
    token: str,
    method: str,
    path: str,
    *,
    body: object = None,
    shape: Any = dict[str, Any],
    certificate: str | None = None,
    timeout_s: float = _TIMEOUT_S,
) -> Any:
    """Send a request and decode its answer as `shape`. It blocks, and raises Unreachable or RequestRefused.

    `certificate` is the file of a local daemon's own certificate, which is then the only one trusted.
    """
    with _response(url, token, method, path, body, certificate, timeout_s) as response:
        return msgspec.json.decode(response.read(_MOST_ANSWER_BYTES), type=shape)


def read_text(url: str, token: str, path: str) -> str:
    """Get an answer that is not JSON. It blocks and raises as `send_request` does."""
    with _response(url, token, "GET", path, None, None, _TIMEOUT_S) as response:
        return response.read(_MOST_ANSWER_BYTES).decode()


def read_events(url: str, token: str, path: str, *, timeout_s: float) -> Iterator[tuple[str, bytes]]:
    """Give the name and data of each server-sent event. It blocks and raises as `send_request` does."""
    with _response(url, token, "GET", path, None, None, timeout_s) as response:
        name = ""
        while (line := response.readline(_MOST_ANSWER_BYTES)).endswith(b"\n"):
            field, _, value = line.rstrip().partition(b": ")
            if field == b"event":
                name = value.decode()
            elif field == b"data":
                yield name, value


@contextmanager
def _response(
    url: str, token: str, method: str, path: str, body: object, certificate: str | None, timeout_s: float
) -> Iterator[http.client.HTTPResponse]:
    """Give a successful response. What goes wrong while the block reads it is explained too."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    connection, place = _connection(url, certificate, timeout_s), url.partition("#")[0]  # A token may follow the `#`.
    try:
        connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        response = connection.getresponse()
        if (status := response.status) < 300:
            with response:
                yield response
            return
        answer = msgspec.json.decode(response.read(_MOST_ANSWER_BYTES), type=dict)
    except ssl.SSLCertVerificationError as error:
        advice = "name a certificate to trust in ARBITER_CA_FILE"
        raise RunError(f"cannot trust {place}: {error.verify_message}; {advice}") from None
    except (OSError, http.client.HTTPException) as error:
        raise Unreachable(f"no daemon answers at {place}: {getattr(error, 'strerror', None) or error}") from None
    except ValueError:
        raise Unreachable(f"what answers at {place} is not a Chess Arbiter daemon") from None
    finally:
        connection.close()
    message = str(answer.get("message", status))
    raise Unreachable(message) if status >= 429 else RequestRefused(status, message)


def _connection(url: str, certificate: str | None, timeout_s: float) -> http.client.HTTPConnection:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
        if parts.scheme == "http":
            return http.client.HTTPConnection(parts.hostname, parts.port or 80, timeout=timeout_s)
        from arbiter.gui.seated.seat_client import tls_context

        context = tls_context() if certificate is None else _pinned(certificate)
        return http.client.HTTPSConnection(parts.hostname, parts.port or 443, timeout=timeout_s, context=context)
    except (ValueError, http.client.InvalidURL):
        raise InputError("write the daemon's address as http://HOST:PORT or https://HOST:PORT") from None


def _pinned(certificate: str) -> ssl.SSLContext:
    """Trust one certificate, whatever its names: a local daemon's need not name the loopback address."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    with explain_os_error(f"cannot load the daemon's certificate {certificate}"):
        context.load_verify_locations(certificate)
    return context


def change_state(action: str, match: int, client: DaemonClient, as_json: bool) -> None:
    """Pause, resume or cancel a match, and print it."""
    answer = client.post(f"/api/matches/{match}/{action}")
    if as_json:
        print_json(answer)
    else:
        print(match_line(answer))
