"""What ``bionic-arm train mocap`` learns."""


class MocapModel:
    """A trained model."""

    identity = ""
