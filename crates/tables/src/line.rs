//! One line of a table file: words, `key=value` options and a closing quoted text.

use std::ops::RangeInclusive;

use bitflags::Flags;

/// Decimal, or hexadecimal after `0x` in either case.
pub fn parse_number(text: &str) -> Option<u64> {
    let (digits, radix) = match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

pub fn number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let value = parse_number(text).ok_or_else(|| format!("`{text}` is not a number"))?;
    T::try_from(value).map_err(|_| format!("`{text}` is too large"))
}

/// `5` or `5-9`.
pub fn range<T: TryFrom<u64> + PartialOrd>(text: &str) -> Result<RangeInclusive<T>, String> {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    let range = number(low)?..=number(high)?;
    if range.is_empty() { Err(format!("the range `{text}` runs backwards")) } else { Ok(range) }
}

/// The parts of a line. Each is removed as it is asked for, so that what remains is unknown.
pub struct Line<'a> {
    words: Vec<&'a str>,
    pub text: Option<String>,
}

impl<'a> Line<'a> {
    pub fn split(line: &'a str) -> Result<Self, String> {
        let (head, quoted) = match line.split_once('"') {
            Some((head, quoted)) => (head, Some(quoted)),
            None => (line, None),
        };
        let all = head.split_ascii_whitespace();
        let words: Vec<_> = all.clone().take_while(|word| !word.starts_with('#')).collect();
        let is_commented = words.len() < all.count();
        let text = quoted.filter(|_| !is_commented).map(unquote).transpose()?;
        Ok(Self { words, text })
    }

    pub fn is_blank(&self) -> bool {
        self.words.is_empty() && self.text.is_none()
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str, String> {
        match self.words.first() {
            Some(word) if !word.contains('=') => Ok(self.words.remove(0)),
            _ => Err(format!("expected {what}")),
        }
    }

    /// The words up to the first option.
    pub fn words(&mut self) -> impl Iterator<Item = &'a str> {
        let count = self.words.iter().take_while(|word| !word.contains('=')).count();
        self.words.drain(..count)
    }

    pub fn option(&mut self, key: &str) -> Option<&'a str> {
        let value_of = |word: &'a str| word.strip_prefix(key)?.strip_prefix('=');
        let at = self.words.iter().position(|word| value_of(word).is_some())?;
        value_of(self.words.remove(at))
    }

    pub fn string(&mut self, key: &str) -> Option<String> {
        self.option(key).map(str::to_owned)
    }

    pub fn number<T: TryFrom<u64>>(&mut self, key: &str) -> Result<Option<T>, String> {
        self.option(key).map(number).transpose()
    }

    pub fn list(&mut self, key: &str) -> Vec<String> {
        self.option(key).map_or_else(Vec::new, |list| list.split(',').map(str::to_owned).collect())
    }

    pub fn keyword<T>(&mut self, key: &str, from_word: fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        self.option(key).map(|word| from_word(word).ok_or_else(|| format!("unknown {key} `{word}`"))).transpose()
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.words.extract_if(.., |word| word.eq_ignore_ascii_case(name)).count() > 0
    }

    pub fn flags<F: Flags>(&mut self) -> F {
        let mut flags = F::empty();
        self.words.retain(|word| flag_named(word).map(|flag| flags.insert(flag)).is_none());
        flags
    }

    pub fn required_text(&mut self) -> Result<String, String> {
        self.text.take().ok_or_else(|| "expected a description in double quotes".to_owned())
    }

    pub fn rest(&mut self) -> Vec<&'a str> {
        std::mem::take(&mut self.words)
    }
}

pub fn flag_named<F: Flags>(word: &str) -> Option<F> {
    F::FLAGS
        .iter()
        .find(|flag| flag.name().eq_ignore_ascii_case(word))
        .map(|flag| F::from_bits_retain(flag.value().bits()))
}

/// Reads up to the closing quote. A backslash makes the next character literal.
fn unquote(quoted: &str) -> Result<String, String> {
    let mut text = String::new();
    let mut chars = quoted.chars();
    loop {
        match chars.next() {
            Some('"') => break,
            Some('\\') => text.extend(chars.next()),
            Some(c) => text.push(c),
            None => return Err("the description lacks its closing quote".to_owned()),
        }
    }
    let after = chars.as_str().trim();
    if !after.is_empty() && !after.starts_with('#') {
        return Err(format!("`{after}` follows the description"));
    }
    if text.trim().is_empty() { Err("the description is empty".to_owned()) } else { Ok(text) }
}
