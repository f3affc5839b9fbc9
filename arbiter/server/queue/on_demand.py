"""Keeps something costly, such as a group of processes, open only while it is in use."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Generic, TypeVar

import trio

from arbiter.waiting import Changes

Resource = TypeVar("Resource")


class _Instance(Generic[Resource]):
    resource: Resource

    def __init__(self) -> None:
        self.users = 0
        self.opened = trio.Event()


class OnDemand(Generic[Resource]):
    """Opens a resource for its first user, and closes it when it has had none for `idle_s`.

    Each instance serves up to `most_users` at once, and more are opened as needed. It is opened and closed in a task of
    the nursery, which also gets any error in doing so.
    """

    def __init__(
        self,
        nursery: trio.Nursery,
        open_resource: Callable[[], AbstractAsyncContextManager[Resource]],
        *,
        idle_s: float,
        most_users: float = math.inf,
    ) -> None:
        self._nursery, self._open, self._idle_s, self._most_users = nursery, open_resource, idle_s, most_users
        self._instances: list[_Instance[Resource]] = []
        self._changes = Changes()
        self._closing = False

    @asynccontextmanager
    async def use(self) -> AsyncIterator[Resource]:
        instance = next((each for each in self._instances if each.users < self._most_users), None)
        if instance is None:
            self._instances.append(instance := _Instance())
            self._nursery.start_soon(self._keep_open, instance)
        instance.users += 1
        self._changes.announce()
        try:
            await instance.opened.wait()
            yield instance.resource
        finally:
            instance.users -= 1
            self._changes.announce()

    def close(self) -> None:
        """Have each instance closed as soon as it has no user."""
        self._closing = True
        self._changes.announce()

    async def _keep_open(self, instance: _Instance[Resource]) -> None:
        async with self._open() as instance.resource:
            instance.opened.set()
            while instance.users:
                await self._changes.until(lambda: not instance.users)
                await self._changes.until(lambda: instance.users or self._closing, self._idle_s)
            self._instances.remove(instance)
