import "./files.css";
import { FileDiff } from "lucide";
import type { ViewProps } from "../layout/views";
import { Diff } from "../ui/Diff";
import { Disclosure } from "../ui/Disclosure";
import { Placeholder } from "../ui/Placeholder";
import { Problem } from "../ui/Problem";
import { Time } from "../ui/Time";
import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import type { FileEdit } from "../wire/types";

const OPEN_AT_FIRST = 5;

/** What the session's agent has done to files. */
export function ReviewView({ sessionKey }: ViewProps) {
  const { data, error } = useLive(
    () => call("files.edits", { key: sessionKey }),
    (refresh) => [on("files.changed", (event) => event.sessionKey === sessionKey && refresh())],
  );
  const edits = data.value?.edits;
  return (
    <section class="files" aria-label="Review">
      <div class="files-body" aria-busy={!edits && !error.value}>
        <Problem message={error.value} />
        {edits?.length === 0 && (
          <Placeholder
            icon={FileDiff}
            title="No edits yet"
            text="When this session's agent writes or edits a file here, you see what changed."
          />
        )}
        {edits?.map((edit, index) => (
          <Edit key={`${edit.id} ${edit.path}`} of={edit} startsOpen={index < OPEN_AT_FIRST} />
        ))}
      </div>
    </section>
  );
}

function Edit({ of: { path, at, isNew, before, after }, startsOpen }: { of: FileEdit; startsOpen: boolean }) {
  const label = (
    <>
      <span class="truncate">{path}</span>
      {isNew && (
        <span class="badge" data-tone="ok">
          New
        </span>
      )}
      <span class="grow" />
      <Time at={at} />
    </>
  );
  return (
    <Disclosure label={label} startsOpen={startsOpen}>
      {before === undefined || after === undefined ? (
        <p class="muted">No comparison: the file is too large, or was not text before.</p>
      ) : (
        <Diff before={before} after={after} label={`Changes to ${path}`} />
      )}
    </Disclosure>
  );
}
