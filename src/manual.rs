//! Man pages and shell completions, made from the same definitions as `--help`.

use std::{
    ffi::OsString,
    io::{self, Write},
    process,
};

use clap::{
    Arg, Command, Parser,
    error::{ContextKind, ContextValue},
};
use clap_complete::Shell;
use clap_mangen::{
    Man,
    roff::{Roff, roman},
};

const FLAG: &str = "print-manual";

/// Parses the arguments, or exits. It also answers `--print-manual KIND`, for `make install`.
pub fn parse_or_exit<Cli: Parser>(arguments: impl Iterator<Item = OsString>) -> Cli {
    let kinds = ["man", "bash", "zsh", "fish"];
    let flag = Arg::new(FLAG).long(FLAG).value_parser(kinds).exclusive(true).hide(true);
    let (arguments, mut command) = (Vec::from_iter(arguments), Cli::command().arg(flag));
    // An exclusive flag excuses required options, but not a required subcommand.
    if arguments.get(1).is_some_and(|first| *first == *format!("--{FLAG}")) {
        command = command.subcommand_required(false);
    }
    let matches = command.try_get_matches_from(arguments).unwrap_or_else(|error| exit(error));
    if let Some(kind) = matches.get_one::<String>(FLAG) {
        let printed = render(kind, Cli::command()).and_then(|text| io::stdout().write_all(&text));
        printed.map_or_else(|why| clap::Error::from(why).exit(), |()| process::exit(0))
    } else {
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// Prints the error and exits. It leaves out clap's tip to put `--` before an unknown option,
/// which would only make that option the name of a map or a player.
pub fn exit(mut error: clap::Error) -> ! {
    if let Some(ContextValue::StyledStrs(mut tips)) = error.remove(ContextKind::Suggested) {
        tips.retain(|tip| !tip.to_string().contains("as a value"));
        if !tips.is_empty() {
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips));
        }
    }
    error.exit()
}

fn render(kind: &str, mut command: Command) -> io::Result<Vec<u8>> {
    let (name, mut text) = (command.get_name().to_owned(), Vec::new());
    match kind.parse::<Shell>() {
        Ok(shell) => clap_complete::generate(shell, &mut command, name, &mut text),
        Err(_) => write_man_page(command, &mut text)?,
    }
    Ok(text)
}

fn write_man_page(command: Command, out: &mut impl Write) -> io::Result<()> {
    let [about, closing] = [command.get_about(), command.get_after_help()]
        .map(|it| it.cloned().unwrap_or_default().to_string());
    let summary = about.split('.').next().unwrap_or_default().to_owned();
    let command = command.about(summary).long_about(about).after_help(None);
    Man::new(command).section("6").manual("Games").render(out)?;

    // The end of `--help` is headings and indented tables, which `Man` would run together.
    let mut sections = Roff::new();
    for line in closing.lines() {
        match line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
            Some(heading) => sections.control("SH", [&*heading.to_uppercase()]).control("nf", []),
            None => sections.text([roman(line.trim_start())]),
        };
    }
    sections.to_writer(out)
}
