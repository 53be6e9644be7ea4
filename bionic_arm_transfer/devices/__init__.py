"""Bytes to samples and back: VRPN, LSL, IMU, servos."""
