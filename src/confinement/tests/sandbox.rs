//! Real commands in the sandbox, each in a folder of its own.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read},
    os::unix::{fs::symlink, process::ExitStatusExt},
    path::Path,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use tempfile::TempDir;

use crate::confinement::*;

fn options() -> SandboxOptions {
    SandboxOptions { allow: Vec::new(), memory: 64, unconfined: false }
}

fn folder_with(files: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for file in files.iter().map(|file| folder.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, "x")).unwrap();
    }
    folder
}

fn plain_sandbox() -> Sandbox {
    SandboxFactory::new(&options(), &[], &[]).sandbox(&ProgramFiles::default())
}

fn run(sandbox: &Sandbox, folder: &Path, script: &str) -> (ExitStatus, String) {
    let (mut command, (mut reader, writer)) = (shell(script), io::pipe().unwrap());
    command.current_dir(folder).stdout(writer).stderr(Stdio::null());
    let (mut tree, mut output) = (sandbox.start(command).unwrap(), String::new());
    reader.read_to_string(&mut output).unwrap();
    (tree.wait().unwrap(), output)
}

/// Which of the files the first command could read, if the others were its rivals.
fn readable(commands: &[&str], files: &[&str], options: &SandboxOptions, folder: &Path) -> String {
    let programs: Vec<_> = commands.iter().map(|it| ProgramFiles::named_by(it, folder)).collect();
    let sandbox =
        SandboxFactory::new(options, &programs, &[folder.join("out/kept")]).sandbox(&programs[0]);
    fs::create_dir_all(folder.join("out/kept")).unwrap();
    fs::write(folder.join("out/kept/1.rec"), "x").unwrap();
    let script = format!("for f in {}; do cat $f > /dev/null && echo $f; done", files.join(" "));
    Vec::from_iter(run(&sandbox, folder, &script).1.lines()).join(" ")
}

#[test]
fn a_program_reads_what_lies_beside_it_but_nothing_hidden_or_a_rivals() {
    #[rustfmt::skip]
    let files = [
        "ann.py", "helper.py", "data/book.txt", "out/notes.txt", ".env", ".git/config",
        "data/.token", "bob.py", "Cy.class", "Cy.java", "dee/build/dee", "dee/dee.cpp",
        "__pycache__/bob.cpython-313.pyc",
    ];
    let folder = folder_with(&files);
    symlink(".env", folder.path().join("link")).unwrap();
    let commands = ["python3 ann.py", "python3 bob.py", "java Cy", "dee/build/dee"];
    let tried = [&files[..], &["link", "out/kept/1.rec"]].concat();
    assert_eq!(readable(&commands, &tried, &options(), folder.path()), files[..4].join(" "));
}

#[test]
fn a_program_in_a_folder_reads_that_folder_and_what_the_user_allows() {
    let files = ["ann/bot.py", "ann/book.txt", "tables/end.bin", "exam.txt"];
    let folder = folder_with(&files);
    let allowing = SandboxOptions { allow: vec![folder.path().join("tables")], ..options() };
    for command in ["python3 ann/bot.py", "cd ann && python3 bot.py", "sh -c 'cd ann; ./bot.py'"] {
        assert_eq!(readable(&[command], &files, &options(), folder.path()), files[..2].join(" "));
        assert_eq!(readable(&[command], &files, &allowing, folder.path()), files[..3].join(" "));
    }
}

#[test]
fn a_named_interpreter_brings_its_installation_and_nothing_else_beside_it() {
    let files =
        [".tools/bin/python3.13", ".tools/lib/os.py", ".tools/credentials.toml", "exam.txt"];
    let folder = folder_with(&files);
    let found = readable(&[".tools/bin/python3.13 -V"], &files, &options(), folder.path());
    assert_eq!(found, files[..2].join(" "));
}

#[test]
fn the_environment_is_a_short_list_and_our_command_line_is_out_of_reach() {
    let (_, variables) = run(&plain_sandbox(), "/".as_ref(), "env");
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert!(variables.contains("PATH=") && !variables.contains("CARGO_"), "{variables}");
    let ours = std::env::current_exe().unwrap();
    let (_, lines) = run(&plain_sandbox(), "/".as_ref(), "cat /proc/1/cmdline /proc/*/cmdline");
    assert!(!lines.contains(ours.file_name().unwrap().to_str().unwrap()), "{lines}");
}

#[test]
fn neither_the_heap_nor_the_stack_grows_past_the_limit() {
    let succeeds = |script| run(&plain_sandbox(), "/".as_ref(), script).0.success();
    assert!(succeeds("dd if=/dev/null count=1 bs=16M"));
    assert!(!succeeds("dd if=/dev/null count=1 bs=128M"));
    assert!(succeeds("true; ulimit -s 16384"));
    assert!(!succeeds("true; ulimit -s unlimited"));
}

#[test]
fn a_failure_that_the_sandbox_may_explain_names_the_option() {
    let hint = |words| plain_sandbox().hint(Some(ExitStatus::from_raw(1 << 8)), words);
    assert!(hint("MemoryError").unwrap().contains("--memory"));
    assert!(hint("open: Permission denied").unwrap().contains("--allow"));
    assert!(hint("AddressSanitizer failed to allocate").unwrap().contains("--unconfined"));
    assert_eq!(hint("SyntaxError: invalid syntax"), None);
}

fn kinds_of_namespaces() -> Vec<Namespaces> {
    [Namespaces::Shared]
        .into_iter()
        .chain(has_namespaces().then_some(Namespaces::WithNetwork))
        .collect()
}

#[test]
fn a_tree_ends_as_its_command_did() {
    for namespaces in kinds_of_namespaces() {
        let status =
            |script| ProcessTree::start(shell(script), namespaces).unwrap().wait().unwrap();
        assert_eq!(status("exit 7").code(), Some(7));
        assert_eq!(status("true; kill -ABRT $$").signal(), Some(libc::SIGABRT));
    }
}

#[test]
fn a_daemon_is_measured_and_ends_with_the_thread_that_started_its_tree() {
    for namespaces in kinds_of_namespaces() {
        let start = move || {
            let mut command = shell("(setsid sh -c 'echo up; while :; do :; done' &); sleep 600");
            let (reader, writer) = io::pipe().unwrap();
            command.stdout(writer);
            let tree = ProcessTree::start(command, namespaces).unwrap();
            let mut output = BufReader::new(reader);
            output.read_line(&mut String::new()).unwrap();
            while tree.usage().processor_time < Duration::from_millis(100) {
                std::thread::sleep(Duration::from_millis(10));
            }
            assert!(tree.usage().is_runnable);
            (tree, output)
        };
        let (mut tree, mut output) = std::thread::spawn(start).join().unwrap();
        // The pipe closes only when every process that has it has ended.
        assert_eq!(output.read(&mut [0]).unwrap(), 0);
        assert_eq!(tree.wait().unwrap().signal(), Some(libc::SIGKILL));
    }
}

#[test]
fn only_a_command_with_nothing_for_the_shell_to_do_goes_without_one() {
    assert_eq!(shell_words("./bot 'a b' --map={map}"), ["./bot", "a b", "--map={map}"]);
    for line in ["A=1 ./bot", "cd x", "a; b", "bot < in", "bot *.txt", "bot $HOME", "bot `id`", ""]
    {
        assert!(plain_command(line).is_none() && shell_words(line)[0] == "sh", "{line}");
    }
}
