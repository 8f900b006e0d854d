// Runs the Malloy query on each line of stdin, which is a JSON string, and prints its rows as a line of JSON.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { PooledPostgresConnection } from "@malloydata/db-postgres";
import { SingleConnectionRuntime } from "@malloydata/malloy";

const connection = new PooledPostgresConnection({ name: "shop", connectionString: process.env.DATABASE_URL });
const model = new SingleConnectionRuntime({ connection }).loadModel(readFileSync("model.malloy", "utf8"));

for await (const line of createInterface({ input: process.stdin })) {
  const result = await model.loadQuery(`run: ${JSON.parse(line)}`).run({ rowLimit: 10_000 });
  console.log(JSON.stringify(result.data.toJSON()));
}
await connection.close();
