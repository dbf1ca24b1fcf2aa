// An app's requests to its server, which the plugin checks. A strip says when the server is slow or was away.
import type { Fields } from "./types";

interface Answer {
  result?: Fields;
  outage?: string;
  restarts: number;
  problem?: string;
}

/** The page takes 16 requests at once from a widget, and some apps send more. */
const AT_ONCE = 6;
/** A busy server looks like a hung one until its timeout, so until then the person is only told. */
const SLOW_MS = 5_000;
const SLOW = "This app’s MCP server is not answering. Still waiting…";
const NO_ACCESS = "This app has no access to its server until a person allows it.";

const strip = document.createElement("button");
strip.id = "outage";
strip.title = "Dismiss";
strip.hidden = true;
strip.ariaLive = "polite";
strip.onclick = () => (strip.hidden = true);
document.body.append(strip);

let restarts: number | undefined;
let underWay = 0;
let overdue = 0;
const waiting: (() => void)[] = [];

async function send(message: Fields) {
  while (underWay >= AT_ONCE) await new Promise<void>((wake) => waiting.push(wake));
  underWay++;
  let isOverdue = false;
  const timer = setTimeout(() => {
    isOverdue = true;
    if (overdue++ === 0) say(SLOW);
  }, SLOW_MS);
  try {
    return (await openclaw.plugin.send(message)) as Answer;
  } finally {
    clearTimeout(timer);
    if (isOverdue && --overdue === 0 && strip.textContent === SLOW) say(undefined);
    underWay--;
    waiting.shift()?.();
  }
}

function say(words: string | undefined) {
  strip.textContent = words ?? "";
  strip.hidden = !words;
}

export function serverFor(isGranted: boolean) {
  let wasAway = false;
  return async (method: string, params: Fields) => {
    if (!isGranted) throw new Error(NO_ACCESS);
    const answer = await send({ method, params });
    if (answer.outage) {
      wasAway = true;
      say(answer.outage);
      throw new Error(answer.outage);
    }
    if (answer.restarts > (restarts ?? answer.restarts)) say(`${answer.problem} It has been replaced.`);
    else if (wasAway) say(undefined);
    [restarts, wasAway] = [answer.restarts, false];
    return answer.result;
  };
}

export type Server = ReturnType<typeof serverFor>;
