//! Line ends, indentation and comments mean nothing to MLIR.

use fastrand::Rng;
use ide::{File, WindowSize};
use itertools::Itertools;
use tests::dice::{for_seeds, pick};

use crate::checked;

/// The text between gaps. Strings and the bodies of dialects' types and attributes stay whole.
fn words(text: &str) -> Vec<&str> {
    let pattern = regex_lite::Regex::new(r#"//.*|"(\\.|[^"\\])*"|[#!][\w.]+<|->|>=|[<>]|\s+"#).unwrap();
    let (mut words, mut start, mut depth) = (Vec::new(), 0, 0);
    for found in pattern.find_iter(text) {
        match found.as_str() {
            body if body.starts_with(['#', '!']) => depth += 1,
            "<" if depth > 0 => depth += 1,
            ">" if depth > 0 => depth -= 1,
            gap if depth == 0 && (gap.starts_with("//") || gap.trim().is_empty()) => {
                words.extend(Some(&text[start..found.start()]).filter(|word| !word.is_empty()));
                start = found.end();
            }
            _ => {}
        }
    }
    words.extend(Some(&text[start..]).filter(|word| !word.is_empty()));
    words
}

/// Each finding's code and the number of the word that it starts in.
fn findings(
    words: &[&str],
    mut gap: impl FnMut() -> &'static str,
    size: WindowSize,
) -> (Vec<(usize, &'static str)>, String) {
    let (mut text, mut starts) = (String::new(), Vec::new());
    for word in words {
        starts.push(text.len());
        text.extend([word, gap()]);
    }
    let found = checked(&text, size).diagnostics().into_iter();
    (found.map(|found| (starts.partition_point(|start| *start <= found.range.start), found.code)).collect(), text)
}

fn gaps(dice: &mut Rng) -> &'static [&'static str] {
    let styles: [&[&str]; 4] =
        [&[" "], &["\n"], &[" ", " ", " ", "\n", "\n      ", "\r\n\t"], &[" ", " ", " // %x = }\n", "\n// a \"b {\n"]];
    styles[dice.usize(..styles.len())]
}

#[test]
fn an_example_has_the_same_findings_however_it_is_laid_out() {
    // Only a line start shows where an unknown op ends, and a fault of syntax is found otherwise without lines.
    let is_wholly_read = |text: &String| {
        let file = File::checked(text);
        let is_cut = text.contains("// -----")
            || text.contains("expected-")
            || text.contains("mlir-analyzer:")
            || text.contains("RUN:");
        !is_cut
            && file.coverage().unchecked.is_empty()
            && file.diagnostics().iter().all(|found| !["syntax", "limit"].contains(&found.code))
    };
    let texts =
        tests::examples::all_examples().iter().map(|example| example.source()).filter(is_wholly_read).collect_vec();
    assert!(texts.len() > 300, "only {} examples", texts.len());
    for_seeds(2, |dice| {
        for text in &texts {
            let (words, gaps) = (words(text), gaps(dice));
            let codes = File::checked(text).diagnostics().iter().map(|found| found.code).collect_vec();
            let (on_one_line, _) = findings(&words, || " ", WindowSize::default());
            let size = WindowSize(*pick(dice, &[1, 8000]));
            let (found, laid_out) = findings(&words, || gaps[dice.usize(..gaps.len())], size);
            assert_eq!(on_one_line.iter().map(|(_, code)| *code).collect_vec(), codes, "on one line:\n{text}");
            assert_eq!(found, on_one_line, "{laid_out}");
        }
    });
}

#[test]
fn one_slip_is_few_faults() {
    let slips = [(" {\n", "\n"), ("  }", ""), ("\n", "\n}\n"), ("\n", " {\n"), ("= ", "= \""), (")", ""), (">", "")];
    for_seeds(70, |dice| {
        let (text, (old, new)) = (tests::models::linalg(120), pick(dice, &slips));
        let Some(at) = dice.choice(text.match_indices(old).map(|(at, _)| at).collect_vec()) else { return };
        let slipped = [&text[..at], new, &text[at + old.len()..]].concat();
        let found = checked(&slipped, WindowSize(*pick(dice, &[1, 8000]))).diagnostics();
        assert!(found.len() <= 3, "{old:?} to {new:?} at {at}: {:?}", &found[..4]);
    });
}
