//! `wokwi-wifi-ap`, a part without pins: it sets up the network around the board.

use crate::mac::MacAddress;
use crate::parts::Attributes;
use crate::radio::wifi::frame::is_group;
use crate::radio::wifi::{AccessPointSpec, CHANNELS, MAX_SSID};

pub const TYPE: &str = "wokwi-wifi-ap";

/// Fails with the reason if an attribute is wrong.
pub fn read(
    id: &str,
    attributes: &Attributes,
    others: &[AccessPointSpec],
) -> Result<AccessPointSpec, String> {
    let given = |name| attributes.text(name).filter(|text| !text.is_empty());
    let default = AccessPointSpec::guest();
    let ssid = given("ssid").unwrap_or("MyNetwork".to_owned());
    if ssid.len() > MAX_SSID {
        return Err(format!(
            "`ssid` has at most {MAX_SSID} bytes, not {}",
            ssid.len()
        ));
    }
    let channel = given("channel").map_or(Ok(default.channel), |text| {
        let channel = text
            .trim()
            .parse()
            .ok()
            .filter(|channel| CHANNELS.contains(channel));
        channel.ok_or_else(|| format!("`channel` is 1 to 13, not {text:?}"))
    })?;
    let is_free = |bssid: &[u8; 6]| others.iter().all(|other| other.bssid != *bssid);
    let bssid = match given("bssid") {
        Some(text) => (text.parse().ok().map(|MacAddress(bssid)| bssid))
            .filter(|bssid| !is_group(*bssid))
            .ok_or_else(|| format!("`bssid` looks like \"42:13:37:55:aa:01\", with an even first byte; {text:?} does not"))?,
        None => {
            let [a, b, c, d, e, first] = default.bssid;
            let mut choices = (first..=u8::MAX).map(|last| [a, b, c, d, e, last]);
            choices.find(is_free).ok_or("there are too many access points")?
        }
    };
    if !is_free(&bssid) {
        return Err("another access point has this `bssid`".to_owned());
    }
    Ok(AccessPointSpec {
        id: id.to_owned(),
        ssid,
        password: given("password").unwrap_or_default(),
        channel,
        bssid,
        internet: !matches!(given("internet").as_deref(), Some("0" | "false")),
    })
}

#[cfg(test)]
mod tests {
    use crate::diagram::Diagram;

    fn parse(attributes: &[&str]) -> Result<Diagram, String> {
        let part = |(index, attrs)| {
            format!(r#",{{"type": "wokwi-wifi-ap", "id": "ap{index}", "attrs": {{{attrs}}}}}"#)
        };
        let parts: String = attributes.iter().enumerate().map(part).collect();
        let text =
            format!(r#"{{"parts": [{{"type": "board-xiao-esp32-c3", "id": "esp"}}{parts}]}}"#);
        Diagram::parse(&text).map_err(|issue| issue.message)
    }

    #[test]
    fn access_points_get_wokwis_defaults_and_addresses_of_their_own() {
        let diagram = parse(&[r#""bssid": """#, r#""channel": 11, "internet": "0""#]).unwrap();
        let read = diagram.access_points.iter();
        let read: Vec<_> = read
            .map(|ap| (&*ap.ssid, ap.channel, ap.bssid[5], ap.internet))
            .collect();
        assert_eq!(
            read,
            [("MyNetwork", 6, 1, true), ("MyNetwork", 11, 2, false)]
        );
        assert_eq!(diagram.warnings(), []);
    }

    #[test]
    fn a_wrong_attribute_is_named() {
        let long = "x".repeat(33);
        let wrong = [
            ("channel", "14"),
            ("ssid", &long),
            ("bssid", "1:2:3:4:5:6"),
            ("bssid", "42:13:37:55:aa:01"),
        ];
        for (name, value) in wrong {
            let error = parse(&["", &format!(r#""{name}": "{value}""#)])
                .err()
                .unwrap();
            assert!(
                error.starts_with("`ap1`: ") && error.contains(name),
                "{error}"
            );
        }
    }
}
