//! A table in one cell of a CSV file, as in `rifleman=8, truck=2`.

use crate::document::{Entry, Node, Value};

/// Pairs have `=` or `:` within them, and a comma, a semicolon, `+`, `|` or a new line between them. A count may stand
/// before its name instead, as in `8 rifleman + 2x truck`. Anything else is `None`, and so is a key that comes twice.
pub(super) fn table(cell: &str, at: usize) -> Option<Value<'static>> {
    let bare = cell.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(cell);
    let (mut entries, mut keys) = (Vec::new(), std::collections::HashSet::new());
    for pair in bare.split([',', ';', '+', '|', '\n']).map(str::trim).filter(|pair| !pair.is_empty()) {
        let counted = || {
            let (count, name) = pair.split_once(' ')?;
            let (count, name) = (count.trim_end_matches(['x', '×']), name.trim_start());
            count
                .parse::<u32>()
                .ok()
                .map(|_| (name.strip_prefix("x ").or(name.strip_prefix("× ")).unwrap_or(name), count))
        };
        let (key, value) = pair.split_once('=').or_else(|| pair.split_once(':')).or_else(counted)?;
        let [key, text] = [key, value].map(|it| it.trim().trim_matches('"').to_owned());
        let number = || text.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Number);
        let value = text
            .parse()
            .ok()
            .map(Value::Whole)
            .or_else(number)
            .unwrap_or_else(|| Value::Text(text.clone().into()));
        keys.insert(key.clone()).then_some(())?;
        entries.push(Entry { at, key: key.into(), node: Node { at, value } });
    }
    Some(Value::Table(entries))
}
