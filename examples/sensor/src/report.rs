//! The MQTT side: readings and events go out, and commands come in.

use alloc::format;
use alloc::string::String;

use embassy_net::Stack;
use embassy_time::{Duration, Instant, WithTimeout};
use esp_println::println;
use minimq::{Buffers, ConfigBuilder, Publication, QoS, Session, TopicFilter, Will};

use crate::slots::Slots;
use crate::thermometer::Thermometer;
use crate::{Result, cannot, tls, version};

const BROKER: (&str, u16) = ("broker.acme.test", 8883);
const KEEP_ALIVE_SECONDS: u16 = 10;
const DEFAULT_INTERVAL: Duration = Duration::from_secs(60);
const OFFLINE: &[u8] = br#"{"state":"offline"}"#;

type Broker<'a, 'b, 'c, 'd> = minimq::Connection<'a, 'b, &'c mut tls::Connection<'d>>;

pub struct Reporter {
    id: String,
    thermometer: Thermometer,
    interval: Duration,
    next_reading: Instant,
    readings: u32,
    /// One that the broker has yet to hear.
    event: Option<String>,
}

impl Reporter {
    pub fn new(thermometer: Thermometer) -> Self {
        let mac = esp_hal::efuse::base_mac_address();
        Self {
            id: mac.as_bytes()[3..]
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
            thermometer,
            interval: DEFAULT_INTERVAL,
            next_reading: Instant::MIN,
            readings: 0,
            event: None,
        }
    }

    pub fn note(&mut self, event: String) {
        println!("{event}");
        self.event = Some(event);
    }

    /// Stays with the broker until a command names a version to install, and returns that.
    pub async fn run(
        &mut self,
        stack: Stack<'_>,
        buffers: &mut tls::Buffers,
        slots: &mut Slots,
    ) -> Result<String> {
        let mut connection = tls::connect(stack, BROKER, buffers).await?;
        let result = self.converse(&mut connection, slots).await;
        tls::close(connection).await;
        result
    }

    async fn converse(
        &mut self,
        connection: &mut tls::Connection<'_>,
        slots: &mut Slots,
    ) -> Result<String> {
        let [mut incoming, mut outgoing] = [[0; 1024]; 2];
        let will = Will::new(&self.topic("status"), OFFLINE, &[]).unwrap();
        let config = ConfigBuilder::new(Buffers::new(&mut incoming, &mut outgoing))
            .keepalive_interval(KEEP_ALIVE_SECONDS)
            .client_id(&self.id)
            .and_then(|config| config.will(will.retained()));
        let mut session = Session::new(config.unwrap());
        let mut broker = session
            .connect(connection)
            .await
            .map_err(cannot("join the broker"))?;

        let commands = self.topic("command/+");
        let subscribed = broker.subscribe(&[TopicFilter::new(&commands)], &[]).await;
        subscribed.map_err(cannot("subscribe"))?;
        self.announce(&mut broker, "online").await?;
        loop {
            if self.next_reading <= Instant::now() {
                self.report(&mut broker, slots).await?;
            }
            if let Some(event) = self.event.take() {
                self.publish(&mut broker, "event", &event).await?;
            }
            let Ok(command) = broker.recv().with_deadline(self.next_reading).await else {
                continue;
            };
            let command = command.map_err(cannot("stay with the broker"))?;
            if let Some(version) = self.obey(command.topic(), command.payload()) {
                self.announce(&mut broker, "updating").await?;
                broker
                    .disconnect()
                    .await
                    .map_err(cannot("leave the broker"))?;
                return Ok(version);
            }
        }
    }

    async fn report(&mut self, broker: &mut Broker<'_, '_, '_, '_>, slots: &mut Slots) -> Result {
        self.next_reading = Instant::now() + self.interval;
        match self.thermometer.celsius().await {
            Ok(celsius) => {
                self.readings += 1;
                let json = format!(r#"{{"number":{},"celsius":{celsius:.1}}}"#, self.readings);
                self.publish(broker, "telemetry", &json).await?;
                slots.keep()?;
            }
            Err(error) => self.note(error),
        }
        Ok(())
    }

    /// Returns the version to install, if the command names one.
    fn obey(&mut self, topic: &str, value: &[u8]) -> Option<String> {
        let (name, value) = (
            topic.rsplit('/').next()?,
            str::from_utf8(value).unwrap_or(""),
        );
        let is_version = !value.is_empty() && value.chars().all(|it| matches!(it, '0'..='9' | '.'));
        match (name, value.parse()) {
            ("update", _) if is_version => return Some(value.into()),
            ("interval", Ok(seconds @ 1..=3600)) => {
                self.interval = Duration::from_secs(seconds);
                self.next_reading = Instant::now() + self.interval;
                self.note(format!("interval is {seconds} s"));
            }
            _ => self.note(format!("refused the command {name}")),
        }
        None
    }

    async fn announce(&self, broker: &mut Broker<'_, '_, '_, '_>, state: &str) -> Result {
        println!("{state}");
        let json = format!(r#"{{"state":"{state}","version":"{}"}}"#, version());
        self.publish(broker, "status", &json).await
    }

    async fn publish(&self, broker: &mut Broker<'_, '_, '_, '_>, name: &str, text: &str) -> Result {
        let topic = self.topic(name);
        let message = Publication::text(&topic, text).qos(QoS::AtLeastOnce);
        let message = if name == "status" {
            message.retain()
        } else {
            message
        };
        broker.publish(message).await.map_err(cannot("publish"))?;
        Ok(())
    }

    fn topic(&self, name: &str) -> String {
        format!("sensors/{}/{name}", self.id)
    }
}
