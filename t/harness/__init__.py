"""What the server tests share besides the fixtures, which conftest.py lists."""

from .session import Diagnostic, Outcome, Session, literal, wait_for

KERNELS = ("avx512", "avx2", "sse2", "neon", "portable")

__all__ = ["KERNELS", "Diagnostic", "Outcome", "Session", "literal", "wait_for"]
