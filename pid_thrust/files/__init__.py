"""Writing files so that none is ever lost."""
