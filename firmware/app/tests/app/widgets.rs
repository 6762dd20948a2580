//! The widgets on their own.

use battleship_rules::{Cell, Placement, Rng, Size};
use handheld_app::Key;
use handheld_app::widgets::{
    Alphabet, Item, Menu, Outcome, Popup, TextEntry, steer, steer_ship, turn_ship,
};

use crate::rig::Rig;

const MOVES: [Key; 6] = [
    Key::UP,
    Key::DOWN,
    Key::LEFT,
    Key::RIGHT,
    Key::Next,
    Key::HoldNext,
];

#[test]
fn h4_a_menu_scrolls_to_its_selection() {
    let items: Vec<_> = (10..40).map(|n| Item::new(format!("Option {n}"))).collect();
    let (mut rig, mut menu) = (Rig::new(), Menu::new());
    menu.draw(&mut rig.canvas, "Long", "", &items);
    rig.expect("Option 10").expect_no("Option 39");
    menu.key(Key::UP, items.len());
    menu.draw(&mut rig.canvas, "Long", "", &items);
    rig.expect("Option 39").expect_no("Option 10");
    assert_eq!(menu.key(Key::Confirm, items.len()), Outcome::Chosen(29));
    assert_eq!(menu.key(Key::Confirm, 3), Outcome::Chosen(2));
    assert_eq!(menu.key(Key::Confirm, 0), Outcome::Pending);
}

#[test]
fn h4_a_popup_has_one_or_two_options() {
    for (mut popup, chosen) in [
        (Popup::notice("One", "text"), 0),
        (Popup::choice("Two", "text", ["Yes", "No"]), 1),
    ] {
        assert_eq!(popup.key(Key::Next), Outcome::Pending);
        assert_eq!(popup.key(Key::Confirm), Outcome::Chosen(chosen));
    }
}

#[test]
fn h4_text_entry_steps_forward_and_back() {
    use Key::{Back, Confirm, HoldNext, Next};
    let mut entry = TextEntry::new(Alphabet::NAME, 3, "");
    let keys = [
        Next, Next, Confirm, HoldNext, Confirm, Back, HoldNext, Confirm, Confirm, Confirm,
    ];
    for key in keys.into_iter().chain([HoldNext]) {
        assert_eq!(entry.key(key), Outcome::Pending);
    }
    assert_eq!(entry.key(Confirm), Outcome::Chosen("caa".into()));
    entry.key(HoldNext);
    assert_eq!(entry.key(Confirm), Outcome::Back);
}

#[test]
fn h4_a_cursor_cannot_leave_the_grid_or_carry_a_ship_off_it() {
    let (board, mut rng) = (Size::square(8), Rng::new(5));
    for shape in [Size::new(1, 1), Size::new(5, 1), Size::new(3, 4)] {
        let mut cursor = Cell::default();
        let mut ship = Placement::new(cursor, shape);
        for step in 0..2000 {
            let key = rng.choose(MOVES).unwrap();
            assert!(steer(&mut cursor, key, board) && steer_ship(&mut ship, key, board));
            if step % 7 == 0 {
                turn_ship(&mut ship, board);
            }
            assert!(board.contains(cursor) && ship.fits(board));
        }
    }
}

#[test]
fn h2_the_foot_of_a_text_entry_follows_what_the_keys_do() {
    let (mut rig, mut entry) = (Rig::new(), TextEntry::new(Alphabet::NAME, 3, ""));
    for (key, shown, hidden) in [
        (Key::RIGHT, "back", "erase"),
        (Key::Confirm, "erase", "pick"),
        (Key::UP, "pick", "add"),
    ] {
        entry.key(key);
        entry.draw(&mut rig.canvas, "Name", "");
        rig.expect(shown).expect_no(hidden);
    }
}
