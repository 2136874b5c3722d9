"""Bytes to and from an autopilot. Nothing here waits, and every failure is an OSError.

pymavlink's own connections block while they reconnect, and answer whoever last wrote to the port.
"""

import select
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol

import serial

from pid_thrust.config.outputs.rules import CONNECTION

_MOST_READS = 200
"""In one poll, so that a flood cannot keep the bridge from its other work."""


class Transport(Protocol):
    framed: bool = False
    """Whether each read holds whole frames."""

    def read(self) -> Iterator[bytes]: ...

    def trust(self) -> None:
        """The last read came from our autopilot. Only UDP has other senders."""
        return

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


def open_transport(connection: str) -> Transport:
    parts = CONNECTION.fullmatch(connection)
    assert parts is not None
    if parts["device"]:
        return _Serial(parts["device"], int(parts["baud"] or 115_200))
    address = (parts["host"], int(parts["port"]))
    return _Tcp(address) if parts["way"] == "tcp" else _Udp(address, parts["way"] != "udpout")


class _Udp(Transport):
    framed = True

    def __init__(self, address: tuple[str, int], listens: bool) -> None:
        self._peer: Any = None if listens else (socket.gethostbyname(address[0]), address[1])
        self._socket, self._sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM), self._peer
        self._socket.setblocking(False)
        try:
            if listens:
                self._socket.bind(address)
        except OSError:
            self.close()
            raise

    def read(self) -> Iterator[bytes]:
        with suppress(BlockingIOError):
            for _ in range(_MOST_READS):
                data, self._sender = self._socket.recvfrom(65_535)
                yield data

    def trust(self) -> None:
        self._peer = self._sender

    def write(self, data: bytes) -> None:
        if self._peer is not None:
            with suppress(BlockingIOError):
                self._socket.sendto(data, self._peer)

    def close(self) -> None:
        self._socket.close()


class _Tcp(Transport):
    def __init__(self, address: tuple[str, int]) -> None:
        address = (socket.gethostbyname(address[0]), address[1])
        self._socket = socket.socket()
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.connect_ex(address)  # A failure shows at the first read.

    def read(self) -> Iterator[bytes]:
        if select.select([self._socket], [], [], 0.0)[0]:
            if not (data := self._socket.recv(65_535)):
                raise ConnectionError("the other end closed it")
            yield data

    def write(self, data: bytes) -> None:
        with suppress(BlockingIOError):
            self._socket.send(data)

    def close(self) -> None:
        self._socket.close()


class _Serial(Transport):
    def __init__(self, device: str, baud: int) -> None:
        try:
            self._port = serial.Serial(device, baud, timeout=0, write_timeout=0.01)
        except ValueError as error:
            raise OSError(str(error)) from None

    def read(self) -> Iterator[bytes]:
        yield self._port.read(65_535)

    def write(self, data: bytes) -> None:
        with suppress(serial.SerialTimeoutException):
            self._port.write(data)

    def close(self) -> None:
        self._port.close()
