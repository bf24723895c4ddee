"""Sends the files that the server lacks."""

import asyncio
from collections.abc import Iterator

from connectrpc.code import Code
from connectrpc.errors import ConnectError

from ._collect import File
from ._retry import Caller
from .v1.document_service_connect import DocumentServiceClient
from .v1.document_service_pb import FindMissingDocumentsRequest, PutDocumentRequest, PutDocumentResponse
from .v1.evidence_pb import Document

_PART_BYTES = 4 << 20
"""The most that one call carries."""

_WIDTH = 8
"""How many files are in flight. Each holds at most one part in memory."""


class Uploader:
    def __init__(self, service: DocumentServiceClient, call: Caller) -> None:
        self._service = service
        self._call = call

    async def upload(self, files: list[File]) -> list[Document]:
        copies: dict[str, list[File]] = {}
        for file in files:
            if file.digest:
                copies.setdefault(file.digest, []).append(file)
        missing = [copies[digest] for digest in await self._missing(list(copies))] if copies else []

        # Joining a file releases its parts, and another file may share one or be one. So large files go first, singly.
        await self._send(alike for alike in missing if alike[0].size > _PART_BYTES)
        small = (alike for alike in missing if alike[0].size <= _PART_BYTES)
        senders = [asyncio.create_task(self._send(small)) for _ in range(_WIDTH)]
        try:
            await asyncio.gather(*senders)
        finally:
            for sender in senders:
                sender.cancel()
        return [Document(path=file.name, digest=file.digest, unread_reason=file.unread) for file in files]

    async def _missing(self, digests: list[str]) -> list[str]:
        request = FindMissingDocumentsRequest(digests=digests)
        return (await self._call(self._service.find_missing_documents, request)).digests

    async def _send(self, queue: Iterator[list[File]]) -> None:
        for alike in queue:
            put = await self._put(alike[0])
            for file in alike:
                file.digest = put.digest
                # Whether a stored file can be read depends on its name too.
                if file is alike[0] or not put.digest:
                    file.unread = put.unread_reason

    async def _put(self, file: File) -> PutDocumentResponse:
        """Sends a file as it is now, in parts if it is large."""
        parts: list[str] = []
        try:
            while len(content := await asyncio.to_thread(_read_part, file, len(parts))) == _PART_BYTES:
                part = PutDocumentRequest(path=file.name, content=content, part=True)
                parts.append((await self._call(self._service.put_document, part)).digest)
            last = PutDocumentRequest(path=file.name, content=content, parts=parts)
            return await self._call(self._service.put_document, last)
        except ConnectError as error:
            if error.code == Code.RESOURCE_EXHAUSTED:
                return PutDocumentResponse(unread_reason=error.message)
            # The parts are gone once another call, or a try whose answer was lost, has joined them.
            if error.code == Code.NOT_FOUND and not await self._missing([file.digest]):
                return PutDocumentResponse(digest=file.digest)
            raise


def _read_part(file: File, number: int) -> bytes:
    with file.path.open("rb") as content:
        content.seek(number * _PART_BYTES)
        return content.read(_PART_BYTES)
