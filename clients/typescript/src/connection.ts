// Where the server is, and how a call reaches it with its token.
import { readFileSync } from "node:fs";
import type { Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";

export interface ClientOptions {
  /** A URL such as http://127.0.0.1:7420. By default, ROUNDTABLE_SERVER. */
  server?: string;
  /** By default, ROUNDTABLE_TOKEN. */
  token?: string;
  /** A PEM file of the issuers to trust, in place of Node's. By default, ROUNDTABLE_TLS_CA. */
  tlsCa?: string;
}

export function connect(options: ClientOptions): { server: string; transport: Transport } {
  const server = (options.server || process.env.ROUNDTABLE_SERVER || "").trim().replace(/\/+$/, "");
  if (!server) {
    throw new Error("no server is named; set ROUNDTABLE_SERVER to a URL such as http://127.0.0.1:7420");
  }
  const url = URL.parse(server);
  if (!url || !/^https?:\/\//i.test(server) || url.username || url.password) {
    throw new Error(
      "the server must be a URL such as http://127.0.0.1:7420, with no password: the token goes in ROUNDTABLE_TOKEN",
    );
  }

  const token = (options.token || process.env.ROUNDTABLE_TOKEN || "").trim();
  if (!token) {
    throw new Error(
      `there is no token for ${server}; set ROUNDTABLE_TOKEN to the server's admin token, ` +
        "or to one from `roundtable tokens create`",
    );
  }
  if (/[^ -~]/.test(token)) {
    throw new Error("the token holds a line break or a character outside ASCII; copy it again");
  }

  const tlsCa = options.tlsCa || process.env.ROUNDTABLE_TLS_CA;
  const ca = tlsCa ? readFileSync(tlsCa, "utf8") : undefined;
  if (ca !== undefined && !ca.includes("-----BEGIN CERTIFICATE-----")) {
    throw new Error(`${tlsCa} holds no certificate in PEM form`);
  }

  const transport = createConnectTransport({
    baseUrl: server,
    httpVersion: "1.1",
    nodeOptions: { ca },
    interceptors: [
      (next) => (request) => {
        request.header.set("Authorization", `Bearer ${token}`);
        return next(request);
      },
    ],
  });
  return { server, transport };
}
