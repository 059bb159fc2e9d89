//! A confinement binds only its own thread, so each test tries things in a new one.

use std::{
    fs::{self, Permissions},
    io::ErrorKind::PermissionDenied,
    net::{TcpListener, TcpStream, UdpSocket},
    os::unix::{
        fs::PermissionsExt,
        net::{UnixDatagram, UnixListener, UnixStream},
    },
    process::{Command, Stdio},
    thread,
};

use nix::{sys::ptrace, unistd::Pid};

use super::*;

mod sandbox;

fn confined(policy: &Policy, attempts: impl FnOnce() + Send) {
    thread::scope(|scope| {
        scope.spawn(|| {
            Confinement::new(policy).unwrap().apply().unwrap();
            attempts();
        });
    });
}

#[track_caller]
fn assert_refused<T>(outcome: io::Result<T>) {
    assert_eq!(outcome.err().map(|why| why.kind()), Some(PermissionDenied));
}

#[test]
fn only_the_named_files_can_be_read_or_changed() {
    let folder = tempfile::tempdir().unwrap();
    let [diary, map, scratch] = ["diary", "map", "scratch"].map(|name| folder.path().join(name));
    fs::write(&diary, "secret")
        .and(fs::write(&map, "walls"))
        .and(fs::create_dir(&scratch))
        .unwrap();
    let policy =
        Policy { read: vec![map.clone()], write: vec![scratch.clone()], ..Policy::default() };
    confined(&policy, || {
        assert_eq!(fs::read(&map).unwrap(), b"walls");
        fs::write(scratch.join("notes"), "kept").unwrap();
        assert_refused(fs::read(&diary));
        assert_refused(fs::read_dir(&folder));
        assert_refused(fs::write(&map, ""));
        assert_refused(fs::remove_file(&diary));
        assert_refused(fs::rename(&diary, scratch.join("taken")));
        let before = fs::metadata(&diary).unwrap().permissions();
        fs::set_permissions(&diary, Permissions::from_mode(0o777)).unwrap();
        assert_eq!(fs::metadata(&diary).unwrap().permissions(), before);
    });
}

#[test]
fn only_the_named_programs_run() {
    confined(&Policy { run: vec!["/bin/true".into()], ..Policy::default() }, || {
        assert!(Command::new("/bin/true").status().unwrap().success());
        assert_refused(Command::new("/bin/sh").args(["-c", ":"]).status());
    });
}

#[test]
fn no_connection_opens_and_udp_only_by_leave() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let (tcp, _unix) = (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(&path));
    for udp in [false, true] {
        confined(&Policy { udp, ..Policy::default() }, || {
            assert_refused(TcpStream::connect(tcp.local_addr().unwrap()));
            assert_refused(UnixStream::connect(&path));
            assert_refused(UnixDatagram::pair());
            assert_eq!(UdpSocket::bind("127.0.0.1:0").is_ok(), udp);
        });
    }
}

/// Before Linux 6.12 the signal gets through, and the user must be told so.
#[test]
fn a_process_outside_is_not_traced_and_is_signalled_only_where_the_warning_says_so() {
    let is_warned = shortfall().is_some_and(|it| it.contains("signals"));
    let mut outside = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    confined(&Policy::default(), || {
        assert_eq!(ptrace::attach(Pid::from_raw(outside.id() as i32)), Err(Errno::EPERM));
        assert_eq!(
            outside.kill().map_err(|why| why.kind()).err(),
            (!is_warned).then_some(PermissionDenied)
        );
    });
    assert_eq!(outside.wait().unwrap().success(), !is_warned);
}

/// Landlock is left out, as on a kernel where it does not cover these.
#[test]
fn the_filter_alone_refuses_truncation_by_a_reader_and_other_kinds_of_socket() {
    use nix::{
        fcntl::{OFlag, open},
        sys::stat::Mode,
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "thesis").unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            Filter::new(&Policy { udp: true, ..Policy::default() }).unwrap().apply().unwrap();
            for mode in [OFlag::O_RDONLY, OFlag::O_WRONLY | OFlag::O_RDWR] {
                let opened = open(file.path(), mode | OFlag::O_TRUNC, Mode::empty());
                assert_eq!(opened.err(), Some(Errno::EPERM));
            }
            for kind in [socket2::Type::DCCP, socket2::Type::SEQPACKET, socket2::Type::STREAM] {
                assert_refused(socket2::Socket::new(socket2::Domain::IPV4, kind, None));
            }
        });
    });
    assert_eq!(fs::read(&file).unwrap(), b"thesis");
}
