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
    from: u64,
    to: u64,
    /// When to draw next; never, without a terminal.
    due: Option<Instant>,
    drawn: Option<ProgressBar>,
}

impl Bar {
    pub fn new(from: Tick, to: Tick) -> Bar {
        let due = io::stderr().is_terminal().then(|| Instant::now() + FIRST_SHOWN);
        Bar { from: from.0, to: to.0, due, drawn: None }
    }

    pub fn of_runs(runs: u64) -> Bar {
        Bar::new(Tick::ZERO, Tick(runs))
    }

    pub fn show(&mut self, now: Tick) {
        // Only the two largest units, which are those that can be read while it runs.
        let units = [1_000, 60_000, 3_600_000, 86_400_000, 31_536_000_000];
        let unit = || units.windows(2).rfind(|pair| pair[1] <= now.0).map_or(units[0], |pair| pair[0]);
        self.draw(now.0, |to| format!("{} of {}", Tick(now.0 - now.0 % unit()), Tick(to)));
    }

    pub fn show_count(&mut self, done: u64) {
        self.draw(done, |to| format!("{done} of {to} runs"));
    }

    fn draw(&mut self, at: u64, message: impl FnOnce(u64) -> String) {
        if self.due.is_none_or(|due| Instant::now() < due) {
            return;
        }
        self.due = Some(Instant::now() + REDRAWN);
        let done = at.saturating_sub(self.from);
        let bar = self.drawn.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta:>3} left  {wide_msg}");
            // What was done before it appeared must not count towards its pace.
            let bar = ProgressBar::new(self.to.saturating_sub(self.from)).with_position(done);
            bar.with_style(style.unwrap_or(ProgressStyle::default_bar())).with_elapsed(FIRST_SHOWN)
        });
        bar.set_message(message(self.to));
        bar.set_position(done);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.drawn.iter().for_each(ProgressBar::finish_and_clear);
    }
}
