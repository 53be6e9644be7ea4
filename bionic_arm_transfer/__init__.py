"""Make a 7-joint robot arm follow a person's arm."""

__version__ = "0.1.0"
