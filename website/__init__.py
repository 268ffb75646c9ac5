"""The notebooks and the manual as a static site. `make site` builds it."""
