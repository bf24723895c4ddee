// Which failed calls are made again, and for how long.
import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";

/** How many milliseconds a client goes on calling a server that does not answer. */
export const patience = 120_000;

/** Makes calls that are safe to repeat. It waits only for a server that has answered before. */
export class Caller {
  reached = false;

  constructor(readonly server: string) {}

  async call<Request, Response>(
    method: (request: Request, options: { signal?: AbortSignal }) => Promise<Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response> {
    for (const outage = new Outage(this, signal); ;) {
      try {
        const response = await withOwnSignal(signal, (signal) => method(request, { signal }));
        this.reached = true;
        return response;
      } catch (error) {
        await outage.waitOut(error);
      }
    }
  }
}

/** Rejects with the signal's reason, as Node's own functions do. */
export async function withOwnSignal<T>(
  signal: AbortSignal | undefined,
  call: (signal?: AbortSignal) => Promise<T>,
): Promise<T> {
  try {
    // Calls in parallel would add more listeners to one signal than Node allows without a warning.
    return await call(signal && AbortSignal.any([signal]));
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  }
}

/** The pauses between the tries of one call. */
export class Outage {
  #began?: number;
  #pause = 50;

  constructor(
    private readonly caller: Caller,
    private readonly signal?: AbortSignal,
  ) {}

  /** Resolves when it is time for the next try, or rejects if there is to be none. */
  async waitOut(error: unknown): Promise<void> {
    this.signal?.throwIfAborted();
    if (!(error instanceof ConnectError && dropped(error))) throw error;
    this.#began ??= performance.now();
    if (!this.caller.reached || performance.now() - this.#began > patience) {
      const message =
        `cannot reach the server at ${this.caller.server}: ${error.rawMessage}; ` +
        "check the address, and that `roundtable serve` is running there";
      throw new ConnectError(message, Code.Unavailable, undefined, undefined, error);
    }
    await withOwnSignal(this.signal, (signal) => sleep(this.#pause * (0.5 + Math.random()), null, { signal }));
    this.#pause = Math.min(2000, this.#pause * 1.5);
  }
}

/** Tells a server that is away, or a connection that broke, from a server that has said no. */
function dropped(error: ConnectError): boolean {
  return (
    error.code === Code.Unavailable ||
    (error.cause instanceof Error && "code" in error.cause) ||
    error.rawMessage.startsWith("protocol error")
  );
}
