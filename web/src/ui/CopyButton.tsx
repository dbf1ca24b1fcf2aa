import { useSignal } from "@preact/signals";
import { Check, Copy } from "lucide";
import { Button, IconButton } from "./Button";
import { Problem } from "./Problem";
import { toast } from "./toast";

const COPIED_MS = 1500;
const REFUSED = "The browser refused to copy. Select the text and copy it yourself.";

function useCopying(text: string, onRefused: () => void) {
  const copied = useSignal<string>();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      copied.value = text;
      setTimeout(() => (copied.value = undefined), COPIED_MS);
    } catch {
      onRefused();
    }
  };
  return { copy, isCopied: copied.value === text };
}

export function CopyButton({ label, text }: { label: string; text: string }) {
  const { copy, isCopied } = useCopying(text, () => toast(REFUSED, true));
  return <IconButton icon={isCopied ? Check : Copy} label={isCopied ? "Copied" : label} onClick={copy} />;
}

/** A command, link or token to take away. It tells of a refusal itself, since a dialog would cover a toast. */
export function Copyable({ label, text = "" }: { label?: string; text: string | undefined }) {
  const problem = useSignal<string>();
  const { copy, isCopied } = useCopying(text, () => (problem.value = REFUSED));
  return (
    <>
      <div class="copyable row wrap">
        <code class="grow">{text}</code>
        <Button
          icon={isCopied ? Check : Copy}
          aria-label={isCopied ? undefined : label}
          disabled={!text}
          onClick={copy}
        >
          {isCopied ? "Copied" : "Copy"}
        </Button>
      </div>
      <Problem message={problem.value} />
    </>
  );
}
