//! Text and numbers as they are printed. Users' text never becomes a command or a formula.

use std::borrow::Cow;

/// Control characters, line separators, and the marks that reorder text on a screen.
fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with anything that a terminal would act on written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, |character| character.escape_default().to_string())
}

fn escaped(text: &str, escape: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { escape(c) } else { c.into() }).collect()
}

/// One CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn csv_field(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    let field = format!("{}{}", if is_formula { "'" } else { "" }, printable(text));
    if field.contains([',', ';', '"']) {
        format!("\"{}\"", field.replace('"', "\"\""))
    } else {
        field
    }
}

/// JSON on one line. Numbers that are not finite are null.
pub fn json(value: &serde_json::Value) -> String {
    escaped(&value.to_string(), |character| format!("\\u{:04x}", u32::from(character))).into_owned()
}

/// Seven digits, which is enough for `--lambda` to find it again.
pub fn lambda(value: f64) -> String {
    format!("{value:.6e}")
}

/// A number to so many significant digits, with an exponent only where it is needed.
pub fn significant(value: f64, digits: usize) -> String {
    let decade = if value == 0.0 { 0.0 } else { value.abs().log10().floor() };
    if (-3.0..digits as f64).contains(&decade) {
        format!("{value:.*}", (digits as f64 - 1.0 - decade) as usize)
    } else {
        format!("{value:.*e}", digits - 1)
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// `1 feature`, `2 features`, `3 classes`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
