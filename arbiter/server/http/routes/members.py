"""The admin's routes for inviting and revoking members."""

from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.server.http.idempotency import IdempotentRequests
from arbiter.server.http.replies import as_json
from arbiter.server.http.requests import body_as, require
from arbiter.server.lobby.people import People
from arbiter.server.lobby.views import Credentials
from arbiter.server.log import WriteLog


class _Invitation(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=200)]


def routes(people: People, public_url: str | None, log: WriteLog) -> list[Route]:
    invitations = IdempotentRequests[Credentials]()

    async def members(request: Request) -> Response:
        require(request, "admin")
        listed = [
            {"name": each.name, "kind": each.kind, "online": each.seat.online, "revoked": each.revoked}
            for each in sorted(people, key=lambda each: each.name.lower())
        ]
        return as_json({"members": listed})

    async def invite(request: Request) -> Response:
        require(request, "admin")

        async def add() -> Credentials:
            credentials = await people.invite((await body_as(request, _Invitation)).name)
            log("info", f"{credentials.name} was invited")
            return credentials

        credentials = await invitations.once(request, add)
        return as_json(credentials.invitation(public_url or str(request.base_url)), 201)

    async def revoke(request: Request) -> Response:
        require(request, "admin")
        name = await people.revoke(request.path_params["name"])
        log("info", f"{name} was revoked")
        return as_json({"name": name, "revoked": True})

    return [
        Route("/api/members", members),
        Route("/api/members", invite, methods=["POST"]),
        Route("/api/members/{name}", revoke, methods=["DELETE"]),
    ]
