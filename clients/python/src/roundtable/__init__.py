"""The Python client of Roundtable. Every message and service of the API is in `roundtable.v1`."""

from connectrpc.code import Code
from connectrpc.errors import ConnectError

from ._blocking import Client
from ._client import AsyncClient
from .v1.events_pb import Event
from .v1.evidence_pb import Document
from .v1.run_pb import Approval, Quality, Report, Run, RunStatus
from .v1.run_service_pb import Delta

__all__ = [
    "Approval",
    "AsyncClient",
    "Client",
    "Code",
    "ConnectError",
    "Delta",
    "Document",
    "Event",
    "Quality",
    "Report",
    "Run",
    "RunStatus",
]
