//! A plugin's own widgets, and notices to their sessions.

use std::sync::Arc;

use serde_json::Value;

use super::changes::Notice;
use super::{Failure, Guest, check_key, invalid, unavailable, wit};
use crate::limits::KIB;
use crate::runtime::Host;

const MAX_NOTICES: usize = 32;
const MAX_PAYLOAD_BYTES: usize = 8 * KIB;

impl Guest {
    fn may_use_boards(&self) -> Result<(), Failure> {
        if self.loan.boards { Ok(()) } else { Err(self.loan.not_asked_for("boards")) }
    }

    fn boards(&self) -> Result<Arc<dyn Host>, Failure> {
        self.may_use_boards()?;
        self.host()
    }
}

impl wit::boards::Host for Guest {
    async fn widgets(&mut self) -> Result<String, Failure> {
        let widgets = self.boards()?.widgets(&self.loan.plugin);
        Ok(Value::from(widgets.await.map_err(unavailable)?).to_string())
    }

    async fn session(&mut self, session_key: String) -> Result<String, Failure> {
        let session = self.boards()?.session(&self.loan.plugin, session_key);
        Ok(session.await.map_err(unavailable)?.to_string())
    }

    fn notify(&mut self, session_key: String, widget: String, payload: String) -> Result<(), Failure> {
        self.may_use_boards()?;
        self.may_change("leave a notice")?;
        check_key(&session_key).and(check_key(&widget))?;
        if self.effects.notices.len() == MAX_NOTICES || payload.len() > MAX_PAYLOAD_BYTES {
            let each = MAX_PAYLOAD_BYTES / KIB;
            return Err(self
                .loan
                .over_limit(format!("one call may leave {MAX_NOTICES} notices of {each} KiB each")));
        }
        let payload = serde_json::from_str(&payload).map_err(|cause| invalid(format!("payload: {cause}")))?;
        self.effects.notices.push(Notice { session_key, widget, payload });
        Ok(())
    }
}
