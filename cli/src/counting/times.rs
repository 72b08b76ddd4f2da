//! perf's events `duration_time`, `user_time` and `system_time`, which no counter counts.
//!
//! Each is opened as the kernel's dummy event, which keeps its place in its list, group and run. Its time is filled in later.

use std::time::Duration;

use libpfm_count::{Absence, Count};

const NAMES: [&str; 3] = ["duration_time", "user_time", "system_time"];
/// Starts the label of a dummy.
const MARK: &str = "tool.";

pub fn is_time(name: &str) -> bool {
    NAMES.contains(&name)
}

pub fn with_dummies(list: &str) -> String {
    let replace = |piece: &str| {
        let word = piece.trim_end_matches([',', '{', '}']);
        // perf adds `:u` to these too, for an ordinary user.
        let name = word.trim().to_ascii_lowercase();
        let name = name.strip_suffix(":u").unwrap_or(&name);
        let dummy = || format!("software/config=9,name={MARK}{name}/u{}", &piece[word.len()..]);
        if is_time(name) { dummy() } else { piece.to_owned() }
    };
    list.split_inclusive([',', '{', '}']).map(replace).collect()
}

/// `processor` are the user and system time, if they are known.
pub(super) fn fill_in(count: &mut Count, elapsed: Duration, processor: Option<[Duration; 2]>) {
    let Some(at) = count.name.strip_prefix(MARK).and_then(|name| NAMES.iter().position(|it| *it == name)) else {
        return;
    };
    let mut time = Count::default();
    (time.name, time.unit) = (NAMES[at].to_owned(), Some("ns".to_owned()));
    match if at == 0 { Some(elapsed) } else { processor.map(|times| times[at - 1]) } {
        _ if count.absence == Some(Absence::Elsewhere) => {
            time = time.absent(Absence::Elsewhere, "it is not counted here")
        }
        None => time = time.absent(Absence::NoTime, "it is known only of a counted command, once that has ended"),
        Some(length) => {
            time.raw = length.as_nanos() as u64;
            [time.value, time.estimate] = [Some(time.raw as f64); 2];
            [time.time_enabled, time.time_running] = [elapsed.as_nanos() as u64; 2];
        }
    }
    *count = time;
}
