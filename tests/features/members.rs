//! The axes of a mesh, as names.

use ide::{Definition, apply_edits};

use crate::ask;

const PROGRAM: &str = r#"sdy.mesh @grid = <[«"‸rows"»=2, "columns"=4]> {stablehlo.mesh = {axes = [{name = «"rows"», size = 2}]}}
sdy.mesh @other = <["rows"=8]>
func.func @f(%x: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@grid, [{«"rows"»}, {}]>, note = "rows"}) {
  %0 = sdy.all_gather [{«"rows"»}, {}] %x out_sharding=<@grid, [{}, {}], replicated={«"rows"»}> {"rows"} : tensor<8x8xf32>
  %1 = sdy.reshard %x <@other, [{"rows":(1)2}, {}]> : tensor<8x8xf32>
  sdy.manual_computation(%x) in_shardings=[<@grid, [{«"rows"», "columns"}, {}]>] out_shardings=[]
      manual_axes={«"rows"»} (%part: tensor<4x8xf32>) {
    sdy.return
  } : (tensor<8x8xf32>) -> ()
  return
}
"#;

#[test]
fn an_axis_belongs_to_its_mesh() {
    ask(PROGRAM, |own| {
        for mark in &own.marks {
            let found: Vec<_> = own.file.references(mark.start + 2).into_iter().map(|found| found.range).collect();
            assert_eq!(found, own.marks, "from {mark:?}");
            assert_eq!(own.file.definition(mark.start + 2), Some(Definition::InFile(own.marks[0].clone())));
        }
    });
}

#[test]
fn an_axis_is_renamed_unless_the_name_is_taken() {
    let renamed = |name: &str| {
        ask(PROGRAM, |own| {
            own.file.rename(own.cursor, name).map(|edits| apply_edits(&own.text, &edits).replace('\r', ""))
        })
    };
    let expected = PROGRAM.replace('‸', "").replace("«\"rows\"»", "\"batch\"");
    assert_eq!(renamed("batch"), Ok(expected));
    assert!(renamed("columns").is_err_and(|reason| reason.contains("already taken")));
    assert!(renamed("a\"b").is_err_and(|reason| reason.contains("no valid name")));
}

#[test]
fn the_axes_of_the_mesh_are_offered() {
    let ops = [
        r#"%0 = sdy.reshard %x <@grid, [{"‸"}]> : tensor<8xf32>"#,
        r#"%0 = sdy.all_gather [{"‸"}] %x out_sharding=<@grid, [{}]> : tensor<8xf32>"#,
        r#"%0 = stablehlo.abs %x {sdy.sharding = #sdy.sharding_per_value<[<@grid, [{"‸"#,
    ];
    for op in ops {
        let text = format!(
            "sdy.mesh @grid = <[\"rows\"=2, \"columns\"=4]>\nfunc.func @f(%x: tensor<8xf32>) {{\n  {op}\n  return\n}}\n"
        );
        let offered = ask(&text, |own| {
            own.file.completions(own.cursor).items.into_iter().map(|item| item.label).collect::<Vec<_>>()
        });
        assert_eq!(offered, ["rows", "columns"], "{op}");
    }
}
