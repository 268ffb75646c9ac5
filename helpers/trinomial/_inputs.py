from .._triples import MAX_N, Triple, read_probabilities

__all__ = ["MAX_N", "Triple", "read_probabilities"]
