"""The ``bionic-arm`` command."""
