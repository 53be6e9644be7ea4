"""The set-up check of the VRPN server."""

import time
from collections import defaultdict
from collections.abc import Iterator

from ..devices.vrpn_client import VrpnClient
from ..devices.vrpn_frames import find_sensor, sensor_name
from ..devices.vrpn_protocol import ACCELERATION, ANALOG, POSE, VELOCITY, Report
from ..settings.config import Config
from .doctor import Finding
from .doctor_poses import LISTEN_SECONDS, Heard, check_poses

_SUBJECT = "VRPN"
# Long enough for both routes to be tried.
_PATIENCE = 3.0
_MOST_REPORTS = 500_000
_OTHER_KINDS = {VELOCITY: "velocities", ACCELERATION: "accelerations", ANALOG: "analog channels"}


def check_vrpn(config: Config) -> Iterator[Finding]:
    """Listen to the configured server, and judge what it sends."""
    settings = config.mocap_source
    client = VrpnClient(settings.host, settings.port, settings.route, (POSE, *_OTHER_KINDS))
    try:
        reports = _listen(client)
        route, senders, silence = client.route, client.senders, client.explain_silence()
    finally:
        client.disconnect()
    poses: dict[str, Heard] = defaultdict(list)
    has_clock = len({stamp for _, (*_, stamp, _) in reports}) > 1
    for arrival, (kind, sender, sensor, stamp, values) in reports:
        if kind == POSE:
            poses[sensor_name(sender, sensor)].append((stamp if has_clock else arrival, values))
    if not poses:
        listing = f" Senders: {', '.join(senders)}." if senders else ""
        yield Finding("fault", _SUBJECT, silence + listing)
        return
    if route and client.connections == 1:
        yield Finding("ok", _SUBJECT, f"{client.address} sends poses by the {route} route.")
    else:
        text = f"The stream from {client.address} broke off. Check the server and the network."
        yield Finding("fault", _SUBJECT, text)
    arrival, (*_, stamp, _) = reports[-1]
    if abs(ahead := stamp - time.time() + time.monotonic() - arrival) > 0.1:
        yield Finding("note", _SUBJECT, f"Its clock is off by {ahead:+.1f} s, which is corrected.")
    kinds = {report[0] for _, report in reports}
    if unused := [words for kind, words in _OTHER_KINDS.items() if kind in kinds]:
        yield Finding("note", _SUBJECT, f"It also sends {', '.join(unused)}, which are not used.")

    active = {report[1] for _, report in reports}
    poses.update({sender: [] for sender in senders if sender not in active})
    found = {role: find_sensor(name, senders) for role, name in settings.names.items()}
    names = {role: sensor_name(*sensor) for role, sensor in found.items() if sensor}
    yield from check_poses(dict(poses), {**settings.names, **names}, config)


def _listen(client: VrpnClient) -> list[tuple[float, Report]]:
    """Return reports with their arrival times, from the first one on."""
    reports: list[tuple[float, Report]] = []
    end = time.monotonic() + _PATIENCE
    while time.monotonic() < end and not client.failed and len(reports) < _MOST_REPORTS:
        new, now = client.receive(0.05), time.monotonic()
        if new and not reports:
            end = now + LISTEN_SECONDS
        reports += [(now, report) for report in new]
    return reports
