"""Files and bags to samples and back."""
