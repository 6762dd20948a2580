//! OpenSSL as the client: it checks every signature, cipher suite and fault.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use shakedown_tls::{Call, CertificateFault, Identity, Session};

const HOST: &str = "api.acme.test";
/// 2026-01-01
const DATE: u64 = 1_767_225_600;

/// All that OpenSSL prints, and why the session failed.
fn connect(key: &str, fault: Option<CertificateFault>, flags: &str) -> (String, Option<String>) {
    let [own, ca] = ["", "-ca"].map(|end| format!("tests/certs/{key}{end}.pem"));
    let texts = [&own, &ca].map(|file| fs::read_to_string(file).unwrap());
    let identity = Identity::new(&texts[0], &texts[0]).unwrap();
    let identity = identity.with_issuer(&texts[1], &texts[1]).unwrap();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    let server = thread::spawn(move || {
        let date = Duration::from_secs(DATE);
        let call = Call {
            host: HOST,
            date,
            seed: b"1",
            fault,
        };
        let mut session = Session::new(&identity, call).unwrap();
        let (mut socket, mut buffer) = (listener.accept().unwrap().0, [0; 4096]);
        while let Ok(length @ 1..) = socket.read(&mut buffer) {
            let received = session.receive(&buffer[..length]);
            if !received.plain.is_empty() {
                session.send(&received.plain.to_ascii_uppercase());
                session.close();
            }
            _ = socket.write_all(&session.take_output());
            if received.failure.is_some() {
                return received.failure;
            }
        }
        session.hung_up()
    });
    let words = format!(
        "s_client -connect {address} -quiet -CAfile {ca} -verify_return_error \
         -verify_hostname {HOST} -attime {DATE} {flags}"
    );
    let mut client = Command::new("openssl");
    client.args(words.split_whitespace()).stdin(Stdio::piped());
    let mut client = client
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    client.stdin.take().unwrap().write_all(b"ping").unwrap();
    let output = client.wait_with_output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    (printed, server.join().unwrap().map(|it| it.to_string()))
}

#[test]
#[ignore = "needs openssl"]
fn every_version_suite_and_group_works_with_both_kinds_of_key() {
    for (key, name) in [("ecdsa", "ECDSA"), ("rsa", "RSA")] {
        for (bits, hash, group) in [(128, 256, "X25519:P-256"), (256, 384, "P-256")] {
            for flags in [
                format!("-tls1_2 -cipher ECDHE-{name}-AES{bits}-GCM-SHA{hash} -groups {group}"),
                // With no share that we know, the client is asked for another.
                format!("-tls1_3 -ciphersuites TLS_AES_{bits}_GCM_SHA{hash} -groups X448:{group}"),
            ] {
                let (printed, failure) = connect(key, None, &flags);
                assert!(printed.ends_with("PING"), "{flags}: {printed}");
                assert_eq!(failure, None);
            }
        }
    }
}

#[test]
#[ignore = "needs openssl"]
fn each_fault_is_refused_for_its_own_reason() {
    for key in ["ecdsa", "rsa"] {
        for (fault, reason) in [
            (
                CertificateFault::UnknownIssuer,
                "unable to get local issuer",
            ),
            (CertificateFault::Expired, "certificate has expired"),
            (CertificateFault::WrongName, "hostname mismatch"),
        ] {
            let (printed, failure) = connect(key, Some(fault), "");
            assert!(printed.contains(reason), "{printed}");
            assert!(failure.unwrap().starts_with("the firmware sent the alert"));
            // A client that overlooks that reason finds no other.
            let excuse = match fault {
                CertificateFault::Expired => "-attime 1766000000",
                CertificateFault::WrongName => "-verify_hostname wrong-name.invalid",
                _ => continue,
            };
            let (printed, _) = connect(key, Some(fault), excuse);
            assert!(printed.ends_with("PING"), "{printed}");
        }
    }
}

#[test]
#[ignore = "needs openssl"]
fn a_client_with_nothing_in_common_is_told_what_it_lacks() {
    for (flags, lack) in [
        ("-tls1_2 -cipher ECDHE-RSA-AES128-SHA256", "AES-GCM"),
        ("-tls1_3 -groups P-384", "X25519 or P-256"),
        ("-tls1_1 -cipher ALL:@SECLEVEL=0", "TLS 1.2 or 1.3"),
    ] {
        let failure = connect("rsa", None, flags).1.unwrap();
        assert!(failure.contains(lack), "{flags}: {failure}");
    }
}
