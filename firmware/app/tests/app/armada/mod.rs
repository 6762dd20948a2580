//! Armada's screens.

mod offline;
mod saves;
mod table;

use battleship_rules::armada::wire::Rank;
use battleship_rules::armada::{Kind, MAX_MOVES, Move, Path};
use battleship_rules::{Cell, Direction, Rng};

use table::{JAN, STACKED, Table, name, shot, stacked};

#[test]
fn a1_a_name_is_asked_for_once() {
    let mut table = Table::new(&[]);
    table.keys("0").expect("No name yet");
    table.keys("#").expect("What is your name?").picture("name");
    table.keys(JAN).expect("jan, you are in room 1.");
    table.rig.power_cycle().open("Armada");
    table.rig.expect("Take turn").picture("home");
}

#[test]
fn a1_logging_out_resigns_and_wipes_the_player() {
    let mut table = Table::playing(&["ada"]);
    table.keys("* 2# 6#").expect("Take turn");
    assert!(table.jan().is_playing());
    table.keys("##").expect("What is your name?");
    assert!(!table.jan().is_playing());
    table.rig.power_cycle().open("Armada").expect("0/10");
}

#[test]
fn a2_a_name_that_is_taken_can_be_edited() {
    let mut table = Table::new(&[]);
    table.keys("## 0").expect("Name taken");
    table.keys("#").expect("2/10");
}

#[test]
fn a3_ships_cannot_overlap_and_can_be_taken_back() {
    let mut table = Table::placing(&[]);
    table.keys("## 2").expect("It overlaps").picture("overlap");
    table.keys("#").expect("Not allowed");
    table.keys("# * 5 666666666666").expect("At 9,0");
    table.keys(STACKED).expect("Waiting for an opponent");
    let carrier = table.jan().ships[0];
    assert_eq!((carrier.at.x, carrier.direction), (9, Direction::Down));
}

#[test]
fn a4_a_path_has_the_ship_on_its_edge() {
    let mut table = Table::placing(&[]);
    table
        .keys("66 88 # 6666666 88")
        .expect("At 5,4")
        .picture("path");
    table.keys("# 42 #").expect("must lie on its path");
    table.keys("# 8 #").expect("Ship 2 of 5");
    table.keys("## ## ## ## #");
    let path = Path::between(Cell::new(1, 2), Cell::new(5, 4));
    assert_eq!(table.jan().ships[0].path, path);
}

#[test]
fn h2_the_buttons_alone_turn_and_place_a_ship() {
    let mut table = Table::placing(&[]);
    table.keys("Oo nnnnnnnnnn nnnnnn N oo oo O no oo oo oo oo o");
    let carrier = table.jan().ships[0];
    assert_eq!(carrier.at, Cell::new(6, 1));
    assert_eq!(carrier.direction, Direction::Down);
}

#[test]
fn a6_a_turn_carries_every_kind_of_move() {
    let mut table = Table::placing(&["ada", "bob"]);
    table.keys("# 666## # 6## ## ## 8# 688## # # *");
    table.keys("2##").expect("Waiting for ada and bob.");
    let hits = [shot("jan", 0, 2), shot("jan", 1, 2), shot("jan", 0, 0)];
    table.submit("ada", &hits).submit("bob", &[]);
    table
        .poll()
        .expect("Your fleet took 2 hits.")
        .picture("briefing");
    table.keys("#").picture("moves");
    table.keys("# 8# 668#").expect("bob's board").picture("aim");
    table
        .keys("* 8## 68# * 88## 888# 8# 8888# 88#")
        .expect("3 JanBucks");
    table
        .keys("22#")
        .expect("Heal Cruiser +1")
        .picture("orders");
    table.keys("* 2#");
    let (target, x, y) = (name("ada"), 1, 1);
    let moves = [
        shot("bob", 2, 1),
        Move::Spy { x, y, target },
        Move::Move { ship: 0 },
        Move::Halt { ship: 1 },
        Move::Heal { ship: 2, points: 1 },
    ];
    assert_eq!(table.jan().turn.as_ref().unwrap().moves, moves);
    table.submit(
        "ada",
        &[shot("jan", 0, 1), shot("jan", 3, 0), shot("jan", 7, 7)],
    );
    table.submit("bob", &[shot("ada", 2, 2)]).poll();
    table
        .keys("# 222#")
        .expect("Health 4/5 4/4 2/3")
        .picture("own");
    table.keys("6").expect("1 spy").picture("spied");
}

#[test]
fn a6_a_full_turn_fits_in_flash_and_takes_no_more() {
    let mut table = Table::placing(&["abcdefghij"]);
    table.room.players[1].money = 100;
    table.keys(STACKED);
    table.keys("# * #");
    table.keys(&"#".repeat(MAX_MOVES + 1)).expect("at most 32");
    assert!(table.rig.saved.as_ref().unwrap().len() < 700);
}

#[test]
fn a6_illegal_moves_are_refused_on_the_device() {
    let mut table = Table::playing(&["ada"]);
    table.keys("88##").expect("That ship has no path.");
    table.keys("# * 8888##").expect("cannot heal past");
    table.keys("# *").expect("10 JanBucks");
}

