//! Emulators and sandboxes, such as qemu-user and gVisor, refuse some socket options.

use std::{mem::offset_of, os::unix::process::CommandExt, process::Command};

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO, c_int,
    seccomp_data, sock_filter, sock_fprog,
};
use nix::{errno::Errno, sys::prctl};

use crate::harness::{Game, Player, Process, wait_for_agreement};

/// Installs a seccomp filter under which `setsockopt` fails for this option.
#[allow(unsafe_code)]
fn refuse(command: &mut Command, option: c_int) -> &mut Command {
    let low_half = if cfg!(target_endian = "big") { 4 } else { 0 };
    let third_argument = offset_of!(seccomp_data, args) + 2 * size_of::<u64>() + low_half;
    // A comparison that fails skips `jf` instructions.
    let instruction = |code: u32, k: u32, jf: u8| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = [
        instruction(BPF_LD | BPF_W | BPF_ABS, offset_of!(seccomp_data, nr) as u32, 0),
        instruction(BPF_JMP | BPF_JEQ, libc::SYS_setsockopt as u32, 3),
        instruction(BPF_LD | BPF_W | BPF_ABS, third_argument as u32, 0),
        instruction(BPF_JMP | BPF_JEQ, option as u32, 1),
        instruction(BPF_RET, SECCOMP_RET_ERRNO | libc::ENOPROTOOPT as u32, 0),
        instruction(BPF_RET, SECCOMP_RET_ALLOW, 0),
    ];
    let install = move || {
        prctl::set_no_new_privs()?;
        let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        let mode = libc::c_ulong::from(libc::SECCOMP_MODE_FILTER);
        // SAFETY: the kernel only reads the program, which outlives the call.
        Errno::result(unsafe { libc::prctl(libc::PR_SET_SECCOMP, mode, &program) })?;
        Ok(())
    };
    // SAFETY: between `fork` and `exec` the closure makes two system calls, and allocates nothing.
    unsafe { command.pre_exec(install) }
}

#[test]
fn a_game_goes_on_without_the_socket_options_that_only_refine_it() {
    let game = Game::new();
    let mut command = game.command("ann");
    for option in [libc::IP_MULTICAST_ALL, libc::SO_BINDTODEVICE, libc::SO_TIMESTAMP] {
        refuse(&mut command, option);
    }
    wait_for_agreement([&mut Player::start(&mut command), &mut game.join("bob")]);
}

#[test]
fn being_unable_to_join_the_group_anywhere_is_an_error_with_its_cause() {
    let game = Game::new();
    let mut ann = Process::spawn(refuse(&mut game.command("--headless"), libc::IP_ADD_MEMBERSHIP));
    assert_eq!(ann.finish(), (1, vec![]));
    let (group, cause) = (format!("224.1.1.1:{}", game.port()), "Protocol not available");
    assert_eq!(
        ann.stderr(),
        format!("mazewar: cannot join the multicast group {group}: {cause}\n")
    );
}
