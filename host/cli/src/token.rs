//! `pegboard token`

use anyhow::Result;
use pegboard_protocol::access::{CreateToken, NewToken, RevokeToken, Scope, TokenList};
use pegboard_protocol::frame::word;
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{headed_table, print_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a token and print it, this once
    Create {
        name: String,
        /// read, write, approvals, pairing, admin, sessions.read or sessions.write; repeat it, or separate them with commas
        #[arg(long = "scope", num_args = 1.., value_delimiter = ',', value_parser = scope, required_unless_present = "agent")]
        scopes: Vec<Scope>,
        /// For an agent: good only for calling tools
        #[arg(long, conflicts_with = "scopes")]
        agent: bool,
    },
    /// List the tokens, those of signed-in browsers included
    List {
        #[arg(long)]
        json: bool,
    },
    /// End a token, with its connections and tickets
    Revoke { name: String },
}

fn scope(text: &str) -> Result<Scope, &'static str> {
    let scope = Scope::named(text).or_else(|| Scope::named(&format!("operator.{text}")));
    scope.ok_or("use read, write, approvals, pairing, admin, sessions.read or sessions.write")
}

pub async fn run(command: Command, settings: &Settings) -> Result<()> {
    let mut client = Client::connect(settings).await?;
    match command {
        Command::Create { name, scopes, agent } => {
            let request = CreateToken { name, scopes: Some(scopes), agent: Some(agent) };
            println!("{}", client.call::<NewToken>("tokens.create", &request).await?.token);
        }
        Command::List { json } => {
            let list: TokenList = client.call("tokens.list", &json!({})).await?;
            if json {
                return print_json(&list);
            }
            let rows = list.tokens.into_iter().map(|token| {
                let scopes: Vec<_> = token.scopes.into_iter().map(Scope::name).collect();
                [token.name, word(token.kind), scopes.join(",")]
            });
            headed_table(["NAME", "KIND", "SCOPES"], rows);
        }
        Command::Revoke { name } => {
            client.call::<Value>("tokens.revoke", &RevokeToken { name: name.clone() }).await?;
            println!("Revoked {name}.");
        }
    }
    Ok(())
}
