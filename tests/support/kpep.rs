//! Made-up kpep databases, in the structure of macOS's.

use serde_json::{Value, json};

/// It has the name of the M1's database.
pub fn apple() -> Value {
    json!({"name": "a14", "version": [1, 0], "internal": false, "system": {"cpu": {
        "architecture": "arm64", "fixed_counters": 3, "config_counters": 0x3fc, "power_counters": 0xe0,
        "aliases": {"Cycles": "FIXED_CYCLES"},
        "events": {
            "FIXED_CYCLES": {"fixed_counter": 0, "counters_mask": 1},
            "ONE": {"number": 0x5a3, "description": "Things of one kind", "errata": "none"},
            "INST_BRANCH": {"number": 0x77, "counters_mask": 0x40},
        },
    }}})
}

/// It has the name of Haswell's database.
pub fn intel() -> Value {
    json!({"name": "haswell", "system": {"cpu": {
        "architecture": "x86_64", "fixed_counters": 7, "config_counters": 0x78,
        "aliases": {"ONE": "RETIRED.ANY"},
        "events": {
            "RETIRED.ANY": {"fixed_counter": 0, "counters_mask": 1, "fallback": "RETIRED.ANY_P"},
            "RETIRED.ANY_P": {"number": 0xc0, "umask": 0, "other": 0x53},
            "REFERENCE": {"fixed_counter": 2, "counters_mask": 4, "umask": 3, "other": 0x53},
            "TWO.B": {"number": 0x48, "umask": 1, "other": 0x2d7, "counters_mask": 0x20},
            "TWO.USER": {"number": 0x5c, "umask": 2, "other": 0x51},
            "TWO.BOTH_THREADS": {"number": 0x3c, "umask": 1, "other": 0x73},
        },
    }}})
}

pub fn xml(database: &Value) -> String {
    fn element(value: &Value) -> String {
        let member = |(key, value): (&String, &Value)| format!("<key>{key}</key>{}\n", element(value));
        match value {
            Value::Object(members) => format!("<dict>\n{}</dict>", String::from_iter(members.iter().map(member))),
            Value::Array(items) => format!("<array>{}</array>", String::from_iter(items.iter().map(element))),
            Value::String(text) => format!("<string>{text}</string>"),
            Value::Number(number) => format!("<integer>{number}</integer>"),
            other => format!("<{other}/>"),
        }
    }
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\">\n{}\n</plist>\n", element(database))
}
