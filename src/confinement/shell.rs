//! Commands that people write for the shell.

use std::process::Command;

/// A single program replaces the shell, so that its status is the command's.
pub fn shell(command_line: &str) -> Command {
    let exec = if is_one_program(command_line) { "exec " } else { "" };
    let mut command = Command::new("/bin/sh");
    command.args(["-c", "--", &format!("{exec}{command_line}")]);
    command
}

/// The same command without a shell, unless it needs one.
pub fn plain_command(command_line: &str) -> Option<Command> {
    let words = plain_words(command_line)?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    Some(command)
}

/// The command as words, to which arguments can be added.
pub fn shell_words(command_line: &str) -> Vec<String> {
    let script = format!("{command_line} \"$@\"");
    plain_words(command_line).unwrap_or(["sh", "-c", &script, "sh"].map(String::from).into())
}

fn plain_words(command_line: &str) -> Option<Vec<String>> {
    let has_expansions = command_line.contains(['<', '>', '*', '?', '[', '$', '`', '~']);
    shlex::split(command_line)
        .filter(|words| is_one_program(command_line) && !has_expansions && !words.is_empty())
}

fn is_one_program(command_line: &str) -> bool {
    let first_word = command_line.split_whitespace().next().unwrap_or_default();
    !first_word.contains('=')
        && !["exec", "exit", "cd"].contains(&first_word)
        && !command_line.contains([';', '&', '|', '(', '\n'])
}
