// Generated from host/protocol by `cargo xtask bundle`. Do not edit.

/**
 * `chat.abort`, and `sessions.abort` with `key`. Without a run, it stops the one in progress and every subagent.
 */
export type Abort = { sessionKey?: string, agentId?: string, runId?: string, 
/**
 * Leaves the run alone if it has started meanwhile.
 */
queuedOnly?: boolean, };

/**
 * `board.origin.accept`: lets this session's websites load from an origin.
 */
export type AcceptOrigin = { sessionKey: string, origin: string, };

/**
 * `mcp.servers.add`. A server replaces one of the same name.
 */
export type AddMcpServers = { 
/**
 * Text of the form `{"mcpServers": {"name": {…}}}`.
 */
json: string, };

export type Admitted = { role: Role, scopes: Array<Scope>, method: string, deviceToken?: string, };

export type AgentCard = { key: string, title: string, role: AgentRole, column: CardColumn, 
/**
 * `running` also while it waits for its subagents.
 */
status: RunStatus, parentKey?: string, 
/**
 * Where the session came from, if it is not this gateway's own.
 */
source?: string, 
/**
 * Its beginning. `events.get` with `taskEvent` has all of it.
 */
task?: string, taskEvent?: number, 
/**
 * The schedule that gave it the task.
 */
jobId?: string, model?: string, startedAt: number, endedAt?: number, stalledSince?: number, error?: string, tokens: number, 
/**
 * In US dollars. Absent if any call had no price.
 */
cost?: number, plan: Array<PlanStep>, 
/**
 * The latest thing that it did or said.
 */
step?: string, 
/**
 * How many of its subagents have yet to report.
 */
waitingFor: number, 
/**
 * The session has since been deleted or reset.
 */
isGone: boolean, };

/**
 * `agents.cards`: those at work, then the latest to have ended.
 */
export type AgentCards = { cards: Array<AgentCard>, 
/**
 * Some that have ended were left out.
 */
hasMore: boolean, stallMinutes: number, };

/**
 * `agents.list`, and the event `agents.changed`.
 */
export type AgentList = { defaultId: string, mainKey: string, scope: string, agents: Array<AgentRow>, 
/**
 * The names that a session, a subagent or a schedule may give as its `model`.
 */
models: Array<string>, };

export type AgentModel = { primary: string, };

/**
 * Something on this machine that could be the agent. Sending its `change` accepts it.
 */
export type AgentOffer = { label: string, detail: string, change: SetupChange, };

export type AgentRole = "main" | "subagent" | "cron";

export type AgentRow = { id: string, ready: boolean, 
/**
 * Why it is not ready.
 */
problem?: string, model?: AgentModel, 
/**
 * The program, for an ACP agent.
 */
acp?: string, defaultPermissionMode: PermissionMode, };

/**
 * `agents.setup.get`. What is `fixed` comes from config.toml, and is changed there.
 */
export type AgentSetup = { models: Array<ModelRow>, agentModel?: string, agentProgram?: string, agentFixed: boolean, reviewer?: string, reviewerFixed: boolean, };

export type AgentUsage = { agentId: string, calls: number, input: number, output: number, cacheRead: number, cacheWrite: number, totalTokens: number, inputCost: number, outputCost: number, cacheReadCost: number, cacheWriteCost: number, totalCost: number, 
/**
 * `totalCost` in whole billionths of a dollar, which add up exactly.
 */
totalCostNanos: number, 
/**
 * Calls to a model with no price. Their cost is unknown, not zero.
 */
missingCostEntries: number, 
/**
 * Calls whose tokens are estimated, since they ended before the provider counted them.
 */
estimatedEntries: number, };

export type All = "all";

export type AllowedOrigin = { origin: string, inConfig: boolean, };

/**
 * `stream.origins.list`: the private origins that the browser may open.
 */
export type AllowedOrigins = { origins: Array<AllowedOrigin>, };

export type Approval = { id: string, sessionKey: string, 
/**
 * The credential that the agent came with.
 */
agent: string, tool: string, effect: Effect, args: JsonValue, deed?: Deed, expiresAt: number, };

export type ApprovalState = "approved" | "pending-approval" | "pending-reapproval" | "unapproved";

/**
 * `true` for archived sessions alone, or `"all"`.
 */
export type ArchivedFilter = boolean | All;

/**
 * A PNG, JPEG, GIF or WebP image: at most 4 a message, of 3.75 MiB each.
 */
export type Attachment = { mimeType: string, 
/**
 * Base64.
 */
content: string, };

export type AuditEntry = { id: number, at: number, 
/**
 * A subject and what befell it, such as `grant.allowed`.
 */
action: string, 
/**
 * The token's name, or that of the token that a browser or an agent acts for. Empty for a stranger.
 */
person: string, 
/**
 * The browser or agent that acted for the person.
 */
through?: string, sessionKey?: string, text: string, };

/**
 * Newest first.
 */
export type AuditPage = { entries: Array<AuditEntry>, hasMore: boolean, };

export type Author = { kind: AuthorKind, name: string, };

export type AuthorKind = "person" | "agent";

export type Block = { "type": "text", text: string, title?: string, } | { "type": "metrics", items: Array<Metric>, } | { "type": "table", columns: Array<string>, rows: Array<Array<string>>, title?: string, } | { "type": "chart", points: Array<Point>, style?: ChartStyle, title?: string, } | { "type": "links", items: Array<Link>, title?: string, };

/**
 * The event `board.changed`.
 */
export type BoardChanged = { sessionKey: string, revision: number, widget?: string, };

/**
 * The event `board.command`.
 */
export type BoardCommand = { sessionKey: string, agentId: string, command: ViewCommand, };

export type BoardFace = "chat" | "dashboard";

/**
 * It has no place for a grant, so none can travel.
 */
export type BoardFile = { format: string, version: number, title?: string, tabs: Array<FileTab>, 
/**
 * In the order that they have on their tabs.
 */
widgets: Array<FileWidget>, };

export type BoardOrder = "activity" | "title";

export type BoardPage = { boards: Array<BoardSummary>, totalCount: number, 
/**
 * Of all boards, whatever the search.
 */
authors: Array<string>, };

export type BoardPresentation = "split" | "expanded";

/**
 * `board.preview`. It holds no ticket.
 */
export type BoardPreview = { board: Snapshot, 
/**
 * By name, the HTML of the first tab's widgets that ask for nothing, as far as it fits.
 */
documents: { [key in string]: string }, };

/**
 * `board.get` and `board.history`
 */
export type BoardRef = { sessionKey: string, agentId?: string, };

export type BoardSummary = { session: Session, revision: number, tabCount: number, widgetCount: number, 
/**
 * The widget titles that have a word of the search.
 */
matches: Array<string>, };

export type CapPeriod = "daily" | "session";

export type CapStatus = { 
/**
 * Its key under `[usage]` in config.toml.
 */
name: string, period: CapPeriod, unit: CapUnit, limit: number, 
/**
 * So far today, for a daily cap.
 */
used?: number, };

export type CapUnit = "usd" | "tokens";

export type CardColumn = "running" | "stalled" | "completed" | "failed";

/**
 * `board.change`
 */
export type ChangeDetail = { differences: Array<Difference>, 
/**
 * Something of it still stands.
 */
canUndo: boolean, 
/**
 * The board is no longer as this change left it.
 */
canRestore: boolean, };

