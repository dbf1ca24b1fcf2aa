import { Plus } from "lucide";
import { Button } from "../ui/Button";
import { askToRemove, showDialog } from "../ui/Dialog";
import { Field } from "../ui/Form";
import { Pending } from "../ui/Pending";
import { Section } from "../ui/Section";
import { attempt } from "../ui/toast";
import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import type { AgentSetup, ModelRow, SetupChange } from "../wire/types";
import { AgentChoices } from "./AgentChoices";
import { showAgentForm } from "./AgentForm";

const FIXED = "Set in config.toml.";
const change = (what: SetupChange) => call("agents.setup.change", what);

export function AgentSettings() {
  const live = useLive(
    () => call("agents.setup.get", {}),
    (refresh) => [on("agents.changed", refresh)],
  );
  const setup = live.data.value;
  // Reading again also puts the menu back after a refusal.
  const chooseReviewer = (name: string) =>
    attempt(change({ action: "useReviewer", name: name || undefined })).then(live.refresh);
  return (
    <Section
      title="Agent and models"
      about="Who answers in the chat. Keys stay on the gateway and cannot be read back."
    >
      <Pending of={live} />
      {setup && (
        <>
          <div class="panel panel-rows">
            <AgentRow setup={setup} />
            <Field
              label="Reviewer"
              hint={`In Workspace mode it decides what a widget may reach. ${setup.reviewerFixed ? FIXED : ""}`}
            >
              <select
                value={setup.reviewer ?? ""}
                disabled={setup.reviewerFixed}
                onChange={(event) => chooseReviewer(event.currentTarget.value)}
              >
                <option value="">None: reject every request</option>
                {setup.models.map(({ name }) => (
                  <option key={name} value={name}>
                    {name}
                  </option>
                ))}
              </select>
            </Field>
          </div>
          <ul class="panel panel-rows setup-list" aria-label="Models">
            {setup.models.map((model) => (
              <Model key={model.name} model={model} />
            ))}
            <li class="row">
              <p class="grow muted">A smaller model suits the reviewer and schedules.</p>
              <Button icon={Plus} onClick={() => showAgentForm("Add a model", { asAgent: false })}>
                Add a model
              </Button>
            </li>
          </ul>
        </>
      )}
    </Section>
  );
}

function AgentRow({ setup: { agentModel, agentProgram, agentFixed } }: { setup: AgentSetup }) {
  const name = agentModel ?? agentProgram;
  const choose = () => showDialog("Choose who answers", (close) => <AgentChoices onDone={close} />);
  return (
    <div class="row">
      <p class="grow">
        {name ? "The chat is answered by " : "No agent is set up."}
        <strong>{name}</strong>
      </p>
      {agentFixed ? <span class="muted">{FIXED}</span> : <Button onClick={choose}>{name ? "Change" : "Set up"}</Button>}
    </div>
  );
}

function Model({ model }: { model: ModelRow }) {
  const { name, baseUrl, price, hasKey, apiKeyEnv, fixed } = model;
  const savedKey = hasKey ? "key saved" : "no key";
  const key = apiKeyEnv ? `${apiKeyEnv}${hasKey ? "" : " is not set"}` : savedKey;
  const remove = () =>
    askToRemove("Remove", name, "Its saved key is deleted, and whatever runs on it needs another model.", () =>
      change({ action: "removeModel", name }),
    );
  return (
    <li class="row wrap">
      <div class="grow">
        <strong>{name}</strong>
        <p class="muted">
          {new URL(baseUrl).host} · {key} · {price ? `$${price.input} in, $${price.output} out` : "no price"}
        </p>
      </div>
      {fixed ? (
        <span class="muted">{FIXED}</span>
      ) : (
        <>
          <Button
            aria-label={`Edit ${name}`}
            onClick={() => showAgentForm(`Edit “${name}”`, { asAgent: false, initial: model })}
          >
            Edit
          </Button>
          <Button aria-label={`Remove ${name}`} onClick={remove}>
            Remove
          </Button>
        </>
      )}
    </li>
  );
}
