//! What a bot may do. Each tries one thing on something that the test has set up, and exits.

use std::{
    fs,
    net::{TcpListener, UdpSocket},
    process::Command,
};

use crate::arena::{Arena, SMALL_CHASE};

fn succeeds(arena: &Arena, attempt: &str, options: &str) -> bool {
    let entry = format!("bot={attempt}");
    let report = arena.run(&[&entry, "easy"], &format!("--games 1 {options} {SMALL_CHASE}"));
    report.stderr.contains("exited with status 0")
}

/// False on a kernel that lacks some of the confinement, where the arena must say so.
fn is_confined(arena: &Arena) -> bool {
    let report = arena.run(&["bot=true", "easy"], &format!("--games 1 {SMALL_CHASE}"));
    !report.stderr.contains("warning: this kernel cannot restrict")
}

#[test]
fn a_bot_reads_its_files_and_writes_in_its_scratch_folder() {
    let attempt = r#"mkdir "$TMPDIR/notes" && cp small.txt "$TMPDIR/notes" && ls /usr > /dev/null"#;
    assert!(succeeds(&Arena::new(), attempt, ""));
}

#[test]
fn only_an_unconfined_bot_reaches_other_files_sockets_processes_or_much_memory() {
    let arena = Arena::new();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let [tcp, udp] = [tcp.local_addr(), udp.local_addr()].map(|it| it.unwrap().port());
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let python = |code: String| format!("python3 -c 'from socket import *; {code}'");
    let attempts = [
        "echo mine > results.txt".into(),
        r#"echo mine > "$TMPDIR/../rival" && rm "$TMPDIR/../rival""#.into(),
        format!("kill -CONT {}", bystander.id()),
        python(format!("create_connection((\"127.0.0.1\", {tcp}))")),
        python(format!("socket(AF_INET, SOCK_DGRAM).sendto(b\"x\", (\"127.0.0.1\", {udp}))")),
        python("bytes(2 << 30)".into()),
    ];
    let is_confined = is_confined(&arena);
    let outcomes = attempts.map(|attempt| {
        let is_allowed = is_confined && succeeds(&arena, &attempt, "");
        (is_allowed, succeeds(&arena, &attempt, "--unconfined"))
    });
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    assert_eq!(outcomes, [(false, true); 6]);
    assert_eq!(fs::read_to_string(arena.path().join("results.txt")).unwrap(), "mine\n");
}

#[test]
#[ignore = "needs Node and a Java development kit"]
fn node_and_java_play_under_it() {
    let arena = Arena::new();
    let node = r#"require("readline").createInterface({ input: process.stdin })
        .on("line", line => /start|reply/.test(line) && console.log("right"));"#;
    let java = r#"class Bot { public static void main(String[] arguments) {
        new java.io.BufferedReader(new java.io.InputStreamReader(System.in)).lines()
            .filter(line -> line.matches(".*(start|reply).*"))
            .forEach(line -> System.out.println("right")); } }"#;
    arena.write("bot.js", node);
    arena.write("Bot.java", java);
    let entries = ["node=node bot.js", "java=java Bot.java"];
    let report = arena.run(&entries, &format!("--games 2 --seed 1 {SMALL_CHASE}"));
    assert_eq!((&*report.stderr, report.counts("node")[0]), ("", 2));
}