export type ChartStyle = "bar" | "line";

export type ChatDock = "left" | "right" | "bottom" | "hidden";

/**
 * The event `chat`. A delta's `message` holds all that has been said so far, thinking included.
 */
export type ChatEvent = { runId: string, sessionKey: string, agentId: string, seq: number, state: ChatState, 
/**
 * For `status`: words for a person, such as why it is waiting to retry.
 */
phase?: string, deltaText?: string, 
/**
 * What was streamed before is void.
 */
replace?: boolean, message?: Message, stopReason?: string, errorMessage?: string, };

export type ChatState = "status" | "delta" | "final" | "aborted" | "error";

export type Client = { id: string, mode: string, version: string, platform: string, displayName?: string, deviceFamily?: string, };

/**
 * Where one declared command stands at the second and third gates.
 */
export type CommandGates = { command: string, approved: boolean, allowed: boolean, 
/**
 * Names the first gate that stops it, and how to pass it.
 */
refusal?: string, };

/**
 * `plugins.configure`. Settings that are left out stay, and `null` clears one.
 */
export type ConfigurePlugin = { pluginId: string, values: { [key in string]: JsonValue }, };

/**
 * `connect`. Open to unknown fields and scopes, since clients describe themselves at length.
 */
export type Connect = { minProtocol: number, maxProtocol: number, client: Client, role?: Role, scopes?: Array<string>, caps?: Array<string>, commands?: Array<string>, auth?: Secrets, device?: DeviceProof, };

export type Content = { "kind": "html", html: string, } | { "kind": "plugin", pluginKind: string, props?: JsonValue, } | { "kind": "registered", contentKind: string, source: string, } | { "kind": "canvas-doc", docId: string, };

export type ContentKind = "html" | "plugin";

export type ContentOwner = "html" | "plugin" | "registered";

/**
 * In US dollars.
 */
export type Cost = { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, };

/**
 * `usage.cost`. Each of the three lists adds up to `totals`.
 */
export type CostReport = { updatedAt: number, days: number, 
/**
 * Every day of the range, oldest first.
 */
daily: Array<DayUsage>, byAgent: Array<AgentUsage>, byModel: Array<ModelUsage>, totals: UsageTotals, };

/**
 * `events.sessions`
 */
export type CountSessions = { 
/**
 * Only this one.
 */
key?: string, limit?: number, offset?: number, };

export type CountedSession = { session: Session, counts: EventCounts, };

/**
 * `events.sessions`, the most recently updated first.
 */
export type CountedSessions = { sessions: Array<CountedSession>, hasMore: boolean, 
/**
 * These two cover every session, whatever was asked for.
 */
sessionCount: number, totals: EventCounts, };

/**
 * `auth.link.create`
 */
export type CreateLink = { 
/**
 * The name of the token that it signs in as, if not the caller's own.
 */
token?: string, 
/**
 * Where the caller reaches the gateway. With it, the answer has a whole link.
 */
url?: string, };

/**
 * `sessions.create`
 */
export type CreateSession = { key?: string, agentId?: string, label?: string, displayName?: string, model?: string, permissionMode?: PermissionMode, parentSessionKey?: string, idempotencyKey?: string, 
/**
 * Sent to the new session at once.
 */
message?: string, };

/**
 * `tokens.create`. An agent's token always has the scope `operator.write` alone.
 */
export type CreateToken = { name: string, scopes?: Array<Scope>, agent?: boolean, };

export type DayUsage = { 
/**
 * `YYYY-MM-DD`
 */
date: string, calls: number, input: number, output: number, cacheRead: number, cacheWrite: number, totalTokens: number, inputCost: number, outputCost: number, cacheReadCost: number, cacheWriteCost: number, totalCost: number, 
/**
 * `totalCost` in whole billionths of a dollar, which add up exactly.
 */
totalCostNanos: number, 
/**
 * Calls to a model with no price. Their cost is unknown, not zero.
 */
missingCostEntries: number, 
/**
 * Calls whose tokens are estimated, since they ended before the provider counted them.
 */
estimatedEntries: number, };

/**
 * `board.widget.grant`
 */
export type DecideGrant = { sessionKey: string, agentId?: string, name: string, decision: Decision, revision: number, instanceId: string, };

/**
 * `inbox.decide`
 */
export type DecideItem = { id: string, decision: Decision, };

export type Decision = "granted" | "rejected";

/**
 * What a widget asks to reach.
 */
export type Declared = { netOrigins?: Array<string>, tools?: Array<string>, };

/**
 * What a call would do, in a form that a person can judge.
 */
export type Deed = { "type": "command", command: string, folder: string, } | { "type": "fetch", url: string, origin?: string, } | { "type": "edit", edits: Array<ProposedEdit>, } | { "type": "leave", plugin: string, key: string, text: string, };

/**
 * `sessions.delete`
 */
export type DeleteSession = { key: string, agentId?: string, deleteTranscript?: boolean, archivedOnly?: boolean, expectedSessionId?: string, };

/**
 * A result always appears in the job's session, and goes nowhere else.
 */
export type Delivery = { mode: DeliveryMode, };

export type DeliveryMode = "none" | "announce";

/**
 * `device.pair.remove`
 */
export type DeviceId = { deviceId: string, };

/**
 * `device.pair.list`
 */
export type DeviceList = { pending: Array<PairingRequest>, paired: Array<PairedDevice>, };

export type DeviceProof = { id: string, publicKey: string, signature: string, signedAt: number, nonce?: string, };

export type DeviceToken = { role: Role, scopes: Array<Scope>, createdAtMs: number, };

export type Difference = { kind: DifferenceKind, text: string, 
/**
 * The widget whose source differs, if one does.
 */
widget?: string, };

export type DifferenceKind = "added" | "removed" | "changed";

/**
 * The most that a tool or a widget kind does.
 */
export type Effect = "read" | "write" | "network" | "exec";

/**
 * `terminals.enable`
 */
export type EnableTerminals = { enabled: boolean, };

export type ErrorCode = "INVALID_REQUEST" | "NOT_PAIRED" | "UNAVAILABLE" | "FORBIDDEN";

/**
 * Since the last reset. Clearing events leaves the tokens and the cost.
 */
export type EventCounts = { messages: number, events: number, llmCalls: number, toolCalls: number, errors: number, tokens: number, 
/**
 * In US dollars, of the calls that had a price.
 */
cost: number, unpricedCalls: number, };

export type EventFilter = "all" | "llm" | "tools" | "errors";

/**
 * Oldest first.
 */
export type EventPage = { events: Array<FeedEvent>, 
/**
 * There are older ones, for `before` the first; or, when `after` was given, newer ones.
 */
hasMore: boolean, 
/**
 * Send it as `after` to get each later event exactly once.
 */
cursor: number, 
/**
 * In a search: about how many messages the index has yet to take in. They were not searched.
 */
unindexed?: number, };

/**
 * `events.get`
 */
export type EventRef = { id: number, };

export type EventType = "user_text" | "run_start" | "thinking" | "assistant_text" | "tool_start" | "tool_result" | "run_error";

/**
 * The event `events.changed`: there are new events, or an agent's card has changed.
 */
