//! Mutated examples reach the scanner, the windows, every parser and every rule.

use fastrand::Rng;
use ide::{File, WindowSize, apply_edits};
use tests::dice::{for_seeds, pick};

use crate::mutations::{self, Edit};
use crate::{SAMPLES, assert_as_fresh, checked};

fn survives(text: &str, dice: &mut Rng) {
    let file = File::checked(text);
    let diagnostics = file.diagnostics();
    assert_as_fresh(&checked(text, WindowSize(1)), text);
    for diagnostic in &diagnostics {
        assert_ne!(diagnostic.code, rules::INTERNAL.code, "in:\n{text}");
        assert!(text.get(diagnostic.range.clone()).is_some(), "{diagnostic:?} in:\n{text}");
    }
    if let Some(diagnostic) = dice.choice(&diagnostics) {
        for action in file.quick_fixes(diagnostic.range.clone()) {
            let has_effect = apply_edits(text, &file.edits(&action)) != text || !file.stopped_at(&action).is_empty();
            assert!(has_effect, "`{}` changes nothing and names no conflict in:\n{text}", action.title);
        }
    }
    let at = dice.choice(text.match_indices('%').collect::<Vec<_>>()).map_or(0, |(at, _)| at);
    assert!(file.hover(at).is_none_or(|hover| text.get(hover.range).is_some()), "in:\n{text}");
}

fn fuzz(seeds: u64, most_edits: usize, mutation: fn(&str, &mut Rng) -> Edit) {
    for_seeds(seeds, |dice| {
        let mut text = pick(dice, &SAMPLES).clone();
        for _ in 0..dice.usize(1..=most_edits) {
            let (range, inserted) = mutation(&text, dice);
            text.replace_range(range, &inserted);
        }
        survives(&text, dice);
    });
}

#[test]
fn broken_text_is_survived() {
    fuzz(500, 12, mutations::typing);
}

#[test]
fn absurd_ops_are_survived() {
    fuzz(1000, 4, mutations::absurd);
}

#[test]
fn past_finds_are_survived() {
    let finds = [
        "func.func @f() {\n  return\n!t = i1\n}\n",
        "func.func @f() {\n  scf.execute_region {\n    scf.yield\n  %0 = acme.op\n  return\n}\n",
        "func.func @f() {\n  return\n  ^a(%a: tensor<2xb0(\n  \"t.end\"(%a) : (i1) -> ()\n  }))\n",
        "acme.outer {\nmodule {\nbroken(%x: i1) {\n  %0 = acme.op\n",
        "func.func @f() -> i32 {\n  %0 = acme.op -> i32\n  return %0 : i8\n}\n",
        "func.func @f(%x: tensor<4xf32>, %y: tensor<2xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (i)>], iterator_types = []}
      ins(%x : tensor<4xf32>) outs(%y : tensor<2xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<2xf32>
  return
}",
    ];
    finds.iter().for_each(|text| survives(text, &mut Rng::with_seed(0)));
}
