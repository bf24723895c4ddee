// Puts a question about a folder to a team: node example.js QUESTION FOLDER
import { createInterface } from "node:readline/promises";
import { Client } from "roundtable-client";

const [question = "", folder] = process.argv.slice(2);
const terminal = createInterface(process.stdin, process.stdout);

const client = new Client(); // reads ROUNDTABLE_SERVER and ROUNDTABLE_TOKEN
let run = await client.ask(question, { docs: folder });

while (run.approvals.length > 0 || run.question) {
  const [call] = run.approvals;
  if (call) {
    const allowed = (await terminal.question(`Run ${call.tool} with ${call.arguments}? [y/N] `)) === "y";
    run = allowed ? await client.approve(call.id) : await client.deny(call.id, "Not now.");
  } else {
    run = await client.answer(run.id, await terminal.question(`${JSON.stringify(run.question)} `));
  }
}
terminal.close();

if (!run.report) throw new Error(`There is no report: ${run.error?.message}`);
console.log(run.report.markdown);
