//! `--help`, `--help-all`, man pages and shell completions, all made from one set of definitions.

use std::{
    ffi::OsString,
    io::{self, Write},
    process,
};

use clap::{
    Arg, ArgAction, ArgMatches, Command, Parser,
    error::{ContextKind, ContextValue, ErrorKind},
};
use clap_complete::Shell;
use clap_mangen::{
    Man,
    roff::{Roff, roman},
};

use crate::ui::wrap;

const MANUAL_FLAG: &str = "print-manual";
const HELP_COLUMNS: usize = 80;

/// One program's arguments.
pub trait CommandLine: Parser {
    /// The arguments that `--help` explains, by the names of their fields. It only lists the
    /// others, so that it fits on one screen.
    const EVERYDAY: &[&str];
}

fn command<Cli: CommandLine>() -> Command {
    let help_all = Arg::new("help-all").long("help-all").action(ArgAction::HelpShort).global(true);
    Cli::command().arg(help_all.help("Explain every option").help_heading(None::<&str>))
}

/// As in clap, a request for help comes back as an error that holds the text.
pub fn try_matches<Cli: CommandLine>(arguments: &[OsString]) -> Result<ArgMatches, clap::Error> {
    let kinds = ["man", "bash", "zsh", "fish"];
    let flag =
        Arg::new(MANUAL_FLAG).long(MANUAL_FLAG).value_parser(kinds).exclusive(true).hide(true);
    let mut parser = command::<Cli>().arg(flag);
    // An exclusive flag excuses required options, but not a required subcommand.
    if arguments.get(1).is_some_and(|first| *first == *format!("--{MANUAL_FLAG}")) {
        parser = parser.subcommand_required(false);
    }
    let wants_all = arguments.iter().any(|it| it == "--help-all");
    match parser.try_get_matches_from(arguments) {
        Err(help) if help.kind() == ErrorKind::DisplayHelp && !wants_all => {
            with_short_help(Cli::command(), Cli::EVERYDAY).try_get_matches_from(arguments)
        }
        outcome => outcome,
    }
}

fn with_short_help(command: Command, everyday: &[&str]) -> Command {
    let is_rare = |arg: &Arg| !everyday.contains(&arg.get_id().as_str());
    let rare = command.get_arguments().filter(|arg| is_rare(arg) && !arg.is_hide_set());
    let rare = Vec::from_iter(rare.filter_map(|arg| Some(format!("--{}", arg.get_long()?))));
    let mut closing = command.get_after_help().cloned().unwrap_or_default().to_string();
    if !rare.is_empty() {
        let list = format!("--help-all explains the rest: {}", rare.join(" "));
        closing += &format!("\n\n{}", Vec::from_iter(wrap(&list, HELP_COLUMNS)).join("\n"));
    }
    let help = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort);
    let subcommands = if command.has_subcommands() { "{subcommands}\n\n" } else { "" };
    let positionals =
        if command.get_positionals().next().is_some() { "{positionals}\n" } else { "" };
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{subcommands}{positionals}{{options}}{{after-help}}"
    );
    command
        .mut_args(|arg| if is_rare(&arg) { arg.hide(true) } else { arg })
        .mut_subcommands(|it| it.after_help("--help-all explains the rest."))
        .disable_version_flag(true)
        .disable_help_flag(true)
        .arg(help.global(true).hide(true))
        .help_template(template)
        .after_help(closing)
}

/// Parses the arguments, or exits. It also answers `--print-manual KIND`, for `make install`.
pub fn parse_or_exit<Cli: CommandLine>(arguments: impl Iterator<Item = OsString>) -> Cli {
    let matches = try_matches::<Cli>(&Vec::from_iter(arguments)).unwrap_or_else(|why| exit(why));
    if let Some(kind) = matches.get_one::<String>(MANUAL_FLAG) {
        let printed = render(kind, command::<Cli>()).and_then(|text| io::stdout().write_all(&text));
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
