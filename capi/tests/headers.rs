//! Generates the C headers with cbindgen, and fails if those in `include/` differ. `make headers` updates them.

use std::path::Path;
use std::{env, fs};

struct Header {
    name: &'static str,
    /// The modules whose public items the header declares.
    sources: &'static [&'static str],
    guard: &'static str,
    includes: &'static [&'static str],
    /// What cbindgen cannot express.
    macros: &'static str,
    /// libpfm4's types have no tags.
    style: cbindgen::Style,
}

impl Header {
    fn generate(&self, root: &Path) -> String {
        let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
        config.include_guard = Some(self.guard.into());
        config.sys_includes = self.includes.iter().map(|&name| name.into()).collect();
        config.after_includes = Some(format!("\n{}", self.macros.trim_end()));
        config.style = self.style;
        let builder = cbindgen::Builder::new().with_config(config);
        let bindings = self.sources.iter().fold(builder, |builder, path| builder.with_src(root.join(path))).generate();
        let mut text = Vec::new();
        bindings.unwrap().write(&mut text);
        String::from_utf8(text).unwrap()
    }

    fn check(&self) {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let path = root.join("include/perfmon").join(self.name);
        let generated = self.generate(root);
        if env::var_os("PFM_UPDATE_HEADERS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(fs::read_to_string(&path).unwrap() == generated, "{} is stale: run `make headers`", self.name);
    }
}

#[test]
fn pfmlib_h_is_current() {
    Header {
        name: "pfmlib.h",
        sources: &["capi/src/abi/mod.rs", "capi/src/classic/mod.rs"],
        guard: "__PFMLIB_H__",
        includes: &["inttypes.h", "stdio.h", "sys/types.h"],
        macros: include_str!("../src/abi/macros.h"),
        style: cbindgen::Style::Type,
    }
    .check();
}

#[test]
fn pfmlib_perf_event_h_is_current() {
    Header {
        name: "pfmlib_perf_event.h",
        sources: &["capi/src/perf_event.rs"],
        guard: "__PFMLIB_PERF_EVENTS_H__",
        includes: &["perfmon/perf_event.h", "perfmon/pfmlib.h"],
        macros: "#define PFM_PERF_ENCODE_ABI0 PFM_SIZE_BY_MODEL(40, 28)",
        style: cbindgen::Style::Type,
    }
    .check();
}

#[test]
fn pfmlib_ext_h_is_current() {
    Header {
        name: "pfmlib_ext.h",
        sources: &["capi/src/ext/mod.rs"],
        guard: "__PFMLIB_EXT_H__",
        includes: &["perfmon/pfmlib_perf_event.h"],
        macros: "/* Each structure's size in the first release, which never changes. A size of 0 means this one. */\n\
                 #define PFM_FULL_EVENT_ABI0 PFM_SIZE_BY_MODEL(272, 268)\n\
                 #define PFM_METRIC_INFO_ABI0 PFM_SIZE_BY_MODEL(64, 36)\n\
                 /* The least size of a pfm_check_t from any release of the library. */\n\
                 #define PFM_CHECK_ABI0 PFM_SIZE_BY_MODEL(88, 56)\n\
                 /* Likewise for the parts of a plan. */\n\
                 #define PFM_PLAN_ABI0 PFM_SIZE_BY_MODEL(64, 44)\n\
                 #define PFM_PLAN_RUN_ABI0 PFM_SIZE_BY_MODEL(32, 20)\n\
                 #define PFM_PLAN_COUNTER_ABI0 PFM_SIZE_BY_MODEL(88, 56)\n\
                 #define PFM_PLAN_EVENT_ABI0 PFM_SIZE_BY_MODEL(64, 36)\n\
                 #define PFM_PLAN_METRIC_ABI0 PFM_SIZE_BY_MODEL(56, 32)\n\
                 /* And for what was counted. */\n\
                 #define PFM_COUNT_ABI0 PFM_SIZE_BY_MODEL(96, 76)\n\
                 #define PFM_REGION_ABI0 PFM_SIZE_BY_MODEL(80, 56)",
        style: cbindgen::Style::Both,
    }
    .check();
}
