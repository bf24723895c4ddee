"""Where the server is, and how a call reaches it with its token."""

import os
import re
from functools import cache, cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pyqwest
from connectrpc.client import ConnectClient, ConnectClientSync
from connectrpc.request import RequestContext

StrPath = str | os.PathLike[str]
Service = TypeVar("Service", bound=ConnectClient)
SyncService = TypeVar("SyncService", bound=ConnectClientSync)


class Connection:
    """Makes the generated clients of one server. Each argument that is empty comes from its variable."""

    def __init__(self, server: str | None, token: str | None, tls_ca: StrPath | None) -> None:
        self.server = (server or os.environ.get("ROUNDTABLE_SERVER", "")).strip().rstrip("/")
        if not self.server:
            raise ValueError("no server is named; set ROUNDTABLE_SERVER to a URL such as http://127.0.0.1:7420")
        url = urlsplit(self.server)
        if url.scheme not in ("http", "https") or not url.hostname or url.username is not None:
            raise ValueError(
                "the server must be a URL such as http://127.0.0.1:7420, with no password: "
                "the token goes in ROUNDTABLE_TOKEN"
            )

        token = (token or os.environ.get("ROUNDTABLE_TOKEN", "")).strip()
        if not token:
            raise ValueError(
                f"there is no token for {self.server}; set ROUNDTABLE_TOKEN to the server's admin token, "
                "or to one from `roundtable tokens create`"
            )
        if not re.fullmatch(r"[ -~]+", token):
            raise ValueError("the token holds a line break or a character outside ASCII; copy it again")
        self._bearer = _Bearer(token)

        tls_ca = tls_ca or os.environ.get("ROUNDTABLE_TLS_CA")
        issuers = Path(tls_ca).read_bytes() if tls_ca else None
        if issuers is not None and b"-----BEGIN CERTIFICATE-----" not in issuers:
            raise ValueError(f"{tls_ca} holds no certificate in PEM form")
        self._options: dict[str, Any] = {
            "tls_ca_cert": issuers,
            "tls_include_system_certs": issuers is None,
            "follow_redirects": False,
            "use_system_dns": True,
            "connect_timeout": 5,
            "pool_max_idle_per_host": 16,
        }
        if _is_loopback(url.hostname):
            # A proxy that exempts the host is how pyqwest is told to keep the token from HTTP_PROXY.
            self._options["proxy"] = pyqwest.Proxy(self.server, no_proxy=url.hostname)

    @cached_property
    def _http(self) -> pyqwest.Client:
        # Made on first use, so that a client can be created before a server forks its workers.
        _check_not_forked()
        return pyqwest.Client(pyqwest.HTTPTransport(**self._options))

    def service(self, kind: type[Service]) -> Service:
        # Compressing an upload takes longer than sending it over a local network.
        return kind(self.server, http_client=self._http, interceptors=[self._bearer], send_compression=None)

    def sync_service(self, kind: type[SyncService]) -> SyncService:
        _check_not_forked()
        http = pyqwest.SyncClient(pyqwest.SyncHTTPTransport(**self._options))
        return kind(self.server, http_client=http, interceptors=[self._bearer], send_compression=None)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


_first_user = cache(os.getpid)


def _check_not_forked() -> None:
    """The threads of pyqwest do not survive a fork, and a call without them would hang."""
    if _first_user() != os.getpid():
        raise RuntimeError(
            "this process was forked from one that had already called Roundtable; "
            'fork before the first call, or use the "spawn" start method of multiprocessing'
        )


class _Bearer:
    """Connect's metadata interceptor, in both its forms."""

    def __init__(self, token: str) -> None:
        self._header = f"Bearer {token}"

    def on_start_sync(self, ctx: RequestContext[Any, Any]) -> None:
        _check_not_forked()
        ctx.request_headers["authorization"] = self._header

    def on_end_sync(self, token: None, ctx: RequestContext[Any, Any], error: Exception | None) -> None:
        pass

    async def on_start(self, ctx: RequestContext[Any, Any]) -> None:
        self.on_start_sync(ctx)

    async def on_end(self, token: None, ctx: RequestContext[Any, Any], error: Exception | None) -> None:
        pass
