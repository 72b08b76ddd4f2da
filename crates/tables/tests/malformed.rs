//! A mistake in a table stops the build with its file and line.

use libpfm_tables::{Source, UnknownKeys, compile};

const PMU: &str = "pmu acme type=core encoder=plain table=t \"Acme\"\n  match\n";

fn error(text: &str) -> String {
    let mut source = Source::default();
    let parsed = source.parse("acme.pfm", &format!("{PMU}{text}"), UnknownKeys::Refuse);
    parsed.and_then(|()| compile(&source)).map(drop).expect_err(text).to_string()
}

#[test]
fn each_mistake_is_named_with_its_place() {
    for (text, expected) in [
        ("", "1: no table is named `t`"),
        ("format 2", "3: format 2 is newer"),
        ("tabel t", "3: unknown section `tabel`"),
        ("  match modle=5", "3: unknown condition `modle=5`"),
        ("  match model=9-5", "3: the range `9-5` runs backwards"),
        ("  match names=n\ntable t", "3: no name list is named `n`"),
        ("  match names=n\ntable t\nnames n like=n", "5: `n` is like itself"),
        ("table t\ntable t", "4: `t` is defined twice"),
        ("table t\n  A 0xZZ", "4: `0xZZ` is not a number"),
        ("table t\n  A", "4: expected a code"),
        ("table t\n  A:B 1", "4: `A:B` is not a valid name"),
        ("table t\n  A 1 pbes", "4: unexpected `pbes`"),
        ("table t\n  A 1 \"open", "4: the description lacks its closing quote"),
        ("table t\n  A 1\n  a 2", "5: the event `a` is already in this table"),
        ("table t\n  A 1 alias=B", "4: `A` is an alias of the unknown event `B`"),
        ("table t\n  A 1 modifiers=set:x", "4: no modifier is named `set:x`"),
        ("table t\n  :U 1", "4: a umask before any event"),
        ("table t\n  A 1\n    :U 1\n    :U 2", "6: the umask `A:U` is there twice"),
        ("table t\n  A 1\n    :U 1 group=8", "5: the umask `A:U` names a group above 7"),
    ] {
        let error = error(text);
        assert!(error.starts_with(&format!("acme.pfm:{expected}")), "{error}");
    }
}
