// The board's dialogs, which load when one is first wanted.
import "./dialogs.css";
import { CopyButton } from "../ui/CopyButton";
import { ask, showDialog } from "../ui/Dialog";
import { Source } from "../ui/Diff";
import { Field } from "../ui/Form";
import { download } from "../ui/transfer";
import { call, hello } from "../wire/connection";
import type { Widget } from "../wire/types";
import { titleOf } from "./store";
import { announce } from "./undo";

export async function showSource(sessionKey: string, widget: Widget) {
  const { source } = await call("board.widget.source", { sessionKey, name: widget.name });
  showDialog(`Source of “${titleOf(widget)}”`, () => (
    <div class="source-dialog stack">
      <Source text={source} />
      <div class="row">
        <p class="grow muted">
          <code>{widget.name}</code> {widget.kindLabel ?? widget.pluginKind ?? "HTML"}, revision {widget.revision}
        </p>
        <CopyButton label="Copy the source" text={source} />
      </div>
    </div>
  ));
}

export function exportBoard(sessionKey: string) {
  ask("Export this board", {
    submit: "Export",
    async onSubmit(_, data) {
      const file = await call("board.export", { sessionKey, withStorage: data.has("withStorage") });
      const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 2)], { type: "application/json" }));
      download(href, `${file.title ?? "board"}.pegboard.json`);
      URL.revokeObjectURL(href);
    },
    children: (
      <>
        <p class="muted">
          One file, with every tab and each widget's source. Grants, history and the conversation stay here.
        </p>
        <label class="row">
          <input type="checkbox" name="withStorage" />
          Include what widgets have saved, which may be private
        </label>
      </>
    ),
  });
}

async function readBoard(file: File): Promise<unknown> {
  // Indentation is not sent, so a file may be somewhat larger than a request.
  const limit = hello.peek()?.policy.maxPayload ?? 0;
  if (file.size > 2 * limit) throw new Error(`That file is too large: a board has at most ${limit / 2 ** 20} MiB.`);
  const bytes = await file.arrayBuffer();
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    if (error instanceof TypeError) throw new Error("That file is not UTF-8 text. Save it as UTF-8.");
    throw new Error(`A board's file is JSON, and this is not: ${(error as Error).message}`);
  }
}

export function importBoard(sessionKey: string) {
  ask("Import a board", {
    submit: "Import",
    async onSubmit(_, data) {
      const board = (await readBoard(data.get("file") as File)) as never;
      announce(await call("board.import", { sessionKey, board }));
    },
    children: (
      <Field label="Board file" hint="Its tabs and widgets are added to this board. Any that need access ask afresh.">
        <input type="file" name="file" accept=".json,application/json" required />
      </Field>
    ),
  });
}
