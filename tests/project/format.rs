//! `mlir-analyzer fmt`

use crate::folder::{Folder, Run};

const RAGGED: &str = "\u{feff}module {\r\nacme.a %0 ,%1\r\n}";
const NEAT: &str = "\u{feff}module {\r\n  acme.a %0, %1\r\n}";

#[test]
fn files_are_formatted_in_place_unless_only_asked_about() {
    let folder = Folder::with(&[("a.mlir", RAGGED), ("b.mlir", NEAT)]);
    let run = folder.run("fmt --check .");
    assert_eq!((run.code, &*run.stdout), (1, "a.mlir\n"));
    let run = folder.run("fmt --diff .");
    assert!(run.code == 1 && run.stdout.contains("+  acme.a %0, %1"), "{}", run.stdout);
    assert_eq!(folder.read("a.mlir"), RAGGED);
    assert_eq!((folder.run("fmt .").code, folder.run("fmt --check .").code), (0, 0));
    assert_eq!(folder.read("a.mlir"), NEAT);
    assert_eq!(folder.run("fmt missing.mlir").code, 2);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::with(&[]);
    assert_eq!(Run::of(&mut folder.command("fmt -"), RAGGED).stdout, NEAT);
    let run = Run::of(&mut folder.command("fmt -"), "\n   module {\n");
    assert_eq!((run.code, &*run.stdout), (0, "\n   module {\n"));
    assert_eq!(run.stderr, "<stdin>:2: left this section as it is: this `{` is never closed\n");
}
