//! What is on the map, and positions that are given by name.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use farfield_core::{Id, Name, PlaceSpec, Point, RoadNetwork, RoadsSpec, Spot, State};
use unicode_normalization::UnicodeNormalization;

use super::{
    Context,
    catalogue::Family,
    coordinates,
    fields::{Build, Fields, Title},
    map_files::MapFiles,
    values::{self, Read},
};
use crate::{
    Diagnostic,
    diagnostic::{quoted, similar},
    document::{Node, Value},
    limits,
    map::{self, Forces, GpxFile, MapReader, Places, Projection, Track},
};

const FAR_FROM_ROAD_M: u128 = 1000;

type Way = Option<Rc<[Point]>>;

#[derive(Default)]
pub(super) struct Atlas {
    /// A file of the map has an error. Names of places then pass, so that the other errors show.
    broken: bool,
    reader: RefCell<MapReader>,
    /// As `[map]` has fixed it. A track may fix one later, but which does depends on the order of records.
    projection: Option<Projection>,
    gpx_files: RefCell<HashMap<PathBuf, Option<Rc<GpxFile>>>>,
    tracks: RefCell<HashMap<(PathBuf, usize), Rc<Track>>>,
    /// Those of the map, and the same joined with the scenario's own if it has any.
    roads: Option<RoadNetwork>,
    joined: Option<RoadNetwork>,
    zone_points: Cell<usize>,
    location: Option<Name>,
    places: Option<Places>,
    /// Every settlement of the file, with its position if that could be read, and its location.
    settlements: HashMap<Id, (Name, Option<Point>, Option<Name>)>,
    /// The places that the text defines, or names and the world has.
    named: HashMap<Id, Point>,
    ways: RefCell<HashMap<[[i64; 3]; 2], Way>>,
    via_points: Cell<usize>,
}

impl Atlas {
    /// Also gives the file of forces, with its text.
    pub fn read(fields: &mut Fields) -> (Atlas, Option<(PathBuf, String, Forces)>) {
        let location = fields.get("location", values::name);
        let location =
            location.map(|name| name.text().map_or(name.clone(), |it| it.nfc().collect::<String>().into()));
        let MapFiles { reader, roads, places, forces } = MapFiles::read(fields);
        (
            Atlas {
                projection: reader.projection(),
                reader: reader.into(),
                roads,
                places,
                location,
                ..Atlas::default()
            },
            forces,
        )
    }

    /// A world's roads, and those of its settlements and places that a text names or defines.
    pub fn of_world(state: &State, root: &Node) -> Atlas {
        let mut atlas = Atlas { roads: state.roads(Id::DEFAULT_LOCATION).cloned(), ..Atlas::default() };
        atlas.note_names(state, root);
        values::list(root).unwrap_or(std::slice::from_ref(root)).iter().for_each(|node| atlas.survey(node));
        atlas
    }

    /// Looks up the text's names, so that the cost does not follow the size of the world.
    fn note_names(&mut self, state: &State, node: &Node) {
        match &node.value {
            Value::List(items) => items.iter().for_each(|item| self.note_names(state, item)),
            Value::Table(entries) => entries.iter().for_each(|it| self.note_names(state, &it.node)),
            _ if is_name(node) => {
                let Ok(name) = values::name(node) else { return };
                self.named.extend(state.place(&name).map(|(_, at)| (name.id(), at)));
                let Some(found) = state.settlement(&name) else { return };
                let location = Some(found.address().location).filter(|&it| it != Id::DEFAULT_LOCATION);
                let known = (found.name(), Some(found.position()), location.map(|it| state.name(it)));
                self.settlements.insert(found.id(), known);
            }
            _ => {}
        }
    }

