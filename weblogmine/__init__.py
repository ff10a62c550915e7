import sys
from pathlib import Path

_package = Path(__file__).resolve().parent
_bundle = _package / "_bundle"

# A wheel carries apps/, templates/ and static/ inside the package; a checkout has them beside it.
SOURCE_ROOT = _bundle if _bundle.is_dir() else _package.parent
if _bundle.is_dir():
    sys.path.insert(0, str(_bundle))
