//! Commands: a frame's as structs, and all the others as JSON.

use std::{collections::BTreeMap, ffi::c_char};

use farfield::{Command, Frame, Id, Name, Observe, Report, World, scenario::json};

use crate::{
    FarfieldId, FarfieldResult, FarfieldWorld,
    boundary::{self, Growing, Out, known_flags, wanted},
    result::Outcome,
};

/// `location` is given. Without it, the observer stays in the location that it was in.
pub const FARFIELD_OBSERVER_LOCATION: u32 = 1;
/// `class_id` is given. Without it, the observer keeps the class that it had.
pub const FARFIELD_OBSERVER_CLASS: u32 = 2;

/// Where a player or a camera is. An observer joins when it is first named.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldObserver {
    /// Observers have ids of their own, apart from those of records.
    pub id: FarfieldId,
    /// Its position.
    pub at: [f64; 3],
    /// Metres a second. Reviews look ahead along it once `spawn_time` is set.
    pub velocity: [f64; 3],
    /// The location that it is in.
    pub location: FarfieldId,
    /// Its class of observer.
    pub class_id: FarfieldId,
    /// Any of `FARFIELD_OBSERVER_*`.
    pub flags: u32,
    /// 0.
    pub reserved: u32,
    /// Its name, for tools to show, or NULL. With a name, `id` is what `farfield_id` gives for that, or else 0. Since
    /// version 2.
    pub name: *const c_char,
    /// 0.
    pub padding: usize,
}

// SAFETY: numbers and a raw pointer, with no gaps.
unsafe impl Growing for FarfieldObserver {
    const FIRST_SIZE: usize = 80;
}

/// `at` is given. The force is then where you say, until it goes dormant.
pub const FARFIELD_REPORT_AT: u32 = 1;
/// `heading` is given.
pub const FARFIELD_REPORT_HEADING: u32 = 2;
/// `next_point` is given.
pub const FARFIELD_REPORT_NEXT_POINT: u32 = 4;
/// It has reached the end of its way.
pub const FARFIELD_REPORT_ARRIVED: u32 = 8;
/// It is in combat, and stays on stage until `FARFIELD_REPORT_OUT_OF_COMBAT`.
pub const FARFIELD_REPORT_IN_COMBAT: u32 = 16;
/// It is in combat no longer.
pub const FARFIELD_REPORT_OUT_OF_COMBAT: u32 = 32;
/// It holds a player, and stays on stage until `FARFIELD_REPORT_NO_PLAYER`.
pub const FARFIELD_REPORT_HAS_PLAYER: u32 = 64;
/// It holds a player no longer.
pub const FARFIELD_REPORT_NO_PLAYER: u32 = 128;
/// `token` is given even if it is 0, as it is for a force that started in standby.
pub const FARFIELD_REPORT_TOKEN: u32 = 256;

/// Your word on a physical force.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldReport {
    /// The force.
    pub id: FarfieldId,
    /// Where it is.
    pub at: [f64; 3],
    /// Which way it faces.
    pub heading: f64,
    /// The token that its agents were spawned with, or 0 for the current one.
    pub token: u32,
    /// The point of its whole route, from 0, that it is making for.
    pub next_point: u32,
    /// Any of `FARFIELD_REPORT_*`.
    pub flags: u32,
    /// 0.
    pub reserved: u32,
}

// SAFETY: numbers, with no gaps.
unsafe impl Growing for FarfieldReport {
    const FIRST_SIZE: usize = 56;
}

impl FarfieldObserver {
    unsafe fn observe(self, world: &World, names: &mut Names) -> Outcome<Observe> {
        known_flags(self.flags, FARFIELD_OBSERVER_LOCATION | FARFIELD_OBSERVER_CLASS, "an observer")?;
        known_flags(self.reserved, 0, "an observer's reserved field")?;
        let mut observe = match self.name.is_null() {
            true => Observe::at(self.id, self.at),
            // SAFETY: the header's terms.
            false => Observe::at(names.get(self.id, unsafe { boundary::text(self.name, "name") }?), self.at),
        };
        if self.velocity != [0.0; 3] {
            observe = observe.velocity(self.velocity);
        }
        if self.flags & FARFIELD_OBSERVER_LOCATION != 0 {
            observe = observe.location(world.name(Id(self.location)));
        }
        if self.flags & FARFIELD_OBSERVER_CLASS != 0 {
            observe = observe.class(self.class_id);
        }
        Ok(observe)
    }
}

