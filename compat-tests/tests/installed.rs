//! The files that `make` and `make install` produce, as a linker and a packager see them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use compat_tests::{Program, build_dir, compiler, make, root, scratch, succeed};

const CLIENT_OUTPUT: &str = "perf::PERF_COUNT_SW_CONTEXT_SWITCHES:u=1:k=0:mg=0:mh=1 type=1 config=3 u=0 k=0 mg=0 mh=0";

fn inspect(tool: &str, flags: &[&str], file: &Path) -> String {
    succeed(Command::new(tool).env("LC_ALL", "C").args(flags).arg(file))
}

fn library(name: &str) -> PathBuf {
    build_dir().join("lib").join(name)
}

/// The values of one kind of entry in a file's dynamic section.
fn dynamic_entries(file: &Path, kind: &str) -> Vec<String> {
    let section = inspect("readelf", &["--dynamic"], file);
    let entries = section.lines().filter(|line| line.contains(kind));
    entries.map(|line| line.split(['[', ']']).nth(1).unwrap().to_owned()).collect()
}

fn defined_symbols(table: &str, file: &Path) -> Vec<String> {
    let listing = inspect("nm", &[table, "--defined-only"], file);
    listing.lines().filter_map(|line| Some(line.split(' ').nth(2)?.to_owned())).collect()
}

fn declared_functions() -> Vec<String> {
    let mut names = Vec::new();
    for header in fs::read_dir(root().join("include/perfmon")).unwrap() {
        let text = fs::read_to_string(header.unwrap().path()).unwrap();
        let heads = text.split("\nPFM_API").skip(1).map(|declaration| declaration.split('(').next().unwrap());
        names.extend(heads.map(|head| head.rsplit([' ', '*']).next().unwrap().to_owned()));
    }
    names.sort();
    names
}

#[test]
fn the_shared_library_has_libpfm4s_soname_and_needs_only_libc() {
    assert_eq!(dynamic_entries(&library("libpfm.so.4"), "(SONAME)"), ["libpfm.so.4"]);
    let mut needed = dynamic_entries(&library("libpfm.so.4"), "(NEEDED)");
    // The loader is a part of the C library.
    needed.retain(|name| !name.starts_with("ld-") && !name.starts_with("ld64"));
    assert_eq!(needed, ["libc.so.6"]);
}

#[test]
fn both_libraries_export_the_declared_functions_alone_and_unversioned() {
    let declared = declared_functions();
    assert!(declared.len() >= 13 && declared.iter().all(|name| name.starts_with("pfm_")));
    assert_eq!(defined_symbols("--dynamic", &library("libpfm.so.4")), declared);
    assert_eq!(defined_symbols("--extern-only", &library("libpfm.a")), declared);
}

#[test]
fn the_static_library_is_one_object_without_bitcode() {
    assert_eq!(inspect("ar", &["t"], &library("libpfm.a")), "libpfm.o\n");
    assert!(!inspect("readelf", &["--sections", "--wide"], &library("libpfm.a")).contains(".llvmbc"));
}

/// `make TARGET`, for what is built already and a packager's folders.
fn make_into(stage: &Path, target: &str) {
    let folders = [format!("BUILD={}", build_dir().display()), format!("DESTDIR={}", stage.display())];
    let layout = ["PREFIX=/opt/pfm", "LIBDIR=/opt/pfm/lib64"];
    succeed(make().args([target, "--assume-old=all"]).args(folders).args(layout));
}

/// What pkg-config prints for an installed `libpfm.pc`. It is read here, since `make test` does not need that tool.
fn flags_from(stage: &Path, fields: &[&str]) -> Vec<String> {
    let text = fs::read_to_string(stage.join("opt/pfm/lib64/pkgconfig/libpfm.pc")).unwrap();
    let values = fields.iter().map(|field| text.lines().find_map(|line| line.strip_prefix(field)).unwrap());
    let flags =
        text.lines().filter_map(|line| line.split_once('=')).fold(String::from_iter(values), |flags, (name, value)| {
            flags.replace(&format!("${{{name}}}"), &format!("{}{value}", stage.display()))
        });
    flags.split_whitespace().map(String::from).collect()
}

fn check_client(flags: &[String], is_static: bool) {
    let client = Program(scratch("client").join("client"));
    let mut cc = compiler();
    cc.args(["client.c", "-fvisibility=hidden", "-o"]).arg(&client.0);
    succeed(cc.args(is_static.then_some("-static")).args(flags));
    assert_eq!(dynamic_entries(&client.0, "(NEEDED)").contains(&"libpfm.so.4".into()), !is_static);
    assert_eq!(succeed(client.command(&[]).env("LIBPFM_HOST", "hosts/intel-skl.json")), CLIENT_OUTPUT);
}

#[test]
fn a_client_builds_against_the_installed_files_and_uninstall_removes_them() {
    let stage = scratch("stage");
    make_into(&stage, "install");
    check_client(&flags_from(&stage, &["Cflags:", "Libs:"]), false);
    check_client(&flags_from(&stage, &["Cflags:", "Libs:", "Libs.private:"]), true);

    make_into(&stage, "uninstall");
    assert_eq!(succeed(Command::new("find").arg(&stage).args(["!", "-type", "d"])), "");
}

#[test]
#[ignore = "needs pkg-config: make test-toolchains"]
fn a_client_builds_through_pkg_config() {
    let stage = scratch("stage");
    make_into(&stage, "install");
    for is_static in [false, true] {
        let mut pkg_config = Command::new("pkg-config");
        pkg_config
            .env("PKG_CONFIG_LIBDIR", stage.join("opt/pfm/lib64/pkgconfig"))
            .env("PKG_CONFIG_SYSROOT_DIR", &stage);
        let flags =
            succeed(pkg_config.args(["--cflags", "--libs", "libpfm >= 4.13"]).args(is_static.then_some("--static")));
        check_client(&Vec::from_iter(flags.split_whitespace().map(String::from)), is_static);
    }
}

#[test]
#[ignore = "needs libpfm4's development package: make test-toolchains"]
fn a_client_built_against_libpfm4_runs_on_this_library() {
    // libpfm4 knows no LIBPFM_HOST, so a bad one shows which library the client loads.
    let client = Program(scratch("client").join("client"));
    succeed(compiler().args(["client.c", "-lpfm", "-o"]).arg(&client.0));
    assert!(!client.command(&[]).env("LIBPFM_HOST", "none").status().unwrap().success());
    assert_eq!(succeed(client.command(&[]).env("LIBPFM_HOST", "hosts/intel-skl.json")), CLIENT_OUTPUT);
}
