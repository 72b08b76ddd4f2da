//! The headers, as clients compile them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use compat_tests::{Program, compiler, root, scratch, succeed};

const OURS: &str = "perfmon/perf_event.h";
const KERNELS: &str = "linux/perf_event.h";

fn source(headers: &[&str], code: &str) -> std::path::PathBuf {
    let path = scratch("source").join("source.c");
    fs::write(&path, String::from_iter(headers.iter().map(|name| format!("#include <{name}>\n"))) + code).unwrap();
    path
}

fn check_syntax(source: &Path, flags: &[&str]) {
    succeed(compiler().args(["-fsyntax-only", "-I../../include"]).args(flags).arg(source));
}

fn check_every_order(flags: &[&str]) {
    let uses_both = "int f(perf_event_attr_t *a) { __u64 flags = PERF_RECORD_MISC_USER | PERF_EVENT_MISC_USER;\n\
        struct perf_event_mmap_page page; page.cap_user_rdpmc = 0;\n\
        return perf_event_open(a, 0, -1, page.cap_user_rdpmc, flags); }\n\
        int g(void) { pfm_pmu_t p; int n = 0; pfm_for_all_pmus(p) n++; return n; }\n";
    for headers in [[OURS, KERNELS, "perfmon/pfmlib.h"], [KERNELS, "perfmon/pfmlib_perf_event.h", OURS]] {
        check_syntax(&source(&headers, uses_both), flags);
    }
    for header in fs::read_dir(root().join("include/perfmon")).unwrap() {
        let name = format!("perfmon/{}", header.unwrap().file_name().display());
        check_syntax(&source(&[&name, &name], ""), flags);
    }
    check_syntax(Path::new("client.c"), flags);
}

#[test]
fn they_compile_as_c() {
    for standard in ["-std=gnu89", "-std=c99", "-std=gnu17"] {
        check_every_order(&[standard]);
    }
}

#[test]
#[ignore = "needs a C++ compiler: make test-toolchains"]
fn they_compile_as_cxx() {
    for standard in ["-std=c++98", "-std=c++20"] {
        check_every_order(&["-xc++", standard]);
    }
}

/// x86-64's C library headers serve i386 too, apart from one list of missing functions.
#[test]
#[cfg(target_arch = "x86_64")]
fn structures_have_libpfm4s_32_bit_layout() {
    let stubs = scratch("stubs");
    fs::create_dir(stubs.join("gnu")).unwrap();
    fs::write(stubs.join("gnu/stubs-32.h"), "").unwrap();
    let folders = ["-idirafter", "/usr/include/x86_64-linux-gnu", "-idirafter", stubs.to_str().unwrap()];
    check_syntax(Path::new("layout.c"), &[&["-m32", "-D_GNU_SOURCE"], &folders[..]].concat());
}

/// The identifiers in a header, macros included.
fn identifiers(header: &str) -> BTreeSet<String> {
    let text = succeed(compiler().args(["-E", "-P", "-dD", "-I../../include"]).arg(source(&[header], "")));
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').map(String::from).collect()
}

/// Each structure of our header, with its fields.
fn structures() -> Vec<(String, Vec<String>)> {
    let text = fs::read_to_string(root().join("include").join(OURS)).unwrap();
    let definitions = text.split("\n};").filter_map(|part| {
        let start = part.rfind("\nstruct perf_").max(part.rfind("\nunion perf_"))?;
        part[start + 1..].split_once(" {")
    });
    let field = |line: &str| Some(line.trim().split_once("_t ")?.1.split([' ', ';']).next()?.to_owned());
    definitions.map(|(name, body)| (name.to_owned(), body.lines().filter_map(field).collect())).collect()
}

/// Whatever both headers name has the same value, or takes the same bits.
#[test]
fn perf_event_h_agrees_with_the_kernels() {
    let shared = &identifiers(OURS) & &identifiers(KERNELS);
    // These differ from one kernel release to the next.
    let moves = |name: &str| name.ends_with("_MAX") || name.ends_with("_MAX_SHIFT") || name.contains("reserved");

    let mut code = String::from(
        "#define BITS(type, field) { type s; memset(&s, 0, sizeof s); s.field--; printf(#type \" \" #field); \\\n\
         for (size_t i = 0; i < sizeof s; i++) { if (((char *)&s)[i]) printf(\" %zu:%x\", i, ((char *)&s)[i]); } \\\n\
         puts(\"\"); }\n\
         int main(void) {\n",
    );
    for name in shared.iter().filter(|name| name.starts_with("PERF_") || name.ends_with("_NS_INDEX")) {
        if !moves(name) && !["PERF_MEM_S", "PERF_MEM_"].contains(&name.as_str()) {
            code += &format!("printf(\"{name} %llx\\n\", (unsigned long long)({name}));\n");
        }
    }
    for (structure, fields) in structures().iter().filter(|(name, _)| shared.contains(name.split(' ').nth(1).unwrap()))
    {
        for field in fields.iter().filter(|&field| shared.contains(field) && !moves(field) && field != "mem_rsvd") {
            code += &format!("BITS({structure}, {field})\n");
        }
    }
    code += "}\n";

    let [ours, kernels] = [OURS, KERNELS].map(|header| {
        let source = source(&[header, "stdio.h", "string.h"], &code);
        let program = Program(source.with_extension(""));
        succeed(compiler().args(["-I../../include", "-o"]).args([&program.0, &source]));
        succeed(&mut program.command(&[]))
    });
    assert!(ours.contains("struct perf_event_attr exclude_guest") && ours.lines().count() > 300);
    for (our_line, kernels_line) in ours.lines().zip(kernels.lines()) {
        assert_eq!(our_line, kernels_line);
    }
}
