//! The attributes of `pegboard-sdk`. Use them through that crate.

mod arguments;
mod dispatch;
mod export;
mod registration;

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, Item, ItemMod, parse_macro_input, parse_quote};

use crate::export::Export;

/// Makes a module's marked functions the plugin's exports.
///
/// | Attribute | Options | Returns |
/// |---|---|---|
/// | `#[feed]` | `name`, `subject`, `cache_ms`, `per_widget` | anything `Serialize` |
/// | `#[action]` | `name`, `subject` | anything `Serialize` |
/// | `#[tool]` | `name`, `effect`, `template` | anything `Serialize`; a string is plain text |
/// | `#[plan]` | `tool` (required) | `Plan`: what one call of that tool would do |
/// | `#[method]` | `name`, `scope` (required) | anything `Serialize` |
/// | `#[kind]` | `name`, `label`, `effect`, `wire_name`, `panel`, `source` | HTML as a `String`, or `Prepared` |
/// | `#[render]` | `kind` (required) | HTML as a `String` |
/// | `#[message]` | `kind` (required) | anything `Serialize` |
/// | `#[presenter]` | `name`, `effect` | anything `Serialize` |
/// | `#[route]` | `path`, `scope` (required) | `route::Response` |
/// | `#[event]` | one of `timer`, `widget_removed`, `widget_replaced`, `session_reset`, `session_deleted`, `tab_closed`, `mcp_changed`, `enabled`, `disabling` | nothing |
///
/// - Any of them may return a `Result` of that instead.
/// - The name is the function's, and the description is its doc comment. `description = EXPR` and
///   `schema = EXPR` replace what is derived.
/// - Each argument is one parameter or prop, in camelCase, and may carry a doc comment and `serde` or
///   `schemars` attributes. An argument marked `#[params]` takes them all instead.
/// - An argument of type `Context` says who is asking.
/// - The functions of a `source` kind take the text as their one other argument.
/// - A `#[message]` function takes the message as `message`, and a `#[route]` function a `route::Request`.
///
/// `#[plugin(assets = "/__openclaw__/name/")]` serves `assets/` at one more path.
#[proc_macro_attribute]
pub fn plugin(options: TokenStream, module: TokenStream) -> TokenStream {
    let mut assets: Vec<Expr> = Vec::new();
    let parser = syn::meta::parser(|option| {
        if !option.path.is_ident("assets") {
            return Err(option.error("the only option is `assets = \"/__openclaw__/name/\"`"));
        }
        assets.push(option.value()?.parse()?);
        Ok(())
    });
    parse_macro_input!(options with parser);
    expand(parse_macro_input!(module), &assets).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a struct or enum be an argument, an answer or a stored value. Its names cross in camelCase.
///
/// It derives `Serialize`, `Deserialize` and `JsonSchema`, so the plugin needs no other dependency.
#[proc_macro_attribute]
pub fn data(_options: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as syn::DeriveInput);
    let serde_options = item.attrs.iter().filter(|attribute| attribute.path().is_ident("serde"));
    let written = quote!(#(#serde_options)*).to_string();
    let is_enum = matches!(item.data, syn::Data::Enum(_));
    let camel_case = [Some("rename_all"), is_enum.then_some("rename_all_fields")]
        .into_iter()
        .flatten()
        .filter(|option| !written.split(['(', ' ', ',']).any(|word| word == *option))
        .map(|option| format_ident!("{option}"));
    quote! {
        #[derive(::pegboard_sdk::serde::Serialize, ::pegboard_sdk::serde::Deserialize, ::pegboard_sdk::schemars::JsonSchema)]
        #[serde(crate = "::pegboard_sdk::serde")]
        #[schemars(crate = "::pegboard_sdk::schemars")]
        #(#[serde(#camel_case = "camelCase")])*
        #item
    }
    .into()
}

fn expand(mut module: ItemMod, assets: &[Expr]) -> syn::Result<proc_macro2::TokenStream> {
    let Some((_, items)) = &mut module.content else {
        return Err(syn::Error::new_spanned(&module, "write the module's body here: `mod name { … }`"));
    };
    let mut exports = Vec::new();
    for item in items.iter_mut() {
        if let Item::Fn(function) = item {
            exports.extend(Export::take_from(function)?);
        }
    }
    export::check_together(&mut exports)?;

    let structs = exports.iter().map(arguments::declaration);
    let registration = registration::implementation(&exports, assets);
    let interfaces = dispatch::implementations(&exports);
    items.push(parse_quote! {
        const _: () = {
            use ::pegboard_sdk::glue as __glue;
            struct __Plugin;
            #(#structs)*
            #registration
            #interfaces
        };
    });
    Ok(quote!(#module))
}
