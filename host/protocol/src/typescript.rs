//! The web app's copy of the wire types.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::{
    access, board, board_requests as requests, cards, chat, connect, cron, devices, events, files, gallery,
    inbox, mcp, models, nodes, notices, plugins, sessions, sources, usage, widgets,
};
use crate::{board_file, board_history};

use crate::{audit, stream, terminals};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.by_name.insert(T::ident(&self.config), text).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// One TypeScript module with the types that the web app sends and reads, and all that they refer to.
pub fn module() -> String {
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    macro_rules! declare {
        ($($module:ident: $($name:ident)*;)*) => { $($(all.visit::<$module::$name>();)*)* };
    }
    all.visit::<crate::Error>();
    declare! {
        gallery: ListBoards BoardPage BoardPreview FindByName FoundByName;
        access: CreateToken RevokeToken NewToken TokenList SignIn SignedIn CreateLink SignInCode;
        audit: ListAudit AuditPage;
        board: Snapshot History BoardChanged BoardCommand FeedChanged;
        requests: BoardRef UpdateBoard PutWidget DecideGrant AcceptOrigin WidgetEvent TicketRef SendPrompt
            ReadFeed RunAction WidgetMessage;
        cards: AgentCards ListCards SetStall;
        events: ListEvents EventPage EventRef CountSessions CountedSessions EventsChanged EventsCleared;
        chat: SendMessage Sent Abort ReadTranscript Transcript ChatEvent SessionMessage PreviewRef PreviewFrame;
        board_file: BoardFile ExportBoard ImportBoard;
        board_history: UndoChange RevisionRef WidgetRef ReadSource ChangeDetail WidgetSource;
        connect: Connect Hello;
        cron: JobPage JobRunPage JobStarted JobEvent SchedulePreview ListJobs ListJobRuns JobRef UpdateJob RunJob PreviewSchedule;
        files: ReadFile FileContent ShareFile SharedFile FileEdits FilesChanged;
        inbox: Inbox DecideItem;
        mcp: McpServerList AddMcpServers McpServerRef;
        models: AgentList AgentSetup OfferList;
        nodes: NodeList NodeId RenameNode;
        devices: DeviceList DeviceId PairingId;
        notices: NoticeList;
        plugins: PluginImpact PluginList PluginDetail PluginSaved PluginReview PluginLog PluginsChanged PluginRef SetEnabled
            InspectPlugin InstallPlugin RemovePlugin ConfigurePlugin ReadLog;
        sessions: SessionPage SessionSaved SessionChanged ListSessions SessionRef CreateSession PatchSession
            ResetSession DeleteSession;
        sources: SourceList SourceRef;
        stream: OpenStream StreamOpened StreamPanels OriginRef AllowedOrigins StreamNews StreamInput;
        terminals: EnableTerminals OpenTerminal ReadTerminal WriteTerminal ResizeTerminal TerminalRef TerminalSwitch
            TerminalOpened TerminalOutput;
        widgets: WriteStorage Saved StorageSeed StorageChanged ReportFaults FaultList Viewing;
        usage: CostReport SessionsUsage UsageStatus ReadUsage;
    }
    let declarations: Vec<_> = all.by_name.into_values().collect();
    format!(
        "// Generated from host/protocol by `cargo xtask bundle`. Do not edit.\n\n{}",
        declarations.join("\n")
    )
}
