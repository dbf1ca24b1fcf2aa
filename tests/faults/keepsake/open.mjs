// Serving a copy of a kept state folder.
import { execFileSync } from "node:child_process";
import { createHash, createPrivateKey, createPublicKey } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Device } from "../../support/device.mjs";
import { gatewayIn, query } from "../support.mjs";

export const OPERATOR_TOKEN = "the-operators-token-of-a-test-fixture";

export const unpack = (kept, folder) => execFileSync("tar", ["-xzmf", join(kept, "state.tar.gz"), "-C", folder]);

/** A gateway that takes its token from the folder, and whose config.toml names the scripted `model` server. */
export function gatewayOn(folder, model, env) {
  const config = join(folder, "config.toml");
  writeFileSync(config, readFileSync(config, "utf8").replaceAll(/http:\/\/127\.0\.0\.1:\d+/g, model.origin));
  return Object.assign(gatewayIn(folder, { PEGBOARD_TOKEN: "", ...env }), { token: OPERATOR_TOKEN });
}

/** The same device every time: its private key is 32 ones. */
export function knownDevice(gateway) {
  const key = Buffer.from(`302e020100300506032b657004220420${"01".repeat(32)}`, "hex");
  const privateKey = createPrivateKey({ key, format: "der", type: "pkcs8" });
  const publicKey = createPublicKey(privateKey).export({ format: "jwk" }).x;
  const id = createHash("sha256").update(Buffer.from(publicKey, "base64url")).digest("hex");
  return Object.assign(new Device(gateway), { keys: { privateKey }, publicKey, id });
}

export function emptyTables(folder) {
  const [tables] = query(folder, "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  const rows = query(folder, ...tables.map(([name]) => `SELECT 1 FROM ${name} LIMIT 1`));
  return tables.flat().filter((_, index) => rows[index].length === 0);
}

/** Each table, index and trigger, without its comments and layout. */
export function schemaOf(folder) {
  const [objects, version] = query(folder, "SELECT name, sql FROM sqlite_schema ORDER BY name", "PRAGMA user_version");
  const plain = (sql) => sql?.replaceAll(/--.*/g, "").replaceAll(/\s+/g, " ");
  return { version: version[0][0], ...Object.fromEntries(objects.map(([name, sql]) => [name, plain(sql)])) };
}
