//! The per-frame path through the shared library's exported symbols, against the same work in Rust.
//!
//! `cargo bench -p farfield-c` fails if the ratio is above 1.2.

#![allow(clippy::undocumented_unsafe_blocks, reason = "every pointer is to a local or from the library")]

use std::{
    env::{self, consts},
    ffi::{CStr, c_char},
    hint::black_box,
    process::ExitCode,
    ptr,
    time::Instant,
};

use farfield::{Budget, Frame, Observe, Report, Tick, World, fact::*, scenario::Reader};
use farfield_c::*;
use libloading::Library;

const FRAMES: u64 = 40_000;
/// The two sides take turns of this many frames, so that both meet the same noise.
const TURN: u64 = 500;
const ROUNDS: usize = 9;
const TARGET: f64 = 1.2;

struct Load {
    name: &'static str,
    forces: u32,
    observers: u64,
    /// Whether the host moves the physical forces, and reports each of them on every frame.
    reports: bool,
}

const LOADS: [Load; 3] = [
    Load { name: "128 forces, 1 observer", forces: 128, observers: 1, reports: false },
    Load { name: "10,000 forces, 4 observers", forces: 10_000, observers: 4, reports: false },
    Load { name: "the same, with reports", forces: 10_000, observers: 4, reports: true },
];

impl Load {
    fn radius(&self) -> f64 {
        f64::from(self.forces).sqrt() * 200.0
    }

    fn scenario(&self) -> String {
        let (count, radius) = (self.forces, self.radius());
        format!(
            "settings = {{ max_forces = {count}, agent_budget = 240 }}
            [[scatter]]
            id = 'g'
            count = {count}
            kind = 'patrol'
            strength = 4
            over = 'area'
            near = [0, 0]
            within_m = {radius}
            to = [0, 0]"
        )
    }

    fn observer(&self, id: u64, frame: u64) -> [f64; 3] {
        [(frame as f64 / FRAMES as f64 - 0.5) * self.radius(), 0.0, id as f64 * self.radius() / 5.0]
    }
}

/// What each side's game keeps: the forces on stage, and where they were last read to be.
#[derive(Default)]
struct Stage {
    ids: Vec<u64>,
    xyz: Vec<[f64; 3]>,
}

impl Stage {
    fn leave(&mut self, id: u64) {
        self.ids.retain(|&other| other != id);
    }

    fn moved(&self, load: &Load) -> impl Iterator<Item = (u64, [f64; 3])> {
        let count = if load.reports { self.ids.len() } else { 0 };
        self.ids.iter().zip(&self.xyz).take(count).map(|(&id, &[x, y, z])| (id, [x + 0.02, y, z]))
    }
}

fn rust_frame(world: &mut World, stage: &mut Stage, load: &Load, number: u64) {
    let mut frame = Frame::new();
    for id in 0..load.observers {
        frame.observe(Observe::at(id, load.observer(id, number)));
    }
    for (id, at) in stage.moved(load) {
        frame.report(Report::new(id).at(at));
    }
    world.submit(frame).unwrap();
    world.advance(Tick(number * 16), Budget::jobs(200));
    while let Some(fact) = world.next_fact() {
        if black_box(fact.get::<Materialised>()).is_some() {
            stage.ids.push(fact.subject().0);
        } else if fact.is::<Dematerialised>() || fact.is::<Eliminated>() {
            stage.leave(fact.subject().0);
        }
    }
    stage.xyz.clear();
    stage.xyz.extend(stage.ids.iter().map(|&id| world.force(id).unwrap().position().metres()));
    black_box(&stage.xyz);
}

type Handle = *mut FarfieldWorld;
type Text = *const c_char;

struct Api {
    parse: unsafe extern "C" fn(Text, Text, usize, *const FarfieldOptions, usize, *mut Handle) -> i32,
    frame: unsafe extern "C" fn(
        Handle,
        *const FarfieldObserver,
        usize,
        usize,
        *const FarfieldReport,
        usize,
        usize,
    ) -> i32,
    advance: unsafe extern "C" fn(Handle, u64, u64, *mut FarfieldProgress, usize) -> i32,
    next_fact: unsafe extern "C" fn(Handle, *mut FarfieldFact, usize) -> i32,
    positions: unsafe extern "C" fn(Handle, *const u64, usize, *mut f64, usize) -> i32,
    checksum: unsafe extern "C" fn(Handle, *mut c_char, usize) -> i32,
    free: unsafe extern "C" fn(Handle),
}

struct Caller<'a> {
    api: &'a Api,
    world: Handle,
    observers: Vec<FarfieldObserver>,
    reports: Vec<FarfieldReport>,
}

