import "./sources.css";
import { FolderInput, RadioTower } from "lucide";
import { Button } from "../ui/Button";
import { askToRemove } from "../ui/Dialog";
import { Emblem } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { Section } from "../ui/Section";
import { Time } from "../ui/Time";
import { call } from "../wire/connection";
import type { Source } from "../wire/types";
import { STATES, useSources } from "./sources";

function detach({ name }: Source) {
  askToRemove("Detach", name, "Its credentials are forgotten. Its sessions stay here, and are no longer updated.", () =>
    call("sources.detach", { name }),
  );
}

function SourceRow({ source }: { source: Source }) {
  const { name, state, url, folder, importedAt, problem } = source;
  const isAttached = state !== "detached";
  return (
    <li class="row">
      <Emblem of={isAttached ? RadioTower : FolderInput} />
      <div class="grow source">
        <div class="row wrap">
          <strong>{name}</strong>
          <span role="status" class="badge" data-tone={STATES[state].tone}>
            {STATES[state].word}
          </span>
        </div>
        {url && <p class="muted">{problem ?? url}</p>}
        {importedAt && (
          <p class="muted">
            Imported from {folder} <Time at={importedAt} />
          </p>
        )}
      </div>
      {isAttached && (
        <Button aria-label={`Detach ${name}`} onClick={() => detach(source)}>
          Detach
        </Button>
      )}
    </li>
  );
}

export function SourceSettings() {
  const { data, error } = useSources();
  const { sources, importing } = data.value ?? {};
  return (
    <Section title="OpenClaw" about="Its sessions appear beside your own, marked with its name.">
      <Problem message={error.value} />
      {sources && (
        <ul class="panel panel-rows">
          {sources.map((source) => (
            <SourceRow key={source.name} source={source} />
          ))}
          {importing && (
            <li>
              <label class="row">
                Importing
                <progress class="grow source-progress" value={importing.readBytes} max={importing.totalBytes || 1} />
              </label>
            </li>
          )}
          <li>
            <p class="muted">
              Follow a running one with <code>pegboard attach</code>, or copy its history and boards with{" "}
              <code>pegboard import openclaw</code>
            </p>
          </li>
        </ul>
      )}
    </Section>
  );
}
