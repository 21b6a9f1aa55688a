use fastrand::Rng;
use ide::{File, WindowSize};
use itertools::Itertools;
use tests::dice::{for_seeds, pick};
use tests::models;

use crate::{SAMPLES, assert_as_fresh, checked, mutations};

fn edit_at_random(mut text: String, dice: &mut Rng, edits: usize) {
    let mut file = checked(&text, WindowSize(*pick(dice, &[1, 1, 100, 400, 8000])));
    for _ in 0..edits {
        let (range, inserted) =
            if dice.bool() { mutations::typing(&text, dice) } else { mutations::absurd(&text, dice) };
        let undo = (range.start..range.start + inserted.len(), text[range.clone()].to_owned());
        for (range, inserted) in std::iter::once((range, inserted)).chain(dice.bool().then_some(undo)) {
            text.replace_range(range.clone(), &inserted);
            file.edit(range, &inserted, &text.as_str());
            // The next edit may come before checking starts, or while it runs.
            match dice.u8(..4) {
                0 => {}
                1 => drop(file.advance(&mut || false)),
                _ => {
                    file.finish();
                    assert_as_fresh(&file, &text);
                }
            }
        }
    }
}

#[test]
fn an_edited_file_equals_a_fresh_one() {
    for_seeds(100, |dice| {
        let separator = *pick(dice, &["", "// -----\n"]);
        let text = (0..dice.usize(1..4)).map(|_| pick(dice, &SAMPLES)).join(separator);
        edit_at_random(text, dice, 12);
    });
}

#[test]
fn an_edited_model_equals_a_fresh_one() {
    for_seeds(9, |dice| {
        let model = pick(dice, &[models::flat, models::linalg, models::rippling]);
        edit_at_random(model(80), dice, 12);
    });
}

#[test]
fn the_end_of_a_function_follows_its_head() {
    let mut text = "func.func @f(%x: f32) {\n  %0 = math.exp %x : f32\n  return\n}\n".to_owned();
    let mut file = checked(&text, WindowSize(1));
    for (range, inserted) in [(text.len()..text.len(), "func.func private @g()\n"), (17..17, "(")] {
        text.replace_range(range.clone(), inserted);
        file.edit(range, inserted, &text.as_str());
        file.finish();
        assert_as_fresh(&file, &text);
    }
}

#[test]
fn a_new_line_is_checked_without_the_functions_behind_it() {
    let mut text: String = (0..40).map(|index| models::flat(16).replace("@main", &format!("@f{index}"))).collect();
    let (mut file, mut batches) = (checked(&text, WindowSize(1000)), 0);
    text.insert(0, '\n');
    file.edit(0..0, "\n", &text.as_str());
    file.advance(&mut || {
        batches += 1;
        true
    });
    assert!(batches <= 3, "{batches}");
}

#[test]
fn edited_weights_equal_fresh_ones() {
    let (digits, list) = ("0000803F".repeat(2100), "1.0, ".repeat(3999));
    let text = format!(
        "%a = arith.constant dense<\"0x{digits}\"> : tensor<2100xf32>\n\
         %b = arith.constant dense<[{list}1.0]> : tensor<4000xf32>\n"
    );
    let landmarks = ["dense", "\">", "]>", "\n"].iter().flat_map(|mark| text.match_indices(mark)).collect_vec();
    for_seeds(40, |dice| {
        let (mut text, mut file) = (text.clone(), File::checked(&text));
        for _ in 0..3 {
            let start = (pick(dice, &landmarks).0 + dice.usize(..20)).saturating_sub(6).min(text.len());
            let range = start..text.len().min(start + dice.usize(..3));
            let inserted = *pick(dice, &["", "0", "00", "\"", ">", "\n", "//", "g"]);
            text.replace_range(range.clone(), inserted);
            file.edit(range, inserted, &text.as_str());
            file.finish();
            assert_as_fresh(&file, &text);
        }
    });
}

#[test]
fn every_prefix_of_a_line_leaves_its_neighbours_alone() {
    for_seeds(60, |dice| {
        let text = pick(dice, &SAMPLES);
        let lines = text.split_inclusive('\n').collect_vec();
        let is_whole_op = |at: &usize| {
            let (line, next) = (lines[*at], lines[*at + 1].trim_start());
            let is_one_result = line.split_once(" = ").is_some_and(|(name, _)| !name.contains([':', ',']));
            let is_balanced =
                [('{', '}'), ('(', ')')].iter().all(|(a, b)| line.matches(*a).count() == line.matches(*b).count());
            line.starts_with("  %") && is_one_result && is_balanced && next.starts_with(['%', 'r'])
        };
        let Some(at) = dice.choice((0..lines.len().saturating_sub(1)).filter(is_whole_op).collect_vec()) else {
            return;
        };
        let typed = format!("  %typed{}", &lines[at][lines[at].find(" = ").unwrap()..].trim_end());
        let (before, after) = (lines[..at].concat(), lines[at..].concat());
        let elsewhere = |typed: &str| {
            let (own, found) = (
                before.len()..=before.len() + typed.len(),
                File::checked(&format!("{before}{typed}\n{after}")).diagnostics(),
            );
            let others = found.into_iter().filter(|found| !own.contains(&found.range.start));
            let place = |start: usize| if start < before.len() { start } else { start - typed.len() };
            others.map(|found| (place(found.range.start), found.code)).collect_vec()
        };
        // A whole op may teach what its neighbours then contradict.
        let allowed = [elsewhere(""), elsewhere(&typed)];
        if allowed[0].iter().any(|(_, code)| *code == "syntax") {
            return;
        }
        for (length, _) in typed.char_indices() {
            let found = elsewhere(&typed[..length]);
            assert!(allowed.contains(&found), "{found:?} after `{}` in:\n{text}", &typed[..length]);
        }
    });
}
