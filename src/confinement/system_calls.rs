//! The seccomp half: the system calls that fail with `EPERM`.

use std::{collections::BTreeMap, env::consts::ARCH};

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen,
    SeccompCmpOp::{self, Eq, MaskedEq, Ne},
    SeccompCondition, SeccompFilter, SeccompRule, TargetArch, sock_filter,
};

use super::Policy;

/// Calls from this number up are newer than the lists below, or are x32's second copy of them all.
const FIRST_UNKNOWN: u32 = 451;
/// The bits of a socket's type that are not flags.
const SOCKET_TYPE: u64 = 0xf;

#[rustfmt::skip]
const REFUSED: &[c_long] = &[
    // Reaching into other processes.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_perf_event_open,
    SYS_setpriority, SYS_ioprio_set,
    // Changing a file without opening it for writing.
    SYS_truncate, SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    // The user's things that are not files.
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl,
    // Ways round this filter.
    SYS_io_uring_setup, SYS_bpf, SYS_unshare, SYS_setns,
];

/// Older forms of those, which later architectures do without.
#[cfg(target_arch = "x86_64")]
const REFUSED_OLD: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const REFUSED_OLD: &[c_long] = &[];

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
    mode >= 0 && TargetArch::try_from(ARCH).is_ok()
}

pub fn filter(policy: &Policy) -> Result<Option<BpfProgram>, BackendError> {
    if !has_seccomp() {
        return Ok(None);
    }
    let mut rules = BTreeMap::<i64, Vec<_>>::new();
    for (call, conditions) in refusals(policy) {
        let conditions = conditions.into_iter().map(|(index, comparison, value)| {
            SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value as u64)
        });
        let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
        #[allow(clippy::useless_conversion, reason = "c_long is narrower on some machines")]
        let rules = rules.entry(call.into()).or_default();
        if !conditions.is_empty() {
            rules.push(SeccompRule::new(conditions)?);
        }
    }
    let refuse = SeccompAction::Errno(EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, ARCH.try_into()?)?;
    Ok(Some([refuse_unknown_calls(), filter.try_into()?].concat()))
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
    refusals.extend(REFUSED.iter().chain(REFUSED_OLD).map(|&call| (call, vec![])));
    refusals.extend(ONLY_ON_ITSELF.map(|call| (call, vec![(0, Ne, 0)])));
    if policy.udp {
        let other_family = [AF_INET, AF_INET6, AF_NETLINK].map(|family| (0, Ne, family));
        refusals.extend([
            (SYS_socket, other_family.into()),
            (SYS_socket, vec![(0, Eq, AF_NETLINK), (2, Ne, NETLINK_ROUTE)]),
            // Of the types that IP has, only SOCK_DGRAM is even.
            (SYS_socket, vec![(0, Ne, AF_NETLINK), has(1, 1)]),
        ]);
    } else {
        refusals.push((SYS_socket, vec![]));
    }
    if policy.max_memory.is_some() {
        // The limit does not count shared memory.
        refusals.push((SYS_mmap, vec![has(3, MAP_SHARED | MAP_ANONYMOUS)]));
        refusals.push((SYS_memfd_create, vec![]));
    }
    refusals
}

/// They fail as on an older kernel, which every C library copes with. seccompiler cannot compare
/// a call's number with a range, so this goes before its program.
fn refuse_unknown_calls() -> BpfProgram {
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
    ]
}