export type EventsChanged = { 
/**
 * The sessions that lost events to a reset, a clearing or their deletion.
 */
trimmed: Array<string>, };

/**
 * `events.clear`
 */
export type EventsCleared = { key: string, removed: number, counts: EventCounts, };

/**
 * `board.export`
 */
export type ExportBoard = { sessionKey: string, agentId?: string, 
/**
 * Include each widget's `localStorage`.
 */
withStorage?: boolean, };

export type Fault = { kind: FaultKind, message: string, 
/**
 * In the author's source.
 */
line?: number, 
/**
 * What did not load.
 */
url?: string, };

export type FaultKind = "error" | "blocked" | "hung";

/**
 * The reported faults again, with the lines that the gateway could find.
 */
export type FaultList = { faults: Array<Fault>, };

export type Features = { methods: Array<string>, events: Array<string>, };

/**
 * The event `board.feed.changed`. Without a subject, it is about all of them.
 */
export type FeedChanged = { feed: string, subject?: string, };

export type FeedEvent = { 
/**
 * Rises in the order in which events reached the gateway, and is never used again.
 */
id: number, type: EventType, sessionKey: string, 
/**
 * Where the session came from, if it is not this gateway's own.
 */
source?: string, ts: number, runId?: string, text?: string, origin?: MessageKind, 
/**
 * How the run or the subagent ended.
 */
status?: RunStatus, model?: string, usage?: Usage, toolName?: string, toolCallId?: string, 
/**
 * The call's arguments.
 */
input?: JsonValue, isError?: boolean, 
/**
 * As `data:` URLs. A list gives only `imageCount`.
 */
images?: Array<string>, imageCount?: number, 
/**
 * Long texts were cut short. `events.get` has them whole.
 */
isCut?: boolean, };

export type FileContent = { "type": "folder", entries: Array<FolderEntry>, hasMore: boolean, } | { "type": "text", text: string, bytes: number, isCut: boolean, } | { "type": "image", url: string, bytes: number, } | { "type": "other", bytes: number, };

/**
 * Changes to a file that followed one another, as one.
 */
export type FileEdit = { id: number, path: string, at: number, isNew: boolean, 
/**
 * Absent when the texts were too large to keep, or the old one was not text.
 */
before?: string, after?: string, };

/**
 * `files.edits`, the latest first.
 */
export type FileEdits = { edits: Array<FileEdit>, };

/**
 * The plugin that owns a widget. No other gets its content.
 */
export type FilePlugin = { id: string, kind: string, };

export type FileTab = { tabId: string, title: string, };

export type FileWidget = { name: string, tabId: string, title?: string, sizeW: number, sizeH: number, presentation?: Presentation, heightMode?: HeightMode, plugin?: FilePlugin, declared?: Declared, content: Content, 
/**
 * Its `localStorage`.
 */
storage?: { [key in string]: string }, };

/**
 * The event `files.changed`.
 */
export type FilesChanged = { sessionKey: string, };

/**
 * `board.find`
 */
export type FindByName = { search: string, };

export type FolderEntry = { name: string, isFolder: boolean, bytes: number, };

/**
 * `board.find`: the best few of each.
 */
export type FoundByName = { sessions: Array<Session>, widgets: Array<FoundWidget>, };

export type FoundWidget = { session: Session, name: string, title: string, tabId: string, };

export type GrantState = "none" | "pending" | "granted" | "rejected";

export type GrantedSource = { source: string, asks: Array<string>, };

export type HeightMode = "auto" | "fixed";

export type Hello = { "type": "Hello", protocol: number, server: Server, features: Features, snapshot: JsonValue, auth: Admitted, policy: Policy, pluginSurfaceUrls?: SurfaceUrls, };

/**
 * `board.history`, newest first.
 */
export type History = { sessionKey: string, revisions: Array<Revision>, };

/**
 * `board.import`: adds a file's tabs and widgets to a board, as one change.
 */
export type ImportBoard = { sessionKey: string, agentId?: string, board: JsonValue, 
/**
 * Leave out an invalid widget with a note, instead of refusing the file.
 */
skipInvalid?: boolean, };

export type ImportProgress = { readBytes: number, totalBytes: number, };

/**
 * The assistant message that is being written, and is not in the transcript yet.
 */
export type InFlight = { runId: string, text: string, thinking: string, startedAt: number, 
/**
 * The `seq` of the run's latest event.
 */
seq: number, phase?: string, };

/**
 * `inbox.list`, with what expires first. The event `inbox.changed` says to read it again.
 */
export type Inbox = { items: Array<InboxItem>, 
/**
 * More widgets wait, and are listed as these are decided.
 */
hasMore: boolean, };

export type InboxItem = { 
/**
 * Names exactly what was listed: a widget that is saved again gets another.
 */
id: string, sessionKey?: string, 
/**
 * When it counts as rejected. A widget waits, without running, for as long as it takes.
 */
expiresAt?: number, matter: Matter, };

/**
 * `plugins.inspect`
 */
export type InspectPlugin = { source: PluginSource, };

/**
 * `plugins.install`, after `plugins.inspect`.
 */
export type InstallPlugin = { digest: string, };

export type Job = { id: string, name: string, description?: string, enabled: boolean, agentId: string, createdAtMs: number, updatedAtMs: number, 
/**
 * Deletes a one-time job once its run has gone well.
 */
deleteAfterRun?: boolean, schedule: Schedule, 
/**
 * The schedule in words.
 */
scheduleText: string, 
/**
 * `isolated` for a session of its own, `main`, or `session:<key>`.
 */
sessionTarget: string, 
/**
 * Where it runs.
 */
sessionKey: string, 
/**
 * The most that its runs may do. Unset, that is up to the session.
 */
permissionMode?: PermissionMode, wakeMode: WakeMode, payload: JobPayload, state: JobState, };

export type JobAction = "added" | "updated" | "removed" | "started" | "finished";

/**
 * The event `cron`.
 */
export type JobEvent = { jobId: string, action: JobAction, job?: Job, status?: JobStatus, summary?: string, error?: string, };

/**
 * `cron.add`, which needs a name, a schedule and a payload; and the patch of `cron.update`, where
 * an absent field stays as it is.
 */
export type JobFields = { name?: string, description?: string, enabled?: boolean, agentId?: string, deleteAfterRun?: boolean, schedule?: Schedule, 
/**
 * As in a job, or `current` for the session in `sessionKey`.
 */
sessionTarget?: string, sessionKey?: string, permissionMode?: PermissionMode | null, wakeMode?: WakeMode, payload?: JobPayload, delivery?: Delivery, };

/**
 * `cron.list`, soonest first.
 */
export type JobPage = { jobs: Array<Job>, 
/**
 * The same for each page of one listing, unless the jobs changed in between.
 */
snapshotRevision: string, total: number, offset: number, limit: number, hasMore: boolean, nextOffset: number | null, };

export type JobPayload = { "kind": "agentTurn", message: string, model?: string, thinking?: string, timeoutSeconds?: number, } | { "kind": "systemEvent", text: string, };

/**
 * `cron.get` and `cron.remove`
 */
export type JobRef = { id: string, };

export type JobRun = { ts: number, jobId: string, action: JobAction, status: JobStatus, 
/**
 * How the run ended, if one started.
 */
runStatus?: RunStatus, trigger: JobTrigger, summary?: string, error?: string, runId?: string, runAtMs: number, durationMs: number, sessionKey?: string, };

