"""Holds a broker against paho-mqtt, and publishes "passed" on the topic "verdict".

The arguments are the broker's port on loopback, and the protocol's level: 4 or 5.
"""

import socket
import sys
from queue import Queue
from signal import pause

from paho.mqtt.client import Client, ConnectFlags, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

PORT = int(sys.argv[1])
VERSION = MQTTProtocolVersion(int(sys.argv[2]))
IS_V5 = VERSION == MQTTProtocolVersion.MQTTv5
PATIENCE = 30


def properties(packet: int, **values: object) -> Properties:
    result = Properties(packet)
    for name, value in values.items():
        setattr(result, name, value)
    return result


class Peer:
    """A client with a lasting session, whose methods wait for the broker's answer."""

    def __init__(self, name: str, will: str | None = None) -> None:
        self.messages: Queue[MQTTMessage] = Queue()
        self.answers: Queue[object] = Queue()
        self.client = Client(
            CallbackAPIVersion.VERSION2,
            name,
            clean_session=None if IS_V5 else False,
            protocol=VERSION,
            reconnect_on_failure=False,
        )
        self.client.on_message = lambda _, __, message: self.messages.put(message)
        self.client.on_connect = lambda _, __, flags, *___: self.answers.put(flags)
        self.client.on_subscribe = lambda *_: self.answers.put(None)
        self.client.on_unsubscribe = lambda *_: self.answers.put(None)
        if will:
            self.client.will_set("will", will, qos=1)
        if IS_V5:
            lasting = properties(PacketTypes.CONNECT, SessionExpiryInterval=3600)
            self.client.connect("127.0.0.1", PORT, clean_start=False, properties=lasting)
        else:
            self.client.connect("127.0.0.1", PORT)
        self.client.loop_start()
        flags = self.answer()
        assert isinstance(flags, ConnectFlags)
        self.has_session = flags.session_present

    def answer(self) -> object:
        return self.answers.get(timeout=PATIENCE)

    def subscribe(self, topic: str, qos: int) -> None:
        self.client.subscribe(topic, qos)
        self.answer()

    def publish(self, topic: str, payload: bytes, qos: int = 1, retain: bool = False) -> None:
        self.client.publish(topic, payload, qos, retain).wait_for_publish(PATIENCE)

    def expect(self, topic: str, payload: bytes) -> MQTTMessage:
        message = self.messages.get(timeout=PATIENCE)
        assert (message.topic, message.payload) == (topic, payload), message.topic
        return message

    def leave(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()


def check_qos_and_retained(sender: Peer) -> None:
    sender.publish("a/kept", b"old", retain=True)
    receiver = Peer("receiver")
    receiver.subscribe("a/+", 2)
    assert receiver.expect("a/kept", b"old").retain
    for qos in range(3):
        payload = bytes(range(256)) * 1000 * qos
        sender.publish("a/b", payload, qos)
        assert receiver.expect("a/b", payload).qos == qos
    receiver.client.unsubscribe("a/+")
    receiver.answer()
    receiver.subscribe("b", 0)
    sender.publish("a/b", b"unwanted")
    sender.publish("b", b"wanted")
    assert receiver.expect("b", b"wanted").qos == 0


def check_session(sender: Peer) -> None:
    sleeper = Peer("sleeper")
    assert not sleeper.has_session
    sleeper.subscribe("mail", 1)
    sleeper.leave()
    sender.publish("mail", b"queued")
    sleeper = Peer("sleeper")
    assert sleeper.has_session
    sleeper.expect("mail", b"queued")


def check_will(watcher: Peer) -> None:
    watcher.subscribe("will", 1)
    Peer("polite", will="never").leave()
    connection = Peer("abrupt", will="gone").client.socket()
    assert isinstance(connection, socket.socket)
    connection.shutdown(socket.SHUT_RDWR)
    watcher.expect("will", b"gone")


def check_properties(sender: Peer) -> None:
    asker = Peer("asker")
    asker.client.subscribe(
        "rpc",
        options=SubscribeOptions(qos=1, noLocal=True),
        properties=properties(PacketTypes.SUBSCRIBE, SubscriptionIdentifier=300),
    )
    asker.answer()
    asker.publish("rpc", b"own")
    values = {
        "ResponseTopic": "back",
        "CorrelationData": b"\x00\x01",
        "ContentType": "text/plain",
        "UserProperty": [("a", "1"), ("a", "2")],
    }
    sent = properties(PacketTypes.PUBLISH, TopicAlias=1, **values)
    for topic in ["rpc", ""]:
        sender.client.publish(topic, b"call", 1, properties=sent)
        got = asker.expect("rpc", b"call").properties
        for name, value in (values | {"SubscriptionIdentifier": [300]}).items():
            assert getattr(got, name) == value, name


def main() -> None:
    peer = Peer("main")
    check_qos_and_retained(peer)
    check_session(peer)
    check_will(peer)
    if IS_V5:
        check_properties(peer)
    peer.publish("verdict", b"passed")
    pause()


main()
