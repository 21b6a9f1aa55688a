use serde_json::{Value, json};
use tests::client::{Client, range};

use crate::{URI, each, error, in_document, showing};

const WRONG: &str = "func.func @f(%x: tensor<2xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<3xf32>
  %1 = tosa.abs %x : (tensor<2xf32>) -> tensor<*xf32>
  return
}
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

fn actions(client: &mut Client, line: usize, only: Value) -> Value {
    let params = json!({"range": range(line, 2..99), "context": {"diagnostics": [], "only": only}});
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
    let offered = actions(&mut showing(WRONG, json!({})), 1, json!(["quickfix", "source.fixAll"]));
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
    assert!(fix["edit"].is_null());
    assert_eq!(client.ask("codeAction/resolve", fix.clone())["edit"]["changes"][URI][0]["newText"], "tensor<2xf32>");
    client.change(URI, range(3, 0..0), " ");
    assert_eq!(error(&mut client, "codeAction/resolve", fix)["code"], -32801);
    assert_eq!(error(&mut client, "codeAction/resolve", json!({"title": "", "data": 7}))["code"], -32602);
}

#[test]
fn a_carried_change_says_where_it_stopped() {
    for capabilities in [json!({}), resolving()] {
        let mut client = showing(EDITED, capabilities);
        let carry = actions(&mut client, 0, json!(["refactor"]))[0].take();
        assert!(client.ask("codeAction/resolve", carry.clone())["edit"].is_object());
        client.change(URI, range(1, 29..30), "8");
        client.ask("workspace/executeCommand", carry["command"].clone());
        let shown = client.next(|message| message["method"] == "window/showMessage");
        assert!(
            shown["params"]["message"].as_str().unwrap().starts_with("The change had to stop at line 3: "),
            "{shown}"
        );
    }
}
