//! The editor's requests, as they pass through LSP. What they answer is tested in `tests/features`.

mod actions;
mod debugging;
mod files;

use std::process::Command;

use serde_json::{Value, json};
use tests::client::{Client, position, range};
use tests::models;

const URI: &str = "untitled:model.mlir";
/// Its second line has a character of two UTF-16 units before `%x`.
const SMALL: &str = "func.func @f(%x: tensor<2xf32>) {
  %0 = \"acme.🙂\"(%x) : (tensor<2xf32>) -> f32
  %1 = tosa.abs %x : (tensor<2xf32>) -> tensor<*xf32>
  %2 = tosa.add
  return
}
";

fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mlir-analyzer"));
    command.arg("--log=error");
    command
}

fn showing(text: &str, capabilities: Value) -> Client {
    let (mut client, _) = Client::start(&mut program(), capabilities);
    client.open(URI, text);
    client
}

fn in_document(mut params: Value) -> Value {
    params["textDocument"] = json!({"uri": URI});
    params
}

fn error(client: &mut Client, method: &str, params: Value) -> Value {
    let id = client.request(method, params);
    client.response(id)["error"].take()
}

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|member| member.pointer(pointer).cloned()).collect()
}

#[test]
fn navigation_counts_in_utf16() {
    let mut client = showing(SMALL, json!({}));
    let (definition, uses) = (range(0, 13..15), [range(1, 17..19), range(2, 16..18)]);
    assert_eq!(client.ask_at("definition", URI, 1, 18), json!({"uri": URI, "range": definition}));
    assert_eq!(client.ask_at("prepareRename", URI, 1, 18), uses[0]);
    assert_eq!(each(&client.ask_at("documentHighlight", URI, 1, 18), "/kind"), json!([3, 2, 2]));
    for (includes, expected) in [(false, json!(uses)), (true, json!([definition, uses[0], uses[1]]))] {
        let params = in_document(json!({"position": position(0, 14), "context": {"includeDeclaration": includes}}));
        assert_eq!(each(&client.ask("textDocument/references", params), "/range"), expected);
    }
}

#[test]
fn a_rename_carries_the_version_or_the_reason_against_it() {
    let mut client = showing(SMALL, json!({"workspace": {"workspaceEdit": {"documentChanges": true}}}));
    let version = client.version();
    let rename = |name| in_document(json!({"position": position(1, 3), "newName": name}));
    let expected = json!([{"textDocument": {"uri": URI, "version": version}, "edits": [{"range": range(1, 2..4), "newText": "%a"}]}]);
    assert_eq!(client.ask("textDocument/rename", rename("a"))["documentChanges"], expected);
    assert_eq!(error(&mut client, "textDocument/rename", rename("x"))["message"], "%x is already taken in this scope");
}

#[test]
fn a_great_many_edits_that_lie_close_together_are_joined() {
    let uses = |name: &str| format!("{name}) : (i1) -> () // é\r\n\"acme.use\"(").repeat(10_001);
    let text = |name: &str| format!("%0 = \"acme.make\"() : () -> i1\r\n\"acme.use\"({})", uses(name));
    let mut client = showing(&text("%0"), json!({}));
    let rename = in_document(json!({"position": position(0, 1), "newName": "a"}));
    let edits = client.ask("textDocument/rename", rename)["changes"][URI].take();
    let renamed = text("%a").replacen("%0", "%a", 1);
    let joined = &renamed[..renamed.rfind("%a").unwrap() + 2];
    assert_eq!(edits, json!([{"range": {"start": position(0, 0), "end": position(10_001, 13)}, "newText": joined}]));
}

#[test]
fn snippets_go_only_to_clients_that_expand_them() {
    for (expands, start) in [(false, "tosa.add"), (true, "tosa.add ${1:%input1}")] {
        let mut client =
            showing(SMALL, json!({"textDocument": {"completion": {"completionItem": {"snippetSupport": expands}}}}));
        let first = &client.ask_at("completion", URI, 3, 15)["items"][0];
        let text = first["textEdit"]["newText"].as_str().unwrap();
        assert!(text.starts_with(start) && text.contains('$') == expands, "{first}");
        assert_eq!((&first["textEdit"]["range"], first["insertTextFormat"] == 2), (&range(3, 7..15), expands));
    }
}

