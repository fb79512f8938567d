//! Keeping typed text from becoming a formula.

/// A spreadsheet works out whatever starts with one of these.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Puts an apostrophe before anything that could start a formula. Where the list separator is a
/// semicolon, a spreadsheet begins a new cell after each, whatever the quotes say.
pub fn inert(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let parts = text.split(';').map(|part| {
        let start = part.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '"');
        if start.starts_with(FORMULA_STARTS) { format!("'{part}") } else { part.to_owned() }
    });
    Vec::from_iter(parts).join(";")
}
