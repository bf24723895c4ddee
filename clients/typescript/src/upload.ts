// Sends the files that the server lacks.
import { create } from "@bufbuild/protobuf";
import { type Client, Code, ConnectError } from "@connectrpc/connect";
import type { File } from "./collect.js";
import type { DocumentService } from "./gen/roundtable/v1/document_service_pb.js";
import { type Document, DocumentSchema } from "./gen/roundtable/v1/evidence_pb.js";
import { inParallel } from "./parallel.js";
import { partBytes, readParts } from "./read.js";
import type { Caller } from "./retry.js";

export class Uploader {
  constructor(
    private readonly service: Client<typeof DocumentService>,
    private readonly caller: Caller,
    private readonly signal?: AbortSignal,
  ) {}

  async upload(files: File[]): Promise<Document[]> {
    const copies = new Map<string, [File, ...File[]]>();
    for (const file of files.filter((file) => file.digest)) {
      const alike = copies.get(file.digest);
      if (alike) alike.push(file);
      else copies.set(file.digest, [file]);
    }
    const lacking = new Set(copies.size > 0 ? await this.#missing([...copies.keys()]) : []);
    const missing = [...copies.values()].filter(([file]) => lacking.has(file.digest));

    // Joining a file releases its parts, and another file may share one or be one. So large files go first, singly.
    for (const alike of missing.filter(([file]) => file.size > partBytes)) await this.#send(alike);
    const small = missing.filter(([file]) => file.size <= partBytes);
    await inParallel(small, (alike) => this.#send(alike));
    return files.map(({ name, digest, unread }) =>
      create(DocumentSchema, { path: name, digest, unreadReason: unread }),
    );
  }

  async #missing(digests: string[]): Promise<string[]> {
    return (await this.caller.call(this.service.findMissingDocuments, { digests }, this.signal)).digests;
  }

  async #send(alike: [File, ...File[]]): Promise<void> {
    const put = await this.#put(alike[0]);
    for (const file of alike) {
      file.digest = put.digest;
      // Whether a stored file can be read depends on its name too.
      if (file === alike[0] || !put.digest) file.unread = put.unreadReason;
    }
  }

  /** Sends a file as it is now, in parts if it is large. */
  async #put(file: File): Promise<{ digest: string; unreadReason: string }> {
    const parts: string[] = [];
    const put = (request: { content: Buffer; part?: boolean; parts?: string[] }) =>
      this.caller.call(this.service.putDocument, { path: file.name, ...request }, this.signal);
    try {
      let content: Buffer = Buffer.alloc(0);
      for await (content of readParts(file.path)) {
        if (content.length === partBytes) parts.push((await put({ content, part: true })).digest);
      }
      return await put({ content, parts });
    } catch (error) {
      if (!(error instanceof ConnectError)) throw error;
      if (error.code === Code.ResourceExhausted) return { digest: "", unreadReason: error.rawMessage };
      // The parts are gone once another call, or a try whose answer was lost, has joined them.
      if (error.code === Code.NotFound && (await this.#missing([file.digest])).length === 0) {
        return { digest: file.digest, unreadReason: "" };
      }
      throw error;
    }
  }
}
