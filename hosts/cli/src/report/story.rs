//! What happened in a run, gathered from its facts in bounded memory.

use std::{cmp::Reverse, collections::BTreeMap};

use farfield_core::{
    Fact, Id, Span, State, Tick, World,
    fact::{
        CargoDeposited, Casualties, ChangedHands, Dematerialised, DormancyReason, Eliminated,
        EliminationReason, JobFailed, Materialised, Pinned, Reinforced, Rejected, SpawnRefused, StockEmpty,
    },
};

use super::layout::{number, roughly, some_of, table};
use crate::terminal::one_line;

const MOST_ROWS: u64 = 25;
const EVENTS_IN_A_ROW: usize = 4;
const MOST_PROBLEMS: usize = 5;
const MOST_SHORTAGES: usize = 8;
const BAR_CELLS: u64 = 10;

/// The ticks at which a run pauses for a row of its timeline: its start, round times, and its end.
pub(crate) fn stops(from: Tick, until: Tick) -> impl Iterator<Item = Tick> {
    const SECONDS: [u64; 17] =
        [1, 2, 5, 10, 30, 60, 120, 180, 300, 600, 1800, 3600, 7200, 21_600, 43_200, 86_400, 604_800];
    let least = (until - from).0.div_ceil(MOST_ROWS);
    let in_months = || least.next_multiple_of(Span::from_days(30).0);
    let step = SECONDS.iter().map(|secs| secs * 1000).find(|&step| step >= least).unwrap_or_else(in_months);
    let round =
        (from.0 / step + 1..).map(move |count| Tick(count * step)).take_while(move |&tick| tick < until);
    [from].into_iter().chain(round).chain((until > from).then_some(until))
}

#[derive(Default)]
struct Row {
    tick: Tick,
    agents: u64,
    budget: u64,
    events: Vec<String>,
    more: u64,
}

#[derive(Default)]
struct Shortage {
    times: u64,
    relieved: u64,
    since: Option<Tick>,
    longest: Span,
}

#[derive(Default)]
pub(crate) struct Story {
    counts: BTreeMap<&'static str, u64>,
    rows: Vec<Row>,
    open: Row,
    problems: Vec<String>,
    shortages: BTreeMap<(Id, Id), Shortage>,
}

impl Story {
    pub fn note(&mut self, state: &State, fact: &Fact) {
        *self.counts.entry(fact.name()).or_default() += 1;
        if self.open.events.len() < EVENTS_IN_A_ROW {
            self.open.events.extend(event(state, fact));
        } else if is_event(fact) {
            self.open.more += 1;
        }
        if let Some(empty) = fact.get::<StockEmpty>() {
            let shortage = self.shortages.entry((fact.subject(), empty.good)).or_default();
            shortage.times += u64::from(shortage.since.is_none());
            shortage.since.get_or_insert(fact.tick());
        } else if let Some(delivery) = fact.get::<CargoDeposited>() {
            for (good, _) in delivery.cargo.iter() {
                if let Some(shortage) = self.shortages.get_mut(&(delivery.to, good))
                    && let Some(since) = shortage.since.take()
                {
                    shortage.relieved += 1;
                    shortage.longest = shortage.longest.max(fact.tick() - since);
                }
            }
        } else if self.problems.len() < MOST_PROBLEMS {
            let message =
                fact.get::<Rejected>().map(|it| it.message).or(fact.get::<JobFailed>().map(|it| it.message));
            self.problems.extend(message.map(|message| one_line(format_args!("{}: {message}", fact.tick()))));
        }
    }

    /// Closes a row of the timeline.
    pub fn pause(&mut self, world: &World) {
        let (status, row) = (world.status(), std::mem::take(&mut self.open));
        if !row.events.is_empty() {
            self.rows.push(Row {
                tick: world.now(),
                agents: status.active_agents,
                budget: status.agent_budget,
                ..row
            });
        }
    }

