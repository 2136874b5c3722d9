"""The stage that decides the mode, from two tables."""
