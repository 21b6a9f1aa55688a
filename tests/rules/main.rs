//! Runs each page of examples as one test, and demands a failing example for each constraint.

use std::collections::HashSet;

use libtest_mimic::{Arguments, Trial};
use tests::examples::{SAMPLES, all_examples, examples, pages, rules_folder};

fn require_none(faults: Vec<String>) -> Result<(), libtest_mimic::Failed> {
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn has_examples(constraints: &[rules::Constraint]) -> Result<(), libtest_mimic::Failed> {
    let examples = all_examples();
    let shown: HashSet<_> = examples.iter().flat_map(|example| example.codes()).collect();
    let missing = constraints.iter().filter(|constraint| !shown.contains(constraint.code));
    require_none(missing.map(|constraint| format!("{} has no failing example", constraint.code)).collect())
}

fn rules_have_examples(dialect: &str) -> Result<(), libtest_mimic::Failed> {
    let is_name_part = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let words: HashSet<_> = SAMPLES.iter().flat_map(|text| text.split(|c| !is_name_part(c))).collect();
    let registry = ide::bundled_registry();
    let ruled = registry.dialect(dialect).unwrap().ops.values().filter(|op| op.rule.is_some());
    let is_shown = |name: &str| {
        let bare = name.strip_prefix("func.").or(name.strip_prefix("builtin."));
        words.contains(name) || bare.is_some_and(|bare| words.contains(bare))
    };
    let missing = ruled.filter(|op| !is_shown(&op.name));
    require_none(missing.map(|op| format!("{} has a rule and no example", op.name)).collect())
}

fn main() {
    let by_page = pages().into_iter().map(|page| {
        let name = page.strip_prefix(rules_folder()).unwrap().display().to_string();
        Trial::test(name, move || {
            require_none(examples(&page).iter().filter_map(|example| example.run().err()).collect())
        })
    });
    let by_dialect = dialects::BUNDLED.iter().map(|spec| {
        Trial::test(format!("{}/constraints", spec.name), || {
            has_examples(&ide::bundled_registry().dialect(spec.name).unwrap().constraints)
        })
    });
    let by_op = dialects::BUNDLED
        .iter()
        .map(|spec| Trial::test(format!("{}/ops", spec.name), || rules_have_examples(spec.name)));
    let core = Trial::test("core/constraints", || has_examples(rules::codes::CONSTRAINTS));
    let lit = Trial::test("lit/constraints", || has_examples(ide::LIT_CONSTRAINTS));
    libtest_mimic::run(&Arguments::from_args(), by_page.chain(by_dialect).chain(by_op).chain([core, lit]).collect())
        .exit();
}
