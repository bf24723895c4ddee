// The official client: node client.mjs TOOL ARGUMENTS COMMAND...
// It starts the server, calls one tool, and prints the tools, the progress, the result and any protocol fault as JSON.
import process from "node:process";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [name, input, command, ...args] = process.argv.slice(2);
const progress = [];
const faults = [];
const client = new Client({ name: "mcptest", version: "1" });
client.onerror = (error) => {
  // The client handles a notification a tick later than a result, so it may drop one that came just before.
  if (!error.message.startsWith("Received a progress notification for an unknown token")) {
    faults.push(error.message);
  }
};
await client.connect(new StdioClientTransport({ command, args }));
try {
  // Once it has the list, the client holds each result to its tool's output schema.
  const { tools } = await client.listTools();
  const result = await client.callTool({ name, arguments: JSON.parse(input) }, undefined, {
    onprogress: (step) => {
      progress.push(step);
      process.stderr.write(`${step.message}\n`);
    },
    resetTimeoutOnProgress: true,
  });
  process.stdout.write(JSON.stringify({ tools, progress, result, faults }));
} finally {
  await client.close();
}
