//! The connected sensor, which sends a reading a minute over MQTT with TLS.

use anyhow::{Result, ensure};

use super::cost::Cost;
use super::support::{median, scratch};
use crate::program::Shakedown;

const RUNS: usize = 3;
const LEAST_SPEED_UP: f64 = 500.0;
/// Of the peak memory, from a tenth of the day to all of it.
const MOST_GROWTH: f64 = 1.1;
const DAY_MINUTES: u32 = 24 * 60;

const PROJECT: &str = "
[wokwi]
version = 1
firmware = '../../sensor.elf'
[shakedown]
diagram = '../../../examples/sensor/diagram.json'
[shakedown.services.broker]
builtin = 'mqtt'
hosts = ['broker.acme.test:8883']
tls.cert = '../../../examples/sensor/certs/server.pem'
tls.key = '../../../examples/sensor/certs/server.key'
";

const PARTITIONS: &str = "idf.partition_table = '../../../examples/sensor/partitions.csv'";

pub fn a_day() -> Result<()> {
    let shakedown = Shakedown::find()?;
    scratch("telemetry/wokwi.toml", PROJECT)?;
    scratch("telemetry/espflash.toml", PARTITIONS)?;
    let cost = |minutes: u32| {
        // The first reading comes at the start.
        let steps = format!(
            "steps:
- repeat:
    times: {}
    steps: [{{ wait-mqtt: sensors/+/telemetry, timeout: 61s }}]
- wait-mqtt: {{ topic: sensors/+/telemetry, json: {{ number: {} }} }}
  timeout: 61s",
            minutes,
            minutes + 1
        );
        let scenario = scratch("telemetry/day.yaml", &steps)?;
        let run = || Cost::of(&mut shakedown.run(&[&scenario]), 0);
        median(RUNS, run, |cost| cost.seconds)
    };
    let (tenth, day) = (cost(DAY_MINUTES / 10)?, cost(DAY_MINUTES)?);
    let speed_up = f64::from(DAY_MINUTES * 60) / day.seconds;
    let (_, growth) = day.growth(&tenth);
    println!("24 hours of telemetry, each message waited for, median of {RUNS} runs");
    println!("  {day}: {speed_up:.0} times real time  (at least {LEAST_SPEED_UP})");
    println!("  a tenth takes {tenth}, so memory grows {growth:.2} times  (at most {MOST_GROWTH})");
    ensure!(speed_up >= LEAST_SPEED_UP, "too slow");
    ensure!(growth <= MOST_GROWTH, "memory grows with time");
    Ok(())
}
