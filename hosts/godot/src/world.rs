//! The world node: what a script and the inspector see of it.

use std::{collections::BTreeMap, fmt::Display, time::Duration};

use farfield::{
    Budget, Command, Id, Refusal, Settings, Tick, World, WorldExt,
    replay::file,
    scenario::{Reader, Scenario, ScenarioError, json, limits, map},
    stage::{FrameBudget, Stage},
};
use godot::{
    classes::{Engine, FileAccess, file_access::ModeFlags, notify::NodeNotification},
    global::Error,
    prelude::*,
    register::info::PropertyInfo,
};

use crate::{
    content::{self, FarfieldContent},
    force::{FarfieldForce, FarfieldForce2D, ForceNode},
    frame,
    settings::{self, MECHANICS},
    space::Space,
    variant,
};

/// A world, and what is on its stage.
pub struct Running {
    pub world: World,
    pub stage: Stage,
    /// Each force's node, which the game may have freed, with its token.
    pub nodes: BTreeMap<Id, (InstanceId, u32)>,
    pub backlog: bool,
}

impl Running {
    fn new(mut world: World, handlers: &BTreeMap<String, Vec<Callable>>) -> Result<Running, Refusal> {
        handlers.keys().try_for_each(|fact| world.heed(fact))?;
        Ok(Running { stage: Stage::new(&mut world), world, nodes: BTreeMap::new(), backlog: false })
    }

    pub fn node(&self, id: Id) -> Option<ForceNode> {
        ForceNode::of(self.nodes.get(&id)?.0)
    }
}

/// A simulated world, which spawns a scene for each force near a [FarfieldObserver].
///
/// It starts from its `scenario`, `content` and settings in its first frame, or when a method first needs it.
/// Commands, definitions and facts are dictionaries with the keys that they have in scenario files. A method
/// that fails pushes an error, and `get_last_error` repeats it.
///
/// Each fact is emitted as `fact_recorded`, and then as the signal of its own name if there is one. A script
/// that extends this node may declare more of those, as in `signal famine(fact: Dictionary)`.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct FarfieldWorld {
    /// A scenario file to start from, with its observers and timed commands.
    #[export(file = "*.toml,*.json")]
    scenario: GString,
    /// Definitions to start with. They are one batch, which follows the scenario's.
    #[export]
    content: Array<Option<Gd<FarfieldContent>>>,
    /// The seed of all chance. At 0, it is the scenario's.
    #[export]
    world_seed: i64,
    /// Keeps every command, so that `farfield replay` can run a save again. It counts from the next start or load.
    #[export]
    pub record: bool,

    /// Above 0 the game is 2D: a `Vector2` is in pixels, and points come back as such.
    #[export(range = (0.0, 256.0, 0.01, or_greater))]
    pixels_per_metre: f64,

    /// The scene for each kind of force. Unless its root is a [FarfieldForce] or a [FarfieldForce2D], it becomes the child of one.
    #[export_group(name = "Scenes")]
    #[export]
    force_scenes: Dictionary<GString, Option<Gd<PackedScene>>>,
    /// The scene for every other kind. Without one, such a force is a bare [FarfieldForce].
    #[export]
    default_force_scene: Option<Gd<PackedScene>>,

    /// When the world advances: one of the `PROCESS_CALLBACK_` constants.
    #[export_group(name = "Clock")]
    #[export(enum = (Idle, Physics, Manual))]
    process_callback: i32,
    /// Seconds of the world for each second of the game. At 0 it stands still, but runs commands.
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    time_scale: f64,
    /// The most jobs in one frame or call, or 0 for any number. It decides when things run, never what happens.
    #[export(range = (0.0, 10000.0, 1.0, or_greater))]
    #[init(val = 200)]
    budget: i64,
    /// About the most real time for those jobs, in microseconds, or 0 for any amount.
    #[export(range = (0.0, 16000.0, 1.0, or_greater))]
    time_budget_usec: i64,

    chosen: BTreeMap<&'static str, u64>,
    /// A start that has failed is not tried again in every frame.
    tried: bool,
    running: Option<Running>,
    /// Whether facts are being emitted, so that a handler which advances the world keeps them in order.
    pub emitting: bool,
    pub handlers: BTreeMap<String, Vec<Callable>>,
    last_error: GString,
    base: Base<Node>,
}

#[godot_api]
impl FarfieldWorld {
    /// The world advances in each drawn frame, or in each physics frame if physics interpolation is on.
    #[constant]
    const PROCESS_CALLBACK_IDLE: i32 = 0;
    /// The world advances in each physics frame.
    #[constant]
    const PROCESS_CALLBACK_PHYSICS: i32 = 1;
    /// The world advances only when a script says so.
    #[constant]
    const PROCESS_CALLBACK_MANUAL: i32 = 2;

