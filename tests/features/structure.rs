//! Outline, folds, selections and links.

use ide::{FoldKind, Symbol};

use crate::{Fixture, ask, in_function};

fn outline(marked: &str) -> Vec<String> {
    fn lines(own: &Fixture, symbols: &[Symbol], indent: &str) -> Vec<String> {
        let of_symbol = |Symbol { name, kind, range, children, .. }: &Symbol| {
            let line = format!("{indent}{kind:?} {name} {}-{}", own.line(range.start), own.line(range.end));
            [vec![line], lines(own, children, &format!("{indent}  "))].concat()
        };
        symbols.iter().flat_map(of_symbol).collect()
    }
    ask(marked, |own| lines(own, &own.file.outline(), ""))
}

const PROGRAM: &str = "#map = affine_map<(i) -> (i)>
!t = f32
module @model {
  memref.global @weights : memref<2xf32>
  // One,
  // and two.
  func.func @f(%c: i1) {
    scf.if %c {
      call @f(%c) : (i1) -> ()
    } else {
      %0 = tosa.abs %oops
    }
    cf.br ^exit
  ^exit:
    return
  }
  acme.kernel @k(%x: f32) {
  }
}
#loc = loc(unknown)
";

#[test]
fn the_outline_nests_symbols_and_leaves_out_locations() {
    let expected = [
        "AttrAlias #map 0-0",
        "TypeAlias !t 1-1",
        "Module @model 2-18",
        "  Global @weights 3-3",
        "  Function @f 6-15",
        "  Function @k 16-17",
    ];
    assert_eq!(outline(PROGRAM), expected);
}

#[test]
fn the_passes_of_a_dump_head_the_outline() {
    let dump = "// -----// IR Dump After CSE (cse) //----- //
func.func private @f()

// -----// IR Dump Before Inliner (inline) ('builtin.module' operation) //----- //
module {
}
";
    assert_eq!(
        outline(dump),
        ["Pass After CSE 0-1", "  Function @f 1-1", "Pass Before Inliner 3-5", "  Module module 4-5"]
    );
}

#[test]
fn a_function_that_is_never_closed_is_in_the_outline() {
    assert_eq!(
        outline("func.func @a() {\n  return\nfunc.func @b() {\n  return\n}"),
        ["Function @a 0-1", "Function @b 2-4"]
    );
}

#[test]
fn symbols_are_found_by_their_letters() {
    let found = ask(PROGRAM, |own| {
        own.file.find_symbols("WGT").into_iter().map(|(symbol, container)| (symbol.name, container)).collect::<Vec<_>>()
    });
    assert_eq!(found, [("@weights".to_owned(), Some("@model".to_owned()))]);
}

fn folds(marked: &str, limit: usize) -> Vec<(usize, usize, FoldKind)> {
    ask(marked, |own| {
        own.file
            .folds(limit)
            .iter()
            .map(|fold| (own.line(fold.range.start), own.line(fold.range.end), fold.kind))
            .collect()
    })
}

#[test]
fn regions_blocks_aliases_comments_and_sections_fold() {
    use FoldKind::{Aliases, Body, Comment, Section};
    let expected =
        [(0, 1, Aliases), (2, 17, Body), (4, 5, Comment), (6, 14, Body), (7, 8, Body), (9, 10, Body), (13, 14, Body)];
    assert_eq!(folds(PROGRAM, 100), expected);
    assert_eq!(folds(PROGRAM, 2), expected[..2]);
    assert_eq!(folds("acme.a\n// -----\nacme.b\nacme.c\n\n// -----\n", 100), [(1, 3, Section)]);
}

#[test]
fn a_selection_grows_from_the_token_to_the_section() {
    let steps = ask("module {\n  acme.op {a = [1, 2‸2], b}\n}\n", |own| {
        own.file.selection_ranges(own.cursor).iter().map(|range| own.shown(range)).collect::<Vec<_>>()
    });
    let op = "acme.op {a = [1, 22], b}";
    let within = ["22", "1, 22", "[1, 22]", "a = [1, 22]", "a = [1, 22], b", "{a = [1, 22], b}", op];
    assert_eq!(steps[..7], within);
    assert_eq!(
        steps[7..],
        [format!("{{\n  {op}\n}}"), format!("module {{\n  {op}\n}}"), format!("module {{\n  {op}\n}}\n")]
    );
}

#[test]
fn locations_are_links() {
    let text = in_function(
        r#"acme.a loc(«"model.py":12:4»)
  acme.b {note = "not.py":1} loc(callsite("f"(«"caf\C3\A9.py":3») at "<stdin>":1:1))"#,
    );
    let links = ask(&text, |Fixture { file, marks, .. }| {
        let links = file.source_links();
        assert_eq!(&links.iter().map(|link| link.range.clone()).collect::<Vec<_>>(), marks);
        links.into_iter().map(|link| format!("{}:{}:{}", link.path, link.line, link.column)).collect::<Vec<_>>()
    });
    assert_eq!(links, ["model.py:12:4", "café.py:3:1"]);
}
