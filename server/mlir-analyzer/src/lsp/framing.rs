//! Reads the messages of the client. No input is so bad that the next message is lost.

use std::io::{self, BufRead, Read};

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

use super::flags::InputStyle;

pub enum Incoming {
    Request(Request),
    Response(Response),
    /// The answer to something that is neither.
    Malformed(Response),
}

/// `None` at the end of the input.
pub fn read_message(input: &mut impl BufRead, style: InputStyle) -> Option<Incoming> {
    let body = match style {
        InputStyle::Standard => read_counted(input),
        InputStyle::Delimited => read_delimited(input),
    };
    body.ok().map(|body| decode(&body))
}

fn read_line(input: &mut impl BufRead) -> io::Result<String> {
    let mut line = Vec::new();
    match input.read_until(b'\n', &mut line)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(String::from_utf8_lossy(&line).into_owned()),
    }
}

fn read_counted(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut length = None;
    loop {
        let line = read_line(input)?.to_ascii_lowercase();
        // After a length that was too short, the header follows the rest of that body.
        if let Some((_, count)) = line.rsplit_once("content-length:") {
            length = count.trim().parse::<usize>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::with_capacity(length.min(ide::FILE_BYTES));
            input.take(length as u64).read_to_end(&mut body)?;
            return Ok(body);
        }
    }
}

fn read_delimited(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut body = String::new();
    loop {
        match read_line(input) {
            Ok(line) if !line.trim_start().starts_with("//") => body += &line,
            Ok(line) if line.trim() != "// -----" || body.trim().is_empty() => {}
            Err(end) if body.trim().is_empty() => return Err(end),
            _ => return Ok(body.into()),
        }
    }
}

fn decode(body: &[u8]) -> Incoming {
    let parsed = serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body))));
    let Ok(mut message): Result<Value, _> = parsed else {
        return Incoming::Malformed(Response::from_error(Id::Null, Error::parse_error()));
    };
    let id: Option<Id> = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
    let Some(method) = message.get("method").and_then(Value::as_str) else {
        let invalid = |_| Incoming::Malformed(Response::from_error(id.unwrap_or(Id::Null), Error::invalid_request()));
        return serde_json::from_value(message).map_or_else(invalid, Incoming::Response);
    };
    // tower-lsp refuses any params where it expects none, even `null`.
    let takes_params = !matches!(method, "shutdown" | "exit");
    let mut request = Request::build(method.to_owned());
    if let Some(params) = message.get_mut("params").filter(|_| takes_params) {
        request = request.params(params.take());
    }
    Incoming::Request(match id {
        Some(id) => request.id(id).finish(),
        None => request.finish(),
    })
}

/// Editors send half an emoji as an escape that Rust's strings cannot hold. U+FFFD is as long in UTF-16.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        repaired += &rest[..at];
        rest = &rest[at..];
        let (kept, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (&rest[..12], 12),
            (Some(0xD800..0xE000), _) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        repaired += kept;
        rest = &rest[length..];
    }
    repaired + rest
}
