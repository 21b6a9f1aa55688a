//! The fixes that are made without asking do no harm.

use ide::{File, FixMode, apply_edits};

use crate::applied;

fn repaired(text: &str, mode: FixMode) -> String {
    apply_edits(text, &File::checked(text).repair(mode, &|| true).unwrap().edits)
}

#[test]
fn no_type_changes_that_an_unchecked_op_relies_on() {
    for user in ["acme.use %0 as i32", r#""acme.use"(%0) : (i32) -> ()"#, "acme.region {\n    scf.yield %0 : i32\n  }"]
    {
        let text =
            format!("func.func @f(%x: i64) {{\n  %0 = arith.addi %x, %x : i32 // here\n  {user}\n  return\n}}\n");
        assert_eq!([FixMode::All, FixMode::Local].map(|mode| repaired(&text, mode)), [&*text; 2]);
        assert_eq!(applied(&text, "i32 // here", "Use %x as i64").1.len(), 1);
    }
    let text = "func.func @f(%x: i64) -> i32 {\n  return %x : i64\n}\nacme.export @f\n";
    assert_eq!(repaired(text, FixMode::All), text);
}

const CHAIN: &str = "\
func.func @f(%x: tensor<2x5xf32>) -> tensor<2x1xf32> {
  %0 = tosa.abs %x : (tensor<2x5xf32>) -> tensor<2x5xf32>
  %1 = tosa.reduce_max %0 {axis = 1 : i32} : (tensor<2x5xf32>) -> tensor<2x1xf32>
  %2 = tosa.reduce_min %0 {axis = 1 : i32} : (tensor<2x5xf32>) -> tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}
";

#[test]
fn a_local_fix_restores_any_one_type_but_an_argument() {
    for (at, _) in CHAIN.match_indices("<2x") {
        let slip = format!("{}<3x{}", &CHAIN[..at], &CHAIN[at + 3..]);
        let expected = if CHAIN[..at].ends_with("%x: tensor") { &slip } else { CHAIN };
        assert_eq!(repaired(&slip, FixMode::Local), expected, "in:\n{slip}");
    }
}

#[test]
fn a_wrong_number_is_no_local_fault_and_its_carry_is_reported() {
    for (op, types, signatures) in [("max", 3, vec!["f"]), ("min", 1, vec![])] {
        let slip = CHAIN.replace(&format!("{op} %0 {{axis = 1"), &format!("{op} %0 {{axis = 0"));
        assert_eq!(repaired(&slip, FixMode::Local), slip);
        let file = File::checked(&slip);
        let [ripple] = &file.repair(FixMode::All, &|| true).unwrap().ripples[..] else { panic!("one fix ripples") };
        assert_eq!((ripple.types, ripple.signatures.iter().map(String::as_str).collect()), (types, signatures));
        assert_eq!(file.alternative_to(ripple).as_deref(), Some("Change `axis` to 1"));
    }
}

#[test]
fn fixes_that_conflict_alone_are_made_together() {
    let text = "\
func.func @f(%x: tensor<2xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<3xf32>
  %1 = tosa.exp %x : (tensor<2xf32>) -> tensor<3xf32>
  %2 = tosa.add %0, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}
";
    assert_eq!(repaired(text, FixMode::All), text.replace("<3x", "<2x"));
}