    /// A force's node has entered the tree.
    #[signal]
    fn force_spawned(force: Gd<FarfieldForce>);
    /// A force's node is about to be freed, for whatever reason.
    #[signal]
    fn force_despawning(force: Gd<FarfieldForce>);
    /// A 2D force's node has entered the tree.
    #[signal]
    fn force_spawned_2d(force: Gd<FarfieldForce2D>);
    /// A 2D force's node is about to be freed.
    #[signal]
    fn force_despawning_2d(force: Gd<FarfieldForce2D>);
    /// Any fact. Its kind is under `"fact"`, its subject under `"id"` and its time under `"tick"`.
    #[signal]
    fn fact_recorded(fact: VarDictionary);
    /// A force has come on stage.
    #[signal]
    fn materialised(fact: VarDictionary);
    /// A force is only a record again.
    #[signal]
    fn dematerialised(fact: VarDictionary);
    /// The agent budget has no room for a force.
    #[signal]
    fn spawn_refused(fact: VarDictionary);
    /// A force has reached the end of its way.
    #[signal]
    fn arrived(fact: VarDictionary);
    /// A force has lost people.
    #[signal]
    fn casualties(fact: VarDictionary);
    /// A force is no more.
    #[signal]
    fn eliminated(fact: VarDictionary);

    /// A timer has run out.
    #[signal]
    fn timer_fired(fact: VarDictionary);
    /// A command was refused when it ran. Unless this is connected, it pushes a warning, but for a
    /// report that has crossed with its force's release.
    #[signal]
    fn rejected(fact: VarDictionary);

    /// Queues a command, as in `{"do": "pin", "id": "gate", "owner": "quest"}`, or all of an array of them.
    #[func]
    fn submit(&mut self, command: Variant) -> Error {
        let command = variant::to_json(self.space(), &command);
        self.submit_with(|world| json::read_commands(world, &command?).map_err(unplaced))
    }

    /// Queues one batch of definitions, as in `{"force": [{"id": "gate", ...}]}`.
    #[func]
    fn define(&mut self, records: Variant) -> Error {
        let space = self.space();
        self.submit_with(|world| Ok(vec![definition(space, world, &records)?]))
    }

    /// Calls `handler` with each fact of this kind at the end of the fact's tick, where a signal comes at the end of the
    /// frame. It may query and submit, and its commands run on the next tick. So a rule that is written here gives the same
    /// result at any frame rate. Handlers stay through a load or a restart.
    #[func]
    fn on(&mut self, fact: GString, handler: Callable) -> Error {
        let name = fact.to_string();
        let heeded =
            self.running.as_mut().map_or_else(|| MECHANICS.check_fact(&name), |it| it.world.heed(&name));
        if let Err(refusal) = heeded {
            return self.fail(Error::ERR_INVALID_PARAMETER, refusal);
        }
        self.handlers.entry(name).or_default().push(handler);
        Error::OK
    }

    /// Takes away the handlers of this kind of fact.
    #[func]
    fn off(&mut self, fact: GString) {
        self.handlers.remove(&fact.to_string());
        self.running.iter_mut().for_each(|running| running.world.off(&fact.to_string()));
    }

    /// Answers a question such as `"status"` or `"forces"`, or one about an id such as `"force"` or `"explain"`.
    /// It is `null` if there is no such record.
    #[func]
    fn query(&mut self, topic: GString, #[opt(default = "")] id: GString) -> Variant {
        let space = self.space();
        let Some(Running { world, .. }) = self.running() else { return Variant::nil() };
        match json::query(world, &topic.to_string(), (!id.is_empty()).then(|| id.to_string().into())) {
            Ok(answer) => return variant::from_value(space, world, &answer),
            Err(refusal) if refusal.code() == "unknown_id" => self.last_error = refusal.message().into(),
            Err(refusal) => drop(self.fail(Error::ERR_INVALID_PARAMETER, refusal)),
        }
        Variant::nil()
    }

    /// Answers a question that has keys, such as `"near"` or `"way"`. It is `null` if that is refused.
    #[func]
    fn ask(&mut self, topic: GString, keys: Variant) -> Variant {
        let space = self.space();
        let Some(Running { world, .. }) = self.running() else { return Variant::nil() };
        let answer = variant::to_json(space, &keys)
            .and_then(|keys| json::ask(world, &topic.to_string(), &keys).map_err(text));
        match answer {
            Ok(answer) => return variant::from_value(space, world, &answer),
            Err(why) => drop(self.fail(Error::ERR_INVALID_PARAMETER, why)),
        }
        Variant::nil()
    }

