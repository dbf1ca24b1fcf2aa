//! Keeps a caller with only `operator.sessions.*` to the sessions that it made.

use pegboard_core::chat::{previews, runs};
use pegboard_core::session::{self, Record, SessionKey};
use pegboard_protocol::access::Scope;
use pegboard_protocol::board_file::{ExportBoard, ImportBoard};
use pegboard_protocol::board_history::{ReadSource, RevisionRef, UndoChange, WidgetRef};
use pegboard_protocol::board_requests::*;
use pegboard_protocol::chat::*;
use pegboard_protocol::gallery::{FindByName, ListBoards};
use pegboard_protocol::sessions::*;
use pegboard_protocol::widgets::{ReportFaults, Shelf, Viewing, WriteStorage};
use pegboard_protocol::stream::OpenStream;
use pegboard_protocol::{Error, Nothing, Result};
use serde_json::Value;

use crate::{Caller, Ops};

/// What a request touches.
pub enum Subject<'a> {
    /// A key as it was given, and the agent that a bare one belongs to.
    Session(&'a str, Option<&'a str>),
    Run(&'a str),
    Preview(&'a str),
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
    WidgetEvent => |it| [named(&it.session_key, &it.agent_id)];
    Abort => |it| [named(&it.session_key, &it.agent_id), it.run_id.as_deref().map(Subject::Run)];
    OpenStream => |it| [named(&it.session_key, &None)];
    AwaitRun => |it| [Some(Subject::Run(&it.run_id))];
    PreviewRef => |it| [Some(Subject::Preview(&it.doc_id))];
    PutWidget => |it| [named(&it.session_key, &it.agent_id), match &it.content {
        Content::CanvasDoc { doc_id } => Some(Subject::Preview(doc_id)),
        _ => None,
    }];
    Shelf => |it| [named(&it.session_key, &None)];
    WriteStorage => |it| [named(&it.shelf.session_key, &None)];
    // Only someone who may read a board is given its tickets.
    TicketRef, ReportFaults, SendPrompt, ReadFeed, RunAction, WidgetMessage => |_| [None];
    // These name no session, and their methods leave out what is not the caller's.
    Nothing, Value, Viewing, ListBoards, FindByName, ListSessions => |_| [None];
}

impl Caller {
    /// The person whose sessions are all that this caller may use with `scope`, if it is limited so.
    pub(crate) fn confined_to(&self, scope: Scope) -> Option<&str> {
        (!self.has(scope.for_all_sessions())).then(|| self.person())
    }

    pub(crate) fn require_owner_of(&self, scope: Scope, session: &Record) -> Result<()> {
        match self.confined_to(scope) {
            Some(person) if session.details.created_by.as_deref() != Some(person) => {
                Err(Error::missing_scope(scope.for_all_sessions()).at("that session is not yours"))
            }
            _ => Ok(()),
        }
    }
}

impl Ops {
    pub(crate) fn confine(&self, caller: &Caller, scope: Scope, request: &impl About) -> Result<()> {
        if caller.confined_to(scope).is_none() {
            return Ok(());
        }
        request.subjects().into_iter().try_for_each(|subject| self.require_own(caller, scope, subject))
    }

    /// A session that does not exist passes, and is the caller's if the request goes on to make it.
    pub(crate) fn require_own(&self, caller: &Caller, scope: Scope, subject: Subject) -> Result<()> {
        if caller.confined_to(scope).is_none() {
            return Ok(());
        }
        let found = self.store.read_now(|db| match subject {
            Subject::Session(key, agent) => session::find(db, &SessionKey::parse(key, agent)?),
            Subject::Run(id) => runs::find(db, id)?.map_or(Ok(None), |run| session::find(db, &run.key)),
            Subject::Preview(id) => session::find(db, &previews::session_of(db, id)?),
        })?;
        found.map_or(Ok(()), |session| caller.require_owner_of(scope, &session))
    }
}
