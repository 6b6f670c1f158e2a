//! Names that are safe in a file's name, or as a key, and stay distinct.

use std::collections::HashSet;

use unicode_normalization::char::is_combining_mark;

use crate::log::key;

/// Leaves room for a number, an extension and the folder within Windows' 260 characters.
const LONGEST_BYTES: usize = 64;

/// Gives out names of which no two are alike, even where letter case does not count.
pub(super) struct SafeNames(HashSet<String>);

impl SafeNames {
    pub(super) fn avoiding(reserved: &[&str]) -> Self {
        Self(reserved.iter().map(|name| key(name)).collect())
    }

    /// The name in letters, digits, spaces, `-` and `_`, with a number after it if that is taken.
    pub(super) fn add(&mut self, name: &str) -> String {
        let safe = |(at, c): (usize, char)| match c {
            '-' | ' ' if at > 0 => c,
            _ if c.is_alphanumeric() || is_combining_mark(c) => c,
            _ => '_',
        };
        let whole: String = name.char_indices().map(safe).collect();
        let mut stem = whole[..whole.floor_char_boundary(LONGEST_BYTES)].trim_end().to_owned();
        if is_device(&stem.to_lowercase()) {
            stem.push('_');
        }
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.0.insert(key(&name)) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// Whether Windows keeps the name for a device, whatever follows the dot.
fn is_device(name: &str) -> bool {
    let port = name.strip_suffix(char::is_numeric);
    matches!(name, "con" | "prn" | "aux" | "nul") || matches!(port, Some("com" | "lpt"))
}
