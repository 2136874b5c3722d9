"""The first stage: checks what comes in, and raises alarms."""