    pub fn set_broken(&mut self, broken: bool) {
        self.broken = broken;
    }

    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// The GPX file that a node names, unless it has an error, which is reported once.
    pub fn gpx(&self, cx: &Context, node: &Node) -> Read<Option<(PathBuf, Rc<GpxFile>)>> {
        let (file, mut files) =
            (cx.sources.resolve(node.at, values::text(node)?), self.gpx_files.borrow_mut());
        if !files.contains_key(&file) {
            let bytes = cx.sources.read(&file, node.at, map::limits::GPX_BYTES)?;
            files.insert(
                file.clone(),
                cx.check_file(&file, self.reader.borrow().gpx_file(&bytes)).map(Rc::new),
            );
        }
        Ok(files[&file].clone().map(|gpx| (file, gpx)))
    }

    /// One of its tracks. After a fault in any, the file counts as having an error.
    pub fn track(&self, cx: &Context, file: &Path, gpx: &GpxFile, index: usize) -> Option<Rc<Track>> {
        let (key, mut tracks) = ((file.to_owned(), index), self.tracks.borrow_mut());
        if !tracks.contains_key(&key) {
            match cx.check_file(file, self.reader.borrow_mut().track(gpx, index)) {
                Some(track) => drop(tracks.insert(key.clone(), track.into())),
                None => drop(self.gpx_files.borrow_mut().insert(file.into(), None)),
            }
        }
        tracks.get(&key).cloned()
    }

    pub fn projection(&self) -> Option<Projection> {
        self.projection
    }

    pub fn has_place(&self, name: &str) -> bool {
        self.places.as_ref().is_some_and(|places| places.has(name))
    }

    pub fn network(&self) -> Option<&RoadNetwork> {
        self.joined.as_ref().or(self.roads.as_ref())
    }

    pub fn join(&mut self, joined: Option<RoadNetwork>) {
        self.joined = joined;
    }

    /// The polygons of the file that a node names, unless that has an error, which is reported.
    pub fn polygons(&self, cx: &Context, node: &Node) -> Read<Option<Vec<Vec<Vec<Point>>>>> {
        if cx.live {
            return Err(node
                .fault("a running world has no map to read a file into")
                .help("give the zone's points"));
        }
        if self.zone_points.get() > map::limits::GEOJSON_POSITIONS {
            return Err(node.fault(format!(
                "the files of zones have over {} points in all",
                map::limits::GEOJSON_POSITIONS
            )));
        }
        let file = cx.sources.resolve(node.at, values::text(node)?);
        let bytes = cx.sources.read(&file, node.at, map::limits::TEXT_BYTES)?;
        // A file of few points may still take long to read.
        self.zone_points.set(self.zone_points.get() + bytes.len() / 64);
        let Some(read) = cx.check_file(&file, self.reader.borrow_mut().polygons(&bytes)) else {
            return Ok(None);
        };
        read.warnings
            .iter()
            .for_each(|it| cx.warnings.borrow_mut().add_located(Diagnostic::about_file(&file, it)));
        self.zone_points
            .set(self.zone_points.get() + read.polygons.iter().flatten().map(Vec::len).sum::<usize>());
        Ok(Some(read.polygons))
    }

    pub fn location(&self) -> Option<Name> {
        self.location.clone()
    }

    pub fn has_settlement(&self, name: &Name) -> bool {
        self.settlements.contains_key(&name.id())
    }

    pub fn place_points(&self) -> impl Iterator<Item = Point> {
        self.places.iter().flat_map(Places::all).map(|place| place.position().into())
    }

    pub fn roads(&self) -> Option<RoadsSpec> {
        Some(RoadsSpec::new(self.roads.clone()?).maybe(self.location.clone(), RoadsSpec::location))
    }

    /// The map's places, for the world to keep. One that shares its name cannot be named, and is left out.
    pub fn places(&self) -> impl Iterator<Item = PlaceSpec> {
        let unique =
            self.places.iter().flat_map(|all| all.all().iter().filter(|it| all.find(it.name()).is_ok()));
        let named = unique.map(|place| (Name::from(place.name()), place.position()));
        named
            .filter(|(name, _)| name.check_new().is_ok() && !self.named.contains_key(&name.id()))
            .map(|(name, at)| PlaceSpec::new(name, at).maybe(self.location.clone(), PlaceSpec::location))
    }

    pub fn place_names(&self) -> Vec<&str> {
        self.places.iter().flat_map(Places::all).map(map::Place::name).collect()
    }

