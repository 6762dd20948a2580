"""The steps of Bluetooth LE, with Python's own values."""


def test_a_phone_pairs_and_a_second_device_takes_bytes(desk):
    ran = desk.project("provision", "examples/provision/diagram.json").run(
        r"""
        def test_setup(board):
            board.ble_connect("Acme setup")
            board.ble_start_pairing("enter")
            board.ble_pair(board.wait_serial(regex=r"passkey (\d{6})", save="code")["code"])
            board.ble_write("5e7a0002-8c1f-4b6e-9d2a-3f41c07be915", text="Home")
            board.ble_disconnect()

            board.ble_advertise(name="Scale", characteristics={"181d/2a9d": {"properties": ["read"]}}, as_="scale")
            board.ble_set("2a9d", bytes=b"\x0c\xfe", as_="scale")
            board.ble_connect("Scale")
            assert board.ble_read("2a9d", save={"grams": "signed"})["grams"] == -500
        """
    )
    ran.assert_outcomes(passed=1)
