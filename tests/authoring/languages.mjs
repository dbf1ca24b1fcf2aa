// What must hold in every language. Each language's test file calls these.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { answer, until } from "../support/waiting.mjs";
import { examples } from "./support.mjs";

const LANGUAGES = {
  rust: {
    source: "src/lib.rs",
    crash: ['name.as_deref().unwrap_or("world")', 'name.as_deref().map_or("world", |name| panic!("no {name}"))'],
  },
  js: {
    source: "src/plugin.ts",
    crash: ["({ greeting:", 'name === "Ada" ? (() => { throw new Error("no " + name); })() : ({ greeting:'],
  },
  python: {
    source: "src/plugin.py",
    crash: ['return {"greeting"', 'raise ValueError(f"no {name}")\n    return {"greeting"'],
  },
};

export function template(author, lang) {
  const id = `hello-${lang}`;

  test(`${lang}: new, build and install give a working plugin, with no edits`, async () => {
    await author.run(`pegboard plugin new ${id} --lang ${lang}`);
    // As after a fresh clone of the project.
    rmSync(author.path(`${id}/.pegboard`), { recursive: true });
    await author.build(id);
    await author.run(`pegboard plugin install ${id} --yes`);

    assert.deepEqual(await author.readFeed(`${id}.hello`), { greeting: "Hello, world!" });
    assert.deepEqual(await author.readFeed(`${id}.hello`, { name: "Zoë" }), { greeting: "Hello, Zoë!" });
    await assert.rejects(author.readFeed(`${id}.hello`, { name: 7 }), /name/);
    await assert.rejects(author.readFeed(`${id}.hello`, { nmae: "Ada" }), /nmae/);
    const { plugin } = await author.gateway.call("plugins.show", { pluginId: id });
    assert.deepEqual(plugin.permissions, []);
    assert.deepEqual(plugin.offers, [
      { what: "kind", name: `${id}:card`, description: "A card that greets whoever is named." },
      { what: "feed", name: `${id}.hello`, description: "Greets someone by name." },
    ]);
    assert.ok(
      !readFileSync(author.path(`${id}/plugin.wasm`)).includes(author.dir),
      "the project's path is in the bytes",
    );
  });
}

export function templateTests(author, lang) {
  test(`${lang}: the template's own tests pass`, async () => {
    assert.match(await author.run(`pegboard plugin test hello-${lang}`), /3 passed, 0 failed/);
  });
}

export function crash(author, lang) {
  test(`${lang}: a crash shows its message and source line in the log`, async () => {
    const { source, crash } = LANGUAGES[lang];
    const id = `crash-${lang}`;
    await author.run(`pegboard plugin new ${id} --lang ${lang}`);
    const line = author.read(`${id}/${source}`).split(crash[0])[0].split("\n").length;
    author.edit(`${id}/${source}`, ...crash);
    await author.build(id);
    await author.run(`pegboard plugin install ${id} --yes`);

    await assert.rejects(author.readFeed(`${id}.hello`, { name: "Ada" }));
    const log = await author.run(`pegboard plugin logs ${id}`);
    assert.match(log, /no Ada/);
    assert.match(log, new RegExp(` ${source}:${line}\\b`));
  });
}

export function reference(author, lang) {
  test(`${lang}: the reference's plugin passes its tests, hears its timer and presents`, async () => {
    const { gateway } = author;
    await author.run(`pegboard plugin new notes --lang ${lang}`);
    const wanted = ["plugin.toml", "tests/plugin.toml", LANGUAGES[lang].source].map((file) => `notes/${file}`);
    for (const { file, text } of examples("plugin-reference.md")) if (wanted.includes(file)) author.write(file, text);
    assert.match(await author.run("pegboard plugin test notes"), /9 passed, 0 failed/);

    await author.run("pegboard plugin install notes --yes");
    const sessionKey = await gateway.session("full");
    const content = { kind: "plugin", pluginKind: "notes:page", props: { pageName: "home" } };
    await gateway.call("board.widget.put", { sessionKey, name: "home", content });
    const { viewTicket: ticket } = await gateway.widget(sessionKey, "home");
    const changed = gateway.admin.event("board.feed.changed");
    await gateway.call("board.action", { ticket, action: "notes.add", params: { pageName: "home", text: "Milk" } });
    assert.equal((await changed).subject, "home");
    const notice = await until(async () => (await gateway.call("sessions.notices", { key: sessionKey })).notices[0]);
    assert.equal(typeof JSON.parse(notice.text).edited, "number");

    const shown = { title: "Chart", widget_code: "<p>chart</p>", presentation: { target: "notes_log" } };
    assert.equal((await gateway.invoke("show_widget", shown, { sessionKey })).ok, true);
    assert.match(await author.run("pegboard plugin logs notes"), /shown: Chart/);

    const guarded = await gateway.session("guarded");
    const archiving = gateway.invoke("archive_notes", { pageName: "home" }, { sessionKey: guarded });
    const [{ deed }] = await Promise.all([answer(gateway, guarded, "rejected"), archiving]);
    assert.equal(deed.origin, "https://archive.example");
  });

  test(`${lang}: a capability that was not asked for is refused with the line that would allow it`, async () => {
    author.edit("notes/plugin.toml", "storage = true\n", "");
    await author.run("pegboard plugin install notes --yes");
    await assert.rejects(author.readFeed("notes.list", { pageName: "home" }), /storage = true/);
    assert.doesNotMatch(await author.run("pegboard plugin logs notes"), /panicked|Traceback| at src\//);
  });
}
