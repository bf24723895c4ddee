"""The blocking client. It runs AsyncClient on a thread of its own, so it works under a running event loop too."""

import asyncio
import functools
import os
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import aclosing
from typing import Any, Concatenate, ParamSpec, TypeVar

from ._client import AsyncClient
from ._connection import StrPath, SyncService
from .v1.events_pb import Event
from .v1.run_service_pb import Delta

P = ParamSpec("P")
T = TypeVar("T")


@functools.cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """One loop for each process: a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="roundtable", daemon=True).start()
    return loop


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @functools.wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(method(self._async, *args, **kwargs))

    return call


async def _batched(items: AsyncGenerator[T, None]) -> AsyncGenerator[list[T], None]:
    """Yields all that has arrived at once, since passing between threads costs more than reading an item."""
    arrived: asyncio.Queue[T | None] = asyncio.Queue(256)

    async def read() -> Exception | None:
        failure = None
        try:
            async with aclosing(items):
                async for item in items:
                    await arrived.put(item)
        except Exception as error:
            failure = error
        await arrived.put(None)
        return failure

    reader = asyncio.create_task(read())
    try:
        while True:
            batch = [await arrived.get(), *(arrived.get_nowait() for _ in range(arrived.qsize()))]
            yield [item for item in batch if item is not None]
            if batch[-1] is None:
                break
        if failure := await reader:
            raise failure
    finally:
        reader.cancel()


class Client:
    """AsyncClient for code that blocks. Threads may share one.

    A method, or one step of `watch`, that takes more than `timeout` seconds raises TimeoutError. The run goes on.
    """

    def __init__(
        self,
        server: str | None = None,
        token: str | None = None,
        *,
        tls_ca: StrPath | None = None,
        timeout: float | None = None,
    ) -> None:
        self._async = AsyncClient(server, token, tls_ca=tls_ca)
        self._timeout = timeout

    upload = _blocking(AsyncClient.upload)
    submit = _blocking(AsyncClient.submit)
    ask = _blocking(AsyncClient.ask)
    wait = _blocking(AsyncClient.wait)
    answer = _blocking(AsyncClient.answer)
    approve = _blocking(AsyncClient.approve)
    deny = _blocking(AsyncClient.deny)

    def watch(self, run_id: str, *, after_seq: int = 0) -> Generator[Event | Delta, None, None]:
        """Yields what AsyncClient.watch does."""
        # If this is left early, the loop closes the other generator as it is dropped.
        batches = _batched(self._async.watch(run_id, after_seq=after_seq))

        async def step() -> list[Event | Delta] | None:
            return await anext(batches, None)

        while (batch := self._run(step())) is not None:
            yield from batch

    def service(self, kind: type[SyncService]) -> SyncService:
        """Returns a generated client, such as RunServiceClientSync, with this one's server and token."""
        return self._async._connection.sync_service(kind)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
        try:
            return future.result(self._timeout)
        finally:
            future.cancel()
