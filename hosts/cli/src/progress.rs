//! The progress bar: on standard error, only on a terminal, and only once a run has proved long.

use std::{
    io::{self, IsTerminal},
    time::{Duration, Instant},
};

use farfield_core::Tick;
use indicatif::{ProgressBar, ProgressStyle};

const FIRST_SHOWN: Duration = Duration::from_millis(400);
const REDRAWN: Duration = Duration::from_millis(100);

pub(crate) struct Bar {
    from: Tick,
    to: Tick,
    /// When to draw next; never, without a terminal.
    due: Option<Instant>,
    drawn: Option<ProgressBar>,
}

impl Bar {
    pub fn new(from: Tick, to: Tick) -> Bar {
        Bar { from, to, due: io::stderr().is_terminal().then(|| Instant::now() + FIRST_SHOWN), drawn: None }
    }

    pub fn show(&mut self, now: Tick) {
        if self.due.is_none_or(|due| Instant::now() < due) {
            return;
        }
        self.due = Some(Instant::now() + REDRAWN);
        let bar = self.drawn.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {msg}  {eta} left");
            ProgressBar::new((self.to - self.from).0)
                .with_style(style.unwrap_or(ProgressStyle::default_bar()))
        });
        bar.set_position((now - self.from).0);
        bar.set_message(format!("{} of {}", Tick(now.0 - now.0 % 1000), self.to));
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.drawn.iter().for_each(ProgressBar::finish_and_clear);
    }
}
