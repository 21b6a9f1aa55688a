//! Checks windows in the order of the text, on several threads that take turns.
//!
//! Each reads a few windows while another checks, and then checks them itself: ops are big, and cost more to move to
//! another core than the turn does.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;

use crate::progress::Progress;
use crate::source::Source;

/// The windows of one turn, whose ops fit a core's cache.
pub(crate) const LEG: usize = 4;
/// Reading takes about as long as checking, so further threads would only wait.
const MOST_THREADS: usize = 4;
/// How long a thread waits for its turn before it sleeps. One that is woken often lands on the core of its waker.
const AWAKE: Duration = Duration::from_millis(5);

struct Relay<'a> {
    progress: &'a mut Progress,
    goes_on: &'a mut (dyn FnMut() -> bool + Send),
    is_stopped: bool,
    /// Behind the windows that threads have taken.
    free: usize,
    /// Hangs up when the latest leg is over.
    latest: Receiver<()>,
}

struct Leg {
    positions: Vec<usize>,
    previous: Receiver<()>,
    /// Dropping it, if only by a panic, gives the next leg its turn.
    _baton: Sender<()>,
}

impl Leg {
    fn await_turn(&self) {
        let start = Instant::now();
        while self.previous.try_recv() == Err(TryRecvError::Empty) && start.elapsed() < AWAKE {
            std::thread::yield_now();
        }
        self.previous.recv().ok();
    }
}

impl Relay<'_> {
    fn take_leg(&mut self) -> Option<Leg> {
        let positions = self.progress.stale.range(self.free..).copied().take(LEG).collect_vec();
        self.free = positions.last().filter(|_| !self.is_stopped)? + 1;
        let (_baton, latest) = channel();
        Some(Leg { positions, previous: std::mem::replace(&mut self.latest, latest), _baton })
    }
}

/// Checks the stale windows from `first` to the end of the file. Returns whether to go on.
pub(crate) fn check_from(
    first: usize,
    progress: &mut Progress,
    source: &Source,
    goes_on: &mut (dyn FnMut() -> bool + Send),
) -> bool {
    let relay = Mutex::new(Relay { progress, goes_on, is_stopped: false, free: first, latest: channel().1 });
    (0..rayon::current_num_threads().min(MOST_THREADS)).into_par_iter().for_each(|_| {
        run_legs(&relay, source);
    });
    relay.into_inner().is_ok_and(|relay| !relay.is_stopped)
}

/// Ends early where another thread has panicked, which rayon passes on.
fn run_legs(relay: &Mutex<Relay<'_>>, source: &Source) -> Option<()> {
    let mut leg = relay.lock().ok()?.take_leg()?;
    loop {
        let windows = leg.positions.iter().map(|&position| (position, source.read(position, None))).collect_vec();
        leg.await_turn();
        let mut relay = relay.lock().ok().filter(|relay| !relay.is_stopped)?;
        windows.into_iter().for_each(|(position, read)| relay.progress.check(source, position, read, None));
        relay.is_stopped = !(relay.goes_on)();
        let next = relay.take_leg()?;
        drop(relay);
        leg = next;
    }
}
