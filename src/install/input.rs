//! Files that people bring: scripts and rule files, as any editor saves them.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use boxman_engine::rules::Rules;

const MOST_BYTES: u64 = 64 << 20;

/// Reads a text file, or standard input for `-`, with every line ending made `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        io::stdin().take(MOST_BYTES + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
    };
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(length as u64 <= MOST_BYTES, "{} is over 64 MiB", path.display());

    let text = decode(&bytes);
    ensure!(!text.contains('\0'), "{} is not a text file; save it as UTF-8", path.display());
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// A byte that is not UTF-8 becomes U+FFFD: harmless in a comment, and an error anywhere else.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

/// A built-in game, or a rule file. A relative path is tried beside `script` first.
pub fn load_rules(name: &str, script: Option<&Path>) -> Result<Rules> {
    if let Some(rules) = Rules::built_in(name) {
        return Ok(rules);
    }
    let beside = script.and_then(Path::parent).map(|folder| folder.join(name));
    let Some(path) = beside.into_iter().chain([name.into()]).find(|path| path.exists()) else {
        let names: Vec<_> = Rules::built_in_names().collect();
        bail!("{name:?} is neither a rule file nor a built-in game ({})", names.join(", "));
    };
    let text = read_text(&path)?;
    Rules::parse(&text).map_err(|error| wrong_line(&path, &text, error.line, error.message))
}

/// An error in a TOML file. A parser's own words would not point to what a word processor put there.
pub fn wrong_line(path: &Path, text: &str, line: usize, why: impl Display) -> anyhow::Error {
    let typed = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let hint = typed.chars().take_while(|&mark| mark != '#').find_map(|mark| match mark {
        '‘' | '’' | '“' | '”' | '„' => {
            Some("; this line has curly quotes, so type straight ones")
        }
        '‐'..='—' | '−' => Some("; this line has a long dash, so type a hyphen"),
        '\u{a0}' | '\u{2000}'..='\u{200f}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => {
            Some("; this line has a no-break or invisible space, so type it again")
        }
        '\\' => Some("; put text that has a backslash in 'single quotes'"),
        _ => None,
    });
    anyhow!("{}:{line}: {why}{}", path.display(), hint.unwrap_or_default())
}
