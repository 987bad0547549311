//! A scenario that has been read, and the options for reading one.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use farfield_core::{Command, Mechanics, Settings, Tick, World};

use crate::{Diagnostic, ScenarioError, limits, map, read, sources::Files};

/// A seed, settings and commands: all that a run needs.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) file: PathBuf,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) mechanics: Mechanics,
    pub(crate) seed: u64,
    pub(crate) settings: Settings,
    pub(crate) until: Option<Tick>,
    /// The `define` of its top-level records, which is the first of its commands.
    pub(crate) content: Option<Command>,
    pub(crate) commands: Vec<Command>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Scenario {
    /// Reads a file for the standard mechanics and the campaign's.
    ///
    /// ```
    /// let error = farfield_scenario::Scenario::open("nowhere.toml").unwrap_err();
    /// assert!(error.errors()[0].message().starts_with("cannot read"));
    /// ```
    pub fn open(file: impl AsRef<Path>) -> Result<Scenario, ScenarioError> {
        Reader::new().open(file)
    }

    /// Every file that it was read from: its own, its packs, and those of its map and its tracks.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Its seed, or 0.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The settings that it starts with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The last tick of its run, if it gives one.
    pub fn until(&self) -> Option<Tick> {
        self.until
    }

    /// Every command with its tick, in the order in which to submit them: the top-level records as
    /// one definition, the observers, and then the rest by time and by their place in the file.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// The command that brings a played world up to its records and settings. Read it [for that world](Reader::for_world).
    pub fn revision(&self) -> Command {
        Command::revision_of(self.content.as_ref(), self.settings.clone())
    }

    /// What is probably a mistake, but does not stop it from running.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// A new world with its seed and settings, and no commands yet.
    pub fn empty_world(&self) -> Result<World, ScenarioError> {
        World::with_mechanics(self.mechanics.clone(), self.seed, self.settings.clone())
            .map_err(|refusal| Diagnostic::about_file(&self.file, refusal.message()).into())
    }

    /// A new world with all its commands submitted, ready to advance.
    pub fn world(&self) -> Result<World, ScenarioError> {
        let mut world = self.empty_world()?;
        for command in &self.commands {
            world
                .submit(command.clone())
                .map_err(|error| Diagnostic::about_file(&self.file, error.to_string()))?;
        }
        Ok(world)
    }
}

/// Reads scenarios, with other mechanics, or a seed and settings that replace the file's.
///
/// ```
/// use farfield_core::Settings;
/// use farfield_scenario::Reader;
///
/// let reader = Reader::new().seed(7).settings(Settings::default().agent_budget(20));
/// let scenario = reader.parse("empty.json", br#"{"seed": 1, "settings": {"agent_budget": 90}}"#)?;
/// assert_eq!((scenario.seed(), scenario.settings().get("agent_budget")), (7, Some("20")));
/// # Ok::<(), farfield_scenario::ScenarioError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader {
    pub(crate) mechanics: Mechanics,
    pub(crate) seed: Option<u64>,
    pub(crate) advise: bool,
    pub(crate) settings: Settings,
    /// The world that it reads a patch for.
    pub(crate) played: Option<Box<World>>,
    pub(crate) files: Files,
}

impl Default for Reader {
    fn default() -> Reader {
        Reader {
            mechanics: farfield_campaign::mechanics(),
            seed: None,
            advise: false,
            played: None,
            files: Files::default(),
            settings: Settings::default(),
        }
    }
}

impl Reader {
    /// A reader for the standard mechanics and the campaign's.
    pub fn new() -> Reader {
        Reader::default()
    }

    /// A reader with a world's mechanics and its seed, on which what a scatter places depends. It refuses a map in degrees
    /// that gives no `origin`, unless its roads show that it has that world's.
    pub fn for_world(world: &World) -> Reader {
        let reader = Reader { played: Some(world.clone().into()), ..Reader::new() };
        reader.mechanics(world.mechanics().clone()).seed(world.seed())
    }

    /// The mechanics of the world, whose settings, definitions and commands a scenario may then give.
    #[must_use]
    pub fn mechanics(self, mechanics: Mechanics) -> Reader {
        Reader { mechanics, ..self }
    }

    /// A seed in place of the file's.
    #[must_use]
    pub fn seed(self, seed: u64) -> Reader {
        Reader { seed: Some(seed), ..self }
    }

    /// Settings in place of the file's own for the same keys. The records are checked under them.
    #[must_use]
    pub fn settings(self, settings: Settings) -> Reader {
        Reader { settings, ..self }
    }

    /// Also warns of what is valid but probably not meant, such as a force that the whole budget
    /// could not hold.
    #[must_use]
    pub fn advise(self) -> Reader {
        Reader { advise: true, ..self }
    }

    /// Takes every file from `read` in place of the disk, as from a game's own archive. Its paths have `/` between their
    /// parts.
    #[must_use]
    pub fn read_files_with(
        self,
        read: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Reader {
        Reader { files: Files(Some(Arc::new(read))), ..self }
    }

    /// Reads a file, and the packs and the map that it names.
    pub fn open(&self, file: impl AsRef<Path>) -> Result<Scenario, ScenarioError> {
        let file = file.as_ref();
        let bytes = self
            .files
            .read(file, limits::BYTES)
            .map_err(|error| Diagnostic::about_file(file, format!("cannot read the scenario: {error}")))?;
        self.parse(file, &bytes)
    }

    /// Reads a scenario that is in memory. Errors name `file`, and its paths are relative to it.
    pub fn parse(&self, file: impl AsRef<Path>, bytes: &[u8]) -> Result<Scenario, ScenarioError> {
        let file = file.as_ref();
        if bytes.len() > limits::BYTES {
            let message = format!("the scenario is over the limit of {} MiB", limits::BYTES >> 20);
            return Err(Diagnostic::about_file(file, message).into());
        }
        let text = map::decode_text(bytes).map_err(|error| Diagnostic::from_read_error(file, &error))?;
        read::scenario(self, file, &text)
    }
}
