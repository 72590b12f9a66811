"""QR codes that open the control page on a phone."""

import ipaddress
import secrets
from urllib.parse import quote

import ifaddr
import segno

from dancebeat.errors import DancebeatError
from dancebeat.live.server import PageServer

MAX_NETWORKS = 3


def phone_codes(server: PageServer) -> list[dict[str, str]]:
    """A page that is on loopback is now served on the local networks too, behind a new token."""
    host, port = server.address
    hosts = [host] if not (host.is_loopback or host.is_unspecified) else _own_addresses()
    token = server.token if server.token and not host.is_loopback else secrets.token_urlsafe(12)
    codes = []
    for own in hosts:
        if host.is_loopback:
            PageServer(server.page, server.converse, (str(own), port), token)
        url = f"http://{f'[{own}]' if own.version == 6 else own}:{port}/#{quote(token, safe='')}"
        codes.append({"url": url, "picture": segno.make(url).svg_data_uri(scale=5, light="white")})
    return codes


def _own_addresses() -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    """Private ones only: a click must not open the page to the internet."""
    found = [
        ipaddress.ip_address(str(ip.ip))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv4
    ]
    usable = [own for own in found if own.is_private and not own.is_link_local and str(own) != "127.0.0.1"]
    if not usable:
        raise DancebeatError("This computer is on no local network. Join the phone's Wi-Fi or hotspot.")
    return usable[:MAX_NETWORKS]
