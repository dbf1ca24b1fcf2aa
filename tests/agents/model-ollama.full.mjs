// A real Ollama, on the chat model that PEGBOARD_GGUF names.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { freePort } from "../support/ports.mjs";
import { until } from "../support/waiting.mjs";

const gguf = process.env.PEGBOARD_GGUF;
const skip = (!gguf || spawnSync("ollama", ["--help"]).status !== 0) && "set PEGBOARD_GGUF, and put ollama on the PATH";

// Naming the tools makes Ollama take them, and leaving out their schemas keeps the prompt short.
const TEMPLATE = `<|im_start|>system
Tools:{{ range .Tools }} {{ .Function.Name }}{{ end }}<|im_end|>
{{ range .Messages }}{{ if ne .Role "system" }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
`;

test("Ollama streams a reply at our context length, and refuses what does not fit", { skip }, async (t) => {
  const [home, origin] = [mkdtempSync(join(tmpdir(), "pegboard-ollama-")), `http://127.0.0.1:${await freePort()}`];
  const env = { PATH: process.env.PATH, HOME: home, OLLAMA_HOST: origin, OLLAMA_NO_CLOUD: "1" };
  const server = spawn("ollama", ["serve"], { env, stdio: "ignore" });
  t.after(async () => {
    server.kill();
    await once(server, "exit");
    rmSync(home, { recursive: true });
  });
  await until(() => fetch(origin).catch(() => {}));
  const settings = "PARAMETER temperature 0\nPARAMETER num_thread 1";
  writeFileSync(join(home, "Modelfile"), `FROM ${resolve(gguf)}\nTEMPLATE """${TEMPLATE}"""\n${settings}\n`);
  await promisify(execFile)("ollama", ["create", "small"], { env, cwd: home });

  const model = `api = "ollama"\nbase_url = "${origin}"\nmodel = "small"\ncontext_window = 7000\nmax_output_tokens = 60`;
  const gateway = await Gateway.start({ config: `[models.small]\n${model}\n[agents.main]\nmodel = "small"\n` });
  t.after(() => gateway.stop());
  const chat = await Conversation.start(gateway);
  const ask = async (text) => gateway.call("agent.wait", { runId: (await chat.send(text)).runId, timeoutMs: 300_000 });

  const { outcome, error } = await ask("What is the capital of France?");
  assert.equal(outcome, "done", error);
  assert.match((await chat.lines()).at(-1), /Paris/);
  assert.equal((await gateway.call("sessions.usage", { key: chat.key })).totals.estimatedEntries, 0);
  assert.equal((await (await fetch(`${origin}/api/ps`)).json()).models[0].context_length, 7000);

  await gateway.call("sessions.reset", { key: chat.key });
  assert.match((await ask("1 2 3 ".repeat(2000))).error, /cannot fit the conversation/);
});
