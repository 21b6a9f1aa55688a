//! The progress bar, which shows only in a terminal and only once a run has proved long.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

pub fn showing<T>(bytes: u64, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let style = ProgressStyle::with_template("Checking [{wide_bar}] {bytes} of {total_bytes}, {elapsed}");
    let bar = ProgressBar::with_draw_target(Some(bytes), ProgressDrawTarget::hidden());
    once_long(&bar.with_style(style.expect("the template is valid").progress_chars("=> ")), work)
}

/// For work whose length is not known.
pub fn spinning<T>(message: &'static str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed}").expect("the template is valid");
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden());
    once_long(&bar.with_style(style).with_message(message), work)
}

/// Says to go on until the bar is next drawn.
pub fn for_a_tick() -> impl FnMut() -> bool {
    let start = Instant::now();
    move || start.elapsed() < TICK
}

fn once_long<T>(bar: &ProgressBar, work: impl FnOnce(&ProgressBar) -> T) -> T {
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let lasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if lasts(PATIENCE) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                while lasts(TICK) {
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        });
        work(bar)
    })
}
