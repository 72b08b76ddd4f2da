//! Draws the fields of an event's registers, from the highest bit down.

use libpfm::Encoding;
use serde_json::{Value, json};

use crate::output::{Page, hex};

const LINE: usize = 80;
/// A wider field is shown in hexadecimal.
const WIDEST_BINARY: u32 = 12;

/// Neighbouring bits of one field, or of none.
struct Run<'a> {
    name: Option<&'a str>,
    high: u32,
    low: u32,
    value: u64,
}

impl Run<'_> {
    /// The bits' numbers, the name and the value, each as wide as the widest.
    fn cells(&self) -> [String; 3] {
        let width = self.high - self.low + 1;
        let cells = [
            if width == 1 { self.low.to_string() } else { format!("{}-{}", self.high, self.low) },
            self.name.unwrap_or("-").to_owned(),
            if width > WIDEST_BINARY { hex(self.value) } else { format!("{:01$b}", self.value, width as usize) },
        ];
        let widest = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        cells.map(|cell| format!(" {cell:^widest$} "))
    }
}

/// Up to the highest bit that is set or belongs to a field. Empty if no field is known.
fn runs<'a>(encoding: &Encoding<'a>, code: usize) -> Vec<Run<'a>> {
    let value = encoding.codes()[code];
    let mut fields = encoding.register_fields();
    fields.retain(|field| field.code == code);
    if fields.is_empty() {
        return Vec::new();
    }
    let used = fields.iter().fold(value, |used, field| used | field.bits);
    let mut runs: Vec<Run> = Vec::new();
    for bit in (0..u64::BITS - used.leading_zeros()).rev() {
        let name = fields.iter().find(|field| field.bits >> bit & 1 == 1).map(|field| field.name);
        match runs.last_mut().filter(|run| run.name == name) {
            Some(run) => (run.low, run.value) = (bit, run.value << 1 | value >> bit & 1),
            None => runs.push(Run { name, high: bit, low: bit, value: value >> bit & 1 }),
        }
    }
    runs
}

pub fn draw(page: &mut Page, text: &str, encoding: &Encoding) {
    // The kernel's own events have a number, but no register.
    if encoding.register_fields().is_empty() {
        return;
    }
    for (code, value) in encoding.codes().iter().enumerate() {
        let ordinal = if code == 0 { String::new() } else { format!(" {}", code + 1) };
        page.heading(format_args!("Register{ordinal} for {text}: {value:#x}"));
        let mut rows: Vec<Vec<[String; 3]>> = Vec::new();
        let mut room = 0;
        // Filled from bit 0, so that the last row is the one with the event's number.
        for cells in runs(encoding, code).iter().rev().map(Run::cells) {
            let width = cells[0].len() + 1;
            if width > room {
                rows.insert(0, Vec::new());
                room = LINE - "  |".len();
            }
            room = room.saturating_sub(width);
            rows[0].insert(0, cells);
        }
        for row in rows {
            let line = |at: usize, between: &str| row.iter().map(|cells| &*cells[at]).collect::<Vec<_>>().join(between);
            let border = row.iter().map(|cells| "-".repeat(cells[0].len())).collect::<Vec<_>>().join("+");
            page.line(format!("   {}", line(0, " ")).trim_end());
            page.line(format_args!("  +{border}+"));
            page.line(format_args!("  |{}|", line(1, "|")));
            page.line(format_args!("  |{}|", line(2, "|")));
            page.line(format_args!("  +{border}+"));
        }
    }
}

pub fn to_json(text: &str, encoding: &Encoding) -> Value {
    let field = |run: &Run| json!({"name": run.name, "high": run.high, "low": run.low, "value": hex(run.value)});
    let register = |(code, value): (usize, &u64)| json!({"value": hex(*value), "fields": runs(encoding, code).iter().map(field).collect::<Vec<_>>()});
    json!({"event": text, "registers": encoding.codes().iter().enumerate().map(register).collect::<Vec<_>>()})
}
