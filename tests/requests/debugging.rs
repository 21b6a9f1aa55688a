//! A compiler's log, reproducers, and the user's own compiler.

use serde_json::{Value, json};
use tests::client::{Client, framed, position, range};
use tower_lsp::lsp_types::Url;

use crate::{URI, each, error, in_document, program, showing};

fn log() -> String {
    let dump = |(pass, op): (&str, &str)| {
        format!(
            "// -----// IR Dump After Pass ({pass}) //----- //
func.func @f(%x: f32) -> f32 {{
  %0 = math.absf %x : f32
  %1 = math.{op} %0 : f32
  return %1 : f32
}}
"
        )
    };
    [("first", "exp"), ("second", "log"), ("third", "log")].map(dump).concat()
}

fn with_options(options: Value) -> Client {
    Client::start_with(&mut program(), json!({"capabilities": {}, "initializationOptions": options})).0
}

fn offer(client: &mut Client, line: usize, title: &str) -> Value {
    let params = in_document(json!({"range": range(line, 0..0), "context": {"diagnostics": []}}));
    let offers = client.ask("textDocument/codeAction", params);
    let is_meant = |offer: &&Value| offer["title"].as_str().unwrap().contains(title);
    offers.as_array().unwrap().iter().find(is_meant).expect("it is offered").clone()
}

/// Runs a command, and gives the parameters with which the server asks to show a document.
fn shown_by(client: &mut Client, command: Value) -> Value {
    client.request("workspace/executeCommand", command);
    let mut asked = client.next(|message| message["method"] == "window/showDocument");
    client.write(&framed(&json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"success": true}}).to_string()));
    asked["params"].take()
}

#[test]
fn a_lens_sums_up_each_dump_and_gives_its_diff() {
    let mut client = with_options(json!({"showsResults": true}));
    client.open(URI, &log());
    let lenses = client.ask("textDocument/codeLens", in_document(json!({})));
    assert_eq!(each(&lenses, "/command/title"), json!(["first dump", "+1 math.log, -1 math.exp", "unchanged"]));
    assert_eq!(each(&lenses, "/range/start/line"), json!([0, 6, 12]));
    let diff = client.ask("workspace/executeCommand", lenses[1]["command"].clone());
    assert_eq!(diff["title"], "Dump 2: second");
    assert_eq!(diff["before"].as_str().unwrap().replace("exp", "log"), diff["after"]);
    assert_ne!(diff["before"], diff["after"]);
}

#[test]
fn a_lens_gives_the_cost_of_a_function() {
    let text = "func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x5xf32>, %c: tensor<2x5xf32>) {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x5xf32>) outs(%c : tensor<2x5xf32>) -> tensor<2x5xf32>
  return
}";
    let lenses = showing(text, json!({})).ask("textDocument/codeLens", in_document(json!({})));
    assert!(lenses[0]["command"]["title"].as_str().unwrap().contains("30 MACs"), "{lenses}");
}

#[test]
fn any_client_follows_and_extracts_an_op() {
    let mut client = showing(&log(), json!({"window": {"showDocument": {"support": true}}}));
    for (title, line) in [("dump before", 3), ("dump after", 15)] {
        let command = offer(&mut client, 9, title);
        assert_eq!(shown_by(&mut client, command)["selection"], range(line, 7..15));
    }
    let mut extracted = |title| {
        let command = offer(&mut client, 9, title);
        let uri: Url = serde_json::from_value(shown_by(&mut client, command)["uri"].take()).unwrap();
        uri.to_file_path().unwrap()
    };
    let paths = [extracted("into a module"), extracted("with its producers")];
    let texts = paths.each_ref().map(|path| std::fs::read_to_string(path).unwrap());
    assert_eq!(
        texts.map(|text| [text.contains("math.log"), text.contains("math.absf")]),
        [[true, false], [true, true]]
    );
    client.hang_up();
    client.exit_code();
    assert!(!paths[0].exists());
}

#[test]
fn an_editor_that_asks_by_itself_gets_no_extraction_for_a_sound_op() {
    let params = json!({"range": range(9, 4..4), "context": {"diagnostics": [], "triggerKind": 2}});
    assert_eq!(showing(&log(), json!({})).ask("textDocument/codeAction", in_document(params)), json!([]));
}

#[test]
fn a_diagnostic_and_a_hover_link_to_the_source_line() {
    let folder = tempfile::tempdir().unwrap();
    let uri = |name: &str| Url::from_file_path(folder.path().join(name)).unwrap().to_string();
    let abilities = json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}});
    let (mut client, _) = Client::start(&mut program(), abilities);
    let version = client.open(&uri("a.mlir"), "%0 = arith.constant 1.5 : i32 loc(#at)\n#at = loc(\"model.py\":12:4)");
    let links = client.diagnostics(&uri("a.mlir"), version)[0]["relatedInformation"].take();
    assert_eq!(links[0]["location"], json!({"uri": uri("model.py"), "range": range(11, 3..3)}));
    let hover = client.ask_at("hover", &uri("a.mlir"), 0, 8).to_string();
    assert!(hover.contains(&format!("({}#L12,4)", uri("model.py"))), "{hover}");
}

#[test]
fn without_a_compiler_bytecode_gets_advice() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"ML\xefR\x0d").unwrap();
    let params = json!({"uri": Url::from_file_path(&file).unwrap()});
    let refusal = error(&mut with_options(json!({})), "mlir-analyzer/bytecodeText", params);
    assert!(refusal["message"].as_str().unwrap().contains("convert it with mlir-opt"), "{refusal}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_compiler_judges_what_is_saved_and_no_run_outlasts_its_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let script = "grep -q slow \"$1\" && echo $$ >\"$1.id\" && exec sleep 999\necho \"$1:1:1: error: no\" >&2; exit 1";
    std::fs::write(path("opt"), script).unwrap();
    let mut client = with_options(json!({"compiler": format!("sh '{}'", path("opt").display())}));
    let uri = Url::from_file_path(path("a.mlir")).unwrap().to_string();
    let save = |client: &mut Client, text: &str| {
        std::fs::write(path("a.mlir"), text).unwrap();
        std::fs::remove_file(path("a.mlir.id")).ok();
        let version = client.change(&uri, json!({"start": position(0, 0), "end": position(9, 0)}), text);
        client.tell("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
        assert_eq!(client.diagnostics(&uri, version), Vec::<Value>::new());
        version
    };
    let slow_run = || {
        let read = || std::fs::read_to_string(path("a.mlir.id")).ok().filter(|id| id.ends_with('\n'));
        std::path::Path::new("/proc").join(eventually(read).trim())
    };
    client.open(&uri, "");
    save(&mut client, "acme.slow");
    let stale = slow_run();
    let version = save(&mut client, "acme.quick");
    let said = json!(client.diagnostics(&uri, version));
    assert_eq!((each(&said, "/code"), each(&said, "/range")), (json!(["compiler"]), json!([range(0, 0..10)])));
    eventually(|| (!stale.exists()).then_some(()));

    save(&mut client, "acme.slow");
    let last = slow_run();
    client.hang_up();
    eventually(|| (!last.exists()).then_some(()));
}

#[cfg(target_os = "linux")]
fn eventually<T>(look: impl Fn() -> Option<T>) -> T {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    (0..5000).inspect(|_| pause()).find_map(|_| look()).expect("it happens")
}
