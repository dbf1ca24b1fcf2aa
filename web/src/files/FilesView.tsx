import "./files.css";
import { useSignal } from "@preact/signals";
import { ChevronRight, File, FileQuestion, Folder, FolderOpen, RefreshCw } from "lucide";
import { Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { ViewProps } from "../layout/views";
import { Button, IconButton } from "../ui/Button";
import { Source } from "../ui/Diff";
import { Icon } from "../ui/Icon";
import { Placeholder } from "../ui/Placeholder";
import { Problem } from "../ui/Problem";
import { call, on } from "../wire/connection";
import { together, useLive } from "../wire/live";
import type { FileContent } from "../wire/types";
import { FileActions } from "./FileActions";

/** The workspace of the session's agent. */
export function FilesView({ sessionKey, shown }: ViewProps) {
  const steps = useSignal<string[]>([]);
  const trail = useRef<HTMLElement>(null);
  const live = useLive(async () => {
    const path = steps.peek().join("/");
    return { path, content: await call("files.read", { sessionKey, path }) };
  });
  useEffect(() => {
    if (!shown) return;
    live.refresh();
    // A command may have changed files too, which only the end of its run tells.
    const refreshOwn = (event: { sessionKey: string }) => event.sessionKey === sessionKey && live.refresh();
    return together(on("files.changed", refreshOwn), on("sessions.changed", refreshOwn));
  }, [shown]);
  const go = (to: string[]) => {
    steps.value = to;
    live.refresh();
    // The button that was pressed is about to go.
    trail.current?.focus();
  };

  const path = steps.value.join("/");
  const content = live.data.value?.path === path && !live.error.value ? live.data.value.content : undefined;
  return (
    <section class="files" aria-label="Files">
      <header class="row">
        <nav ref={trail} class="trail grow" aria-label="Folders" tabIndex={-1}>
          {["Workspace", ...steps.value].map((name, depth) => (
            <Fragment key={depth}>
              {depth > 0 && <Icon of={ChevronRight} />}
              <Button
                class="quiet"
                aria-current={depth === steps.value.length ? "location" : undefined}
                onClick={() => go(steps.value.slice(0, depth))}
              >
                <span class="truncate">{name}</span>
              </Button>
            </Fragment>
          ))}
        </nav>
        {content && content.type !== "folder" && <FileActions sessionKey={sessionKey} path={path} />}
        <IconButton icon={RefreshCw} label="Refresh" onClick={live.refresh} />
      </header>
      <div class="files-body" aria-busy={!content && !live.error.value}>
        <Problem message={live.error.value} />
        {content && <Content of={content} path={path} onOpen={(name) => go([...steps.value, name])} />}
      </div>
    </section>
  );
}

function Content({ of, path, onOpen }: { of: FileContent; path: string; onOpen(name: string): void }) {
  switch (of.type) {
    case "text":
      return (
        <>
          {of.isCut && <p class="muted">This is the beginning of {size(of.bytes)}. Download it to see the rest.</p>}
          <Source text={of.text} label={path} />
        </>
      );
    case "image":
      return <img src={of.url} alt={path} />;
    case "other":
      return (
        <Placeholder icon={FileQuestion} title="No preview" text={`Download it to open it (${size(of.bytes)}).`} />
      );
    case "folder":
      if (of.entries.length === 0) {
        return <Placeholder icon={FolderOpen} title="No files here" text="What the agent writes appears here." />;
      }
      return (
        <>
          <ul>
            {of.entries.map(({ name, isFolder, bytes }) => (
              <li key={name}>
                <Button class="quiet file-row" icon={isFolder ? Folder : File} onClick={() => onOpen(name)}>
                  <span class="grow truncate">{name}</span>
                  {!isFolder && <small class="muted">{size(bytes)}</small>}
                </Button>
              </li>
            ))}
          </ul>
          {of.hasMore && <p class="muted">These are the first {of.entries.length.toLocaleString()}.</p>}
        </>
      );
  }
}

function size(bytes: number) {
  const units = ["B", "kB", "MB", "GB"];
  const step = Math.min(Math.floor(Math.log10(bytes || 1) / 3), units.length - 1);
  return `${(bytes / 1000 ** step).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${units[step]}`;
}