    /// Runs one frame of so many seconds, whatever the `time_scale`.
    #[func(gd_self)]
    fn advance_by(this: Gd<Self>, seconds: f64) {
        frame::run(this, |running, slice| {
            // With no budget it only sets the horizon, and so stops for no handler.
            let mut progress = running.stage.advance(&mut running.world, seconds, Budget::jobs(0));
            if progress.backlog {
                progress = running.world.advance_by(farfield::Span(0), slice);
            }
            (progress, true)
        });
    }

    /// Runs one frame that ends at this tick, in milliseconds from the start. Time goes on from there.
    #[func(gd_self)]
    fn advance_to(this: Gd<Self>, tick: i64) {
        let tick = Tick(tick.max(0) as u64);
        frame::run(this, |running, slice| (running.world.advance(tick, slice), true));
    }

    /// Skips time to the next fact of this kind, and says whether there was one by the tick `limit`. If it
    /// was stopped by a budget, `has_backlog` is true: call it again.
    #[func(gd_self)]
    fn skip_until(mut this: Gd<Self>, fact: GString, limit: i64) -> bool {
        let (name, limit, mut found) = (fact.to_string(), Tick(limit.max(0) as u64), false);
        if let Err(refusal) = MECHANICS.check_fact(&name) {
            this.bind_mut().fail(Error::ERR_INVALID_PARAMETER, refusal);
            return false;
        }
        frame::run(this, |Running { world, .. }, slice| {
            let (progress, fact) = world.skip_until(limit, slice, |fact| fact.name() == name);
            found = fact.is_some();
            (progress, found)
        });
        found
    }

    /// The world as one save, which is a recording if `record` was on.
    #[func]
    fn save_to_buffer(&mut self) -> PackedByteArray {
        self.running().map(|running| running.world.save().into()).unwrap_or_default()
    }

    /// Replaces a file, such as a save, whole or not at all, and returns once it is on disk.
    #[func]
    fn write_file(&mut self, path: GString, bytes: PackedByteArray) -> Error {
        let written = file::write(crate::store::on_disk(&path), bytes.as_slice());
        written.map_or_else(|error| self.fail(Error::ERR_FILE_CANT_WRITE, error), |()| Error::OK)
    }

    /// Goes on from a save. The forces' nodes are freed, and the next frame spawns those that are wanted
    /// then. After an error, nothing has changed.
    #[func(gd_self)]
    fn load_from_buffer(mut this: Gd<Self>, buffer: PackedByteArray) -> Error {
        let loaded = World::load(buffer.as_slice(), MECHANICS.clone(), this.bind().record);
        match loaded {
            Ok(world) => Self::replace(this, world),
            Err(error) if error.is_unsupported() => this.bind_mut().fail(Error::ERR_FILE_UNRECOGNIZED, error),
            Err(error) => this.bind_mut().fail(Error::ERR_FILE_CORRUPT, error),
        }
    }

    /// Has a recorded world keep only the last so many seconds of its recording, or bytes of commands, whichever is less. 0 is
    /// no limit. Call it again after a load.
    #[func]
    fn keep_last(&mut self, seconds: f64, bytes: i64) {
        let [time, bytes] = [(seconds * 1000.0) as u64, bytes.max(0) as u64].map(|it| (it > 0).then_some(it));
        self.running().into_iter().for_each(|it| it.world.keep_last(time.map(farfield::Span), bytes));
    }

    /// Brings a played world up to the content of a scenario file, and gives an array of what that adds and changes. It is
    /// `null`, and nothing changes, if the world would refuse it.
    #[func]
    fn revise(&mut self, scenario: GString, #[opt(default = false)] dry_run: bool) -> Variant {
        let mut changes = Variant::nil();
        let outcome = self.submit_with(|world| {
            let revision = read_scenario(Reader::for_world(world), &scenario)?.revision();
            let found = world.would_revise(&revision).map_err(text)?;
            changes = variant::plain(&farfield::Value::of(&found));
            Ok(Vec::from_iter((!dry_run && !found.is_empty()).then_some(revision)))
        });
        if outcome == Error::OK { changes } else { Variant::nil() }
    }

    /// Begins a new world from the node's properties. After an error, nothing has changed.
    #[func(gd_self)]
    fn restart(mut this: Gd<Self>) -> Error {
        let begun = this.bind().begin();
        match begun {
            Ok(world) => Self::replace(this, world),
            Err(error) => this.bind_mut().fail(Error::ERR_INVALID_DATA, error),
        }
    }

