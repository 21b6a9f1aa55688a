//! One server with one open model. Each time ends when the right diagnostics have arrived.

use std::ops::Range;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::json;
use tests::client::{Client, range};

const URI: &str = "file:///model.mlir";

/// LSP's `TextDocumentSyncKind.Incremental`.
const TAKES_RANGES: u8 = 2;

pub struct Editor {
    client: Client,
    /// Kept for a server that wants all of it with each edit, as mlir-lsp-server does.
    whole_text: Option<String>,
}

pub fn median<const N: usize>(mut times: [f64; N]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[N / 2]
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    1000.0 * start.elapsed().as_secs_f64()
}

impl Editor {
    pub fn open(server: &str, text: &str) -> (Editor, f64) {
        let actions = json!({"dataSupport": true, "resolveSupport": {"properties": ["edit"]}});
        let abilities = json!({"textDocument": {"codeAction": actions, "hover": {"contentFormat": ["markdown"]}}});
        let (client, capabilities) = Client::start(Command::new(server).stderr(Stdio::null()), abilities);
        let sync = &capabilities["textDocumentSync"];
        let whole_text = (*sync.get("change").unwrap_or(sync) != TAKES_RANGES).then(|| text.to_owned());
        let mut editor = Editor { client, whole_text };
        let message = editor.client.opening(URI, text);
        let time = editor.time_verdict(&message, false);
        (editor, time)
    }

    pub fn reopen(&mut self, text: &str) {
        self.client.close(URI);
        self.client.open(URI, text);
        self.await_verdict(false);
    }

    fn await_verdict(&mut self, is_faulty: bool) {
        let found = self.client.diagnostics(URI, self.client.version());
        assert_eq!(found.len(), usize::from(is_faulty), "{:?}", found.first());
    }

    fn time_verdict(&mut self, message: &[u8], is_faulty: bool) -> f64 {
        milliseconds(|| {
            self.client.write(message);
            self.await_verdict(is_faulty);
        })
    }

    fn editing(&mut self, line: usize, columns: Range<usize>, text: &str) -> Vec<u8> {
        let change = match &mut self.whole_text {
            Some(whole) => {
                let start: usize = whole.split_inclusive('\n').take(line).map(str::len).sum();
                whole.replace_range(start + columns.start..start + columns.end, text);
                json!({"text": whole})
            }
            None => json!({"range": range(line, columns), "text": text}),
        };
        self.client.changing(URI, change)
    }

    pub fn send_edit(&mut self, line: usize, columns: Range<usize>, text: &str) {
        let message = self.editing(line, columns, text);
        self.client.write(&message);
    }

    pub fn edit(&mut self, line: usize, columns: Range<usize>, text: &str, is_faulty: bool) -> f64 {
        let message = self.editing(line, columns, text);
        self.time_verdict(&message, is_faulty)
    }

    /// Makes an edit, and then asks for the first fix of its first fault, which must reach the end.
    pub fn repair(&mut self, line: usize, columns: Range<usize>, text: &str) -> f64 {
        self.send_edit(line, columns, text);
        let fault = self.client.diagnostics(URI, self.client.version()).remove(0);
        let context = json!({"diagnostics": [fault], "only": ["quickfix"]});
        let params = json!({"textDocument": {"uri": URI}, "range": fault["range"], "context": context});
        milliseconds(|| {
            let action = self.client.ask("textDocument/codeAction", params)[0].take();
            let resolved = self.client.ask("codeAction/resolve", action);
            assert!(resolved["edit"].is_object() && resolved["command"].is_null(), "{}", resolved["command"]);
        })
    }

    pub fn hover(&mut self, line: usize, column: usize) -> f64 {
        milliseconds(|| assert!(self.client.ask_at("hover", URI, line, column).is_object()))
    }

    /// `params` lacks the document.
    pub fn ask(&mut self, method: &str, mut params: serde_json::Value) -> f64 {
        params["textDocument"] = json!({"uri": URI});
        milliseconds(|| assert!(!self.client.ask(method, params).is_null(), "{method} has no answer"))
    }

    /// `field` is `VmHWM` for the peak, and `VmRSS` for the present.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.client.process_id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }
}
