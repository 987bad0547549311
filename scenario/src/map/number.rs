//! Numbers as people and spreadsheets write them.

/// The mark between the whole part and the fraction. The other one then groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    /// The same under either mark: `1234`.
    Plain(f64),
    /// Possible under one mark only, which shows what the file uses: `1234,5`.
    Shows(Decimal, f64),
    /// A different number under each: `1,234`.
    Either { point: f64, comma: f64 },
}

pub(super) fn read(text: &str) -> Option<Reading> {
    match (parse(text, Decimal::Point), parse(text, Decimal::Comma)) {
        (Some(point), Some(comma)) if point == comma => Some(Reading::Plain(point)),
        (Some(point), Some(comma)) => Some(Reading::Either { point, comma }),
        (Some(point), None) => Some(Reading::Shows(Decimal::Point, point)),
        (None, comma) => comma.map(|comma| Reading::Shows(Decimal::Comma, comma)),
    }
}

pub(super) fn metres(text: &str) -> Option<Reading> {
    read(text.strip_suffix('m').unwrap_or(text).trim_end())
}

/// Decimal degrees, with a sign or with one of the two `hemispheres`, of which the second is negative.
pub(super) fn degrees(text: &str, hemispheres: [char; 2]) -> Option<Reading> {
    let lettered = hemispheres.into_iter().zip([1.0, -1.0]).find_map(|(letter, sign)| {
        let either_case = [letter, letter.to_ascii_lowercase()];
        Some((text.strip_suffix(either_case).or_else(|| text.strip_prefix(either_case))?, sign))
    });
    let (text, sign) = lettered.unwrap_or((text, 1.0));
    // Degrees have no thousands, so either mark is a decimal one.
    let text = text.trim().trim_end_matches(['°', 'º']).trim_end().replace(',', ".");
    let value = parse(&text, Decimal::Point).filter(|&value| lettered.is_none() || value >= 0.0)?;
    Some(Reading::Plain(sign * value))
}

fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (sign, digits) = match text.strip_prefix(['-', '\u{2212}', '\u{2013}']) {
        Some(digits) => (-1.0, digits),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
        return None;
    }
    let (whole, fraction) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let mut groups = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']);
    let first = groups.next()?;
    let mut plain = String::from(first);
    for group in groups {
        if group.len() != 3 || !(1..=3).contains(&first.len()) || first.starts_with('0') {
            return None;
        }
        plain.push_str(group);
    }
    if fraction.contains(grouping) {
        return None;
    }
    plain.push_str(&fraction.replace(mark, "."));
    plain.parse().ok().filter(|value: &f64| value.is_finite()).map(|value| sign * value)
}

#[cfg(test)]
mod tests {
    use super::{Decimal::*, Reading::*, *};

    #[test]
    fn each_spelling_has_its_reading() {
        assert_eq!(read("-1 234"), Some(Plain(-1234.0)));
        assert_eq!(read("1,234"), Some(Either { point: 1234.0, comma: 1.234 }));
        assert_eq!(read("0,234"), Some(Shows(Comma, 0.234)));
        assert_eq!(read("1234,567"), Some(Shows(Comma, 1234.567)));
        assert_eq!(read("1.234,5"), Some(Shows(Comma, 1234.5)));
        assert_eq!(read("1,234,567"), Some(Shows(Point, 1_234_567.0)));
        assert_eq!(read("\u{2212}1,5E+03"), Some(Shows(Comma, -1500.0)));
        assert_eq!(metres("12.5 m"), Some(Shows(Point, 12.5)));
        assert_eq!(degrees("4,687° W", ['E', 'W']), Some(Plain(-4.687)));
    }

    #[test]
    fn what_is_not_a_finite_number_has_no_reading() {
        for text in ["", "-", ".", "NaN", "inf", "--1", "1e999", "1,2,3", "12 34", "1.2.3", "12 km"] {
            assert_eq!(metres(text), None, "{text}");
        }
        for text in ["4.6 N", "-4.6 W", "42.506.939", "4°30'"] {
            assert_eq!(degrees(text, ['E', 'W']), None, "{text}");
        }
    }
}
