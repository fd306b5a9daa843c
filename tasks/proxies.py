"""Keeping traffic to this machine's own servers away from a proxy. Light to import."""

import os
import sys
from urllib.parse import urlsplit

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def keep_loopback_direct() -> None:
    """Through the environment, which is all that Prefect's and MLflow's clients and child processes heed."""
    direct = [*_LOOPBACK, *(_adopt_system_proxies() if sys.platform in ("darwin", "win32") else ())]
    # Libraries differ in which of the two spellings they read first.
    hosts = [host.strip() for name in ("no_proxy", "NO_PROXY") for host in os.getenv(name, "").split(",")]
    everything = "*" if "*" in hosts else None  # urllib knows the star only when it stands alone
    exceptions = everything or ",".join(dict.fromkeys(filter(None, [*hosts, *direct])))
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = exceptions
    for name in ("all_proxy", "ALL_PROXY"):
        # GNOME writes this scheme, with which httpx refuses to make a client for any host.
        if os.getenv(name, "").startswith("socks://"):
            os.environ[name] = os.environ[name].replace("socks", "socks5", 1)


def _adopt_system_proxies() -> list[str]:
    """Python ignores the system's settings once NO_PROXY is set. Returns the user's servers that they exempt."""
    from urllib import request

    if request.getproxies_environment() or not (proxies := request.getproxies()):
        return []
    servers = [urlsplit(os.getenv(name, "")).hostname for name in ("PREFECT_API_URL", "MLFLOW_TRACKING_URI")]
    exempt = [host for host in servers if host and request.proxy_bypass(host)]
    os.environ.update({f"{scheme}_proxy": address for scheme, address in proxies.items()})
    return exempt
