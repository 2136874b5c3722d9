"""The demos. Each module has `run`, which returns its figures and what draws its picture."""
