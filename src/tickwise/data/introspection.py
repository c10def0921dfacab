"""Annotations, signatures and frames of the user's code, read alike on every Python.

From Python 3.14 an annotation is evaluated when it is first read, and may name what does not exist
yet, or ever. Here such a name becomes a `ForwardRef` and raises nothing.
"""

import inspect
import sys
from functools import partial
from types import FrameType

if sys.version_info >= (3, 14):
    from annotationlib import Format, get_annotations

    annotations_of = partial(get_annotations, format=Format.FORWARDREF)
    signature_of = partial(inspect.signature, annotation_format=Format.FORWARDREF)
else:
    annotations_of = inspect.get_annotations
    signature_of = inspect.signature


def caller_frame(depth: int) -> FrameType:
    """The frame that is `depth` calls above the function that asks."""
    frame = inspect.currentframe()
    for _ in range(depth + 1):
        frame = frame and frame.f_back
    assert frame is not None
    return frame
