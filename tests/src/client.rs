//! A small LSP client that drives a real server process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only so that a server that never answers fails the test.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Client {
    server: Child,
    inbox: Receiver<Value>,
    unclaimed: Vec<Value>,
    /// The latest request id or document version.
    counter: i64,
}

pub fn framed(body: &str) -> Vec<u8> {
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into()
}

pub fn notification(method: &str, params: Value) -> Vec<u8> {
    framed(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string())
}

pub fn position(line: usize, character: usize) -> Value {
    json!({"line": line, "character": character})
}

pub fn range(line: usize, columns: std::ops::Range<usize>) -> Value {
    json!({"start": position(line, columns.start), "end": position(line, columns.end)})
}

pub fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let header = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).last()?;
    let mut body = Vec::new();
    output.take(header.strip_prefix("Content-Length: ")?.parse().ok()?).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl Client {
    /// Starts the server and goes through the handshake. Also returns the server's capabilities.
    pub fn start(command: &mut Command, capabilities: Value) -> (Client, Value) {
        Client::start_with(command, json!({"processId": null, "capabilities": capabilities}))
    }

    /// As [`Client::start`], with all the parameters of `initialize`.
    pub fn start_with(command: &mut Command, params: Value) -> (Client, Value) {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the server starts");
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).all(|message| sender.send(message).is_ok())
        });
        let mut client = Client { server, inbox, unclaimed: Vec::new(), counter: 0 };
        let mut answer = client.ask("initialize", params);
        client.tell("initialized", json!({}));
        (client, answer["capabilities"].take())
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().expect("the input is open").write_all(bytes).expect("the server listens");
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.write(&notification(method, params));
    }

    /// Sends a request and returns its id.
    pub fn request(&mut self, method: &str, params: Value) -> i64 {
        self.counter += 1;
        let message = json!({"jsonrpc": "2.0", "id": self.counter, "method": method, "params": params});
        self.write(&framed(&message.to_string()));
        self.counter
    }

    /// The whole response, which may be an error.
    pub fn response(&mut self, id: i64) -> Value {
        self.next(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// Asks `textDocument/{feature}` at a position.
    pub fn ask_at(&mut self, feature: &str, uri: &str, line: usize, character: usize) -> Value {
        let params = json!({"textDocument": {"uri": uri}, "position": position(line, character)});
        self.ask(&format!("textDocument/{feature}"), params)
    }

    /// The earliest message of a kind that nobody has taken yet.
    pub fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut searched = 0;
        loop {
            if let Some(index) = self.unclaimed[searched..].iter().position(&is_wanted) {
                return self.unclaimed.remove(searched + index);
            }
            searched = self.unclaimed.len();
            self.unclaimed.push(self.inbox.recv_timeout(PATIENCE).expect("the server answers"));
        }
    }

    /// The message that opens a document, for a caller that times only the server.
    pub fn opening(&mut self, uri: &str, text: &str) -> Vec<u8> {
        self.counter += 1;
        let document = json!({"uri": uri, "languageId": "mlir", "version": self.counter, "text": text});
        notification("textDocument/didOpen", json!({"textDocument": document}))
    }

    /// Returns the version.
    pub fn open(&mut self, uri: &str, text: &str) -> i64 {
        let message = self.opening(uri, text);
        self.write(&message);
        self.counter
    }

    /// The message that makes one change, for a caller that times only the server.
    pub fn changing(&mut self, uri: &str, change: Value) -> Vec<u8> {
        self.counter += 1;
        let document = json!({"uri": uri, "version": self.counter});
        notification("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}))
    }

    /// Returns the version.
    pub fn change(&mut self, uri: &str, range: Value, text: &str) -> i64 {
        let message = self.changing(uri, json!({"range": range, "text": text}));
        self.write(&message);
        self.counter
    }

    pub fn close(&mut self, uri: &str) {
        self.tell("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    /// The latest version that was given to a document, if no request has followed.
    pub fn version(&self) -> i64 {
        self.counter
    }

    pub fn diagnostics(&mut self, uri: &str, version: i64) -> Vec<Value> {
        let mut published = self.next(|message| {
            let params = &message["params"];
            params["uri"] == uri && params["version"] == version && params["diagnostics"].is_array()
        });
        serde_json::from_value(published["params"]["diagnostics"].take()).unwrap()
    }

    /// Waits for the server to end, with its input left open.
    pub fn exit_code(&mut self) -> Option<i32> {
        let _input = self.server.stdin.take();
        self.server.wait().unwrap().code()
    }

    /// Closes the server's input, as a client that crashes does.
    pub fn hang_up(&mut self) {
        self.server.stdin = None;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
