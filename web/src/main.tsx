import "./ui/base.css";
import { render } from "preact";
import { App } from "./app/App";
import { currentPath } from "./app/base";
import { resumeSignIn } from "./auth/credential";
import { followPanels } from "./stream/panels";

if (currentPath() === "/picture") {
  Object.assign(window, { exchange: async (given: never) => (await import("./picture/picture")).exchange(given) });
} else {
  resumeSignIn();
  followPanels();
  render(<App />, document.body);
}
