import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def fixtures() -> Path:
    return ROOT / "fixtures"


@pytest.fixture
def manual() -> Callable[[str, str], list[str]]:
    """The blocks of a page that are in a language."""
    return lambda page, language: re.findall(
        f"^```{language}\n(.*?)^```$", (ROOT / f"docs/{page}.md").read_text(), re.MULTILINE | re.DOTALL
    )


@pytest.fixture
def command_line() -> Callable[..., str]:
    """Runs the binary that FARFIELD names, or else the one that `cargo build` leaves."""
    binary = os.environ.get("FARFIELD", ROOT / "target/debug/farfield")
    return lambda *words: (
        subprocess.run([binary, *words], check=True, stdout=subprocess.PIPE, text=True).stdout
    )
