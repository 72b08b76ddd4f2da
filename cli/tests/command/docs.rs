//! Keeps the manual true: in its `console` blocks, each `$ pfm ...` must print what follows it.
//!
//! `...` stands for any lines, and `[..]` for any text within a line. A line that starts with `> `
//! continues the command.

use std::fs;

use snapbox::Assert;

use crate::run::{counting_is_refused, shell};
use crate::support::hosts::root;

/// Each command with its output.
fn examples(page: &str) -> Vec<(String, String)> {
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let examples = blocks.flat_map(|block| block.split("\n$ ")).filter(|example| example.starts_with("pfm "));
    let split = |example: &str| {
        let lines: Vec<_> = example.lines().collect();
        let (command, output) = lines.split_at(1 + lines[1..].iter().take_while(|line| line.starts_with("> ")).count());
        (command.join("\n").replace("\n> ", "\n"), output.join("\n"))
    };
    examples.map(split).collect()
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    for path in pages.chain([root().join("README.md")]).filter(|path| path.is_file()) {
        let page = fs::read_to_string(&path).unwrap();
        for (command, wanted) in examples(&page) {
            if ["pfm stat", "pfm verify"].iter().any(|it| command.starts_with(it)) && counting_is_refused() {
                continue;
            }
            println!("{}: {command}", path.display());
            let got = shell(&format!("exec 2>&1; {command}")).stdout;
            Assert::new().eq(format!("{}\n", got.trim_end()), format!("{}\n", wanted.trim_end()));
            checked += 1;
        }
    }
    assert!(checked >= 8, "only {checked} examples were found");
}

#[test]
fn every_subcommand_and_its_options_are_in_the_manual() {
    let pages = fs::read_dir(root().join("docs")).unwrap();
    let manual: String = pages.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok()).collect();
    let help = shell("pfm -h").stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let subcommands: Vec<_> = listed.filter(|name| *name != "help").collect();
    assert!(subcommands.contains(&"doctor"), "{help}");
    for subcommand in subcommands {
        assert!(manual.contains(&format!("pfm {subcommand}")), "{subcommand}");
        let help = shell(&format!("pfm {subcommand} -h")).stdout;
        for option in help.lines().filter(|line| line.trim_start().starts_with('-')) {
            let mut spellings = option.split([' ', ',']).filter(|word| word.starts_with('-')).take(2);
            assert!(
                option.contains("--help") || spellings.any(|word| manual.contains(&format!("`{word}"))),
                "{subcommand}: {option}"
            );
        }
    }
}
