from ipaddress import ip_network

from django.http import HttpRequest


def client_address(request: HttpRequest) -> str | None:
    """The web server has already applied the headers of trusted proxies; any others are the client's own word."""
    try:
        network = ip_network(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    address = network.network_address
    if address.version == 4:
        return str(address)
    # One IPv6 customer holds a whole /64.
    return str(address.ipv4_mapped or network.supernet(new_prefix=64).network_address)
