"""A simulated person, sensors and arm."""
