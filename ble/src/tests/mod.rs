//! Devices that share some air.

mod fuzz;
mod gatt;
mod hci;
mod pairing;

use std::time::Duration;

use crate::air::{Device, Packet};
use crate::host::{Characteristic, Failure, Fields, Link, Properties};
use crate::random::Random;
use crate::{Advertising, Peer, Uuid};

const INTERVAL: Duration = Duration::from_millis(30);
const SERVICE: Uuid = Uuid::short(0x181a);
const ALL: Properties = Properties(0x1e);

#[derive(Clone)]
struct Air<A = Peer, B = Peer> {
    phone: A,
    sensor: B,
    now: Duration,
    /// With their starts, and whether the phone has sent them.
    flying: Vec<(Duration, bool, Packet)>,
    sent: Vec<(Duration, Packet)>,
    loss_in_100: u32,
    random: Random,
}

impl<A: Device, B: Device> Air<A, B> {
    fn of(phone: A, sensor: B) -> Self {
        Self {
            phone,
            sensor,
            now: Duration::ZERO,
            flying: Vec::new(),
            sent: Vec::new(),
            loss_in_100: 0,
            random: Random::new(0),
        }
    }

    fn run(&mut self, time: Duration) {
        let deadline = self.now + time;
        loop {
            let ends = self.flying.iter().map(|it| it.0 + it.2.airtime());
            let next = ends
                .chain(self.phone.next_event())
                .chain(self.sensor.next_event())
                .min();
            self.now = next.map_or(deadline, |it| it.clamp(self.now, deadline));
            if self.now == deadline {
                return;
            }
            let (now, mut devices) = (
                self.now,
                [&mut self.sensor as &mut dyn Device, &mut self.phone],
            );
            for (start, is_from_phone, packet) in self
                .flying
                .extract_if(.., |it| it.0 + it.2.airtime() <= now)
            {
                devices[usize::from(!is_from_phone)].receive(start, &packet, -40);
            }
            for (device, is_phone) in devices.iter_mut().zip([false, true]) {
                if device.next_event().is_some_and(|it| it <= now)
                    && let Some(packet) = device.update(now)
                {
                    self.sent.push((now, packet.clone()));
                    if self.random.below(100) >= self.loss_in_100 {
                        self.flying.push((now, is_phone, packet));
                    }
                }
            }
        }
    }

    #[track_caller]
    fn until(&mut self, is_met: impl Fn(&Self) -> bool) {
        let deadline = self.now + Duration::from_secs(60);
        while !is_met(self) {
            assert!(self.now < deadline, "timed out");
            self.run(Duration::from_millis(10));
        }
    }
}

fn link(peer: &Peer) -> &Link {
    peer.link.as_ref().unwrap()
}

/// It has one characteristic that can do all, one that indicates, and one that is protected.
fn sensor() -> Peer {
    let mut sensor = Peer::new("sensor", 2);
    let long = "6e400001-b5a3-f393-e0a9-e50e24dcca9e".parse().unwrap();
    sensor
        .server
        .add(SERVICE, Uuid::short(1), ALL, b"one", false);
    sensor
        .server
        .add(SERVICE, long, Properties::INDICATE, b"", false);
    sensor
        .server
        .add(long, Uuid::short(3), ALL, b"secret", true);
    let fields = Fields {
        name: Some("a sensor with a long name".into()),
        services: vec![SERVICE],
        ..Fields::default()
    };
    let [data, scan_response] = fields.encode().unwrap();
    let advertising = Advertising {
        address: sensor.address,
        interval: Duration::from_millis(100),
        is_connectable: true,
        is_scannable: true,
        data,
        scan_response,
    };
    sensor.advertise(Duration::ZERO, Some(advertising));
    sensor
}

impl Air {
    fn connected(mtu: u16) -> Self {
        let mut air = Air::of(Peer::new("phone", 1), sensor());
        air.phone.mtu = mtu;
        air.connect();
        air
    }

    fn connect(&mut self) {
        self.phone.connect(self.sensor.address, INTERVAL);
        self.until(|it| it.phone.is_connected());
        self.outcome().unwrap();
    }

    fn disconnect(&mut self) {
        self.phone.disconnect();
        self.until(|it| !it.phone.is_connected() && !it.sensor.is_connected());
    }

    fn outcome(&mut self) -> Result<Vec<u8>, Failure> {
        self.until(|it| link(&it.phone).client.outcome().is_some() && link(&it.phone).backlog == 0);
        link(&self.phone).client.outcome().unwrap().clone()
    }

    /// Counts from the first that is the sensor's own.
    fn characteristic(&self, index: usize) -> Characteristic {
        self.sensor.server.characteristics[2 + index]
    }

    fn read(&mut self, index: usize) -> Result<Vec<u8>, Failure> {
        self.phone.read(self.characteristic(index).handle);
        self.outcome()
    }
}
