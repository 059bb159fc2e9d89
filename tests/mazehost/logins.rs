//! The password and the host key.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    process::Command,
    time::{Duration, Instant},
};

use crate::harness::{Host, Process, Site, on_screen};

fn guess(host: &Host, password: &str) -> Process {
    let mut ssh = host.ssh("eve", "-T -o NumberOfPasswordPrompts=1");
    Process::spawn(ssh.env("GUEST_PASSWORD", password))
}

#[test]
fn each_start_has_a_new_password() {
    let hosts = [(); 2].map(|()| Host::start("goldchase"));
    let mut eve = guess(&hosts[0], hosts[1].printed("Password:"));
    assert_eq!(eve.finish().0, 255);
    assert!(eve.stderr().contains("Permission denied (password)"), "{}", eve.stderr());
    hosts[0].wait_for_log("gave a wrong password");
    assert!(hosts[0].games().is_empty());
}

#[test]
fn a_chosen_password_is_not_printed_and_cannot_be_empty() {
    let site = Site::new();
    let mut empty = Process::spawn(site.command("goldchase").env("MAZEHOST_PASSWORD", ""));
    assert_eq!(empty.finish(), (1, vec![]));
    assert!(empty.stderr().contains("MAZEHOST_PASSWORD"));

    let mut command = site.command("goldchase");
    command.env("MAZEHOST_PASSWORD", "open sésame");
    let host = site.serve(command);
    assert_eq!(host.printed("Password:"), "as in MAZEHOST_PASSWORD");
    assert!(guess(&host, "open sésame").next_line().contains("start"));
}

#[test]
fn the_printed_password_works_in_capitals_and_with_spaces_around_it() {
    let host = Host::start("goldchase");
    let typed = format!(" {} ", host.printed("Password:").to_uppercase());
    assert!(guess(&host, &typed).next_line().contains("start"));
}

#[test]
fn a_client_with_only_nist_curves_gets_in_and_one_with_nothing_in_common_is_logged() {
    let host = Host::start("goldchase");
    let nist = "-o KexAlgorithms=ecdh-sha2-nistp256 -o HostKeyAlgorithms=ecdsa-sha2-nistp256";
    assert_eq!(host.program_with("ann", nist).1["event"], "start");

    let mut old = host.ssh("bob", "-T -o KexAlgorithms=diffie-hellman-group14-sha1");
    assert_eq!(Process::spawn(&mut old).finish().0, 255);
    host.wait_for_log("failed to negotiate: no Kex algorithm in common; it offers diffie-hellman");
}

#[test]
#[ignore = "it waits for slow typists; run by `make test-network`"]
fn a_class_of_60_behind_one_address_gets_in_though_one_in_five_mistypes() {
    let site = Site::new();
    let command = site.command_at(&site.with_game(r#"puts("seated"); getchar();"#), "goldchase");
    let host = site.serve(command);
    let pupil = |number: usize| {
        let mut ssh = host.ssh(&format!("pupil{number}"), "-T");
        let slip = host.site.state.path().join(format!("slip{number}"));
        ssh.env("TYPING_SECONDS", "20").envs(number.is_multiple_of(5).then_some(("SLIP", slip)));
        Process::spawn(&mut ssh)
    };
    for pupil in Vec::from_iter((0..60).map(pupil)) {
        assert_eq!(pupil.line_within(Duration::from_secs(120)).as_deref(), Ok("seated"));
    }
    assert_eq!(host.log().matches("wrong password").count(), 12);
}

#[test]
fn an_open_server_asks_for_none() {
    let host = Host::start("--open goldchase");
    on_screen(&mut host.ssh("ann", "-o BatchMode=yes"));
}

#[test]
fn guesses_in_parallel_are_checked_a_second_apart_while_a_guest_plays_on() {
    let host = Host::start("goldchase");
    let (mut ann, _) = host.program("ann");
    let start = Instant::now();
    let guessers = [(); 4].map(|()| guess(&host, "wrong"));
    host.wait_for_log("wrong password");
    ann.write("left\n");
    while !ann.next_line().contains("reply") {}
    for mut guesser in guessers {
        assert_eq!(guesser.finish().0, 255);
    }
    assert!(start.elapsed() >= Duration::from_secs(3));
    let _bob = host.program("bob");
    host.wait_for_people(&["ann", "bob"]);
}

#[test]
#[ignore = "it waits out the pauses; run by `make test-network`"]
fn a_connection_gets_eight_attempts_of_which_one_is_the_opening_none() {
    let host = Host::start("goldchase");
    let mut ssh = host.ssh("eve", "-T -o NumberOfPasswordPrompts=20");
    assert_eq!(Process::spawn(ssh.env("GUEST_PASSWORD", "wrong")).finish().0, 255);
    assert_eq!(host.log().matches("wrong password").count(), 7);
}

#[test]
fn the_host_key_is_made_once_kept_private_and_is_the_one_printed() {
    let host = Host::start("goldchase");
    let _ann = host.program("ann");
    let mut keygen = Command::new("ssh-keygen");
    let known = keygen.arg("-lf").arg(host.site.state.path().join("known_hosts")).output().unwrap();
    let known = String::from_utf8(known.stdout).unwrap();
    assert_eq!(known.split(' ').nth(1), Some(host.printed("Host key:")));

    let folder = host.site.state.path().join("mazehost");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    assert_eq!(fs::metadata(folder.join("host_key")).unwrap().permissions().mode() & 0o777, 0o600);
    let again = Site::new().serve(host.site.command("mazewar"));
    assert_eq!(again.printed("Host key:"), host.printed("Host key:"));
}

#[test]
fn an_exposed_or_damaged_host_key_is_reported_and_left_alone() {
    let site = Site::new();
    let key = site.state.path().join("mazehost/host_key");
    fs::create_dir(key.parent().unwrap()).unwrap();
    fs::write(&key, "damaged").unwrap();
    for (mode, advice) in [(0o644, "chmod 600"), (0o600, "delete it")] {
        fs::set_permissions(&key, Permissions::from_mode(mode)).unwrap();
        let mut server = Process::spawn(&mut site.command("goldchase"));
        assert_eq!(server.finish(), (1, vec![]));
        let error = server.stderr();
        assert!(error.contains(advice) && error.contains(key.to_str().unwrap()), "{error}");
    }
    assert_eq!(fs::read(key).unwrap(), b"damaged");
}
