//! Navigation among the directives of a lit test.

use ide::{Definition, apply_edits};

use crate::ask;

const TEST: &str = "// RUN: opt %s | FileCheck %s
// CHECK-LABEL: func @first(
// CHECK: %[[«‸X»:.*]] = call @first_helper
// CHECK: return %[[«X»]], %[[Y:.*]], %[[«X»]]
// CHECK-LABEL: second
// CHECK: %[[X:.*]] = call @first(
func.func private @first()
func.func private @second()
";

fn renamed(marked: &str, name: &str) -> Result<String, String> {
    ask(marked, |own| Ok(apply_edits(&own.text, &own.file.rename(own.cursor, name)?).replace('\r', "")))
}

#[test]
fn a_variable_lives_until_it_is_defined_again() {
    ask(TEST, |own| {
        for mark in &own.marks {
            assert_eq!(
                own.file.references(mark.start).into_iter().map(|found| found.range).collect::<Vec<_>>(),
                own.marks
            );
            assert_eq!(own.file.definition(mark.start), Some(Definition::InFile(own.marks[0].clone())));
            assert!(own.file.semantic_tokens(0..own.text.len()).iter().any(|token| token.range == *mark));
        }
    });
    assert_eq!(renamed(TEST, "SUM"), Ok(TEST.replace('‸', "").replace("«X»", "SUM")));
    assert_eq!(renamed(TEST, "Y"), Err("Y is already taken by another variable here".to_owned()));
    assert!(renamed(TEST, "a b").unwrap_err().contains("is no valid name"));
}

#[test]
fn renaming_a_function_renames_it_in_the_directives() {
    let plain = TEST.replace(['‸', '«', '»'], "");
    let after = renamed(&plain.replace("private @first", "private @‸first"), "main");
    assert_eq!(after, Ok(plain.replace("@first(", "@main(")));
    assert_eq!(renamed(&plain.replace("@second", "@‸second"), "last"), Ok(plain.replace("second", "last")));
}
