"""A fixed camera that looks along -z."""

from tickwise.perch.vectors import Vector

SIZE = (1280, 720)
HORIZON = 480
_EYE = (0.0, 2.6, 20.0)
_FOCAL = 1100.0


def project(point: Vector) -> tuple[float, float, float]:
    """The pixel of a point, and how many pixels a metre is there."""
    scale = _FOCAL / max(_EYE[2] - point[2], 1.0)
    return SIZE[0] / 2 + (point[0] - _EYE[0]) * scale, HORIZON - (point[1] - _EYE[1]) * scale, scale


def unproject(pixel: tuple[float, float], z: float) -> Vector:
    scale = _FOCAL / (_EYE[2] - z)
    return _EYE[0] + (pixel[0] - SIZE[0] / 2) / scale, _EYE[1] + (HORIZON - pixel[1]) / scale, z
