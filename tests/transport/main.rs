//! The server lives through whatever a client sends, and ends when it should.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tests::client::{Client, framed, position, range, read_message};
use tests::models;

const URI: &str = "untitled:model.mlir";
const STALE: &str = "func.func @f(%x: f32) {\n  %0 = math.exp %x {note = \"é🙂\"} : f16\n  return\n}\n";

fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mlir-analyzer"));
    command.stderr(Stdio::null());
    command
}

fn started() -> Client {
    Client::start(&mut program(), json!({})).0
}

fn fault_ranges(client: &mut Client, version: i64) -> Vec<Value> {
    client.diagnostics(URI, version).into_iter().map(|mut found| found["range"].take()).collect()
}

fn assert_serves(client: &mut Client) {
    let version = client.open(URI, STALE);
    assert_eq!(fault_ranges(client, version), [range(1, 36..39)]);
}

#[test]
fn columns_count_bytes_where_the_client_offers_that() {
    let (mut client, capabilities) =
        Client::start(&mut program(), json!({"general": {"positionEncodings": ["utf-16", "utf-8"]}}));
    assert_eq!(capabilities["positionEncoding"], "utf-8");
    let version = client.open(URI, STALE);
    assert_eq!(fault_ranges(&mut client, version), [range(1, 39..42)]);
    let version = client.change(URI, range(1, 39..42), "f32");
    assert_eq!(fault_ranges(&mut client, version), Vec::<Value>::new());
}

#[test]
fn a_malformed_message_gets_an_error_and_costs_nothing_else() {
    let mut client = started();
    let hover = r#"{"jsonrpc": "2.0", "id": -1, "method": "textDocument/hover", "params": 7}"#;
    let unknown = r#"{"jsonrpc": "2.0", "id": -2, "method": "acme/unknown"}"#;
    let optional = r#"{"jsonrpc": "2.0", "id": -3, "method": "$/acme"}"#;
    for (body, code) in
        [("{", -32700), ("", -32700), ("[]", -32600), (hover, -32602), (unknown, -32601), (optional, -32601)]
    {
        client.write(&framed(body));
        assert_eq!(client.next(|message| message["error"].is_object())["error"]["code"], code, "{body}");
    }
    client.write(b"no header\r\n\r\nContent-Length: many\r\n\r\nContent-Length: 2\r\n\r\n\xff\xfe and more");
    client.tell("textDocument/didOpen", json!({"textDocument": 1}));
    assert_serves(&mut client);
}

#[test]
fn unknown_documents_and_positions_out_of_range_are_harmless() {
    let mut client = started();
    client.change("untitled:other", range(0, 0..1), "x");
    client.close("untitled:other");
    assert_eq!(client.ask_at("hover", "untitled:other", 0, 0), Value::Null);
    client.open(URI, STALE);
    assert_eq!(client.ask_at("hover", URI, u32::MAX as usize, u32::MAX as usize), Value::Null);
    client.change(URI, json!({"start": position(99, 5), "end": position(77, 0)}), "// the end");
    let version = client.change(URI, range(2, 500..600), " // behind the op");
    assert_eq!(fault_ranges(&mut client, version), [range(1, 36..39)]);
}

#[test]
fn half_an_emoji_keeps_its_width() {
    let mut client = started();
    let opening = String::from_utf8(client.opening(URI, &STALE.replace('é', "@@@@@@"))).unwrap();
    client.write(opening.replace("@@@@@@", "\\ud83d").as_bytes());
    let version = client.version();
    assert_eq!(fault_ranges(&mut client, version), [range(1, 36..39)]);
}

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let (mut client, text) = (started(), models::flat(400));
    let (line, column) = models::spare_digit(&text);
    client.open(URI, &text);
    for moved in 0..200 {
        client.change(URI, range(line + moved, column..column + 1), ["5", "4"][moved % 2]);
        client.change(URI, range(0, 0..0), "\n");
    }
    let version = client.change(URI, range(line + 200, column..column + 1), "7");
    assert_eq!(fault_ranges(&mut client, version), [range(line + 200, column..column + 1)]);
}

#[test]
fn closing_withdraws_the_diagnostics() {
    let mut client = started();
    assert_serves(&mut client);
    client.close(URI);
    assert_eq!(client.next(|message| message["params"]["uri"] == URI)["params"]["diagnostics"], json!([]));
}

