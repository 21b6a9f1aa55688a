//! Settings and dialect files in the server.

use crate::editor::Editor;
use crate::folder::Folder;
use crate::settings::configured;
use crate::{ACME, STALE};

const SETTINGS: &str = "mlir-analyzer.toml";
const NONE: [&str; 0] = [];

/// The server never sees the file half written.
fn save(folder: &Folder, name: &str, text: &str) {
    folder.write("new", text);
    std::fs::rename(folder.path("new"), folder.path(name)).unwrap();
}

#[test]
fn settings_apply_as_they_appear_change_and_go() {
    let folder = Folder::with(&[]);
    let mut editor = Editor::start(&folder);
    editor.open("models/a.mlir", STALE);
    assert_eq!(editor.faults("models/a.mlir"), ["2:func.return/signature"]);
    save(&folder, SETTINGS, "severity = { 'func.*' = 'off' }");
    assert_eq!(editor.faults("models/a.mlir"), NONE);
    save(&folder, SETTINGS, "exclude = ['other']");
    assert_eq!(editor.faults("models/a.mlir"), ["2:func.return/signature"]);
    save(&folder, SETTINGS, "exclude = ['models']");
    assert_eq!(editor.faults("models/a.mlir"), NONE);
    std::fs::remove_file(folder.path(SETTINGS)).unwrap();
    assert_eq!(editor.faults("models/a.mlir"), ["2:func.return/signature"]);
}

#[test]
fn a_dialect_file_is_loaded_again_when_it_changes() {
    let folder = configured("dialects = ['acme.json']");
    let mut editor = Editor::start(&folder);
    editor.open("a.mlir", "acme.log");
    assert_eq!(editor.faults("a.mlir"), ["1:unknown-op"]);
    save(&folder, "acme.json", &ACME.replace("acme.trace", "acme.log"));
    assert_eq!(editor.faults("a.mlir"), NONE);
}

#[test]
fn a_bad_setting_is_shown_until_it_is_mended_and_the_others_apply() {
    let folder = configured("dialects = ['acme.json']\ntosa-release = 3");
    let mut editor = Editor::start(&folder);
    editor.open("a.mlir", "acme.log");
    assert_eq!(editor.faults("a.mlir"), ["1:unknown-op"]);
    assert_eq!(editor.faults(SETTINGS), ["2:settings"]);
    let shown = editor.client.next(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("mlir-analyzer.toml:2: the release is"), "{shown}");
    save(&folder, SETTINGS, "");
    assert_eq!(editor.faults(SETTINGS), NONE);
}

#[test]
fn an_imported_op_has_hover_definition_and_completion() {
    let folder = configured(include_str!("../../docs/examples/acme/mlir-analyzer.toml"));
    let mut editor = Editor::start(&folder);
    editor.open("model.mlir", include_str!("../../docs/examples/acme/model.mlir"));
    let uri = editor.uri("model.mlir");
    let mut ask = |feature| editor.client.ask_at(feature, &uri, 1, 15).to_string();
    let [hover, definition, completion] = ["hover", "definition", "completion"].map(&mut ask);
    assert!(
        ["tensor<4x8xf32>", "Adds two tensors", "stretched to fit"].iter().all(|words| hover.contains(words)),
        "{hover}"
    );
    assert!(definition.contains(&editor.uri("AcmeOps.td")) && definition.contains("\"line\":16"), "{definition}");
    assert!(completion.contains("acme.plus"), "{completion}");
}