impl FarfieldReport {
    #[inline]
    fn report(self) -> Outcome<Report> {
        known_flags(self.flags, 2 * FARFIELD_REPORT_TOKEN - 1, "a report")?;
        known_flags(self.reserved, 0, "a report's reserved field")?;
        let (mut report, has) = (Report::new(self.id), |flags: u32| self.flags & flags != 0);
        if self.token != 0 || has(FARFIELD_REPORT_TOKEN) {
            report = report.token(self.token);
        }
        if has(FARFIELD_REPORT_AT) {
            report = report.at(self.at);
        }
        if has(FARFIELD_REPORT_HEADING) {
            report = report.heading(self.heading);
        }
        if has(FARFIELD_REPORT_NEXT_POINT) {
            report = report.next_point(self.next_point);
        }
        if has(FARFIELD_REPORT_ARRIVED) {
            report = report.arrived();
        }
        if has(FARFIELD_REPORT_IN_COMBAT | FARFIELD_REPORT_OUT_OF_COMBAT) {
            report = report.in_combat(has(FARFIELD_REPORT_IN_COMBAT));
        }
        if has(FARFIELD_REPORT_HAS_PLAYER | FARFIELD_REPORT_NO_PLAYER) {
            report = report.has_player(has(FARFIELD_REPORT_HAS_PLAYER));
        }
        Ok(report)
    }
}

/// The names that observers were last given, so that each is made once.
#[derive(Default)]
pub(crate) struct Names(BTreeMap<FarfieldId, Name>);

impl Names {
    const KEPT: usize = 4096;

    fn get(&mut self, id: FarfieldId, text: &str) -> Name {
        if let Some(name) = self.0.get(&id).filter(|name| name.text() == Some(text)) {
            return name.clone();
        }
        if self.0.len() == Names::KEPT {
            self.0.clear();
        }
        self.0.entry(id).insert_entry(text.into()).get().clone()
    }
}

/// Frames that were submitted, kept so that their memory serves again once the world has run them.
#[derive(Default)]
pub(crate) struct Frames(Vec<Command>);

impl Frames {
    /// A backlog or a snapshot may hold this many before a frame costs an allocation.
    const KEPT: usize = 16;

    fn fill(&mut self, fill: impl FnOnce(&mut Frame) -> Outcome) -> Outcome<Command> {
        for command in &mut self.0 {
            if let Some(frame) = command.action_mut::<Frame>() {
                frame.clear();
                return fill(frame).map(|()| command.clone());
            }
        }
        let mut frame = Frame::new();
        fill(&mut frame)?;
        if self.0.len() == Frames::KEPT {
            self.0.remove(0);
        }
        let command = Command::from(frame);
        self.0.push(command.clone());
        Ok(command)
    }
}

/// Submits one frame's observers and reports, for the next tick. If one is malformed, none is taken. If
/// the world refuses one when it runs, that is a `rejected` fact and the others stand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_frame(
    world: *mut FarfieldWorld,
    observers: *const FarfieldObserver,
    observer_count: usize,
    observer_size: usize,
    reports: *const FarfieldReport,
    report_count: usize,
    report_size: usize,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        FarfieldWorld::change(world, |FarfieldWorld { inner: world, frames, names, .. }| {
            let observers = boundary::structs(observers, observer_count, observer_size, "observers")?;
            let reports = boundary::structs(reports, report_count, report_size, "reports")?;
            let command = frames.fill(|frame| {
                for observer in observers {
                    frame.observe(observer?.observe(world, names)?);
                }
                for report in reports {
                    frame.report(report?.report()?);
                }
                Ok(())
            })?;
            Ok(world.submit(command).map(drop)?)
        })
    }
}

unsafe fn submit(world: *mut FarfieldWorld, command: impl FnOnce() -> Command) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { FarfieldWorld::change(world, |world| Ok(world.inner.submit(command()).map(drop)?)) }
}

/// Tells the world that some of a force's agents have died.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_casualties(
    world: *mut FarfieldWorld,
    force: FarfieldId,
    count: u32,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { submit(world, || Command::casualties(force, count)) }
}

/// In place of a token, for `farfield_spawn_failed`: whichever the force has now.
pub const FARFIELD_CURRENT_TOKEN: u32 = 0xFFFF_FFFF;

/// Tells the world that you could not spawn a force. `token` is that spawn's, or `FARFIELD_CURRENT_TOKEN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_spawn_failed(
    world: *mut FarfieldWorld,
    force: FarfieldId,
    token: u32,
) -> FarfieldResult {
    let token = Some(token).filter(|&token| token != FARFIELD_CURRENT_TOKEN);
    // SAFETY: the header's terms.
    unsafe { submit(world, || Command::spawn_failed(force, token)) }
}

/// Submits any command, as a JSON object with the keys of a scenario's `[[command]]`, or a list of them:
/// all or none. `time` may be left out, or be a tick. `tick`, which may be NULL, gets that of the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_submit(
    world: *mut FarfieldWorld,
    json: *const c_char,
    tick: *mut u64,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        FarfieldWorld::change(world, |world| {
            let out = Out::plain(tick, wanted(tick), "tick")?;
            let commands = json::read_commands(&world.inner, boundary::text(json, "json")?)?;
            out.put(0, world.inner.submit_all(commands)?.0);
            Ok(())
        })
    }
}
