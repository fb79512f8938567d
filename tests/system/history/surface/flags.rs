//! Every subcommand, flag and argument, as the program's own help gives them.

use super::{Lines, assert_kept, assert_noticed};
use crate::{cluster::rig::succeeds, support::process::boxman};

/// Values that a flag takes, though its help does not list them in a form that can be read.
const UNLISTED: [(&str, &str); 2] =
    [("report --format", "text csv json html"), ("dice-check --format", "faces totals die")];

fn run(words: &str) -> crate::support::process::Ran {
    let words = Vec::from_iter(words.split_whitespace());
    boxman(&Vec::from_iter(words.iter().map(|word| word as _)))
}

/// A section's items, each as its head and whatever describes it.
fn items(help: &str, section: &str) -> Vec<(String, String)> {
    let lines = help.lines().skip_while(|line| *line != section).skip(1);
    let mut items = Vec::<(String, String)>::new();
    for line in lines.take_while(|line| line.starts_with(' ')) {
        match (line.starts_with("        "), items.last_mut()) {
            (true, Some((_, about))) => *about += line,
            _ => {
                let (head, about) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
                items.push((head.into(), about.into()));
            }
        }
    }
    items
}

/// What follows a label such as `possible values`, in square brackets.
fn noted<'a>(about: &'a str, label: &str) -> Vec<&'a str> {
    let note = about.split_once(&format!("[{label}: ")).and_then(|it| it.1.split_once(']'));
    note.map(|it| it.0.split(", ").collect()).unwrap_or_default()
}

/// A thing that is renamed keeps its promise if its old name is a visible alias.
fn names<'a>(own: &'a str, about: &'a str) -> Vec<&'a str> {
    [vec![own], noted(about, "alias"), noted(about, "aliases")].concat()
}

fn subcommands(help: &str) -> Vec<String> {
    let listed = items(help, "Commands:");
    let all = listed.iter().flat_map(|(head, about)| names(head, about));
    all.filter(|&name| name != "help").map(String::from).collect()
}

fn promises(command: &str, help: &str) -> Lines {
    let mut lines = Lines::from_iter(subcommands(help).iter().map(|it| format!("{command} {it}")));
    let mut describe = |name: &str, what: &str, about: &str| {
        lines.insert(format!("{command} {name}: {what}"));
        let values = noted(about, "possible values").into_iter();
        lines.extend(values.map(|value| format!("{command} {name}: can be {value}")));
        // A default of several words is a description, and not a value.
        if let [default] = noted(about, "default")[..]
            && !default.contains(' ')
        {
            lines.insert(format!("{command} {name}: defaults to {default}"));
        }
    };
    let arguments = items(help, "Arguments:");
    for (place, (head, about)) in (1..).zip(&arguments) {
        let what = if head.ends_with("...") { "many values" } else { "a value" };
        describe(&format!("argument {place}"), what, about);
    }
    for (head, about) in items(help, "Options:") {
        let (flags, value) = head.split_once(" <").unwrap_or((&head, ""));
        let what = if value.is_empty() { "a switch" } else { "takes a value" };
        for name in flags.split(", ").flat_map(|flag| names(flag, &about)) {
            describe(name, what, &about);
        }
    }
    // One line for all of them, so that a new demand is a change and not an addition.
    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    let needs = usage.split(' ').filter(|word| word.starts_with("--") || word.starts_with("<--"));
    let needed = arguments.iter().filter(|(head, _)| head.starts_with('<')).count();
    let needs = String::from_iter(
        needs.map(|flag| format!(" and {}", flag.replace('<', "one of the group of "))),
    );
    lines.insert(format!("{command}: needs {needed} arguments{needs}"));
    lines
}

pub fn probe() -> Lines {
    let (mut lines, mut waiting) = (Lines::new(), vec![String::new()]);
    while let Some(command) = waiting.pop() {
        let help = succeeds(run(&format!("{command} -h")));
        waiting.extend(subcommands(&help).iter().map(|inner| format!("{command} {inner}")));
        lines.extend(promises(&format!("boxman{command}"), &help));
    }
    for (flag, values) in UNLISTED {
        // A value is checked before the help is shown.
        let is_taken = |value: &&str| run(&format!("{flag} {value} -h")).code == 0;
        assert!(!is_taken(&"nonsense"));
        let taken = values.split(' ').filter(is_taken);
        lines.extend(taken.map(|value| format!("boxman {flag}: can be {value}")));
    }
    lines
}

#[test]
fn every_subcommand_and_flag_is_kept() {
    assert_kept("flags", &probe());
}

#[test]
fn a_flag_that_is_changed_is_noticed_and_a_new_one_passes() {
    let read = |help: &str| promises("it", help);
    let report = [
        ["--search <", "--find <", "it --search: takes a value"],
        ["--table <NAME>", "--table", "it --table: takes a value"],
        ["-h, --help", "    --help", "it -h: a switch"],
        ["day, month, year", "day, year", "it --span: can be month"],
        ["[default: day]", "[default: year]", "it --span: defaults to day"],
        ["day, month, year", "day, week, month, year", ""],
        ["Options:\n", "Options:\n      --quiet  Print less\n", ""],
    ];
    assert_noticed(&succeeds(run("report -h")), read, &report);
    let seat = [
        ["  enrol ", "  enroll ", "it enrol"],
        ["  enrol ", "  enroll  [aliases: enrol] ", ""],
        ["<COMMAND>", "--floor <ID> <COMMAND>", "it: needs 0 arguments"],
    ];
    assert_noticed(&succeeds(run("seat -h")), read, &seat);
}
