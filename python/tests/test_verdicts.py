"""What fails, how it reads, and that the report agrees with pytest."""

import subprocess


def statuses(desk):
    return {name: entry["status"] for name, entry in desk.report().items()}


def test_a_failure_reads_as_under_run_at_the_tests_line(tally):
    tally.write("same.yaml", "steps:\n- wait-text: 'Count: 5'\n  timeout: 1s")
    run = subprocess.run(["shakedown", "run"], capture_output=True, text=True, check=False).stdout
    ran = tally.run(
        """
        def wait_for(board, count):
            board.wait_text(f"Count: {count}", timeout="1s")

        def test_five(board):
            wait_for(board, 5)
        """,
        "test_it.py",
        "--shakedown-seed=1",
    )
    ran.assert_outcomes(failed=1)
    said = ran.stdout.str()
    headline = next(line for line in run.splitlines() if line.startswith("error: "))
    evidence = run[run.index("  the text on `lcd`") :].partition("\n\n")[0]
    assert headline in said and evidence in said
    assert "--> test_it.py:2:5" in said and "used at test_it.py:5" in said
    assert "to run it again: pytest test_it.py::test_five --shakedown-seed=1" in said
    assert "_testbed.py" not in said


def test_only_a_check_that_has_looked_can_be_caught(desk):
    ran = desk.project("faults").run(
        """
        import pytest, shakedown

        @pytest.fixture(autouse=True)
        def ready(board):
            board.wait_serial("faults: ready")

        def test_caught(board):
            with pytest.raises(shakedown.Unmet):
                board.wait_serial("never", timeout="10ms")

        def test_crash_swallowed(board):
            board.write_serial("panic\\n")
            with pytest.raises(shakedown.Error):
                board.wait_serial("never")

        def test_crash_then_skip(board):
            board.write_serial("panic\\n")
            try:
                board.delay("1s")
            finally:
                pytest.skip("nothing to see")

        def test_crash_expected(board):
            with board.expecting_reset("panic"):
                board.write_serial("panic\\n")
                board.delay("100ms")

        def test_crash_missing(board):
            with board.expecting_reset("panic", timeout="1s"):
                board.delay("100ms")

        def test_own_assert(board):
            assert 1 + 1 == 3

        @pytest.mark.xfail(reason="a known bug")
        def test_known_bug(board):
            board.write_serial("panic\\n")
            board.delay("1s")

        @pytest.fixture
        def untidy(board):
            yield
            board.expect_no_serial("faults")

        def test_tear_down(untidy):
            pass
        """,
        "--report=report",
    )
    ran.assert_outcomes(passed=3, failed=4, xfailed=1, errors=1)
    assert statuses(desk) == {
        "test_caught": "passed",
        "test_crash_swallowed": "failed",
        "test_crash_then_skip": "failed",
        "test_crash_expected": "passed",
        "test_crash_missing": "failed",
        "test_own_assert": "failed",
        "test_known_bug": "skipped",
        "test_tear_down": "failed",
    }
    said = ran.stdout.str()
    assert 'with board.expecting_reset("panic"):' in desk.report()["test_crash_swallowed"]["explanation"]
    assert "faults: ready" in said[said.index("_ test_own_assert _") :].partition("to run it again")[0]


def test_snapshots_are_each_tests_own_and_are_all_proposed_in_one_run(tally):
    tally.write(
        "conftest.py",
        """
        import pytest

        @pytest.fixture
        def started(board):
            board.wait_text("Count: 0")
            board.snapshot_screen("start")
        """,
    )
    tests = """
        import pytest

        @pytest.mark.parametrize("times", [1, 2])
        def test_press(board, started, times):
            board.press("button", times=times + MORE)
            board.snapshot_screen("end")
        """
    tally.run(tests.replace("MORE", "0")).assert_outcomes(failed=2)
    assert len(list(tally.path.glob("snapshots/test_it/*/*.new.png"))) == 4
    review = subprocess.run(
        ["shakedown", "review", "snapshots", "--accept"], capture_output=True, text=True, check=True
    )
    assert "4 snapshots accepted" in review.stdout and "no scenario uses" not in review.stdout
    tally.pytest().assert_outcomes(passed=2)
    tally.run(tests.replace("MORE", "10")).assert_outcomes(failed=2)
    tally.pytest("--shakedown-update").assert_outcomes(passed=2)


def test_slips_are_named_at_their_line(tally):
    ran = tally.run(
        """
        import pytest

        def test_part(board):
            board.press("buton")

        def test_unit(board):
            board.delay(5)

        def test_nothing(board):
            board.wait_text(None)

        @pytest.mark.shakedown(bords=["a"])
        def test_mark(board):
            pass

        def test_database(db):
            db.query("select 1")
        """,
        "--report=report",
    )
    ran.assert_outcomes(failed=4, errors=1)
    for text in ["did you mean `button`?", "test_it.py:4:5", "test_it.py:7:5", "did you mean `boards`?"]:
        assert text in ran.stdout.str()
    assert len(statuses(tally)) == 5 and "passed" not in statuses(tally).values()


def test_a_redacted_value_can_be_used_but_is_never_shown(handheld):
    ran = handheld.run(
        """
        import pathlib

        def test_token(testbed, db):
            token = testbed.http("/armada/join", json={"user": "ada"}, save={"token": "/token"})["token"]
            [(stored,)] = db.query("select token from users where name = ?", ["ada"])
            pathlib.Path("tokens.txt").write_text(f"{token} {stored}")
            testbed.http("/armada/status", headers={"Authorization": f"Bearer {token}"}, expect={"placed": False})
            print("it is", token, stored)
            assert token == "other", f"not {token}"
        """,
        "--report=report",
        "--junitxml=junit.xml",
        "--showlocals",
    )
    ran.assert_outcomes(failed=1)
    ran.stdout.fnmatch_lines(["E*AssertionError: not *"])
    shown = ran.stdout.str() + (handheld.path / "junit.xml").read_text() + str(handheld.report())
    for token in (handheld.path / "tokens.txt").read_text().split(" "):
        assert len(token) > 12 and token[:10] not in shown and token[-10:] not in shown