    /// The node of a physical force, or `null`.
    #[func]
    fn get_force_node(&self, id: GString) -> Option<Gd<FarfieldForce>> {
        self.running.as_ref()?.node(Id::named(&id.to_string()))?.node().try_cast().ok()
    }

    /// The node of a physical force in 2D, or `null`.
    #[func]
    fn get_force_node_2d(&self, id: GString) -> Option<Gd<FarfieldForce2D>> {
        self.running.as_ref()?.node(Id::named(&id.to_string()))?.node().try_cast().ok()
    }

    /// The world's time, in milliseconds from its start.
    #[func]
    fn get_tick(&self) -> i64 {
        self.running.as_ref().map_or(0, |running| running.world.now().0 as i64)
    }

    /// Whether the last frame left work that was due.
    #[func]
    fn has_backlog(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.backlog)
    }

    /// A digest of everything, as 64 hex digits.
    #[func]
    fn get_checksum(&mut self) -> String {
        self.running().map(|running| running.world.checksum().to_string()).unwrap_or_default()
    }

    /// A digest that does not depend on who is looking.
    #[func]
    fn get_world_checksum(&mut self) -> String {
        self.running().map(|running| running.world.world_checksum().to_string()).unwrap_or_default()
    }

    /// What last went wrong.
    #[func]
    fn get_last_error(&self) -> GString {
        self.last_error.clone()
    }
}

#[godot_api]
impl INode for FarfieldWorld {
    // A script's own `_process` would replace the virtual method, but not the internal notifications.
    fn on_notification(&mut self, what: NodeNotification) {
        // An interpolated node that is moved between physics frames would jitter.
        let is_interpolated = |world: &Self| world.base().is_physics_interpolated_and_enabled();
        let delta = match (what, self.process_callback) {
            (NodeNotification::INTERNAL_PROCESS, Self::PROCESS_CALLBACK_IDLE) if is_interpolated(self) => {
                return;
            }
            (NodeNotification::INTERNAL_PHYSICS_PROCESS, Self::PROCESS_CALLBACK_IDLE)
                if is_interpolated(self) =>
            {
                self.base().get_physics_process_delta_time()
            }
            (NodeNotification::READY, _) if !Engine::singleton().is_editor_hint() => {
                self.base_mut().set_process_internal(true);
                return self.base_mut().set_physics_process_internal(true);
            }
            (NodeNotification::INTERNAL_PROCESS, Self::PROCESS_CALLBACK_IDLE) => {
                self.base().get_process_delta_time()
            }
            (NodeNotification::INTERNAL_PHYSICS_PROCESS, Self::PROCESS_CALLBACK_PHYSICS) => {
                self.base().get_physics_process_delta_time()
            }
            _ => return,
        };
        let (this, seconds) = (self.to_gd(), delta * self.time_scale);
        let _handlers_may_call_back = self.base_mut();
        Self::advance_by(this, seconds);
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let mut properties = vec![PropertyInfo::new_group("", "")];
        properties.extend(settings::properties(|setting| self.chosen.contains_key(setting.key())));
        properties
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        let setting = settings::find(&property)?;
        Some(settings::show(setting, *self.chosen.get(setting.key()).unwrap_or(&setting.default_value())))
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        settings::find(&property).map(|setting| settings::show(setting, setting.default_value()))
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some(setting) = settings::find(&property) else { return false };
        match settings::read(setting, &value) {
            Err(refusal) => drop(self.fail(Error::ERR_INVALID_PARAMETER, refusal)),
            // This is how the inspector reverts a property.
            Ok(value) if value == setting.default_value() && Engine::singleton().is_editor_hint() => {
                self.chosen.remove(setting.key());
            }
            Ok(value) => {
                self.chosen.insert(setting.key(), value);
                if self.running.is_some() {
                    let change = Settings::default().set(setting.key(), setting.format(value));
                    self.submit_with(|_| Ok(vec![Command::set(change)]));
                }
            }
        }
        true
    }
}

/// One byte more than any file of a scenario may have, which is enough to refuse it.
const MOST_BYTES: u64 =
    1 + if limits::BYTES > map::limits::TEXT_BYTES { limits::BYTES } else { map::limits::TEXT_BYTES } as u64;

fn text(error: impl Display) -> String {
    error.to_string()
}

fn unplaced(error: ScenarioError) -> String {
    json::without_places(&error)
}

