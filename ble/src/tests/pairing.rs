use super::*;
use crate::Status;
use crate::host::pairing::{Io, Method, Options, Prompt, Reason};
use crate::host::{AttError, Security};

fn prompt(peer: &Peer) -> Option<Prompt> {
    match &link(peer).security {
        Security::Pairing(session) => session.prompt(),
        _ => None,
    }
}

/// Plays the user of both. A passkey is mistyped by `slip`.
fn pair(air: &mut Air, [phone, sensor]: [Io; 2], is_legacy: bool, slip: u32) {
    air.sensor.pairing = Options {
        io: sensor,
        ..Options::default()
    };
    air.phone.pair(Options {
        io: phone,
        is_legacy,
        passkey: None,
    });
    air.run(Duration::from_secs(1));
    let passkey = match [prompt(&air.phone), prompt(&air.sensor)] {
        [Some(Prompt::Show(it)), _] | [_, Some(Prompt::Show(it))] => it,
        [Some(Prompt::Compare(one)), other] => {
            assert_eq!(other, Some(Prompt::Compare(one)));
            one
        }
        _ => 654_321,
    };
    air.phone.accept_pairing(Some(passkey ^ slip));
    air.sensor.accept_pairing(Some(passkey));
    let is_over = |it: &Peer| !matches!(link(it).security, Security::Pairing(_));
    air.until(|it| is_over(&it.phone) && is_over(&it.sensor));
}

#[test]
fn all_kinds_of_device_pair_and_use_their_bond_again() {
    let all = [
        Io::Display,
        Io::DisplayYesNo,
        Io::Keyboard,
        Io::Nothing,
        Io::KeyboardDisplay,
    ];
    let start = Air::connected(247);
    let mut methods = String::new();
    for is_legacy in [true, false] {
        for ios in all
            .iter()
            .flat_map(|phone| all.map(|sensor| [*phone, sensor]))
        {
            let mut air = start.clone();
            pair(&mut air, ios, is_legacy, 0);
            let Security::Encrypted(Some(method)) = link(&air.phone).security else {
                panic!("{ios:?} {is_legacy}: {:?}", link(&air.phone).security)
            };
            methods.push_str(&format!("{method:?}")[..1]);
            for _ in 0..2 {
                assert_eq!(air.read(2).is_ok(), method != Method::JustWorks);
                air.disconnect();
                air.connect();
                assert!(matches!(
                    link(&air.sensor).security,
                    Security::Encrypted(None)
                ));
            }
        }
    }
    let legacy = ["JJSJS", "JJSJS", "EEEJE", "JJJJJ", "EESJS"];
    let secure = ["JJSJS", "JCSJC", "EEEJE", "JJJJJ", "ECSJC"];
    assert_eq!(methods, [legacy, secure].concat().concat());
}

#[test]
fn a_wrong_passkey_fails_and_a_right_one_may_follow() {
    for is_legacy in [true, false] {
        let mut air = Air::connected(23);
        pair(&mut air, [Io::Keyboard, Io::Display], is_legacy, 1 << 17);
        let security = &link(&air.phone).security;
        assert!(matches!(
            security,
            Security::Failed {
                reason: Reason::CONFIRM_FAILED,
                is_by_peer: true
            }
        ));
        assert_eq!(
            air.read(2),
            Err(Failure::Refused(AttError::INSUFFICIENT_AUTHENTICATION))
        );
        pair(&mut air, [Io::Keyboard, Io::Display], is_legacy, 0);
        assert_eq!(air.read(2).unwrap(), b"secret");
    }
}

#[test]
fn an_encrypted_link_gets_a_stronger_key_and_shows_no_value() {
    let mut air = Air::connected(247);
    pair(&mut air, [Io::Nothing; 2], false, 0);
    assert!(air.read(2).is_err());
    pair(&mut air, [Io::DisplayYesNo; 2], false, 0);
    assert_eq!(air.read(2).unwrap(), b"secret");
    assert!(
        !air.sent
            .iter()
            .any(|it| it.1.pdu.windows(6).any(|it| it == b"secret"))
    );
}

#[test]
fn a_bond_that_the_peer_has_lost_is_refused() {
    let mut air = Air::connected(247);
    pair(&mut air, [Io::Nothing; 2], false, 0);
    air.disconnect();
    air.sensor.forget_bonds();
    air.connect();
    assert!(matches!(
        link(&air.phone).security,
        Security::Refused(Status::KEY_MISSING)
    ));
}
