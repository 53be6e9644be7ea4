"""The set-up check of LSL streams and serial ports. It changes nothing on any device."""

import os
from collections.abc import Iterator
from pathlib import Path

from serial.tools.list_ports import comports

from ..devices import witmotion
from ..errors import InputError, suggest
from ..settings.config import Config
from .doctor import Finding


def check_lsl(config: Config, needed: bool) -> Iterator[Finding]:
    """List the streams here and on the configured host; if ``needed``, ours must be one."""
    try:
        from ..devices.lsl import list_streams
    except (ImportError, RuntimeError):
        if needed:
            yield Finding("fault", "LSL", "Cannot load pylsl. Install the extra [lsl].")
        return
    settings = config.mmg_source
    streams = list_streams(settings.host)
    if streams:
        rows = [("name", "computer", "channels", "rows a second", "true rate")]
        for name, host, channels, row_rate, true_rate, problem in streams:
            measured = f"{true_rate:.1f} Hz" if true_rate else problem
            rows.append((name, host, str(len(channels)), f"{row_rate:g}", measured))
        yield Finding("ok", "LSL", f"{len(streams)} found:", table=tuple(rows))
    if not needed:
        return
    named = [stream for stream in streams if stream.name == settings.stream]
    if not streams:
        advice = "let it through the firewall" if settings.host else "set mmg_source.host"
        place = settings.host or "this computer"
        yield Finding("fault", "LSL", f"No stream on {place}. Start the forwarder, and {advice}.")
    elif not named:
        usable = [stream.name for stream in streams if stream.true_rate]
        hint = suggest(settings.stream, [stream.name for stream in streams])
        changes = {"mmg_source.stream": usable[0]} if len(usable) == 1 else {}
        text = f"No stream is called '{settings.stream}': set mmg_source.stream. {hint}"
        yield Finding("fault", "LSL", text, changes)
    elif len(named) > 1:
        yield Finding("fault", "LSL", f"Several streams are called '{settings.stream}'. Keep one.")
    elif rate := named[0].true_rate:
        text = f"'{settings.stream}' has {rate:.0f} new samples a second"
        yield Finding("ok", "LSL", f"{text}, so vibration up to {rate / 2:.0f} Hz is real.")
    else:
        text = f"'{settings.stream}': {named[0].problem} Check that the sensors are on."
        yield Finding("fault", "LSL", text)


def check_serial(config: Config) -> Iterator[Finding]:
    """List the USB serial ports, and listen on the configured ones. No other is opened."""
    ports = [port for port in comports() if port.vid is not None]
    if ports:
        rows = [(port.device, port.description, _access(port.device)) for port in ports]
        table = (("port", "device", "access"), *rows)
        yield Finding("ok", "Serial", f"{len(ports)} found:", table=table)
    for path in filter(None, (config.imu_source.port, config.imu_source.forearm_port)):
        try:
            yield Finding("ok", "IMU", f"Heard on {path} at {witmotion.listen(path)} baud.")
        except InputError as fault:
            yield Finding("fault", "IMU", str(fault))
    if config.servo_driver.port:
        try:
            from ..devices.servo_check import check_servos

            yield Finding("ok", "Servos", check_servos(config.servo_driver))
        except ImportError as error:
            yield Finding("fault", "Servos", f"{error}. Install the extra [servos].")
        except InputError as fault:
            yield Finding("fault", "Servos", str(fault))


def _access(device: str) -> str:
    if os.access(device, os.R_OK | os.W_OK):
        return "read and write"
    return f"denied: add your user to the group {Path(device).group()}, and log in again"
