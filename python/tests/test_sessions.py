"""Collection, workers, units, and sessions that end badly."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

COUNT = """
    import pytest

    @pytest.mark.parametrize("times", range(1, 5))
    def test_count(board, times):
        board.wait_text("Count: 0")
        board.press("button", times=times)
        board.wait_text(f"Count: {times}")
    """


def test_values_stay_what_they_are(handheld):
    handheld.write("flows/hello.yaml", "params: [text]\nsteps:\n- wait-text: ${text}")
    ran = handheld.run(
        """
        from datetime import timedelta
        import pytest, shakedown

        def test_sql(db):
            values = ["it's ${x}", "13", 13, 1.5, None, b"\\0\\xff", b""]
            assert db.query("select ?, ?, ?, ?, ?, ?, ?", values) == [tuple(values)]
            db.expect_sql("select null, '${x}', 13", [[None, "${x}", 13]])
            with pytest.raises(shakedown.Unmet):
                db.expect_sql("select 13", [["13"]])

        def test_time_and_flows(testbed, board):
            testbed.delay(timedelta(milliseconds=1500))
            assert testbed.now == timedelta(seconds=1.5)
            board.use("flows/hello.yaml", text="Wi-Fi ready")
            assert any("Armada" in line for line in board.text())
            assert board.wait_text(regex=r"Wi-Fi (\\w+)", save="state") == {"state": "ready"}
        """
    )
    ran.assert_outcomes(passed=2)


def test_workers_share_one_build_and_one_report_with_the_scenarios(desk):
    desk.project("tally", more='[shakedown]\nbuild = ["sh", "-c", "echo built >> builds.txt"]')
    desk.write("scenarios/good.yaml", "name: It starts\ntags: [smoke]\nsteps:\n- wait-text: Count")
    desk.write("scenarios/bad.yaml", "steps:\n- expect-text: Nonsense")
    desk.write("scenarios/broken.yaml", "steps: [")
    desk.write("scenarios/flows/part.yaml", "steps:\n- delay: 1s")
    desk.write("other.yaml", "key: value")
    ran = desk.run(COUNT, "-n2", "--report", "report")
    ran.assert_outcomes(passed=5, failed=2)
    ran.stdout.fnmatch_lines(["*--> scenarios/bad.yaml:2:3", "to run it again: shakedown run scenarios/bad.yaml*"])
    assert (desk.path / "builds.txt").read_text() == "built\n"
    assert sorted(it["status"] for it in desk.report().values()) == ["error", "failed", *["passed"] * 5]
    desk.pytest("-k", "smoke").assert_outcomes(passed=1, deselected=6)


def test_without_a_project_other_tests_are_left_alone(desk):
    desk.write("data.yaml", "steps: []")
    for workers in "-n0", "-n2":
        ran = desk.run("def test_plain(): pass\ndef test_board(board): pass", workers)
        ran.assert_outcomes(passed=1, errors=1)
        assert "--shakedown-project" in ran.stdout.str()


def test_a_test_never_meets_another_projects_firmware(tally):
    tally.write("other/wokwi.toml", "")
    tally.write("other/test_other.py", "def test_other(board): pass")
    ran = tally.run(COUNT)
    ran.assert_outcomes(passed=4, errors=1)
    assert "the test belongs to the project" in ran.stdout.str()
    tally.write("other/scenarios/start.yaml", "steps:\n- delay: 1s")
    ran = tally.pytest("test_it.py", "other/scenarios")
    ran.assert_outcomes(errors=1)
    assert "the test belongs to the project" in ran.stdout.str() and "pluggy/" not in ran.stdout.str()


def test_a_failed_build_fails_each_test_and_leaves_no_earlier_report(tally):
    tally.run(COUNT, "--report=report").assert_outcomes(passed=4)
    tally.project("tally", more='[shakedown]\nbuild = ["false"]')
    ran = tally.pytest("--report=report")
    ran.assert_outcomes(errors=4)
    assert "the build failed" in ran.stdout.str()
    assert not (tally.path / "report/index.html").exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("wait", ["board.delay('900h')", "time.sleep(900)"])
def test_a_session_that_is_stopped_ends_its_process_and_reports_no_pass(handheld, how, wait):
    handheld.write("test_it.py", f"import time\ndef test_long(board):\n    print('on', flush=True)\n    {wait}")
    command = [sys.executable, "-m", "pytest", "-qs", "--report=report"]
    # A background job inherits an ignored SIGINT.
    handheld.write("conftest.py", "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)")
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        stack.callback(process.kill)
        assert process.stdout.readline() == "on\n"
        process.send_signal(how)
        # The pipes close once shakedown has ended too.
        process.communicate(timeout=60)
    assert handheld.report()["test_long"]["status"] == "interrupted"


def stand_in(stack, *flags):
    command = ["shakedown", "boot", "app.elf", "--diagram=diagram.json", "--rfc2217=0", *flags]
    process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE))
    stack.callback(process.kill)
    port = next(found[0] for line in process.stdout if (found := re.search(rb"rfc2217://\S+", line)))
    return f"--shakedown-port={port.decode()}"


def test_the_round_of_armada_passes_on_units(handheld):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    example = (handheld.repository / "examples/armada-test/tests/test_first_round.py").read_text()
    with ExitStack() as stack:
        ports = [stand_in(stack, f"--allow={address}", f"--mac=24:0a:c4:00:00:{number}0") for number in range(2)]
        flags = [*ports, f"--shakedown-bind={address}", "--shakedown-deny-skips", "--shakedown-no-flash"]
        handheld.run(example, *flags, "--report=report").assert_outcomes(passed=1)
    assert all(entry["physical"] for entry in handheld.report().values())


def test_workers_take_turns_on_a_unit_and_a_run_of_only_skips_fails(desk):
    desk.project("lamp", "examples/lamp/diagram.json")
    tests = """
        import pytest

        @pytest.mark.parametrize("_", range(2))
        def test_on(board, _):
            board.wait_text("The lamp is off")
            board.press("button")
            board.wait_text("The lamp is on")

        def test_sag(board):
            board.supply("2.5V")
        """
    with ExitStack() as stack:
        flags = [stand_in(stack), "--shakedown-no-flash"]
        desk.run(tests, "-n2", *flags).assert_outcomes(passed=2, skipped=1)
        assert desk.pytest("-k", "sag", *flags).ret == pytest.ExitCode.TESTS_FAILED
        desk.pytest("-k", "sag", "--shakedown-deny-skips", *flags).assert_outcomes(failed=1)
