//! What the targets ask of every world that they are given.

use std::sync::LazyLock;

use farfield::{Budget, Mechanics, Span, World, campaign, load_with, save};

/// Every mechanic, registered once.
pub fn mechanics() -> Mechanics {
    static ALL: LazyLock<Mechanics> = LazyLock::new(campaign::mechanics);
    ALL.clone()
}

/// The world keeps every invariant and survives a save, now and after running on a little.
pub fn assert_sound(mut world: World) {
    for span in [Span(1), Span::from_secs(30), Span::from_secs(86_400)] {
        assert_eq!(world.validate(), Ok(()));
        world.advance_by(span, Budget::jobs(60));
        world.drain_facts().iter().for_each(|fact| drop(fact.fields()));
    }
    for force in world.forces().take(20) {
        std::hint::black_box((force.position(), force.heading(), force.cargo()));
    }
    for settlement in world.settlements().take(20) {
        std::hint::black_box((settlement.stock(), settlement.population()));
    }
    std::hint::black_box((world.status(), world.totals()));
    assert_eq!(load_with(&save(&world), mechanics()).expect("a new save opens").checksum(), world.checksum());
}
