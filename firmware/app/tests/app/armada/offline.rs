//! Armada when the network or the server lets it down.

use battleship_rules::Cell;
use battleship_rules::armada::Path;
use handheld_app::{Event, HttpError, Response, Wifi};

use super::table::{JAN, Table, shot};

/// jan has one shot on its way to a server that does not answer.
fn sending() -> Table {
    let mut table = Table::playing(&["ada"]);
    table.keys("# 6# *");
    table.online = false;
    table.keys("2#").expect("Sending your turn...");
    table
}

#[test]
fn h6_each_trouble_is_named_and_the_same_request_is_sent_again() {
    let reply = |status, body: &str| {
        let body = body.into();
        Ok(Response { status, body })
    };
    let mut table = sending();
    let request = table.rig.request.clone();
    for (result, banner) in [
        (Err(HttpError::UnknownHost), "Server name not found."),
        (Err(HttpError::TimedOut), "Server not answering."),
        (reply(429, ""), "Server is busy."),
        (reply(503, ""), "Server has a fault."),
        (reply(200, "<html>"), "Server reply unreadable."),
        (reply(404, "<html>"), "Server reply unreadable."),
    ] {
        table.rig.answer(result).expect(banner).picture("trouble");
        assert_eq!(table.rig.wait(400).request, None);
        assert_eq!(table.rig.wait(4000).request, request);
    }
    table.online = true;
    table
        .poll()
        .expect("Waiting for ada.")
        .expect_no("Retrying");
}

#[test]
fn h6_a_request_takes_over_the_screen_only_when_it_is_slow() {
    let mut table = sending();
    table.rig.expect("Send turn").picture("brief-wait");
    table.rig.wait(500).expect_no("Send turn");
    table.rig.expect("It is kept until it gets through.");
}

#[test]
fn h6_without_wifi_the_turn_waits_and_goes_when_it_is_back() {
    let mut table = Table::playing(&["ada"]);
    table.rig.send(Event::Wifi(Wifi::Down)).expect("No Wi-Fi.");
    table.keys("# 6# * 2#").wait(60_000);
    assert_eq!((table.rig.app.wake_at(), &table.rig.request), (None, &None));
    table.rig.send(Event::Wifi(Wifi::Up));
    table.keys("").expect("Waiting for ada.");
}

#[test]
fn h6_keys_are_answered_during_a_request_and_the_turn_is_kept() {
    let mut table = sending();
    table.keys("*").expect("1 move").expect("8 JanBucks");
    table
        .rig
        .fail(HttpError::TimedOut)
        .power_cycle()
        .open("Armada");
    table.online = true;
    table.keys("# # 2#");
    assert_eq!(
        table.jan().turn.as_ref().unwrap().moves,
        [shot("ada", 1, 0)]
    );
}

#[test]
fn a18_a_turn_whose_reply_was_lost_counts_once() {
    let mut table = sending();
    table.handle(&table.rig.request.clone().unwrap()).unwrap();
    table.rig.fail(HttpError::TimedOut);
    table.online = true;
    table.poll().expect("Waiting for ada.");
    assert_eq!(table.jan().money, 8);
}

#[test]
fn a18_the_key_of_a_join_outlives_a_power_cut() {
    let mut table = Table::new(&[]);
    table.online = false;
    let first = table.keys(JAN).request.clone().unwrap();
    table.rig.power_cycle().open("Armada");
    assert_eq!(table.keys(JAN).request, Some(first));
}

#[test]
fn h6_a_fleet_that_was_not_sent_keeps_its_last_ship_and_path() {
    let mut table = Table::placing(&[]);
    table.keys("## ## ## ## # 688 ##").expect("Fleet ready");
    table.online = false;
    table.keys("# *").expect("All placed").picture("all-placed");
    table.rig.power_cycle().open("Armada");
    table.online = true;
    table.keys("# ##").expect("Waiting for an opponent");
    let path = Path::between(Cell::new(0, 4), Cell::new(1, 6));
    assert_eq!(table.jan().ships[4].path, path);
}
