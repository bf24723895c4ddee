"""Which failed calls are made again, and for how long."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import pyqwest
from connectrpc.code import Code
from connectrpc.errors import ConnectError

Request = TypeVar("Request")
Response = TypeVar("Response")

PATIENCE = 120.0
"""How many seconds a client goes on calling a server that does not answer."""


class Caller:
    """Makes calls that are safe to repeat. It waits only for a server that has answered before."""

    def __init__(self, server: str) -> None:
        self.server = server
        self.reached = False

    async def __call__(self, method: Callable[[Request], Awaitable[Response]], request: Request) -> Response:
        outage = Outage(self)
        while True:
            try:
                response = await method(request)
            except ConnectError as error:
                await outage.wait_out(error)
            else:
                self.reached = True
                return response


class Outage:
    """The pauses between the tries of one call."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._began: float | None = None
        self._pause = 0.05

    async def wait_out(self, error: ConnectError) -> None:
        """Returns when it is time for the next try, or raises if there is to be none."""
        raise_own_cause(error)
        if not _dropped(error):
            raise error
        self._began = self._began or time.monotonic()
        if not self._caller.reached or time.monotonic() - self._began > PATIENCE:
            message = f"cannot reach the server at {self._caller.server}: {error.message}; {_remedy(error)}"
            raise ConnectError(Code.UNAVAILABLE, message) from error
        await asyncio.sleep(self._pause * random.uniform(0.5, 1.5))
        self._pause = min(2.0, self._pause * 1.5)


def raise_own_cause(error: ConnectError) -> None:
    """Unwraps a cancellation, which asyncio must see as such, or a value that cannot be encoded."""
    if isinstance(error.__cause__, asyncio.CancelledError | TypeError | ValueError | OverflowError):
        raise error.__cause__ from None


def _remedy(error: ConnectError) -> str:
    if "CaUsedAsEndEntity" in error.message:
        return "its certificate is marked as an authority's; make one with basicConstraints=CA:FALSE"
    return "check the address, and that `roundtable serve` is running there"


def _dropped(error: ConnectError) -> bool:
    """Tells a server that is away, or a connection that broke, from a server that has said no."""
    return (
        error.code == Code.UNAVAILABLE
        or isinstance(error.__cause__, ConnectionError | pyqwest.StreamError)
        or (error.code == Code.INTERNAL and error.message.startswith("protocol error"))
    )
