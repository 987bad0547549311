//! One world. Every method lets go of the interpreter before it takes the world's lock, so that neither
//! is ever waited for while the other is held.

use std::{
    path::PathBuf,
    sync::{RwLock, RwLockReadGuard, RwLockWriteGuard},
    time::{Duration, Instant},
};

use farfield::{
    Budget, Command, Force, Name, Progress, Refusal, Settings, Span, Tick, Value, World, WorldExt, campaign,
    replay::{file, is_recording, planned_end},
    scenario::{Reader, Scenario, json},
    stage::FrameBudget,
};
use pyo3::{prelude::*, types::PyByteArray};

use crate::{
    arrays::{self, Ids},
    error::{FarfieldError, Outcome, without_places},
};

/// The most work between two looks for Ctrl-C.
pub(crate) const SLICE: u64 = 1 << 16;

/// Jobs run, whether a backlog remains, and whether that is for want of draining.
type Advanced = (u64, bool, bool);

#[pyclass(frozen, module = "farfield._native")]
pub(crate) struct Engine {
    world: RwLock<World>,
    #[pyo3(get)]
    until: Option<u64>,
}

pub(crate) fn read_settings(text: &str) -> Outcome<Settings> {
    json::read_settings(&campaign::mechanics(), text).map_err(without_places)
}

fn torn<T>(_: T) -> PyErr {
    FarfieldError::new_err("an earlier call left this world half changed")
}

fn warnings(scenario: &Scenario) -> Vec<String> {
    scenario.warnings().iter().map(|it| it.to_string().replacen("warning: ", "", 1)).collect()
}

fn selected(world: &World, physical: bool) -> Vec<Force<'_>> {
    if physical { world.physical_forces().collect() } else { world.forces().collect() }
}

impl Engine {
    pub(crate) fn of(world: World, until: Option<Tick>) -> Engine {
        Engine { world: world.into(), until: until.map(|tick| tick.0) }
    }

    /// Only for a caller that has let go of the interpreter, as is [`alone`](Engine::alone).
    pub(crate) fn shared(&self) -> Outcome<RwLockReadGuard<'_, World>> {
        Ok(self.world.read().map_err(torn)?)
    }

    pub(crate) fn alone(&self) -> Outcome<RwLockWriteGuard<'_, World>> {
        Ok(self.world.write().map_err(torn)?)
    }

    fn read<T: Send>(&self, py: Python<'_>, ask: impl FnOnce(&World) -> Outcome<T> + Send) -> Outcome<T> {
        py.detach(|| ask(&*self.shared()?))
    }

    fn write<T: Send>(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut World) -> Outcome<T> + Send,
    ) -> Outcome<T> {
        py.detach(|| change(&mut *self.alone()?))
    }

    /// Spends a budget, in jobs and in time, in slices. `step` also says whether it has reached its goal.
    fn run(
        &self,
        py: Python<'_>,
        budget: Option<u64>,
        (time, handle): (Option<Duration>, &Bound<'_, PyAny>),
        mut step: impl FnMut(&mut World, Budget) -> (Progress, bool) + Send,
    ) -> Outcome<Advanced> {
        if self.read(py, |world| Ok(world.is_answering()))? {
            return Err(FarfieldError::new_err("a handler cannot advance its world").into());
        }
        let (mut left, mut jobs) = (budget.map_or(Budget::UNLIMITED, Budget::jobs), 0);
        let start = Instant::now();
        let time_left = || time.map(|time| time.saturating_sub(start.elapsed()));
        loop {
            let slice = left.remaining().min(SLICE);
            let (mut reached, mut awaits) = (false, false);
            let progress = self.write(py, |world| {
                Ok(FrameBudget::new(Budget::jobs(slice), time_left()).spend(|slice| {
                    let mut progress;
                    (progress, reached) = step(world, slice);
                    // Handlers need the interpreter, so this slice ends here.
                    awaits = progress.awaits_handler;
                    progress.backlog &= !awaits;
                    progress
                }))
            })?;
            if awaits {
                self.answer(py, handle)?;
            }
            left.spend(slice - progress.unspent);
            jobs += progress.jobs;
            if reached || progress.facts_full || left.is_spent() || time_left() == Some(Duration::ZERO) {
                return Ok((jobs, progress.backlog || awaits, progress.facts_full));
            }
            py.check_signals()?;
        }
    }

    /// Gives `handle` each fact of the tick that has just ended, as JSON. After an exception, the next advance goes on
    /// with the next fact.
    fn answer(&self, py: Python<'_>, handle: &Bound<'_, PyAny>) -> Outcome<()> {
        let next = |world: &mut World| {
            Ok(world.begin_handler().map(|it| json::to_string(world, &json::fact(world, &it))))
        };
        while let Some(fact) = self.write(py, next)? {
            let outcome = handle.call1((fact,));
            self.write(py, |world| {
                world.end_handler();
                Ok(())
            })?;
            outcome?;
        }
        Ok(())
    }
}

