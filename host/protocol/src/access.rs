//! Scopes, named tokens and browser sign-in.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::wire;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub enum Scope {
    #[serde(rename = "operator.admin")]
    Admin,
    #[serde(rename = "operator.read")]
    Read,
    #[serde(rename = "operator.write")]
    Write,
    #[serde(rename = "operator.approvals")]
    Approvals,
    #[serde(rename = "operator.pairing")]
    Pairing,
    /// As `Read`, for the sessions that one made oneself.
    #[serde(rename = "operator.sessions.read")]
    OwnRead,
    /// As `Write`, for the sessions that one made oneself.
    #[serde(rename = "operator.sessions.write")]
    OwnWrite,
}

impl Scope {
    pub const ALL: [Self; 7] =
        [Self::Admin, Self::Read, Self::Write, Self::Approvals, Self::Pairing, Self::OwnRead, Self::OwnWrite];
    /// What the operator holds. The others add nothing to these.
    pub const BROAD: [Self; 5] = [Self::Admin, Self::Read, Self::Write, Self::Approvals, Self::Pairing];

    pub fn name(self) -> &'static str {
        match self {
            Self::Admin => "operator.admin",
            Self::Read => "operator.read",
            Self::Write => "operator.write",
            Self::Approvals => "operator.approvals",
            Self::Pairing => "operator.pairing",
            Self::OwnRead => "operator.sessions.read",
            Self::OwnWrite => "operator.sessions.write",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scope| scope.name() == name)
    }

    /// Whether holding `scopes` is enough for something that needs this one.
    pub fn is_met_by(self, scopes: &[Self]) -> bool {
        scopes.iter().any(|&held| match (held, self) {
            (Self::Admin, _)
            | (Self::Write, Self::Read | Self::OwnWrite)
            | (Self::Write | Self::Read | Self::OwnWrite, Self::OwnRead) => true,
            _ => held == self,
        })
    }

    pub fn for_all_sessions(self) -> Self {
        match self {
            Self::OwnRead => Self::Read,
            Self::OwnWrite => Self::Write,
            broad => broad,
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

wire! { words
    pub enum TokenKind {
        /// Good at every door, within its scopes.
        Operator,
        /// Good only at `/mcp` and `/tools/invoke`.
        Agent,
        /// What a signed-in page keeps.
        Browser,
    }
}

wire! { closed
    /// `tokens.create`. An agent's token always has the scope `operator.write` alone.
    pub struct CreateToken {
        pub name: String,
        pub scopes: Option<Vec<Scope>>,
        pub agent: Option<bool>,
    }

    /// `tokens.revoke`
    pub struct RevokeToken {
        pub name: String,
    }

    /// `auth.link.create`
    #[derive(Default)]
    pub struct CreateLink {
        /// The name of the token that it signs in as, if not the caller's own.
        pub token: Option<String>,
        /// Where the caller reaches the gateway. With it, the answer has a whole link.
        pub url: Option<String>,
    }

    /// The body of `POST /auth/sign-in`.
    pub struct SignIn {
        pub code: String,
    }
}

wire! {
    pub struct Token {
        pub name: String,
        pub kind: TokenKind,
        pub scopes: Vec<Scope>,
        pub created_at: i64,
        /// Whom it acts for, if not its own name. A browser acts for the token that made its link.
        pub person: Option<String>,
    }

    /// The only time that a token's secret is shown.
    pub struct NewToken {
        pub name: String,
        pub token: String,
    }

    /// `tokens.list`
    pub struct TokenList {
        pub tokens: Vec<Token>,
        /// The name of the token that asked.
        pub current: String,
    }

    /// `auth.link.create`: a code that signs one browser in, once.
    pub struct SignInCode {
        pub code: String,
        pub expires_at: i64,
        /// At the proxy's address if there is one, and otherwise at the `url` that was given.
        pub link: Option<String>,
        /// The link as a QR code in SVG, unless it is on loopback, where no phone could follow it.
        pub qr: Option<String>,
    }

    pub struct SignedIn {
        pub token: String,
        /// No browser that may change the main session has signed in before.
        pub first: bool,
    }
}
