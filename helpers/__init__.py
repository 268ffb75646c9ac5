"""Simulation, inference and pictures for the likelihood notebooks.

Import the namespace you need: `trinomial`, `cubic`, `plots` or `animations`.
"""
