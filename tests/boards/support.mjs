// A session's board, as the tests of undo, grants and files drive it.
import { after, before } from "node:test";
import { decide, html, put, tool } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";

export const HEALTH = { declared: { tools: ["health"] } };

/** Call once at the top of a file. */
export function useGateway() {
  const shared = {
    async board(mode) {
      return boardOf(shared.gateway, await shared.gateway.session(mode));
    },
  };
  before(async () => {
    shared.gateway = await Gateway.start();
  });
  after(() => shared.gateway?.stop());
  return shared;
}

function boardOf(gateway, key) {
  const call = (method, params) => gateway.call(`board.${method}`, { sessionKey: key, ...params });
  const board = {
    key,
    call,
    put: (name, source = name, extra) =>
      put(gateway, key, name, typeof source === "string" ? html(source) : source, extra),
    update: (...ops) => call("update", { ops }),
    remove: (name) => board.update({ kind: "widget_remove", name }),
    widget: (name) => gateway.widget(key, name),
    state: async (name) => (await board.widget(name)).grantState,
    source: async (name) => (await call("widget.source", { name })).source,
    names: async () => (await call("get")).widgets.map(({ name }) => name),
    decide: async (name, decision) => decide(gateway, key, await board.widget(name), decision),
    agent: (action, args) => tool(gateway, key, "dashboard", { action, ...args }),
    show: (name, code) => tool(gateway, key, "show_widget", { name, title: name, widget_code: code, pin: true }),
    /** All that undo must bring back. */
    async contents() {
      const { tabs, widgets } = await call("export");
      const fixed = (widget) => ({ ...widget, heightMode: widget.heightMode ?? "auto" });
      return { tabs, widgets: widgets.map(fixed) };
    },
  };
  return board;
}