#[test]
fn a6_a_move_can_be_taken_back() {
    let mut table = Table::playing(&["ada"]);
    table.keys("# # 6# * 22# #").expect("8 JanBucks");
    table.keys("* 2#");
    assert_eq!(
        table.jan().turn.as_ref().unwrap().moves,
        [shot("ada", 1, 0)]
    );
}

#[test]
fn a12_a_rounds_report_names_sunk_ships_and_players_who_are_out() {
    let mut table = Table::playing(&["ada", "bob", "eve"]);
    table.keys("2## # 6").expect("Thinking");
    table.submit("ada", &[shot("jan", 0, 4), shot("jan", 1, 4)]);
    table.poll().expect("Turn sent");
    table.room.resign(name("bob"), 0);
    table.room.resign(name("eve"), 0);
    table.poll().expect("Your Destroyer sank.");
    table.rig.expect("bob and eve are out.");
    table.submit("ada", &[]).keys("# 2##").expect_no("sank");
}

#[test]
fn a13_each_ending_has_its_popup() {
    for (jan_sinks, ada_sinks, title) in [
        (true, false, "You lost"),
        (false, true, "You won!"),
        (true, true, "A draw"),
    ] {
        let mut table = Table::playing(&["ada"]);
        for ship in table.room.players.iter_mut().flat_map(|p| &mut p.ships) {
            ship.damage = if ship.length == 5 { !1 } else { !0 };
        }
        table.submit("ada", &[shot("jan", u8::from(!jan_sinks), 0)]);
        table.keys(if ada_sinks { "## * 2#" } else { "2##" });
        table.rig.expect(title).picture("ending");
        assert_eq!(table.rig.wait(5000).app.wake_at(), None);
        table.keys("#").expect("you are in room 2.");
    }
}

#[test]
fn a14_menus_and_prices_are_the_servers() {
    let mut table = Table::playing(&["ada"]);
    table.offers.moves.retain(|offer| offer.kind == Kind::Shoot);
    let offer = &mut table.offers.moves[0];
    (offer.name, offer.price, offer.description) = ("Bombard".into(), 7, "Loud.".into());
    table.keys("* # #").expect("Bombard").expect("Loud.");
    table.rig.expect_no("Spy");
    table.keys("# ##").expect("Not enough money");
    table.rig.expect("That costs 7 JanBucks, and");
}

#[test]
fn a14_moves_at_a_player_who_leaves_are_taken_back() {
    let mut table = Table::playing(&["ada", "bob"]);
    table.keys("### * # 8##").expect("6 JanBucks");
    table.room.resign(name("bob"), 0);
    table.poll().expect("A player left").expect("8 JanBucks");
}

#[test]
fn a15_tutorials_appear_on_first_use_and_on_request() {
    let mut table = Table::new(&["ada"]);
    table.keys(JAN);
    table.keys("##").expect("Five ships").picture("tutorial-1");
    table.keys("#").picture("tutorial-2");
    table.keys("#").picture("tutorial-3");
    table.keys("# * #").expect("Ship 1 of 5");
    table.keys(STACKED).expect("Your turn");
    table
        .keys("#")
        .expect("Buy your moves")
        .picture("tutorial-4");
    table.keys("#").picture("tutorial-5");
    table.keys("#").picture("tutorial-6");
    table.keys("# * # #").expect("Send turn");
    table.keys("* 88#").expect("Five ships");
    table
        .keys("* 2#")
        .expect("This room")
        .picture("leaderboard");
}

#[test]
fn a15_a_full_leaderboard_fits_the_screen() {
    let mut table = Table::playing(&["ada", "bob", "eve"]);
    let rank = |n: u32| Rank {
        name: name(&format!("admiral{n:03}")),
        points: u32::MAX >> (3 * n),
    };
    table.wins = (0..10).map(rank).collect();
    table.keys("* 8#").picture("full-leaderboard");
    table.rig.expect("1. eve").expect("10. admiral009");
}

#[test]
fn a16_a_pass_ends_the_turn_being_composed() {
    let mut table = Table::playing(&["ada"]);
    table.keys("##").expect("8 JanBucks");
    table.submit("ada", &[]).room.time_out(&Rng::new(0));
    table.poll().expect("Time ran out: pass 1 of 3.");
    table.keys("#").expect("15 JanBucks").expect("0 moves");
}

#[test]
fn a18_an_unknown_session_leads_back_to_the_name() {
    let mut table = Table::playing(&["ada"]);
    table.room.players.clear();
    table.poll().expect("Logged out");
    table.keys("#").expect("What is your name?");
}

#[test]
fn random_keys_never_break_the_screens() {
    for seed in 0..8 {
        let (mut table, mut rng) = (Table::placing(&["ada", "bob"]), Rng::new(seed));
        for _ in 0..600 {
            let key = rng.choose("####oo24568 8*nNO".split("")).unwrap();
            table.keys(key);
            let other = name(rng.choose(["ada", "bob"]).unwrap());
            let at = shot("jan", rng.below(5) as u8, rng.below(5) as u8);
            // Most of these are out of turn, which the room refuses.
            _ = table.room.submit(other, table.room.round, &[at], 0);
        }
        assert_eq!(table.room.players[0].ships.len(), stacked().len());
    }
}
