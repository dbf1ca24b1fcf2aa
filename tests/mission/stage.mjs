// What the tests of mission control share: a gateway whose agent does as its message says.
import { after, before } from "node:test";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

export const using = (name, args) => ({ tools: [{ name, args }] });
export const spawning = (...tasks) => ({ tools: tasks.map((args) => ({ name: "sessions_spawn", args })) });

/** Call once at the top of a file. A call to its model costs $2 for each million tokens in, and $10 out. */
export function setStage(config = "") {
  const plays = new Map();
  const stage = {
    /** Returns the message. Whichever session is then sent it gets these replies, one for each model call. */
    play(message, ...replies) {
      plays.set(message, replies);
      return message;
    },
    async chat(label, permissionMode = "full") {
      const { key } = await stage.gateway.call("sessions.create", { label, permissionMode });
      return new Conversation(stage.gateway, key);
    },
    call: (method, params) => stage.gateway.call(method, params),
  };
  before(async () => {
    stage.model = await Model.start({ settings: "price = { input = 2, output = 10 }" });
    stage.model.respond = ({ messages }) => {
      const asked = messages.findLastIndex(({ role }) => role === "user");
      const step = messages.slice(asked).filter(({ role }) => role === "assistant").length;
      return plays.get(messages[asked].text)?.[step] ?? "Noted.";
    };
    const unpriced = stage.model.table("unpriced", { settings: "" });
    stage.gateway = await Gateway.start({ config: unpriced + stage.model.config + config });
  });
  after(() => Promise.all([stage.gateway?.stop(), stage.model?.stop()]));
  return stage;
}
