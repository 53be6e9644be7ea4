"""The three qualities of service in use."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# Enough to ride out a scheduling hiccup; under overload the oldest messages are dropped.
_DEPTH = 50

# Reliable, so that it matches every subscriber; keep-last, so that none can hold it up.
PUBLISH = QoSProfile(depth=_DEPTH)

# Best effort with no deadline matches every publisher, and never waits for a lost sample.
SUBSCRIBE = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