fn c_frame(
    Caller { api, world, observers, reports }: &mut Caller,
    stage: &mut Stage,
    load: &Load,
    number: u64,
) {
    let observer = |id| FarfieldObserver { id, at: load.observer(id, number), ..Default::default() };
    let report = |(id, at)| FarfieldReport { id, at, flags: FARFIELD_REPORT_AT, ..Default::default() };
    observers.clear();
    observers.extend((0..load.observers).map(observer));
    reports.clear();
    reports.extend(stage.moved(load).map(report));
    let (mut progress, mut fact) = (FarfieldProgress::default(), FarfieldFact::default());
    let sizes = (size_of::<FarfieldObserver>(), size_of::<FarfieldReport>());
    let (seen, told) = (observers.as_ptr(), reports.as_ptr());
    unsafe {
        assert_eq!((api.frame)(*world, seen, observers.len(), sizes.0, told, reports.len(), sizes.1), 0);
        assert_eq!((api.advance)(*world, number * 16, 200, &mut progress, size_of_val(&progress)), 0);
        while (api.next_fact)(*world, &mut fact, size_of_val(&fact)) == FARFIELD_OK {
            match fact.kind {
                FARFIELD_FACT_MATERIALISED => stage.ids.push(fact.subject),
                FARFIELD_FACT_DEMATERIALISED | FARFIELD_FACT_ELIMINATED => stage.leave(fact.subject),
                _ => {}
            }
        }
        let count = stage.ids.len();
        stage.xyz.resize(count, [0.0; 3]);
        assert_eq!(
            (api.positions)(*world, stage.ids.as_ptr(), count, stage.xyz.as_mut_ptr().cast(), 3 * count),
            0
        );
    }
}

/// The seconds of each turn, for Rust and for C.
fn round(api: &Api, load: &Load) -> Vec<[f64; 2]> {
    let (text, name) = (load.scenario(), c"bench.toml".as_ptr());
    let mut world = Reader::new().parse("bench.toml", text.as_bytes()).unwrap().world().unwrap();
    let mut caller = Caller { api, world: ptr::null_mut(), observers: Vec::new(), reports: Vec::new() };
    assert_eq!(
        unsafe { (api.parse)(name, text.as_ptr().cast(), text.len(), ptr::null(), 0, &mut caller.world) },
        0
    );
    let [mut ours, mut theirs] = [Stage::default(), Stage::default()];
    let timed = |turn: u64, frame: &mut dyn FnMut(u64)| {
        let start = Instant::now();
        (turn * TURN..(turn + 1) * TURN).for_each(frame);
        start.elapsed().as_secs_f64()
    };
    let turns = (0..FRAMES / TURN).map(|turn| {
        let rust = timed(turn, &mut |number| rust_frame(&mut world, &mut ours, load, number));
        [rust, timed(turn, &mut |number| c_frame(&mut caller, &mut theirs, load, number))]
    });
    // The first turn defines the forces.
    let turns = turns.collect::<Vec<_>>().split_off(1);
    let mut hex = [0; FARFIELD_CHECKSUM_SIZE];
    unsafe {
        assert_eq!((api.checksum)(caller.world, hex.as_mut_ptr(), hex.len()), 0);
        assert_eq!(CStr::from_ptr(hex.as_ptr()).to_str(), Ok(&*world.checksum().to_string()));
        (api.free)(caller.world);
    }
    assert!(!ours.ids.is_empty() && ours.xyz == theirs.xyz, "the two sides did different work");
    turns
}

fn main() -> ExitCode {
    if !env::args().any(|word| word == "--bench") {
        return ExitCode::SUCCESS;
    }
    let file = format!("{}farfield_c{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let library = unsafe { Library::new(env::current_exe().unwrap().with_file_name(file)) }.unwrap();
    let api = unsafe {
        Api {
            parse: *library.get(b"farfield_world_parse").unwrap(),
            frame: *library.get(b"farfield_frame").unwrap(),
            advance: *library.get(b"farfield_advance").unwrap(),
            next_fact: *library.get(b"farfield_next_fact").unwrap(),
            positions: *library.get(b"farfield_positions").unwrap(),
            checksum: *library.get(b"farfield_checksum").unwrap(),
            free: *library.get(b"farfield_world_free").unwrap(),
        }
    };
    println!("{:<28} {:>10} {:>10} {:>6}", "ns a frame", "Rust", "C", "ratio");
    let ratios = LOADS.each_ref().map(|load| {
        let rounds: Vec<_> = (0..ROUNDS).map(|_| round(&api, load)).collect();
        // A turn is the same work in every round, so its quickest is the least disturbed.
        let quickest =
            |turn: usize, side: usize| rounds.iter().map(|it| it[turn][side]).fold(f64::MAX, f64::min);
        let total = |side| (0..rounds[0].len()).map(|turn| quickest(turn, side)).sum::<f64>();
        let [rust, c] = [0, 1].map(|side| total(side) * 1e9 / (FRAMES - TURN) as f64);
        println!("{:<28} {rust:>10.0} {c:>10.0} {:>6.2}", load.name, c / rust);
        c / rust
    });
    if ratios.iter().all(|&ratio| ratio <= TARGET) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
