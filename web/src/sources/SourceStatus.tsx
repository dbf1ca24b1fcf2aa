import { STATES, useSources } from "./sources";

/** How current what a page shows of each attached OpenClaw is. */
export function SourceStatus() {
  const attached = useSources().data.value?.sources.filter(({ state }) => state !== "detached");
  return (
    <>
      {attached?.map(({ name, state, problem }) => (
        <span key={name} role="status" class="badge" data-tone={STATES[state].tone} title={problem}>
          {name} · {STATES[state].word}
        </span>
      ))}
    </>
  );
}