#[pymethods]
impl Engine {
    #[staticmethod]
    fn empty(seed: u64, settings: &str, record: bool) -> Outcome<Engine> {
        let world = World::with_mechanics(campaign::mechanics(), seed, read_settings(settings)?)?;
        Ok(Engine::of(if record { world.recorded() } else { world }, None))
    }

    /// Also gives the scenario's warnings.
    #[staticmethod]
    fn parse(
        py: Python<'_>,
        file: PathBuf,
        text: &[u8],
        seed: Option<u64>,
        settings: &str,
        record: bool,
    ) -> Outcome<(Engine, Vec<String>)> {
        py.detach(|| {
            let reader =
                seed.into_iter().fold(Reader::new().settings(read_settings(settings)?), Reader::seed);
            let scenario = reader.parse(file, text)?;
            let world = scenario.empty_world()?;
            let mut world = if record { world.recorded() } else { world };
            world.plan_end(scenario.until());
            world.submit_all(scenario.commands().to_vec())?;
            Ok((Engine::of(world, scenario.until()), warnings(&scenario)))
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, data: &[u8], record: Option<bool>, until: Option<u64>) -> Outcome<Engine> {
        py.detach(|| {
            let record = record.map_or_else(|| is_recording(data), Ok)?;
            let world = World::load(data, campaign::mechanics(), record)?;
            Ok(Engine::of(world, until.map(Tick).or(planned_end(data)?)))
        })
    }

    fn copy(&self, py: Python<'_>) -> Outcome<Engine> {
        self.read(py, |world| Ok(Engine::of(world.clone(), self.until.map(Tick))))
    }

    fn save(&self, py: Python<'_>) -> Outcome<Vec<u8>> {
        self.read(py, |world| Ok(world.save()))
    }

    fn save_file(&self, py: Python<'_>, path: PathBuf) -> Outcome<()> {
        self.read(py, |world| Ok(file::write(&path, &world.save())?))
    }

    fn submit(&self, py: Python<'_>, commands: &str) -> Outcome<u64> {
        self.write(py, |world| {
            let commands = json::read_commands(world, commands).map_err(without_places)?;
            Ok(world.submit_all(commands)?.0)
        })
    }

    /// Positions, headings and tokens are native doubles. The last two may be empty.
    fn frame(
        &self,
        py: Python<'_>,
        observers: (Ids, &[u8]),
        forces: (Ids, &[u8]),
        headings: &[u8],
        tokens: &[u8],
    ) -> Outcome<u64> {
        self.write(py, |world| {
            let frame = arrays::frame(world, observers, forces, [headings, tokens]);
            Ok(world.submit(frame)?.0)
        })
    }

    /// The ids, and a row of [`arrays::row`] for each.
    fn force_table<'py>(
        &self,
        py: Python<'py>,
        physical: bool,
    ) -> Outcome<(Vec<String>, Bound<'py, PyByteArray>)> {
        let (ids, rows): (_, Vec<_>) = self.read(py, |world| {
            Ok(selected(world, physical)
                .into_iter()
                .map(|it| (it.name().to_string(), arrays::row(it)))
                .unzip())
        })?;
        Ok((ids, PyByteArray::new(py, rows.as_flattened().as_flattened())))
    }

    fn numbers(&self, py: Python<'_>, ids: Vec<String>) -> Outcome<Vec<u64>> {
        self.read(py, |world| Ok(ids.iter().map(|id| json::name_in(world, id).id().0).collect()))
    }

    fn define(&self, py: Python<'_>, records: &str) -> Outcome<u64> {
        self.write(py, |world| {
            let records = json::read_records(world, records).map_err(without_places)?;
            Ok(world.submit(Command::define(records))?.0)
        })
    }

    /// Gives the changes as JSON, and the scenario's warnings.
    fn revise(
        &self,
        py: Python<'_>,
        file: PathBuf,
        text: &[u8],
        dry_run: bool,
    ) -> Outcome<(String, Vec<String>)> {
        self.write(py, |world| {
            let scenario = Reader::for_world(world).parse(file, text)?;
            let revision = scenario.revision();
            let changes = world.would_revise(&revision)?;
            if !dry_run && !changes.is_empty() {
                world.submit(revision)?;
            }
            Ok((json::plain(&Value::of(&changes)), warnings(&scenario)))
        })
    }

    fn keep_last(&self, py: Python<'_>, time: Option<u64>, bytes: Option<u64>) -> Outcome<()> {
        self.write(py, |world| {
            world.keep_last(time.map(Span), bytes);
            Ok(())
        })
    }

    fn advance(
        &self,
        py: Python<'_>,
        now: u64,
        budget: Option<u64>,
        micros: Option<u64>,
        handle: &Bound<'_, PyAny>,
    ) -> Outcome<Advanced> {
        self.run(py, budget, (micros.map(Duration::from_micros), handle), |world, slice| {
            let progress = world.advance(Tick(now), slice);
            (progress, !progress.backlog)
        })
    }

    fn heed(&self, py: Python<'_>, name: &str, is_wanted: bool) -> Outcome<()> {
        self.write(py, |world| {
            world.mechanics().check_fact(name)?;
            if is_wanted {
                world.heed(name)?
            } else {
                world.off(name)
            }
            Ok(())
        })
    }

    /// The tick that would run the waiting commands, unless there is nothing to run.
    fn tick_for_commands(&self, py: Python<'_>) -> Outcome<Option<u64>> {
        self.read(py, |world| Ok(world.tick_for_commands().map(|tick| tick.0)))
    }

    fn skip_until(
        &self,
        py: Python<'_>,
        name: &str,
        limit: u64,
        handle: &Bound<'_, PyAny>,
    ) -> Outcome<Option<String>> {
        self.read(py, |world| Ok(world.mechanics().check_fact(name)?))?;
        let mut found = None;
        let (_, _, facts_full) = self.run(py, None, (None, handle), |world, slice| {
            let (progress, fact) = world.skip_until(Tick(limit), slice, |fact| fact.name() == name);
            found = fact.map(|fact| json::to_string(world, &json::fact(world, &fact)));
            (progress, found.is_some() || !progress.backlog)
        })?;
        if facts_full && found.is_none() {
            let message = "the skip has stopped at max_undrained_facts; drain the facts, and skip again";
            return Err(FarfieldError::new_err(message).into());
        }
        Ok(found)
    }

    fn drain_facts(&self, py: Python<'_>) -> Outcome<String> {
        self.write(py, |world| {
            let facts = world.drain_facts();
            let lines = facts.iter().map(|fact| json::to_string(world, &json::fact(world, fact)));
            Ok(format!("[{}]", lines.collect::<Vec<_>>().join(",")))
        })
    }

    fn query(&self, py: Python<'_>, topic: &str, id: Option<&str>) -> Outcome<String> {
        self.read(py, |world| {
            let answer: Value = json::query(world, topic, id.map(Name::from))?;
            Ok(json::to_string(world, &answer))
        })
    }

    fn ask(&self, py: Python<'_>, topic: &str, keys: &str) -> Outcome<String> {
        self.read(py, |world| Ok(json::to_string(world, &json::ask(world, topic, keys)?)))
    }

    fn force_ids(&self, py: Python<'_>, physical: bool) -> Outcome<Vec<String>> {
        self.read(py, |world| Ok(selected(world, physical).iter().map(|it| it.name().to_string()).collect()))
    }

    /// Three native doubles for each force.
    fn positions<'py>(
        &self,
        py: Python<'py>,
        ids: Option<Vec<String>>,
        physical: bool,
    ) -> Outcome<Bound<'py, PyByteArray>> {
        let metres = self.read(py, |world| {
            let named = |name: &String| {
                let name = json::name_in(world, name);
                let missing =
                    || Refusal::unknown(name.id(), format_args!("there is no force {}", name.quoted()));
                world.force(&name).ok_or_else(missing)
            };
            let forces = match &ids {
                Some(ids) => ids.iter().map(named).collect::<Result<_, _>>()?,
                None => selected(world, physical),
            };
            Ok(forces.iter().map(|it| it.position().metres().map(f64::to_ne_bytes)).collect::<Vec<_>>())
        })?;
        Ok(PyByteArray::new(py, metres.as_flattened().as_flattened()))
    }

    fn checksum(&self, py: Python<'_>, with_presence: bool) -> Outcome<String> {
        self.read(py, |it| Ok(if with_presence { it.checksum() } else { it.world_checksum() }.to_string()))
    }

    /// Now, the horizon, and when work is next due.
    fn clock(&self, py: Python<'_>) -> Outcome<(u64, Option<u64>, Option<u64>)> {
        let number = |tick: Option<Tick>| tick.map(|tick| tick.0);
        self.read(py, |world| Ok((world.now().0, number(world.horizon()), number(world.next_due()))))
    }

    fn seed(&self, py: Python<'_>) -> Outcome<u64> {
        self.read(py, |world| Ok(world.seed()))
    }

    fn is_recorded(&self, py: Python<'_>) -> Outcome<bool> {
        self.read(py, |world| Ok(world.is_recorded()))
    }
}
