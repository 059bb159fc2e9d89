//! A link that can stall, or be slow. Like a router with a deep queue, it takes all that the server sends.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

pub struct Proxy {
    pub port: u16,
    link: Arc<Mutex<Link>>,
}

#[derive(Default)]
struct Link {
    client: Option<TcpStream>,
    /// `Some` while it is stalled.
    queue: Option<Vec<u8>>,
    bytes_from_server: usize,
}

impl Proxy {
    /// Carries one connection to a port on loopback.
    pub fn to(server_port: u16) -> Self {
        Self::limited(server_port, u32::MAX)
    }

    /// The same, with so many bytes a second towards the client.
    pub fn limited(server_port: u16, rate: u32) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), link: Arc::default() };
        let link = Arc::clone(&proxy.link);
        thread::spawn(move || {
            let client = listener.accept().unwrap().0;
            let server = TcpStream::connect((Ipv4Addr::LOCALHOST, server_port)).unwrap();
            link.lock().unwrap().client = client.try_clone().ok();
            thread::scope(|scope| {
                scope.spawn(|| {
                    let _ = io::copy(&mut &client, &mut &server);
                    let _ = server.shutdown(Shutdown::Write);
                });
                let mut buffer = vec![0; (rate as usize / 10).min(1 << 14)];
                while let Ok(length @ 1..) = (&server).read(&mut buffer) {
                    thread::sleep(Duration::from_secs(length as u64) / rate);
                    let mut link = link.lock().unwrap();
                    link.bytes_from_server += length;
                    link.send(&buffer[..length]);
                }
                let _ = client.shutdown(Shutdown::Both);
            });
        });
        proxy
    }

    /// From now on nothing reaches the client. What the client sends still arrives.
    pub fn stall(&self) {
        self.link.lock().unwrap().queue = Some(Vec::new());
    }

    pub fn resume(&self) {
        let mut link = self.link.lock().unwrap();
        let queue = link.queue.take().unwrap();
        link.send(&queue);
    }

    pub fn bytes_from_server(&self) -> usize {
        self.link.lock().unwrap().bytes_from_server
    }
}

impl Link {
    fn send(&mut self, bytes: &[u8]) {
        if let Some(queue) = &mut self.queue {
            queue.extend(bytes);
        } else if let Some(client) = &mut self.client {
            let _ = client.write_all(bytes);
        }
    }
}
