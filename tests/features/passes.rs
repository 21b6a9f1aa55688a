//! The dumps of a compiler's log.

use ide::{Direction, Dump};
use itertools::Itertools;

use crate::ask;

fn log(dumps: &[(&str, &str)]) -> String {
    dumps.iter().map(|(title, text)| format!("// -----// IR Dump {title} //----- //\n{text}\n\n")).collect()
}

fn function(name: &str, body: &str) -> String {
    format!("func.func @{name}(%x: f32) {{\n{body}\n  return\n}}")
}

fn summaries(log: &str) -> Vec<String> {
    ask(log, |at| at.file.dumps().iter().map(Dump::summary).collect())
}

fn changes(log: &str, index: usize) -> Vec<String> {
    let diff = ask(log, |at| at.file.dump_diff(index).unwrap().unified);
    diff.lines().filter(|line| line.starts_with(['-', '+'])).map(str::to_owned).collect()
}

#[test]
fn a_function_is_compared_with_its_own_last_state() {
    let [f, g, new_g] = [("f", "exp"), ("g", "log"), ("g", "sin")]
        .map(|(name, op)| function(name, &format!("  %0 = math.{op} %x : f32")));
    let text = log(&[
        ("After A (a)", &format!("module {{\n{f}\n{g}\n}}")),
        ("After B (b)", &f),
        ("After B (b)", &new_g),
        ("After C (c)", &format!("module {{\n{f}\n{new_g}\n}}")),
        ("After D (d)", &format!("module {{\n{f}\n}}")),
    ]);
    let last = "-1 func.func, -1 func.return, -1 math.sin";
    assert_eq!(summaries(&text), ["first dump", "unchanged", "+1 math.sin, -1 math.log", "unchanged", last]);
}

#[test]
fn a_module_is_pieced_together_from_its_functions() {
    let (f, g) = (function("f", ""), function("g", ""));
    let text = log(&[("After A (a)", &f), ("After A (a)", &g), ("After B (b)", &format!("module {{\n{f}\n{g}\n}}"))]);
    assert_eq!(summaries(&text), ["first dump", "first dump", "unchanged"]);
}

#[test]
fn modules_without_a_name_are_told_by_their_functions() {
    let [f, g] = ["f", "g"].map(|name| format!("module {{\n{}\n}}", function(name, "")));
    let inner = format!("\nmodule @a {{\n{f}\n}}\nmodule @b {{\n{g}\n}}").replace('\n', "\n  ");
    let all = format!("module {{{inner}\n}}");
    let text = log(&[("After A (a)", &all), ("After B (b)", &f), ("After B (b)", &g), ("After C (c)", &all)]);
    assert_eq!(summaries(&text)[1..], ["unchanged"; 3]);
}

#[test]
fn other_names_of_values_and_aliases_are_no_change() {
    let dump = |alias: &str, map: &str, name: &str| {
        format!("{alias}\n{}", function("f", &format!("  {name} = \"acme.op\"(%x) {{map = {map}}} : (f32) -> f32")))
    };
    let text = log(&[
        ("After A (a)", &dump("#map = affine_map<(d0) -> (d0)>", "#map", "%0")),
        ("After B (b)", &dump("#map7 = affine_map<(d0) -> (d0)>", "#map7", "%9")),
        ("After C (c)", &dump("", "affine_map<(d0) -> (d0)>", "%0")),
        ("After D (d)", &dump("#map = affine_map<(d0) -> (0)>", "#map", "%0")),
    ]);
    assert_eq!(summaries(&text)[1..], ["unchanged", "unchanged", "changed"]);
    assert!(changes(&text, 3)[1].contains("{map = affine_map<(d0) -> (0)>}"));
}

#[test]
fn a_diff_shows_an_operand_that_was_rewired_but_not_one_whose_op_was_replaced() {
    let text = log(&[
        ("After A (a)", &function("f", "  %0 = math.exp %x : f32\n  %1 = math.log %0 : f32\n  %2 = math.sin %1 : f32")),
        ("After B (b)", &function("f", "  %5 = math.cos %x : f32\n  %6 = math.log %5 : f32\n  %7 = math.sin %5 : f32")),
    ]);
    let expected = ["-  %0 = math.exp %x", "+  %5 = math.cos %x", "-  %2 = math.sin %1", "+  %7 = math.sin %5"];
    assert_eq!(changes(&text, 1), expected.map(|line| format!("{line} : f32")));
}

const WRONG: &str = "arith.addi %x, %x : f32";

#[test]
fn a_fault_that_persists_is_reported_once_with_its_pass() {
    let faulty = |name: &str| function("f", &format!("  {name} = {WRONG}"));
    let (clean, elsewhere) = (function("f", ""), function("g", &format!("  %0 = {WRONG}")));
    for (when, culprit) in [("After", "b"), ("Before", "a")] {
        let titles = ["a", "b", "c", "d"].map(|pass| format!("{when} Pass ({pass})"));
        let bodies = [&clean, &faulty("%0"), &faulty("%1"), &elsewhere];
        let text = log(&titles.iter().zip(bodies).map(|(title, body)| (&**title, &**body)).collect_vec());
        let notes = ask(&text, |at| at.file.first_seen().unwrap().into_iter().map(|seen| seen.note).collect_vec());
        let first_of_g = format!(" (first seen {} `d`: in dump 4)", when.to_lowercase());
        assert_eq!(notes, [format!(" (brought by `{culprit}`: in dump 2, and in 1 later dump)"), first_of_g]);
        assert_eq!(ask(&text, |at| at.file.diagnostics().len()), 3);
        assert_eq!(ask(&text, |at| at.file.dumps().iter().map(|dump| dump.faults.len()).collect_vec()), [0, 1, 0, 1]);
    }
}

#[test]
fn an_op_is_followed_past_the_dumps_of_other_functions() {
    let follow = |first: &str, last: &str, direction| {
        let text = log(&[
            ("After A (a)", &function("f", &format!("  %0 = math.exp %x : f32\n  %1 = {first} %0 : f32"))),
            ("After A (a)", &function("g", "  %0 = math.log %x : f32")),
            (
                "After B (b)",
                &function("f", &format!("  %0 = math.cos %x : f32\n  %1 = math.exp %x : f32\n  %2 = {last} %1 : f32")),
            ),
        ]);
        ask(&text, |at| at.file.follow_op(at.cursor, direction).map(|range| (at.line(range.start), at.shown(&range))))
    };
    assert_eq!(follow("‸math.log", "math.log", Direction::After), Some((17, "math.log".to_owned())));
    assert_eq!(follow("math.log", "‸math.sin", Direction::Before), Some((3, "math.log".to_owned())));
    assert_eq!(follow("‸math.log", "math.log", Direction::Before), None);
}
