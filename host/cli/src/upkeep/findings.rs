//! What `doctor` and `security audit` found, and how it is told.

use std::fmt::Display;

use anyhow::{Result, ensure};
use pegboard_core::text::one_line;
use pegboard_protocol::frame::word;
use serde::Serialize;
use serde_json::json;

use crate::terminal::{print_json, print_line};

const NAMED_AT_MOST: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    Warning,
    Info,
    Fixed,
}

#[derive(Serialize)]
struct Finding {
    severity: Severity,
    check: &'static str,
    problem: String,
    fix: String,
}

#[derive(Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    pub fn add(&mut self, severity: Severity, check: &'static str, problem: impl Display, fix: impl Display) {
        self.0.push(Finding { severity, check, problem: format!("{problem:#}"), fix: fix.to_string() });
    }

    /// One finding that names them all, if there are any.
    pub fn add_list(
        &mut self,
        severity: Severity,
        check: &'static str,
        what: &str,
        names: Vec<String>,
        fix: &str,
    ) {
        if !names.is_empty() {
            let more = names.len().saturating_sub(NAMED_AT_MOST);
            let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
            self.add(
                severity,
                check,
                format!("{what}: {}{rest}", names[..names.len() - more].join(", ")),
                fix,
            );
        }
    }

    /// Fails if anything is a warning or worse.
    pub fn report(mut self, json: bool) -> Result<()> {
        self.0.sort_by_key(|finding| finding.severity);
        let serious = self.0.iter().filter(|finding| finding.severity <= Severity::Warning).count();
        if json {
            print_json(&json!({ "ok": serious == 0, "findings": self.0 }))?;
        } else {
            for Finding { severity, check, problem, fix } in &self.0 {
                let severity = word(severity).to_uppercase();
                let [problem, fix] = [problem, fix].map(|text| one_line(text));
                print_line(&format!("{severity:8}  {check}: {problem}\n{:10}{fix}\n", ""))?;
            }
            if serious == 0 {
                print_line("Nothing needs attention.")?;
            }
        }
        ensure!(serious == 0, "findings that need attention: {serious}");
        Ok(())
    }
}
