"""From what sensors report to a `State` in our conventions."""