/**
 * `cron.runs`, newest first.
 */
export type JobRunPage = { entries: Array<JobRun>, total: number, offset: number, limit: number, hasMore: boolean, nextOffset: number | null, };

/**
 * The answer to `cron.run`.
 */
export type JobStarted = { ok: boolean, enqueued?: boolean, runId?: string, ran?: boolean, 
/**
 * Why not: `not-due`, `disabled` or `already-running`.
 */
reason?: string, };

export type JobState = { nextRunAtMs?: number, runningAtMs?: number, runningRunId?: string, runningTrigger?: JobTrigger, lastRunAtMs?: number, lastRunStatus?: JobStatus, lastDurationMs?: number, lastError?: string, consecutiveErrors: number, };

export type JobStatus = "ok" | "error" | "skipped";

export type JobTrigger = "schedule" | "catch-up" | "person" | "agent" | "widget";

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeyInput = { 
/**
 * `move` for a key that repeats because it is held.
 */
phase: Phase, key: string, code: string, keyCode: number, 
/**
 * What it types.
 */
text?: string, modifiers: number, 
/**
 * An editing command such as `selectAll`, since shortcuts differ between systems.
 */
command?: string, };

export type Link = { label: string, url: string, detail?: string, };

/**
 * `audit.list`
 */
export type ListAudit = { 
/**
 * Only entries older than the one with this id.
 */
before?: number, limit?: number, 
/**
 * Only entries that hold this text.
 */
search?: string, };

/**
 * `board.list`
 */
export type ListBoards = { 
/**
 * Words, each of which must be in the session's name, its author or a widget's title.
 */
search?: string, author?: string, sort?: BoardOrder, limit?: number, offset?: number, };

/**
 * `agents.cards`
 */
export type ListCards = { excludeCron?: boolean, };

/**
 * `events.list`. With neither `before` nor `after`, it gives the newest.
 */
export type ListEvents = { 
/**
 * Unset, all sessions.
 */
sessionKey?: string, filter?: EventFilter, 
/**
 * Words that must all occur. It is text, with no operators.
 */
search?: string, before?: number, after?: number, limit?: number, 
/**
 * With `after`: how long to wait for an event when there is none yet.
 */
waitMs?: number, 
/**
 * Cuts each text at this many characters.
 */
maxChars?: number, };

/**
 * `cron.runs`, of one job or of all. Open, likewise.
 */
export type ListJobRuns = { id?: string, limit?: number, offset?: number, };

/**
 * `cron.list`. Open, because clients send display hints with it.
 */
export type ListJobs = { includeDisabled?: boolean, limit?: number, offset?: number, query?: string, agentId?: string, };

/**
 * `sessions.list` and `sessions.subscribe`. Open, because clients send display hints with it.
 */
export type ListSessions = { limit?: number, offset?: number, 
/**
 * An earlier page's `nextCursor`.
 */
cursor?: string, search?: string, label?: string, agentId?: string, spawnedBy?: string, activeMinutes?: number, pinned?: boolean, archived?: ArchivedFilter, hasBoard?: boolean, boardFace?: BoardFace, activeOnly?: boolean, excludeSubagents?: boolean, excludeCron?: boolean, createdBy?: string, };

export type LogLevel = "debug" | "info" | "warn" | "error";

export type LogLine = { seq: number, at: number, level: LogLevel, message: string, };

export type Matter = { "type": "call", approval: Approval, } | { "type": "grant", widget: string, title?: string, asks: Array<string>, } | { "type": "site", widget: string, url: string, origin: string, } | { "type": "pairing", request: PairingRequest, } | { "type": "node", request: NodeRequest, };

export type McpServer = { name: string, 
/**
 * Its command line, or its URL without the query.
 */
target: string, isRemote: boolean, 
/**
 * Such a one cannot be changed from the page.
 */
inConfig: boolean, 
/**
 * The names of its variables or headers. Their values are never shown.
 */
secrets: Array<string>, state: McpState, restarts: number, 
/**
 * Why it last ended.
 */
problem?: string, };

/**
 * `mcp.servers.list`
 */
export type McpServerList = { servers: Array<McpServer>, 
/**
 * Whether a running plugin has the `mcp` capability. No server runs otherwise.
 */
inUse: boolean, };

export type McpServerRef = { name: string, };

export type McpState = "idle" | "starting" | "ready" | "restarting" | "failed";

export type Message = { role: Speaker, content: Array<Part>, timestamp: number, provider?: string, model?: string, stopReason?: StopReason, usage?: Usage, toolCallId?: string, toolName?: string, isError?: boolean, details?: JsonValue, __openclaw: MessageMeta, };

/**
 * Where a message came from, when a person did not type it and a model did not say it.
 */
export type MessageKind = "reset" | "compaction" | "notices" | "widget" | "task" | "subagent" | "cron" | "preview" | "outcome";

export type MessageMeta = { id: string, 
/**
 * Rises through the session's life, resets included.
 */
seq: number, runId?: string, kind?: MessageKind, 
/**
 * The widget, session or job that it came from.
 */
source?: string, 
/**
 * How the run ended, for `subagent` and `outcome`.
 */
status?: RunStatus, firstKeptSeq?: number, };

export type Metric = { label: string, value: string, detail?: string, };

export type ModelApi = "openai" | "openai-responses" | "anthropic" | "gemini" | "ollama";

export type ModelForm = { api: ModelApi, baseUrl?: string, 
/**
 * Also its name. It replaces a saved model of that name.
 */
model: string, 
/**
 * Without one, a key that was saved for the same address is used.
 */
apiKey?: string, 
/**
 * Uses the key that the gateway's environment has for this address.
 */
useEnvironmentKey?: boolean, contextWindow?: number, price?: Price, };

export type ModelRow = { name: string, api: ModelApi, baseUrl: string, model: string, contextWindow: number, price?: Price, hasKey: boolean, apiKeyEnv?: string, fixed: boolean, };

export type ModelUsage = { provider: string, model: string, calls: number, input: number, output: number, cacheRead: number, cacheWrite: number, totalTokens: number, inputCost: number, outputCost: number, cacheReadCost: number, cacheWriteCost: number, totalCost: number, 
/**
 * `totalCost` in whole billionths of a dollar, which add up exactly.
 */
totalCostNanos: number, 
/**
 * Calls to a model with no price. Their cost is unknown, not zero.
 */
missingCostEntries: number, 
/**
 * Calls whose tokens are estimated, since they ended before the provider counted them.
 */
estimatedEntries: number, };

/**
 * `button` and `buttons` are as in the DOM. `modifiers` adds up Alt 1, Control 2, Meta 4 and Shift 8.
 */
export type MouseInput = { phase: Phase, x: number, y: number, button: number, buttons: number, clicks: number, modifiers: number, };

/**
 * The only time that a token's secret is shown.
 */
export type NewToken = { name: string, token: string, };

/**
 * `node.describe` and `node.pair.remove`
 */
export type NodeId = { nodeId: string, };

/**
 * `node.list`
 */
export type NodeList = { ts: number, nodes: Array<PairedNode>, };

/**
 * The event `node.pair.requested`.
 */
