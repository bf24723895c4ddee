"""The client for asyncio, which the blocking one wraps."""

import asyncio
import json
import os
import time
import uuid
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import aclosing
from functools import cached_property
from typing import cast

from connectrpc.errors import ConnectError

from ._collect import collect
from ._connection import Connection, Service, StrPath
from ._retry import PATIENCE, Caller, Outage, raise_own_cause
from ._upload import Uploader
from .v1.approval_service_connect import ApprovalServiceClient
from .v1.approval_service_pb import DecideApprovalRequest
from .v1.document_service_connect import DocumentServiceClient
from .v1.events_pb import Event
from .v1.evidence_pb import Document
from .v1.run_pb import Run, RunStatus
from .v1.run_service_connect import RunServiceClient
from .v1.run_service_pb import AnswerRunRequest, Delta, GetRunRequest, SubmitRunRequest, WatchRunRequest

Docs = StrPath | Iterable[StrPath | Document]


class AsyncClient:
    """A client of one Roundtable server, for asyncio.

    Arguments that are left out come from ROUNDTABLE_SERVER, ROUNDTABLE_TOKEN and ROUNDTABLE_TLS_CA. A call that the
    server refuses raises ConnectError. A run that fails does not: see its status and error.
    """

    def __init__(self, server: str | None = None, token: str | None = None, *, tls_ca: StrPath | None = None) -> None:
        self._connection = Connection(server, token, tls_ca)
        self._call = Caller(self._connection.server)

    @cached_property
    def _runs(self) -> RunServiceClient:
        return self.service(RunServiceClient)

    def service(self, kind: type[Service]) -> Service:
        """Returns a generated client, such as RunServiceClient, with this one's server and token."""
        return self._connection.service(kind)

    async def upload(self, *paths: StrPath, max_bytes: int = 100 << 20, max_files: int = 20_000) -> list[Document]:
        """Sends the files and folders, but for what the server has, and returns them as `docs` takes them.

        It takes what `roundtable ask --docs` takes. A file that cannot be sent comes back with an `unread_reason`.
        """
        files = await asyncio.to_thread(collect, [os.fspath(path) for path in paths], max_bytes, max_files)
        return await Uploader(self.service(DocumentServiceClient), self._call).upload(files)

    async def submit(
        self, request: str, *, docs: Docs = (), team: str = "", conversation_id: str = "", idempotency_key: str = ""
    ) -> Run:
        """Starts a run and returns at once. `docs` holds paths to upload, and documents that have been."""
        given = [docs] if isinstance(docs, str | os.PathLike) else list(docs)
        documents = [doc for doc in given if isinstance(doc, Document)]
        documents += await self.upload(*(doc for doc in given if not isinstance(doc, Document)))
        submission = SubmitRunRequest(
            request=request,
            documents=documents,
            team=team,
            conversation_id=conversation_id,
            idempotency_key=idempotency_key or str(uuid.uuid4()),
        )
        return _present((await self._call(self._runs.submit_run, submission)).run)

    async def ask(
        self, request: str, *, docs: Docs = (), team: str = "", conversation_id: str = "", idempotency_key: str = ""
    ) -> Run:
        """Starts a run as `submit` does, and returns it once it has ended or waits for a person."""
        run = await self.submit(
            request, docs=docs, team=team, conversation_id=conversation_id, idempotency_key=idempotency_key
        )
        return await self.wait(run.id)

    async def wait(self, run_id: str) -> Run:
        """Returns a run once it has ended or waits for a person."""
        run = await self._get(run_id)
        if run.status != RunStatus.RUNNING:
            return run
        async with aclosing(self.watch(run_id, after_seq=run.seq)) as items:
            async for item in items:
                if isinstance(item, Event) and item.seq > run.seq and _may_pause(run, item):
                    run = await self._get(run_id)
                    if run.status != RunStatus.RUNNING:
                        return run
        return await self._get(run_id)

    async def watch(self, run_id: str, *, after_seq: int = 0) -> AsyncGenerator[Event | Delta, None]:
        """Yields a run's events, with no gap or repeat, and the drafts between them, until the run has ended.

        It resumes across dropped connections and restarts, and stays open while the run waits for a person.
        """
        if not self._call.reached:
            await self._get(run_id)
        outage = Outage(self._call)
        while True:
            opened, first = time.monotonic(), after_seq
            stream = self._runs.watch_run(WatchRunRequest(run_id=run_id, after_seq=after_seq))
            try:
                async for response in stream:
                    if response.item is not None:
                        if isinstance(item := response.item.value, Event):
                            after_seq = item.seq
                        yield item
                return
            except ConnectError as error:
                # A stream that has done some good earns the server its full patience again.
                if after_seq > first or time.monotonic() - opened > PATIENCE / 4:
                    outage = Outage(self._call)
                await outage.wait_out(error)
            finally:
                await cast("AsyncGenerator[object, None]", stream).aclose()

    async def answer(self, run_id: str, answer: str, *, task: str = "") -> Run:
        """Answers the run's oldest question, or that of a task, and waits as `wait` does."""
        try:
            # Sent twice, it could answer the next question too.
            await self._runs.answer_run(AnswerRunRequest(run_id=run_id, answer=answer, task=task))
        except ConnectError as error:
            raise_own_cause(error)
            raise
        return await self.wait(run_id)

    async def approve(self, approval_id: str, *, arguments: Mapping[str, object] | None = None) -> Run:
        """Lets a tool call run, with other arguments if given, and waits as `wait` does."""
        edited = "" if arguments is None else json.dumps(dict(arguments), ensure_ascii=False, allow_nan=False)
        return await self._decide(DecideApprovalRequest(approval_id=approval_id, approve=True, arguments=edited))

    async def deny(self, approval_id: str, reason: str = "") -> Run:
        """Refuses a tool call, tells the seat why, and waits as `wait` does."""
        return await self._decide(DecideApprovalRequest(approval_id=approval_id, reason=reason))

    async def _decide(self, decision: DecideApprovalRequest) -> Run:
        decided = await self._call(self.service(ApprovalServiceClient).decide_approval, decision)
        return await self.wait(decided.approvals[0].run_id)

    async def _get(self, run_id: str) -> Run:
        return _present((await self._call(self._runs.get_run, GetRunRequest(run_id=run_id))).run)


def _may_pause(run: Run, event: Event) -> bool:
    """Whether the run could wait after the event, which it does only while a question or an approval is open."""
    return bool(run.question or run.approvals) or event.type in ("question_asked", "approval_requested")


def _present(run: Run | None) -> Run:
    if run is None:
        raise ValueError("the server's answer holds no run")
    return run
