// Calls sb-mcp through the official TypeScript client.
//
// Arguments: the calls as JSON, then the server's command.
// Prints the names of the tools, then each call's result, as JSON Lines.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" });
client.onerror = (error) => {
  throw error;
};
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
console.log(JSON.stringify((await client.listTools()).tools.map((tool) => tool.name)));
for (const [name, given] of JSON.parse(calls)) {
  console.log(JSON.stringify(await client.callTool({ name, arguments: given })));
}
await client.close();
