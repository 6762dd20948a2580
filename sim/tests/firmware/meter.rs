//! The time and the charge that real firmware spends in each state.

use std::time::Duration;

use shakedown_sim::PowerState::{DeepSleep, Idle, Receiving, Running, Sending};
use shakedown_sim::{Chip, Consumption, Engine, Network, PowerState, World};

use crate::talk::{Talkers, talker};
use crate::{Bench, bare, chip};

const SECOND: Duration = Duration::from_secs(1);
const JOIN: &str = "wifi join dhcp Wokwi-GUEST";

/// What the first board draws in the next while.
fn measure(world: &mut World, time: Duration) -> Consumption {
    let before = world.board(0).consumption();
    world.run_until(world.now() + time, None).unwrap();
    world.board(0).consumption().since(&before)
}

fn share(drawn: &Consumption, state: PowerState) -> f64 {
    drawn.time_in(state).div_duration_f64(drawn.time())
}

#[test]
fn a_polling_loop_counts_as_running_and_a_power_cut_as_nothing() {
    let mut bench = Bench::new(bare("senses"), Network::default());
    bench.wait_for("senses: ready");
    assert_eq!(share(&measure(&mut bench.world, SECOND), Running), 1.0);
    bench.world.board_mut(0).write_console(b"sleep-pull\n");
    measure(&mut bench.world, SECOND);
    let asleep = measure(&mut bench.world, 3600 * SECOND);
    let microamps = match chip() {
        Chip::Esp32 => 10.0,
        Chip::Esp32c6 => 7.0,
        Chip::Esp32s3 => 8.0,
        _ => 5.0,
    };
    assert_eq!(share(&asleep, DeepSleep), 1.0);
    assert!((asleep.charge() * 1000.0 - microamps).abs() < 1e-6);
    bench.world.board_mut(0).set_power(false);
    assert_eq!(measure(&mut bench.world, SECOND), Consumption::default());
    bench.world.board_mut(0).set_power(true);
    assert_eq!(share(&measure(&mut bench.world, SECOND), Running), 1.0);
}

#[test]
fn a_station_listens_all_the_time_unless_it_saves_power() {
    let mut talkers = Talkers::new(&[talker(&[])], Network::default());
    assert!(share(&measure(&mut talkers.world, SECOND), Idle) > 0.99);
    talkers.order(0, JOIN);
    assert!(share(&measure(&mut talkers.world, SECOND), Receiving) > 0.99);
    talkers.order(0, "wifi doze");
    measure(&mut talkers.world, SECOND);
    let dozing = measure(&mut talkers.world, 10 * SECOND);
    assert!(
        (0.01..0.03).contains(&share(&dozing, Receiving)),
        "{dozing:?}"
    );
    assert!(share(&dozing, Idle) > 0.9, "{dozing:?}");
}

#[test]
fn a_soft_access_point_sends_for_as_long_as_its_beacons_take() {
    let mut talkers = Talkers::new(&[talker(&[])], Network::default());
    talkers.order(0, "wifi host 192.168.4.1/24 Setup");
    let drawn = measure(&mut talkers.world, SECOND);
    assert!((0.01..0.03).contains(&share(&drawn, Sending)), "{drawn:?}");
    assert!(share(&drawn, Receiving) > 0.97, "{drawn:?}");
}

#[test]
fn neither_the_engine_nor_how_often_it_is_read_changes_a_reading() {
    let reading = |engine, slice| {
        let world = World::new(1, &[talker(&[])], Network::default());
        let mut talkers = Talkers::of(world.with_engine(engine), 1);
        talkers.order(0, JOIN);
        talkers.tell(0, "wifi doze");
        let (began, world) = (talkers.world.now(), &mut talkers.world);
        while world.now() < began + SECOND {
            measure(world, (began + SECOND - world.now()).min(slice));
        }
        let all = world.board(0).consumption();
        assert!(all.time().abs_diff(world.now()) < Duration::from_micros(1));
        all
    };
    let whole = reading(Engine::default(), SECOND);
    assert_eq!(
        reading(Engine::default(), Duration::from_micros(777)),
        whole
    );
    assert_eq!(reading(Engine::Interpret, SECOND), whole);
}
