//! Definition, references, highlights and rename.

use ide::{Definition, File, apply_edits};

use crate::{Fixture, ask, in_function};

/// From each mark, the references are the marks, and the definition is the one at the cursor.
#[track_caller]
fn assert_one_name(marked: &str) {
    ask(marked, |Fixture { file, cursor, marks, .. }| {
        let home = marks.iter().find(|mark| mark.contains(cursor)).cloned();
        for mark in marks {
            let found = file.references(mark.start + 1);
            assert_eq!(&found.iter().map(|own| own.range.clone()).collect::<Vec<_>>(), marks, "from {mark:?}");
            assert_eq!(found.iter().find(|own| own.is_definition).map(|own| own.range.clone()), home);
            assert_eq!(file.definition(mark.end), home.clone().map(Definition::InFile));
            assert_eq!(file.highlights(mark.start), found);
        }
    });
}

fn renamed(marked: &str, name: &str) -> Result<String, String> {
    ask(marked, |own| Ok(apply_edits(&own.text, &own.file.rename(own.cursor, name)?).replace('\r', "")))
}

#[test]
fn a_value_keeps_to_its_function_and_section() {
    assert_one_name(
        "func.func @a(%x: f32) { return }
func.func @b(«‸%x»: f32, %x1: f32) -> f32 {
  // %x in a comment
  %0 = arith.addf «%x», %x1 {note = \"%x\"} : f32
  return «%x» : f32
}
// -----
func.func @b(%x: f32) { return }",
    );
}

#[test]
fn values_of_sibling_regions_are_apart() {
    assert_one_name(&in_function(
        "scf.for %i = %n to %n step %n {
    %t = arith.addi %i, %i : index
  }
  scf.for «‸%i» = %n to %n step %n {
    %t = arith.addi «%i», %n : index
  }",
    ));
}

#[test]
fn loop_arguments_and_their_initial_values_are_apart() {
    assert_one_name(&in_function(
        "%r = scf.for %i = %n to %n step %n iter_args(«‸%sum» = %f) -> f32 {
    scf.yield «%sum» : f32
  }
  %sum = arith.addf %r, %r : f32",
    ));
}

#[test]
fn a_group_of_results_is_one_name() {
    assert_one_name(&in_function("«‸%pair»:2 = \"acme.two\"() : () -> (f32, f32)\n  acme.use «%pair»#0, «%pair»#1"));
}

#[test]
fn a_use_may_come_before_its_definition() {
    assert_one_name(
        "func.func @f() -> f32 {\n  cf.br ^b\n^a:\n  return «%v» : f32\n^b:\n  «‸%v» = arith.constant 1.0 : f32\n  cf.br ^a\n}",
    );
}

#[test]
fn a_use_in_an_earlier_block_may_stand_in_the_head_of_a_loop() {
    assert_one_name(
        "func.func @f() {\n  cf.br ^b\n^a:\n  scf.forall (%i) in («%n») {\n  }\n  return\n^b:\n  «‸%n» = arith.constant 4 : index\n  cf.br ^a\n}",
    );
}

#[test]
fn unknown_ops_bind_values_and_symbols() {
    assert_one_name("acme.kernel @a(%x: f32) {\n  acme.use %x\n}\nacme.kernel @b(«‸%x»: f32) {\n  acme.use «%x»\n}");
    assert_one_name("acme.kernel «‸@k»(%x: f32) {\n  acme.launch «@k»(%x)\n}");
    assert_one_name("acme.export «@k»\nacme.kernel «‸@k»() {\n  acme.end\n}\nacme.entry «@k»");
    assert_one_name(&in_function("acme.each «‸%e» in %x {\n    acme.use «%e»\n  }"));
}

#[test]
fn lists_of_an_unknown_op_are_operands_unless_they_head_its_region() {
    assert_one_name(
        "acme.f @f(«‸%n»: index) {\n  acme.loop (%i : index) = («%n» : index) to («%n» : index) {\n    acme.use «%n»\n  }\n}",
    );
    assert_one_name(&in_function("acme.isolate(%n) = («‸%n»: index) {\n    acme.use «%n»\n  }"));
}

#[test]
fn an_op_without_a_body_defines_its_arguments() {
    assert_one_name(&in_function("affine.for «‸%i» = 0 to 10 {\n    // Nothing.\n  }"));
    assert_one_name("acme.declare @a(%x : f32)\nacme.declare @b(«‸%x» : f32)");
}

#[test]
fn highlights_in_a_long_file_keep_near_the_cursor_and_references_do_not() {
    let text = tests::models::flat(8000);
    let (file, last) = (File::open(&text), text.rfind("%zero").unwrap());
    let (all, near) = (file.references(last), file.highlights(last));
    assert_eq!(all.len(), text.matches("%zero").count());
    assert!(near.len() < all.len() / 2 && near[0] == all[0] && all.ends_with(&near[1..]) && near.len() > 100);
    assert_eq!(file.definition(last), Some(Definition::InFile(all[0].range.clone())));
}

