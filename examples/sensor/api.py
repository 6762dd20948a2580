"""The sensors' API. It stores what they publish, sends them commands, and serves updates.

It speaks plain HTTP and MQTT: in production a load balancer ends TLS, and in tests shakedown does.
"""

import argparse
import json
import re
import socket
import sqlite3
import threading
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

SCHEMA = """
create table if not exists readings (sensor text not null, number integer not null, celsius real not null);
create table if not exists sensors (id text primary key, state text not null, version text);
"""
READING = "insert into readings values (:sensor, :number, :celsius)"
# The last will has no version.
STATUS = """
insert into sensors values (:sensor, :state, :version)
on conflict do update set state = :state, version = coalesce(:version, version)
"""


def subscribe(client: Client, *_: object) -> None:
    # Without this, the system holds small packets back for a while, by the wall clock.
    if isinstance(connection := client.socket(), socket.socket):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.subscribe([("sensors/+/telemetry", 1), ("sensors/+/status", 1)])


class Api(ThreadingHTTPServer):
    def __init__(self, port: int, broker_port: int, database: Path, firmware: Path) -> None:
        self.database = database
        self.firmware = firmware
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript(SCHEMA)
        self.broker = self.join(broker_port)
        super().__init__(("127.0.0.1", port), Handler)

    def join(self, port: int) -> Client:
        """Returns once no message can be missed."""
        subscribed = threading.Event()
        client = Client(CallbackAPIVersion.VERSION2, client_id="api")
        client.on_connect = subscribe
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _client, _data, message: self.store(message)
        client.connect("127.0.0.1", port)
        client.loop_start()
        subscribed.wait()
        return client

    def store(self, message: MQTTMessage) -> None:
        _, sensor, kind = message.topic.split("/")
        try:
            values = {"version": None, **json.loads(message.payload), "sensor": sensor}
            with closing(sqlite3.connect(self.database)) as connection, connection:
                connection.execute(READING if kind == "telemetry" else STATUS, values)
        except (ValueError, TypeError, OverflowError, sqlite3.Error) as error:
            print(f"dropped a message on {message.topic}: {error}", flush=True)


class Handler(BaseHTTPRequestHandler):
    server: Api
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        """GET /firmware/VERSION.bin"""
        found = re.fullmatch(r"/firmware/([0-9.]+\.bin)", self.path)
        if found and (image := self.server.firmware / found[1]).is_file():
            self.reply(HTTPStatus.OK, image.read_bytes())
        else:
            self.reply(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        """POST /sensors/ID/COMMAND, with {"value": ...}"""
        found = re.fullmatch(r"/sensors/(\w+)/(interval|update)", self.path)
        if not found:
            return self.reply(HTTPStatus.NOT_FOUND)
        try:
            value = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["value"]
        except (ValueError, TypeError, KeyError):
            return self.reply(HTTPStatus.BAD_REQUEST)
        self.server.broker.publish(f"sensors/{found[1]}/command/{found[2]}", str(value), qos=1)
        return self.reply(HTTPStatus.ACCEPTED)

    def reply(self, status: HTTPStatus, body: bytes = b"") -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--broker-port", type=int, required=True)
    parser.add_argument("--database", type=Path, required=True)
    parser.add_argument("--firmware", type=Path, required=True, help="the folder of images")
    flags = parser.parse_args()
    Api(flags.port, flags.broker_port, flags.database, flags.firmware).serve_forever()


if __name__ == "__main__":
    main()
