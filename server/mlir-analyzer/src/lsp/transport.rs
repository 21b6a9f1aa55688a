//! Drives tower-lsp's service from standard input. Its own loop ends at the first bad message, and outlives `exit`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use futures::future::poll_fn;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use super::backend;
use super::flags::{Flags, LogLevel};
use super::framing::{Incoming, read_message};
use super::parent::Parent;

/// How long the server goes on answering once its input has ended.
const GRACE: Duration = Duration::from_millis(500);

pub fn serve(flags: &Flags) -> ExitCode {
    let (sender, messages) = unbounded_channel();
    let style = flags.input_style;
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read_message(&mut input, style)).try_for_each(|message| sender.send(message)).ok();
    });
    log(flags, LogLevel::Info, concat!("mlir-analyzer ", env!("CARGO_PKG_VERSION"), " starts"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    match runtime.and_then(|runtime| runtime.block_on(run(flags, messages))) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => {
            log(flags, LogLevel::Info, "the client left without a shutdown");
            ExitCode::FAILURE
        }
        Err(cause) => {
            log(flags, LogLevel::Error, &format!("cannot reach the client: {cause}"));
            ExitCode::FAILURE
        }
    }
}

fn log(flags: &Flags, level: LogLevel, text: &str) {
    if level <= flags.log {
        writeln!(io::stderr(), "{text}").ok();
    }
}

/// Returns whether the client asked for a shutdown.
async fn run(flags: &Flags, mut messages: UnboundedReceiver<Incoming>) -> io::Result<bool> {
    let (mut service, socket) = backend::service();
    let (mut to_client, mut from_client) = socket.split();
    let mut handlers = FuturesUnordered::new();
    let (mut is_shut_down, mut is_listening) = (false, true);
    let mut parent = Parent::default();
    parent.follow(flags.client_process_id);
    while is_listening || !handlers.is_empty() {
        tokio::select! {
            biased;
            Some(request) = to_client.next() => write(flags, &request)?,
            Some(outcome) = handlers.next() => answer(flags, outcome)?,
            () = tokio::time::sleep(GRACE), if !is_listening => break,
            () = parent.ended() => break,
            // The service is not ready while it answers `initialize`.
            message = poll_fn(|cx| {
                std::task::ready!(service.poll_ready(cx)).ok();
                messages.poll_recv(cx)
            }), if is_listening => match message {
                // tower-lsp would never answer it.
                Some(Incoming::Request(request)) if request.method().starts_with("$/") && request.id().is_some() => {
                    let refusal = request.id().map(|id| Response::from_error(id.clone(), Error::method_not_found()));
                    write(flags, &refusal)?;
                }
                Some(Incoming::Request(mut request)) if request.method() != "exit" => {
                    log(flags, LogLevel::Verbose, &format!("received {}", request.method().escape_debug()));
                    is_shut_down |= request.method() == "shutdown";
                    if let ("initialize", Some(id), Some(params)) = (request.method(), request.id(), request.params()) {
                        service.inner().greet(params);
                        parent.follow(params["processId"].as_u64().and_then(|id| id.try_into().ok()));
                        request = Request::build("initialize").id(id.clone()).params(json!({"capabilities": {}})).finish();
                    }
                    // The first poll queues the handler's job, so jobs keep the order of their messages.
                    let mut handler = service.call(request);
                    match (&mut handler).now_or_never() {
                        Some(outcome) => answer(flags, outcome)?,
                        None => handlers.push(handler),
                    }
                }
                Some(Incoming::Response(response)) => drop(from_client.send(response).await),
                Some(Incoming::Malformed(response)) => {
                    log(flags, LogLevel::Error, "received a message that is not JSON-RPC");
                    write(flags, &response)?;
                }
                Some(Incoming::Request(_)) | None => is_listening = false,
            },
        }
    }
    drop(handlers);
    tokio::time::timeout(GRACE, service.inner().wind_up()).await.ok();
    Ok(is_shut_down)
}

fn answer<E>(flags: &Flags, outcome: Result<Option<impl Serialize>, E>) -> io::Result<()> {
    outcome.ok().flatten().map_or(Ok(()), |response| write(flags, &response))
}

fn write(flags: &Flags, message: &impl Serialize) -> io::Result<()> {
    let body =
        if flags.pretty { serde_json::to_string_pretty(message)? + "\n" } else { serde_json::to_string(message)? };
    let mut output = io::stdout().lock();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}
