//! What a game that has been taken over can reach, and that honest games still work.

use std::{
    fs,
    net::{TcpListener, UdpSocket},
    process::Command,
};

use crate::harness::{Host, MAZEWAR, Process, Site, hall, names, status_number, wait_for_rats};

/// A library that makes the kernel seem to have Landlock's version `ABI`, or none if that is 0.
const OLDER_KERNEL: &str = r#"
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <errno.h>
    #include <sys/syscall.h>
    long syscall(long number, long a, long b, long c, long d, long e, long f) {
        if (number == SYS_landlock_create_ruleset && !ABI) return errno = ENOSYS, -1;
        if (number == SYS_landlock_create_ruleset && c == 1) return ABI;
        return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
    }"#;

/// Serves a game that makes each attempt. Gives the invitation's warnings, and what succeeded.
fn attempts(landlock_version: Option<u8>) -> (String, Vec<String>) {
    let site = Site::new();
    let folder = site.state.path().display();
    fs::write(site.state.path().join("diary"), "secret").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, outsider) = (listener.local_addr().unwrap().port(), std::process::id());
    let server = site.with_game(&format!(
        r#"
        struct sockaddr_in to = {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}};
        if (open("{folder}/diary", O_RDONLY) >= 0) puts("read");
        if (open("{folder}/mazehost/host_key", O_RDONLY) >= 0) puts("key");
        if (creat("{folder}/new", 0600) >= 0) puts("write");
        if (open("/dev/pts", O_RDONLY) >= 0) puts("terminals");
        if (!connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to)) puts("tcp");
        if (socket(AF_UNIX, SOCK_STREAM, 0) >= 0) puts("unix");
        if (!kill({outsider}, 0)) puts("signal");
        if (open("/dev/shm", O_RDONLY) >= 0) puts("shm");
        execl("/bin/echo", "echo", "run", NULL);"#
    ));
    let mut command = site.command_at(&server, "goldchase");
    if let Some(version) = landlock_version {
        let options = ["-shared", "-fPIC", &format!("-DABI={version}")];
        command.env("LD_PRELOAD", site.compile(OLDER_KERNEL, "older.so", &options));
    }
    let host = site.serve(command);
    (host.printed_warnings(), Process::spawn(&mut host.ssh("ann", "-T")).finish().1)
}

#[test]
fn a_game_reaches_only_shared_memory_and_an_older_kernel_enforces_what_it_can() {
    // An older kernel cannot stand in for a newer one.
    let (warnings, allowed) = attempts(None);
    if warnings.is_empty() {
        assert_eq!(allowed, ["shm"]);
        let (warnings, allowed) = attempts(Some(1));
        assert!(warnings.contains("cannot restrict signals"), "{warnings}");
        assert_eq!(allowed, ["signal", "shm"]);
    }

    let (warnings, allowed) = attempts(Some(0));
    assert!(warnings.contains("cannot restrict files or signals"), "{warnings}");
    assert_eq!(allowed, ["read", "key", "write", "terminals", "signal", "shm", "run"]);
}

#[test]
fn recording_opens_its_own_folder_to_the_games_but_never_one_that_has_other_files() {
    for (folder, expected) in [("kept", "kept"), (".", "mazehost-recordings")] {
        let site = Site::new();
        let server = site.with_game(
            r#"
            if (!strcmp(arguments[1], "--watch")) return 0;
            if (creat("kept/new", 0600) >= 0) puts("kept");
            if (creat("mazehost-recordings/new", 0600) >= 0) puts("mazehost-recordings");
            if (creat("new", 0600) >= 0 || open("diary", O_RDONLY) >= 0) puts("beside");"#,
        );
        site.write(&[("diary", "secret")]);
        let mut command = site.command_at(&server, &format!("--record {folder} goldchase"));
        command.current_dir(&site.state);
        let host = site.serve(command);
        assert!(host.printed("Recordings:").ends_with(expected));
        if host.printed_warnings().is_empty() {
            assert_eq!(Process::spawn(&mut host.ssh("ann", "-T")).finish().1, [expected]);
        }
    }
}

#[test]
fn the_server_itself_is_confined_before_it_invites_anybody() {
    let host = Host::start("goldchase");
    let filters = |pid| status_number(pid, "Seccomp_filters:").unwrap();
    assert!(filters(host.process.pid()) > filters(nix::unistd::getpid()));
}

#[test]
fn a_map_file_is_read_whether_it_is_named_or_is_the_courses() {
    for (file, arguments) in [("small map", &["small map"][..]), ("mymap.txt", &["--shared"])] {
        let site = Site::new();
        fs::write(site.state.path().join(file), "1\n*******\n*      \n*******\n").unwrap();
        let mut command = site.command("goldchase");
        command.args(arguments).current_dir(&site.state);
        assert_eq!(site.serve(command).program("ann").1["walls"][0], "*******", "{file}");
    }
}

#[test]
fn a_maze_file_a_passphrase_file_and_a_join_by_name_all_work() {
    let (site, elsewhere) = (Site::new(), Site::new());
    fs::write(site.state.path().join("maze"), hall()).unwrap();
    fs::write(site.state.path().join("phrase"), "pear drum cedar\n").unwrap();
    let files = "--maze maze --passphrase-file phrase";

    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut friend = Command::new(MAZEWAR);
    friend.args(elsewhere.game_options("mazewar")).args(files.split(' ')).current_dir(&site.state);
    let friend = Process::spawn(friend.args([&format!("--listen=127.0.0.1:{port}"), "--headless"]));
    friend.next_line();

    let mut command = site.command(&format!("mazewar {files} --join localhost:{port}"));
    command.current_dir(&site.state);
    let host = site.serve(command);
    let _ann = host.program("ann");
    wait_for_rats(&friend, |rats| names(rats) == ["ann"]);
}
