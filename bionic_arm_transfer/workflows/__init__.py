"""Whole jobs on files, shared by the commands, the nodes and library users."""