    pub(super) fn timeline(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        // Forces in standby have no agents to count.
        let budgeted = self.rows.iter().any(|row| row.agents > 0);
        let if_budgeted = |cell: String| if budgeted { cell } else { String::new() };
        let rows = self.rows.iter().map(|row| {
            let full = (row.agents * BAR_CELLS).div_ceil(row.budget.max(1)).min(BAR_CELLS) as usize;
            let more = (row.more > 0).then(|| format!("and {} more", number(row.more)));
            vec![
                row.tick.to_string(),
                if_budgeted("█".repeat(full) + &"░".repeat(BAR_CELLS as usize - full)),
                if_budgeted(format!("{}/{}", row.agents, row.budget)),
                row.events.iter().cloned().chain(more).collect::<Vec<_>>().join(", "),
            ]
        });
        format!("\nTimeline\n{}", table(&[">by", "budget", ">agents", "+ physical, - dormant"], rows))
    }

    pub(super) fn shortages(&self, state: &State) -> String {
        if self.shortages.is_empty() {
            return String::new();
        }
        let mut worst: Vec<_> = self.shortages.iter().collect();
        worst.sort_by_key(|(_, shortage)| Reverse(shortage.times));
        let rows = worst.iter().take(MOST_SHORTAGES).map(|&(&(settlement, good), shortage)| {
            let waiting = shortage
                .since
                .filter(|_| state.settlement(settlement).is_some_and(|it| it.stock().get(good) == 0));
            vec![
                state.name(settlement).to_string(),
                state.name(good).to_string(),
                number(shortage.times),
                number(shortage.relieved),
                if shortage.relieved > 0 {
                    roughly(Tick(shortage.longest.0)).to_string()
                } else {
                    String::new()
                },
                waiting.map(|since| roughly(since).to_string()).unwrap_or_default(),
            ]
        });
        let total = |of: fn(&Shortage) -> u64| number(self.shortages.values().map(of).sum::<u64>());
        format!(
            "\nShortages: {}, and caravans relieved {}{}\n{}",
            total(|it| it.times),
            total(|it| it.relieved),
            if worst.len() > MOST_SHORTAGES { ". The most frequent:" } else { "" },
            table(&["settlement", "good", ">ran out", ">relieved", ">longest wait", "out since"], rows)
        )
    }

    pub(super) fn problems(&self) -> String {
        let count = |name| self.counts.get(name).copied().unwrap_or(0);
        let (total, lines) = (count("rejected") + count("job_failed"), self.problems.join("\n  "));
        match total {
            0 => String::new(),
            _ if total as usize == self.problems.len() => format!("\nRejected or failed\n  {lines}\n"),
            _ => format!("\nRejected or failed: {}. The first:\n  {lines}\n", number(total)),
        }
    }

    pub(super) fn facts(&self) -> String {
        let mut counts: Vec<_> = self.counts.iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let each = counts.iter().map(|&(name, &count)| format!("{} {name}", number(count)));
        if counts.is_empty() { "none".into() } else { some_of(each, 5) }
    }
}

fn is_event(fact: &Fact) -> bool {
    let flip = fact.is::<Materialised>() || fact.is::<Dematerialised>() || fact.is::<SpawnRefused>();
    // The rounds of a fight would crowd out all else.
    let given = fact.cause().is_none();
    flip || (fact.is::<Casualties>() && given)
        || fact.is::<ChangedHands>()
        || fact.is::<Reinforced>()
        || fact.get::<Eliminated>().is_some_and(|it| it.reason != EliminationReason::Disbanded)
        || fact.is::<Pinned>()
}

fn event(state: &State, fact: &Fact) -> Option<String> {
    let name = is_event(fact).then(|| state.subject_of(fact))?;
    Some(if fact.is::<Materialised>() {
        format!("+{name}")
    } else if let Some(left) = fact.get::<Dematerialised>() {
        format!("-{name}{}", if left.reason == DormancyReason::Evicted { " (evicted)" } else { "" })
    } else if fact.is::<SpawnRefused>() {
        format!("{name} waits")
    } else if let Some(losses) = fact.get::<Casualties>() {
        format!("{name} loses {}", losses.count)
    } else if let Some(polity) = fact.get::<ChangedHands>().and_then(|change| change.to) {
        format!("{} gains {name}", state.name(polity))
    } else if let Some(gain) = fact.get::<Reinforced>() {
        format!("{name} gains {}", gain.count)
    } else {
        format!("{name} {}", fact.name())
    })
}