/// Godot reads the files, which in an exported game are inside a pack.
fn read_scenario(reader: Reader, path: &GString) -> Result<Scenario, String> {
    let read = |path: &str| {
        let mut file = FileAccess::open(path, ModeFlags::READ).ok_or(std::io::ErrorKind::NotFound)?;
        let length = file.get_length().min(MOST_BYTES);
        Ok(file.get_buffer(length as i64).to_vec())
    };
    let file =
        FileAccess::open(path, ModeFlags::READ).ok_or_else(|| format!("cannot read the scenario {path}"))?;
    // The files that it names are beside it, which an id from the editor does not say.
    let path = if path.begins_with("uid://") { file.get_path_absolute() } else { path.clone() };
    let scenario = reader.read_files_with(read).open(path.to_string()).map_err(text)?;
    scenario.warnings().iter().for_each(|warning| godot_warn!("Farfield: {warning}"));
    Ok(scenario)
}

fn definition(space: Space, world: &World, records: &Variant) -> Result<Command, String> {
    json::read_records(world, &variant::to_json(space, records)?).map(Command::define).map_err(unplaced)
}

impl FarfieldWorld {
    /// The world, which starts now if it has not been tried.
    pub fn running(&mut self) -> Option<&mut Running> {
        if !std::mem::replace(&mut self.tried, true) {
            match self.begin().and_then(|world| Running::new(world, &self.handlers).map_err(text)) {
                Ok(running) => self.running = Some(running),
                Err(error) => drop(self.fail(Error::ERR_INVALID_DATA, error)),
            }
        }
        self.running.as_mut()
    }

    fn begin(&self) -> Result<World, String> {
        let chosen = MECHANICS.settings().filter_map(|it| Some((it, *self.chosen.get(it.key())?)));
        let settings =
            chosen.fold(Settings::default(), |all, (it, value)| all.set(it.key(), it.format(value)));
        let seed = self.world_seed.cast_unsigned();
        let mut world = if self.scenario.is_empty() {
            World::with_mechanics(MECHANICS.clone(), seed, settings).map_err(text)?
        } else {
            let reader = Reader::new().mechanics(MECHANICS.clone()).settings(settings);
            let reader = if seed == 0 { reader } else { reader.seed(seed) };
            read_scenario(reader, &self.scenario)?.world().map_err(text)?
        };
        let records = content::batch(self.content.iter_shared().flatten());
        if !records.is_empty() {
            let define = definition(self.space(), &world, &records.to_variant());
            world.submit(define.map_err(|error| format!("in the content: {error}"))?).map_err(text)?;
        }
        Ok(if self.record { world.recorded() } else { world })
    }

    pub fn replace(mut this: Gd<Self>, world: World) -> Error {
        let running = Running::new(world, &this.bind().handlers);
        let running = match running {
            Ok(running) => running,
            Err(refusal) => return this.bind_mut().fail(Error::ERR_BUSY, refusal),
        };
        this.bind_mut().tried = true;
        let old = this.bind_mut().running.replace(running);
        if let Some(old) = old {
            let nodes: Vec<_> = old.nodes.keys().filter_map(|&id| old.node(id)).collect();
            nodes.iter().for_each(|node| node.clone().untie());
            nodes.into_iter().for_each(|node| frame::despawn(&mut this, node));
        }
        Error::OK
    }

    pub fn submit_with(&mut self, commands: impl FnOnce(&World) -> Result<Vec<Command>, String>) -> Error {
        // Why it did not start is still the last error.
        let Some(Running { world, .. }) = self.running() else { return Error::ERR_UNCONFIGURED };
        match commands(world).and_then(|commands| world.submit_all(commands).map_err(text)) {
            Ok(_) => Error::OK,
            Err(error) => self.fail(Error::ERR_INVALID_PARAMETER, error),
        }
    }

    pub fn fail(&mut self, code: Error, why: impl Display) -> Error {
        self.last_error = why.to_string().as_str().into();
        godot_error!("Farfield: {why}");
        code
    }

    pub fn space(&self) -> Space {
        Space::new(self.pixels_per_metre)
    }

    pub fn frame_budget(&self) -> FrameBudget {
        let limit = |most: i64| (most > 0).then_some(most as u64);
        let jobs = limit(self.budget).map_or(Budget::UNLIMITED, Budget::jobs);
        FrameBudget::new(jobs, limit(self.time_budget_usec).map(Duration::from_micros))
    }

    pub fn scene_for(&self, kind: &GString) -> Option<Gd<PackedScene>> {
        self.force_scenes.get(kind).flatten().or_else(|| self.default_force_scene.clone())
    }
}
