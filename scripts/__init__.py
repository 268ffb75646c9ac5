import sys

# Lab installs this checker of web addresses, and nbformat would spend a second loading it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
