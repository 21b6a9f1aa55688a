use serde_json::{Value, json};
use tests::client::{Client, framed, range};

use crate::{URI, each, error, in_document, showing};

const WRONG: &str = "func.func @f(%x: tensor<2xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<3xf32>
  %1 = tosa.abs %x : (tensor<2xf32>) -> tensor<*xf32>
  return
}
// RUN: mlir-opt %s --verify-diagnostics
";
/// The first argument was `tensor<2xf32>` too.
const EDITED: &str = "func.func @f(%x: tensor<8xf32>, %y: tensor<2xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.add %0, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
";

fn resolving() -> Value {
    json!({"textDocument": {"codeAction": {"dataSupport": true, "resolveSupport": {"properties": ["edit"]}}}})
}

fn literal() -> Value {
    json!({"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}})
}

fn shown_message(client: &mut Client) -> String {
    client.next(|message| message["method"] == "window/showMessage")["params"]["message"].as_str().unwrap().to_owned()
}

fn actions(client: &mut Client, line: usize, only: Value) -> Value {
    let params = json!({"range": range(line, 2..99), "context": {"diagnostics": [], "only": only, "triggerKind": 2}});
    client.ask("textDocument/codeAction", in_document(params))
}

#[test]
fn actions_are_of_the_kinds_asked_for() {
    let mut client = showing(WRONG, resolving());
    for (line, only, kinds) in [
        (1, json!(null), json!(["quickfix", "quickfix", "source.fixAll"])),
        (1, json!(["quickfix"]), json!(["quickfix", "quickfix"])),
        (2, json!(null), json!(["refactor.rewrite", "refactor.rewrite"])),
        (2, json!(["refactor.extract", "source"]), json!(["source.fixAll"])),
        (3, json!(null), json!([])),
    ] {
        assert_eq!(each(&actions(&mut client, line, only), "/kind"), kinds);
    }
}

#[test]
fn a_client_that_cannot_resolve_gets_the_edits_at_once() {
    let offered = actions(&mut showing(WRONG, literal()), 1, json!(["quickfix", "source.fixAll"]));
    let fix = json!({URI: [{"range": range(1, 40..53), "newText": "tensor<2xf32>"}]});
    let comment = json!({URI: [{"range": range(1, 0..0), "newText": "  // expected-error@+1 {{}}\n"}]});
    assert_eq!(each(&offered, "/edit/changes"), json!([fix, comment, fix]));
    assert_eq!(each(&offered, "/isPreferred"), json!([true, false, false]));
    assert_eq!(each(&offered, "/command"), json!([null, null, null]));
}

#[test]
fn a_clean_file_has_nothing_to_fix_on_save() {
    assert_eq!(actions(&mut showing("module {}", resolving()), 0, json!(["source.fixAll"])), json!([]));
}

#[test]
fn edits_are_resolved_later_but_never_for_another_text() {
    let mut client = showing(WRONG, resolving());
    let fix = actions(&mut client, 1, json!(null))[0].take();
    assert!(fix["edit"].is_null() && fix["command"].is_null());
    assert_eq!(client.ask("codeAction/resolve", fix.clone())["edit"]["changes"][URI][0]["newText"], "tensor<2xf32>");
    client.change(URI, range(3, 0..0), " ");
    assert_eq!(error(&mut client, "codeAction/resolve", fix)["code"], -32801);
    assert_eq!(error(&mut client, "codeAction/resolve", json!({"title": "", "data": 7}))["code"], -32602);
}

#[test]
fn a_carried_change_says_where_it_stopped() {
    for capabilities in [literal(), resolving()] {
        let mut client = showing(EDITED, capabilities);
        let carry = actions(&mut client, 0, json!(["refactor"]))[0].take();
        let carry = client.ask("codeAction/resolve", carry);
        assert!(carry["edit"].is_object());
        client.change(URI, range(1, 29..30), "8");
        client.ask("workspace/executeCommand", carry["command"].clone());
        assert!(shown_message(&mut client).starts_with("The change had to stop at line 3: "));
    }
}

#[test]
fn a_client_without_action_literals_gets_commands() {
    let mut client = showing(EDITED, json!({}));
    let command = actions(&mut client, 0, json!(["refactor"]))[0].take();
    assert!(command["command"].is_string() && command["title"].is_string(), "{command}");
    let running = client.request("workspace/executeCommand", command);
    let asked = client.next(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(asked["params"]["edit"]["changes"][URI][0]["newText"], "tensor<8xf32>");
    client.write(&framed(&json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"applied": true}}).to_string()));
    assert!(client.response(running)["error"].is_null());
    assert!(shown_message(&mut client).starts_with("The change had to stop at line 3: "));
}

#[test]
fn a_fix_is_offered_anywhere_on_the_lines_of_its_op() {
    let mut client = showing(&WRONG.replacen(" : (", "\n    : (", 1), resolving());
    let mut has_fix = |line, column| {
        let params =
            json!({"range": range(line, column..column), "context": {"diagnostics": [], "only": ["quickfix"]}});
        client.ask("textDocument/codeAction", in_document(params)) != json!([])
    };
    assert!(has_fix(1, 0) && has_fix(1, 9) && has_fix(2, 0) && has_fix(2, 99));
    assert!(!has_fix(0, 99) && !has_fix(3, 0));
}

#[test]
fn a_carry_holds_up_no_hover_and_ends_when_it_is_cancelled_or_overtaken() {
    let body: String =
        (0..3000).map(|at| format!("  %{} = tosa.abs %{at} : (tensor<2xf32>) -> tensor<2xf32>\n", at + 1)).collect();
    let mut client = showing(&format!("func.func @f(%0: tensor<8xf32>) {{\n{body}  return\n}}"), resolving());
    let carry = actions(&mut client, 0, json!(["refactor"]))[0].take();
    let [cancelled, overtaken] = [(); 2].map(|()| client.request("codeAction/resolve", carry.clone()));
    assert!(client.ask_at("hover", URI, 1, 3).is_object());
    client.tell("$/cancelRequest", json!({"id": cancelled}));
    assert_eq!(client.response(cancelled)["error"]["code"], -32800);
    client.change(URI, range(0, 0..0), " ");
    assert_eq!(client.response(overtaken)["error"]["code"], -32801);
}
