"""Still pictures. Each function draws on `ax`, or on a new figure, and returns the axes."""

from ._cubic_stills import cubic_density, cubic_diagnostics, cubic_profile, cubic_qq
from ._style import DATA, ESTIMATE, REGION, TRUTH, use_style
from ._trinomial_stills import trinomial_likelihood, trinomial_region, trinomial_surface

__all__ = [
    "DATA",
    "ESTIMATE",
    "REGION",
    "TRUTH",
    "cubic_density",
    "cubic_diagnostics",
    "cubic_profile",
    "cubic_qq",
    "trinomial_likelihood",
    "trinomial_region",
    "trinomial_surface",
    "use_style",
]