export type NodeRequest = { requestId: string, requiredApproveScopes: Array<Scope>, ts: number, nodeId: string, displayName?: string, platform: string, version: string, deviceFamily?: string, clientId: string, clientMode: string, caps: Array<string>, commands: Array<string>, };

/**
 * The event `session.notice`.
 */
export type Notice = { id: number, sessionKey: string, widget: string, kind: NoticeKind, 
/**
 * A prompt's words, or an event's payload as JSON.
 */
text: string, at: number, 
/**
 * An agent has been handed it.
 */
delivered: boolean, };

export type NoticeKind = "event" | "prompt";

/**
 * `sessions.notices`, oldest first.
 */
export type NoticeList = { notices: Array<Notice>, };

/**
 * One thing that a plugin adds.
 */
export type Offer = { 
/**
 * `kind`, `feed`, `action`, `tool`, `presenter`, `route` or `method`
 */
what: string, name: string, description?: string, };

/**
 * `agents.setup.discover`
 */
export type OfferList = { offers: Array<AgentOffer>, };

export type Op = { "kind": "tab_create", tabId: string, title: string, chatDock?: ChatDock, } | { "kind": "tab_update", tabId: string, title?: string, chatDock?: ChatDock, position?: number, } | { "kind": "tab_delete", tabId: string, } | { "kind": "tabs_reorder", tabIds: Array<string>, } | { "kind": "widget_move", name: string, tabId?: string, position?: number, after?: string, } | { "kind": "widget_resize", name: string, sizeW: number, sizeH: number, heightMode?: HeightMode, } | { "kind": "widget_rename", name: string, title: string, } | { "kind": "widget_remove", name: string, };

/**
 * `stream.open`, for a widget or else for the side panel of a kind.
 */
export type OpenStream = { sessionKey: string, widget?: string, panel?: string, };

/**
 * `terminals.open`. A credential has one terminal in a session, and gets it again while it runs.
 */
export type OpenTerminal = { sessionKey: string, size: TerminalSize, };

/**
 * `stream.origins.allow` and `stream.origins.revoke`
 */
export type OriginRef = { origin: string, };

export type PageDialog = { 
/**
 * `alert`, `confirm`, `prompt` or `beforeunload`.
 */
type: string, message: string, defaultPrompt: string, };

export type PairedDevice = { deviceId: string, publicKey: string, displayName?: string, platform: string, roles: Array<Role>, scopes: Array<Scope>, approvedAtMs: number, connected: boolean, tokens: Array<DeviceToken>, };

export type PairedNode = { gates: Array<CommandGates>, paired: boolean, connected: boolean, approvalState: ApprovalState, pendingRequestId?: string, pendingDeclaredCaps?: Array<string>, pendingDeclaredCommands?: Array<string>, createdAtMs: number, approvedAtMs?: number, connectedAtMs?: number, lastSeenAtMs: number, nodeId: string, displayName?: string, platform: string, version: string, deviceFamily?: string, clientId: string, clientMode: string, caps: Array<string>, commands: Array<string>, };

/**
 * `device.pair.approve` and `device.pair.reject`
 */
export type PairingId = { requestId: string, };

/**
 * The event `device.pair.requested`.
 */
export type PairingRequest = { requestId: string, deviceId: string, publicKey: string, displayName?: string, platform: string, clientId: string, clientMode: string, role: Role, roles: Array<Role>, scopes: Array<Scope>, silent: boolean, isRepair: boolean, ts: number, };

export type Part = { "type": "text", text: string, } | { "type": "thinking", thinking: string, signature?: string, } | { "type": "image", mimeType: string, data: string, } | { "type": "toolCall", id: string, name: string, arguments: JsonValue, signature?: string, } | { "type": "canvas", preview: Preview, };

/**
 * `sessions.patch`. An absent field stays as it is, and `null` clears one.
 */
export type PatchSession = { key: string, agentId?: string, expectedSessionId?: string, label?: string | null, icon?: string | null, color?: string | null, category?: string | null, model?: string | null, thinkingLevel?: string | null, pinned?: boolean, 
/**
 * Needs `expectedSessionId`.
 */
archived?: boolean, unread?: boolean, boardFace?: BoardFace, boardPresentation?: BoardPresentation | null, permissionMode?: PermissionMode | null, };

/**
 * From the least that an agent may do to the most.
 */
export type PermissionMode = "read-only" | "guarded" | "workspace" | "full";

export type Phase = "down" | "move" | "up";

/**
 * A tab of a session's board, or without one its chat.
 */
export type Place = { sessionKey: string, tabId?: string, };

export type Placement = { tabId?: string, size?: Size, after?: string, };

export type PlanStep = { text: string, status: StepStatus, };

export type Plugin = { id: string, name: string, version: string, description?: string, installed: boolean, enabled: boolean, state: PluginState, error?: string, origin: PluginOrigin, 
/**
 * The path, file name or URL that it came from.
 */
source?: string, digest: string, 
/**
 * The version that `plugins.rollback` would bring back.
 */
previousVersion?: string, 
/**
 * Each right that it holds, in plain words.
 */
permissions: Array<string>, offers: Array<Offer>, stats: PluginStats, };

/**
 * `plugins.show` and `plugins.configure`
 */
export type PluginDetail = { plugin: Plugin, settings: Array<Setting>, 
/**
 * What removing its data would delete.
 */
storedBytes: number, };

/**
 * `plugins.impact`: the widgets that a plugin draws, or that ask for its feeds or actions.
 */
export type PluginImpact = { widgets: number, boards: number, };

/**
 * `plugins.list`
 */
export type PluginList = { plugins: Array<Plugin>, diagnostics: Array<string>, mutationAllowed: boolean, generation: number, };

/**
 * `plugins.logs`, oldest first.
 */
export type PluginLog = { lines: Array<LogLine>, };

export type PluginOrigin = "bundled" | "installed";

/**
 * `plugins.show` and `plugins.rollback`
 */
export type PluginRef = { pluginId: string, };

/**
 * `plugins.inspect`: what a package asks for, read without running any of it.
 */
export type PluginReview = { id: string, name: string, version: string, description?: string, source: string, 
/**
 * Hand this to `plugins.install` to accept exactly these bytes.
 */
digest: string, permissions: Array<string>, replaces?: Replaced, 
/**
 * What is left under this id, which a new plugin would take over.
 */
inherits: Array<string>, };

/**
 * The answer to `plugins.setEnabled`, `plugins.install` and `plugins.rollback`.
 */
export type PluginSaved = { ok: boolean, plugin: Plugin, restartRequired: boolean, };

export type PluginSource = { "from": "path", path: string, } | { "from": "upload", name: string, base64: string, } | { "from": "url", url: string, digest: string, };

export type PluginState = "enabled" | "disabled" | "needs-setup" | "paused" | "error";

/**
 * Since the gateway started.
 */
export type PluginStats = { calls: number, errors: number, denials: number, 
/**
 * Over the latest calls.
 */
p50Ms?: number, p99Ms?: number, };

/**
 * The event `plugins.changed`.
 */
export type PluginsChanged = { generation: number, };

export type Point = { label: string, value: number, };

export type Policy = { maxPayload: number, maxBufferedBytes: number, tickIntervalMs: number, };

export type Presentation = "card" | "full-bleed" | "frameless";

