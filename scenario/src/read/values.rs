//! The forms that one value may take.

use std::fmt::Display;

use farfield_core::{Goods, Mechanics, Millimetres, Name, Point, Settings, Span, Speed, Stance, Tick};

use crate::{
    diagnostic::{Fault, nearest, quoted, similar},
    document::{Entry, Node, Value},
};

pub(super) type Read<T> = Result<T, Fault>;

pub(super) fn flag(node: &Node) -> Read<bool> {
    match node.value {
        Value::Flag(flag) => Ok(flag),
        _ => Err(node.expected("true or false")),
    }
}

pub(super) fn text<'n>(node: &'n Node) -> Read<&'n str> {
    match &node.value {
        Value::Text(text) => Ok(text),
        _ => Err(node.expected("text in quotes")),
    }
}

pub(super) fn list<'n, 'a>(node: &'n Node<'a>) -> Read<&'n [Node<'a>]> {
    match &node.value {
        Value::List(items) => Ok(items),
        _ => Err(node.expected("a list")),
    }
}

pub(super) fn table<'n, 'a>(node: &'n Node<'a>) -> Read<&'n [Entry<'a>]> {
    match &node.value {
        Value::Table(entries) => Ok(entries),
        _ => Err(node.expected("a table")),
    }
}

/// Many writers of JSON cannot tell 4 from 4.0, so both are whole while a float holds them exactly.
fn exact(node: &Node) -> Option<i128> {
    match node.value {
        Value::Whole(number) => Some(number),
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => Some(number as i128),
        _ => None,
    }
}

pub(super) fn whole<T>(node: &Node, least: T, most: T) -> Read<T>
where
    T: TryFrom<i128> + PartialOrd + Display,
{
    let number = exact(node).and_then(|number| T::try_from(number).ok());
    number
        .filter(|number| least <= *number && *number <= most)
        .ok_or_else(|| node.expected(&format!("a whole number from {least} to {most}")))
}

pub(super) fn count(node: &Node) -> Read<u32> {
    whole(node, 0, u32::MAX)
}

pub(super) fn importance(node: &Node) -> Read<i32> {
    whole(node, i32::MIN, i32::MAX)
}

/// JSON may give a seed as a string, which keeps all its digits.
pub(super) fn seed(node: &Node) -> Read<u64> {
    text(node).ok().and_then(|digits| digits.parse().ok()).map_or_else(|| whole(node, 0, u64::MAX), Ok)
}

pub(super) fn number(node: &Node, unit: &str, least: f64, most: f64) -> Read<f64> {
    let number = match node.value {
        Value::Whole(number) => number as f64,
        Value::Number(number) => number,
        _ => f64::NAN,
    };
    match (least..=most).contains(&number) {
        true => Ok(number),
        false => Err(node.expected(&format!("{unit} from {least} to {most}"))),
    }
}

pub(super) fn metres(node: &Node) -> Read<f64> {
    number(node, "metres", 0.0, Millimetres::MAX.metres())
}

pub(super) fn speed(node: &Node) -> Read<f64> {
    number(node, "metres a second", 0.0, Speed::MAX.metres_per_second())
}

pub(super) fn degrees(node: &Node) -> Read<f64> {
    number(node, "degrees", -1e6, 1e6)
}

pub(super) fn coordinate(node: &Node) -> Read<f64> {
    let limit = Point::LIMIT_MM as f64 / 1000.0;
    number(node, "a coordinate in metres", -limit, limit)
}

pub(super) fn coordinates(node: &Node) -> Read<Point> {
    match (&node.value, list(node)) {
        (&Value::Position(at), _) => Ok(at.into()),
        (_, Ok([x, z])) => Ok([coordinate(x)?, coordinate(z)?].into()),
        (_, Ok([x, y, z])) => Ok([coordinate(x)?, coordinate(y)?, coordinate(z)?].into()),
        _ => Err(node.expected("a position: [x, z], [x, y, z] or a name")),
    }
}

pub(super) fn span(node: &Node) -> Read<Span> {
    match &node.value {
        Value::Text(time) => time.parse().map_err(|error| node.fault(format!("{}: {error}", quoted(time)))),
        Value::Whole(_) | Value::Number(_) => Err(node
            .expected("a time with a unit")
            .help("write it as in \"250ms\", \"30s\", \"1h30m\" or \"7d\"")),
        _ => Err(node.expected("a time such as \"30s\"")),
    }
}

pub(super) fn tick(node: &Node) -> Read<Tick> {
    span(node).map(|span| Tick(span.0))
}

