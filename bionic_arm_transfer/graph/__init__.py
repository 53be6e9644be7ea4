"""Which nodes run together, and starting them without ``ros2 launch``."""
