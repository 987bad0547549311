//! Entities that each change a record and reschedule, beside two discrete-event simulators.

use std::{cell::RefCell, rc::Rc, time::Duration};

use farfield::{mechanic::*, *};
use serde::{Deserialize, Serialize};

use crate::{Aim, best_of, faster, timed};

const ENTITIES: u32 = 100_000;
const UNTIL_MS: u64 = 3_000_000;

/// From 1 ms to 10 minutes, the same on every side.
fn delay_ms(entity: u32, turn: u64) -> u64 {
    let mixed = (u64::from(entity) << 32 | turn).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    1 + ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) % 600_000
}

#[derive(Clone, Serialize, Deserialize)]
struct Turns(u64);

impl Record for Turns {
    const FAMILY: &'static str = "turns.turns";
    const ROLE: Role = Role::Owner;
}

#[derive(Clone, Serialize, Deserialize)]
struct Begin;

impl Action for Begin {
    const NAME: &'static str = "begin";

    fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), Refusal> {
        (0..ENTITIES).try_for_each(|entity| {
            tx.put(Id(entity.into()), Turns(0))?;
            tx.schedule::<Turning>(Tick(delay_ms(entity, 0)), Phase::CUSTOM, Id(entity.into()), &())
        })
    }
}

struct Turning;

impl Mechanic for Turning {
    const NAME: &'static str = "turns";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Turns>().command::<Begin>();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, (): ()) -> Result<(), Refusal> {
        let Turns(turns) = tx.edit(id).ok_or_else(|| Refusal::unknown(id, "no such entity"))?;
        *turns += 1;
        let delay = Span(delay_ms(id.0 as u32, *turns));
        tx.schedule::<Turning>(tx.now() + delay, Phase::CUSTOM, id, &())
    }
}

fn ours() -> (Duration, u64) {
    let mut world =
        World::with_mechanics(Mechanics::standard().with::<Turning>().unwrap(), 1, Settings::default())
            .unwrap();
    world.submit(Begin).unwrap();
    world.advance(Tick::ZERO, Budget::UNLIMITED);
    let (time, _) = timed(|| world.advance(Tick(UNTIL_MS), Budget::UNLIMITED));
    (time, world.all::<Turns>().map(|(_, turns)| turns.0).sum())
}

#[derive(Clone, Serialize)]
struct Turn(u32);

struct SimcoreEntities {
    turns: Vec<u64>,
    context: simcore::SimulationContext,
}

impl simcore::EventHandler for SimcoreEntities {
    fn on(&mut self, event: simcore::Event) {
        let Some(&Turn(entity)) = event.data.downcast_ref() else { return };
        let turns = &mut self.turns[entity as usize];
        *turns += 1;
        self.context.emit_self(Turn(entity), delay_ms(entity, *turns) as f64);
    }
}

fn with_simcore() -> (Duration, u64) {
    let mut simulation = simcore::Simulation::new(1);
    let context = simulation.create_context("entities");
    for entity in 0..ENTITIES {
        context.emit_self(Turn(entity), delay_ms(entity, 0) as f64);
    }
    let entities = Rc::new(RefCell::new(SimcoreEntities { turns: vec![0; ENTITIES as usize], context }));
    simulation.add_handler("entities", entities.clone());
    let (time, _) = timed(|| simulation.step_until_time(UNTIL_MS as f64));
    let turns = entities.borrow().turns.iter().sum();
    (time, turns)
}

mod nexo {
    use std::{
        sync::atomic::{AtomicU64, Ordering},
        time::Duration,
    };

    use nexosim::{
        model::{Context, Model, schedulable},
        simulation::{Mailbox, SimInit},
        time::MonotonicTime,
    };
    use serde::{Deserialize, Serialize};

    use super::{ENTITIES, UNTIL_MS, delay_ms};

    /// The simulation owns its model, which leaves its total here when it is dropped.
    static TURNS: AtomicU64 = AtomicU64::new(0);

    #[derive(Serialize, Deserialize)]
    struct Entities(Vec<u64>);

    #[Model]
    impl Entities {
        #[nexosim(init)]
        async fn begin(&mut self, context: &Context<Self>) {
            for entity in 0..ENTITIES {
                context
                    .schedule_event(
                        Duration::from_millis(delay_ms(entity, 0)),
                        schedulable!(Self::turn),
                        entity,
                    )
                    .unwrap();
            }
        }

        #[nexosim(schedulable)]
        fn turn(&mut self, entity: u32, context: &Context<Self>) {
            let turns = &mut self.0[entity as usize];
            *turns += 1;
            context
                .schedule_event(
                    Duration::from_millis(delay_ms(entity, *turns)),
                    schedulable!(Self::turn),
                    entity,
                )
                .unwrap();
        }
    }

    impl Drop for Entities {
        fn drop(&mut self) {
            TURNS.store(self.0.iter().sum(), Ordering::Relaxed);
        }
    }

    pub fn run() -> (Duration, u64) {
        let bench = SimInit::with_num_threads(1).add_model(
            Entities(vec![0; ENTITIES as usize]),
            Mailbox::new(),
            "entities",
        );
        let mut simulation = bench.init(MonotonicTime::EPOCH).unwrap();
        let (time, ()) = crate::timed(|| simulation.step_until(Duration::from_millis(UNTIL_MS)).unwrap());
        drop(simulation);
        (time, TURNS.load(Ordering::Relaxed))
    }
}

pub fn jobs() {
    let [ours, simcore, nexosim] = best_of(3, || {
        let sides = [ours(), with_simcore(), nexo::run()];
        assert!(sides.iter().all(|side| side.1 == sides[0].1), "the sides ran different jobs: {sides:?}");
        sides.map(|(time, jobs)| time / jobs as u32)
    });
    let fastest = if simcore < nexosim { ("simcore", simcore) } else { ("nexosim", nexosim) };
    faster("jobs", ours, fastest, [Aim::None, Aim::AtLeast(4.0)]);
}
