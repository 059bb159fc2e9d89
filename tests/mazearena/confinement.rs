//! What a bot may do. Each tries one thing on something that the test has set up, and exits.
//! Every attempt is made with private namespaces, and on a system that forbids them.

use std::{
    fs,
    net::{TcpListener, UdpSocket},
    process::{Child, Command},
};

use crate::{
    arena::{Arena, ONE_MATCH, SMALL_CHASE, WAITS},
    support::namespaces::forbid_namespaces,
};

/// The attempt is in a script, since a bot may read the files that its command names.
fn succeeds(arena: &Arena, attempt: &str, options: &str) -> [bool; 2] {
    arena.write("ann/try.sh", &format!("{{ {attempt}; }} > /dev/null"));
    arena.write("ann/bob.sh", "echo quit");
    [false, true].map(|is_shared| {
        let entries = ["ann=sh ann/try.sh", "bob=sh ann/bob.sh"];
        let mut command =
            arena.command(&entries, &format!("--games 1 --seed 8675309 {options} {SMALL_CHASE}"));
        command.env("HOME", arena.path()).env("GRADEBOOK_TOKEN", "secret");
        if is_shared {
            forbid_namespaces(&mut command);
        }
        arena.finish(&mut command).stderr.contains("exited with status 0")
    })
}

fn python(code: &str) -> String {
    format!("python3 -c 'import os; from socket import *; {code}'")
}

#[track_caller]
fn assert_needs_unconfined(arena: &Arena, attempts: &[String], options: &str) {
    for attempt in attempts {
        assert_eq!(succeeds(arena, attempt, options), [false; 2], "{attempt}");
        assert_eq!(
            succeeds(arena, attempt, &format!("--unconfined {options}")),
            [true; 2],
            "{attempt}"
        );
    }
}

#[test]
fn a_bot_reads_the_system_and_what_lies_beside_it_and_writes_in_its_scratch_folder() {
    let arena = Arena::new();
    arena.write("ann/data/book.txt", "opening");
    let attempt = r#"mkdir "$TMPDIR/notes" && cp ann/data/book.txt "$TMPDIR/notes" && ls /usr/lib"#;
    assert_eq!(succeeds(&arena, attempt, ""), [true; 2]);
}

#[test]
fn only_an_unconfined_bot_reads_the_users_files_its_rivals_the_seed_or_the_environment() {
    let arena = Arena::new();
    arena.write("notes/exam.txt", "question 1");
    arena.write("ann/.netrc", "password");
    let attempts = [
        "cat notes/exam.txt",
        "cat ann/.netrc",
        "cat ann/bob.sh",
        r#"test -n "$GRADEBOOK_TOKEN""#,
        "cat /proc/1/cmdline /proc/$PPID/cmdline | grep -q '867530[9]'",
    ];
    assert_needs_unconfined(&arena, &attempts.map(String::from), "");
    assert_eq!(succeeds(&arena, "cat notes/exam.txt", "--allow notes"), [true; 2]);
}

#[test]
fn only_an_unconfined_bot_reads_the_recordings_of_earlier_games() {
    let arena = Arena::new();
    arena.write("ann/try.sh", "cat ann/kept/1.rec > /dev/null && exit 7; echo quit");
    let has_read = |options| {
        let arguments = format!("--games 2 --jobs 1 {options} {SMALL_CHASE}");
        arena
            .run(&["ann=sh ann/try.sh", "easy"], &arguments)
            .stderr
            .contains("game 2: it exited with status 7")
    };
    assert!(!has_read("--record ann/kept --allow ann"));
    let _ = fs::remove_dir_all(arena.path().join("ann/kept"));
    assert!(has_read("--record ann/kept --unconfined"));
}

