//! The server, as an editor that watches no files sees it.

use serde_json::{Value, json};
use tests::client::Client;
use tower_lsp::lsp_types::Url;

use crate::folder::Folder;

pub struct Editor<'a> {
    folder: &'a Folder,
    pub client: Client,
}

impl<'a> Editor<'a> {
    pub fn start(folder: &'a Folder) -> Editor<'a> {
        Editor { folder, client: Client::start(&mut folder.command(""), json!({})).0 }
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.path(name)).unwrap().into()
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.client.open(&self.uri(name), text);
    }

    /// `line:code` for each of the next diagnostics of a file, with lines from 1.
    pub fn faults(&mut self, name: &str) -> Vec<String> {
        let uri = self.uri(name);
        let published = self.client.next(|message| message["params"]["uri"] == uri);
        let line = |found: &Value| found["range"]["start"]["line"].as_u64().unwrap() + 1;
        let all = published["params"]["diagnostics"].as_array().unwrap().iter();
        all.map(|found| format!("{}:{}", line(found), found["code"].as_str().unwrap())).collect()
    }
}
