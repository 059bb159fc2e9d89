//! The seccomp half: the system calls that fail, and those that do nothing.

use std::{collections::BTreeMap, env::consts::ARCH, io};

use libc::*;
use nix::errno::Errno;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen,
    SeccompCmpOp::{self, Eq, MaskedEq, Ne},
    SeccompCondition, SeccompFilter, SeccompRule, sock_filter,
};

use super::Policy;

/// Calls from this number up are newer than the lists below, or are x32's second copy of them all.
const FIRST_UNKNOWN: c_long = 451;
/// The bits of a socket's type that are not flags.
const SOCKET_TYPE: u64 = 0xf;

#[rustfmt::skip]
const REFUSED: &[c_long] = &[
    // Reaching into other processes.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_perf_event_open,
    SYS_setpriority, SYS_ioprio_set,
    // Changing a file without opening it for writing.
    SYS_truncate, SYS_fchown, SYS_fchownat,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    // The user's keys.
    SYS_add_key, SYS_request_key, SYS_keyctl,
    // Ways round this filter.
    SYS_io_uring_setup, SYS_bpf, SYS_unshare, SYS_setns,
];

#[rustfmt::skip]
const SYSTEM_V: [c_long; 11] = [
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
];

/// Landlock covers neither these nor the next, so they could change any file of the user's. Only
/// x86-64 still has the older form of each call.
#[rustfmt::skip]
pub const CHMOD: &[c_long] = &[SYS_fchmod, SYS_fchmodat, #[cfg(target_arch = "x86_64")] SYS_chmod];
#[rustfmt::skip]
const SET_TIMES: &[c_long] = &[
    SYS_utimensat,
    #[cfg(target_arch = "x86_64")] SYS_utime,
    #[cfg(target_arch = "x86_64")] SYS_utimes,
    #[cfg(target_arch = "x86_64")] SYS_futimesat,
];

/// Each with the index of its flags.
#[rustfmt::skip]
const OPEN: &[(c_long, u8)] = &[(SYS_openat, 2), #[cfg(target_arch = "x86_64")] (SYS_open, 1)];

/// These take a process's id first, where 0 is the caller.
const ONLY_ON_ITSELF: [c_long; 5] = [
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setattr,
    SYS_sched_setparam,
    SYS_sched_setscheduler,
];

/// An argument's index, a comparison and a value.
type Condition = (u8, SeccompCmpOp, c_int);

pub fn has_seccomp() -> bool {
    #[allow(unsafe_code)]
    // SAFETY: this request only returns a number.
    let mode = unsafe { prctl(PR_GET_SECCOMP) };
    mode >= 0
}

/// `None` where the kernel has no seccomp.
pub struct Filter(Option<BpfProgram>);

impl Filter {
    pub fn new(policy: &Policy) -> io::Result<Self> {
        Ok(Self(has_seccomp().then(|| program(policy)).transpose().map_err(io::Error::other)?))
    }

    pub fn apply(&self) -> nix::Result<()> {
        self.0.as_deref().map_or(Ok(()), seccompiler::apply_filter).map_err(|_| Errno::last())
    }
}

fn program(policy: &Policy) -> Result<BpfProgram, BackendError> {
    let mut rules = BTreeMap::<i64, Vec<_>>::new();
    for (call, conditions) in refusals(policy) {
        let conditions = conditions.into_iter().map(|(index, comparison, value)| {
            SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value as u64)
        });
        let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
        let rules = rules.entry(call).or_default();
        if !conditions.is_empty() {
            rules.push(SeccompRule::new(conditions)?);
        }
    }
    let refuse = SeccompAction::Errno(EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, ARCH.try_into()?)?;
    Ok([answers_by_number(policy), filter.try_into()?].concat())
}

/// A call is refused if it meets all the conditions of any one of its entries.
fn refusals(policy: &Policy) -> Vec<(c_long, Vec<Condition>)> {
    let has = |index, flags: c_int| (index, MaskedEq(flags as u64), flags);
    let mut refusals = vec![
        // Typing on a terminal.
        (SYS_ioctl, vec![(1, Eq, TIOCSTI as c_int)]),
        (SYS_ioctl, vec![(1, Eq, TIOCLINUX as c_int)]),
        // Unlike a pair of streams, a pair of datagram sockets can be aimed elsewhere.
        (SYS_socketpair, vec![(0, Ne, AF_UNIX)]),
        (SYS_socketpair, vec![(1, MaskedEq(SOCKET_TYPE), SOCK_DGRAM)]),
        (SYS_socketpair, vec![(1, MaskedEq(SOCKET_TYPE), SOCK_RAW)]),
        // This flag connects a TCP socket unseen by Landlock.
        (SYS_sendto, vec![has(3, MSG_FASTOPEN)]),
        (SYS_sendmsg, vec![has(2, MSG_FASTOPEN)]),
        (SYS_sendmmsg, vec![has(3, MSG_FASTOPEN)]),
    ];
    refusals.extend(REFUSED.iter().map(|&call| (call, vec![])));
    refusals.extend(ONLY_ON_ITSELF.map(|call| (call, vec![(0, Ne, 0)])));
    // Before Linux 6.2, Landlock lets O_TRUNC empty a file that is not opened for writing.
    for &(call, flags) in OPEN {
        let truncates =
            |mode| (flags, MaskedEq((O_WRONLY | O_RDWR | O_TRUNC) as u64), mode | O_TRUNC);
        refusals.extend([O_RDONLY, O_WRONLY | O_RDWR].map(|mode| (call, vec![truncates(mode)])));
    }
    if !policy.shares_memory {
        refusals.extend([SYS_mq_open, SYS_mq_unlink].map(|call| (call, vec![])));
    }
    if !policy.has_own_network {
        refusals.extend(SYSTEM_V.map(|call| (call, vec![])));
        // SOCK_DGRAM is 2. Every other type, such as TCP's and DCCP's, has one of these bits.
        refusals.extend([1, 4, 8].map(|bit| (SYS_socket, vec![(0, Ne, AF_NETLINK), has(1, bit)])));
    }
    if policy.udp {
        let other_family = [AF_INET, AF_INET6, AF_NETLINK].map(|family| (0, Ne, family));
        refusals.extend([
            (SYS_socket, other_family.into()),
            (SYS_socket, vec![(0, Eq, AF_NETLINK), (2, Ne, NETLINK_ROUTE)]),
        ]);
    } else {
        refusals.retain(|&(call, _)| call != SYS_socket);
        refusals.push((SYS_socket, vec![]));
    }
    if policy.max_memory.is_some() {
        // The limit counts neither shared memory nor a mapping that poses as a stack.
        refusals.push((SYS_mmap, vec![has(3, MAP_GROWSDOWN)]));
        refusals.push((SYS_mmap, vec![has(3, MAP_SHARED | MAP_ANONYMOUS)]));
    }
    if policy.max_memory.is_some() && !policy.shares_memory {
        refusals.push((SYS_memfd_create, vec![]));
    }
    refusals
}

/// seccompiler has one answer for all its rules, and cannot compare a call's number with a range.
/// So this goes before its program.
fn answers_by_number(policy: &Policy) -> BpfProgram {
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let answer = |comparison: u32, call: c_long, error: c_int| {
        let answer = step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error as u32, 0);
        [step(BPF_JMP | comparison | BPF_K, call as u32, 1), answer]
    };
    let mut program = vec![step(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    // These fail as on an older kernel, which every C library copes with. A filter cannot see
    // the flags of `openat2`.
    program.extend(answer(BPF_JGE, FIRST_UNKNOWN, ENOSYS));
    program.extend(answer(BPF_JEQ, SYS_openat2, ENOSYS));
    let ignored = CHMOD.iter().filter(|_| !policy.intercepts_chmod).chain(SET_TIMES);
    program.extend(ignored.flat_map(|&call| answer(BPF_JEQ, call, 0)));
    program
}