#[test]
fn only_an_unconfined_bot_reaches_other_files_sockets_or_much_memory() {
    let arena = Arena::new();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let [tcp, udp] = [tcp.local_addr(), udp.local_addr()].map(|it| it.unwrap().port());

    arena.write("ann/book.txt", "opening");
    let attempts = [
        "echo mine > results.txt".into(),
        "echo mine > tmp/rival && rm tmp/rival".into(),
        python(r#"os.open("ann/book.txt", os.O_RDONLY | os.O_TRUNC)"#),
        python(&format!("create_connection((\"127.0.0.1\", {tcp}))")),
        python(&format!("socket(AF_INET, SOCK_DGRAM).sendto(b\"x\", (\"127.0.0.1\", {udp}))")),
        python("bytes(2 << 30)"),
        "ulimit -S -s 2097152".into(),
    ];
    assert_needs_unconfined(&arena, &attempts, "");
    assert_eq!(arena.read("results.txt"), "mine\n");
}

/// Before Linux 6.12 only a private process table stops the signal, and the user must be told so.
#[test]
fn a_bot_signals_another_process_only_if_it_is_unconfined_or_the_warning_says_so() {
    let arena = Arena::new();
    let mut contest =
        arena.command(&["bot=echo quit", "easy"], &format!("--games 1 {SMALL_CHASE}"));
    let is_warned =
        String::from_utf8(contest.output().unwrap().stderr).unwrap().contains("signals");
    let bystander = Bystander(Command::new("sleep").arg("600").spawn().unwrap());
    let attempt = format!("kill -CONT {}", bystander.0.id());
    let [first, shared] = succeeds(&arena, &attempt, "");
    assert!(shared == is_warned && (is_warned || !first));
    assert_eq!(succeeds(&arena, &attempt, "--unconfined"), [true; 2]);
}

struct Bystander(Child);

impl Drop for Bystander {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_failure_that_a_limit_may_explain_names_the_option_that_mends_it() {
    let arena = Arena::new();
    arena.write("tables/endings.txt", "");
    for (first, option, value) in [
        ("bytes(200 << 20)", "--memory", "512"),
        ("open('tables/endings.txt')", "--allow", "tables --memory 100"),
    ] {
        let bot = arena.python_bot("ann", &format!("{first}\n{WAITS}"));
        let stderr = |options| {
            arena
                .finish(&mut arena.command(&[&bot, "easy"], &format!("{ONE_MATCH} {options}")))
                .stderr
        };
        assert!(stderr("--memory 100".into()).contains(option), "{first}");
        assert!(!stderr(format!("{option} {value}")).contains("forfeits"), "{first}");
    }
}

#[test]
fn packages_in_a_virtual_environment_or_the_users_own_folder_are_found() {
    let arena = Arena::new();
    let run = |script: &str| {
        let mut shell = Command::new("sh");
        assert!(
            shell
                .args(["-ec", script])
                .current_dir(arena.path())
                .env("HOME", arena.path())
                .status()
                .unwrap()
                .success()
        );
    };
    run(
        r#"python3 -m venv --without-pip .venv; echo > "$(echo .venv/lib/*/site-packages)/tactics.py""#,
    );
    run(r#"site=$(python3 -m site --user-site); mkdir -p "$site"; echo > "$site/tactics.py""#);
    arena.write("ann/bot.py", &format!("import tactics\n{WAITS}"));
    let entries = ["venv=.venv/bin/python ann/bot.py", "user=python3 ann/bot.py"];
    let report = arena.finish(arena.command(&entries, ONE_MATCH).env("HOME", arena.path()));
    assert!(!report.stderr.contains("forfeits"), "{}", report.stderr);
}

#[test]
#[ignore = "needs Node, numpy and a Java development kit"]
fn node_numpy_and_java_play_under_it() {
    let arena = Arena::new();
    let node = r#"require("readline").createInterface({ input: process.stdin })
        .on("line", line => /start|reply/.test(line) && console.log("right"));"#;
    let java = r#"class Bot { public static void main(String[] arguments) throws Exception {
        java.io.File.createTempFile("paths", ".bin").delete();
        new java.io.BufferedReader(new java.io.InputStreamReader(System.in)).lines()
            .filter(line -> line.matches(".*(start|reply).*"))
            .forEach(line -> System.out.println("right")); } }"#;
    arena.write("class/node/bot.js", node);
    arena.write("class/java/Bot.java", java);
    arena.write(
        "class/numpy/bot.py",
        &format!("import numpy\nnumpy.ones((99, 99)) @ numpy.ones(99)\n{WAITS}"),
    );
    let entries = ["node2=node class/node/bot.js", "java2=java class/java/Bot.java"];
    let report = arena.run(&entries, &format!("--class class --games 2 --seed 1 {SMALL_CHASE}"));
    assert_eq!((&*report.stderr, report.names().len(), report.counts("java")[0]), ("", 5, 2));
}
