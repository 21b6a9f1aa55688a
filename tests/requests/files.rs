//! Requests that look at the disk.

use std::fs;
use std::path::Path;

use serde_json::json;
use tests::client::Client;
use tower_lsp::lsp_types::Url;

use crate::{each, program};

fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

#[test]
fn workspace_symbols_come_from_open_documents_and_from_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let function = |name: &str| format!("func.func private @{name}()");
    for name in ["saved", "open", "excluded"] {
        fs::write(path(&format!("{name}.mlir")), function(&format!("layer_{name}"))).unwrap();
    }
    fs::write(path("bytes.mlir"), b"\xff").unwrap();
    fs::write(path("mlir-analyzer.toml"), "exclude = [\"excluded.mlir\"]").unwrap();
    let (mut client, _) =
        Client::start_with(&mut program(), json!({"rootUri": uri(folder.path()), "capabilities": {}}));
    let names = |client: &mut Client| each(&client.ask("workspace/symbol", json!({"query": "layer"})), "/name");
    client.open(&uri(&path("open.mlir")), &function("layer"));
    assert_eq!(names(&mut client), json!(["@layer", "@layer_saved"]));

    fs::write(path("saved.mlir"), function("layer_2") + "\n" + &function("other")).unwrap();
    assert_eq!(names(&mut client), json!(["@layer", "@layer_2"]));

    let event = json!({"added": [], "removed": [{"uri": uri(folder.path()), "name": ""}]});
    client.tell("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_eq!(names(&mut client), json!(["@layer"]));
}

#[test]
fn a_location_links_to_the_nearest_file_of_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let (source, document) = (folder.path().join("my model.py"), uri(&folder.path().join("out/model.mlir")));
    fs::write(&source, "").unwrap();
    let (mut client, _) = Client::start(&mut program(), json!({}));
    client.open(&document, "acme.a loc(\"my model.py\":12:4)\nacme.b loc(\"../command:gone.py\":3)");
    let links = client.ask("textDocument/documentLink", json!({"textDocument": {"uri": document}}));
    let targets = [uri(&source) + "#L12,4", uri(&folder.path().join("command:gone.py")) + "#L3,1"];
    assert_eq!(each(&links, "/target"), json!(targets));
}

#[test]
fn a_document_is_formatted() {
    let (mut client, _) = Client::start_with(&mut program(), json!({"capabilities": {}}));
    client.open("file:///a.mlir", "module {\nacme.a\n}");
    let place = json!({"line": 1, "character": 0});
    let document = json!({"textDocument": {"uri": "file:///a.mlir"}, "options": {"tabSize": 2, "insertSpaces": true}});
    assert_eq!(
        client.ask("textDocument/formatting", document),
        json!([{"range": {"start": place, "end": place}, "newText": "  "}])
    );
}
