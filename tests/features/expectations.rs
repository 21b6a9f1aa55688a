//! The `expected-error` comments of test files.

use ide::{File, Severity};

const FAULT: &str = "%0 = arith.addf %a, %a : i32";

fn is_expected(body: &str) -> bool {
    let found =
        File::checked(&format!("func.func @f(%a: i32) {{\n{}\nreturn\n}}", body.replace("FAULT", FAULT))).diagnostics();
    assert_eq!(found.len(), 1, "{body}");
    found[0].severity == Severity::Hint
}

#[test]
fn a_comment_foresees_an_error_as_the_compiler_reads_it() {
    for body in [
        "FAULT // expected-error {{x}}",
        "// expected-error@below {{x}}\n// expected-note@below {{y}}\nFAULT",
        "FAULT\n// expected-note@above {{y}}\n// expected-error-re @above {{x}}",
        &format!("// expected-error@+100 {{{{x}}}}{}FAULT", "\n".repeat(100)),
    ] {
        assert!(is_expected(body), "{body}");
    }
}

#[test]
fn prose_a_warning_and_another_line_hide_nothing() {
    for body in [
        "FAULT // an expected-error comment would go here",
        "FAULT // expected-warning {{x}}",
        "// expected-error@below {{x}}\n\nFAULT",
        "// expected-error@-1 {{x}}\nFAULT",
    ] {
        assert!(!is_expected(body), "{body}");
    }
}
