//! Hosts on switches, each a network namespace with no name.
//!
//! A switch is a namespace too, so nothing touches the machine's own network, and the kernel
//! takes it all down when the test ends, however it ends.

use std::{
    fs::File,
    os::fd::AsRawFd,
    process::{self, Command},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use nix::sched::{CloneFlags, setns, unshare};

use crate::{
    harness::{Player, Process, mazewar},
    interop::{SCRIPT, python},
};

pub struct Host {
    namespace: File,
}

impl Host {
    /// With loopback up, and no other interface.
    pub fn offline() -> Self {
        let create = || {
            unshare(CloneFlags::CLONE_NEWNET).expect("making a network namespace takes root");
            File::open("/proc/thread-self/ns/net").unwrap()
        };
        let host = Self { namespace: thread::spawn(create).join().unwrap() };
        host.run("ip link set lo up");
        host
    }

    /// Runs a shell script here, and returns its output.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let output = self.enter(|| Command::new("sh").args(["-ec", script]).output().unwrap());
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn spawn(&self, arguments: &str) -> Process {
        self.enter(|| Process::spawn(&mut mazewar(arguments)))
    }

    pub fn join(&self, arguments: &str) -> Player {
        Player::adopt(self.spawn(&format!("{arguments} --headless")))
    }

    /// The minimal player, which knows nothing of links.
    pub fn join_in_python(&self, arguments: &str) -> Player {
        Player::adopt(self.enter(|| Process::spawn(python(SCRIPT).args(arguments.split(' ')))))
    }

    /// Adds a firewall chain, such as `("input", "policy drop; iif lo accept")`.
    pub fn filter(&self, hook: &str, rules: &str) {
        let chain = format!("chain {hook} {{ type filter hook {hook} priority 0; {rules}; }}");
        self.run(&format!("nft 'table inet firewall {{ {chain}; }}'"));
    }

    pub fn drop_filters(&self) {
        self.run("nft delete table inet firewall");
    }

    /// Runs an action here. The sockets that it opens and the processes that it starts stay here.
    pub fn enter<T: Send>(&self, action: impl FnOnce() -> T + Send) -> T {
        let inside = || {
            setns(&self.namespace, CloneFlags::CLONE_NEWNET).unwrap();
            action()
        };
        thread::scope(|scope| scope.spawn(inside).join().unwrap())
    }
}

/// One Ethernet network.
pub struct Switch {
    /// Its bridge is called `hub`.
    pub host: Host,
    ports: AtomicUsize,
}

impl Switch {
    pub fn new() -> Self {
        let host = Host::offline();
        host.run("ip link add hub up type bridge mcast_snooping 0");
        Self { host, ports: AtomicUsize::new(0) }
    }

    /// Gives a host a new interface on this network, with an address such as `192.0.2.1/24` and
    /// no gateway. Returns the name of the switch's end of the cable.
    pub fn plug(&self, host: &Host, interface: &str, address: &str) -> String {
        let port = format!("port{}", self.ports.fetch_add(1, Ordering::Relaxed));
        let inside = format!("/proc/{}/fd/{}", process::id(), host.namespace.as_raw_fd());
        self.host.run(&format!(
            "ip link add {port} up master hub type veth peer name {interface} netns {inside}"
        ));
        host.run(&format!("ip address add {address} dev {interface}; ip link set {interface} up"));
        port
    }
}

/// Hosts on one switch, with a default route and a way to lose datagrams.
pub struct Lab {
    pub switch: Switch,
    /// Host `n` has the address 192.0.2.`n + 1` on `eth0`, whose other end is the switch's `port{n}`.
    pub hosts: Vec<Host>,
}

impl Lab {
    /// Each host loses this percentage of what the others send it, independently of the rest.
    pub fn new(size: usize, loss: u32) -> Self {
        let switch = Switch::new();
        let plug_in = |number| {
            let (host, address) = (Host::offline(), address(number));
            switch.plug(&host, "eth0", &format!("{address}/24"));
            host.run(&format!(
                "ip route add default dev eth0
                 nft 'add table ip lab
                      add chain ip lab cuts {{ type filter hook input priority 0; }}
                      add chain ip lab loss {{ type filter hook input priority 1; }}
                      add rule ip lab loss ip saddr {address} accept
                      add rule ip lab loss udp dport 5244 counter
                      add rule ip lab loss udp dport 5244 numgen random mod 100 < {loss} counter drop'"
            ));
            host
        };
        Self { hosts: (0..size).map(plug_in).collect(), switch }
    }

    /// One way: the listeners no longer hear the speakers.
    pub fn cut(&self, speakers: &[usize], listeners: &[usize]) {
        let speakers: Vec<_> = speakers.iter().copied().map(address).collect();
        let rule = format!("nft 'add rule ip lab cuts ip saddr {{ {} }} drop'", speakers.join(","));
        for &listener in listeners {
            self.hosts[listener].run(&rule);
        }
    }

    /// Ends every cut, and leaves the loss as it is.
    pub fn heal(&self) {
        for host in &self.hosts {
            host.run("nft flush chain ip lab cuts");
        }
    }

    /// How many datagrams have come to all hosts from others, and how many of them were lost.
    pub fn arrived_and_lost(&self) -> [usize; 2] {
        let listings = self.hosts.iter().map(|host| host.run("nft list chain ip lab loss"));
        listings.fold([0, 0], |totals, listing| {
            let mut counts = listing.split("packets ").skip(1).flat_map(|it| it.split(' ').next());
            totals.map(|total| total + counts.next().unwrap().parse::<usize>().unwrap())
        })
    }
}

fn address(host: usize) -> String {
    format!("192.0.2.{}", host + 1)
}