/**
 * A widget shown in the chat. `chat.preview` gives its frame, and a put of `canvas-doc` content pins it.
 */
export type Preview = { viewId: string, title: string, 
/**
 * Set if the agent pinned it too.
 */
boardWidgetName?: string, };

/**
 * `chat.preview`
 */
export type PreviewFrame = { title: string, frameUrl: string, 
/**
 * This and the fields below are for a preview that hosts someone else's app.
 */
viewTicket?: string, grantState?: GrantState, asks?: Array<string>, };

/**
 * `chat.preview`
 */
export type PreviewRef = { docId: string, };

/**
 * `cron.preview`
 */
export type PreviewSchedule = { schedule: Schedule, };

/**
 * US dollars for a million tokens.
 */
export type Price = { input: number, output: number, cache_read?: number, cache_write?: number, };

export type ProposedEdit = { path: string, before: string, after: string, };

/**
 * `board.widget.put`
 */
export type PutWidget = { sessionKey: string, agentId?: string, name: string, content: Content, title?: string, presentation?: Presentation, heightMode?: HeightMode, placement?: Placement, declared?: Declared, 
/**
 * Present when `name` was made from the title: a widget with another title then keeps that name.
 */
generatedIdentity?: JsonValue, };

export type QueueMode = "followup" | "collect" | "steer" | "interrupt";

/**
 * A message that waits behind a run. `chat.abort` with its `runId` withdraws it.
 */
export type Queued = { runId: string, message: Message, };

/**
 * `board.data.read`
 */
export type ReadFeed = { ticket: string, bindingId: string, params?: JsonValue, };

/**
 * `files.read`
 */
export type ReadFile = { sessionKey: string, 
/**
 * Within the workspace of the session's agent. Unset, the workspace itself.
 */
path?: string, };

/**
 * `plugins.logs`
 */
export type ReadLog = { pluginId: string, 
/**
 * Only lines with a greater `seq`.
 */
after?: number, };

/**
 * `board.widget.source`
 */
export type ReadSource = { sessionKey: string, agentId?: string, name: string, 
/**
 * As it was at this revision of the board.
 */
revision?: number, };

/**
 * `terminals.read`, which waits up to 25 seconds for output.
 */
export type ReadTerminal = { id: string, 
/**
 * How many bytes the reader has dealt with.
 */
from: number, };

/**
 * `chat.history`
 */
export type ReadTranscript = { sessionKey: string, agentId?: string, limit?: number, 
/**
 * Skips this many of the newest.
 */
offset?: number, 
/**
 * Only messages with a lower `seq`.
 */
before?: number, cursor?: string, maxChars?: number, };

/**
 * `usage.cost` and `sessions.usage`. Open, because clients send display hints with it.
 */
export type ReadUsage = { 
/**
 * Up to and including `endDate`, or today. 30 unless given.
 */
days?: number, startDate?: string, endDate?: string, 
/**
 * For `sessions.usage`: this session and each of its subagents, a row each.
 */
key?: string, agentId?: string, limit?: number, };

/**
 * `plugins.remove`. Its widgets stay on their boards either way.
 */
export type RemovePlugin = { pluginId: string, deleteData?: boolean, };

/**
 * `node.rename`
 */
export type RenameNode = { nodeId: string, displayName: string, };

/**
 * The installed version, and how the rights differ from it.
 */
export type Replaced = { version: string, digest: string, source?: string, added: Array<string>, removed: Array<string>, };

export type Report = { blocks: Array<Block>, };

/**
 * `board.widget.report`: a viewer has loaded the document, and this has gone wrong so far.
 */
export type ReportFaults = { ticket: string, faults: Array<Fault>, };

/**
 * `sessions.reset`
 */
export type ResetSession = { key: string, agentId?: string, reason?: string, };

/**
 * `terminals.resize`
 */
export type ResizeTerminal = { id: string, size: TerminalSize, };

export type Revision = { revision: number, author: Author, at: number, summary: string, };

/**
 * `board.change` and `board.restore`
 */
export type RevisionRef = { sessionKey: string, agentId?: string, revision: number, };

/**
 * `tokens.revoke`
 */
export type RevokeToken = { name: string, };

export type Role = "operator" | "node";

/**
 * `board.action`
 */
export type RunAction = { ticket: string, action: string, jobId?: string, params?: JsonValue, };

/**
 * `cron.run`, forced unless the mode says otherwise.
 */
export type RunJob = { id: string, mode?: RunMode, };

export type RunMode = "due" | "force" | "if-enabled";

export type RunStatus = "queued" | "running" | "done" | "failed" | "killed" | "timeout" | "interrupted";

/**
 * `board.storage.get`
 */
export type Saved = { revision: number, items: { [key in string]: string }, 
/**
 * The latest writers, each with the last `seq` that `items` holds.
 */
writers: Array<[string, number]>, };

export type Schedule = { "kind": "at", at: string, } | { "kind": "every", everyMs: number, anchorMs?: number, } | { "kind": "cron", expr: string, tz?: string, };

/**
 * `cron.preview`
 */
export type SchedulePreview = { text: string, nextRunsAtMs: Array<number>, };

export type Scope = "operator.admin" | "operator.read" | "operator.write" | "operator.approvals" | "operator.pairing" | "operator.sessions.read" | "operator.sessions.write";

export type Secrets = { token?: string, password?: string, deviceToken?: string, bootstrapToken?: string, };

/**
 * `chat.send`, and `sessions.send` with `key`. Open, because clients add delivery hints.
 */
export type SendMessage = { sessionKey: string, agentId?: string, message: string, 
/**
 * Becomes the run's id, so that sending again runs nothing twice.
 */
idempotencyKey?: string, thinking?: string, attachments?: Array<Attachment>, timeoutMs?: number, queueMode?: QueueMode, };

/**
 * `board.prompt.send`. Without the `prompt` grant, a person must have `confirmed` the text.
 */
export type SendPrompt = { ticket: string, text: string, confirmed?: boolean, };

/**
 * The answer to `chat.send`: `started`, `queued`, or for a repeated key `in_flight` or `ok`.
 */
export type Sent = { runId: string, status: string, };

export type Server = { version: string, connId: string, 
/**
 * Differs after a restart, which voids every ticket.
 */
bootId: string, };

export type Session = { key: string, sessionId: string, agentId: string, 
/**
 * The attached or imported OpenClaw that it belongs to.
 */
source?: string, kind: string, isMain?: boolean, createdAt: number, 
/**
 * The name of the token that made it.
 */
createdBy?: string, updatedAt: number, label?: string, displayName?: string, icon?: string, color?: string, category?: string, pinned: boolean, pinnedAt?: number, archived: boolean, archivedAt?: number, unread?: boolean, hasBoard?: boolean, boardFace?: BoardFace, boardPresentation?: BoardPresentation, 
/**
 * The session's own mode, or else the gateway's default.
 */
permissionMode: PermissionMode, model?: string, thinkingLevel?: string, parentSessionKey?: string, 
/**
 * Counts resets.
 */
lifecycleRevision?: number, 
/**
 * `subagent` or `cron`
 */
classification?: string, 
/**
 * Of the latest run to have started.
 */
status?: RunStatus, hasActiveRun?: boolean, activeRunIds?: Array<string>, queuedRuns?: number, startedAt?: number, endedAt?: number, runtimeMs?: number, lastRunId?: string, lastRunError?: string, abortedLastRun?: boolean, 
/**
 * The time of the run's last activity, once it has been silent for too long.
 */
stalledSince?: number, spawnedBy?: string, spawnDepth?: number, 
/**
 * The subagents that are still at work.
 */
childSessions?: Array<string>, hasActiveSubagentRun?: boolean, 
/**
 * Since the last reset.
 */
inputTokens?: number, outputTokens?: number, 
/**
 * The size of the latest prompt.
 */
totalTokens?: number, 
/**
 * Of the calls since the last reset that had a price.
 */
estimatedCostUsd?: number, };

