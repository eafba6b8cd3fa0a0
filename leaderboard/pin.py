"""Prints the installed versions of the libraries that scores depend on, as pip constraints."""

import platform
from importlib.metadata import version

if __name__ == "__main__":
    print(f"# Python {platform.python_version()}")
    for name in ("numpy", "pandas", "scikit-learn", "scipy"):
        print(f"{name}=={version(name)}")
