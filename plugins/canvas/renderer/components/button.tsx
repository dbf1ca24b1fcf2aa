import { isWebLink, sendNotice, sendPrompt } from "../bridge";
import { isFields, mapValues } from "../wire";
import { checksOf } from "./field";
import { Glyph } from "./icon";
import { Node, type Props } from "./node";

async function act({ of, scope }: Props) {
  const event = of.action?.event;
  if (!event) return;
  const { page, drawing, sendsData, data, status, memory } = scope.surface;
  const button = scope.placeOf(of.id);
  // A double click sends once.
  if (status.value?.button === button && status.value.state === "sending") return;
  // The agent sees only the start of a long notice, so the name and the values come first.
  const action = {
    name: event.name,
    context: mapValues(event.context ?? {}, (value) => scope.value(value) ?? null),
    userMessage: scope.text(event.userMessage) || undefined,
    surfaceId: drawing.id,
    sourceComponentId: of.id,
    timestamp: new Date().toISOString(),
  };
  const send = page.granted.tools.includes("prompt") ? sendPrompt : sendNotice;
  status.value = { button, text: "Sending…", state: "sending" };
  try {
    await send(action, sendsData ? data.get("/") : undefined);
    memory.markSent();
    status.value = { button, text: send === sendPrompt ? "Sent to the agent" : "Sent", state: "sent" };
  } catch (error) {
    status.value = { button, text: `Not sent: ${error instanceof Error ? error.message : error}`, state: "failed" };
  }
}

export function Button(props: Props) {
  const { of, scope, box, aria } = props;
  const failure = scope.failure(checksOf(of));
  const result = scope.value(of.action?.functionCall);
  const url = isFields(result) ? String(result.opens) : undefined;
  const disabled = failure !== undefined || (url !== undefined && !isWebLink(url));
  const last = scope.surface.status.value;
  const status = last?.button === scope.placeOf(of.id) ? last : undefined;
  const content = <Node id={of.child} scope={scope} />;
  return (
    <div {...box}>
      {url && !disabled ? (
        <a {...aria} class={of.variant} href={url}>
          {content}
        </a>
      ) : (
        <button type="button" {...aria} class={of.variant} disabled={disabled} onClick={() => act(props)}>
          {content}
        </button>
      )}
      {failure && <small>{failure}</small>}
      <output class="a2-status" data-state={status?.state}>
        {status?.state === "sent" && <Glyph name="check" />}
        {status?.text}
      </output>
    </div>
  );
}
