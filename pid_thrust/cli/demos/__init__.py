"""The demos. Each module has `run`, and `PICTURE`: the ending of what it draws."""
