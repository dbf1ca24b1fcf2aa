import { useSignal } from "@preact/signals";
import { showDialog } from "../ui/Dialog";
import { Disclosure } from "../ui/Disclosure";
import { Field, Form } from "../ui/Form";
import { call } from "../wire/connection";
import type { ModelApi, ModelForm, SetupChange } from "../wire/types";

const APIS: Record<ModelApi, { label: string; address: string; example: string }> = {
  anthropic: { label: "Anthropic", address: "https://api.anthropic.com/v1", example: "claude-sonnet-5" },
  openai: { label: "OpenAI, or a compatible server", address: "https://api.openai.com/v1", example: "gpt-5.6" },
  gemini: { label: "Gemini", address: "https://generativelanguage.googleapis.com/v1beta", example: "gemini-3.5-flash" },
  ollama: { label: "Ollama", address: "http://127.0.0.1:11434", example: "qwen3" },
  "openai-responses": { label: "A Responses API server", address: "https://api.openai.com/v1", example: "gpt-5.6" },
};
const PRICES = { input: "Input", output: "Output", cache_read: "Cache read", cache_write: "Cache write" } as const;

interface Props {
  /** Makes it the agent, and so also offers an ACP agent. */
  asAgent: boolean;
  initial?: ModelForm;
  onDone?(): void;
  onCancel?(): void;
}

export function showAgentForm(title: string, props: Props) {
  return showDialog(title, (close) => <AgentForm {...props} onDone={close} onCancel={close} />);
}

/** Words, of which a quoted one may hold spaces. */
const words = (line: string) => [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);

function readModel(api: ModelApi, text: (name: string) => string): ModelForm {
  const number = (name: string) => (text(name) ? Number(text(name)) : undefined);
  const [input, output, cache_read, cache_write] = Object.keys(PRICES).map(number);
  const isPriced = input !== undefined && output !== undefined;
  if (!isPriced && Object.keys(PRICES).some(text)) throw new Error("Give both the input and the output price.");
  if (!text("model") && text("baseUrl")) throw new Error("Give the name of the model that this address serves.");
  return {
    api,
    model: text("model") || APIS[api].example,
    baseUrl: text("baseUrl"),
    apiKey: text("apiKey"),
    contextWindow: number("contextWindow"),
    price: isPriced ? { input, output, cache_read, cache_write } : undefined,
  };
}

export function AgentForm({ asAgent, initial, onDone, onCancel }: Props) {
  const kind = useSignal<ModelApi | "acp">(initial?.api ?? "anthropic");
  const isTesting = useSignal(false);
  const save = async (text: (name: string) => string) => {
    const { useEnvironmentKey } = initial ?? {};
    const change: SetupChange =
      kind.value === "acp"
        ? { action: "useAcp", command: words(text("command")) }
        : { action: "saveModel", asAgent, form: { ...readModel(kind.value, text), useEnvironmentKey } };
    isTesting.value = true;
    await call("agents.setup.change", change).finally(() => (isTesting.value = false));
    onDone?.();
  };
  return (
    <Form submit={isTesting.value ? "Testing…" : "Test and save"} onSubmit={save} onCancel={onCancel}>
      <Field label="Provider">
        <select value={kind} onChange={(event) => (kind.value = event.currentTarget.value as ModelApi | "acp")}>
          {Object.entries(APIS).map(([api, { label }]) => (
            <option key={api} value={api}>
              {label}
            </option>
          ))}
          {asAgent && <option value="acp">A coding agent (ACP)</option>}
        </select>
      </Field>
      {kind.value === "acp" ? (
        <Field label="Command" hint="It runs on the gateway's machine, with its own sign-in.">
          <input name="command" placeholder="opencode acp" autocomplete="off" spellcheck={false} required />
        </Field>
      ) : (
        <ModelFields api={kind.value} initial={initial} />
      )}
    </Form>
  );
}

function ModelFields({ api, initial }: { api: ModelApi; initial?: ModelForm }) {
  const { address, example } = APIS[api];
  const keyHint = initial
    ? "Leave it empty to keep the key that this address has."
    : "It stays on the gateway, and goes only to the address below. A local server may need none.";
  return (
    <>
      <Field label="Model">
        <input name="model" defaultValue={initial?.model} placeholder={example} spellcheck={false} />
      </Field>
      <Field label="API key" hint={keyHint}>
        <input name="apiKey" type="password" autocomplete="off" />
      </Field>
      <Field label="Address">
        <input name="baseUrl" type="url" defaultValue={initial?.baseUrl} placeholder={address} />
      </Field>
      <Disclosure label="Price and context window" keepsChildren>
        <div class="stack">
          <p class="muted">In US dollars for a million tokens. Without a price, costs show as unknown.</p>
          <div class="setup-prices">
            {Object.entries(PRICES).map(([name, label]) => (
              <Field key={name} label={label}>
                <input
                  name={name}
                  type="number"
                  min={0}
                  step="any"
                  defaultValue={initial?.price?.[name as keyof typeof PRICES]}
                />
              </Field>
            ))}
          </div>
          <Field label="Context window, in tokens">
            <input name="contextWindow" type="number" min={1024} defaultValue={initial?.contextWindow} />
          </Field>
        </div>
      </Disclosure>
    </>
  );
}
