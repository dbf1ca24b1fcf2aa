//! Writes the `register` export.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

use crate::export::{Export, Role};
use crate::{arguments, dispatch};

const LISTS: &[(&str, Role)] = &[
    ("kinds", Role::Kind),
    ("feeds", Role::Feed),
    ("actions", Role::Action),
    ("tools", Role::Tool),
    ("presenters", Role::Presenter),
    ("routes", Role::Route),
    ("methods", Role::Method),
    ("events", Role::Event),
];

/// Options that are passed on as they are, with their JSON keys.
const PLAIN_OPTIONS: &[(&str, &str)] = &[
    ("effect", "effect"),
    ("wire_name", "wireName"),
    ("panel", "panel"),
    ("subject", "subject"),
    ("cache_ms", "cacheMs"),
    ("per_widget", "perWidget"),
    ("template", "template"),
    ("scope", "scope"),
];

pub fn implementation(exports: &[Export], assets: &[Expr]) -> TokenStream {
    let lists = LISTS.iter().filter_map(|(key, role)| {
        let entries: Vec<_> = exports
            .iter()
            .filter(|export| export.role == *role)
            .map(|export| entry(export, exports))
            .collect();
        (!entries.is_empty()).then(|| quote!(#key: [#((#entries)),*]))
    });
    dispatch::interface(
        "registration",
        "register",
        quote! {
            fn register() -> ::std::string::String {
                __glue::begin();
                ::pegboard_sdk::json!({ #(#lists,)* "assets": [#({ "path": #assets }),*] }).to_string()
            }
        },
    )
}

fn entry(export: &Export, exports: &[Export]) -> TokenStream {
    let Export { name, docs, role, .. } = export;
    let or = |key, derived: TokenStream| export.option(key).map_or(derived, |value| quote!(#value));
    let mut fields = match role {
        Role::Event => return quote!(#name),
        Role::Route => vec![("path", quote!(#name))],
        Role::Method => vec![("name", quote!(#name))],
        _ => vec![("name", quote!(#name)), ("description", or("description", quote!(#docs)))],
    };
    if !export.source && !matches!(role, Role::Route | Role::Presenter) {
        let input = arguments::input_type(export);
        fields.push(("schema", or("schema", quote!(__glue::schema::<#input>()))));
    }
    if *role == Role::Kind {
        let label = label(name);
        let input = if export.source { "source" } else { "props" };
        fields.extend([("label", or("label", quote!(#label))), ("input", quote!(#input))]);
    }
    if *role == Role::Tool && exports.iter().any(|other| other.role == Role::Plan && other.name == *name) {
        fields.push(("planned", quote!(true)));
    }
    for (option, key) in PLAIN_OPTIONS {
        fields.extend(export.option(option).map(|value| (*key, quote!(#value))));
    }
    let fields = fields.iter().map(|(key, value)| quote!(#key: (#value)));
    quote!(::pegboard_sdk::json!({ #(#fields),* }))
}

/// `status_card` becomes `Status card`.
fn label(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if matches!(letter, '_' | '-') { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
