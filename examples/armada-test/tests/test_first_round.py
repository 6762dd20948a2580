from collections.abc import Mapping

import pytest
from shakedown import Board, Database

# The keypad spells a name as a phone's does.
SPELLINGS = {"jan": "666666666#444444444#8#0", "ada": "#666#444#0"}


def answer(board: Board, *dialogue: tuple[str, str]) -> None:
    for text, keys in dialogue:
        board.wait_text(text, timeout="30s")
        board.keys(keys)


@pytest.mark.shakedown(boards=["jan", "ada"])
def test_two_handhelds_play_a_first_round(boards: Mapping[str, Board], db: Database) -> None:
    jan, ada = boards.values()
    for name, board in boards.items():
        answer(board, ("Wi-Fi ready", "#"), ("your name?", SPELLINGS[name]), ("you are in room 1.", "##"))
        board.wait_text("Five ships")

    # Both take the fleet that is offered: a ship at the start of each of the first five rows.
    for board in jan, ada:
        answer(board, ("1 of 3", "*"), ("Ship 1 of 5", "## ## ## ## ##"), ("Fleet ready", "#"))

    # jan shoots twice at the Carrier, and ada once at open water.
    for board, shots in (jan, "#6 #"), (ada, "88888 #"):
        answer(board, ("You have 10 JanBucks.", "#"), ("1 of 3", "*#"), ("Aim 0,0", shots), ("JanBucks", "* 2#"))
    jan.wait_text("You had 2 hits")

    # Each had 10, paid 2 a shot, earned 5 a hit, and gets 5 for the new round.
    money = dict(db.query("select name, money from users"))
    assert money == {"jan": 10 - 2 * 2 + 2 * 5 + 5, "ada": 10 - 2 + 5}
