//! The contract in `wit/`, as Rust. Each export has a world of its own, so that a plugin carries
//! only those that it uses.

wit_bindgen::generate!({ path: "../../wit", world: "pegboard:plugin/capabilities" });

macro_rules! optional_export {
    ($module:ident, $world:literal, $export_macro:literal, $bindings:literal) => {
        pub mod $module {
            wit_bindgen::generate!({
                path: "../../wit",
                inline: $world,
                with: { "pegboard:plugin/types@0.1.0": crate::bindings::pegboard::plugin::types },
                pub_export_macro: true,
                export_macro_name: $export_macro,
                default_bindings_module: $bindings,
            });
            pub use exports::pegboard::plugin::$module::Guest;
        }
    };
}

macro_rules! optional_exports {
    ($($module:ident $world:literal $export_macro:literal $bindings:literal;)*) => {
        pub mod optional {
            $(optional_export!($module, $world, $export_macro, $bindings);)*
        }
    };
}

optional_exports! {
    registration "package sdk:registration; world registration { export pegboard:plugin/registration@0.1.0; }"
        "export_registration" "::pegboard_sdk::glue::registration";
    kinds "package sdk:kinds; world kinds { export pegboard:plugin/kinds@0.1.0; }"
        "export_kinds" "::pegboard_sdk::glue::kinds";
    feeds "package sdk:feeds; world feeds { export pegboard:plugin/feeds@0.1.0; }"
        "export_feeds" "::pegboard_sdk::glue::feeds";
    actions "package sdk:actions; world actions { export pegboard:plugin/actions@0.1.0; }"
        "export_actions" "::pegboard_sdk::glue::actions";
    tools "package sdk:tools; world tools { export pegboard:plugin/tools@0.1.0; }"
        "export_tools" "::pegboard_sdk::glue::tools";
    plans "package sdk:plans; world plans { export pegboard:plugin/plans@0.1.0; }"
        "export_plans" "::pegboard_sdk::glue::plans";
    presenters "package sdk:presenters; world presenters { export pegboard:plugin/presenters@0.1.0; }"
        "export_presenters" "::pegboard_sdk::glue::presenters";
    routes "package sdk:routes; world routes { export pegboard:plugin/routes@0.1.0; }"
        "export_routes" "::pegboard_sdk::glue::routes";
    methods "package sdk:methods; world methods { export pegboard:plugin/methods@0.1.0; }"
        "export_methods" "::pegboard_sdk::glue::methods";
    events "package sdk:events; world events { export pegboard:plugin/events@0.1.0; }"
        "export_events" "::pegboard_sdk::glue::events";
}
