//! `pfm import` and `pfm generate`.

use std::fs;

use crate::run::{Outcome, command, pfm, scratch};

#[test]
fn import_writes_a_checkouts_names() {
    let folder = scratch("import");
    let events = r#"[{"EventName": "WIDGETS", "EventCode": "0x42", "BriefDescription": "Widgets that were made"}]"#;
    for (path, text) in
        [("arch/riscv/mapfile.csv", "0x1-0x2-0x3,v1,acme/one,core\n"), ("arch/riscv/acme/one/core.json", events)]
    {
        let path = folder.join("pmu-events").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let import = |checkout| Outcome::of(command("pfm").current_dir(&folder).args(["import", checkout]));
    import("pmu-events").fails(1, "--tables");
    fs::create_dir(folder.join("tables")).unwrap();
    import("missing").fails(1, "missing");
    assert!(import("pmu-events").succeeds().stdout.contains("tables/riscv/names/acme-one.pfm\n"));
    assert!(fs::read_to_string(folder.join("tables/riscv/names/acme-one.pfm")).unwrap().contains("WIDGETS 0x42"));
}

#[test]
fn generate_writes_pages_and_completions_for_what_is_not_hidden() {
    let share = scratch("generate");
    let written = pfm(&["generate", share.to_str().unwrap()]).succeeds().stdout;
    let read = |path: &str| fs::read_to_string(share.join(path)).unwrap();
    assert!(read("man/man1/pfm.1").contains("pfm\\-stat(1)"));
    assert!(read("man/man1/pfm.1").contains(".TH pfm 1 \"\" \"libpfm-rs "));
    assert!(read("man/man1/pfm-stat.1").contains("\\-\\-all\\-cpus"));
    for path in ["bash-completion/completions/pfm", "zsh/site-functions/_pfm", "fish/vendor_completions.d/pfm.fish"] {
        assert!(read(path).contains("all-cpus") && !read(path).contains("\"generate\""), "{path}");
    }
    assert!(!written.contains("pfm-generate"));
    pfm(&["generate", "/dev/null"]).fails(1, "/dev/null/man/man1/pfm.1");
}
