import { after, before } from "node:test";
import { Panel } from "./panel.mjs";
import { Screen } from "./screen.mjs";
import { StandIn } from "./stand-in.mjs";

/** For one file's tests: `{screen, gateway, panel}`, with the panel connected to a stand-in. */
export function stage() {
  const it = {
    connect: () => it.panel.start(["--gateway", it.gateway.url], { PEGBOARD_TOKEN: "secret" }).says(/ready to show/),
  };
  before(async () => {
    [it.screen, it.gateway] = await Promise.all([Screen.start(), StandIn.start()]);
    it.panel = new Panel(it.screen);
    await it.connect();
  });
  after(async () => {
    await it.panel.stop();
    it.gateway.stop();
    await it.screen.stop();
  });
  return it;
}
