"""Zeroconf, in a network namespace that reaches nothing else."""

import shutil
import subprocess
import sys

import pytest

ADDRESS = "192.0.2.1"
NETWORK = f"""set -e
ip link set lo up
ip link add name near type veth peer name far
ip address add {ADDRESS}/24 dev near
ip link set near up
ip link set far up
ip route add default dev near
exec "$@"
"""
BROWSER = """
import queue, subprocess, sys, zeroconf

kind, names = "_wyoming._tcp.local.", queue.Queue()
serve = [sys.executable, "-m", "dfsmn_tts", "serve", "--wyoming", "--host"]
servers = [
    subprocess.Popen([*serve, *options.split()], stdout=subprocess.DEVNULL)
    for options in (
        "127.0.0.1 --port 10201", "0.0.0.0 --port 10202 --no-zeroconf", "0.0.0.0 --port 10203"
    )
]
try:
    with zeroconf.Zeroconf() as mdns:
        zeroconf.ServiceBrowser(mdns, kind, [lambda name, **_: names.put(name)])
        for timeout in (60, 2):
            found = mdns.get_service_info(kind, names.get(timeout=timeout))
            print(*found.parsed_addresses(), found.port)
except queue.Empty:
    pass
finally:
    for server in servers:
        server.terminate()
"""


def isolated(*command):
    namespace = ["unshare", "--net", "--map-root-user", "sh", "-c", NETWORK, "sh"]
    return subprocess.run([*namespace, *command], capture_output=True, text=True, timeout=120)


def test_wyoming_is_announced_only_beyond_loopback_and_unless_told_not_to():
    if not shutil.which("unshare") or isolated("true").returncode:
        pytest.skip("no network namespace can be made")
    browsed = isolated(sys.executable, "-c", BROWSER)
    assert set(browsed.stdout.splitlines()) == {f"{ADDRESS} 10203"}, browsed.stderr
