//! The table of operations. Each line gives a method's name, the scope that it needs and its code,
//! and is the only way to reach that code.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use pegboard_core::answers::to_json;
use pegboard_protocol::access::*;
use pegboard_protocol::approvals::*;
use pegboard_protocol::audit::{AuditPage, ListAudit};
use pegboard_protocol::board::{History, Snapshot};
use pegboard_protocol::board_file::{BoardFile, ExportBoard, ImportBoard};
use pegboard_protocol::board_history::*;
use pegboard_protocol::board_requests::*;
use pegboard_protocol::cards::{AgentCards, ListCards, SetStall};
use pegboard_protocol::chat::*;
use pegboard_protocol::cron::*;
use pegboard_protocol::devices::*;
use pegboard_protocol::events::*;
use pegboard_protocol::files::*;
use pegboard_protocol::gallery::*;
use pegboard_protocol::inbox::*;
use pegboard_protocol::mcp::*;
use pegboard_protocol::models::{AgentList, AgentSetup, OfferList, SetupChange};
use pegboard_protocol::nodes::*;
use pegboard_protocol::notices::NoticeList;
use pegboard_protocol::plugins::*;
use pegboard_protocol::sessions::*;
use pegboard_protocol::sources::*;
use pegboard_protocol::status::Status;
use pegboard_protocol::stream::{AllowedOrigins, OpenStream, OriginRef, StreamOpened, StreamPanels};
use pegboard_protocol::terminals::*;
use pegboard_protocol::usage::*;
use pegboard_protocol::widgets::{FaultList, ReportFaults, Saved, Shelf, Viewing, WriteStorage};
use pegboard_protocol::{Nothing, Result, parse};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::access::{devices, sign_in, tokens};
use crate::board::{self, bridge, notices};
use crate::mission::{cards, events};
use crate::nodes;
use crate::runs::{chat, previews};
use crate::stream;
use crate::terminals;
use crate::{Caller, Ops, approvals, cron, files, inbox, models, plugins, sessions, system, usage};

type Json = Box<RawValue>;

macro_rules! operations {
    ($($method:literal $scope:ident $name:ident($params:ty) -> $output:ty = $code:path;)*) => {
        impl Ops {
            $(pub async fn $name(self: &Arc<Self>, caller: &Caller, params: $params) -> Result<$output> {
                needs!(caller, $scope)?;
                confine!($scope, self, caller, params);
                $code(self, caller, params).await
            })*

            /// The core's methods, then those of the running plugins.
            pub fn methods(&self) -> Vec<String> {
                let core = [$($method),*].map(String::from);
                core.into_iter().chain(self.registry().methods().map(|method| method.name.clone())).collect()
            }

            /// Calls a method by name, with its parameters and its result as JSON.
            /// Boxed here, it compiles with this crate's settings, and a feed can be a method that a method calls.
            pub fn call<'a>(
                self: &'a Arc<Self>,
                caller: &'a Caller,
                method: &'a str,
                params: &'a str,
            ) -> BoxFuture<'a, Result<String>> {
                match method {
                    $($method => Box::pin(async move {
                        needs!(caller, $scope)?;
                        let params: $params = parse(params).map_err(|error| error.at(concat!("invalid ", $method, " params")))?;
                        confine!($scope, self, caller, params);
                        let output: $output = $code(self, caller, params).await?;
                        Ok(to_json(&output))
                    }),)*
                    _ => Box::pin(plugins::answer_method(self, caller, method, params)),
                }
            }
        }
    };
}

macro_rules! needs {
    ($caller:ident, Any) => {
        $caller.require(None)
    };
    ($caller:ident, Node) => {
        $caller.require_role(pegboard_protocol::connect::Role::Node)
    };
    ($caller:ident, $scope:ident) => {
        $caller.require(Scope::$scope)
    };
}

/// A method that the narrow scopes open compiles only once its parameters say what they are about.
macro_rules! confine {
    (OwnRead, $ops:ident, $caller:ident, $params:ident) => {
        $ops.confine($caller, Scope::OwnRead, &$params)?
    };
    (OwnWrite, $ops:ident, $caller:ident, $params:ident) => {
        $ops.confine($caller, Scope::OwnWrite, &$params)?
    };
    ($($broad:tt)*) => {};
}

