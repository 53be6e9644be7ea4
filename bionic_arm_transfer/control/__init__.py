"""Angles to safe commands: robot model, retargeting, limits, engage and stop."""
