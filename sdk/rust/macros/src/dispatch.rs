//! Writes the interfaces that the plugin has functions for, and no others.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::arguments::call;
use crate::export::{Export, Role};

/// The interfaces whose one function takes a name, JSON and a context, and answers with JSON.
const UNIFORM: &[(Role, &str, &str)] = &[
    (Role::Feed, "feeds", "read"),
    (Role::Action, "actions", "run"),
    (Role::Tool, "tools", "call"),
    (Role::Plan, "plans", "plan"),
    (Role::Presenter, "presenters", "present"),
    (Role::Route, "routes", "handle"),
    (Role::Method, "methods", "answer"),
];

pub fn implementations(exports: &[Export]) -> TokenStream {
    let used = |role| with_role(exports, role).next().is_some();
    let mut code = TokenStream::new();
    for &(role, name, function) in UNIFORM.iter().filter(|(role, ..)| used(*role)) {
        code.extend(interface(name, function, by_name(function, quote!(), arms(exports, role, answer))));
    }
    if used(Role::Kind) {
        code.extend(interface("kinds", "prepare", kinds(exports)));
    }
    if used(Role::Event) {
        code.extend(interface("events", "hear", events(exports)));
    }
    code
}

pub fn interface(name: &str, any_function: &str, functions: TokenStream) -> TokenStream {
    let module = format_ident!("{name}");
    let export = format_ident!("export_{name}");
    let any_function = format_ident!("{any_function}");
    quote! {
        impl __glue::#module::Guest for __Plugin { #functions }
        #[cfg(target_arch = "wasm32")]
        __glue::#module::#export!(__Plugin);
        // A native build exports nothing, and would call the author's functions dead code.
        let _ = <__Plugin as __glue::#module::Guest>::#any_function;
    }
}

fn kinds(exports: &[Export]) -> TokenStream {
    let prepared = |call| quote!(::pegboard_sdk::Prepared::from(#call));
    let prepare = by_name("prepare", quote!(), arms(exports, Role::Kind, |call| answer(prepared(call))));
    let renders = with_role(exports, Role::Kind).map(|kind| {
        let name = &kind.name;
        let html = match with_role(exports, Role::Render).find(|render| render.name == *name) {
            Some(render) => prepared(call(render)),
            None => prepared(call(kind)),
        };
        quote!(#name => __glue::html_of(#html),)
    });
    let render = by_name("render", quote!(), renders.collect());
    let message =
        by_name("message", quote!(__message: ::std::string::String,), arms(exports, Role::Message, answer));
    quote!(#prepare #render #message)
}

fn events(exports: &[Export]) -> TokenStream {
    let arms = arms(exports, Role::Event, |call| quote!({ #call; ::std::result::Result::Ok(()) }));
    quote! {
        fn hear(__input: ::std::string::String) -> ::std::result::Result<(), __glue::HostFailure> {
            let __context = __input.as_str();
            __glue::enter(|| match __glue::parse::<::pegboard_sdk::Value>(&__input)?["type"].as_str().unwrap_or_default() {
                #arms
                _ => ::std::result::Result::Ok(()),
            })
        }
    }
}

fn by_name(function: &str, extra: TokenStream, arms: TokenStream) -> TokenStream {
    let identifier = format_ident!("{function}");
    let what = format!("`{function}` function");
    let text = quote!(::std::string::String);
    quote! {
        fn #identifier(__name: #text, __input: #text, #extra __context: #text) -> ::std::result::Result<#text, __glue::HostFailure> {
            __glue::enter(|| match __name.as_str() {
                #arms
                __other => ::std::result::Result::Err(__glue::unknown(#what, __other)),
            })
        }
    }
}

fn arms(exports: &[Export], role: Role, finish: impl Fn(TokenStream) -> TokenStream) -> TokenStream {
    with_role(exports, role)
        .map(|export| {
            let (name, body) = (&export.name, finish(call(export)));
            quote!(#name => #body,)
        })
        .collect()
}

fn answer(call: TokenStream) -> TokenStream {
    quote!(__glue::answer(#call))
}

fn with_role(exports: &[Export], role: Role) -> impl Iterator<Item = &Export> {
    exports.iter().filter(move |export| export.role == role)
}
