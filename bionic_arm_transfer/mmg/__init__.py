"""Accelerations to angles: ICEEMDAN, envelopes, streaming features."""