/**
 * The event `sessions.changed`. The row's fields are repeated at the top level; `delete` has no row.
 */
export type SessionChanged = { sessionKey: string, 
/**
 * `create`, `patch`, `board`, `reset` or `delete`
 */
reason: string, ts: number, session?: Session, };

/**
 * The event `session.message`. Those who subscribed to the key hear tool results and system messages too.
 */
export type SessionMessage = { sessionKey: string, agentId: string, message: Message, messageId: string, messageSeq: number, runId?: string, 
/**
 * With a message that used tokens: the row, which counts them.
 */
session?: Session, };

export type SessionPage = { ts: number, count: number, totalCount: number, limitApplied: number, nextOffset: number | null, nextCursor?: string, hasMore: boolean, sessions: Array<Session>, };

/**
 * `sessions.describe` and `sessions.notices`
 */
export type SessionRef = { key: string, agentId?: string, };

/**
 * The answer to `sessions.create`, `sessions.patch` and `sessions.reset`.
 */
export type SessionSaved = { ok: boolean, key: string, sessionId: string, entry: Session, runStarted?: boolean, runId?: string, };

export type SessionUsage = { key: string, label?: string, deleted: boolean, usage: UsageTotals, };

/**
 * `sessions.usage`, dearest first. `totals` includes the sessions past the limit.
 */
export type SessionsUsage = { updatedAt: number, startDate: string, endDate: string, sessions: Array<SessionUsage>, totalCount: number, totals: UsageTotals, };

/**
 * `plugins.setEnabled`
 */
export type SetEnabled = { pluginId: string, enabled: boolean, };

/**
 * `agents.stall.set`
 */
export type SetStall = { 
/**
 * Unset, it goes back to what config.toml says.
 */
minutes?: number, };

export type Setting = { key: string, type: SettingType, label: string, description?: string, required: boolean, choices?: Array<JsonValue>, default?: JsonValue, 
/**
 * The operator's value. A secret's is never sent.
 */
value?: JsonValue, isSet: boolean, };

export type SettingType = "string" | "integer" | "number" | "boolean" | "secret";

/**
 * `agents.setup.change`. A model or a program is tested before it is saved.
 */
export type SetupChange = { "action": "saveModel", form: ModelForm, asAgent: boolean, } | { "action": "removeModel", name: string, } | { "action": "useModel", name: string, } | { "action": "useAcp", command: Array<string>, } | { "action": "useReviewer", name?: string, };

/**
 * `files.share`
 */
export type ShareFile = { 
/**
 * Relative to the agent's workspace, or else the full path of a file in any agent's.
 */
path: string, 
/**
 * Unset, the default agent.
 */
agentId?: string, 
/**
 * Ten minutes unless given, and a day at most.
 */
expiresInSeconds?: number, };

/**
 * Opening either link uses up both.
 */
export type SharedFile = { url: string, viewUrl: string, filename: string, expiresAt: number, };

/**
 * Which `localStorage` a document has. It needs no ticket, so that a page can still save what a widget wrote
 * after the widget has been replaced or the gateway has restarted.
 */
export type Shelf = { sessionKey: string, 
/**
 * Tells the session from an earlier one with the same key.
 */
board: number, born: number, 
/**
 * What code with a grant stores is kept from code without one.
 */
granted: boolean, };

/**
 * The body of `POST /auth/sign-in`.
 */
export type SignIn = { code: string, };

/**
 * `auth.link.create`: a code that signs one browser in, once.
 */
export type SignInCode = { code: string, expiresAt: number, 
/**
 * At the proxy's address if there is one, and otherwise at the `url` that was given.
 */
link?: string, 
/**
 * The link as a QR code in SVG, unless it is on loopback, where no phone could follow it.
 */
qr?: string, };

export type SignedIn = { token: string, 
/**
 * No browser that may change the main session has signed in before.
 */
first: boolean, };

export type Size = "sm" | "md" | "lg" | "xl" | "full";

export type Snapshot = { sessionKey: string, revision: number, tabs: Array<Tab>, 
/**
 * In the order of their tabs, then of their positions.
 */
widgets: Array<Widget>, 
/**
 * In the answer to a put.
 */
resolvedWidgetName?: string, 
/**
 * What a put repaired, or what an undo or an import did.
 */
notes?: Array<string>, };

export type Source = { 
/**
 * Its sessions' keys are `agent:<agentId>@<name>:<rest>`.
 */
name: string, state: SourceState, 
/**
 * What is wrong, and what to do about it.
 */
problem?: string, url?: string, 
/**
 * The folder that was last imported.
 */
folder?: string, importedAt?: number, };

/**
 * `sources.list`
 */
export type SourceList = { sources: Array<Source>, importing?: ImportProgress, };

/**
 * `sources.detach`
 */
export type SourceRef = { name: string, };

export type SourceState = "connecting" | "syncing" | "connected" | "offline" | "pairing" | "refused" | "detached";

export type Speaker = "user" | "assistant" | "toolResult" | "system";

export type StepStatus = "pending" | "in-progress" | "completed";

export type StopReason = "stop" | "toolUse" | "length" | "error" | "aborted";

/**
 * The event `board.storage.changed`.
 */
export type StorageChanged = { shelf: Shelf, revision: number, writer: string, seq: number, };

/**
 * What a document starts with.
 */
export type StorageSeed = { shelf: Shelf, revision: number, items: { [key in string]: string }, };

export type StreamButton = { id: string, label: string, };

export type StreamInput = { "type": "drawn" } | { "type": "mouse" } & MouseInput | { "type": "wheel", x: number, y: number, deltaX: number, deltaY: number, modifiers: number, } | { "type": "touch", phase: Phase, points: Array<TouchPoint>, } | { "type": "key" } & KeyInput | { "type": "text", text: string, } | { "type": "compose", text: string, } | { "type": "copy" } | { "type": "resize" } & Viewport | { "type": "navigate", url: string, } | { "type": "back" } | { "type": "forward" } | { "type": "reload" } | { "type": "stop-loading" } | { "type": "close-popup" } | { "type": "answer", accept: boolean, text?: string, } | { "type": "button", id: string, };

export type StreamNews = { "type": "state", state: StreamState, } | { "type": "tab" } | { "type": "notice", text: string, } | { "type": "copied", text: string, };

export type StreamOpened = { 
/**
 * A WebSocket's path, good once and for 30 seconds.
 */
path: string, };

export type StreamPage = { url: string, title: string, loading: boolean, isPopup: boolean, canGoBack: boolean, canGoForward: boolean, viewport: Viewport, dialog?: PageDialog, failure?: string, 
/**
 * Private origins that the page asked for.
 */
blocked: Array<string>, };

