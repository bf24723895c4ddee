// Makes the calls of the shared cases in e2e/clients: one JSON step a line in, and its results out.
import { createInterface } from "node:readline";
import { toJson } from "@bufbuild/protobuf";
import { codeToString } from "@connectrpc/connect/protocol-connect";
import { Client, ConnectError, DocumentSchema, type Run, RunSchema, RunService } from "roundtable-client";

interface Step {
  do: "upload" | "submit" | "ask" | "wait" | "watch" | "answer" | "approve" | "deny" | "cancel";
  paths: string[];
  maxBytes: number;
  maxFiles: number;
  text: string;
  team: string;
  conversation: string;
  run: string;
  after: number;
  until: string;
  approval: string;
  arguments: Record<string, unknown> | null;
}

const say = (result: object) => console.log(JSON.stringify(result));
const ran = (run: Run) => ({ run: toJson(RunSchema, run) });

async function perform(client: Client, step: Step, signal: AbortSignal): Promise<object> {
  switch (step.do) {
    case "upload": {
      const documents = await client.upload(step.paths, { maxBytes: step.maxBytes, maxFiles: step.maxFiles, signal });
      return { documents: documents.map((document) => toJson(DocumentSchema, document)) };
    }
    case "submit":
    case "ask": {
      const options = { docs: step.paths, team: step.team, conversationId: step.conversation, signal };
      return ran(await client[step.do](step.text, options));
    }
    case "wait":
      return ran(await client.wait(step.run, { signal }));
    case "watch":
      for await (const item of client.watch(step.run, { afterSeq: BigInt(step.after), signal })) {
        say("seq" in item ? { event: Number(item.seq) } : { delta: true });
        if (step.until === ("seq" in item ? item.type : "delta")) break;
      }
      return {};
    case "answer":
      return ran(await client.answer(step.run, step.text, { signal }));
    case "approve":
      return ran(await client.approve(step.approval, { arguments: step.arguments ?? undefined, signal }));
    case "deny":
      return ran(await client.deny(step.approval, step.text, { signal }));
    case "cancel":
      await client.service(RunService).cancelRun({ runId: step.run });
      return {};
  }
}

let client: Client | undefined;
for await (const line of createInterface(process.stdin)) {
  const interrupt = new AbortController();
  process.removeAllListeners("SIGINT").once("SIGINT", () => interrupt.abort(new Error("interrupted")));
  try {
    client ??= new Client();
    say({ done: true, ...(await perform(client, JSON.parse(line) as Step, interrupt.signal)) });
  } catch (error) {
    const refusal = error instanceof ConnectError && `${codeToString(error.code)}: ${error.rawMessage}`;
    say({ done: true, error: refusal || (error as Error).message });
  }
}