#[test]
fn the_exit_code_says_whether_a_shutdown_came_first() {
    for (shuts_down, says_exit, code) in [(true, true, 0), (false, true, 1), (true, false, 0), (false, false, 1)] {
        let mut client = started();
        if shuts_down {
            client.ask("shutdown", Value::Null);
        }
        if says_exit {
            client.tell("exit", Value::Null)
        } else {
            client.hang_up()
        }
        assert_eq!(client.exit_code(), Some(code));
    }
}

#[test]
fn values_that_are_newer_than_the_server_do_no_harm() {
    let edits = json!({"resourceOperations": ["copy"], "failureHandling": "retry"});
    let text =
        json!({"hover": {"contentFormat": ["html"]}, "foldingRange": {"foldingRangeKind": {"valueSet": ["doc"]}}});
    let params =
        json!({"trace": "compact", "capabilities": {"workspace": {"workspaceEdit": edits}, "textDocument": text}});
    assert_serves(&mut Client::start_with(&mut program(), params).0);
}

#[test]
fn the_server_ends_with_the_editor() {
    // Any process that waits will do for the editor.
    let editor = started();
    let id = editor.process_id();
    let mut by_flag = Client::start(program().arg(format!("--clientProcessId={id}")), json!({})).0;
    let mut by_parameter = Client::start_with(&mut program(), json!({"processId": id, "capabilities": {}})).0;
    drop(editor);
    assert_eq!([by_flag.exit_code(), by_parameter.exit_code()], [Some(1); 2]);
    // One that was never to be seen may be outside our container.
    assert_serves(&mut Client::start_with(&mut program(), json!({"processId": id, "capabilities": {}})).0);
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_is_lost_fails_the_run() {
    for arguments in [&["--version"][..], &["explain", "use-type"], &["check", "--fix", "-"]] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let mut run = program().args(arguments).stdin(Stdio::piped()).stdout(full).spawn().unwrap();
        run.stdin.take().unwrap().write_all(b"module {}").ok();
        assert_eq!(run.wait().unwrap().code(), Some(2), "{arguments:?}");
    }
}

#[test]
fn the_flags_of_the_stock_server_are_taken() {
    for flags in [&["--stdio"][..], &["--log=verbose", "--pretty"], &["-log", "error", "-input-style=standard"]] {
        assert_serves(&mut Client::start(program().args(flags), json!({})).0);
    }
}

#[test]
fn a_lit_test_is_read_by_its_delimiters() {
    let script = r#"// RUN: mlir-analyzer -lit-test < %s
{"jsonrpc": "2.0", "id": 0, "method": "initialize",
 "params": {"capabilities": {}}}
// -----
{"jsonrpc": "2.0", "id": 1, "method": "shutdown"}
// -----
{"jsonrpc": "2.0", "method": "exit"}
"#;
    let mut server = program().arg("-lit-test").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    server.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let output = server.wait_with_output().unwrap();
    let mut rest = output.stdout.as_slice();
    let ids: Vec<_> = std::iter::from_fn(|| read_message(&mut rest)).map(|mut answer| answer["id"].take()).collect();
    assert_eq!((ids, output.status.code()), (vec![json!(0), json!(1)], Some(0)));
}

#[test]
fn long_work_shows_progress() {
    let mut client = Client::start(&mut program(), json!({"window": {"workDoneProgress": true}})).0;
    let has_answered = |message: &Value| message["params"]["diagnostics"].is_array();
    // The model grows until it is long work for this machine.
    let asked = (12..20).find_map(|power| {
        client.open("untitled:my%20mod%C3%A8le.mlir", &models::flat(1 << power));
        let first =
            client.next(|message| has_answered(message) || message["method"] == "window/workDoneProgress/create");
        Some(first).filter(|first| !has_answered(first))
    });
    let asked = asked.unwrap();
    client.write(&framed(&json!({"jsonrpc": "2.0", "id": asked["id"], "result": null}).to_string()));
    let mut step =
        || client.next(|message| message["params"]["token"] == asked["params"]["token"])["params"]["value"].take();
    assert_eq!(step()["title"], "Checking my modèle.mlir");
    let percentages: Vec<_> = std::iter::repeat_with(step).map_while(|step| step["percentage"].as_u64()).collect();
    assert!(percentages.is_sorted() && percentages.last() <= Some(&100), "{percentages:?}");
}
