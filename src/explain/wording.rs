//! How a sentence quotes a string and lists names.

const MOST_CHOICES: usize = 8;
/// How much of the user's string a sentence repeats.
const LONGEST_QUOTE: usize = 120;

pub(super) fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_CHOICES).map(AsRef::as_ref).collect();
    let more =
        if names.len() > MOST_CHOICES { format!(" and {} more", names.len() - MOST_CHOICES) } else { String::new() };
    shown.join(", ") + &more
}

pub(super) fn quoted(bytes: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_QUOTE)]);
    let escaped: String =
        shown.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect();
    format!("`{escaped}{}`", if bytes.len() > LONGEST_QUOTE { "..." } else { "" })
}
