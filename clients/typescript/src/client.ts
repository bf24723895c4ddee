import { randomUUID } from "node:crypto";
import type { DescService } from "@bufbuild/protobuf";
import { type Client as ServiceClient, createClient, type Transport } from "@connectrpc/connect";
import { collect } from "./collect.js";
import { type ClientOptions, connect } from "./connection.js";
import { ApprovalService } from "./gen/roundtable/v1/approval_service_pb.js";
import { DocumentService } from "./gen/roundtable/v1/document_service_pb.js";
import type { Event } from "./gen/roundtable/v1/events_pb.js";
import type { Document } from "./gen/roundtable/v1/evidence_pb.js";
import { type Run, RunStatus } from "./gen/roundtable/v1/run_pb.js";
import { type Delta, RunService } from "./gen/roundtable/v1/run_service_pb.js";
import { Caller, Outage, patience, withOwnSignal } from "./retry.js";
import { Uploader } from "./upload.js";

export interface CallOptions {
  /** Ends the call, which rejects with the signal's reason. The run goes on. */
  signal?: AbortSignal;
}

export interface UploadOptions extends CallOptions {
  /** A larger file is listed as unread. By default, 100 MiB. */
  maxBytes?: number;
  /** More files are an error. By default, 20,000. */
  maxFiles?: number;
}

export interface AskOptions extends CallOptions {
  /** Paths to upload, and documents that have been. */
  docs?: string | readonly (string | Document)[];
  team?: string;
  /** Makes the run a follow-up. */
  conversationId?: string;
  idempotencyKey?: string;
}

export interface WatchOptions extends CallOptions {
  /** The last sequence number that the caller has. */
  afterSeq?: bigint;
}

export interface AnswerOptions extends CallOptions {
  /** The key of the task whose question this answers. By default, the oldest question. */
  task?: string;
}

export interface ApproveOptions extends CallOptions {
  /** What to run in place of the seat's arguments. */
  arguments?: Record<string, unknown>;
}

/**
 * A client of one Roundtable server. A call that the server refuses rejects with a ConnectError. A run that fails does
 * not: see its status and error.
 */
export class Client {
  readonly #transport: Transport;
  readonly #caller: Caller;
  readonly #runs: ServiceClient<typeof RunService>;

  constructor(options: ClientOptions = {}) {
    const { server, transport } = connect(options);
    this.#transport = transport;
    this.#caller = new Caller(server);
    this.#runs = this.service(RunService);
  }

  /** Returns the generated client of a service, such as RunService, with this one's server and token. */
  service<S extends DescService>(service: S): ServiceClient<S> {
    return createClient(service, this.#transport);
  }

  /**
   * Sends files and folders, but for what the server has, and returns them as `docs` takes them. It takes what
   * `roundtable ask --docs` takes. A file that cannot be sent comes back with an `unreadReason`.
   */
  async upload(paths: string | readonly string[], options: UploadOptions = {}): Promise<Document[]> {
    const { maxBytes = 100 << 20, maxFiles = 20_000, signal } = options;
    const files = await collect([paths].flat(), maxBytes, maxFiles, signal);
    return new Uploader(this.service(DocumentService), this.#caller, signal).upload(files);
  }

  /** Starts a run and returns at once. */
  async submit(request: string, options: AskOptions = {}): Promise<Run> {
    const { docs = [], team, conversationId, signal } = options;
    const given = [docs].flat();
    const paths = given.filter((doc) => typeof doc === "string");
    const documents = [...given.filter((doc) => typeof doc !== "string"), ...(await this.upload(paths, { signal }))];
    const idempotencyKey = options.idempotencyKey || randomUUID();
    const submission = { request, documents, team, conversationId, idempotencyKey };
    return present(await this.#caller.call(this.#runs.submitRun, submission, signal));
  }

  /** Starts a run, and returns it once it has ended or waits for a person. */
  async ask(request: string, options: AskOptions = {}): Promise<Run> {
    return this.wait((await this.submit(request, options)).id, options);
  }

  /** Returns a run once it has ended or waits for a person. */
  async wait(runId: string, { signal }: CallOptions = {}): Promise<Run> {
    let run = await this.#get(runId, signal);
    if (run.status !== RunStatus.RUNNING) return run;
    for await (const item of this.watch(runId, { afterSeq: run.seq, signal })) {
      if ("seq" in item && item.seq > run.seq && mayPause(run, item)) {
        run = await this.#get(runId, signal);
        if (run.status !== RunStatus.RUNNING) return run;
      }
    }
    return this.#get(runId, signal);
  }

  /**
   * Yields a run's events, with no gap or repeat, and the drafts between them, until the run has ended. It resumes
   * across dropped connections and restarts, and stays open while the run waits for a person.
   */
  async *watch(runId: string, { afterSeq = 0n, signal }: WatchOptions = {}): AsyncGenerator<Event | Delta, void> {
    if (!this.#caller.reached) await this.#get(runId, signal);
    for (let outage = new Outage(this.#caller, signal); ;) {
      const [opened, first] = [performance.now(), afterSeq];
      // Connect leaves a stream open when its reader stops early.
      const stream = new AbortController();
      const close = () => stream.abort();
      signal?.throwIfAborted();
      signal?.addEventListener("abort", close);
      try {
        for await (const { item } of this.#runs.watchRun({ runId, afterSeq }, { signal: stream.signal })) {
          if (item.case === "event") afterSeq = item.value.seq;
          if (item.value) yield item.value;
        }
        return;
      } catch (error) {
        // A stream that has done some good earns the server its full patience again.
        if (afterSeq > first || performance.now() - opened > patience / 4) outage = new Outage(this.#caller, signal);
        await outage.waitOut(error);
      } finally {
        signal?.removeEventListener("abort", close);
        close();
      }
    }
  }

  /** Answers a run's question, and waits as `wait` does. */
  async answer(runId: string, answer: string, { task, signal }: AnswerOptions = {}): Promise<Run> {
    // Sent twice, it could answer the next question too.
    await withOwnSignal(signal, (signal) => this.#runs.answerRun({ runId, answer, task }, { signal }));
    return this.wait(runId, { signal });
  }

  /** Lets a tool call run, and waits as `wait` does. */
  async approve(approvalId: string, options: ApproveOptions = {}): Promise<Run> {
    const edited = options.arguments ? JSON.stringify(options.arguments) : "";
    return this.#decide({ approvalId, approve: true, arguments: edited }, options.signal);
  }

  /** Refuses a tool call, tells the seat why, and waits as `wait` does. */
  async deny(approvalId: string, reason = "", { signal }: CallOptions = {}): Promise<Run> {
    return this.#decide({ approvalId, approve: false, reason }, signal);
  }

  async #decide(decision: Decision, signal?: AbortSignal): Promise<Run> {
    const { approvals } = await this.#caller.call(this.service(ApprovalService).decideApproval, decision, signal);
    return this.wait(approvals[0]?.runId ?? "", { signal });
  }

  async #get(runId: string, signal?: AbortSignal): Promise<Run> {
    return present(await this.#caller.call(this.#runs.getRun, { runId }, signal));
  }
}

type Decision = Parameters<ServiceClient<typeof ApprovalService>["decideApproval"]>[0];

/** Whether the run could wait after the event, which it does only while a question or an approval is open. */
function mayPause(run: Run, event: Event): boolean {
  return (
    run.question !== "" || run.approvals.length > 0 || ["question_asked", "approval_requested"].includes(event.type)
  );
}

function present({ run }: { run?: Run }): Run {
  if (!run) throw new Error("the server's answer holds no run");
  return run;
}
