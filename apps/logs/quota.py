from collections.abc import Iterable


def within_limit(segments: Iterable[tuple[str, int]], limit: int) -> list[str]:
    """The digests of the first segments, until their sessions reach the limit."""
    digests = []
    for digest, sessions in segments:
        digests.append(digest)
        if (limit := limit - sessions) <= 0:
            break
    return digests
