"""Files and parameters: declared once, read, merged and checked."""