operations! {
    "health"                 Read      health(Value) -> Value = system::health;
    "status"                 Read      status(Value) -> Status = system::status;
    "system.dropCaches"      Admin     drop_caches(Nothing) -> Value = system::drop_caches;
    "agents.list"            OwnRead   list_agents(Nothing) -> AgentList = models::list_agents;
    "agents.setup.get"       Admin     agent_setup(Nothing) -> AgentSetup = models::setup;
    "agents.setup.discover"  Admin     discover_agents(Nothing) -> OfferList = models::discover;
    "agents.setup.change"    Admin     change_agent_setup(SetupChange) -> AgentSetup = models::change;

    "sessions.list"          OwnRead   list_sessions(ListSessions) -> SessionPage = sessions::list;
    "sessions.describe"      OwnRead   describe_session(SessionRef) -> Value = sessions::describe;
    "sessions.subscribe"     OwnRead   subscribe_sessions(Value) -> Value = sessions::subscribe;
    "sessions.notices"       OwnRead   list_notices(SessionRef) -> NoticeList = notices::list;
    "sessions.create"        OwnWrite  create_session(CreateSession) -> SessionSaved = sessions::create;
    "sessions.patch"         OwnWrite  patch_session(PatchSession) -> SessionSaved = sessions::patch;
    "sessions.reset"         Admin     reset_session(ResetSession) -> SessionSaved = sessions::reset;
    "sessions.delete"        OwnWrite  delete_session(DeleteSession) -> SessionDeleted = sessions::delete;

    "chat.history"           OwnRead   read_transcript(ReadTranscript) -> Transcript = chat::history;
    "chat.preview"           OwnRead   open_preview(PreviewRef) -> PreviewFrame = previews::open;
    "chat.preview.grant"     Approvals grant_preview(PreviewRef) -> PreviewFrame = crate::runs::live_previews::grant;
    "chat.preview.revoke"    Approvals revoke_preview(PreviewRef) -> PreviewFrame = crate::runs::live_previews::revoke;
    "chat.send"              OwnWrite  send_chat(SendMessage) -> Sent = chat::send;
    "chat.abort"             OwnWrite  abort_chat(Abort) -> Value = chat::abort;
    "sessions.send"          OwnWrite  send_to_session(SendMessage) -> Sent = chat::send_to_existing;
    "sessions.abort"         OwnWrite  abort_session(Abort) -> Value = chat::abort;
    "agent.wait"             OwnWrite  await_run(AwaitRun) -> Value = chat::wait;
    "sessions.messages.subscribe"   OwnRead follow_session(SessionRef) -> Value = chat::subscribe;
    "sessions.messages.unsubscribe" OwnRead unfollow_session(SessionRef) -> Value = chat::unsubscribe;

    "events.list"            OwnRead   list_events(ListEvents) -> EventPage = events::list;
    "events.get"             OwnRead   get_event(EventRef) -> FeedEvent = events::get;
    "events.sessions"        OwnRead   count_sessions(CountSessions) -> CountedSessions = events::count;
    "events.clear"           Admin     clear_events(SessionRef) -> EventsCleared = events::clear;
    "agents.cards"           OwnRead   list_cards(ListCards) -> AgentCards = cards::list;
    "agents.stall.set"       Admin     set_stall(SetStall) -> Value = cards::set_stall;

    "board.get"              OwnRead   get_board(BoardRef) -> Snapshot = board::get;
    "board.list"             OwnRead   list_boards(ListBoards) -> BoardPage = crate::gallery::list;
    "board.find"             OwnRead   find_by_name(FindByName) -> FoundByName = crate::gallery::find;
    "board.preview"          OwnRead   preview_board(BoardRef) -> BoardPreview = crate::gallery::preview;
    "board.history"          OwnRead   board_history(BoardRef) -> History = board::history::list;
    "board.change"           OwnRead   board_change(RevisionRef) -> ChangeDetail = board::history::detail;
    "board.undo"             OwnWrite  undo_change(UndoChange) -> Snapshot = board::history::undo;
    "board.redo"             OwnWrite  redo_change(BoardRef) -> Snapshot = board::history::redo;
    "board.restore"          OwnWrite  restore_board(RevisionRef) -> Snapshot = board::history::restore;
    "board.export"           OwnRead   export_board(ExportBoard) -> BoardFile = board::export::export;
    "board.import"           OwnWrite  import_board(ImportBoard) -> Snapshot = board::import::import;
    "board.widget.source"    OwnRead   widget_source(ReadSource) -> WidgetSource = board::history::source;
    "board.widget.duplicate" OwnWrite  duplicate_widget(WidgetRef) -> Snapshot = board::widgets::duplicate;
    "board.widget.revoke"    Approvals revoke_grant(WidgetRef) -> Snapshot = board::widgets::revoke;
    "board.update"           OwnWrite  update_board(UpdateBoard) -> Snapshot = board::update;
    "board.widget.put"       OwnWrite  put_widget(PutWidget) -> Snapshot = board::put::put;
    "board.widget.grant"     Approvals decide_grant(DecideGrant) -> Snapshot = board::decide_grant;
    "board.origin.accept"    Approvals accept_origin(AcceptOrigin) -> Snapshot = board::accept_origin;
    "board.data.read"        OwnRead   read_feed(ReadFeed) -> Json = bridge::read_feed;
    "board.action"           OwnWrite  run_action(RunAction) -> Json = bridge::run_action;
    "board.widget.message"   OwnWrite  message_plugin(WidgetMessage) -> Json = bridge::message;
    "board.event"            OwnWrite  note_event(WidgetEvent) -> Value = notices::event;
    "board.prompt.authorize" OwnRead   authorize_prompt(TicketRef) -> Value = notices::authorize_prompt;
    "board.prompt.send"      OwnWrite  send_prompt(SendPrompt) -> Value = notices::send_prompt;
    "board.storage.get"      OwnRead   read_storage(Shelf) -> Saved = board::storage::get;
    "board.storage.write"    OwnWrite  write_storage(WriteStorage) -> Value = board::storage::write;
    "board.viewing"          OwnWrite  note_viewing(Viewing) -> Value = board::faults::viewing;
    "board.widget.report"    OwnWrite  report_faults(ReportFaults) -> FaultList = board::faults::report;
    "board.widget.fix"       OwnWrite  ask_to_fix(TicketRef) -> Value = board::faults::ask_to_fix;

    "files.read"             Write     read_file(ReadFile) -> FileContent = files::content::read;
    "files.share"            Write     share_file(ShareFile) -> SharedFile = files::shares::create;
    "files.edits"            OwnWrite  list_file_edits(SessionRef) -> FileEdits = files::edits::list;

    "terminals.status"       Admin     terminal_status(Nothing) -> TerminalSwitch = terminals::status;
    "terminals.enable"       Admin     enable_terminals(EnableTerminals) -> TerminalSwitch = terminals::enable;
    "terminals.open"         Admin     open_terminal(OpenTerminal) -> TerminalOpened = terminals::open;
    "terminals.read"         Admin     read_terminal(ReadTerminal) -> TerminalOutput = terminals::read;
    "terminals.write"        Admin     write_terminal(WriteTerminal) -> Nothing = terminals::write;
    "terminals.resize"       Admin     resize_terminal(ResizeTerminal) -> Nothing = terminals::resize;
    "terminals.close"        Admin     close_terminal(TerminalRef) -> Nothing = terminals::close;

    "stream.open"            OwnRead   open_stream(OpenStream) -> StreamOpened = stream::open;
    "stream.panels"          OwnRead   stream_panels(Nothing) -> StreamPanels = stream::panels;
    "stream.origins.list"    Admin     list_private_origins(Nothing) -> AllowedOrigins = stream::origins;
    "stream.origins.allow"   Admin     allow_private_origin(OriginRef) -> AllowedOrigins = stream::allow;
    "stream.origins.revoke"  Admin     revoke_private_origin(OriginRef) -> AllowedOrigins = stream::revoke;

    "approvals.list"         Approvals list_approvals(Nothing) -> ApprovalList = approvals::list;
    "approvals.resolve"      Approvals resolve_approval(ResolveApproval) -> Value = approvals::resolve;
    "inbox.list"             Approvals list_inbox(Nothing) -> Inbox = inbox::list;
    "inbox.decide"           Approvals decide_item(DecideItem) -> Value = inbox::decide;

    "cron.list"              Read      cron_list(ListJobs) -> JobPage = cron::list;
    "cron.get"               Read      cron_get(JobRef) -> Job = cron::get;
    "cron.status"            Read      cron_status(Value) -> CronStatus = cron::status;
    "cron.runs"              Read      cron_runs(ListJobRuns) -> JobRunPage = cron::history;
    "cron.preview"           Read      cron_preview(PreviewSchedule) -> SchedulePreview = cron::preview;
    "cron.add"               Admin     cron_add(JobFields) -> Job = cron::add;
    "cron.update"            Admin     cron_update(UpdateJob) -> Job = cron::update;
    "cron.remove"            Admin     cron_remove(JobRef) -> Value = cron::remove;
    "cron.run"               Admin     cron_run(RunJob) -> JobStarted = cron::run;

    "usage.cost"             Read      usage_cost(ReadUsage) -> CostReport = usage::cost;
    "usage.status"           Read      usage_status(Value) -> UsageStatus = usage::status;
    "sessions.usage"         Read      sessions_usage(ReadUsage) -> SessionsUsage = usage::by_session;

    "plugins.list"           OwnRead   list_plugins(Nothing) -> PluginList = plugins::list;
    "plugins.show"           Admin     show_plugin(PluginRef) -> PluginDetail = plugins::show;
    "plugins.impact"         Admin     plugin_impact(PluginRef) -> PluginImpact = plugins::impact;
    "plugins.logs"           Admin     plugin_logs(ReadLog) -> PluginLog = plugins::logs;
    "plugins.setEnabled"     Admin     set_plugin_enabled(SetEnabled) -> PluginSaved = plugins::set_enabled;
    "plugins.configure"      Admin     configure_plugin(ConfigurePlugin) -> PluginDetail = plugins::configure;
    "plugins.inspect"        Admin     inspect_plugin(InspectPlugin) -> PluginReview = plugins::inspect;
    "plugins.install"        Admin     install_plugin(InstallPlugin) -> PluginSaved = plugins::install;
    "plugins.rollback"       Admin     roll_back_plugin(PluginRef) -> PluginSaved = plugins::rollback;
    "plugins.remove"         Admin     remove_plugin(RemovePlugin) -> Value = plugins::remove;

    "mcp.servers.list"       Admin     list_mcp_servers(Nothing) -> McpServerList = crate::mcp_servers::list;
    "mcp.servers.logs"       Admin     mcp_server_logs(McpServerRef) -> PluginLog = crate::mcp_servers::logs;
    "mcp.servers.add"        Admin     add_mcp_servers(AddMcpServers) -> McpServerList = crate::mcp_servers::add;
    "mcp.servers.remove"     Admin     remove_mcp_server(McpServerRef) -> McpServerList = crate::mcp_servers::remove;
    "mcp.servers.restart"    Admin     restart_mcp_server(McpServerRef) -> McpServerList = crate::mcp_servers::restart;

    "sources.list"           Read      list_sources(Nothing) -> SourceList = crate::sources::list;
    "sources.attach"         Admin     attach_source(AttachSource) -> Source = crate::sources::attach;
    "sources.detach"         Admin     detach_source(SourceRef) -> Source = crate::sources::detach;
    "sources.import"         Admin     import_source(ImportSource) -> ImportReport = crate::sources::import;

    "tokens.list"            Admin     list_tokens(Nothing) -> TokenList = tokens::list;
    "tokens.create"          Admin     create_token(CreateToken) -> NewToken = tokens::create;
    "tokens.revoke"          Admin     revoke_token(RevokeToken) -> Value = tokens::revoke;
    "audit.list"             Admin     list_audit(ListAudit) -> AuditPage = crate::audit::list;
    "auth.link.create"       OwnRead   create_sign_in_code(CreateLink) -> SignInCode = sign_in::create_code;
    "auth.link.void"         Any       void_sign_in_code(SignIn) -> Value = sign_in::void_code;
    "auth.signOut"           Any       sign_out(Nothing) -> Value = sign_in::sign_out;

    "node.list"              Read      list_nodes(Nothing) -> NodeList = nodes::list;
    "node.describe"          Read      describe_node(NodeId) -> NodeDescription = nodes::describe;
    "node.invoke"            Write     invoke_node(InvokeNode) -> Value = nodes::calls::invoke;
    "node.rename"            Pairing   rename_node(RenameNode) -> RenameNode = nodes::rename;
    "node.pair.list"         Pairing   list_node_pairings(Nothing) -> NodePairings = nodes::approval::list;
    "node.pair.approve"      Pairing   approve_node(PairingId) -> Value = nodes::approval::approve;
    "node.pair.reject"       Pairing   reject_node(PairingId) -> Value = nodes::approval::reject;
    "node.pair.remove"       Pairing   remove_node(NodeId) -> NodeId = nodes::approval::remove;
    "node.invoke.result"     Node      answer_as_node(NodeResult) -> Value = nodes::calls::result;
    "node.event"             Node      note_node_event(NodeEvent) -> Value = nodes::event;
    "node.pluginSurface.refresh" Node  refresh_node_surface(RefreshSurface) -> Value = nodes::documents::refresh;
    "plugin.surface.refresh" Read      refresh_surface(RefreshSurface) -> Value = nodes::documents::refresh;

    "device.pair.list"       Pairing   list_devices(Nothing) -> DeviceList = devices::list;
    "device.pair.approve"    Pairing   approve_device(PairingId) -> Value = devices::approve;
    "device.pair.reject"     Pairing   reject_device(PairingId) -> Value = devices::reject;
    "device.pair.remove"     Pairing   remove_device(DeviceId) -> Value = devices::remove;
    "device.token.rotate"    Pairing   rotate_device_token(DeviceRole) -> Value = devices::rotate_token;
    "device.token.revoke"    Pairing   revoke_device_token(DeviceRole) -> Value = devices::revoke_token;
}
