import { Sparkles } from "lucide";
import { Button } from "../ui/Button";
import { Placeholder } from "../ui/Placeholder";

const IDEAS = {
  "A chart": "Pin an interactive bar chart of monthly revenue, with sample numbers and buttons for Bars and Trend.",
  "A report": "Pin a report of what my sessions have cost this week.",
  "A form": "Pin a form for a daily stand-up, whose answers come back to you.",
};

export function Greeting({ onChoose }: { onChoose(text: string): void }) {
  const choose = (event: MouseEvent, text: string) => {
    onChoose(text);
    (event.target as Element).closest(".chat")?.querySelector("textarea")?.focus();
  };
  return (
    <Placeholder
      icon={Sparkles}
      tone="accent"
      title="What would you like to see?"
      text="Describe it, and the agent builds it on this board."
    >
      {Object.entries(IDEAS).map(([name, text]) => (
        <Button key={name} onClick={(event) => choose(event, text)}>
          {name}
        </Button>
      ))}
    </Placeholder>
  );
}
