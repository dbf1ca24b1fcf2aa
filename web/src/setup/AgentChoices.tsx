import { useSignal } from "@preact/signals";
import { Button } from "../ui/Button";
import { Pending } from "../ui/Pending";
import { call } from "../wire/connection";
import { useLive } from "../wire/live";
import type { ModelForm } from "../wire/types";
import { AgentForm } from "./AgentForm";
import { Offers } from "./Offers";
import "./setup.css";

async function discover() {
  if (!(await call("agents.setup.get", {})).agentFixed) return (await call("agents.setup.discover", {})).offers;
  const { agents } = await call("agents.list", {});
  throw new Error(agents.find(({ problem }) => problem)?.problem ?? "Agents are chosen in config.toml.");
}

/** What is there already, and a form for anything else. */
export function AgentChoices({ onDone }: { onDone?(): void }) {
  const found = useLive(discover);
  const form = useSignal<{ initial?: ModelForm }>();
  const offers = found.data.value;
  if (!offers) return <Pending of={found} />;
  if (form.value || !offers.length) {
    const back = form.value ? () => (form.value = undefined) : onDone;
    return <AgentForm asAgent {...form.value} onDone={onDone} onCancel={back} />;
  }
  return (
    <>
      <Offers offers={offers} onDone={onDone} onEdit={(initial) => (form.value = { initial })} />
      <Button class="quiet" onClick={() => (form.value = {})}>
        Set up something else
      </Button>
    </>
  );
}
