//! The JSON that clients send and read.

use battleship_rules::armada::wire::{Fleet, Mark, ShipPlan, Turn};
use battleship_rules::armada::{Refusal, Ship};
use battleship_rules::wire::{Code, Problem};
use battleship_rules::{Chart, Name};
use serde_json::{from_value, json, to_value};

use crate::support::*;

#[test]
fn a1_a_name_is_one_to_ten_letters_or_digits_in_any_case() {
    assert_eq!("Jan4567890".parse::<Name>().unwrap().as_str(), "jan4567890");
    for bad in ["", "jan45678901", "j n", "ján", "jan\0"] {
        assert!(bad.parse::<Name>().is_err(), "{bad:?}");
    }
}

#[test]
fn a17_requests_and_the_status_have_their_documented_shapes() {
    let ships = json!([{"coords": [[1, 2], [1, 3]], "paths": [[1, 2], [4, 5]]}]);
    let fleet = Fleet {
        user: name(JAN),
        ships: vec![(&patrolling(down(1, 2, 2), (4, 5))).into()],
    };
    assert_eq!(
        to_value(fleet).unwrap(),
        json!({"user": "jan", "ships": ships})
    );
    let moves = json!([{"Type": "SHOOT", "x": 1, "y": 2, "target": "ada"}]);
    let turn: Turn = from_value(json!({"user": "jan", "round": 1, "moves": moves})).unwrap();
    assert_eq!(turn.moves, [shoot(ADA, 1, 2)]);
    assert_eq!(
        to_value(room(2).seen_by(JAN).standing).unwrap()["status"],
        1
    );
}

#[test]
fn a3_a_plan_must_be_one_unbroken_line() {
    let ship = |plan| Ship::try_from(&from_value::<ShipPlan>(plan).unwrap());
    assert_eq!(
        ship(json!({"coords": [[1, 3], [1, 2]]})),
        Ok(moored(down(1, 2, 2)))
    );
    for coords in [[[0, 0], [1, 1]], [[0, 0], [2, 0]], [[0, 0], [0, 0]]] {
        assert_eq!(ship(json!({"coords": coords})), Err(Refusal::NotStraight));
    }
    assert_eq!(ship(json!({"coords": []})), Err(Refusal::WrongFleet));
    assert_eq!(
        ship(json!({"coords": [[0, 0]], "paths": [[0, 0]]})),
        Err(Refusal::NotTwoCorners)
    );
}

#[test]
fn a_chart_of_the_wrong_shape_is_an_error() {
    let chart = |row: &str, rows| from_value::<Chart<Mark, 2>>(json!(vec![row; rows]));
    assert!(chart("xo", 2).is_ok());
    assert!(chart("xo", 3).is_err() && chart("x", 2).is_err() && chart("x?", 2).is_err());
}

#[test]
fn a_problem_from_a_later_server_can_still_be_read() {
    let problem: Problem = from_value(json!({"error": "mutiny", "message": "No."})).unwrap();
    assert_eq!(problem, Problem::new(Code::Unknown, "No."));
}
