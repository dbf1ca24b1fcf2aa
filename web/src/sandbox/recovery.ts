// Widgets share a browser process, and a new frame would join the stuck one. So every hung frame must go before any
// comes back.

/** Long enough for the browser to end a process that has no frames left. */
const PROCESS_EXIT_MS = 1500;

/** Long enough for every frame of the process to have been found hung. */
const GATHERING_MS = 1500;

/** The widgets' clock counts whole milliseconds, so the page's own breaks a tie. */
export interface Turn {
  since: number;
  heardAt: number;
}

interface Stuck {
  /** When its document took the process's one thread, if it has not let go. */
  turn: Turn | undefined;
  /** Takes the frame away for good, as the one at fault. */
  blame(): void;
  drop(): void;
  reload(): void;
}

const stuck = new Set<Stuck>();
let verdict: number | undefined;

/** Returns a function that forgets the frame. */
export function noteHung(frame: Stuck) {
  stuck.add(frame);
  clearTimeout(verdict);
  verdict = setTimeout(stopCulprit, GATHERING_MS);
  return () => void stuck.delete(frame);
}

/** The last to take the thread still has it. If none says so, the person decides. */
function stopCulprit() {
  const busy = [...stuck].flatMap((frame) => (frame.turn ? { frame, ...frame.turn } : []));
  const culprit = busy.sort((a, b) => b.since - a.since || b.heardAt - a.heardAt)[0]?.frame;
  if (!culprit) return;
  stuck.delete(culprit);
  culprit.blame();
  restartHung();
}

/** Restarts the hung frames, once `first` is done. */
export async function restartHung(first?: Promise<void>) {
  const frames = [...stuck];
  stuck.clear();
  for (const frame of frames) frame.drop();
  await first;
  setTimeout(() => {
    for (const frame of frames) frame.reload();
  }, PROCESS_EXIT_MS);
}

const MOST_RELOADS = 5;
const RELOAD_WINDOW_MS = 10_000;

/** Kept here, since each reload gets a new frame. */
let reloads: { path: string | undefined; at: number }[] = [];

/** Notes that the document at `url` reloaded itself, and says whether that was once too often. */
export function reloadsInLoop(url: string) {
  const [path] = url.split("?");
  const now = performance.now();
  reloads = [...reloads.filter(({ at }) => now - at < RELOAD_WINDOW_MS), { path, at: now }];
  return reloads.filter((reload) => reload.path === path).length > MOST_RELOADS;
}
