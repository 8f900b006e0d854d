// Calls sb-mcp through the official TypeScript client.
//
// Arguments: the calls as JSON, then the server's command or its URL.
// Prints the names of the tools, then each call's result, as JSON Lines.
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

// Goes from the server's 401 to a token, for a user who is signed in at the provider.
async function signIn(url) {
  const saved = {};
  const redirectUrl = "http://127.0.0.1/callback";
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: "typescript", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    async redirectToAuthorization(address) {
      const back = (await fetch(address, { redirect: "manual" })).headers.get("location");
      saved.code = new URL(back).searchParams.get("code");
    },
  };
  const first = new StreamableHTTPClientTransport(url, { authProvider });
  const refusal = await new Client({ name: "typescript", version: "1" }).connect(first).catch((error) => error);
  if (!(refusal instanceof UnauthorizedError)) {
    throw new Error("the server asked for no sign-in", { cause: refusal });
  }
  await first.finishAuth(saved.code);
  return new StreamableHTTPClientTransport(url, { authProvider });
}

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" });
client.onerror = (error) => {
  throw error;
};
await client.connect(
  command.startsWith("http") ? await signIn(new URL(command)) : new StdioClientTransport({ command, args, env: process.env }),
);
console.log(JSON.stringify((await client.listTools()).tools.map((tool) => tool.name)));
for (const [name, given] of JSON.parse(calls)) {
  console.log(JSON.stringify(await client.callTool({ name, arguments: given })));
}
await client.close();
