use farfield::{fact::*, mechanic::*, *};
use serde::{Deserialize, Serialize};

/// A kind of plague. Scenarios define one as `[[strain]]`, and it is kept as it was written.
#[derive(Clone, Serialize, Deserialize)]
pub struct Strain {
    pub id: Name,
    pub catch_percent: u8,
    pub kill_percent: u8,
    pub days: u32,
}
impl Definition for Strain {
    const KIND: &str = "strain";
    fn name(&self) -> &Name {
        &self.id
    }
    fn publish(&self, tx: &mut Transaction, _: FactId) -> Outcome {
        tx.put(self.id.id(), self.clone())
    }
}
impl Record for Strain {
    const FAMILY: &str = "plague.strain";
    const ROLE: Role = Role::Owner;
}

/// A part of a settlement or a force. With no days left it stays, as immunity.
#[derive(Clone, Serialize, Deserialize)]
pub struct Infection {
    pub strain: Strain,
    pub days_left: u32,
    pub cause: FactId,
}
impl Record for Infection {
    const FAMILY: &str = "plague.infection";
    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Infect {
    pub id: Name,
    pub strain: Name,
}
impl Action for Infect {
    const NAME: &str = "infect";
    fn apply(&self, tx: &mut Transaction) -> Outcome {
        require!(tx.exists(self.id.id()), "unknown_id", "{} is not defined", self.id.quoted());
        infect(tx, self.id.id(), tx.find::<Strain>("strain", &self.strain)?.clone(), None)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Infected(pub Name);
impl Event for Infected {
    const NAME: &str = "infected";
}

pub struct Plague;
impl Mechanic for Plague {
    const NAME: &str = "plague";
    type Job = ();
    type Index = ();

    fn register(plague: &mut Registrar<Self>) {
        plague.definition::<Strain>().family::<Strain>().family::<Infection>();
        plague.command::<Infect>().fact::<Infected>();
        plague.on::<CargoLoaded>(|tx, _, caravan, fact| spread(tx, fact.from, caravan));
        plague.on::<CargoDeposited>(|tx, _, caravan, fact| spread(tx, caravan, fact.to));
    }

    /// A day of sickness.
    fn run(tx: &mut Transaction, id: Id, (): ()) -> Outcome {
        let Some(sick) = tx.edit::<Infection>(id).filter(|sick| sick.days_left > 0) else { return Ok(()) };
        sick.days_left -= 1;
        let (percent, cause) = (sick.strain.kill_percent.min(100), sick.cause);
        if let Some(town) = tx.settlement(id) {
            let most = u64::from(town.population()) * u64::from(percent) / 100;
            tx.perish(id, tx.random("plague.toll", id, tx.now().0).below(most + 1) as u32, Some(cause))?;
        }
        tx.schedule::<Plague>(tx.now() + Span::from_days(1), Phase::CUSTOM, id, &())
    }
}

fn spread(tx: &mut Transaction, from: Id, to: Id) -> Outcome {
    let Some(sick) = tx.get::<Infection>(from).filter(|sick| sick.days_left > 0) else { return Ok(()) };
    let caught = tx.random("plague.catch", to, tx.now().0).chance(sick.strain.catch_percent.into(), 100);
    if caught { infect(tx, to, sick.strain.clone(), Some(sick.cause)) } else { Ok(()) }
}

fn infect(tx: &mut Transaction, id: Id, strain: Strain, cause: Option<FactId>) -> Outcome {
    if tx.get::<Infection>(id).is_some() {
        return Ok(());
    }
    let cause = tx.record(id, cause, &Infected(strain.id.clone()))?;
    tx.put(id, Infection { days_left: strain.days, strain, cause })?;
    tx.schedule::<Plague>(tx.now() + Span::from_days(1), Phase::CUSTOM, id, &())
}
