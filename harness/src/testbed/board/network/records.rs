//! What DNS and multicast DNS have told the test, and what it has yet to ask.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;

use serde::Serialize;
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Label, Name, Packet, PacketFlag, Question, RCODE, TYPE};

/// No device has this many. More are ignored.
const MAX_RECORDS: usize = 256;

/// What a board advertises by multicast DNS.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MdnsAnswer {
    /// Such as `thing.local`.
    pub host: String,
    /// The address of that host.
    pub address: Ipv4Addr,
    /// A service's own name, without its type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// A service's port.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    /// A service's attributes, if it has told them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub txt: Option<BTreeMap<String, String>>,
}

/// A name's labels. One of them may have a dot in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels(Vec<Vec<u8>>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Data {
    Address(Ipv4Addr),
    Instance(Labels),
    Server(Labels, u16),
    Attributes(BTreeMap<String, String>),
}

#[derive(Default)]
pub struct Records {
    /// By their names in lower case.
    known: BTreeSet<(Labels, Data)>,
    /// A DNS server has said that it does not have the name.
    pub is_denied: bool,
}

impl Labels {
    pub fn of(name: &str) -> Self {
        Self(name.split('.').map(Vec::from).collect())
    }

    fn read(name: &Name) -> Self {
        Self(name.as_bytes().map(Vec::from).collect())
    }

    fn lower(&self) -> Self {
        Self(self.0.iter().map(|it| it.to_ascii_lowercase()).collect())
    }

    fn text(labels: &[Vec<u8>]) -> String {
        String::from_utf8_lossy(&labels.join(&b'.')).into_owned()
    }

    fn is_service(&self) -> bool {
        self.0.first().is_some_and(|label| label.starts_with(b"_"))
    }
}

/// `id` is zero for multicast DNS.
pub fn query(id: u16, (name, kind): &(Labels, TYPE)) -> Vec<u8> {
    let labels = Vec::from_iter(name.0.iter().map(|it| Label::new_unchecked(&it[..])));
    let (name, mut packet) = (Name::new_with_labels(&labels), Packet::new_query(id));
    if id != 0 {
        packet.set_flags(PacketFlag::RECURSION_DESIRED);
    }
    (packet.questions).push(Question::new(name, (*kind).into(), CLASS::IN.into(), false));
    packet.build_bytes_vec().unwrap_or_default()
}

impl Records {
    /// Takes in a reply. One to a query that has an id must repeat that.
    pub fn hear(&mut self, id: u16, bytes: &[u8]) {
        let is_reply =
            |it: &Packet| it.has_flags(PacketFlag::RESPONSE) && (id == 0 || it.id() == id);
        let Some(packet) = Packet::parse(bytes).ok().filter(is_reply) else {
            return;
        };
        self.is_denied |= id != 0 && packet.rcode() != RCODE::NoError;
        for record in packet.answers.iter().chain(&packet.additional_records) {
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            let data = match &record.rdata {
                RData::A(it) => Data::Address(it.address.into()),
                RData::PTR(it) => Data::Instance(Labels::read(&it.0)),
                RData::SRV(it) => Data::Server(Labels::read(&it.target), it.port),
                RData::TXT(it) => Data::Attributes(
                    (it.iter_raw().filter(|(key, _)| !key.is_empty()))
                        .map(|(key, value)| (text(key), text(value.unwrap_or_default())))
                        .collect(),
                ),
                _ => continue,
            };
            self.add(
                Labels::read(&record.name).lower(),
                data,
                id == 0 && record.ttl == 0,
            );
        }
    }

    fn add(&mut self, name: Labels, data: Data, is_goodbye: bool) {
        let is_single = matches!(data, Data::Server(..) | Data::Attributes(_));
        self.known.retain(|(own, old)| {
            let is_alike = std::mem::discriminant(old) == std::mem::discriminant(&data);
            *own != name || !(*old == data || is_single && is_alike)
        });
        if !is_goodbye && self.known.len() < MAX_RECORDS {
            self.known.insert((name, data));
        }
    }

