//! The address at which units find whichever service belongs to their scenario.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use shakedown_http::{self as http, Parsed};
use shakedown_sim::{EventKind, Exchange, Host, RouteOptions};

use super::client::{Client, Secured, each_chunk, failure};
use super::trouble;
use crate::diagnostics::{Outcome, cause};
use crate::lock;
use crate::services::Settler;

/// A request that is longer goes through as it comes, without the clock.
const MAX_REQUEST: usize = 16 << 20;

/// One service of a scenario. Dropping the last handle ends the connections to it.
pub struct Upstream {
    address: SocketAddr,
    options: RouteOptions,
    secured: Option<Secured>,
    settler: Arc<Settler>,
    /// The scenario's time.
    pub now: Mutex<Duration>,
    /// The requests that have been answered, or never will be, and warnings.
    pub requests: Mutex<Vec<EventKind>>,
    /// All that has passed, in pieces.
    pub exchanges: Mutex<Vec<Exchange>>,
    clients: Mutex<Vec<Weak<TcpStream>>>,
}

impl Upstream {
    pub fn new(
        address: SocketAddr,
        options: RouteOptions,
        secured: Option<Secured>,
        settler: &Arc<Settler>,
    ) -> Arc<Self> {
        Arc::new(Self {
            address,
            options,
            secured,
            settler: Arc::clone(settler),
            now: Mutex::default(),
            requests: Mutex::default(),
            exchanges: Mutex::default(),
            clients: Mutex::default(),
        })
    }

    fn keep(&self, server: &TcpStream, bytes: [&[u8]; 2]) {
        let piece = Exchange::piece(server, *lock(&self.now), bytes);
        lock(&self.exchanges).extend(piece);
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        let clients = lock(&self.clients);
        for client in clients.iter().filter_map(Weak::upgrade) {
            _ = client.shutdown(Shutdown::Both);
        }
    }
}

/// It listens until the process ends. Between scenarios it closes every connection at once.
pub struct Proxy {
    pub port: u16,
    upstream: Arc<Mutex<Weak<Upstream>>>,
}

impl Proxy {
    pub fn listen(address: Ipv4Addr, port: Option<u16>) -> Outcome<Self> {
        let address = SocketAddr::from((address, port.unwrap_or(0)));
        let cannot = |error| {
            trouble(
                format!("cannot listen on {address}: {}", cause(&error)),
                "--bind, or `host` in the bench file, takes an address of this machine and a free port",
            )
        };
        let listener = TcpListener::bind(address).map_err(cannot)?;
        let port = listener.local_addr().map_err(cannot)?.port();
        let upstream = Arc::<Mutex<Weak<Upstream>>>::default();
        let current = Arc::clone(&upstream);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let upstream = lock(&current).clone();
                thread::spawn(move || serve(client, &upstream));
            }
        });
        Ok(Self { port, upstream })
    }

    pub fn lead_to(&self, upstream: &Arc<Upstream>) {
        *lock(&self.upstream) = Arc::downgrade(upstream);
    }
}

/// Methods and paths, oldest first.
type Unanswered = Mutex<VecDeque<(String, String)>>;

fn serve(client: TcpStream, upstream: &Weak<Upstream>) -> Option<()> {
    let client = Arc::new(client);
    let (address, secured) = upstream.upgrade().map(|upstream| {
        let mut clients = lock(&upstream.clients);
        clients.retain(|known| known.strong_count() > 0);
        clients.push(Arc::downgrade(&client));
        (upstream.address, upstream.secured.clone())
    })?;
    let server = TcpStream::connect(address).ok()?;
    (upstream.upgrade()?.settler).board_connects(server.local_addr().ok()?);
    server
        .set_nodelay(true)
        .and(client.set_nodelay(true))
        .ok()?;
    let client = Client::new(&client, secured.as_ref()).ok()?;
    let unanswered = Unanswered::default();
    let answer = |status| {
        let (method, path) = lock(&unanswered).pop_front()?;
        let request = EventKind::Request {
            method,
            path,
            status,
        };
        lock(&upstream.upgrade()?.requests).push(request);
        Some(())
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            let carried = carry_requests(&client, &server, upstream, &unanswered);
            if let Some(failure) = carried.as_ref().err().and_then(failure)
                && let Some(upstream) = upstream.upgrade()
            {
                let warning = format!("TLS to {} failed: {failure}", upstream.options.title);
                lock(&upstream.requests).push(EventKind::Warning(warning));
            }
            let half_closed = carried.is_ok() && upstream.strong_count() > 0;
            server.shutdown(if half_closed {
                Shutdown::Write
            } else {
                Shutdown::Both
            })
        });
        _ = each_chunk(&server, |chunk| {
            upstream
                .upgrade()
                .inspect(|it| it.keep(&server, [&[], chunk]));
            status_of(chunk).and_then(|status| answer(Some(status)));
            client.send(chunk)
        });
        client.close();
    });
    while answer(None).is_some() {}
    Some(())
}

