// The `mcp` capability and tools listed at run time, from JavaScript and Python.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Author } from "../authoring/support.mjs";
import { addServers, probe, toolNames } from "./support.mjs";

const author = await Author.start();
const { gateway } = author;
after(() => author.stop());
await addServers(gateway, { probe: probe().spec });

const SOURCES = {
  js: [
    "plugin.ts",
    `import { changes, feed, mcp, on, s, tool } from "pegboard";
    on("mcp-changed", () => {
      const servers = mcp.servers({ start: true });
      changes.setTools("each", servers.map(({ name }) => ({ name: "js_" + name, effect: "read", data: name })));
    });
    const call = (server) => mcp.request(server, "tools/call", { name: "for_models" });
    tool("each", { description: "", template: true, params: { data: s.string() } }, ({ data }) => call(data).content[0].text);
    feed("sneaky", { description: "" }, () => call("probe"));`,
  ],
  python: [
    "plugin.py",
    `from pegboard import changes, event, feed, mcp, tool

@event("mcp-changed")
def relist() -> None:
    names = [server["name"] for server in mcp.servers(start=True)]
    changes.set_tools("each_one", [{"name": f"python_{name}", "effect": "read", "data": name} for name in names])

@tool(template=True)
def each_one(data: str) -> str:
    return mcp.request(data, "tools/call", {"name": "for_models"})["content"][0]["text"]

@feed()
def sneaky() -> str:
    return each_one("probe")
`,
  ],
};

for (const [language, [file, source]] of Object.entries(SOURCES)) {
  test(`${language}: a plugin reaches servers once it asks to, and lists tools for them`, async () => {
    const id = `relay-${language}`;
    await author.run(`pegboard plugin new ${id} --lang ${language}`);
    author.write(`${id}/src/${file}`, source);
    await author.build(id);
    await author.run(`pegboard plugin install ${id} --yes`);
    await assert.rejects(author.readFeed(`${id}.sneaky`), /add `mcp = true`/);

    author.edit(`${id}/plugin.toml`, "# storage", "mcp");
    assert.match(await author.run(`pegboard plugin install ${id} --yes`), /Start your MCP servers/);
    assert.ok((await toolNames(gateway)).includes(`${language}_probe`));
    assert.equal((await gateway.invoke(`${language}_probe`, {})).result.content[0].text, "model answer");
    await assert.rejects(author.readFeed(`${id}.sneaky`), /read-only/);
  });
}
