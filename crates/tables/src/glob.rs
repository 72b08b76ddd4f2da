//! Shell-style patterns: `*`, `?` and classes such as `[1-9a-e]`.

pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.as_bytes(), text.as_bytes());
    // Only the last star is ever retried, which keeps the time quadratic at worst.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            pattern = rest;
            retry = Some((rest, text));
        } else if pattern.is_empty() && text.is_empty() {
            return true;
        } else if let Some(rest) = text.first().and_then(|&byte| step(pattern, byte)) {
            (pattern, text) = (rest, &text[1..]);
        } else if let Some((after_star, [_, later @ ..])) = retry {
            (pattern, text) = (after_star, later);
            retry = Some((after_star, later));
        } else {
            return false;
        }
    }
}

/// Whether it may match anything but itself.
pub fn has_wildcards(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

/// The rest of the pattern, if its first element accepts `byte`.
fn step(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    match pattern {
        [b'[', rest @ ..] => {
            let end = rest.iter().position(|&c| c == b']')?;
            let class = &rest[..end];
            let in_range = class.windows(3).any(|w| w[1] == b'-' && (w[0]..=w[2]).contains(&byte));
            (in_range || (byte != b'-' && class.contains(&byte))).then_some(&rest[end + 1..])
        }
        [first, rest @ ..] => (*first == b'?' || *first == byte).then_some(rest),
        [] => None,
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn stars_and_classes_match_the_whole_text() {
        assert!(matches("*MIPS?74K*", "MIPS 74Kc V4.0"));
        assert!(matches("0x8000000000000[1-9a-e]07", "0x8000000000000b07"));
        assert!(!matches("0x8000000000000[1-9a-e]07", "0x8000000000000007"));
        assert!(!matches("0x[78ac]?*", "0x7"));
        assert!(!matches("ultra3", "ultra3+"));
        assert!(!matches("[a", "a"));
    }
}
