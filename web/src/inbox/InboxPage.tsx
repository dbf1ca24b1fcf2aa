import { Globe, Inbox, ShieldQuestion } from "lucide";
import { Page } from "../app/Page";
import { CallCard } from "../approvals/CallCard";
import { DecisionCard, Literal } from "../approvals/DecisionCard";
import { GrantReview } from "../approvals/GrantReview";
import { DeviceRequest } from "../devices/Requests";
import { Pending } from "../ui/Pending";
import { EmptyList } from "../ui/Placeholder";
import type { InboxItem } from "../wire/types";
import { inbox, waiting } from "./store";

export function InboxPage() {
  const items = waiting.value;
  return (
    <Page title="Inbox">
      <div class="stack" aria-live="polite">
        <Pending of={inbox} />
        {items.map((item) => (
          <Item key={item.id} item={item} />
        ))}
        {inbox.data.value?.hasMore && <p class="muted">More widgets wait, and appear as you decide these.</p>}
        {inbox.data.value && items.length === 0 && (
          <EmptyList
            icon={Inbox}
            title="Nothing waits for you"
            text="Commands, widgets, websites and devices that need your decision appear here, from every session."
          />
        )}
      </div>
    </Page>
  );
}

function Item({ item }: { item: InboxItem }) {
  const { matter } = item;
  switch (matter.type) {
    case "call":
      return <CallCard item={item} approval={matter.approval} />;
    case "grant":
      return (
        <DecisionCard
          item={item}
          name={matter.widget}
          icon={ShieldQuestion}
          who={matter.title ?? matter.widget}
          wants="asks for access"
          note="The widget does not run until you allow it."
        >
          <GrantReview sessionKey={item.sessionKey as string} name={matter.widget} asks={matter.asks} />
        </DecisionCard>
      );
    case "site":
      return (
        <DecisionCard
          item={item}
          name={matter.widget}
          icon={Globe}
          who={matter.widget}
          wants="would show a website"
          note={`Allowing accepts ${matter.origin} for the session. Rejecting removes the widget.`}
        >
          <Literal text={matter.url} />
        </DecisionCard>
      );
    case "pairing":
    case "node":
      return <DeviceRequest item={item} />;
  }
}
