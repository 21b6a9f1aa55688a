//! The server, as an editor that watches no files sees it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::folder::Folder;

/// Only so that a server that never answers fails the test.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor<'a> {
    folder: &'a Folder,
    server: Child,
    inbox: Receiver<Value>,
    unclaimed: Vec<Value>,
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let header = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).last()?;
    serde_json::from_reader(output.take(header.strip_prefix("Content-Length: ")?.parse().ok()?)).ok()
}

impl<'a> Editor<'a> {
    pub fn start(folder: &'a Folder) -> Editor<'a> {
        let mut server = folder.command("").spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).all(|read| sender.send(read).is_ok())
        });
        let mut editor = Editor { folder, server, inbox, unclaimed: Vec::new() };
        editor.ask("initialize", json!({"capabilities": {}}));
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.path(name)).unwrap().into()
    }

    fn send(&mut self, message: Value) {
        let body = message.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}));
        self.next(|message| message["id"] == method)["result"].take()
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "mlir", "version": 1, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unclaimed.iter().position(&is_wanted) {
                return self.unclaimed.remove(index);
            }
            self.unclaimed.push(self.inbox.recv_timeout(PATIENCE).unwrap());
        }
    }

    /// `line:code` for each of the next diagnostics of a file, with lines from 1.
    pub fn faults(&mut self, name: &str) -> Vec<String> {
        let uri = self.uri(name);
        let published = self.next(|message| message["params"]["uri"] == uri);
        let line = |found: &Value| found["range"]["start"]["line"].as_u64().unwrap() + 1;
        let all = published["params"]["diagnostics"].as_array().unwrap().iter();
        all.map(|found| format!("{}:{}", line(found), found["code"].as_str().unwrap())).collect()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}
