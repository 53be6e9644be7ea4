"""Typed settings, one module for each node. Importing them loads nothing heavy."""
