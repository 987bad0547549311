//! Promotion to named persons, and who may never be demoted.

use farfield::{
    campaign::{fact::*, *},
    mechanic::*,
    *,
};
use serde::{Deserialize, Serialize};

use crate::{realm::*, story::*};

fn village() -> Records {
    mill(polities(), |mill| mill).with(ForceSpec::new("carts", "caravan", 5).at("mill"))
}

fn with_anna(mut story: Story) -> Story {
    story.then(Promote::new("crafters").named("anna"));
    story
}

/// Why a demotion would be refused now, if it would.
fn refusal(story: &Story, person: &str) -> Option<&'static str> {
    story.would_accept(&Demote::new(person).into()).err().map(|refusal| refusal.code())
}

#[test]
fn promotion_and_demotion_keep_every_headcount() {
    let mut story = with_anna(campaign(village()));
    story
        .then(Promote::new("mill"))
        .then(Promote::new("carts").named("boris"))
        .then(Promote::new("farmers").named("anna"));
    assert_eq!(
        (heads(&story), story.persons().count(), story.the("carts").strength()),
        ([1_000, 599, 299], 3, 5)
    );
    let drawn = story.each::<Promoted>()[1].1;
    story
        .reload()
        .then(Demote::new("anna"))
        .then(Demote::new(drawn))
        .then(Demote::new("boris"))
        .then(Demote::new("anna"));
    assert_eq!(
        (heads(&story), story.persons().count(), story.unnamed_in("carts")),
        ([1_000, 600, 300], 0, 5)
    );
    assert_eq!(story.rejections(), ["duplicate_id", "unknown_id"]);
}

#[test]
fn nobody_is_promoted_from_nothing() {
    let mut story = campaign(village().with(CohortSpec::new("ghosts", "mill", 0)));
    (0..6).for_each(|_| _ = story.then(Promote::new("carts")));
    story.then(Promote::new("ghosts")).then(Promote::new("north"));
    assert_eq!(story.rejections(), ["no_people", "no_people", "unknown_id"]);
}

#[test]
fn the_authored_the_pinned_and_the_dead_are_never_demoted() {
    let mut story = with_anna(campaign(village().with(PersonSpec::new("hero", "mill"))));
    assert_eq!((refusal(&story, "hero"), refusal(&story, "anna")), (Some("authored"), None));
    story
        .then(PinPerson::hold("anna", "quest"))
        .then(PinPerson::hold("anna", "shop"))
        .then(PinPerson::release("anna", "quest"));
    assert_eq!(refusal(story.reload(), "anna"), Some("pinned"));
    assert_eq!(refusal(story.then(PinPerson::release("anna", "shop")), "anna"), None);
    story.then(Promote::new("carts").named("boris")).then(Command::casualties("carts", 5));
    assert_eq!(refusal(&story, "boris"), Some("dead"));
}

#[test]
fn an_office_keeps_its_holder_its_heirs_and_the_predecessor_whom_its_fact_names() {
    let mut story = with_anna(campaign(
        village().with(OfficeSpec::new("king")).with(CourtSpec::new("north").office("king")),
    ));
    story.then(Promote::new("mill").named("boris")).then(Promote::new("mill").named("cora"));
    let kept = |story: &Story| ["anna", "boris", "cora"].map(|person| refusal(story, person).is_some());
    story.then(Appoint::new("north", "king", "anna")).then(Appoint::new("north", "king", "boris").heir(true));
    assert_eq!(kept(&story), [true, true, false]);
    assert_eq!(kept(story.then(Appoint::new("north", "king", "boris"))), [true, true, false]);
    assert_eq!(kept(story.reload().then(Appoint::new("north", "king", "cora"))), [false, true, true]);
}

#[test]
fn a_person_is_kept_for_as_long_as_a_live_record_names_them() {
    let camp = Records::new().with(SettlementSpec::new("camp", [9.0, 0.0]).founded_by("anna"));
    for (naming, undoing) in [
        (Command::define(camp), Command::remove("camp")),
        (Timer::once("anna", "visit", days(3)).into(), Command::cancel_timer("anna", "visit")),
    ] {
        let mut story = with_anna(campaign(village()));
        assert_eq!(refusal(story.then(naming).reload(), "anna"), Some("in_use"));
        assert_eq!((refusal(story.then(undoing), "anna"), story.rejections()), (None, vec![]));
    }
}

#[test]
fn a_person_is_kept_for_as_long_as_a_live_record_cites_a_fact_that_names_them() {
    let mut story = with_anna(campaign(village().with(PersonSpec::new("hero", "mill"))));
    story.then(Transfer::new("mill", "carts").who("anna").who("hero"));
    let kept_by = |story: &Story| story.would_accept(&Demote::new("anna").into()).unwrap_err().to_string();
    assert!(kept_by(story.reload()).ends_with(r#"which "mill" cites"#));
    assert!(kept_by(story.then(Transfer::new("mill", "carts").people(1))).ends_with(r#"which "hero" cites"#));
    assert_eq!(refusal(story.then(Transfer::new("carts", "mill").who("hero")), "anna"), None);
}

/// A studio's own mechanic, which marks a person and has the mill cite a fact about another.
struct Feud;

#[derive(Clone, Serialize, Deserialize)]
struct Grudge(Option<FactId>);

impl Record for Grudge {
    const FAMILY: &'static str = "feud.grudge";

    fn cites(&self) -> Option<FactId> {
        self.0
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Insult {
    by: Id,
    of: Id,
}

impl Event for Insult {
    const NAME: &'static str = "insulted";
}

impl Action for Insult {
    const NAME: &'static str = "insult";

    fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), Refusal> {
        let fact = tx.record(self.of, None, self)?;
        tx.put(self.of, Grudge(Some(fact)))?;
        mention(tx, self.by, self.of, fact)
    }
}

impl Mechanic for Feud {
    const NAME: &'static str = "feud";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Grudge>().command::<Insult>().fact::<Insult>();
    }
}

#[test]
fn a_studio_s_own_records_keep_people_too() {
    let mut story = with_anna(Story::of(mechanics().with::<Feud>().unwrap(), Settings::default(), village()));
    story.then(Promote::new("mill").named("boris")).then(Insult { by: "anna".into(), of: "boris".into() });
    assert_eq!([refusal(&story, "anna"), refusal(&story, "boris")], [Some("in_use"); 2]);
    assert_eq!(refusal(story.then(Insult { by: "north".into(), of: "boris".into() }), "anna"), None);
}
