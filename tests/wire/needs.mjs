// The scope that each method needs. A new one fails access.test.mjs until it is here.
export const NEEDS = {
  any: "auth.signOut auth.link.void node.invoke.result node.event node.pluginSurface.refresh",
  "sessions.read": `agents.list sessions.list sessions.describe sessions.subscribe sessions.notices chat.history
    chat.preview sessions.messages.subscribe sessions.messages.unsubscribe board.get board.history board.change board.export board.widget.source board.data.read
    stream.open stream.panels board.list board.find board.preview board.prompt.authorize board.storage.get plugins.list tools.catalog auth.link.create
    events.list events.get events.sessions agents.cards`,
  "sessions.write": `sessions.create sessions.patch sessions.delete chat.send chat.abort sessions.send sessions.abort
    agent.wait board.update board.undo board.redo board.restore board.import board.widget.duplicate board.widget.put board.action board.widget.message board.event board.prompt.send
    board.storage.write board.viewing board.widget.report board.widget.fix
    files.edits tools.invoke`,
  read: `node.list node.describe plugin.surface.refresh
    health status
    sources.list cron.list cron.get cron.status cron.runs cron.preview usage.cost usage.status sessions.usage`,
  write: `node.invoke files.read files.share`,
  approvals:
    "chat.preview.grant chat.preview.revoke board.widget.grant board.widget.revoke board.origin.accept approvals.list approvals.resolve inbox.list inbox.decide",
  pairing: `node.rename node.pair.list node.pair.approve node.pair.reject node.pair.remove
    device.pair.list device.pair.approve device.pair.reject device.pair.remove device.token.rotate
    device.token.revoke`,
  admin: `system.dropCaches sessions.reset plugins.show plugins.impact plugins.logs plugins.setEnabled plugins.configure plugins.inspect plugins.install
    plugins.rollback plugins.remove tokens.list tokens.create tokens.revoke audit.list
    mcp.servers.list mcp.servers.logs mcp.servers.add mcp.servers.remove mcp.servers.restart
    stream.origins.list stream.origins.allow stream.origins.revoke
    terminals.status terminals.enable terminals.open terminals.read terminals.write terminals.resize terminals.close
    cron.add cron.update cron.remove cron.run sources.attach sources.detach sources.import
    events.clear agents.stall.set agents.setup.get agents.setup.discover agents.setup.change`,
};
