"""Makes the calls of the shared cases in e2e/clients: one JSON step a line in, and its results out."""

import asyncio
import inspect
import json
import sys
from collections.abc import AsyncIterator
from typing import Any

from protobuf import Message

from roundtable import AsyncClient, Client, ConnectError, Event
from roundtable.v1.run_service_connect import RunServiceClient, RunServiceClientSync
from roundtable.v1.run_service_pb import CancelRunRequest


def say(**result: object) -> None:
    print(json.dumps(result), flush=True)


def plain(message: Message[Any]) -> object:
    return json.loads(message.to_json())


def start(client: Client | AsyncClient, step: dict[str, Any]) -> object:
    match step["do"]:
        case "upload":
            return client.upload(*step["paths"], max_bytes=step["maxBytes"], max_files=step["maxFiles"])
        case "submit" | "ask":
            return (client.ask if step["do"] == "ask" else client.submit)(
                step["text"], docs=step["paths"], team=step["team"], conversation_id=step["conversation"]
            )
        case "wait":
            return client.wait(step["run"])
        case "watch":
            return client.watch(step["run"], after_seq=step["after"])
        case "answer":
            return client.answer(step["run"], step["text"])
        case "approve":
            return client.approve(step["approval"], arguments=step["arguments"])
        case "deny":
            return client.deny(step["approval"], step["text"])
    cancel = CancelRunRequest(run_id=step["run"])
    if isinstance(client, Client):
        return client.service(RunServiceClientSync).cancel_run(cancel)
    return client.service(RunServiceClient).cancel_run(cancel)


def show(item: object, step: dict[str, Any]) -> bool:
    """Reports whether the watch has had enough."""
    if not isinstance(item, Event):
        say(delta=True)
        return bool(step["until"] == "delta")
    say(event=item.seq)
    return bool(item.type == step["until"])


async def finish(started: object, step: dict[str, Any]) -> object:
    if inspect.isawaitable(started):
        return await started
    assert isinstance(started, AsyncIterator)
    async for item in started:
        if show(item, step):
            break
    return None


def main() -> None:
    client: Client | AsyncClient | None = None
    with asyncio.Runner() as runner:
        for line in sys.stdin:
            step = json.loads(line)
            try:
                client = client or (AsyncClient() if "--asyncio" in sys.argv else Client())
                result = start(client, step)
                if isinstance(client, AsyncClient):
                    result = runner.run(finish(result, step))
                elif inspect.isgenerator(result):
                    any(show(item, step) for item in result)
                    result = None
                if isinstance(result, list):
                    say(done=True, documents=[plain(document) for document in result])
                else:
                    say(
                        done=True, run=plain(result) if isinstance(result, Message) and step["do"] != "cancel" else None
                    )
            except ConnectError as error:
                say(done=True, error=f"{error.code.value}: {error.message}")
            except (OSError, ValueError) as error:
                say(done=True, error=str(error))
            except KeyboardInterrupt:
                say(done=True, error="interrupted")


main()
