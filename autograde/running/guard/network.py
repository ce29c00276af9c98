"""Guarded code gets no socket but a pair that reaches only itself, which asyncio needs."""

import ipaddress
import socket
from typing import Any, NoReturn

from .refusal import WORDS, Permit, Rules, refuse, refusing


class Network:
    def __init__(self) -> None:
        self._pairing = Permit()

    def watch(self) -> Rules:
        original = socket.socketpair

        def socketpair(*arguments: Any, **options: Any) -> Any:
            # Windows makes the pair by listening on loopback and connecting to that.
            with self._pairing.held():
                return original(*arguments, **options)

        vars(socket).update(socketpair=socketpair)
        return {
            "socket.__new__": self._create,
            **self._pairing.needed_for("socket.bind", "socket.connect"),
            **refusing("socket.sendto", "socket.sethostname", "syslog.syslog"),
            "socket.sendmsg": lambda end, address: address is None or refuse("socket.sendmsg"),
            "socket.getaddrinfo": _look_up,
            "socket.gethostbyname": _look_up,
            "socket.gethostbyaddr": _fail_to_look_up,
            "socket.getnameinfo": _fail_to_look_up,
        }

    def _create(self, end: object, family: int, *rest: object) -> None:
        """Refusing `connect` is not enough: on Windows, asyncio connects with no audit event."""
        wraps_a_descriptor = family == -1
        if not (self._pairing.is_held or wraps_a_descriptor or family == getattr(socket, "AF_UNIX", None)):
            refuse("socket")


def _look_up(host: str | bytes | None, *rest: object) -> None:
    """An address that is given in numbers needs no name server."""
    try:
        if host is not None:
            ipaddress.ip_address(host.decode() if isinstance(host, bytes) else host)
    except ValueError:
        _fail_to_look_up()


def _fail_to_look_up(*arguments: object) -> NoReturn:
    raise socket.gaierror(socket.EAI_AGAIN, WORDS) from None
