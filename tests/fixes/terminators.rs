//! A block that lacks its terminator.

use crate::applied;

#[track_caller]
fn is_ended(text: &str, terminator: &str, place: &str) {
    let unended = text.replacen(terminator, "", 1);
    assert_eq!(applied(&unended, place, "End the block"), (text.to_owned(), vec![]));
}

#[test]
fn a_function_returns_the_latest_values_of_its_types() {
    let text = "\
module {\r
\tfunc.func @f(%x: f32, %n: index) -> (f32, index) {\r
\t\t%0 = math.exp %x : f32 // kept\r
\t\treturn %0, %n : f32, index\r
\t} // here\r
}\r
";
    is_ended(text, "\t\treturn %0, %n : f32, index\r\n", "} // here");
    is_ended("func.func @f(%x: f32) { %0 = math.exp %x : f32 return } // here", "return ", "} // here");
}

#[test]
fn another_region_yields_what_its_last_op_gives() {
    let text = "\
func.func @f(%x: f32) {
  %0 = scf.execute_region -> f32 {
    %1 = math.exp %x : f32
    scf.yield %1 : f32
  } // here
  return
}
";
    is_ended(text, "    scf.yield %1 : f32\n", "} // here");
}