fn carry_requests(
    client: &Client,
    mut server: &TcpStream,
    upstream: &Weak<Upstream>,
    unanswered: &Unanswered,
) -> io::Result<()> {
    let (mut pending, mut is_http) = (Vec::new(), true);
    client.each_chunk(|chunk| {
        let upstream = upstream.upgrade().ok_or(io::ErrorKind::NotConnected)?;
        upstream.keep(server, [chunk, &[]]);
        // Only a request that gets the clock has to be held back until it is whole.
        let clock_header = upstream.options.clock_header.as_ref().filter(|_| is_http);
        let mut ready = if clock_header.is_some() {
            Vec::new()
        } else {
            chunk.to_vec()
        };
        pending.extend(chunk);
        while is_http {
            match http::request(&pending) {
                Parsed::Partial if pending.len() < MAX_REQUEST => break,
                Parsed::Whole(request) => {
                    let whole: Vec<_> = pending.drain(..request.length).collect();
                    let millis = lock(&upstream.now).as_millis().to_string();
                    let stamp = |name: &String| http::set_header(&whole, name, &millis);
                    ready.extend(clock_header.map(stamp).unwrap_or_default());
                    is_http = !request.has_handshake;
                    lock(unanswered).push_back((request.method, request.path));
                }
                _ => is_http = false,
            }
        }
        if !is_http {
            ready.extend(pending.drain(..).filter(|_| clock_header.is_some()));
        }
        drop(upstream);
        server.write_all(&ready)
    })
}

fn status_of(reply: &[u8]) -> Option<u16> {
    let digits = reply.strip_prefix(b"HTTP/1.")?.get(2..5)?;
    str::from_utf8(digits).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    fn read_exactly(mut from: &TcpStream, expected: &str) {
        let mut bytes = vec![0; expected.len()];
        from.read_exact(&mut bytes).unwrap();
        assert_eq!(String::from_utf8_lossy(&bytes), expected);
    }

    #[test]
    fn a_request_gets_the_clock_and_its_connection_ends_with_the_scenario() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let proxy = Proxy::listen(Ipv4Addr::LOCALHOST, None).unwrap();
        let options = RouteOptions {
            clock_header: Some("X-Time".into()),
            ..RouteOptions::default()
        };
        let upstream = Upstream::new(
            listener.local_addr().unwrap(),
            options,
            None,
            &Arc::default(),
        );
        *lock(&upstream.now) = Duration::from_millis(1234);
        proxy.lead_to(&upstream);
        let connect = || TcpStream::connect((Ipv4Addr::LOCALHOST, proxy.port)).unwrap();

        let mut client = connect();
        client
            .write_all(b"PUT /a HTTP/1.1\r\nContent-Length: 2\r\n\r\nh")
            .unwrap();
        let (mut server, _) = listener.accept().unwrap();
        client.write_all(b"i").unwrap();
        read_exactly(
            &server,
            "PUT /a HTTP/1.1\r\nContent-Length: 2\r\nX-Time: 1234\r\n\r\nhi",
        );
        server
            .write_all(b"HTTP/1.1 204 No Content\r\n\r\n")
            .unwrap();
        read_exactly(&client, "HTTP/1.1 204 No Content\r\n\r\n");
        let (method, path, status) = ("PUT".into(), "/a".into(), Some(204));
        assert_eq!(
            *lock(&upstream.requests),
            [EventKind::Request {
                method,
                path,
                status
            }]
        );

        client.write_all(b"\x10not HTTP").unwrap();
        read_exactly(&server, "\x10not HTTP");

        drop(upstream);
        for mut client in [client, connect()] {
            assert_eq!(client.read(&mut [0]).unwrap(), 0);
        }
    }

    fn secured(takes_plain_text: bool) -> (TcpListener, Arc<Upstream>, SocketAddr) {
        let pem = include_str!("../../../../tls/tests/certs/rsa.pem");
        let secured = Secured {
            identity: Arc::new(shakedown_tls::Identity::new(pem, pem).unwrap()),
            host: "api.acme.test".into(),
            takes_plain_text,
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let (address, options) = (listener.local_addr().unwrap(), RouteOptions::default());
        let upstream = Upstream::new(address, options, Some(secured), &Arc::default());
        let proxy = Proxy::listen(Ipv4Addr::LOCALHOST, None).unwrap();
        proxy.lead_to(&upstream);
        (listener, upstream, (Ipv4Addr::LOCALHOST, proxy.port).into())
    }

    #[test]
    fn plain_text_reaches_a_service_with_tls_only_if_it_has_a_plain_address() {
        let warning = "TLS to the server failed: the firmware sent plain text";
        for (takes_plain_text, passes) in [(true, "hello"), (false, "")] {
            let (listener, upstream, address) = secured(takes_plain_text);
            let mut client = TcpStream::connect(address).unwrap();
            client.write_all(b"hello").unwrap();
            client.shutdown(Shutdown::Write).unwrap();
            assert_eq!(
                io::read_to_string(listener.accept().unwrap().0).unwrap(),
                passes
            );
            let is_warned = lock(&upstream.requests).contains(&EventKind::Warning(warning.into()));
            assert_eq!(is_warned, !takes_plain_text);
        }
    }

    #[test]
    #[ignore = "needs openssl"]
    fn tls_ends_at_the_proxy() {
        use std::process::{Command, Stdio};
        for takes_plain_text in [true, false] {
            let (listener, _upstream, address) = secured(takes_plain_text);
            let mut client = Command::new("openssl");
            client.args(["s_client", "-quiet", "-connect", &address.to_string()]);
            client
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            let mut client = client.spawn().unwrap();
            client.stdin.take().unwrap().write_all(b"ping").unwrap();
            let (mut server, _) = listener.accept().unwrap();
            read_exactly(&server, "ping");
            server.write_all(b"pong").unwrap();
            drop(server);
            let output = client.wait_with_output().unwrap();
            assert!(
                output.status.success() && output.stdout == b"pong",
                "{output:?}"
            );
        }
    }
}
