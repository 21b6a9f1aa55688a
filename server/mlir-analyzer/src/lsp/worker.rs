//! The thread that owns the open documents. It checks them between jobs, so no job waits for long work.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types as lsp;

use super::outbox::Outbox;
use super::snapshot::{GoesOn, Snapshot};
use super::workspace::{Document, Workspace, survive};

/// How long checking runs, unless a job comes, before it reports progress. Each pause drops what was read ahead.
const SLICE: Duration = Duration::from_millis(250);
/// How long a question gives checking to end, before it is answered from what is known.
const BUDGET: Duration = Duration::from_millis(20);
/// How often an idle worker looks whether settings have changed.
const POLL: Duration = Duration::from_millis(500);

type Job = Box<dyn FnOnce(&mut Workspace) + Send>;

/// Each call queues its job at once, so jobs run in the order of the calls.
#[derive(Clone)]
pub struct Worker {
    jobs: mpsc::Sender<Job>,
}

impl Worker {
    pub fn spawn(outbox: Outbox) -> Worker {
        let (sender, mut jobs) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            let mut workspace = Workspace::new(outbox);
            let (mut has_work, mut arrived) = (false, None);
            loop {
                match arrived.take().map_or_else(|| jobs.recv_timeout(if has_work { Duration::ZERO } else { POLL }), Ok)
                {
                    Ok(job) => {
                        survive(|| job(&mut workspace));
                        has_work = true;
                    }
                    Err(_) if has_work => {
                        let (start, jobs, arrived) = (Instant::now(), &mut jobs, &mut arrived);
                        has_work = workspace.check_while(&mut move || {
                            *arrived = jobs.try_recv().ok();
                            arrived.is_none() && start.elapsed() < SLICE
                        });
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => {
                        has_work = survive(|| workspace.follow_settings()).is_some()
                    }
                    Err(mpsc::RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Worker { jobs: sender }
    }

    pub fn tell(&self, job: impl FnOnce(&mut Workspace) + Send + 'static) {
        self.jobs.send(Box::new(job)).ok();
    }

    pub async fn ask_workspace<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Workspace) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |workspace| answer_unless_cancelled(reply, || question(workspace)));
        answer.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }

    /// Answers at once, though far parts of a big file may not be checked yet. A document that is not open has no answer.
    pub async fn ask<T: Send + 'static>(
        &self,
        uri: lsp::Url,
        question: impl FnOnce(&lsp::Url, &mut Document) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.ask_workspace(move |workspace| {
            let document = workspace.documents.get_mut(&uri)?;
            let start = Instant::now();
            document.check_while(&mut || start.elapsed() < BUDGET);
            question(&uri, document)
        })
        .await
    }

    /// Answers when all of the document is checked, while other jobs go on. An edit before then cancels the question.
    pub async fn ask_when_checked<T: Send + 'static>(
        &self,
        uri: lsp::Url,
        question: impl FnOnce(&lsp::Url, &mut Document) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |workspace| match workspace.documents.get_mut(&uri) {
            Some(document) => document
                .when_checked(Box::new(move |document| answer_unless_cancelled(reply, || question(&uri, document)))),
            None => drop(reply.send(Ok(None))),
        });
        answer.await.unwrap_or_else(|_| Err(Error::content_modified()))
    }

    /// As [`Worker::ask_when_checked`], for a question that may take long. It gets a thread of its own, and is told to
    /// stop when the request is cancelled, or the document is edited or closed.
    pub async fn ask_aside<T: Send + 'static>(
        &self,
        uri: lsp::Url,
        question: impl FnOnce(&Snapshot, GoesOn<'_>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let taken =
            self.ask_when_checked(uri, |uri, document| Some((document.snapshot(uri), document.lease.is_held())));
        let Some((snapshot, is_current)) = taken.await? else { return Ok(None) };
        let (reply, answer) = oneshot::channel();
        std::thread::spawn(move || {
            let goes_on = || is_current() && !reply.is_closed();
            let outcome = survive(|| question(&snapshot, &goes_on));
            if goes_on() {
                reply.send(outcome.ok_or_else(Error::internal_error)).ok();
            }
        });
        answer.await.unwrap_or_else(|_| Err(Error::content_modified()))
    }
}

fn answer_unless_cancelled<T>(reply: oneshot::Sender<Result<T>>, question: impl FnOnce() -> T) {
    if !reply.is_closed() {
        reply.send(survive(question).ok_or_else(Error::internal_error)).ok();
    }
}