#[test]
fn an_undefined_name_still_has_references() {
    assert_one_name(&in_function("%0 = arith.addf «%lost», «%lost» : f32"));
}

#[test]
fn a_half_typed_line_hides_nothing() {
    assert_one_name(&in_function(
        "«‸%a» = arith.negf %f : f32\n  %b = arith.addf «%a», {\n  %c = arith.negf «%a» : f32",
    ));
}

#[test]
fn a_block_keeps_to_its_region() {
    assert_one_name(
        "func.func @f() {
  cf.br «^next»
«‸^next»:
  scf.execute_region {
    cf.br ^next
  ^next:
    scf.yield
  }
  cf.br «^next»
}",
    );
}

#[test]
fn a_symbol_keeps_to_its_module() {
    assert_one_name(
        "module @inner {
  func.func @g() { call «@f»() : () -> ()
    return }
  func.func private «‸@f»()
}
func.func @f() {
  acme.launch @inner::«@f»
  call @f() : () -> ()
  return
}",
    );
}

#[test]
fn a_symbol_is_one_name_in_every_spelling() {
    let text = r#""func.func"() <{sym_name = «‸"f"», function_type = () -> ()}> ({
  "func.call"() <{callee = «@f»}> : () -> ()
  func.call «@"f"»() : () -> ()
  func.return
}) : () -> ()"#;
    assert_one_name(text);
    let after = renamed(text, "\"a b\"").unwrap();
    assert_eq!((after.matches("@\"a b\"").count(), after.matches("sym_name = \"a b\"").count()), (2, 1));
}

#[test]
fn aliases_are_names_and_dialect_types_are_not() {
    assert_one_name("«‸!t» = f32\n#t = 1\n!u = tuple<«!t», !t.x>\nfunc.func private @f(«!t») attributes {a = #t}");
    assert_one_name("func.func private @f() loc(«#here»)\n«‸#here» = loc(\"a.py\":1:2)");
}

#[test]
fn rename_takes_a_name_with_or_without_its_sigil() {
    let text = in_function("%‸a = arith.negf %f : f32\n  %b = arith.negf %a : f32");
    for name in ["%minus", "minus"] {
        assert_eq!(renamed(&text, name), Ok(text.replace('‸', "").replace("%a ", "%minus ")));
    }
}

#[test]
fn rename_refuses_what_would_change_the_meaning() {
    let text = in_function(
        "%‸a = arith.negf %f : f32
  scf.for %i = %n to %n step %n {
    %inner = arith.negf %missing : f32
  }",
    );
    for name in ["f", "wrong", "i", "inner", "missing"] {
        assert_eq!(renamed(&text, name), Err(format!("%{name} is already taken in this scope")));
    }
    for name in ["", "1a", "a b", "é", "@a", "a\nb"] {
        assert!(renamed(&text, name).unwrap_err().contains("is no valid name"), "{name}");
    }
    assert!(renamed("func.func private @‸a()\nfunc.func private @b()", "b").is_err());
    assert!(renamed(&in_function("%a = arith.ne‸gf %f : f32"), "b").unwrap_err().starts_with("only a value"));
}

#[test]
fn rename_may_take_a_name_of_another_scope() {
    let text = "func.func @a(%‸x: f32) { return }\nfunc.func @b(%y: f32) { return }";
    assert_eq!(renamed(text, "y"), Ok(text.replace("‸x", "y")));
}

#[test]
fn renaming_every_name_of_an_example_changes_no_verdict() {
    let codes = |file: &File| file.diagnostics().into_iter().map(|found| found.code).collect::<Vec<_>>();
    let mut count = 0;
    for example in tests::examples::all_examples().into_iter().filter(|example| example.text.contains(" {\n    ")) {
        let mut text = example.source();
        let before = codes(&File::checked(&text));
        if before.contains(&rules::codes::REDEFINITION.code) {
            continue;
        }
        let mut from = 0;
        while let Some(at) = text[from..].find(['%', '^', '@']).map(|at| from + at) {
            let edits =
                (!text[at + 1..].starts_with("new_")).then(|| File::open(&text).rename(at, &format!("new_{count}")));
            if let Some(Ok(edits)) = edits {
                (text, count) = (apply_edits(&text, &edits), count + 1);
            }
            from = at + 1;
        }
        assert_eq!(codes(&File::checked(&text)), before, "{}:{}\n{text}", example.page.display(), example.line);
    }
    assert!(count > 100, "only {count} names were renamed");
}
