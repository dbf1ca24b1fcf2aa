//! Reads one marked function.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, ExprLit, Ident, ItemFn, Lit, Meta, Result, ReturnType, Type, parse_quote};

use crate::arguments::Argument;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Kind,
    Render,
    Message,
    Feed,
    Action,
    Tool,
    Plan,
    Method,
    Presenter,
    Route,
    Event,
}

const EVENTS: &[&str] = &[
    "timer",
    "widget_removed",
    "widget_replaced",
    "session_reset",
    "session_deleted",
    "tab_closed",
    "mcp_changed",
    "enabled",
    "disabling",
];
const EFFECTS: &[&str] = &["read", "write", "network", "exec"];

/// Each attribute, with the options that it takes.
const ROLES: &[(&str, Role, &[&str])] = &[
    (
        "kind",
        Role::Kind,
        &["name", "description", "schema", "label", "effect", "wire_name", "panel", "source"],
    ),
    ("render", Role::Render, &["kind"]),
    ("message", Role::Message, &["kind"]),
    ("feed", Role::Feed, &["name", "description", "schema", "subject", "cache_ms", "per_widget"]),
    ("action", Role::Action, &["name", "description", "schema", "subject"]),
    ("tool", Role::Tool, &["name", "description", "schema", "effect", "template"]),
    ("plan", Role::Plan, &["tool"]),
    ("method", Role::Method, &["name", "schema", "scope"]),
    ("presenter", Role::Presenter, &["name", "description", "effect"]),
    ("route", Role::Route, &["path", "scope"]),
    ("event", Role::Event, EVENTS),
];

pub struct Export {
    pub role: Role,
    pub function: Ident,
    /// What the gateway calls it by: a name, a kind, a route's path or an event's type.
    pub name: String,
    pub docs: String,
    pub options: Vec<(Ident, Expr)>,
    pub arguments: Vec<Argument>,
    /// Its content is source text instead of props.
    pub source: bool,
    pub fallible: bool,
}

impl Export {
    /// Also removes the attributes that only `#[plugin]` understands.
    pub fn take_from(function: &mut ItemFn) -> Result<Option<Self>> {
        let Some((index, (_, role, allowed))) =
            function.attrs.iter().enumerate().find_map(|(index, attribute)| {
                Some((index, ROLES.iter().find(|(word, ..)| attribute.path().is_ident(word))?))
            })
        else {
            return Ok(None);
        };
        if let Some(keyword) = function.sig.asyncness {
            return Err(Error::new_spanned(keyword, "remove `async`: capabilities are plain calls"));
        }
        let attribute = function.attrs.remove(index);
        let mut export = Self {
            role: *role,
            function: function.sig.ident.clone(),
            name: String::new(),
            docs: docs(&function.attrs),
            options: options(&attribute, allowed)?,
            arguments: function
                .sig
                .inputs
                .iter_mut()
                .map(|input| Argument::take_from(input, *role))
                .collect::<Result<_>>()?,
            source: false,
            fallible: returns_result(&function.sig.output),
        };
        export.source = export.option("source").is_some();
        export.name = export.chosen_name()?;
        export.check()?;
        Ok(Some(export))
    }

    pub fn option(&self, key: &str) -> Option<&Expr> {
        self.options.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    fn text_option(&self, key: &str) -> Result<Option<String>> {
        let Some(value) = self.option(key) else { return Ok(None) };
        text(value).map(Some).ok_or_else(|| Error::new_spanned(value, format!("`{key}` is a string literal")))
    }

    fn chosen_name(&self) -> Result<String> {
        let own = || self.function.unraw().to_string();
        match self.role {
            Role::Render | Role::Message => self
                .text_option("kind")?
                .ok_or_else(|| self.error("say which kind this is for: `kind = \"name\"`")),
            Role::Plan => self
                .text_option("tool")?
                .ok_or_else(|| self.error("say which tool this is for: `tool = \"name\"`")),
            Role::Event => match self.options.as_slice() {
                [(event, _)] => Ok(event.to_string().replace('_', "-")),
                _ => Err(self.error(&format!("name one event: {}", EVENTS.join(", ")))),
            },
            Role::Route => Ok(self.text_option("path")?.unwrap_or_else(own)),
            _ => Ok(self.text_option("name")?.unwrap_or_else(own)),
        }
    }

    fn check(&self) -> Result<()> {
        if matches!(self.role, Role::Route | Role::Method) && self.option("scope").is_none() {
            return Err(self.error("say who may call this, such as `scope = \"operator.read\"`"));
        }
        if self.text_option("effect")?.is_some_and(|effect| !EFFECTS.contains(&effect.as_str())) {
            return Err(Error::new_spanned(
                self.option("effect"),
                format!("an effect is one of: {}", EFFECTS.join(", ")),
            ));
        }
        Ok(())
    }

    fn error(&self, message: &str) -> Error {
        Error::new(self.function.span(), message)
    }
}

/// Refuses clashes, and gives `#[render]` and `#[message]` functions the input of their kind.
pub fn check_together(exports: &mut [Export]) -> Result<()> {
    for index in 0..exports.len() {
        let export = &exports[index];
        let named = |role| move |other: &&Export| other.role == role && other.name == export.name;
        if let Some(earlier) = exports[..index].iter().find(named(export.role)) {
            return Err(
                export.error(&format!("`{}` already answers for `{}`", earlier.function, export.name))
            );
        }
        if export.role == Role::Plan && exports.iter().find(named(Role::Tool)).is_none() {
            return Err(export.error(&format!("no #[tool] is named `{}`", export.name)));
        }
        if matches!(export.role, Role::Render | Role::Message) {
            let kind = exports.iter().find(named(Role::Kind));
            exports[index].source =
                kind.ok_or_else(|| export.error(&format!("no #[kind] is named `{}`", export.name)))?.source;
        }
    }
    Ok(())
}

fn options(attribute: &Attribute, allowed: &[&str]) -> Result<Vec<(Ident, Expr)>> {
    let mut options = Vec::new();
    if matches!(attribute.meta, Meta::Path(_)) {
        return Ok(options);
    }
    attribute.parse_nested_meta(|option| {
        let key = allowed.iter().find(|key| option.path.is_ident(key));
        let key = key.ok_or_else(|| option.error(format!("the options here are: {}", allowed.join(", "))))?;
        let value =
            if option.input.peek(syn::Token![=]) { option.value()?.parse()? } else { parse_quote!(true) };
        options.push((Ident::new(key, Span::call_site()), value));
        Ok(())
    })?;
    Ok(options)
}

fn docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => text(&doc.value),
        _ => None,
    });
    let lines: Vec<_> = lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect();
    lines.join("\n").trim().to_owned()
}

fn text(value: &Expr) -> Option<String> {
    match value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

fn returns_result(output: &ReturnType) -> bool {
    matches!(output, ReturnType::Type(_, returned) if is_named(returned, "Result"))
}

pub fn is_named(candidate: &Type, name: &str) -> bool {
    matches!(candidate, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}
