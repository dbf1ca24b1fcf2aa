// An MCP server whose tools have valid schemas that one provider or another refuses.
import { createInterface } from "node:readline";

const branch = (by, more) => ({ properties: { by: { const: by }, ...more }, required: ["by"] });
const schemas = {
  bare: {},
  either: {
    $defs: { ByName: branch("name", { name: { type: "string" } }) },
    oneOf: [branch("id", { id: { type: "integer" } }), { $ref: "#/$defs/ByName" }],
  },
  loose: { properties: { anything: true, rows: { type: ["array", "null"] } } },
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "awkward", version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.entries(schemas).map(([name, schema]) => ({ name, inputSchema: { type: "object", ...schema } })),
  }),
  "tools/call": (params) => ({ content: [{ type: "text", text: JSON.stringify(params.arguments) }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
