"""The units of angle, as files spell them. This module does not import NumPy."""

import math
import re

from cosmotension.exceptions import InputError

_ARCMINUTES_PER_UNIT = {
    r"arcmin(ute)?s?|amin|['′]": 1.0,
    r"arcsec(ond)?s?|asec|[\"″]": 1 / 60,
    r"deg(ree)?s?|°": 60.0,
    r"rad(ian)?s?": 60 * 180 / math.pi,
}
UNIT_CHOICES = "arcmin, arcsec, deg or rad"


def get_arcminutes_per_unit(unit: object, where: str) -> float:
    """Return the size of `unit` in arcminutes. Case, spaces, hyphens and plurals do not matter."""
    spelling = re.sub(r"[\s_.-]", "", str(unit).lower())
    for pattern, arcminutes in _ARCMINUTES_PER_UNIT.items():
        if re.fullmatch(pattern, spelling):
            return arcminutes
    raise InputError(
        f"{where}: '{unit}' is not a unit of angle. Set `theta_unit` to {UNIT_CHOICES}."
    )
