"""Calibrating cameras from pictures of a printed board."""
