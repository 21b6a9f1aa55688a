//! One server with one open model. Each time ends when the right diagnostics have arrived.

use std::ops::Range;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::json;
use tests::client::{Client, range};

const URI: &str = "file:///model.mlir";

pub struct Editor(Client);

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
        let mut editor = Editor(Client::start(Command::new(server).stderr(Stdio::null()), json!({})).0);
        let message = editor.0.opening(URI, text);
        let time = milliseconds(|| {
            editor.0.write(&message);
            editor.await_verdict(false);
        });
        (editor, time)
    }

    pub fn reopen(&mut self, text: &str) {
        self.0.close(URI);
        self.0.open(URI, text);
        self.await_verdict(false);
    }

    fn await_verdict(&mut self, is_faulty: bool) {
        let found = self.0.diagnostics(URI, self.0.version());
        assert_eq!(found.len(), usize::from(is_faulty), "{:?}", found.first());
    }

    pub fn send_edit(&mut self, line: usize, columns: Range<usize>, text: &str) {
        self.0.change(URI, range(line, columns), text);
    }

    pub fn edit(&mut self, line: usize, columns: Range<usize>, text: &str, is_faulty: bool) -> f64 {
        milliseconds(|| {
            self.send_edit(line, columns, text);
            self.await_verdict(is_faulty);
        })
    }

    pub fn hover(&mut self, line: usize, column: usize) -> f64 {
        milliseconds(|| assert!(self.0.ask_at("hover", URI, line, column).is_object()))
    }

    /// `params` lacks the document.
    pub fn ask(&mut self, method: &str, mut params: serde_json::Value) -> f64 {
        params["textDocument"] = json!({"uri": URI});
        milliseconds(|| assert!(!self.0.ask(method, params).is_null(), "{method} has no answer"))
    }

    /// `field` is `VmHWM` for the peak, and `VmRSS` for the present.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.process_id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }
}