#[test]
fn markdown_goes_only_to_clients_that_show_it() {
    let hover = |formats: Value| {
        let mut client = showing(SMALL, json!({"textDocument": {"hover": {"contentFormat": formats}}}));
        let contents = client.ask_at("hover", URI, 2, 3)["contents"].take();
        (contents["kind"].clone(), contents["value"].as_str().unwrap().to_owned())
    };
    let (kind, text) = hover(json!(["asciidoc", "markdown"]));
    assert!(kind == "markdown" && text.starts_with("```mlir\n%1: tensor<2xf32>"), "{text}");
    let (kind, text) = hover(json!(["plaintext"]));
    assert!(kind == "plaintext" && text.starts_with("%1: tensor<2xf32>\n") && !text.contains('`'), "{text}");
}

#[test]
fn coverage_comes_with_advice() {
    let mut coverage = showing(SMALL, json!({})).ask("mlir-analyzer/coverage", json!({"uri": URI}));
    assert!(coverage["advice"].take()[0].as_str().unwrap().starts_with("1 of acme. To make a dialect known"));
    assert_eq!(coverage, json!({"ops": 5, "unchecked": 1, "percent": 80, "advice": null}));
}

#[test]
fn parameters_are_offsets_for_clients_that_take_them() {
    for (takes, labels) in [(false, json!(["%input1"])), (true, json!([[9, 16]]))] {
        let information = json!({"parameterInformation": {"labelOffsetSupport": takes}});
        let mut client =
            showing(SMALL, json!({"textDocument": {"signatureHelp": {"signatureInformation": information}}}));
        assert_eq!(each(&client.ask_at("signatureHelp", URI, 2, 17)["signatures"][0]["parameters"], "/label"), labels);
    }
}

#[test]
fn structure_and_hints_have_their_lines() {
    let mut client =
        showing(SMALL, json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}));
    let outline = client.ask("textDocument/documentSymbol", in_document(json!({})));
    assert_eq!(each(&outline, "/selectionRange"), json!([range(0, 10..12)]));
    let list = showing(SMALL, json!({})).ask("textDocument/documentSymbol", in_document(json!({})));
    assert_eq!(each(&list, "/location/range"), each(&outline, "/range"));
    assert_eq!(
        client.ask("textDocument/foldingRange", in_document(json!({}))),
        json!([{"startLine": 0, "endLine": 4}])
    );
    let selections = client
        .ask("textDocument/selectionRange", in_document(json!({"positions": [position(1, 18), position(99, 0)]})));
    assert_eq!(selections[0]["range"], range(1, 17..19));
    assert!(selections[0]["parent"].is_object() && selections[1]["range"].is_object());
    let hints = client.ask("textDocument/inlayHint", in_document(json!({"range": range(2, 0..99)})));
    assert_eq!(hints, json!([{"position": position(2, 4), "label": ": 2xf32", "kind": 1}]));
}

#[test]
fn tokens_are_relative_and_named_by_the_legend() {
    let (mut client, capabilities) = Client::start(&mut program(), json!({}));
    client.open(URI, SMALL);
    let legend = capabilities["semanticTokensProvider"]["legend"]["tokenTypes"].as_array().unwrap();
    let kind = |name: &str| legend.iter().position(|own| own == name);
    let tokens = client.ask("textDocument/semanticTokens/range", in_document(json!({"range": range(1, 0..19)})));
    let expected = json!([1, 2, 2, kind("variable"), 1, 0, 6, 7, kind("function"), 0, 0, 9, 2, kind("parameter"), 0]);
    assert_eq!(tokens["data"], expected);
}

#[test]
fn a_long_file_is_coloured_by_ranges() {
    let text = models::flat(8000);
    let tokens = json!({"requests": {"range": true}, "tokenTypes": [], "tokenModifiers": [], "formats": ["relative"]});
    let mut client = showing(&text, json!({"textDocument": {"semanticTokens": tokens}}));
    assert_eq!(error(&mut client, "textDocument/semanticTokens/full", in_document(json!({})))["code"], -32802);
    let last = client.ask("textDocument/semanticTokens/range", in_document(json!({"range": range(8000, 0..99)})));
    assert_eq!(last["data"][0], 8000);
}

#[test]
fn the_shape_flow_names_its_nodes() {
    let flow =
        showing(SMALL, json!({})).ask("mlir-analyzer/shapeFlow", in_document(json!({"position": position(2, 0)})));
    let nodes = json!([
        {"id": "0", "label": "%x", "range": range(0, 13..15), "fault": null, "severity": null, "isCursor": false, "folded": [], "within": null},
        {"id": "1", "label": "%1 = tosa.abs", "range": range(2, 2..53), "fault": null, "severity": null, "isCursor": true, "folded": [], "within": null},
    ]);
    assert_eq!(flow, json!({"nodes": nodes, "edges": [{"from": "0", "to": "1", "label": "2xf32"}]}));
}
