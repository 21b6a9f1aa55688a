//! The editor's process. Its end does not close our input where another process has inherited the pipe.

use std::time::Duration;

use process_alive::{Pid, State};
use tokio::time::Instant;

const POLL: Duration = Duration::from_secs(1);

pub struct Parent {
    id: Option<Pid>,
    next_look: Instant,
}

impl Default for Parent {
    fn default() -> Parent {
        Parent { id: None, next_look: Instant::now() }
    }
}

impl Parent {
    /// A process that cannot be seen from the start, as from within a container, is not followed.
    pub fn follow(&mut self, id: Option<u32>) {
        let id = id.filter(|id| (1..=i32::MAX as u32).contains(id)).map(Pid::from);
        self.id = self.id.or(id.filter(|id| process_alive::state(*id) == State::Alive));
    }

    /// It may be dropped and called again at any time.
    pub async fn ended(&mut self) {
        let Some(id) = self.id else { return std::future::pending().await };
        loop {
            tokio::time::sleep_until(self.next_look).await;
            self.next_look = Instant::now() + POLL;
            if process_alive::state(id) == State::Dead {
                return;
            }
        }
    }
}