    /// Notes where settlements are before any record is read, so that the order of the file does not matter.
    pub fn survey(&mut self, root: &Node) {
        fn items<'n>(node: &'n Node<'n>, key: &str) -> &'n [Node<'n>] {
            node.get(key).and_then(|list| values::list(list).ok()).unwrap_or_default()
        }
        let all = |key| [root].into_iter().chain(items(root, "command")).flat_map(move |it| items(it, key));
        for place in all("place") {
            let id = place.get("id").and_then(|id| values::name(id).ok());
            let at = place.get("at").and_then(|at| coordinates::read(at, self.projection).ok());
            self.named.extend(id.map(|id| (id.id(), at.unwrap_or_default())));
        }
        for settlement in all("settlement") {
            let name = |key| settlement.get(key).and_then(|node| values::name(node).ok());
            let Some(id) = name("id") else { continue };
            let at = settlement.get("at").and_then(|at| match values::name(at) {
                Ok(place) => self.place(at, &place).ok().flatten(),
                Err(_) => coordinates::read(at, self.projection).ok(),
            });
            self.settlements.entry(id.id()).or_insert((id, at, name("location")));
        }
    }

    /// A place of the map. It is an error only if the name is ambiguous.
    fn place(&self, node: &Node, name: &Name) -> Read<Option<Point>> {
        if let Some(&at) = self.named.get(&name.id()) {
            return Ok(Some(at));
        }
        if self.broken && self.places.is_none() {
            return Ok(Some(Point::default()));
        }
        let name = name.to_string();
        let found = self.places.as_ref().filter(|places| places.has(&name)).map(|places| places.find(&name));
        found
            .map(|place| place.map(|it| it.position().into()))
            .transpose()
            .map_err(|error| node.fault(error.to_string()))
    }
}

fn is_name(node: &Node) -> bool {
    matches!(node.value, Value::Text(_) | Value::Whole(_))
}

