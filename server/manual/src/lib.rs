//! What each diagnostic means: the summary of its constraint, and a tested example from `tests/rules`.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use reader::Registry;
use rules::{Constraint, Severity};

const PAGES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// The group of the constraints that hold in every dialect.
pub const CORE: &str = "core";

static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(ide::bundled_registry);

/// [`CORE`], lit tests and signatures, then each dialect by name, with its constraints. A dialect is loaded when it is reached.
pub fn groups() -> impl Iterator<Item = (&'static str, &'static [Constraint])> {
    let dialects = REGISTRY.dialect_names().sorted().map(|name| (name, constraints_of(name)));
    [(CORE, rules::codes::CONSTRAINTS), ("lit", ide::LIT_CONSTRAINTS), ("shapes", signatures::CONSTRAINTS)]
        .into_iter()
        .chain(dialects)
}

fn constraints_of(dialect: &str) -> &'static [Constraint] {
    REGISTRY.dialect(dialect).map_or(&[], |dialect| &dialect.constraints)
}

pub fn constraints() -> impl Iterator<Item = &'static Constraint> {
    groups().flat_map(|(_, constraints)| constraints)
}

pub fn constraint(code: &str) -> Option<&'static Constraint> {
    let likely = constraints_of(code.split(['.', '/']).next()?);
    likely.iter().chain(constraints()).find(|constraint| constraint.code == code)
}

/// The end of a message about a code that does not exist.
pub fn did_you_mean(code: &str) -> String {
    let of_op = constraints().map(|own| own.code).filter(|own| own.split('/').next() == code.split('/').next());
    match rules::did_you_mean(code, constraints().map(|own| own.code)) {
        question if question.is_empty() => match of_op.unique().join(", ") {
            none if none.is_empty() => none,
            related => format!(": there are {related}"),
        },
        question => question,
    }
}

pub struct Example {
    /// Its path under `tests/rules`.
    pub page: &'static str,
    text: &'static str,
}

/// The shortest that expects this code.
pub fn example(code: &str) -> Option<Example> {
    let marks = ["error", "warning", "hint"].map(|severity| format!(" {severity}[{code}]"));
    let all = PAGES.iter().flat_map(|(page, markdown)| {
        let blocks = markdown.split("```mlir\n").skip(1).filter_map(|rest| rest.split("```").next());
        blocks.map(|text| Example { page, text })
    });
    all.filter(|example| marks.iter().any(|mark| example.text.contains(mark))).min_by_key(|example| example.text.len())
}

impl Example {
    /// Without the comments that say what to expect.
    pub fn source(&self) -> String {
        let is_kept = |line: &&str| {
            let comment = line.trim_start().strip_prefix("//").map(|comment| comment.trim_start_matches([' ', '^']));
            let leads = ["error[", "warning[", "hint[", "fix:", "after:", "no fix", "link:", "hover "];
            !comment.is_some_and(|comment| leads.iter().any(|lead| comment.starts_with(lead)))
        };
        self.text.lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect()
    }
}

pub fn severity(constraint: &Constraint) -> &'static str {
    match constraint.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// The manual's text for a code, for a terminal.
pub fn explanation(code: &str) -> Option<String> {
    let constraint = constraint(code)?;
    let mut text = format!("{code} ({})\n\n{}\n", severity(constraint), constraint.summary.trim());
    if let Some(example) = example(code) {
        text += "\nThis breaks the rule:\n\n";
        text.extend(example.source().lines().map(|line| format!("    {line}\n")));
    }
    Some(text)
}
