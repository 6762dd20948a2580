import pytest
from shakedown import Board


@pytest.mark.parametrize("presses", [1, 2, 7])
def test_each_press_counts_once(board: Board, presses: int) -> None:
    board.wait_text("Count: 0")
    board.press("button", times=presses)
    board.wait_text(f"Count: {presses}")
    board.expect_led("led", on=presses % 2 == 1)


def test_a_power_cut_clears_the_count(board: Board) -> None:
    board.wait_text("Count: 0")
    board.press("button")
    board.power("cycle")
    board.wait_text("Count: 0")
    board.snapshot_screen("zero")
