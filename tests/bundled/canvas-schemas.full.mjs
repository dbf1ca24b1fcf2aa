// The gateway's verdict on A2UI against that of the published JSON Schemas, on the published examples and on
// variations of each sort of component in them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { Gateway, ROOT } from "../support/gateway.mjs";
import { jsonl, putA2ui } from "./a2ui.mjs";

const gateway = await Gateway.start();
after(() => gateway.stop());
const sessionKey = await gateway.session();

/** Each value that differs from this one in one place: a field is missing, added, or of another type. */
function* variations(value, others) {
  yield* others;
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value)) {
    if (value.length > 0) for (const item of variations(value[0], others)) yield value.with(0, item);
    return;
  }
  yield { ...value, stray: 1 };
  for (const [key, inner] of Object.entries(value)) {
    yield { ...value, [key]: undefined };
    // The schemas let `required` take a broken binding as a literal. The gateway refuses it.
    if (key === "args" && (value.call ?? value["@call"]) === "required") continue;
    for (const other of variations(inner, others)) yield { ...value, [key]: other };
  }
}

/** Every field that it has, by its path and type. */
const fieldsOf = (value, path) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${Array.isArray(value) ? "" : key}`))
    : [`${path} ${/\.@?call$/.test(path) ? value : typeof value}`];

for (const [version, folder, envelope, binding] of [
  ["v0.9", "v0_9", "server_to_client", { path: "/a" }],
  ["1.0", "v1_0", "agent_to_renderer", { "@path": "/a" }],
]) {
  const schemas = join(ROOT, "plugins/canvas/node_modules/@a2ui/web_core/src", folder, "schemas");
  const read = (...path) => JSON.parse(readFileSync(join(schemas, ...path), "utf8"));

  test(`${version}: what the schemas allow is stored, and what they refuse is refused`, async (t) => {
    const catalog = {
      ...read("catalogs/basic/catalog.json"),
      $id: `https://a2ui.org/specification/${folder}/catalog.json`,
    };
    const formats = { uri: /^\w+:/, date: /^[\d-]{10}$/, time: /^\d\d:/, "date-time": /^[\d-]{10}T/ };
    const ajv = new Ajv({ strict: false, formats, schemas: [catalog, read("common_types.json")] });
    const isValid = ajv.compile(read(`${envelope}.json`));

    const examples = readdirSync(join(schemas, "catalogs/basic/examples")).filter((file) => file.endsWith(".json"));
    const messages = examples.flatMap((file) => read("catalogs/basic/examples", file).messages);
    const components = messages.flatMap((message) => Object.values(message).flatMap((body) => body.components ?? []));
    const seen = new Set();
    const isNew = (one) => fieldsOf(one, one.component).filter((field) => !seen.has(field) && seen.add(field)).length;
    const others = ["word", 1.5, true, null, [], {}, binding];
    const holding = (one) => ({ version, updateComponents: { surfaceId: "s", components: [one] } });
    const cases = components.filter(isNew).flatMap((one) => [one, ...variations(one, others)].map(holding));

    const disagreements = [];
    for (const source of new Set(cases.map((message) => jsonl(message)))) {
      const verdict = await putA2ui(gateway, sessionKey, "w", source).then(
        () => "stored",
        ({ message }) => message,
      );
      if ((verdict === "stored") !== isValid(JSON.parse(source))) disagreements.push(`${verdict}: ${source}`);
    }
    t.diagnostic(`${cases.length} cases`);
    assert.ok(cases.length > 1000);
    assert.deepEqual(disagreements, []);
  });
}
