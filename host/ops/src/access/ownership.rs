//! Keeps a caller with only `operator.sessions.*` to the sessions that it made.

use pegboard_core::chat::{previews, runs};
use pegboard_core::session::{self, Record, SessionKey};
use pegboard_protocol::access::{CreateLink, Scope};
use pegboard_protocol::board_file::{ExportBoard, ImportBoard};
use pegboard_protocol::board_history::{ReadSource, RevisionRef, UndoChange, WidgetRef};
use pegboard_protocol::board_requests::*;
use pegboard_protocol::cards::ListCards;
use pegboard_protocol::chat::*;
use pegboard_protocol::events::{CountSessions, EventRef, ListEvents};
use pegboard_protocol::gallery::{FindByName, ListBoards};
use pegboard_protocol::sessions::*;
use pegboard_protocol::stream::OpenStream;
use pegboard_protocol::widgets::{ReportFaults, Shelf, Viewing, WriteStorage};
use pegboard_protocol::{Error, Nothing, Result};
use serde_json::Value;
use uuid::Uuid;

use crate::{Caller, Ops};

/// What a request touches.
pub enum Subject<'a> {
    /// A key as it was given, and the agent that a bare one belongs to.
    Session(&'a str, Option<&'a str>),
    Run(&'a str),
    Preview(&'a str),
    Ticket(&'a str),
}

/// The parameters of every method that the narrow scopes open.
pub trait About {
    fn subjects(&self) -> Vec<Subject<'_>>;
}

macro_rules! about {
    ($($($request:ty),+ => |$it:pat_param| $subjects:expr;)*) => {
        $($(impl About for $request {
            fn subjects(&self) -> Vec<Subject<'_>> {
                let $it = self;
                $subjects.into_iter().flatten().collect()
            }
        })+)*
    };
}

fn named<'a>(key: impl Into<Option<&'a String>>, agent: &'a Option<String>) -> Option<Subject<'a>> {
    key.into().map(|key| Subject::Session(key, agent.as_deref()))
}

about! {
    SessionRef, PatchSession, DeleteSession => |it| [named(&it.key, &it.agent_id)];
    BoardRef, UpdateBoard, SendMessage, ReadTranscript => |it| [named(&it.session_key, &it.agent_id)];
    UndoChange, RevisionRef, WidgetRef, ReadSource, ExportBoard, ImportBoard => |it| [named(&it.session_key, &it.agent_id)];
    CreateSession => |it| [named(&it.key, &it.agent_id), named(&it.parent_session_key, &None)];
    WidgetEvent => |it| [named(&it.session_key, &it.agent_id), it.ticket.as_deref().map(Subject::Ticket)];
    Abort => |it| [named(&it.session_key, &it.agent_id), it.run_id.as_deref().map(Subject::Run)];
    CountSessions => |it| [named(&it.key, &None)];
    OpenStream, ListEvents => |it| [named(&it.session_key, &None)];
    AwaitRun => |it| [Some(Subject::Run(&it.run_id))];
    PreviewRef => |it| [Some(Subject::Preview(&it.doc_id))];
    PutWidget => |it| [named(&it.session_key, &it.agent_id), match &it.content {
        Content::CanvasDoc { doc_id } => Some(Subject::Preview(doc_id)),
        _ => None,
    }];
    Shelf => |it| [named(&it.session_key, &None)];
    WriteStorage => |it| [named(&it.shelf.session_key, &None)];
    // Someone who reads every board holds every ticket, but may still change only their own.
    TicketRef, ReportFaults, SendPrompt, ReadFeed, RunAction, WidgetMessage => |it| [Some(Subject::Ticket(&it.ticket))];
    // These name no session, and their methods leave out what is not the caller's.
    Nothing, Value, Viewing, ListBoards, FindByName, EventRef, ListCards, CreateLink, ListSessions => |_| [None];
}

impl Caller {
    /// The person whose sessions are all that this caller may use with `scope`, if it is limited so.
    pub(crate) fn confined_to(&self, scope: Scope) -> Option<&str> {
        (!self.has(scope.for_all_sessions())).then(|| self.person())
    }

    /// The person whose sessions are all that this caller may read, for a query on another thread.
    pub(crate) fn only_maker(&self) -> Option<String> {
        self.confined_to(Scope::OwnRead).map(Into::into)
    }

    /// Whether its token sees only its own sessions. Its approvals then reach no further, whatever scopes it asks for.
    pub(crate) fn is_limited(&self) -> bool {
        let held = &self.credential.token.scopes;
        Scope::OwnRead.is_met_by(held) && !Scope::Read.is_met_by(held)
    }

    /// The id that an idempotency key gives a run or a session. Ids are shared by all, so one that could be guessed
    /// gets a limited person's name, and neither takes nor betrays another's.
    pub(crate) fn own_id(&self, key: Option<String>) -> String {
        let key = key.unwrap_or_else(|| Uuid::new_v4().to_string());
        match self.confined_to(Scope::OwnWrite) {
            Some(person) if Uuid::try_parse(&key).is_err() => format!("{person}/{key}"),
            _ => key,
        }
    }

    pub(crate) fn require_owner_of(&self, scope: Scope, session: &Record) -> Result<()> {
        match self.confined_to(scope) {
            Some(person) if session.details.created_by.as_deref() != Some(person) => Err(not_yours(scope)),
            _ => Ok(()),
        }
    }
}

fn not_yours(scope: Scope) -> Error {
    Error::missing_scope(scope.for_all_sessions()).at("that session is not yours")
}

impl Ops {
    pub(crate) fn may_decide_in(&self, caller: &Caller, key: &str) -> bool {
        !caller.is_limited() || self.require_own(caller, Scope::OwnRead, Subject::Session(key, None)).is_ok()
    }

    /// Whose rights a widget of this board has: its viewer's, but no more than a limited owner's, who would see the outcome.
    pub(crate) fn behind_widget(&self, viewer: &Caller, board: i64) -> Result<Caller> {
        let maker =
            self.store.read_now(|db| session::find_by_id(db, board))?.and_then(|it| it.details.created_by);
        let owner =
            maker.filter(|maker| maker != viewer.person()).and_then(|maker| self.keyring.by_name(&maker));
        Ok(owner.map(Caller::new).filter(Caller::is_limited).unwrap_or_else(|| viewer.clone()))
    }

    pub(crate) fn confine(&self, caller: &Caller, scope: Scope, request: &impl About) -> Result<()> {
        if caller.confined_to(scope).is_none() {
            return Ok(());
        }
        request.subjects().into_iter().try_for_each(|subject| self.require_own(caller, scope, subject))
    }

    /// A session that does not exist passes, and is the caller's if the request goes on to make it,
    /// unless its key is one that the gateway may come to use.
    pub(crate) fn require_own(&self, caller: &Caller, scope: Scope, subject: Subject) -> Result<()> {
        if caller.confined_to(scope).is_none() {
            return Ok(());
        }
        let found = self.store.read_now(|db| match subject {
            Subject::Session(key, agent) => {
                let key = SessionKey::parse(key, agent)?;
                match session::find(db, &key)? {
                    None if key.is_reserved() => Err(not_yours(scope).into()),
                    found => Ok(found),
                }
            }
            Subject::Run(id) => session::find(db, &runs::find(db, id)?.ok_or_else(|| not_yours(scope))?.key),
            Subject::Preview(id) => session::find(db, &previews::session_of(db, id)?),
            Subject::Ticket(ticket) => {
                let claims = self.claims(ticket)?;
                match claims.preview() {
                    Some(id) => session::find(db, &previews::session_by_id(db, id)?),
                    None => session::find_by_id(db, claims.board),
                }
            }
        })?;
        found.map_or(Ok(()), |session| caller.require_owner_of(scope, &session))
    }
}
