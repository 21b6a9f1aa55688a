use crate::folder::{Folder, Run};

const MODEL: &str = "\u{feff}func.func @f(%x: tensor<?x2xf32>, %w: tensor<1x2xf32>) -> tensor<?x2xf32> {\r
  %0 = tosa.add %x, %w : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32> // größer\r
  return %0 : tensor<?x2xf32>\r
}";

#[test]
fn the_model_is_printed_or_written() {
    let (folder, expected) = (Folder::with(&[("a.mlir", MODEL)]), MODEL.replace('?', "4"));
    assert_eq!(folder.run("specialize a.mlir --shape arg0=4x2").gives(0, &[]).stdout, expected);
    assert_eq!(Run::of(&mut folder.command("specialize - --shape %x=4x?"), MODEL).gives(0, &[]).stdout, expected);
    assert_eq!(folder.run("specialize a.mlir --function f --shape x=4x2 -o b.mlir").gives(0, &[]).stdout, "");
    assert_eq!([folder.read("a.mlir"), folder.read("b.mlir")], [MODEL, &expected]);
}

#[test]
fn a_conflict_is_named_and_no_model_is_made() {
    let folder = Folder::with(&[("a.mlir", MODEL)]);
    let run = folder.run("specialize a.mlir --shape x=4x3 -o b.mlir");
    assert!(run.gives(1, &["a.mlir:2:", "1 conflict"]).stdout.is_empty() && !folder.path("b.mlir").exists());
}

#[test]
fn a_wrong_call_names_its_cause() {
    let folder = Folder::with(&[("a.mlir", MODEL)]);
    for (arguments, cause) in [
        ("a.mlir", "say which sizes"),
        ("a.mlir --shape x=4xfour", "`four` is no size"),
        ("a.mlir --shape y=4x2", "it has %x, %w"),
        ("a.mlir --shape x=4", "has rank 1"),
        ("a.mlir --shape x=4x2 --shape arg0=4x2", "two shapes"),
        ("a.mlir --shape x=4x2 --function g", "the file has @f"),
        ("a.mlir --set batch=4", "it names none"),
        ("b.mlir --set batch=4", "cannot read b.mlir"),
    ] {
        folder.run(&format!("specialize {arguments}")).gives(2, &[cause]);
    }
}
