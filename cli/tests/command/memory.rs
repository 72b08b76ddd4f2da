//! Large files under a cap on the address space.

use std::fs;
use std::path::Path;
use std::process::Command;

const HOST: &str = r#"{"arch": "x86_64", "cpuid": {"vendor": "GenuineIntel", "family": 21, "model": 5}}"#;

#[test]
fn a_file_that_needs_too_much_memory_gives_a_message_and_no_abort() {
    let objects = format!("[{}{{}}]", r#"{"":0},"#.repeat(300_000));
    let rows: String = (0..600_000).map(|number| format!(" E{number} 1\n")).collect();
    for (file, content, status) in [
        ("acme/events.json", objects.clone(), 0),
        ("acme.pfm", format!("names acme\n{rows}"), 0),
        ("host.snapshot", format!(r#"{{"arch": "arm", "more": {objects}}}"#), 1),
    ] {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("memory");
        _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(folder.join("acme")).unwrap();
        fs::write(folder.join("mapfile.csv"), "GenuineIntel-21-5,v1,acme,core\n").unwrap();
        fs::write(folder.join("host.snapshot"), HOST).unwrap();
        fs::write(folder.join(file), content).unwrap();
        let output = Command::new("sh")
            .args(["-c", r#"ulimit -v 100000 && exec "$0" encode --host host.snapshot cs"#, env!("CARGO_BIN_EXE_pfm")])
            .env("LIBPFM_EVENT_PATH", &folder)
            .current_dir(&folder)
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(errors.contains(&format!("{file}: out of memory")), "{errors}");
        assert_eq!(output.status.code(), Some(status), "{errors}");
    }
}
