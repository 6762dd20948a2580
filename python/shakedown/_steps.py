"""A method for each step. `shakedown schema python` writes this file."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._values import OMITTED, Duration, File, Sender, Text, Values


class DatabaseSteps(Sender):
    def expect_sql(
        self,
        query: Text,
        rows: Sequence[Sequence[Any]],
        *,
        params: Any = OMITTED,
        service: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""A query of the server's database gives these rows now.

        query: One statement, which only reads.
        params: The values of its placeholders.
        rows: Each a list of values; in any order, unless the query has `order by`.
        service: Its name, if the project has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-sql", OMITTED, {"query": query, "params": params, "rows": rows, "service": service}, timeout)

    def wait_sql(
        self,
        query: Text,
        rows: Sequence[Sequence[Any]],
        *,
        params: Any = OMITTED,
        service: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until a query of the server's database gives these rows.

        query: One statement, which only reads.
        params: The values of its placeholders.
        rows: Each a list of values; in any order, unless the query has `order by`.
        service: Its name, if the project has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-sql", OMITTED, {"query": query, "params": params, "rows": rows, "service": service}, timeout)

    def snapshot_db(
        self,
        main: Text = OMITTED,
        /,
        *,
        name: Text = OMITTED,
        tables: Text | Sequence[Text] = OMITTED,
        service: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Compares the server's database with the accepted rows.

        name: The snapshot's name, which its file gets.
        tables: Default: all.
        service: Its name, if the project has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("snapshot-db", main, {"name": name, "tables": tables, "service": service}, timeout)


class Steps(DatabaseSteps):
    def press(
        self,
        main: Text | Sequence[Text | Mapping[str, Any]] = OMITTED,
        /,
        *,
        part: Text = OMITTED,
        key: Text = OMITTED,
        hold: Duration = OMITTED,
        times: int = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Presses a button: `ok`, `ok x3`, `ok 800ms`, or a list of those.

        part: Its id, if the diagram has several.
        key: A key of the keypad.
        hold: How long it is down. Default: 50ms.
        times: How often.
        timeout: How much virtual time it may wait.
        """
        return self._send("press", main, {"part": part, "key": key, "hold": hold, "times": times}, timeout)

    def keys(
        self,
        main: Text = OMITTED,
        /,
        *,
        keys: Text = OMITTED,
        part: Text = OMITTED,
        hold: Duration = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Types on the keypad.

        keys: One press a character.
        part: Its id, if the diagram has several.
        hold: How long it is down. Default: 50ms.
        timeout: How much virtual time it may wait.
        """
        return self._send("keys", main, {"keys": keys, "part": part, "hold": hold}, timeout)

    def hold(
        self,
        main: Text | Sequence[Text | Mapping[str, Any]] = OMITTED,
        /,
        *,
        part: Text = OMITTED,
        key: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Closes a contact, until `release`.

        part: Its id, if the diagram has several.
        key: A key of the keypad.
        timeout: How much virtual time it may wait.
        """
        return self._send("hold", main, {"part": part, "key": key}, timeout)

    def release(
        self,
        main: Text | Sequence[Text | Mapping[str, Any]] = OMITTED,
        /,
        *,
        part: Text = OMITTED,
        key: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Opens a contact.

        part: Its id, if the diagram has several.
        key: A key of the keypad.
        timeout: How much virtual time it may wait.
        """
        return self._send("release", main, {"part": part, "key": key}, timeout)

    def wait_text(
        self,
        main: Text | Sequence[Text | Mapping[str, Any]] = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        part: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until the display shows a text.

        text: The text itself.
        regex: A regular expression.
        part: Its id, if the diagram has several.
        save: Names for the groups of `regex`, in order; or a map from names to groups.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-text", main, {"text": text, "regex": regex, "part": part, "save": save}, timeout)

    def expect_text(
        self,
        main: Text | Sequence[Text | Mapping[str, Any]] = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        part: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The display shows a text now.

        text: The text itself.
        regex: A regular expression.
        part: Its id, if the diagram has several.
        save: Names for the groups of `regex`, in order; or a map from names to groups.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-text", main, {"text": text, "regex": regex, "part": part, "save": save}, timeout)

    def expect_no_text(
        self,
        main: Text | Sequence[Text | Mapping[str, Any]] = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        part: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The display does not show a text.

        text: The text itself.
        regex: A regular expression.
        part: Its id, if the diagram has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-text", main, {"text": text, "regex": regex, "part": part}, timeout)

    def expect_color(
        self,
        x: int,
        y: int,
        color: Text,
        *,
        width: int = OMITTED,
        height: int = OMITTED,
        part: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""A pixel, or each in a rectangle, has a colour.

        x: Pixels from the left.
        y: Pixels from the top.
        width: Default: 1.
        height: Default: 1.
        color: "#rrggbb", black, white, red, green, blue, yellow, cyan or magenta.
        part: Its id, if the diagram has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-color", OMITTED, {"x": x, "y": y, "width": width, "height": height, "color": color, "part": part}, timeout)

    def snapshot_screen(
        self,
        main: Text = OMITTED,
        /,
        *,
        name: Text = OMITTED,
        part: Text = OMITTED,
        settle: Duration = OMITTED,
        mask: Mapping[str, Any] | Sequence[int] | Sequence[Mapping[str, Any] | Sequence[int]] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until the screen stands still, and compares it with the accepted picture.

        name: The snapshot's name, which its file gets.
        part: Its id, if the diagram has several.
        settle: How long no pixel may change. Default: 200ms.
        mask: Rectangles to leave out; also as [x, y, width, height].
        timeout: How much virtual time it may wait.
        """
        return self._send("snapshot-screen", main, {"name": name, "part": part, "settle": settle, "mask": mask}, timeout)

    def expect_led(
        self,
        main: Text | Mapping[str, Literal["on", "off", True, False, 1, 0]] | Sequence[Text | Mapping[str, Any] | Mapping[str, Literal["on", "off", True, False, 1, 0]]] = OMITTED,
        /,
        *,
        part: Text = OMITTED,
        index: int | Sequence[int] = OMITTED,
        on: Literal["on", "off", True, False, 1, 0] = OMITTED,
        color: Text = OMITTED,
        within: int = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""An LED is lit, dark, or of a colour.

        part: Its id, if the diagram has several.
        index: Which of the part's LEDs, from 0.
        on: Whether it is lit.
        color: "#rrggbb", black, white, red, green, blue, yellow, cyan or magenta.
        within: How far red, green and blue may each be off.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-led", main, {"part": part, "index": index, "on": on, "color": color, "within": within}, timeout)

    def expect_state(
        self,
        *,
        part: Text = OMITTED,
        angle: float | Literal["on", "off", True, False, 1, 0] = OMITTED,
        steps: float = OMITTED,
        pulse: float | Literal["on", "off", True, False, 1, 0] = OMITTED,
        energized: float | Literal["on", "off", True, False, 1, 0] = OMITTED,
        within: float = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""A motor or a relay stands at a position.

        part: Its id, if the diagram has several.
        angle: Of a servo or a stepper motor, in degrees.
        steps: Of a stepper motor, in full steps clockwise.
        pulse: Of a servo, in microseconds.
        energized: Of a relay.
        within: How far it may be off. Default: 0.5.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-state", OMITTED, {"part": part, "angle": angle, "steps": steps, "pulse": pulse, "energized": energized, "within": within}, timeout)

    def set_register(
        self,
        name: Text,
        value: float | Text,
        *,
        part: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Sets a part's register.

        part: Its id, if the diagram has several.
        name: The register, as the part's table names it.
        value: Its value, after `scale` and `offset`.
        timeout: How much virtual time it may wait.
        """
        return self._send("set-register", OMITTED, {"part": part, "name": name, "value": value}, timeout)

    def expect_register(
        self,
        name: Text,
        value: float | Text,
        *,
        part: Text = OMITTED,
        mask: float | Text = OMITTED,
        within: float = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""A part's register has a value.

        part: Its id, if the diagram has several.
        name: The register, as the part's table names it.
        value: Its value, after `scale` and `offset`.
        mask: The bits that count. Default: all.
        within: How far it may be off. Default: 0.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-register", OMITTED, {"part": part, "name": name, "value": value, "mask": mask, "within": within}, timeout)

    def wait_tone(
        self,
        main: Text | Sequence[Text] = OMITTED,
        /,
        *,
        hertz: Text | Sequence[Text] = OMITTED,
        part: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits for a frequency in hertz, `any` or `silence`; for a list, in that order.

        hertz: Waits for a frequency in hertz, `any` or `silence`; for a list, in that order.
        part: Its id, if the diagram has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-tone", main, {"hertz": hertz, "part": part}, timeout)

    def expect_silence(
        self,
        main: Duration = OMITTED,
        /,
        *,
        for_: Duration = OMITTED,
        part: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Lets time pass, in which the buzzer must not sound.

        for_: How long.
        part: Its id, if the diagram has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-silence", main, {"for": for_, "part": part}, timeout)

    def reset_meter(
        self,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Counts the chip's current and charge from here on.

        timeout: How much virtual time it may wait.
        """
        return self._send("reset-meter", OMITTED, {}, timeout)

    def expect_current(
        self,
        max: Text,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Limits the chip's average current since `reset-meter`, or since the start.

        max: Such as 2.5mA or 150uA.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-current", OMITTED, {"max": max}, timeout)

    def expect_charge(
        self,
        max: Text,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Limits the charge that the chip has drawn since `reset-meter`, or since the start.

        max: Such as 2.5mAh or 150uAh.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-charge", OMITTED, {"max": max}, timeout)

    def http(
        self,
        main: Text = OMITTED,
        /,
        *,
        path: Text = OMITTED,
        to: Text = OMITTED,
        port: int = OMITTED,
        method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"] = OMITTED,
        headers: Mapping[str, Text] = OMITTED,
        json: Any = OMITTED,
        form: Mapping[str, Text] = OMITTED,
        files: Mapping[str, File] = OMITTED,
        body: Text = OMITTED,
        body_file: File = OMITTED,
        redirects: Literal["follow", "stop"] = OMITTED,
        status: int = OMITTED,
        expect: Any = OMITTED,
        expect_headers: Mapping[str, Text] = OMITTED,
        save: Mapping[str, Text] = OMITTED,
        save_headers: Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Sends a request to a service or to the board, and checks the reply.

        path: Starts with `/`.
        to: A service's name, `board`, or a host name that leads to the board.
        port: Of the board's server. Default: 80.
        method: Default: POST with a body, else GET.
        headers: The request's headers.
        json: The request's body, as JSON.
        form: The fields of a form, as the request's body.
        files: The form's files, by their fields. The form is then sent as multipart.
        body: The request's body, as it is.
        body_file: A file, as the request's body.
        redirects: Default: stop, and check the redirect itself.
        status: Default: any 2xx.
        expect: What the reply's JSON must have, or a text in its body.
        expect_headers: Headers that the reply must have, with their values.
        save: Names for the values at JSON pointers, to be used as ${name}.
        save_headers: Names for the values of the reply's headers.
        timeout: How much virtual time it may wait.
        """
        return self._send("http", main, {"path": path, "to": to, "port": port, "method": method, "headers": headers, "json": json, "form": form, "files": files, "body": body, "body-file": body_file, "redirects": redirects, "status": status, "expect": expect, "expect-headers": expect_headers, "save": save, "save-headers": save_headers}, timeout)

    def expect_no_reply(
        self,
        main: Text = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        service: Text = OMITTED,
        path: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""No reply of the server so far has had a text.

        text: The text itself.
        regex: A regular expression.
        service: Its name, if the project has several.
        path: Only replies to requests whose path starts so.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-reply", main, {"text": text, "regex": regex, "service": service, "path": path}, timeout)

    def mqtt_publish(
        self,
        topic: Text,
        *,
        payload: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        qos: Literal[0, 1, 2] = OMITTED,
        retain: Literal[True, False] = OMITTED,
        service: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Publishes a message.

        topic: The message's topic.
        payload: The whole payload: a text, or a list of bytes.
        json: The payload, written as JSON.
        qos: The QoS at which it is published.
        retain: Whether the broker is to retain it.
        service: Its name, if the project has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("mqtt-publish", OMITTED, {"topic": topic, "payload": payload, "json": json, "qos": qos, "retain": retain, "service": service}, timeout)

    def wait_mqtt(
        self,
        main: Text = OMITTED,
        /,
        *,
        topic: Text = OMITTED,
        payload: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        regex: Text = OMITTED,
        qos: Literal[0, 1, 2] = OMITTED,
        retain: Literal[True, False] = OMITTED,
        service: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits for a message, after the last match.

        topic: It may have the wildcards + and #.
        payload: The whole payload: a text, or a list of bytes.
        json: What the payload's JSON must have.
        regex: A regular expression.
        qos: The QoS at which it is published.
        retain: Whether the broker is to retain it.
        service: Its name, if the project has several.
        save: Names for the values at JSON pointers, or for the groups of `regex`.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-mqtt", main, {"topic": topic, "payload": payload, "json": json, "regex": regex, "qos": qos, "retain": retain, "service": service, "save": save}, timeout)

    def expect_no_mqtt(
        self,
        main: Text = OMITTED,
        /,
        *,
        topic: Text = OMITTED,
        payload: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        regex: Text = OMITTED,
        qos: Literal[0, 1, 2] = OMITTED,
        retain: Literal[True, False] = OMITTED,
        service: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""No such message has come after the last match.

        topic: It may have the wildcards + and #.
        payload: The whole payload: a text, or a list of bytes.
        json: What the payload's JSON must have.
        regex: A regular expression.
        qos: The QoS at which it is published.
        retain: Whether the broker is to retain it.
        service: Its name, if the project has several.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-mqtt", main, {"topic": topic, "payload": payload, "json": json, "regex": regex, "qos": qos, "retain": retain, "service": service}, timeout)

    def expect_file(
        self,
        main: Text = OMITTED,
        /,
        *,
        path: Text = OMITTED,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        in_: Text = OMITTED,
        json: Any = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""A file of the device exists, and has a text or JSON.

        path: From the root of the file system, without its mount point.
        text: The text itself.
        regex: A regular expression.
        in_: A partition's label or an SD card's id, if there are several.
        json: What the file's JSON must have.
        save: Names for the values at JSON pointers, or for the groups of `regex`.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-file", main, {"path": path, "text": text, "regex": regex, "in": in_, "json": json, "save": save}, timeout)

    def expect_no_file(
        self,
        main: Text = OMITTED,
        /,
        *,
        path: Text = OMITTED,
        in_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The device has no such file.

        path: From the root of the file system, without its mount point.
        in_: A partition's label or an SD card's id, if there are several.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-file", main, {"path": path, "in": in_}, timeout)

    def expect_nvs(
        self,
        main: Text = OMITTED,
        /,
        *,
        key: Text = OMITTED,
        in_: Text = OMITTED,
        value: Any = OMITTED,
        save: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""NVS has a key, with a value.

        key: NAMESPACE/KEY.
        in_: A partition's label or an SD card's id, if there are several.
        value: A number, a text, or a list of bytes.
        save: A name for its value.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-nvs", main, {"key": key, "in": in_, "value": value, "save": save}, timeout)

    def expect_no_nvs(
        self,
        main: Text = OMITTED,
        /,
        *,
        key: Text = OMITTED,
        in_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""NVS has no such key.

        key: NAMESPACE/KEY.
        in_: A partition's label or an SD card's id, if there are several.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-nvs", main, {"key": key, "in": in_}, timeout)

    def run(
        self,
        main: Text = OMITTED,
        /,
        *,
        command: Text = OMITTED,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Runs one of the project's commands, which must succeed.

        command: Its name in [shakedown.commands].
        text: The text itself.
        regex: A regular expression.
        save: Names for the groups of `regex`, in order; or a map from names to groups.
        timeout: How much virtual time it may wait.
        """
        return self._send("run", main, {"command": command, "text": text, "regex": regex, "save": save}, timeout)

    def expect_value(
        self,
        main: Text,
        /,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""A comparison of saved numbers holds, such as ${now} >= ${start} - 512.

        timeout: How much virtual time it may wait.
        """
        return self._send("expect-value", main, {}, timeout)

    def join(
        self,
        main: Text = OMITTED,
        /,
        *,
        ssid: Text = OMITTED,
        password: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The test joins the board's soft access point, as a phone would.

        ssid: The network's name.
        password: Default: the network is open.
        timeout: How much virtual time it may wait.
        """
        return self._send("join", main, {"ssid": ssid, "password": password}, timeout)

    def leave(
        self,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The test leaves the board's soft access point.

        timeout: How much virtual time it may wait.
        """
        return self._send("leave", OMITTED, {}, timeout)

    def wait_disconnected(
        self,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until the test has lost the board's soft access point.

        timeout: How much virtual time it may wait.
        """
        return self._send("wait-disconnected", OMITTED, {}, timeout)

    def wait_mdns(
        self,
        main: Text = OMITTED,
        /,
        *,
        name: Text = OMITTED,
        expect: Mapping[str, Any] = OMITTED,
        save: Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Asks by multicast DNS until the board answers for a host or a service.

        name: A host such as thing.local, or a type of service such as _http._tcp.
        expect: What the answer must have, of `host`, `address`, `instance`, `port` and `txt`.
        save: Names for the answer's values at JSON pointers, to be used as ${name}.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-mdns", main, {"name": name, "expect": expect, "save": save}, timeout)

    def ws_open(
        self,
        main: Text = OMITTED,
        /,
        *,
        path: Text = OMITTED,
        to: Text = OMITTED,
        port: int = OMITTED,
        headers: Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Opens a WebSocket to the server in the board.

        path: Starts with `/`.
        to: A host name that leads to the board.
        port: Of the board's server. Default: 80.
        headers: The request's headers.
        timeout: How much virtual time it may wait.
        """
        return self._send("ws-open", main, {"path": path, "to": to, "port": port, "headers": headers}, timeout)

    def ws_send(
        self,
        main: Text | Sequence[int] = OMITTED,
        /,
        *,
        json: Any = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Sends a text, bytes or JSON on the board's WebSocket.

        json: Sent as a text message.
        timeout: How much virtual time it may wait.
        """
        return self._send("ws-send", main, {"json": json}, timeout)

    def wait_ws(
        self,
        main: Text = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        json: Any = OMITTED,
        save: Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits for a message on the board's WebSocket, after the last match.

        text: The text itself.
        regex: A regular expression.
        json: What the message's JSON must have.
        save: Names for the values at JSON pointers, to be used as ${name}.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-ws", main, {"text": text, "regex": regex, "json": json, "save": save}, timeout)

    def ws_close(
        self,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Closes the board's WebSocket.

        timeout: How much virtual time it may wait.
        """
        return self._send("ws-close", OMITTED, {}, timeout)

    def wait_ble_advertisement(
        self,
        main: Text = OMITTED,
        /,
        *,
        name: Text = OMITTED,
        address: Text = OMITTED,
        service: Text = OMITTED,
        service_data: Text | Sequence[Text] = OMITTED,
        manufacturer_data: Text | Sequence[Text] = OMITTED,
        as_: Text = OMITTED,
        save: Mapping[str, Literal["name", "address", "rssi", "manufacturer-data"]] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Scans until a Bluetooth device advertises so.

        name: The device's whole name, or its start and a `*`.
        address: Such as 24:0a:c4:00:01:12.
        service: The UUID of a service that it advertises.
        service_data: The start of its data for `service`.
        manufacturer_data: The start of it, with the company.
        as_: Which of the test's devices, if it has several. Any name will do.
        save: Names for its fields.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-ble-advertisement", main, {"name": name, "address": address, "service": service, "service-data": service_data, "manufacturer-data": manufacturer_data, "as": as_, "save": save}, timeout)

    def expect_no_ble_advertisement(
        self,
        main: Text = OMITTED,
        /,
        *,
        name: Text = OMITTED,
        address: Text = OMITTED,
        service: Text = OMITTED,
        service_data: Text | Sequence[Text] = OMITTED,
        manufacturer_data: Text | Sequence[Text] = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""No Bluetooth device advertises so within 3 s, or within the time-out.

        name: The device's whole name, or its start and a `*`.
        address: Such as 24:0a:c4:00:01:12.
        service: The UUID of a service that it advertises.
        service_data: The start of its data for `service`.
        manufacturer_data: The start of it, with the company.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-ble-advertisement", main, {"name": name, "address": address, "service": service, "service-data": service_data, "manufacturer-data": manufacturer_data, "as": as_}, timeout)

    def ble_connect(
        self,
        main: Text = OMITTED,
        /,
        *,
        name: Text = OMITTED,
        address: Text = OMITTED,
        service: Text = OMITTED,
        service_data: Text | Sequence[Text] = OMITTED,
        manufacturer_data: Text | Sequence[Text] = OMITTED,
        as_: Text = OMITTED,
        mtu: int = OMITTED,
        interval: Duration = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Finds a Bluetooth device and connects to it, as a phone would.

        name: The device's whole name, or its start and a `*`.
        address: Such as 24:0a:c4:00:01:12.
        service: The UUID of a service that it advertises.
        service_data: The start of its data for `service`.
        manufacturer_data: The start of it, with the company.
        as_: Which of the test's devices, if it has several. Any name will do.
        mtu: The largest that the test agrees to. Default: 517.
        interval: The time between connection events. Default: 30ms.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-connect", main, {"name": name, "address": address, "service": service, "service-data": service_data, "manufacturer-data": manufacturer_data, "as": as_, "mtu": mtu, "interval": interval}, timeout)

    def ble_disconnect(
        self,
        *,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Ends the test's Bluetooth connection.

        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-disconnect", OMITTED, {"as": as_}, timeout)

    def wait_ble_connected(
        self,
        *,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until the firmware is connected to the test's sensor.

        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-ble-connected", OMITTED, {"as": as_}, timeout)

    def wait_ble_disconnected(
        self,
        *,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until the test's Bluetooth connection has been ended or lost.

        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-ble-disconnected", OMITTED, {"as": as_}, timeout)

    def ble_read(
        self,
        main: Text = OMITTED,
        /,
        *,
        characteristic: Text = OMITTED,
        text: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        regex: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        error: Text = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Reads a characteristic, and checks or saves its value.

        characteristic: Its UUID, or SERVICE/UUID.
        text: The whole value, as text.
        bytes: The whole value: pairs of hexadecimal digits, or a list of numbers.
        json: What the value's JSON must have.
        regex: A regular expression.
        save: Names for the value as `text`, `bytes`, `unsigned` or `signed`, for JSON pointers, or for the groups of `regex`.
        error: The ATT error that it must get: its name or its number.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-read", main, {"characteristic": characteristic, "text": text, "bytes": bytes, "json": json, "regex": regex, "save": save, "error": error, "as": as_}, timeout)

    def ble_write(
        self,
        characteristic: Text,
        *,
        text: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        password: Text = OMITTED,
        response: Literal[True, False] = OMITTED,
        leave_after: int = OMITTED,
        error: Text = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Writes a characteristic.

        characteristic: Its UUID, or SERVICE/UUID.
        text: The whole value, as text.
        bytes: The whole value: pairs of hexadecimal digits, or a list of numbers.
        json: The value, written as JSON.
        password: The value, as a text that no output shows.
        response: Default: true, unless it takes no such write.
        leave_after: The test goes out of range after this many bytes.
        error: The ATT error that it must get: its name or its number.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-write", OMITTED, {"characteristic": characteristic, "text": text, "bytes": bytes, "json": json, "password": password, "response": response, "leave-after": leave_after, "error": error, "as": as_}, timeout)

    def ble_subscribe(
        self,
        main: Text = OMITTED,
        /,
        *,
        characteristic: Text = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Asks for a characteristic's notifications or indications.

        characteristic: Its UUID, or SERVICE/UUID.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-subscribe", main, {"characteristic": characteristic, "as": as_}, timeout)

    def ble_unsubscribe(
        self,
        main: Text = OMITTED,
        /,
        *,
        characteristic: Text = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Asks for no more notifications or indications.

        characteristic: Its UUID, or SERVICE/UUID.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-unsubscribe", main, {"characteristic": characteristic, "as": as_}, timeout)

    def wait_ble(
        self,
        main: Text = OMITTED,
        /,
        *,
        characteristic: Text = OMITTED,
        text: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        regex: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits for a notification, or for a write to the test's sensor, after the last match.

        characteristic: Its UUID, or SERVICE/UUID.
        text: The whole value, as text.
        bytes: The whole value: pairs of hexadecimal digits, or a list of numbers.
        json: What the value's JSON must have.
        regex: A regular expression.
        save: Names for the value as `text`, `bytes`, `unsigned` or `signed`, for JSON pointers, or for the groups of `regex`.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-ble", main, {"characteristic": characteristic, "text": text, "bytes": bytes, "json": json, "regex": regex, "save": save, "as": as_}, timeout)

    def expect_no_ble(
        self,
        main: Text = OMITTED,
        /,
        *,
        characteristic: Text = OMITTED,
        text: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        regex: Text = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""No such notification or write has come after the last match.

        characteristic: Its UUID, or SERVICE/UUID.
        text: The whole value, as text.
        bytes: The whole value: pairs of hexadecimal digits, or a list of numbers.
        json: What the value's JSON must have.
        regex: A regular expression.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-ble", main, {"characteristic": characteristic, "text": text, "bytes": bytes, "json": json, "regex": regex, "as": as_}, timeout)

    def ble_pair(
        self,
        main: Text = OMITTED,
        /,
        *,
        passkey: Text = OMITTED,
        fails: Literal[True, False] = OMITTED,
        legacy: Literal[True, False] = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Pairs and bonds, or finishes the pairing that was started.

        passkey: The one that the phone enters. Default: Just Works.
        fails: Whether the pairing must fail.
        legacy: Whether the phone lacks Secure Connections.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-pair", main, {"passkey": passkey, "fails": fails, "legacy": legacy, "as": as_}, timeout)

    def ble_start_pairing(
        self,
        main: Literal["enter", "show", "compare"] = OMITTED,
        /,
        *,
        method: Literal["enter", "show", "compare"] = OMITTED,
        save: Text = OMITTED,
        legacy: Literal[True, False] = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Pairs up to where a user has to enter or compare a number.

        method: What the phone does with the number.
        save: A name for the six digits that the phone shows.
        legacy: Whether the phone lacks Secure Connections.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-start-pairing", main, {"method": method, "save": save, "legacy": legacy, "as": as_}, timeout)

    def ble_forget(
        self,
        *,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The test deletes its bonds.

        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-forget", OMITTED, {"as": as_}, timeout)

    def ble_advertise(
        self,
        main: Literal["stop"] = OMITTED,
        /,
        *,
        state: Literal["stop"] = OMITTED,
        name: Text = OMITTED,
        address: Text = OMITTED,
        interval: Duration = OMITTED,
        services: Text | Sequence[Text] = OMITTED,
        service_data: Mapping[str, Text | Sequence[Text]] = OMITTED,
        manufacturer_data: Text | Sequence[Text] = OMITTED,
        characteristics: Mapping[str, Mapping[str, Any]] = OMITTED,
        passkey: Text = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The test becomes a beacon, or a sensor with characteristics.

        state: It advertises no more.
        name: The name that it advertises.
        address: A public address. Default: a random one, from the seed.
        interval: The time between advertisements. Default: 100ms.
        services: The UUIDs that it advertises.
        service_data: Bytes for each service's UUID.
        manufacturer_data: Bytes that start with a company's identifier.
        characteristics: By SERVICE/UUID. With any, it takes connections.
        passkey: The firmware must pair with this to use the characteristics.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-advertise", main, {"state": state, "name": name, "address": address, "interval": interval, "services": services, "service-data": service_data, "manufacturer-data": manufacturer_data, "characteristics": characteristics, "passkey": passkey, "as": as_}, timeout)

    def ble_set(
        self,
        characteristic: Text,
        *,
        text: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Changes a value of the test's sensor.

        characteristic: Its UUID, or SERVICE/UUID.
        text: The whole value, as text.
        bytes: The whole value: pairs of hexadecimal digits, or a list of numbers.
        json: The value, written as JSON.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-set", OMITTED, {"characteristic": characteristic, "text": text, "bytes": bytes, "json": json, "as": as_}, timeout)

    def ble_notify(
        self,
        characteristic: Text,
        *,
        text: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        json: Any = OMITTED,
        as_: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until the firmware has subscribed, and sends it a value of the test's sensor.

        characteristic: Its UUID, or SERVICE/UUID.
        text: The whole value, as text.
        bytes: The whole value: pairs of hexadecimal digits, or a list of numbers.
        json: The value, written as JSON.
        as_: Which of the test's devices, if it has several. Any name will do.
        timeout: How much virtual time it may wait.
        """
        return self._send("ble-notify", OMITTED, {"characteristic": characteristic, "text": text, "bytes": bytes, "json": json, "as": as_}, timeout)

    def expect_no_serial(
        self,
        main: Text = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        port: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""The console has not printed a text so far.

        text: The text itself.
        regex: A regular expression.
        bytes: Pairs of hexadecimal digits, as in `b5 62`; or a list of numbers.
        port: A serial peer's id. Default: the console.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-no-serial", main, {"text": text, "regex": regex, "bytes": bytes, "port": port}, timeout)

    def expect_reset(
        self,
        main: Literal["panic", "exception", "watchdog", "boot-loop", "brown-out", "any", True] = OMITTED,
        /,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits for a crash that is meant, and allows it during the step before.

        timeout: How much virtual time it may wait.
        """
        return self._send("expect-reset", main, {}, timeout)

    def power(
        self,
        main: Literal["cut", "restore", "cycle"] = OMITTED,
        /,
        *,
        cut_at_flash: int = OMITTED,
        cycle_at_flash: int = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Switches the board's supply.

        cut_at_flash: Cuts it in the middle of the Nth flash write or erase from now.
        cycle_at_flash: The same, and restores it 100 ms later.
        timeout: How much virtual time it may wait.
        """
        return self._send("power", main, {"cut-at-flash": cut_at_flash, "cycle-at-flash": cycle_at_flash}, timeout)

    def supply(
        self,
        main: Text,
        /,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Sets the voltage of the chip's supply, such as 2.5V.

        timeout: How much virtual time it may wait.
        """
        return self._send("supply", main, {}, timeout)

    def wifi(
        self,
        main: Literal["drop", "restore"] = OMITTED,
        /,
        *,
        signal: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Takes the board out of range or back, or sets its signal.

        signal: Such as -70dBm. Below -95dBm, out of range.
        timeout: How much virtual time it may wait.
        """
        return self._send("wifi", main, {"signal": signal}, timeout)

    def access_point(
        self,
        main: Literal["off", "on"] = OMITTED,
        /,
        *,
        part: Text = OMITTED,
        state: Literal["off", "on"] = OMITTED,
        password: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Switches an access point of the diagram, or changes its password.

        part: Its id, if the diagram has several.
        state: It goes off without a goodbye.
        password: The new one. An empty text opens the network.
        timeout: How much virtual time it may wait.
        """
        return self._send("access-point", main, {"part": part, "state": state, "password": password}, timeout)

    def bluetooth(
        self,
        main: Literal["drop", "restore"] = OMITTED,
        /,
        *,
        signal: Text = OMITTED,
        loss: Text = OMITTED,
        miss: int = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Takes the board out of Bluetooth's range or back, or makes it miss packets.

        signal: Such as -70dBm. Below -95dBm, out of range.
        loss: The share of packets that are lost, such as 20%.
        miss: How many of the next packets are lost.
        timeout: How much virtual time it may wait.
        """
        return self._send("bluetooth", main, {"signal": signal, "loss": loss, "miss": miss}, timeout)

    def server(
        self,
        main: Literal["kill", "start", "restart"] = OMITTED,
        /,
        *,
        kill: Text = OMITTED,
        start: Text = OMITTED,
        restart: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Kills or starts a service.

        kill: The service to kill.
        start: The service to start again.
        restart: The service to kill and start.
        timeout: How much virtual time it may wait.
        """
        return self._send("server", main, {"kill": kill, "start": start, "restart": restart}, timeout)

    def network(
        self,
        main: Literal["restore"] = OMITTED,
        /,
        *,
        loss: Text = OMITTED,
        duplicates: Text = OMITTED,
        latency: Duration = OMITTED,
        jitter: Duration = OMITTED,
        certificate: Literal["unknown-issuer", "expired", "wrong-name"] = OMITTED,
        resets: Text = OMITTED,
        errors: Text = OMITTED,
        lost_replies: Text = OMITTED,
        cut_replies: Text = OMITTED,
        slow_replies: Text = OMITTED,
        lost_messages: Text = OMITTED,
        delayed_messages: Text = OMITTED,
        repeated_messages: Text = OMITTED,
        service: Text = OMITTED,
        topic: Text = OMITTED,
        path: Text = OMITTED,
        status: int = OMITTED,
        delay: Duration = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Loses, delays or spoils packets, requests and MQTT messages.

        loss: The share of packets that are lost, such as 20%.
        duplicates: The share of packets that arrive twice.
        latency: How much later each packet arrives.
        jitter: By up to how much it is later still.
        certificate: What is wrong with the one that new TLS connections get.
        resets: Requests whose connection is reset: a number, a share or `all`.
        errors: Requests that get an HTTP error: a number, a share or `all`.
        lost_replies: Requests whose reply is lost: a number, a share or `all`.
        cut_replies: Requests whose reply is cut off: a number, a share or `all`.
        slow_replies: Requests whose reply trickles in: a number, a share or `all`.
        lost_messages: MQTT messages that are lost: a number, a share or `all`.
        delayed_messages: MQTT messages that come late: a number, a share or `all`.
        repeated_messages: MQTT messages that come twice: a number, a share or `all`.
        service: Only this service's requests, messages and certificate.
        topic: Only messages on this topic, which may have wildcards.
        path: Only requests whose path starts so.
        status: For `errors`. Default: 500.
        delay: For `slow-replies` and `delayed-messages`. Default: 3s.
        timeout: How much virtual time it may wait.
        """
        return self._send("network", main, {"loss": loss, "duplicates": duplicates, "latency": latency, "jitter": jitter, "certificate": certificate, "resets": resets, "errors": errors, "lost-replies": lost_replies, "cut-replies": cut_replies, "slow-replies": slow_replies, "lost-messages": lost_messages, "delayed-messages": delayed_messages, "repeated-messages": repeated_messages, "service": service, "topic": topic, "path": path, "status": status, "delay": delay}, timeout)

    def contact(
        self,
        main: Literal["restore"] = OMITTED,
        /,
        *,
        part: Text = OMITTED,
        key: Text = OMITTED,
        bounce: Duration = OMITTED,
        stuck: Literal["closed", "open", "no"] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Makes a contact bounce for longer, or stick.

        part: Its id, if the diagram has several.
        key: A key of the keypad.
        bounce: How long it bounces.
        stuck: How it stays, whatever is pressed.
        timeout: How much virtual time it may wait.
        """
        return self._send("contact", main, {"part": part, "key": key, "bounce": bounce, "stuck": stuck}, timeout)

    def i2c(
        self,
        main: Literal["restore"] = OMITTED,
        /,
        *,
        part: Text = OMITTED,
        fault: Literal["silent", "stuck", "none"] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Makes a part fail on its I2C bus.

        part: Its id.
        fault: It acknowledges nothing, or holds SDA low.
        timeout: How much virtual time it may wait.
        """
        return self._send("i2c", main, {"part": part, "fault": fault}, timeout)

    def faults(
        self,
        main: Literal["stop"],
        /,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Ends every fault, on all boards.

        timeout: How much virtual time it may wait.
        """
        return self._send("faults", main, {}, timeout)

    def expect_responsive(
        self,
        main: Literal[True] = OMITTED,
        /,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Some button or key still changes the screen.

        timeout: How much virtual time it may wait.
        """
        return self._send("expect-responsive", main, {}, timeout)

    def delay(
        self,
        main: Duration,
        /,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Lets virtual time pass.

        timeout: How much virtual time it may wait.
        """
        return self._send("delay", main, {}, timeout)

    def expect_chip_output(
        self,
        main: Text = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        part: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until a custom chip prints a text.

        text: The text itself.
        regex: A regular expression.
        save: Names for the groups of `regex`, in order; or a map from names to groups.
        part: The chip's id. Default: any custom chip.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-chip-output", main, {"text": text, "regex": regex, "save": save, "part": part}, timeout)

    def expect_pin(
        self,
        part_id: Text,
        value: Literal[0, 1],
        *,
        name: Text = OMITTED,
        pin: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""A pin has a level.

        part_id: The part's id in the diagram.
        name: The same as `pin`.
        pin: The pin.
        value: Its level.
        timeout: How much virtual time it may wait.
        """
        return self._send("expect-pin", OMITTED, {"part-id": part_id, "name": name, "pin": pin, "value": value}, timeout)

    def set_control(
        self,
        part_id: Text,
        value: float,
        *,
        name: Text = OMITTED,
        control: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Sets a part's control, such as a sensor's temperature.

        part_id: The part's id in the diagram.
        name: The same as `control`.
        control: The control.
        value: Its new value.
        timeout: How much virtual time it may wait.
        """
        return self._send("set-control", OMITTED, {"part-id": part_id, "name": name, "control": control, "value": value}, timeout)

    def wait_serial(
        self,
        main: Text = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        regex: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        port: Text = OMITTED,
        save: Text | Sequence[Text] | Mapping[str, Text] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Waits until the console prints a text.

        text: The text itself.
        regex: A regular expression.
        bytes: Pairs of hexadecimal digits, as in `b5 62`; or a list of numbers.
        port: A serial peer's id. Default: the console.
        save: Names for the groups of `regex`, in order; or a map from names to groups.
        timeout: How much virtual time it may wait.
        """
        return self._send("wait-serial", main, {"text": text, "regex": regex, "bytes": bytes, "port": port, "save": save}, timeout)

    def write_serial(
        self,
        main: Text | Sequence[Text] = OMITTED,
        /,
        *,
        text: Text = OMITTED,
        bytes: Text | Sequence[Text] = OMITTED,
        port: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Sends a text, or a list of bytes, to the console.

        text: The text itself.
        bytes: Pairs of hexadecimal digits, as in `b5 62`; or a list of numbers.
        port: A serial peer's id. Default: the console.
        timeout: How much virtual time it may wait.
        """
        return self._send("write-serial", main, {"text": text, "bytes": bytes, "port": port}, timeout)

    def take_screenshot(
        self,
        part_id: Text,
        *,
        save_to: File = OMITTED,
        compare_with: File = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Saves or compares a display's picture, without waiting.

        part_id: The part's id in the diagram.
        save_to: A PNG file to write.
        compare_with: A PNG file that it must match.
        timeout: How much virtual time it may wait.
        """
        return self._send("take-screenshot", OMITTED, {"part-id": part_id, "save-to": save_to, "compare-with": compare_with}, timeout)

    def touch(
        self,
        part_id: Text,
        *,
        x: float = OMITTED,
        y: float = OMITTED,
        text: Text = OMITTED,
        duration: Duration = OMITTED,
        wait: Literal[True, False] = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Taps a touch screen.

        part_id: The part's id in the diagram.
        x: As the touch controller counts.
        y: As the touch controller counts.
        text: A text on the screen, in place of `x` and `y`.
        duration: Default: 50ms.
        wait: Whether to wait until the finger lifts.
        timeout: How much virtual time it may wait.
        """
        return self._send("touch", OMITTED, {"part-id": part_id, "x": x, "y": y, "text": text, "duration": duration, "wait": wait}, timeout)

    def touch_press(
        self,
        part_id: Text,
        *,
        x: float = OMITTED,
        y: float = OMITTED,
        text: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Puts a finger on a touch screen.

        part_id: The part's id in the diagram.
        x: As the touch controller counts.
        y: As the touch controller counts.
        text: A text on the screen, in place of `x` and `y`.
        timeout: How much virtual time it may wait.
        """
        return self._send("touch-press", OMITTED, {"part-id": part_id, "x": x, "y": y, "text": text}, timeout)

    def touch_release(
        self,
        part_id: Text,
        *,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Lifts the finger.

        part_id: The part's id in the diagram.
        timeout: How much virtual time it may wait.
        """
        return self._send("touch-release", OMITTED, {"part-id": part_id}, timeout)

    def touch_move(
        self,
        part_id: Text,
        *,
        x: float = OMITTED,
        y: float = OMITTED,
        text: Text = OMITTED,
        timeout: Duration = OMITTED,
    ) -> Values:
        r"""Moves the finger.

        part_id: The part's id in the diagram.
        x: As the touch controller counts.
        y: As the touch controller counts.
        text: A text on the screen, in place of `x` and `y`.
        timeout: How much virtual time it may wait.
        """
        return self._send("touch-move", OMITTED, {"part-id": part_id, "x": x, "y": y, "text": text}, timeout)