pub(super) fn name_from(text: &str, at: usize) -> Read<Name> {
    let name = Name::from(text);
    name.check().map_err(|refusal| Fault::new(at, format!("{:.300}", refusal.message())))?;
    Ok(name)
}

pub(super) fn name(node: &Node) -> Read<Name> {
    match (&node.value, exact(node)) {
        (Value::Text(text), _) => name_from(text, node.at),
        (_, Some(number @ 0..)) => name_from(&number.to_string(), node.at),
        _ => Err(node.expected("a name or a whole number from 0")),
    }
}

pub(super) fn names(node: &Node) -> Read<Vec<Name>> {
    list(node).map_or_else(|_| Ok(vec![name(node)?]), |items| items.iter().map(name).collect())
}

/// Text that is not an id, such as a pin's owner. A number stands for its digits.
pub(super) fn label(node: &Node) -> Read<String> {
    exact(node).map_or_else(|| text(node).map(String::from), |number| Ok(number.to_string()))
}

/// A name, or `false` for none.
pub(super) fn name_or_none(node: &Node) -> Read<Option<Name>> {
    if matches!(node.value, Value::Flag(false)) { Ok(None) } else { name(node).map(Some) }
}

pub(super) fn amounts(node: &Node) -> Read<Vec<(Name, u64)>> {
    let amount =
        |entry: &Entry| Ok((name_from(&entry.key, entry.at)?, whole(&entry.node, 0, Goods::MAX_UNITS)?));
    table(node).map_err(|fault| fault.help("write it as in { grain = 30 }"))?.iter().map(amount).collect()
}

pub(super) fn one_of<T: Copy>(node: &Node, choices: &[(&str, T)]) -> Read<T> {
    let (asked, words) = (text(node)?, || choices.iter().map(|choice| choice.0));
    choices.iter().find(|choice| choice.0 == asked).map(|choice| choice.1).ok_or_else(|| {
        let all = words().collect::<Vec<_>>().join(", ");
        node.fault(format!("{} is not one of {all}", quoted(asked))).suggest(similar(asked, words()))
    })
}

pub(super) fn stance(node: &Node) -> Read<Stance> {
    use Stance::{Alliance, Neutral, Truce, War};
    one_of(node, &[("neutral", Neutral), ("war", War), ("truce", Truce), ("alliance", Alliance)])
}

pub(super) fn unknown_key<'k>(entry: &Entry, known: impl IntoIterator<Item = &'k str>) -> Fault {
    let fault = Fault::new(entry.at, format!("unknown key {}", quoted(&entry.key)));
    match nearest(&entry.key, known) {
        Some((key, false)) => fault.help(format!("the nearest known key is {key:?}")),
        close => fault.suggest(close.map(|(key, _)| key)),
    }
}

/// One entry of a table of settings. Each value is given one spelling, so TOML and JSON agree.
pub(super) fn setting(mechanics: &Mechanics, entry: &Entry) -> Read<(String, String)> {
    let Some(setting) = mechanics.find_setting(&entry.key) else {
        return Err(unknown_key(entry, mechanics.settings().map(|setting| setting.key())).within("settings"));
    };
    let written = match &entry.node.value {
        Value::Flag(flag) => flag.to_string(),
        Value::Whole(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => text.to_string(),
        _ => return Err(entry.node.expected("a number, a time or a flag").within(setting.key())),
    };
    let value = setting.parse(&written).map_err(|refusal| entry.node.fault(refusal.message()))?;
    Ok((entry.key.to_string(), setting.format(value)))
}

/// Adds a setting written as `KEY=VALUE`, or says what is wrong with it.
///
/// ```
/// use farfield_core::{Mechanics, Settings};
/// use farfield_scenario::parse_setting;
///
/// let settings = parse_setting(&Mechanics::standard(), Settings::default(), "dwell=90s")?;
/// assert_eq!(settings.get("dwell"), Some("1m30s"));
/// # Ok::<(), farfield_core::Refusal>(())
/// ```
pub fn parse_setting(
    mechanics: &Mechanics,
    settings: Settings,
    pair: &str,
) -> Result<Settings, farfield_core::Refusal> {
    use farfield_core::Refusal;
    let (key, value) = pair
        .split_once('=')
        .ok_or_else(|| Refusal::malformed(format_args!("{} is not KEY=VALUE", quoted(pair))))?;
    let setting = mechanics.find_setting(key.trim()).ok_or_else(|| {
        let near = nearest(key, mechanics.settings().map(|setting| setting.key())).unwrap_or_default().0;
        Refusal::malformed(format_args!("unknown setting {}; the nearest is {near:?}", quoted(key)))
    })?;
    Ok(settings.set(key.trim(), setting.format(setting.parse(value.trim().trim_matches('"'))?)))
}