    fn about(&self, name: &Labels) -> impl Iterator<Item = &Data> + use<'_> {
        let name = name.lower();
        (self.known.iter()).filter_map(move |(own, data)| (*own == name).then_some(data))
    }

    fn instances(&self, service: &Labels) -> impl Iterator<Item = &Labels> + use<'_> {
        self.about(service).filter_map(|data| match data {
            Data::Instance(name) => Some(name),
            _ => None,
        })
    }

    fn server(&self, instance: &Labels) -> Option<(&Labels, u16)> {
        self.about(instance).find_map(|data| match data {
            Data::Server(host, port) => Some((host, *port)),
            _ => None,
        })
    }

    /// All that there is to ask about a host or a type of service, as far as is known.
    pub fn questions(&self, name: &Labels) -> Vec<(Labels, TYPE)> {
        if !name.is_service() {
            return vec![(name.clone(), TYPE::A)];
        }
        let mut all = vec![(name.clone(), TYPE::PTR)];
        for instance in self.instances(name) {
            all.extend([TYPE::TXT, TYPE::SRV].map(|kind| (instance.clone(), kind)));
            all.extend(
                self.server(instance)
                    .map(|(host, _)| (host.clone(), TYPE::A)),
            );
        }
        all
    }

    /// One for each address of a host, or of each instance of a service.
    pub fn answers(&self, name: &Labels) -> Vec<MdnsAnswer> {
        if !name.is_service() {
            return self.addresses(name).collect();
        }
        let mut all = Vec::new();
        for instance in self.instances(name) {
            let Some((host, port)) = self.server(instance) else {
                continue;
            };
            let txt = self.about(instance).find_map(|data| match data {
                Data::Attributes(attributes) => Some(attributes),
                _ => None,
            });
            all.extend(self.addresses(host).map(|answer| MdnsAnswer {
                instance: instance.0.get(..1).map(Labels::text),
                port: Some(port),
                txt: txt.cloned(),
                ..answer
            }));
        }
        all
    }

    fn addresses(&self, host: &Labels) -> impl Iterator<Item = MdnsAnswer> {
        self.about(host).filter_map(|data| match data {
            Data::Address(address) => Some(MdnsAnswer {
                host: Labels::text(&host.0),
                address: *address,
                instance: None,
                port: None,
                txt: None,
            }),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use serde_json::json;

    use super::*;

    /// With compressed names, the bit that flushes caches, and a dot inside a label.
    const REPLY: &[u8] = b"\0\0\x84\0\0\0\0\x01\0\0\0\x03\
        \x05_http\x04_tcp\x05local\0\0\x0c\0\x01\0\0\0\x78\0\x09\x06Lamp.2\xc0\x0c\
        \xc0\x28\0\x21\x80\x01\0\0\0\x78\0\x0d\0\0\0\0\x1f\x90\x04Lamp\xc0\x17\
        \xc0\x28\0\x10\x80\x01\0\0\0\x78\0\x08\x03v=2\x03new\
        \x04lamp\xc0\x17\0\x01\x80\x01\0\0\0\x78\0\x04\x0a\x0d\x25\x02";

    #[test]
    fn a_service_is_put_together_from_its_records_until_it_says_goodbye() {
        let (mut records, service) = (Records::default(), Labels::of("_HTTP._tcp.local"));
        records.hear(7, REPLY);
        assert_eq!(records.questions(&service).len(), 1);
        records.hear(0, REPLY);
        let expected = json!([{
            "instance": "Lamp.2", "host": "Lamp.local", "address": "10.13.37.2", "port": 8080,
            "txt": { "v": "2", "new": "" },
        }]);
        assert_eq!(json!(records.answers(&service)), expected);
        let mut goodbye = REPLY.to_vec();
        goodbye[37] = 0;
        records.hear(0, &goodbye);
        assert_eq!(records.answers(&service), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, ..crate::seeded() })]

        #[test]
        fn whatever_a_board_answers_the_next_questions_can_be_read(
            damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), 0..50_u8, Just(0xc0)]), 1..5),
            cut in any::<Option<Index>>(),
        ) {
            let (mut bytes, mut records) = (REPLY.to_vec(), Records::default());
            damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            bytes.truncate(cut.map_or(usize::MAX, |at| at.index(bytes.len())));
            records.hear(0, &bytes);
            let service = Labels::of("_http._tcp.local");
            prop_assert!(records.answers(&service).len() <= 3);
            for question in records.questions(&service) {
                let bytes = query(0, &question);
                prop_assert_eq!(Labels::read(&Packet::parse(&bytes).unwrap().questions[0].qname), question.0);
            }
        }
    }
}