export type StreamPanel = { kind: string, label: string, };

/**
 * `stream.panels`
 */
export type StreamPanels = { panels: Array<StreamPanel>, };

export type StreamState = { 
/**
 * Without a page, `title` and `text` say why there is none.
 */
page?: StreamPage, title?: string, text?: string, label?: string, buttons: Array<StreamButton>, 
/**
 * Opening the stream again is worth a try.
 */
failed: boolean, mayAct: boolean, mayAllow: boolean, };

/**
 * Put in front of a hosted document's path, each opens it.
 */
export type SurfaceUrls = { canvas: string, };

export type Tab = { tabId: string, title: string, position: number, chatDock: ChatDock, };

export type TerminalOpened = { id: string, folder: string, 
/**
 * How many bytes a reader has been given before.
 */
seen: number, };

export type TerminalOutput = { 
/**
 * Base64. It may end within a character.
 */
data: string, 
/**
 * The next read's `from`.
 */
next: number, 
/**
 * Why it ended, once there is no more to read.
 */
ending?: string, };

/**
 * `terminals.close`
 */
export type TerminalRef = { id: string, };

export type TerminalSize = { rows: number, cols: number, };

/**
 * `terminals.status`
 */
export type TerminalSwitch = { enabled: boolean, 
/**
 * config.toml decides, and `terminals.enable` is refused.
 */
inConfig: boolean, };

/**
 * `board.prompt.authorize`, which answers `{confirmationRequired}`.
 */
export type TicketRef = { ticket: string, };

export type Token = { name: string, kind: TokenKind, scopes: Array<Scope>, createdAt: number, 
/**
 * Whom it acts for, if not its own name. A browser acts for the token that made its link.
 */
person?: string, };

export type TokenKind = "operator" | "agent" | "browser";

/**
 * `tokens.list`
 */
export type TokenList = { tokens: Array<Token>, 
/**
 * The name of the token that asked.
 */
current: string, };

export type TouchPoint = { id: number, x: number, y: number, };

/**
 * `chat.history`, oldest first.
 */
export type Transcript = { sessionKey: string, sessionId?: string, messages: Array<Message>, 
/**
 * There are older ones; or, after a `cursor`, newer ones.
 */
hasMore: boolean, totalMessages: number, 
/**
 * Send it as `cursor` to get only what is newer.
 */
deltaCursor: string, sessionInfo?: Session, inFlightRun?: InFlight, queued: Array<Queued>, };

/**
 * `board.undo`. With no revision, it takes the caller's latest change, or else anyone's.
 */
export type UndoChange = { sessionKey: string, agentId?: string, revision?: number, };

/**
 * `board.update`
 */
export type UpdateBoard = { sessionKey: string, agentId?: string, ops: Array<Op>, };

/**
 * `cron.update`
 */
export type UpdateJob = { id: string, patch: JobFields, };

/**
 * The tokens of one model call. `input` leaves out what was read from or written to the cache.
 */
export type Usage = { input: number, output: number, cacheRead: number, cacheWrite: number, totalTokens: number, 
/**
 * Absent when the model has no price.
 */
cost?: Cost, };

/**
 * `usage.status`
 */
export type UsageStatus = { updatedAt: number, 
/**
 * The quotas that providers report. Pegboard asks for none.
 */
providers: Array<JsonValue>, 
/**
 * Where days begin and end.
 */
timeZone: string, today: DayUsage, caps: Array<CapStatus>, };

/**
 * Costs are in US dollars, and leave out the calls counted in `missingCostEntries`.
 */
export type UsageTotals = { calls: number, input: number, output: number, cacheRead: number, cacheWrite: number, totalTokens: number, inputCost: number, outputCost: number, cacheReadCost: number, cacheWriteCost: number, totalCost: number, 
/**
 * `totalCost` in whole billionths of a dollar, which add up exactly.
 */
totalCostNanos: number, 
/**
 * Calls to a model with no price. Their cost is unknown, not zero.
 */
missingCostEntries: number, 
/**
 * Calls whose tokens are estimated, since they ended before the provider counted them.
 */
estimatedEntries: number, };

/**
 * How a widget is drawn, when it is not a sandboxed document at `frameUrl`.
 */
export type View = { "type": "report", report?: Report, } | { "type": "site", url: string, origin: string, accepted: boolean, } | { "type": "stream", url?: string, awaits?: string, } | { "type": "unavailable", pluginId: string, reason: string, };

export type ViewCommand = { "kind": "focus_tab", tabId: string, } | { "kind": "set_chat_dock", dock: ChatDock, };

/**
 * `board.viewing`: all that this connection has on screen.
 */
export type Viewing = { places: Array<Place>, };

export type Viewport = { width: number, height: number, };

/**
 * There is no heartbeat, so both start the run at once.
 */
export type WakeMode = "now" | "next-heartbeat";

export type Widget = { name: string, tabId: string, title?: string, position: number, sizeW: number, sizeH: number, revision: number, instanceId: string, contentKind: ContentKind, contentOwner: ContentOwner, registeredContentKind?: string, pluginKind?: string, kindLabel?: string, props?: JsonValue, presentation?: Presentation, 
/**
 * A document's height follows its content unless this is `fixed`.
 */
heightMode?: HeightMode, grantState: GrantState, 
/**
 * It hosts someone else's app, which runs without its reach until that is granted.
 */
embeds?: boolean, 
/**
 * Why the session's mode rejected the request.
 */
grantReason?: string, 
/**
 * A person took its grant back, and may give it again.
 */
revoked?: boolean, 
/**
 * The origin of its website, once that may load.
 */
acceptedOrigin?: string, declared?: Declared, declaredSummary?: Array<string>, 
/**
 * Each thing asked for, in plain words.
 */
asks?: Array<string>, view?: View, 
/**
 * This and the fields below come only from `board.get`, and only when the widget may run.
 */
frameUrl?: string, viewTicket?: string, viewTicketTtlMs?: number, 
/**
 * Changes when the same content would be drawn differently, as after its plugin is updated.
 */
viewGeneration?: string, };

/**
 * `board.event`: a ticket, or else a session and a widget.
 */
export type WidgetEvent = { ticket?: string, sessionKey?: string, agentId?: string, widget?: string, payload: JsonValue, };

/**
 * `board.widget.message`: from a document to the plugin that owns its kind.
 */
export type WidgetMessage = { ticket: string, message: JsonValue, };

/**
 * `board.widget.duplicate` and `board.widget.revoke`
 */
export type WidgetRef = { sessionKey: string, agentId?: string, name: string, };

export type WidgetSource = { 
/**
 * HTML, a kind's source, or props as indented JSON.
 */
source: string, 
/**
 * For a widget that is not granted now: its latest version in the history that was.
 */
lastGranted?: GrantedSource, };

export type WireError = { code: ErrorCode, message: string, details?: JsonValue, retryable?: boolean, retryAfterMs?: number, };

/**
 * `board.storage.write`. A null value removes its key.
 */
export type WriteStorage = { shelf: Shelf, 
/**
 * One load of one document. A `seq` that it has already reached changes nothing.
 */
writer: string, seq: number, changes: { [key in string]: string | null }, };

/**
 * `terminals.write`
 */
export type WriteTerminal = { id: string, text: string, };
