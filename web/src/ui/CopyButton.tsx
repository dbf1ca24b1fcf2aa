import { useSignal } from "@preact/signals";
import { Check, Copy } from "lucide";
import { IconButton } from "./Button";
import { toast } from "./toast";

const COPIED_MS = 1500;

export function CopyButton({ label, text }: { label: string; text: string }) {
  const copied = useSignal(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      copied.value = true;
      setTimeout(() => (copied.value = false), COPIED_MS);
    } catch {
      toast("The browser refused to copy. Select the text and copy it yourself.", true);
    }
  };
  return <IconButton icon={copied.value ? Check : Copy} label={copied.value ? "Copied" : label} onClick={copy} />;
}
