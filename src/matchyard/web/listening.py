"""Opens a server's socket, and says by what address it is reached."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

import psutil

from matchyard.core.errors import Mistake

OWN_ADDRESS = "127.0.0.1"
OWN_NAMES = ("localhost", OWN_ADDRESS, "[::1]")


def listen_on(address: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET if ip_address(address).version == 4 else socket.AF_INET6
        listener = socket.create_server((address, port), family=family)
    except ValueError:
        raise Mistake(f'--listen takes an IP address, such as 0.0.0.0, not "{address}".') from None
    except OSError as error:
        raise Mistake(
            f"Port {port} is in use or not allowed at {address} ({error.strerror}). "
            "Pick another with --port, or 0 for any, and listen on an address of this machine."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small messages wait 40 ms
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{link_host(ip_address(host))}:{port}"


def link_host(address: IPv4Address | IPv6Address) -> str:
    """Returns the host for a link. For 0.0.0.0 or :: it is this machine's address on a home network."""
    if address.is_unspecified:
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        running = {name for name, state in psutil.net_if_stats().items() if state.isup}
        cards = (each for name, found in psutil.net_if_addrs().items() if name in running for each in found)
        own = [ip_address(each.address) for each in cards if each.family == family]
        address = min(own, key=_unlikeliness, default=address)
    return f"[{address}]" if address.version == 6 else str(address)


def _unlikeliness(address: IPv4Address | IPv6Address) -> tuple[bool, ...]:
    """Sorts a home's address first.

    Containers' bridges take addresses from 172, and home routers from 192.168.
    """
    text = str(address)
    return (
        address.is_link_local,
        address.is_loopback,
        text.startswith("172."),
        not text.startswith("192.168."),
    )
