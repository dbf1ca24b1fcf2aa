import { useSignal } from "@preact/signals";
import { navigate, pluginPath } from "../app/router";
import { Segmented } from "../ui/Button";
import { showDialog } from "../ui/Dialog";
import { Field, Form } from "../ui/Form";
import { toast } from "../ui/toast";
import { base64Of } from "../ui/transfer";
import { call } from "../wire/connection";
import type { PluginReview, PluginSource } from "../wire/types";
import { Review } from "./Review";

const WAYS = ["Upload", "Path", "URL"] as const;

export function showInstallDialog() {
  showDialog("Install a plugin", (close) => <Install close={close} />);
}

async function sourceIn(text: (name: string) => string, data: FormData): Promise<PluginSource> {
  const file = data.get("file");
  if (file instanceof File) return { from: "upload", name: file.name, base64: await base64Of(file) };
  if (data.has("path")) return { from: "path", path: text("path") };
  return { from: "url", url: text("url"), digest: text("digest") };
}

function Install({ close }: { close(): void }) {
  const way = useSignal<(typeof WAYS)[number]>("Upload");
  const reviewed = useSignal<PluginReview>();
  const review = reviewed.value;

  if (review) {
    const install = async () => {
      const { plugin } = await call("plugins.install", { digest: review.digest });
      close();
      navigate(pluginPath(plugin.id));
      toast(`${plugin.name} ${plugin.version} is installed.`);
    };
    return (
      <Form
        key="review"
        submit={review.replaces ? "Accept and update" : "Accept and install"}
        onSubmit={install}
        onCancel={close}
      >
        <Review review={review} />
      </Form>
    );
  }

  const inspect = async (text: (name: string) => string, data: FormData) => {
    reviewed.value = await call("plugins.inspect", { source: await sourceIn(text, data) });
  };
  return (
    <Form key={way.value} submit="Review" onSubmit={inspect} onCancel={close}>
      <p class="muted">You will see what it asks for before any of it runs.</p>
      <Segmented options={WAYS} value={way.value} onChange={(chosen) => (way.value = chosen)} />
      {way.value === "Upload" && (
        <Field label="Packed file" hint="The file that “pegboard plugin pack” makes.">
          <input type="file" name="file" required />
        </Field>
      )}
      {way.value === "Path" && (
        <Field label="Path" hint="A plugin's folder or packed file, on the machine that runs the gateway.">
          <input name="path" spellcheck={false} required />
        </Field>
      )}
      {way.value === "URL" && (
        <>
          <Field label="HTTPS address">
            <input type="url" name="url" placeholder="https://" required />
          </Field>
          <Field label="Digest" hint="As its author published it. A download with any other digest is refused.">
            <input name="digest" spellcheck={false} required />
          </Field>
        </>
      )}
    </Form>
  );
}