impl Context<'_> {
    fn coordinates(&self, node: &Node) -> Read<Point> {
        if self.advise {
            self.doubts.borrow_mut().note(node, self);
        }
        // The file that has an error would have fixed the origin.
        if self.atlas.broken && matches!(node.value, Value::Table(_)) {
            return Ok(Point::default());
        }
        coordinates::read(node, self.atlas.projection)
    }

    /// A position that the engine resolves, so that it knows a settlement's location and a place's name.
    pub fn spot(&self, from: &Title, node: &Node) -> Read<Spot> {
        if !is_name(node) {
            return self.coordinates(node).map(Spot::from);
        }
        let name = values::name(node)?;
        if self.atlas.named.contains_key(&name.id()) {
            return Ok(Spot::settlement(name));
        }
        if !self.atlas.settlements.contains_key(&name.id())
            && let Some(at) = self.atlas.place(node, &name)?
        {
            return Ok(Spot::place(&name.to_string(), at));
        }
        self.refer(from, "names the settlement or place", &[Family::Settlement], &name, node.at);
        Ok(Spot::settlement(name))
    }

    /// A position that must be known now.
    pub fn point(&self, node: &Node) -> Read<Point> {
        if !is_name(node) {
            return self.coordinates(node);
        }
        match self.atlas.settlements.get(&values::name(node)?.id()) {
            // A settlement with no position has been reported already.
            Some((_, at, _)) => Ok(at.unwrap_or_default()),
            None => self.site(node, true),
        }
    }

    /// Coordinates or a place of the map. A settlement stands on one, and may share its name.
    pub fn site(&self, node: &Node, or_settlement: bool) -> Read<Point> {
        if !is_name(node) {
            return self.coordinates(node);
        }
        let name = values::name(node)?;
        self.atlas.place(node, &name)?.ok_or_else(|| {
            let noun = if or_settlement { "settlement or place" } else { "place" };
            let fault = node.fault(format!("no {noun} is named {}", name.quoted()));
            if self.errors.borrow().is_full() {
                return fault;
            }
            let settlements = self.atlas.settlements.values().filter(|_| or_settlement);
            let known = settlements.filter_map(|(name, ..)| name.text()).chain(self.atlas.place_names());
            fault
                .help("give its position, or list it in the map's places")
                .suggest(similar(&name.to_string(), known))
        })
    }

    pub fn points(&self, node: &Node) -> Read<Vec<Point>> {
        let items = values::list(node)?;
        if items.first().is_some_and(|first| matches!(first.value, Value::Whole(_) | Value::Number(_)))
            && self.point(&items[0]).is_err()
        {
            return Err(node.expected("a list of positions").help("write it as in [[0, 0], [400, 0]]"));
        }
        items.iter().map(|item| self.point(item)).collect()
    }

    /// The location of the first settlement that a position, or a list of them, names.
    pub fn location_of(&self, positions: &Node) -> Option<Name> {
        let names = values::list(positions)
            .unwrap_or(std::slice::from_ref(positions))
            .iter()
            .filter(|node| is_name(node));
        names.filter_map(|node| self.atlas.settlements.get(&values::name(node).ok()?.id())).next()?.2.clone()
    }

    /// The shortest way by road through each stop in turn, and back to the first if it is a loop.
    pub fn via(&self, node: &Node, looped: bool) -> Read<Vec<Point>> {
        let (stops, points) = (values::list(node)?, self.points(node)?);
        if self.atlas.broken {
            return Ok(points);
        }
        let roads = self.atlas.network();
        let roads = roads.ok_or_else(|| {
            node.fault("there are no roads").help("name a file of roads in [map], or add a [[road]]")
        })?;
        if stops.len() < 2 {
            return Err(node.expected("two positions or more"));
        }
        for (stop, &at) in stops.iter().zip(&points).filter(|_| self.advise) {
            let off = roads.nearest(at).map_or(0, |road| road.ground_distance_squared(at).isqrt() / 1000);
            if off > FAR_FROM_ROAD_M {
                let name = values::name(stop).map_or("this stop".into(), |name| quoted(&name.to_string()));
                let fault = || {
                    stop.fault(format!("{name} is {off} m from the nearest road, where the route will pass"))
                };
                self.warnings.borrow_mut().add(fault);
            }
        }
        let mut line: Vec<Point> = Vec::new();
        for from in 0..stops.len() - usize::from(!looped) {
            let to = (from + 1) % stops.len();
            let Some(way) = self.way(roads, node, points[from], points[to])? else {
                let [a, b] = [from, to].map(|stop| match values::name(&stops[stop]) {
                    Ok(name) => name.quoted(),
                    Err(_) => format!("{:?}", points[stop].metres()),
                });
                let help = match roads.parts() {
                    1 => "one-way roads forbid it".into(),
                    parts => format!(
                        "roads join only where they share a point, and these are in {parts} separate parts"
                    ),
                };
                return Err(stops[to].fault(format!("no road leads from {a} to {b}")).help(help));
            };
            line.extend(&way[usize::from(!line.is_empty())..]);
        }
        if looped && line.len() > 1 {
            line.pop();
        }
        Ok(line)
    }

    fn way(&self, roads: &RoadNetwork, node: &Node, from: Point, to: Point) -> Read<Way> {
        let (mut ways, total) = (self.atlas.ways.borrow_mut(), &self.atlas.via_points);
        let (key, most) = ([from.mm(), to.mm()], limits::VIA_WORK / roads.points().max(1) as u64);
        if !ways.contains_key(&key) && ways.len() as u64 >= most {
            return Err(node.fault(format!("this map allows {most} different pairs of stops")));
        }
        let too_long =
            || node.fault(format!("the ways by road have over {} points in all", limits::VIA_POINTS));
        if total.get() > limits::VIA_POINTS {
            return Err(too_long());
        }
        let way = ways.entry(key).or_insert_with(|| roads.shortest(from, to).map(Rc::from)).clone();
        total.set(total.get() + way.as_ref().map_or(0, |way| way.len()));
        if total.get() > limits::VIA_POINTS { Err(too_long()) } else { Ok(way) }
    }
}
